//! The axis of a basis stride: which entry of a nested coordinate it steps along.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, ensure};

/// A path into a coordinate, outermost index first. The empty path is a plain integer.
///
/// Each step takes a byte, which holds its index plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Axis(u64);

impl Axis {
    pub const NONE: Self = Self(0);

    pub fn new(path: impl IntoIterator<Item = usize>) -> Result<Self> {
        path.into_iter().try_fold(Self::NONE, Self::child)
    }

    /// Entry `index` within this axis.
    pub fn child(self, index: usize) -> Result<Self> {
        let depth = self.path().count();
        ensure!(depth < 8 && index < 255, "a basis stride has at most 8 levels of 255 axes");
        Ok(Self(self.0 | (index as u64 + 1) << (8 * depth)))
    }

    pub fn path(self) -> impl DoubleEndedIterator<Item = usize> {
        self.0.to_le_bytes().into_iter().filter(|&step| step != 0).map(|step| usize::from(step - 1))
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().try_for_each(|index| write!(f, "E{index}"))
    }
}
