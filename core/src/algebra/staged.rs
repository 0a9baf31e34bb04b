//! Operations that have to look through the stages of a composed layout.

use super::coalesce::coalesce;
use super::composition::composition;
use super::inverse::right_inverse;
use super::layout::{Dim, Layout};
use super::libraries;
use super::tensor::{Inner, Stage, Tensor};
use super::tuple::IntTuple;
use crate::diagnostic::{Result, bail, budget, ensure};

impl Tensor {
    /// Applies `inverse` to the plain layout, after undoing a swizzle around it.
    pub fn inverse(&self, inverse: fn(&Layout) -> Result<Layout>) -> Result<Self> {
        let plain = inverse(&self.layout)?;
        let kept = || "it keeps the swizzle on the outside, where it must be undone first".into();
        if self.stages.is_empty() || !libraries::correct(kept) {
            return Ok(self.with_layout(plain));
        }
        let [Stage { offset, inner: Inner::Swizzle(swizzle), .. }] = &self.stages[..] else {
            bail!("only a plain layout, or one under a single swizzle, can be inverted");
        };
        let size = plain.static_size()?;
        ensure!(offset.int()?.is(0), "{self} starts at {offset}, and an inverse must start at 0");
        ensure!(
            size % swizzle.period() == 0 && swizzle.shift.unsigned_abs() >= swizzle.bits,
            "{swizzle} is not its own inverse on the offsets 0..{size}"
        );
        let undone = Self::swizzled(*swizzle, Layout::leaf(Dim::new(size, 1)));
        Self::composed(Inner::Layout(Self::from(plain).into()), 0.into(), &undone)
    }

    /// Law: the same elements, with the stages folded into the start.
    pub fn decompose(&self) -> Result<Self> {
        let composed = self.without_iter();
        let start = composed.finish(0.into())?;
        if !self.stages.is_empty()
            && let (Ok(map), Ok(start)) = (composed.compile(), start.int())
            && let Some(start) = start.as_static()
        {
            budget::spend(map.size() as u64)?;
            let plain = |index| map.linear_at(index).wrapping_add(start);
            if let Some(index) = (0..map.size()).find(|&index| map.at(index) != plain(index)) {
                let (coord, real) = (self.layout.natural_coord(&index.into())?, map.at(index));
                let why = format!("at {coord} the offset is {real}, not {}", plain(index));
                if libraries::correct(|| why.clone()) {
                    bail!("{composed} is not its plain layout moved by one offset: {why}");
                }
            }
        }
        let mut plain = self.with_layout(self.layout.clone());
        plain.stages.clear();
        plain.advance(&start)
    }

    /// The longest run of offsets that no swizzle breaks up; `None` where there is no swizzle.
    fn unswizzled_run(&self) -> Option<i64> {
        let moving = self.swizzles().into_iter().filter(|swizzle| swizzle.bits > 0);
        moving.map(|swizzle| 1 << swizzle.base).min()
    }
}

/// Law: `a(result(i)) == i == b(result(i))`, for as many `i` as the strides allow.
pub fn max_common_layout(a: &Tensor, b: &Tensor) -> Result<Layout> {
    for stage in a.stages.iter().chain(&b.stages) {
        ensure!(matches!(stage.inner, Inner::Swizzle(_)), "only a swizzle may wrap the layouts");
    }
    let back = right_inverse(&b.layout)?;
    // Leaf by leaf, since the composition need not exist past the common part.
    let mut run = 1;
    for (extent, stride) in back.leaves().filter_map(Dim::as_static) {
        let steps = coalesce(&composition(&a.layout, &Layout::leaf(Dim::new(extent, stride)))?);
        let first = steps.leaves().next().and_then(Dim::as_static);
        let reach = first.filter(|&(_, stride)| stride == run).map_or(1, |(reach, _)| reach);
        run *= reach;
        if reach < extent {
            break;
        }
    }
    let run = [a, b].iter().filter_map(|t| t.unswizzled_run()).fold(run, super::int::gcd);
    composition(&back, &Layout::compact(&IntTuple::from(run))?)
}
