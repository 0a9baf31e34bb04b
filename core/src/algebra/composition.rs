//! Composition, with a proof of its law from the operands' structure.
//!
//! Read an index into A as a number whose digits are A's leaves. A is linear as long as no digit
//! carries, so `A(B(c))` is a layout when each leaf of B moves whole digits, and all leaves
//! together fill no digit past its extent. Whatever that does not settle goes to `composition_law`.

use smallvec::{SmallVec, smallvec};

use super::coalesce::{Dims, merge, merged};
use super::composition_law;
use super::int::Int;
use super::layout::{Dim, Layout};
use super::nest::{Builder, Part};
use super::tile::{Tile, TileMode, Tiler};
use crate::diagnostic::{Result, budget, ensure};

/// Law: `result(c) == a(b(c))` at every coordinate of `b`, mode by mode for a tile.
///
/// The last leaf of `a` has no bound. For dynamic values, the conditions are assumed.
pub fn composition<'a>(a: &Layout, b: impl Into<Tiler<'a>>) -> Result<Layout> {
    match b.into() {
        tiler @ Tiler::Layout(_) => tiler.apply(a, compose),
        tiler @ Tiler::Tile(_) => Ok(tiler.apply(a, compose)?.tidy()),
    }
}

/// [`composition`] in CuTe's form: the result has the tiler's rank, so modes beyond a tile go.
pub fn composition_as_cute(a: &Layout, tile: &Tile) -> Result<Layout> {
    match tile.as_leaf().map(TileMode::to_layout) {
        Some(None) => Ok(a.clone()),
        Some(Some(b)) if b.as_leaf().is_none() && b.rank() == 1 => {
            Ok(Layout::list([composition(a, &b)?]))
        }
        Some(Some(b)) => composition(a, &b),
        None => {
            let mode = |(index, tile)| composition_as_cute(&a.mode(index)?, &tile);
            Ok(Layout::list(tile.modes().enumerate().map(mode).collect::<Result<Vec<_>>>()?))
        }
    }
}

/// For each leaf of B in turn, the leaves that it becomes.
#[derive(Default)]
pub(super) struct Images {
    dims: Dims,
    ends: SmallVec<[usize; 8]>,
}

impl Images {
    /// Adds a leaf to the image being written.
    #[inline]
    pub(super) fn push(&mut self, dim: Dim) {
        self.dims.push(dim);
    }

    /// Ends the image being written.
    #[inline]
    pub(super) fn end(&mut self) {
        self.ends.push(self.dims.len());
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[Dim]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.dims[std::mem::replace(&mut start, end)..end])
    }

    /// The images in the nesting of `b`.
    pub(super) fn to_layout(&self, b: Part<Dim>) -> Layout {
        let mut out = Builder::new();
        nest_like(&mut out, b, &mut self.iter());
        out.finish()
    }
}

fn nest_like<'a>(
    out: &mut Builder<Dim>,
    b: Part<Dim>,
    images: &mut impl Iterator<Item = &'a [Dim]>,
) {
    if b.as_leaf().is_some() {
        return out.dims(images.next().unwrap_or_default().iter().cloned());
    }
    let list = out.open();
    b.modes().for_each(|mode| nest_like(out, mode, images));
    out.close_unwrapped(list);
}

pub(super) fn compose(out: &mut Builder<Dim>, a: Part<Dim>, b: Part<Dim>) -> Result<()> {
    let mut images = Images::default();
    if b.leaves().all(|dim| dim.axis.is_none()) {
        map_leaves(&mut images, a, b)?;
    } else {
        map_along_axes(&mut images, a, &b.to_nest())?;
    }
    nest_like(out, b, &mut images.iter());
    Ok(())
}

/// A basis stride of B picks the mode of A that its leaf runs through.
fn map_along_axes(images: &mut Images, a: Part<Dim>, b: &Layout) -> Result<()> {
    let mut each: Vec<Dims> =
        b.leaves().map(|d| smallvec![Dim::new(d.extent.clone(), 0)]).collect();
    for axis in b.axes() {
        let mut along = Images::default();
        map_leaves(&mut along, axis.path().try_fold(a, Part::mode)?, b.project(axis).part())?;
        for ((image, found), dim) in each.iter_mut().zip(along.iter()).zip(b.leaves()) {
            if dim.axis == axis {
                *image = found.into();
            }
        }
    }
    for image in each {
        images.dims.extend(image);
        images.end();
    }
    Ok(())
}

fn map_leaves(images: &mut Images, a: Part<Dim>, b: Part<Dim>) -> Result<()> {
    let mut leaves = a.leaves();
    let last = leaves.next_back().unwrap_or(&Dim::UNIT);
    let mut digits = merged(leaves);
    merge(&mut digits, last.clone());
    let mut walk = Walk { filled: smallvec![0; digits.len()], standing: Standing::Proved };
    for dim in b.leaves() {
        if digits.len() > 8 {
            budget::spend(4 * digits.len() as u64)?;
        }
        let backwards = matches!(dim.stride, Int::Static(..0)) && !dim.extent.is(1);
        ensure!(!backwards || digits.len() == 1, "{dim} reaches indices below 0, which {a} lacks");
        walk.leaf(images, &digits, dim)?;
        images.end();
    }
    if walk.standing != Standing::Proved {
        let answer = (walk.standing == Standing::Doubtful).then_some(std::mem::take(images));
        *images = composition_law::settle(a, &digits, b, answer)?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Proved,
    /// The libraries give this answer, but a digit may carry.
    Doubtful,
    /// The libraries refuse.
    Refused,
}

struct Walk {
    /// The largest value that the leaves so far can give each digit.
    filled: SmallVec<[i64; 8]>,
    standing: Standing,
}

impl Walk {
    /// Deals the steps of `leaf` out to the digits, lowest first.
    #[inline]
    fn leaf(&mut self, images: &mut Images, digits: &[Dim], leaf: &Dim) -> Result<()> {
        let Some((last, bounded)) = digits.split_last() else { return Ok(()) };
        let (mut count, mut step) = (leaf.extent.clone(), leaf.stride.clone());
        if step.is(0) && !count.is(1) {
            images.push(Dim::new(count, 0));
            return Ok(());
        }
        for (index, digit) in bounded.iter().enumerate() {
            if count.is(1) {
                break;
            }
            let room = digit.extent.ceil_over(&step)?;
            let taken = if room.is(1) { Int::ONE } else { room.min(&count)? };
            self.check(index, digit, &step, &taken, &count);
            if !room.is(1) {
                count = count.over(&taken)?;
                let stride = step.times(&digit.stride)?;
                images.push(Dim { extent: taken, stride, axis: digit.axis });
            }
            step = step.ceil_over(&digit.extent)?;
        }
        if !count.is(1) {
            images.push(Dim { extent: count, stride: step.times(&last.stride)?, axis: last.axis });
        }
        Ok(())
    }

    /// Checks that `taken` of `count` steps go into a digit evenly, and that it does not carry.
    #[inline]
    fn check(&mut self, index: usize, digit: &Dim, step: &Int, taken: &Int, count: &Int) {
        let (&Int::Static(extent), &Int::Static(step)) = (&digit.extent, step) else { return };
        if step > extent && step % extent != 0 {
            self.standing = Standing::Refused;
        }
        let (&Int::Static(taken), &Int::Static(count)) = (taken, count) else { return };
        if step >= extent {
            return;
        }
        let filled = &mut self.filled[index];
        *filled = filled.saturating_add((taken - 1) * step);
        if taken < count && count % taken != 0 {
            self.standing = Standing::Refused;
        } else if *filled >= extent || (taken < count && taken.checked_mul(step) != Some(extent)) {
            self.standing = self.standing.max(Standing::Doubtful);
        }
    }
}
