//! What a kernel does and how it is tiled: the schedule, as data.

mod array;
mod cooperative;
mod copy;
mod defaults;
mod fragment;
mod gemm;
mod gemm_loop;
mod multiply;
mod share;
mod variants;
mod window;

use std::fmt;

pub use array::Array;
pub(super) use array::view;
pub use copy::{CopyOptions, CopyPlan};
pub(super) use defaults::{cover, fma_grid, padded_tile, spread, streaming, transposing_blocks};
pub use gemm::{GemmOptions, GemmPlan};
use serde::{Deserialize, Serialize};

use super::ir::{Axis, BufferId, Kernel, LoopKind, Memory, Scalar, Stmt, THREAD};
use super::problem::MAX_RUN_BYTES;
use crate::algebra::Tensor;
use crate::analysis::counted;
use crate::diagnostic::{Result, ensure};
use crate::partition::{ThreadMap, TiledCopy};

/// No adapter runs a larger workgroup.
const MAX_THREADS: i64 = 1024;
/// The most values of one tile that a thread holds at a time.
const MAX_VALUES: i64 = 1024;
const MAX_SHARED_BYTES: u64 = 1 << 18;

/// What an adapter offers beyond core WebGPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub shader_f16: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    Copy(Box<CopyPlan>),
    Gemm(Box<GemmPlan>),
}

/// One stage of a buffer in shared memory, and the accesses that the kernel makes to it.
#[derive(Clone, Debug)]
pub struct SharedTile {
    /// The keyword that sets it.
    pub name: String,
    pub tensor: Tensor,
    /// From registers, after a load from global memory.
    pub store: ThreadMap,
    pub load: ThreadMap,
}

impl Plan {
    /// The global tensors, in the order of their bindings. The last is the output.
    pub fn arrays(&self) -> Vec<&Array> {
        match self {
            Self::Copy(copy) => vec![&copy.src, &copy.dst],
            Self::Gemm(gemm) => vec![&gemm.a, &gemm.b, &gemm.c],
        }
    }

    /// A copy's extents, or a GEMM's M, N and K.
    pub fn shape(&self) -> Vec<i64> {
        match self {
            Self::Copy(copy) => copy.src.shape.clone(),
            Self::Gemm(gemm) => gemm.shape().into(),
        }
    }

    /// The part of [`Self::shape`] that a workgroup takes at a time.
    pub fn tile(&self) -> &[i64] {
        match self {
            Self::Copy(copy) => &copy.tile,
            Self::Gemm(gemm) => &gemm.tile,
        }
    }

    pub fn threads(&self) -> i64 {
        match self {
            Self::Copy(copy) => copy.threads,
            Self::Gemm(gemm) => gemm.threads,
        }
    }

    /// How many tiles each shared buffer holds; 0 when nothing is staged.
    pub fn stages(&self) -> i64 {
        match self {
            Self::Copy(copy) => copy.through.is_some().into(),
            Self::Gemm(gemm) => gemm.stages,
        }
    }

    /// Each shared buffer's keyword, and the bytes of one of its stages.
    pub fn stage_bytes(&self) -> Vec<(&str, u64)> {
        match self {
            Self::Copy(copy) => {
                copy.through.iter().map(|tile| (&*tile.name, tile.bytes())).collect()
            }
            Self::Gemm(gemm) => gemm
                .staging
                .iter()
                .map(|staging| (&*staging.smem.name, staging.stage_bytes()))
                .collect(),
        }
    }

    pub fn shared_bytes(&self) -> u64 {
        self.stage_bytes().iter().map(|(_, bytes)| bytes * self.stages() as u64).sum()
    }

    /// Every shared tile with its accesses, at the widths that the kernel uses.
    pub fn shared_tiles(&self) -> Result<Vec<SharedTile>> {
        match self {
            Self::Copy(copy) => Ok(copy.shared_tile()?.into_iter().collect()),
            Self::Gemm(gemm) => gemm.shared_tiles(),
        }
    }

    /// Whether a hardware MMA atom is acted out with plain arithmetic.
    pub fn is_emulated(&self) -> bool {
        matches!(self, Self::Gemm(gemm) if gemm.is_emulated())
    }

    /// The bytes of every element of every tensor, once.
    pub fn bytes(&self) -> f64 {
        self.arrays()
            .iter()
            .map(|array| array.size() as f64 * f64::from(array.scalar.bits() / 8))
            .sum()
    }

    /// Multiplications and additions; a copy has none.
    pub fn flops(&self) -> f64 {
        match self {
            Self::Copy(_) => 0.0,
            Self::Gemm(gemm) => {
                gemm.shape().iter().fold(2.0, |product, &extent| product * extent as f64)
            }
        }
    }

    /// The tiling in a few words.
    pub fn tiling(&self) -> String {
        let staging = match (self, self.stages()) {
            (_, 0) => "no staging".into(),
            (Self::Copy(_), _) => "staged".into(),
            (_, 1) => "1 stage".into(),
            (_, stages) => format!("{stages} stages"),
        };
        format!(
            "{} tile, {}, {staging}",
            dimensions(self.tile()),
            counted(self.threads(), "thread")
        )
    }

    /// What a user should know about the kernel and cannot see in the source.
    pub fn notes(&self) -> Result<Vec<String>> {
        let mut notes = match self {
            Self::Copy(copy) => copy.notes()?,
            Self::Gemm(gemm) => gemm.notes(),
        };
        if self.threads() > 256 {
            notes.push(format!(
                "it has {} threads, and many adapters run at most 256 in a workgroup",
                self.threads()
            ));
        }
        if self.shared_bytes() > 32 << 10 {
            notes.push(format!(
                "it takes {} bytes of workgroup memory, and many adapters have 32768",
                self.shared_bytes()
            ));
        }
        Ok(notes)
    }

    /// The loop nest, before any pass.
    pub fn lower(&self, features: Features) -> Result<Kernel> {
        let mut kernel = Kernel::new(if matches!(self, Self::Copy(_)) { "copy" } else { "gemm" });
        let arrays = self.arrays();
        for (i, array) in arrays.iter().enumerate() {
            let memory = if i + 1 == arrays.len() { Memory::Output } else { Memory::Input };
            kernel.declare(&array.name, memory, array.scalar, array.len);
            kernel.shader_f16 |= features.shader_f16 && array.scalar == Scalar::F16;
        }
        let (blocks, stages) = match self {
            Self::Copy(copy) => copy.lower(&mut kernel)?,
            Self::Gemm(gemm) => gemm.lower(&mut kernel)?,
        };
        let allocations = (arrays.len()..kernel.buffers.len()).map(|id| Stmt::Alloc(BufferId(id)));
        let threads = Axis::new(THREAD, self.threads())
            .repeat(LoopKind::Threads, allocations.chain(stages).collect());
        kernel.body = vec![
            blocks
                .into_iter()
                .fold(threads, |body, axis| axis.repeat(LoopKind::Blocks, vec![body])),
        ];
        Ok(kernel)
    }

    /// The kernel, ready to be written as WGSL.
    pub fn kernel(&self, features: Features) -> Result<Kernel> {
        self.lower(features)?.optimised()
    }

    /// Refuses a run whose buffers are past the limit.
    pub fn check_memory(&self) -> Result<()> {
        let bytes: u64 = self.arrays().iter().map(|array| array.bytes()).sum();
        ensure!(
            bytes <= MAX_RUN_BYTES,
            "the tensors take {bytes} bytes, more than the {MAX_RUN_BYTES} that one run may use"
        );
        Ok(())
    }

    fn checked(self) -> Result<Self> {
        let (threads, bytes) = (self.threads(), self.shared_bytes());
        ensure!(
            threads <= MAX_THREADS,
            "a workgroup has at most {MAX_THREADS} threads, but this tiling has {threads}"
        );
        ensure!(
            bytes <= MAX_SHARED_BYTES,
            "this tiling takes {bytes} bytes of workgroup memory, more than the limit of {MAX_SHARED_BYTES}"
        );
        Ok(self)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if matches!(self, Self::Copy(_)) { "copy" } else { "gemm" };
        let emulated = if self.is_emulated() { ", emulated" } else { "" };
        let (shape, element) = (dimensions(&self.shape()), self.arrays()[0].element_type());
        write!(f, "{kind}_kernel<{shape} {element}, {}{emulated}>", self.tiling())
    }
}

/// Extents as `128x64`.
pub fn dimensions(extents: &[i64]) -> String {
    extents.iter().map(i64::to_string).collect::<Vec<_>>().join("x")
}

fn coordinate_text(coordinate: &[i64]) -> String {
    format!("({})", dimensions(coordinate).replace('x', ","))
}

/// The widest vector that a copy's atom allows, in elements of `array`.
fn atom_lanes(copy: &TiledCopy, array: &Array) -> Result<i64> {
    let (bits, element) = (copy.atom.value_bits, array.element_type());
    ensure!(
        bits == i64::from(element.bits()),
        "its atom moves {bits}-bit values, but {} holds {element}",
        array.name
    );
    Ok(copy.atom.values)
}

/// The least tile that each of `tiles` divides; a shorter one has extents of 1 in its last modes.
fn common_tile(rank: usize, tiles: &[&[i64]]) -> Vec<i64> {
    let lcm = |a: i64, b: &i64| (a / crate::algebra::gcd(a, *b)).saturating_mul(*b);
    (0..rank).map(|mode| tiles.iter().filter_map(|tile| tile.get(mode)).fold(1, lcm)).collect()
}

fn check_tile(tile: &[i64]) -> Result<()> {
    let size = tile.iter().fold(1_i64, |size, &extent| size.saturating_mul(extent));
    let most = MAX_THREADS * MAX_VALUES;
    ensure!(
        tile.iter().all(|&extent| extent > 0) && size <= most,
        "a tile has 1 to {most} elements, unlike {}",
        dimensions(tile)
    );
    Ok(())
}
