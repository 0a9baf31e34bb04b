//! Moves a thread's share between memory and registers.
//!
//! Every access of every kernel is made here, from a thread/value layout and a tensor.

use super::array::Array;
use super::fragment::{Fragment, LANE, Walk};
use super::share::{Share, Vector};
use crate::algebra::{Dim, Int};
use crate::diagnostic::Result;
use crate::kernel::ir::{BufferId, Expr, Operator, Scalar, Stmt, THREAD};
use crate::kernel::passes::{lane_stride, settle, substitute};

/// Whether `offset` runs over `lanes` adjacent elements from a multiple of `lanes`.
pub fn is_vector(offset: &Int, lanes: i64) -> Result<bool> {
    Ok(lane_stride(offset, LANE) == Some(1)
        && substitute(offset, LANE, &Int::ZERO)?.alignment(lanes) == lanes)
}

/// One tile of an array, as a workgroup sees it.
#[derive(Clone)]
pub struct Window<'a> {
    pub array: &'a Array,
    pub buffer: BufferId,
    /// The tile's first coordinate in each of the array's modes.
    pub origin: Vec<Int>,
    /// Added to each offset; it selects a stage.
    pub shift: Int,
    /// The mode that is summed over, which reads as zero past its end.
    pub summed: Option<usize>,
    /// The threads of the workgroup.
    pub threads: i64,
}

/// An element's offset, and for each mode that it may lie outside, the condition that it does not.
struct Place {
    offset: Int,
    inside: Vec<(usize, Int, i64)>,
}

impl<'a> Window<'a> {
    /// The tile at the array's origin.
    pub fn new(array: &'a Array, buffer: BufferId, threads: i64) -> Self {
        Self {
            array,
            buffer,
            origin: vec![Int::ZERO; array.shape.len()],
            shift: Int::ZERO,
            summed: None,
            threads,
        }
    }

    pub fn thread(&self) -> Int {
        Int::index(THREAD, self.threads)
    }

    /// With `clamp`, an element past an edge stands for the last one before it.
    fn place(&self, share: &Share, at: &[Int], lanes: i64, clamp: bool) -> Result<Place> {
        let (within, mut coordinate, mut inside) =
            (share.coordinate(&self.thread(), at)?, Vec::new(), Vec::new());
        for (mode, (origin, &extent)) in self.origin.iter().zip(&self.array.shape).enumerate() {
            let mut at = origin.plus(within.get(mode).unwrap_or(&Int::ZERO))?;
            if at.range().is_none_or(|(_, last)| last >= extent) {
                // Counting in whole vectors makes the test the same for every lane.
                let unit = if at.mentions(LANE) && extent % lanes == 0 { lanes } else { 1 };
                let (vector, vectors) = (at.over(&unit.into())?.simplified(), extent / unit);
                if clamp {
                    at = vector
                        .min(&(vectors - 1).into())?
                        .times(&unit.into())?
                        .plus(&at.modulo(&unit.into())?)?
                        .simplified();
                }
                inside.push((mode, vector, vectors));
            }
            coordinate.push(at);
        }
        Ok(Place {
            offset: self.array.offset(&coordinate)?.plus(&self.shift)?.simplified(),
            inside,
        })
    }

    /// The widest vector, of at most `most` lanes, that is contiguous and aligned for every thread.
    pub fn vector(&self, share: &Share, most: i64) -> Result<Vector> {
        for bits in (1..=most.min(self.array.scalar.max_lanes().into()).ilog2()).rev() {
            for (mode, layout) in share.modes.iter().enumerate() {
                let mut step = 1;
                for (extent, _) in layout.leaves().filter_map(Dim::as_static) {
                    let vector = Vector { mode, step, lanes: 1 << bits };
                    if extent % 2 == 0 && share.extents[mode] % (step << bits) == 0 {
                        let place = self.place(
                            share,
                            &Walk::new(&share.extents, vector)?.at,
                            vector.lanes,
                            true,
                        )?;
                        if is_vector(&place.offset, vector.lanes)?
                            && !place.inside.iter().any(|(_, at, _)| at.mentions(LANE))
                        {
                            return Ok(vector);
                        }
                    }
                    step *= extent;
                }
            }
        }
        Ok(Vector { mode: 0, step: 1, lanes: 1 })
    }

    /// Where a value of this thread is, in a tile that has no ragged edge.
    pub fn offset(&self, share: &Share, at: &[Int]) -> Result<Int> {
        Ok(self.place(share, at, 1, false)?.offset)
    }

    /// A value of this thread. It never branches: a load past an edge is clamped.
    pub fn get(&self, share: &Share, at: &[Int], lanes: i64) -> Result<Expr> {
        let Place { offset, inside } = self.place(share, at, lanes, true)?;
        let value = Expr::load(self.buffer, offset);
        Ok(match inside.into_iter().find(|&(mode, ..)| Some(mode) == self.summed) {
            Some((_, at, end)) => {
                Expr::Select(Box::new([Expr::less(at, end), value, Expr::Zero(self.array.scalar)]))
            }
            None => value,
        })
    }

    pub fn fetch(&self, share: &Share, vector: Vector, into: &Fragment) -> Result<Stmt> {
        let walk = Walk::new(&share.extents, vector)?;
        let stmt = into.set(&walk.at, self.get(share, &walk.at, vector.lanes)?)?;
        Ok(guarded(vec![Expr::less(self.thread(), share.thread_count()?)], walk.around(stmt)?))
    }

    pub fn put(&self, share: &Share, vector: Vector, from: &Fragment) -> Result<Stmt> {
        let walk = Walk::new(&share.extents, vector)?;
        let Place { offset, inside } = self.place(share, &walk.at, vector.lanes, false)?;
        let store = Stmt::store(
            self.buffer,
            offset,
            cast(from.get(&walk.at)?, from.scalar, self.array.scalar),
        );
        let inside = inside.into_iter().map(|(_, at, end)| Expr::less(at, end)).collect();
        Ok(guarded(share.writers(&self.thread())?, walk.around(guarded(inside, store))?))
    }
}

pub fn cast(value: Expr, from: Scalar, to: Scalar) -> Expr {
    if from == to { value } else { Expr::Cast(to, Box::new(value)) }
}

/// `stmt` under those of the conditions that can fail.
fn guarded(conditions: Vec<Expr>, stmt: Stmt) -> Stmt {
    let open = conditions
        .into_iter()
        .filter_map(|mut condition| (settle(&mut condition) != Some(true)).then_some(condition));
    match open.reduce(|all, next| Expr::binary(Operator::And, all, next)) {
        Some(condition) => Stmt::If(condition, vec![stmt]),
        None => stmt,
    }
}
