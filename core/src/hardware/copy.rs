//! A copy instruction, and the atom that it makes with a value width.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::instruction::{mode, tv};
use super::{Direction, Instruction, fly, nvidia};
use crate::algebra::{self, Layout};
use crate::diagnostic::{Result, ensure};

/// An end of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Src,
    Dst,
}

impl From<Direction> for Side {
    /// The end that is in memory.
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Load => Self::Src,
            Direction::Store => Self::Dst,
        }
    }
}

/// How an instruction reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transfer {
    /// Each lane moves this many adjacent bits.
    Vector(i64),
    /// As `Vector`, but it updates the destination instead of overwriting it.
    Atomic(i64),
    /// The compiler picks the widest vector that the layouts allow, up to this many bits.
    Widest(i64),
    /// `ldmatrix` or `stmatrix`: each of the first `8 * count` lanes addresses a row of 16 bytes.
    Matrices { count: i64, direction: Direction },
    /// No lane gives an address: a DMA engine, or an exchange between registers.
    Unaddressed,
}

/// A copy instruction, with its layouts as (thread, bit) to bit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyOp {
    pub instruction: Instruction,
    pub transfer: Transfer,
    /// From the atom's thread to a lane.
    pub lanes: Layout,
    /// The end that a tiled copy's thread/value layout describes.
    pub reference: Side,
    /// Source and destination. `None` stands for one value of any width.
    pub(super) bits: Option<[Layout; 2]>,
}

impl CopyOp {
    /// An instruction in which one thread moves a run of `bits`, or else any one value.
    pub(super) fn single(instruction: Instruction, transfer: Transfer, bits: Option<i64>) -> Self {
        let bits = bits.map(|bits| [(); 2].map(|()| tv(&[(1, 1)], &[(bits, 1)])));
        Self { instruction, transfer, lanes: mode(&[(1, 1)]), reference: Side::Src, bits }
    }

    pub(super) fn vector(instruction: Instruction, bits: i64) -> Self {
        Self::single(instruction, Transfer::Vector(bits), Some(bits))
    }

    /// The instruction of the same family that moves `bits`, as the CuTe DSL's atoms pick it.
    pub fn resized(self, bits: i64) -> Result<Self> {
        let family = self.instruction.script.split('<').next().unwrap_or_default();
        match self.transfer {
            Transfer::Vector(_) if nvidia::CP_ASYNC.contains(&family) => {
                nvidia::cp_async(family, bits)
            }
            Transfer::Vector(_) | Transfer::Widest(_) if self.instruction.targets.is_empty() => {
                fly::vector_copy(fly::CopyFamily::Universal, bits, &[])
            }
            Transfer::Vector(own) | Transfer::Atomic(own) => {
                ensure!(own == bits, "{} moves {own} bits, not {bits}", self.instruction.mnemonic);
                Ok(self)
            }
            _ => Ok(self),
        }
    }

    /// The width of a `UniversalCopy`; `None` for any other instruction.
    pub fn universal_bits(&self) -> Option<i64> {
        match self.transfer {
            Transfer::Vector(bits) if self.instruction.targets.is_empty() => Some(bits),
            _ => None,
        }
    }
}

/// A copy instruction applied to values of one width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyAtom {
    pub op: CopyOp,
    pub value_bits: i64,
    pub threads: i64,
    /// The values of one thread at the reference end.
    pub values: i64,
    tv: [Layout; 2],
}

impl CopyAtom {
    pub fn new(op: CopyOp, value_bits: i64) -> Result<Self> {
        ensure!(value_bits > 0, "a value has at least one bit, not {value_bits}");
        let in_values = |side: Side| {
            let Some(bits) = &op.bits else { return Ok(tv(&[(1, 1)], &[(1, 1)])) };
            let bits = &bits[side as usize];
            let run = bits.mode(1)?.leaves().find_map(|dim| dim.extent.as_static()).unwrap_or(1);
            ensure!(
                run % value_bits == 0,
                "{} moves runs of {run} bits, which do not hold a whole number of {value_bits}-bit values",
                op.instruction.mnemonic
            );
            algebra::recast(bits, 1, value_bits)
        };
        let tv = [in_values(Side::Src)?, in_values(Side::Dst)?];
        let reference = &tv[op.reference as usize];
        let count = |mode| reference.mode(mode)?.size()?.require_static("an atom's size");
        let (threads, values) = (count(0)?, count(1)?);
        Ok(Self { op, value_bits, threads, values, tv })
    }

    /// From (thread, value) at one end to the index of the value among all that are moved.
    pub fn tv(&self, side: Side) -> &Layout {
        &self.tv[side as usize]
    }
}

impl fmt::Display for CopyAtom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!fly.copy_atom<{}, {}>", self.op.instruction.mlir, self.value_bits)
    }
}

impl fmt::Display for CopyOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.instruction.mlir)
    }
}
