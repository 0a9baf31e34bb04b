//! A static layout or tensor compiled for evaluation at many indices.

use super::coalesce::merged;
use super::int::Int;
use super::layout::Layout;
use super::swizzle::Swizzle;
use super::tensor::{Inner, Iter, Tensor};
use crate::diagnostic::{Result, ensure, error};

/// Maps an element's colexicographic index to its offset, without allocating or failing.
#[derive(Clone, Debug)]
pub struct IndexMap {
    /// Extent and stride of each bounded leaf.
    digits: Vec<(i64, i64)>,
    last_stride: i64,
    powers_of_two: bool,
    steps: Vec<Step>,
    size: i64,
}

#[derive(Clone, Debug)]
enum Step {
    Add(i64),
    Swizzle(Swizzle),
    Through(IndexMap),
}

impl IndexMap {
    /// The number of elements.
    pub fn size(&self) -> i64 {
        self.size
    }

    /// The offset of element `index`. Past the size, the last leaf runs on.
    #[inline]
    pub fn at(&self, index: i64) -> i64 {
        self.finish(self.linear_at(index))
    }

    /// The offset that the plain layout alone gives.
    #[inline]
    pub fn linear_at(&self, mut index: i64) -> i64 {
        let mut offset = 0i64;
        for &(extent, stride) in &self.digits {
            let digit;
            (index, digit) = match self.powers_of_two {
                true => (index >> extent.trailing_zeros(), index & (extent - 1)),
                false => (index.div_euclid(extent), index.rem_euclid(extent)),
            };
            offset += digit * stride;
        }
        offset.wrapping_add(index.wrapping_mul(self.last_stride))
    }

    /// Carries an offset of the plain layout through the swizzles, stages and base.
    #[inline]
    pub fn finish(&self, offset: i64) -> i64 {
        self.steps.iter().fold(offset, |offset, step| match step {
            Step::Add(base) => offset.wrapping_add(*base),
            Step::Swizzle(swizzle) => swizzle.apply(offset),
            Step::Through(inner) => inner.at(offset),
        })
    }

    /// A bound on the magnitude of the offsets at indices up to `index`; `None` past 64 bits.
    fn reach(&self, index: i64) -> Option<i64> {
        let (mut rest, mut reach) = (index, 0i64);
        for &(extent, stride) in &self.digits {
            reach = reach.checked_add((extent - 1).checked_mul(stride.checked_abs()?)?)?;
            rest /= extent;
        }
        reach = reach.checked_add(rest.checked_mul(self.last_stride.checked_abs()?)?)?;
        self.steps.iter().try_fold(reach, |reach, step| match step {
            Step::Add(base) => reach.checked_add(base.checked_abs()?),
            Step::Swizzle(swizzle) => Some(reach | (swizzle.period() - 1)),
            Step::Through(inner) => inner.reach(reach),
        })
    }

    fn checked(self) -> Result<Self> {
        ensure!(self.reach(self.size - 1).is_some(), "the offsets do not fit in 64 bits");
        Ok(self)
    }

    fn add(&mut self, offset: &Int) -> Result<()> {
        let offset = offset.require_static("the offset")?;
        self.steps.extend((offset != 0).then_some(Step::Add(offset)));
        Ok(())
    }
}

impl Layout {
    /// Fails for a dynamic layout, and for one with basis strides: see [`Layout::project`].
    pub fn compile(&self) -> Result<IndexMap> {
        ensure!(!self.has_basis(), "{self} yields coordinates, not offsets");
        let dynamic = || error!("{self} is dynamic, and this needs a static layout");
        let mut leaves = self.leaves();
        let last_stride = leaves.next_back().map_or(Some(0), |dim| dim.stride.as_static());
        let digits = merged(leaves).iter().map(|dim| dim.as_static()).collect::<Option<Vec<_>>>();
        let (digits, last_stride) = digits.zip(last_stride).ok_or_else(dynamic)?;
        let size = self.size()?.as_static().ok_or_else(dynamic)?;
        let powers_of_two = digits.iter().all(|digit| digit.0.count_ones() == 1);
        IndexMap { digits, last_stride, powers_of_two, steps: Vec::new(), size }.checked()
    }
}

impl Tensor {
    /// Its offsets in elements from the start of the buffer, with all swizzles applied.
    pub fn compile(&self) -> Result<IndexMap> {
        let mut map = self.layout.compile()?;
        for stage in &self.stages {
            map.add(stage.offset.int()?)?;
            map.steps.push(match &stage.inner {
                Inner::Swizzle(swizzle) => Step::Swizzle(*swizzle),
                Inner::Layout(inner) => Step::Through(inner.compile()?),
            });
        }
        match &self.iter {
            Iter::Bare => {}
            Iter::Coord(base) => map.add(base.int()?)?,
            Iter::Pointer(pointer) => {
                map.add(&pointer.offset)?;
                map.steps.extend(pointer.element_swizzle()?.map(Step::Swizzle));
            }
        }
        map.checked()
    }
}
