//! What MMA and copy instructions have in common: their names, and where they run.

use serde::{Deserialize, Serialize};

use super::{Target, Vendor};
use crate::algebra::{Dim, Element, Layout};

/// An instruction's names in each library, and the targets that have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    /// The vendor's name, such as `ldmatrix.x4` or `v_mfma_f32_16x16x16_f16`.
    pub mnemonic: String,
    /// Its type in FlyDSL, or one of the `cute` and `amdgcn` types for what FlyDSL lacks.
    pub mlir: String,
    /// A Python expression that tilescope reads as this instruction.
    pub script: String,
    pub fly_python: Option<String>,
    pub cute_cpp: Option<String>,
    pub cute_dsl: Option<String>,
    /// Empty for an instruction that runs anywhere.
    pub targets: Vec<Target>,
    /// What a user should know before trusting its layouts.
    pub caveat: Option<String>,
}

impl Instruction {
    pub fn vendor(&self) -> Option<Vendor> {
        self.targets.first().map(|target| target.vendor())
    }

    /// The note for an instruction that `target` lacks.
    pub fn absent_from(&self, target: Target) -> Option<String> {
        (!self.targets.is_empty() && !self.targets.contains(&target)).then(|| {
            let targets: Vec<_> = self.targets.iter().map(|target| target.name()).collect();
            format!("{} runs on {}, but the target is {target}", self.mnemonic, targets.join(", "))
        })
    }
}

/// CuTe C++'s name for a type, or else one that tilescope reads.
pub(super) fn in_cpp(element: Element) -> &'static str {
    element.cpp_name().unwrap_or(element.python_name())
}

/// The targets from `first` to `last`, in the order of [`Target::ALL`].
pub(super) fn targets(first: Target, last: Target) -> Vec<Target> {
    Target::ALL.into_iter().filter(|target| (first..=last).contains(target)).collect()
}

/// A mode with these (extent, stride) leaves; a lone leaf is not wrapped.
pub(super) fn mode(leaves: &[(i64, i64)]) -> Layout {
    Layout::from_dims(leaves.iter().map(|&(extent, stride)| Dim::new(extent, stride)))
}

/// A thread/value layout.
pub(super) fn tv(threads: &[(i64, i64)], values: &[(i64, i64)]) -> Layout {
    Layout::list([mode(threads), mode(values)])
}

/// As [`tv`], without the value leaves of extent 1.
pub(super) fn pruned_tv(threads: &[(i64, i64)], values: &[(i64, i64)]) -> Layout {
    let values: Vec<_> = values.iter().copied().filter(|&(extent, _)| extent > 1).collect();
    tv(threads, &values)
}
