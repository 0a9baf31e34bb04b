//! Layouts made from a shape: compact in some order, or the identity on coordinates.

use super::axis::Axis;
use super::int::Int;
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::{Nest, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, ensure};

impl Layout {
    /// Column-major: the leftmost leaf is contiguous.
    pub fn compact(shape: &IntTuple) -> Result<Self> {
        Self::ordered(shape, &0.into())
    }

    /// Row-major: the rightmost leaf is contiguous.
    pub fn row_major(shape: &IntTuple) -> Result<Self> {
        let ranks = (0..shape.leaves().count() as i64).rev().map(Some);
        Self::new(shape, shape)?.packed(ranks.collect())
    }

    /// Compact, with modes in rising `order` and dynamic orders last; ties go left to right.
    pub fn ordered(shape: &IntTuple, order: &IntTuple) -> Result<Self> {
        let mut ranks = Vec::new();
        for (mode, rank) in shape.pair_with(order)? {
            let rank = rank.int()?.as_static();
            ranks.extend(mode.leaves().map(|_| rank));
        }
        Self::new(shape, shape)?.packed(ranks)
    }

    /// Compact, with leaves in the order of this layout's strides. A broadcast stays one.
    pub fn like(&self) -> Result<Self> {
        let broadcast = |dim: &Dim| dim.stride.is(0) && !dim.extent.is(1);
        let keep = self.leaves().any(broadcast)
            && libraries::correct(|| "a stride of 0 is a broadcast and stays 0".into());
        let mut ranks = self.stride_ranks();
        // Among equal strides an extent 1 goes first, so that it starts where its twin does.
        for (rank, dim) in ranks.iter_mut().zip(self.leaves()) {
            *rank = rank.map(|rank| rank.saturating_mul(2).saturating_sub(dim.extent.is(1).into()));
        }
        let mut packed = self.filter_zeros().packed(ranks)?;
        for (new, old) in packed.leaves_mut().zip(self.leaves()).filter(|(_, old)| broadcast(old)) {
            *new = Dim::new(old.extent.clone(), i64::from(!keep));
        }
        Ok(packed)
    }

    /// The registers for a partition: mode 0 compact, then the other modes in their strides' order.
    pub fn fragment_like(&self) -> Result<Self> {
        let shape = self.shape();
        ensure!(shape.is_static(), "a fragment needs a static shape, but this one is {shape}");
        let mut ranks = self.stride_ranks();
        let values = self.part().modes().next().map_or(0, |mode| mode.leaves().count());
        ranks[..values].fill(Some(i64::MIN));
        let mut packed = self.clone().packed(ranks)?;
        if self.rank() > 1 {
            packed.leaves_mut().filter(|dim| dim.extent.is(1)).for_each(|dim| *dim = Dim::UNIT);
        }
        Ok(packed)
    }

    /// Maps each coordinate to itself.
    pub fn identity(shape: &IntTuple) -> Result<Self> {
        fn basis(shape: Part<Leaf>, axis: Axis) -> Result<IntTuple> {
            if shape.as_leaf().is_some() {
                return Ok(Nest::leaf(Leaf::along(Int::ONE, axis)));
            }
            let modes = shape.modes().enumerate().map(|(i, mode)| basis(mode, axis.child(i)?));
            Ok(Nest::list(modes.collect::<Result<Vec<_>>>()?))
        }
        Self::new(shape, &basis(shape.part(), Axis::NONE)?)
    }

    fn stride_ranks(&self) -> Vec<Option<i64>> {
        self.leaves().map(|dim| dim.stride.as_static().filter(|_| dim.axis.is_none())).collect()
    }

    /// New strides that leave no gap, given a rank for each leaf; `None` comes last.
    fn packed(mut self, ranks: Vec<Option<i64>>) -> Result<Self> {
        let mut dims: Vec<_> = self.leaves_mut().zip(ranks).collect();
        dims.sort_by_key(|(_, rank)| rank.unwrap_or(i64::MAX));
        let mut stride = Int::ONE;
        for (dim, _) in dims {
            let next = stride.times(&dim.extent)?;
            (dim.stride, dim.axis) = (std::mem::replace(&mut stride, next), Axis::NONE);
        }
        Ok(self)
    }
}
