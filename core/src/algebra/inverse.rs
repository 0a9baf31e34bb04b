//! Left and right inverses.

use smallvec::SmallVec;

use super::coalesce::{Dims, merge, merged};
use super::complement::check_strides;
use super::int::Int;
use super::layout::{Dim, Layout};
use super::libraries;
use crate::diagnostic::{Result, bail, ensure};

/// Each leaf that moves, with its step in the layout's own index, in the order of the strides.
#[inline]
fn by_stride(dims: &Dims) -> Result<SmallVec<[(&Dim, Int); 8]>> {
    let (mut steps, mut step) = (SmallVec::<[_; 8]>::new(), Int::ONE);
    for dim in dims {
        let next = step.times(&dim.extent)?;
        if !dim.stride.is(0) {
            steps.push((dim, step));
        }
        step = next;
    }
    steps.sort_by_key(|(dim, _)| dim.stride.as_static());
    Ok(steps)
}

/// Law: `layout(result(i)) == i` for every `i` below the result's size.
///
/// The result ends at the first offset that the static leaves do not reach.
pub fn right_inverse(layout: &Layout) -> Result<Layout> {
    ensure!(!layout.has_basis(), "{layout} yields coordinates, and an inverse needs offsets");
    let (dims, mut inverse, mut reached) = (merged(layout.leaves()), Dims::new(), Int::ONE);
    for (dim, step) in by_stride(&dims)? {
        if dim.as_static().is_none_or(|(_, stride)| stride < 0) {
            continue;
        }
        if dim.stride != reached {
            break;
        }
        reached = reached.times(&dim.extent)?;
        merge(&mut inverse, Dim::new(dim.extent.clone(), step));
    }
    Ok(Layout::from_dims(inverse))
}

/// Law: `result(layout(i)) == i` for every `i` below the size; a broadcast maps to its first index.
pub fn left_inverse(layout: &Layout) -> Result<Layout> {
    let dims = merged(layout.leaves());
    check_strides(layout.part(), &dims)?;
    let (mut inverse, mut below) = (Dims::new(), None::<(&Dim, Int)>);
    for (dim, step) in by_stride(&dims)? {
        let digit = match below {
            None => Dim::new(dim.stride.clone(), 0),
            Some((lower, lower_step)) => {
                let room = dim.stride.over(&lower.stride)?;
                ensure!(
                    room.times(&lower.stride)? == dim.stride,
                    "no layout inverts {layout}: the stride {} does not divide the next, {}",
                    lower.stride,
                    dim.stride
                );
                if room.as_static() < lower.extent.as_static() {
                    let twin = room.times(&lower_step)?;
                    let why = format!("indices {twin} and {step} both have offset {}", dim.stride);
                    if libraries::correct(|| why.clone()) {
                        bail!("{layout} has no left inverse: {why}");
                    }
                }
                Dim::new(room, lower_step)
            }
        };
        if !digit.extent.is(1) {
            merge(&mut inverse, digit);
        }
        below = Some((dim, step));
    }
    if let Some((top, step)) = below {
        merge(&mut inverse, Dim::new(top.extent.clone(), step));
    }
    Ok(Layout::from_dims(inverse))
}
