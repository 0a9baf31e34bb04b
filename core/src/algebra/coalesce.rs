//! Fewer leaves for the same function.

use smallvec::SmallVec;

use super::int::Int;
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::{Builder, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, ensure};

/// A short list of leaves.
pub(super) type Dims = SmallVec<[Dim; 8]>;

/// Appends `next`, as part of the last leaf where it continues it. Dynamic leaves never merge.
#[inline]
pub(super) fn merge(dims: &mut Dims, next: Dim) {
    if let Some(last) = dims.last_mut()
        && let (Some((extent, stride)), Some((more, then))) = (last.as_static(), next.as_static())
        && extent.checked_mul(stride) == Some(then)
        && let Some(merged) = extent.checked_mul(more)
        && (last.axis == next.axis || stride == 0 || !keeps_axes_apart(last, &next))
    {
        last.extent = Int::Static(merged);
    } else {
        dims.push(next);
    }
}

#[cold]
fn keeps_axes_apart(a: &Dim, b: &Dim) -> bool {
    libraries::correct(|| format!("it merges {a} and {b}, which step along different axes"))
}

/// The merged leaves of `layout`, without those of extent 1.
#[inline]
pub(super) fn merged<'a>(leaves: impl Iterator<Item = &'a Dim>) -> Dims {
    let mut dims = Dims::new();
    leaves.filter(|dim| !dim.extent.is(1)).for_each(|dim| merge(&mut dims, dim.clone()));
    dims
}

/// Law: `result(i) == layout(i)` for every `i` below the size, and the result is flat.
pub fn coalesce(layout: &Layout) -> Layout {
    Layout::from_dims(merged(layout.leaves()))
}

/// Coalesces each mode that a leaf of `profile` stands for; modes beyond it stay as they are.
pub fn coalesce_by(layout: &Layout, profile: &IntTuple) -> Result<Layout> {
    fn walk(out: &mut Builder<Dim>, layout: Part<Dim>, profile: Part<Leaf>) -> Result<()> {
        match profile.as_leaf() {
            Some(Leaf::Keep) => out.part(layout),
            // FlyDSL leaves a lone leaf in its brackets.
            Some(_) if layout.leaves().map(|dim| dim.extent.is(1)).eq([false]) => out.part(layout),
            Some(_) => out.dims(merged(layout.leaves())),
            None => {
                let fits = profile.rank() <= layout.rank();
                ensure!(fits, "the profile {profile} has more modes than {layout}");
                let (list, mut profiles) = (out.open(), profile.modes());
                for mode in layout.modes() {
                    match profiles.next() {
                        Some(profile) => walk(out, mode, profile)?,
                        None => out.part(mode),
                    }
                }
                out.close(list);
            }
        }
        Ok(())
    }
    let mut out = Builder::new();
    walk(&mut out, layout.part(), profile.part())?;
    Ok(out.finish())
}

impl Layout {
    /// Extent 1 wherever the stride is 0: the same offsets without their repeats.
    #[must_use]
    pub fn filter_zeros(&self) -> Self {
        self.map(|dim| if dim.stride.is(0) { Dim::UNIT } else { dim.clone() })
    }

    /// [`Self::filter_zeros`], coalesced.
    #[must_use]
    pub fn filter(&self) -> Self {
        coalesce(&self.filter_zeros())
    }
}
