//! Matrices that a subgroup holds together, in an order that only the driver knows.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{BufferId, Scalar};
use crate::algebra::Int;

/// What every matrix of a kernel is like. Sums are f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatrixShape {
    pub side: u32,
    pub input: Scalar,
    /// So many threads in a row act as one. An adapter's subgroups must be no larger.
    pub lanes: u32,
}

impl fmt::Display for MatrixShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "CooperativeMatrix({}, Float{}, lanes={})",
            self.side,
            self.input.bits(),
            self.lanes
        )
    }
}

/// All lanes of a subgroup take one of these together, with the same operands.
#[derive(Clone, Debug, PartialEq)]
pub enum MatrixOp {
    Load(BufferId, Patch),
    /// `c += a * b`, of `[a, b, c]`.
    MultiplyAdd([BufferId; 3]),
    Store(BufferId, Patch),
}

/// A matrix in shared memory: `(row, column)` is at `base + row * strides[0] + column * strides[1]`.
/// One of the strides is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub buffer: BufferId,
    pub base: Int,
    pub strides: [i64; 2],
}

impl MatrixOp {
    pub fn patch(&self) -> Option<&Patch> {
        match self {
            Self::Load(_, patch) | Self::Store(_, patch) => Some(patch),
            Self::MultiplyAdd(_) => None,
        }
    }
}

impl Patch {
    pub fn is_row_major(&self) -> bool {
        self.strides[1] == 1
    }

    /// From one contiguous run to the next.
    pub fn pitch(&self) -> i64 {
        self.strides[usize::from(!self.is_row_major())]
    }
}
