//! Tiled copies and tiled MMAs, and what a thread gets of a tensor.

mod access;
mod copy;
mod mma;

use std::fmt;
use std::rc::Rc;

pub(super) use access::shape_of;
pub use access::{accesses, partitioned, thread_map};
pub(super) use copy::OPS as COPY_OPS;
pub(super) use mma::OPS as MMA_OPS;
use serde::{Deserialize, Serialize};

use super::{Call, FromValue, Value};
use crate::algebra::{Int, Tensor};
use crate::diagnostic::Result;
use crate::partition::{TiledCopy, TiledMma, extents};

/// A tiled copy or MMA, as one thread sees it. It prints as the tiling.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice<T> {
    pub tiling: Rc<T>,
    pub thread: Int,
}

impl<T: fmt::Display> fmt::Display for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tiling.fmt(f)
    }
}

/// A tiling, whether or not a thread has been picked.
struct Whole<T>(Rc<T>);

impl FromValue for Whole<TiledCopy> {
    const NOUN: &str = "a tiled copy";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(match value {
            Value::TiledCopy(copy) => Some(Self(copy.clone())),
            Value::ThrCopy(slice) => Some(Self(slice.tiling.clone())),
            _ => None,
        })
    }
}

impl FromValue for Whole<TiledMma> {
    const NOUN: &str = "a tiled MMA";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(match value {
            Value::TiledMma(mma) => Some(Self(mma.clone())),
            Value::ThrMma(slice) => Some(Self(slice.tiling.clone())),
            Value::MmaAtom(atom) => Some(Self(TiledMma::single((**atom).clone())?.into())),
            Value::MmaOp(op) => Some(Self(TiledMma::single(op.0.clone())?.into())),
            _ => None,
        })
    }
}

impl Value {
    /// The threads of a tiled copy or a tiled MMA, which CuTe calls its size.
    pub fn threads(&self) -> Option<Result<i64>> {
        match self {
            Self::TiledCopy(copy) => Some(copy.threads()),
            Self::TiledMma(mma) => Some(mma.threads()),
            Self::ThrCopy(slice) => Some(slice.tiling.threads()),
            Self::ThrMma(slice) => Some(slice.tiling.threads()),
            _ => None,
        }
    }
}

/// A thread's index: an int, or FlyDSL's tuple of one.
struct Thread(Int);

impl FromValue for Thread {
    const NOUN: &str = "a thread's index";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(match &value.items()[..] {
            [index] => Int::from_value(index)?.map(Self),
            _ => None,
        })
    }
}

/// The thread of the slice in `tiling`, or else the one that is given.
fn thread_of(tiling: Option<&Value>, given: Option<&Value>) -> Option<Int> {
    match (given.filter(|given| !matches!(given, Value::None)), tiling?) {
        (Some(given), _) => Some(Thread::from_value(given).ok()??.0),
        (None, Value::ThrCopy(slice)) => Some(slice.thread.clone()),
        (None, Value::ThrMma(slice)) => Some(slice.thread.clone()),
        _ => None,
    }
}

fn thread(call: &Call, tiling: usize, given: usize) -> Result<Int> {
    thread_of(call.value(tiling), call.value(given)).ok_or_else(|| {
        call.mismatch(given, "a thread's index, unless get_slice(thread) has picked one")
    })
}

/// Notes what a partition's type does not show: a ragged edge, or a start that a layout cannot keep.
fn remark_on_share(call: &mut Call, whole: &Tensor, tile: &[i64]) {
    if whole.is_plain() {
        call.note("a plain layout has no room for the thread's first offset; partition a tensor to keep it");
    }
    let Ok(shape) = extents(&whole.layout) else { return };
    for (axis, (extent, tile)) in
        shape.iter().zip(tile).enumerate().filter(|(_, (extent, tile))| *extent % *tile != 0)
    {
        call.note(format!("mode {axis} has {extent} elements, not a multiple of the tile's {tile}: some values are out of bounds"));
    }
}
