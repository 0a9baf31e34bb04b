//! The same bits, counted in elements of another width.

use super::element::{recast_offset, width_ratio};
use super::int::{Int, gcd};
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::Nest;
use super::tensor::{Inner, Iter, Tensor};
use super::tuple::Leaf;
use crate::diagnostic::{Result, bail, ensure};

/// Counts in elements `factor` times as wide. A partly covered element counts as covered.
pub fn upcast(layout: &Layout, factor: i64) -> Result<Layout> {
    let by = Int::Static(factor);
    layout.try_map(|dim| {
        let (extent, stride) = match dim.stride.as_static() {
            Some(0) => return Ok(dim.clone()),
            None => (dim.extent.clone(), dim.stride.over(&by)?),
            Some(stride) => {
                let step = Int::Static(gcd(stride, 0));
                ensure!(
                    dim.extent.is(1) || stride % factor == 0 || factor % stride == 0,
                    "the stride of {dim} falls inside an element {factor} times as wide"
                );
                let stride = step.ceil_over(&by)?.times(&stride.signum().into())?;
                (dim.extent.ceil_over(&by.ceil_over(&step)?)?, stride)
            }
        };
        Ok(Dim { extent, stride, axis: dim.axis })
    })
}

/// Counts in elements `factor` times as narrow: the contiguous leaf grows, and the others' strides.
pub fn downcast(layout: &Layout, factor: i64) -> Result<Layout> {
    let (by, unit) = (Int::Static(factor), |dim: &Dim| dim.stride.is(1) || dim.stride.is(-1));
    let units = layout.leaves().filter(|dim| unit(dim));
    let longest = units.clone().rev().max_by_key(|dim| dim.extent.as_static().unwrap_or(i64::MAX));
    let twice = || "it lengthens every leaf of stride 1, which reaches bits past the layout".into();
    let only_one = factor > 1 && units.count() > 1 && libraries::correct(twice);
    let narrow = layout.try_map(|dim| {
        Ok(match unit(dim) && (!only_one || longest.is_some_and(|one| std::ptr::eq(one, dim))) {
            true => Dim { extent: dim.extent.times(&by)?, ..dim.clone() },
            false => Dim { stride: dim.stride.times(&by)?, ..dim.clone() },
        })
    })?;
    let may_be_unit = |dim: &Dim| unit(dim) || dim.stride.as_static().is_none();
    let lost = || "with no stride of 1, it keeps only the first part of each element".into();
    if factor == 1 || layout.leaves().any(may_be_unit) || !libraries::correct(lost) {
        return Ok(narrow);
    }
    let mut modes = narrow.modes();
    let first = Nest::list([Layout::leaf(Dim::new(factor, 1))].into_iter().chain(modes.next()));
    Ok(Nest::list([first].into_iter().chain(modes)))
}

/// Law: the result covers the very bits that `layout` does.
pub fn recast(layout: &Layout, old_bits: i64, new_bits: i64) -> Result<Layout> {
    let (up, down) = width_ratio(old_bits, new_bits)?;
    let mut result = layout.clone();
    if up > 1 {
        result = upcast(layout, up)?;
        if let Some(run) = partial_run(layout, up) {
            let why = format!("runs of {run} elements do not fill elements {up} times as wide");
            if libraries::correct(|| "that covers bits which the layout does not".into()) {
                bail!("cannot recast {layout} from {old_bits} to {new_bits} bits: {why}");
            }
        }
    }
    downcast(&result, down)
}

/// The length of a static layout's contiguous runs, unless they fill whole wide elements.
fn partial_run(layout: &Layout, factor: i64) -> Option<i128> {
    let mut dims = layout.leaves().map(Dim::as_static).collect::<Option<Vec<_>>>()?;
    dims.sort_by_key(|dim| dim.1.unsigned_abs());
    let mut run = 1;
    for (extent, stride) in dims.into_iter().map(|(n, d)| (i128::from(n), i128::from(d).abs())) {
        if stride < factor.into() && stride <= run {
            run = run.saturating_add((extent - 1) * stride);
        }
    }
    (run % i128::from(factor) != 0).then_some(run)
}

impl Tensor {
    /// [`recast`] of a plain or composed layout, through every stage.
    pub fn recast(&self, old_bits: i64, new_bits: i64) -> Result<Self> {
        ensure!(self.iter == Iter::Bare, "only a layout can be recast, and this is a tensor");
        let scale = |offset: &Int| recast_offset(offset, old_bits, new_bits);
        let layout = recast(&self.layout, old_bits, new_bits)?;
        let mut result = Self { layout, parent: None, ..self.clone() };
        for stage in &mut result.stages {
            stage.offset = stage.offset.try_map(|leaf| scale(leaf.int()?).map(Leaf::Int))?;
            stage.on_bytes = stage.on_bytes.and(u32::try_from(new_bits).ok());
            stage.inner = match &stage.inner {
                Inner::Swizzle(swizzle) => Inner::Swizzle(swizzle.recast(old_bits, new_bits)?),
                Inner::Layout(inner) => Inner::Layout(inner.recast(old_bits, new_bits)?.into()),
            };
        }
        Ok(result)
    }
}
