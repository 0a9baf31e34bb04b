//! The complement: where copies of a layout must start in order to pave a range.

use super::coalesce::{Dims, merge, merged};
use super::int::Int;
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::{Builder, Part};
use crate::diagnostic::{Result, bail, ensure};

/// Law: the copies `layout(i) + result(j)` cover `0..bound`, each offset once, and `result` rises.
/// Paving goes on past `bound` until it ends flush. The bound defaults to the cosize.
pub fn complement(layout: &Layout, bound: Option<&Int>) -> Result<Layout> {
    let bound = bound.map_or_else(|| layout.cosize(), |bound| Ok(bound.clone()))?;
    ensure!(bound.as_static().is_none_or(|n| n > 0), "the bound must be positive, but is {bound}");
    let mut out = Builder::new();
    Paving::new(layout.part())?.write(&mut out, &bound)?;
    Ok(out.finish())
}

/// The gaps between a layout's leaves, taken in the order of their strides.
pub(super) struct Paving<'a> {
    layout: Part<'a, Dim>,
    gaps: Dims,
    /// Where the next set of copies starts; `None` if the layout has only one offset.
    period: Option<Int>,
    /// The first offset that no copy can cover, and the leaf that cuts it off.
    hole: Option<(i64, Dim)>,
}

/// Checks that the leaves `dims` of `layout` can be put in the order of their strides.
#[inline]
pub(super) fn check_strides(layout: Part<Dim>, dims: &[Dim]) -> Result<()> {
    for dim in dims {
        ensure!(dim.axis.is_none(), "{layout} yields coordinates, and this needs offsets");
        match dim.stride {
            Int::Static(..0) => bail!("{dim} in {layout} has a negative stride"),
            Int::Dynamic(_) if dims.len() > 1 => {
                bail!("the leaves of {layout} cannot be put in order, because {dim} is dynamic")
            }
            _ => {}
        }
    }
    Ok(())
}

impl<'a> Paving<'a> {
    #[inline]
    pub(super) fn new(layout: Part<'a, Dim>) -> Result<Self> {
        let mut dims = merged(layout.leaves().filter(|dim| !dim.stride.is(0)));
        check_strides(layout, &dims)?;
        dims.sort_by_key(|dim| dim.stride.as_static());
        let mut paving = Self { layout, gaps: Dims::new(), period: None, hole: None };
        for (index, dim) in dims.iter().enumerate() {
            let below = paving.period.take().unwrap_or(Int::ONE);
            let gap = dim.stride.over(&below)?;
            if let (Some(gap), Some(below)) = (gap.as_static(), below.as_static()) {
                if gap == 0 {
                    let (outer, inner) = (&dims[index - 1], dim);
                    let why = || format!("{inner} starts at {}, inside {outer}", inner.stride);
                    let cause = format!("copies of {layout} cannot pave a range: {}", why());
                    ensure!(!libraries::correct(why), "{cause}, which spans 0..{below}");
                } else if !dim.stride.is(gap * below) && paving.hole.is_none() {
                    paving.hole = Some((gap * below, dim.clone()));
                }
            }
            if !gap.is(1) {
                ensure!(!gap.is(0), "{layout} overlaps itself");
                merge(&mut paving.gaps, Dim::new(gap, below));
            }
            paving.period = Some(dim.extent.times(&dim.stride)?);
        }
        Ok(paving)
    }

    /// Writes the complement within `bound`.
    #[inline]
    pub(super) fn write(&mut self, out: &mut Builder<Dim>, bound: &Int) -> Result<()> {
        if let Some((hole, dim)) = &self.hole
            && bound.as_static().is_none_or(|bound| *hole < bound)
            && libraries::correct(|| format!("no copy covers offset {hole}"))
        {
            bail!(
                "copies of {} cannot pave a range: offset {hole} stays uncovered, since a copy \
                 there would run into {dim}",
                self.layout
            );
        }
        let Some(period) = self.period.take() else {
            out.leaf(Dim::new(bound.clone(), 1));
            return Ok(());
        };
        let repeats = bound.ceil_over(&period)?;
        if !repeats.is(1) {
            merge(&mut self.gaps, Dim::new(repeats, period));
        }
        out.dims(self.gaps.drain(..));
        Ok(())
    }

    /// Writes the starts of at least `count` disjoint copies. Holes between them do no harm.
    pub(super) fn write_copies(&mut self, out: &mut Builder<Dim>, count: &Int) -> Result<()> {
        let mut bound = self.layout.size()?.times(count)?;
        if let (Some((hole, _)), Some(period)) = (self.hole.take(), &self.period) {
            libraries::note(|| format!("the copies leave offsets unused, the first being {hole}"));
            let per_period = Int::product(self.gaps.iter().map(|gap| &gap.extent))?;
            let needed = count.ceil_over(&per_period)?;
            if needed.as_static() > bound.ceil_over(period)?.as_static()
                && libraries::correct(|| "its copies overlap".into())
            {
                bound = needed.times(period)?;
            }
        }
        self.write(out, &bound)
    }
}
