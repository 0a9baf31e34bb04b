//! A thread's share of a workgroup's tile, as a tiled copy or a tiled MMA assigns it.

use super::{MAX_VALUES, coordinate_text, dimensions};
use crate::algebra::{self, Dim, Int, Layout};
use crate::diagnostic::{Result, bail, budget, ensure, error};
use crate::hardware::{Operand, Transfer};
use crate::kernel::ir::{Axis, Expr, Scalar};
use crate::partition::{ThreadMap, TiledCopy, TiledMma, coordinate_in};

/// From (thread, an index in each mode) to the column-major index in the tile.
#[derive(Clone)]
pub struct Share {
    threads: Layout,
    pub modes: Vec<Layout>,
    tile: Vec<i64>,
    /// The part of each mode that is in registers at one time: its start, and its extent.
    firsts: Vec<Int>,
    pub extents: Vec<i64>,
}

/// How a thread's values are grouped into accesses: `lanes` of them, `step` apart in one mode.
#[derive(Clone, Copy)]
pub struct Vector {
    pub mode: usize,
    pub step: i64,
    pub lanes: i64,
}

impl Share {
    /// Each leaf of the values, and of the repeats over `tile`, is a mode.
    pub fn of_copy(copy: &TiledCopy, tile: &[i64]) -> Result<Self> {
        ensure!(
            !matches!(copy.atom.op.transfer, Transfer::Atomic(_)),
            "{} updates its destination, and a kernel's copies overwrite theirs",
            copy.atom.op.instruction.mnemonic
        );
        let map = copy.thread_map(copy.atom.op.reference)?;
        check_coverage(&map)?;
        let tv =
            map.layout().ok_or_else(|| error!("a kernel needs a strided thread/value layout"))?;
        let (tv, repeats) = embed(tv, map.tile(), tile)?;
        let values = algebra::coalesce(&tv.mode(1)?);
        let leaves = values
            .leaves()
            .flat_map(|dim| cut_at_modes(dim, tile))
            .chain(repeats.into_iter().filter(|dim| !dim.extent.is(1)));
        let share = Self::new(tv.mode(0)?, leaves.map(Layout::leaf).collect(), tile)?;
        share.check_size()?;
        Ok(share)
    }

    /// The modes are (value in an atom, repeats along rows, along columns).
    pub fn of_mma(mma: &TiledMma, operand: Operand, tile: &[i64]) -> Result<Self> {
        let (tv, repeats) = embed(&mma.tv(operand)?, &mma.tile(operand), tile)?;
        let values = tv.mode(1)?;
        let mut modes = vec![values.mode(0)?];
        for (axis, repeat) in repeats.into_iter().enumerate() {
            modes.push(Layout::list([values.mode(1)?.mode(axis)?, Layout::leaf(repeat)]));
        }
        Self::new(tv.mode(0)?, modes, tile)
    }

    fn new(threads: Layout, modes: Vec<Layout>, tile: &[i64]) -> Result<Self> {
        let modes: Vec<Layout> = modes.iter().map(algebra::coalesce).collect();
        let extents = modes.iter().map(Layout::static_size).collect::<Result<_>>()?;
        Ok(Self {
            threads: algebra::coalesce(&threads),
            firsts: vec![Int::ZERO; modes.len()],
            modes,
            tile: tile.into(),
            extents,
        })
    }

    pub fn check_size(&self) -> Result<()> {
        let values: i64 = self.extents.iter().product();
        ensure!(
            values <= MAX_VALUES,
            "a thread would hold {values} values of the {} tile, more than the limit of {MAX_VALUES}",
            dimensions(&self.tile)
        );
        Ok(())
    }

    /// The part that `axis` steps over in one mode.
    pub fn window(&self, mode: usize, axis: &Axis) -> Self {
        let mut part = self.clone();
        (part.firsts[mode], part.extents[mode]) = (axis.variable(), axis.step);
        part
    }

    /// From (thread, value) to the column-major index in the tile.
    pub fn layout(&self) -> Layout {
        Layout::list([self.threads.clone(), Layout::list(self.modes.iter().cloned()).unwrapped()])
    }

    pub fn thread_count(&self) -> Result<i64> {
        self.threads.static_size()
    }

    /// Where a value of `thread` lies in the tile.
    pub fn coordinate(&self, thread: &Int, at: &[Int]) -> Result<Vec<Int>> {
        let mut index =
            self.threads.at(&thread.modulo(&self.thread_count()?.into())?.simplified())?;
        for ((mode, first), at) in self.modes.iter().zip(&self.firsts).zip(at) {
            index = index.plus(&mode.at(&first.plus(at)?)?)?;
        }
        let mut coordinate = Vec::new();
        for &extent in &self.tile {
            index = index.simplified();
            coordinate.push(index.modulo(&extent.into())?.simplified());
            index = index.over(&extent.into())?;
        }
        Ok(coordinate)
    }

    /// Conditions that leave one writer for each element: threads that repeat another stay out.
    pub fn writers(&self, thread: &Int) -> Result<Vec<Expr>> {
        let (mut conditions, mut rest) =
            (vec![Expr::less(thread.clone(), self.thread_count()?)], thread.clone());
        for dim in self.threads.leaves() {
            if dim.stride.is(0) {
                conditions.push(Expr::less(rest.modulo(&dim.extent)?, 1));
            }
            rest = rest.over(&dim.extent)?;
        }
        Ok(conditions)
    }

    /// The accesses as they are made, for the bank analysis.
    pub fn thread_map(&self, vector: Vector, scalar: Scalar) -> Result<ThreadMap> {
        let Vector { mode, step, lanes } = vector;
        let line = |extent, stride| Layout::leaf(Dim::new(extent, stride));
        let order = Layout::list([
            line(lanes, step),
            line(step, 1),
            line(self.extents[mode] / (step * lanes), step * lanes),
        ]);
        let mut values = self.modes.clone();
        let first = algebra::composition(&values.remove(mode), &order)?;
        values.insert(0, first);
        let mut map = ThreadMap::new(
            &Layout::list([self.threads.clone(), Layout::list(values)]),
            &self.tile,
        )?;
        let bits = i64::from(scalar.bits());
        (map.transfer, map.atom_values, map.value_bits) =
            (Transfer::Vector(lanes * bits), lanes, Some(bits));
        map.replicates = true;
        Ok(map)
    }
}

/// A leaf in parts that each stay in one mode of the tile, so that a vector may run along any.
fn cut_at_modes(dim: &Dim, tile: &[i64]) -> Vec<Dim> {
    let Some((mut extent, mut stride)) = dim.as_static() else { return vec![dim.clone()] };
    let (mut parts, mut end) = (Vec::new(), 1);
    for side in tile {
        end *= side;
        if 0 < stride
            && stride < end
            && end % stride == 0
            && extent > end / stride
            && extent % (end / stride) == 0
        {
            parts.push(Dim::new(end / stride, stride));
            (extent, stride) = (extent / (end / stride), end);
        }
    }
    parts.push(Dim::new(extent, stride));
    parts
}

/// `tv`, which indexes `pattern`, as indices of `tile`; and the pattern's repeats along each mode.
fn embed(tv: &Layout, pattern: &[i64], tile: &[i64]) -> Result<(Layout, Vec<Dim>)> {
    let extent = |mode: usize| pattern.get(mode).copied().unwrap_or(1);
    let fits = pattern.iter().skip(tile.len()).all(|&extent| extent == 1)
        && (0..tile.len()).all(|mode| tile[mode] % extent(mode) == 0);
    ensure!(
        fits,
        "its {} tile does not divide the workgroup's {} tile",
        dimensions(pattern),
        dimensions(tile)
    );
    let (mut inside, mut repeats, mut stride) = (Vec::new(), Vec::new(), 1);
    for (mode, whole) in tile.iter().enumerate() {
        inside.push(Dim::new(extent(mode), stride));
        repeats.push(Dim::new(whole / extent(mode), stride * extent(mode)));
        stride *= whole;
    }
    Ok((algebra::composition(&algebra::coalesce(&Layout::flat(inside)), tv)?, repeats))
}

/// Each element of the tile must be held, and by one thread or by copies of one.
fn check_coverage(map: &ThreadMap) -> Result<()> {
    if map.even_copies().is_some() {
        return Ok(());
    }
    let tile = map.tile();
    let elements = || (0..tile.iter().product()).map(|index| coordinate_in(tile, index));
    for element in elements() {
        budget::spend(20)?;
        ensure!(
            map.first_owner(&element).is_some(),
            "no thread holds element {} of its {} tile",
            coordinate_text(&element),
            dimensions(tile)
        );
    }
    let copies = map.owners(&coordinate_in(tile, 0))?.len();
    for element in elements() {
        if let [first, .., last] = map.owners(&element)?[copies - 1..] {
            bail!(
                "threads {} and {} would both write element {}",
                first.thread,
                last.thread,
                coordinate_text(&element)
            );
        }
    }
    bail!("it has values outside its {} tile", dimensions(tile))
}
