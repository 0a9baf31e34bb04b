//! A matrix instruction: its shape, its types, and which lane holds which element.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Instruction, Vendor};
use crate::algebra::{Element, Layout};

/// An operand of `C += A * B^T`. The result D is laid out as C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    A,
    B,
    C,
}

impl Operand {
    pub const ALL: [Self; 3] = [Self::A, Self::B, Self::C];

    /// Which of M (0), N (1) and K (2) its rows and columns run along.
    pub const fn axes(self) -> [usize; 2] {
        match self {
            Self::A => [0, 2],
            Self::B => [1, 2],
            Self::C => [0, 1],
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "A" | "a" => Some(Self::A),
            "B" | "b" => Some(Self::B),
            "C" | "c" | "D" | "d" => Some(Self::C),
            _ => None,
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// How a thread's values are packed into 32-bit registers, from the low bits of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    pub vendor: Option<Vendor>,
    /// The bits of one value.
    pub bits: i64,
    /// The bits from one value to the next.
    pub slot_bits: i64,
}

impl Registers {
    pub fn locate(self, value: i64) -> Register {
        let start = value.saturating_mul(self.slot_bits);
        let prefix = if self.vendor == Some(Vendor::Amd) { 'v' } else { 'r' };
        Register { prefix, index: start / 32, low: start % 32, high: start % 32 + self.bits - 1 }
    }
}

/// Where one value lies, counting from its fragment's first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub prefix: char,
    pub index: i64,
    pub low: i64,
    /// Past 31 for a value that goes on into the next register.
    pub high: i64,
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { prefix, index, low, high } = *self;
        match high / 32 {
            0 => write!(f, "{prefix}{index}, bits {high}:{low}"),
            more => write!(f, "{prefix}[{}:{index}], bits {high}:{low}", index + more),
        }
    }
}

/// One matrix instruction. Arrays of three are indexed by [`Operand`], but for `shape`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MmaAtom {
    pub instruction: Instruction,
    /// M, N and K.
    pub shape: [i64; 3],
    /// Independent products made at once. Each operand's blocks lie side by side.
    pub blocks: i64,
    /// From the atom's thread to a lane. On SM100 a "thread" is a CTA.
    pub lanes: Layout,
    pub(super) types: [Element; 3],
    pub(super) tv: [Layout; 3],
    /// `None` for an operand in shared or tensor memory.
    pub(super) slot_bits: [Option<i64>; 3],
    /// For SM120's block-scaled instructions, which thread gives the scale of each element of A and B.
    pub scale_tv: Option<[Layout; 2]>,
    /// Whether it is a cooperative matrix of wgpu, which kernels run rather than emulate.
    pub cooperative: bool,
}

impl MmaAtom {
    /// A single-block instruction with each operand packed tightly in registers.
    pub(super) fn new(
        instruction: Instruction,
        shape: [i64; 3],
        types: [Element; 3],
        lanes: Layout,
        tv: [Layout; 3],
    ) -> Self {
        let slot_bits = types.map(|element| Some(i64::from(element.bits())));
        Self {
            instruction,
            shape,
            blocks: 1,
            lanes,
            types,
            tv,
            slot_bits,
            scale_tv: None,
            cooperative: false,
        }
    }

    pub fn element(&self, operand: Operand) -> Element {
        self.types[operand as usize]
    }

    /// From (thread, value) to the column-major index in [`Self::tile`].
    pub fn tv(&self, operand: Operand) -> &Layout {
        &self.tv[operand as usize]
    }

    /// The operand's rows and columns.
    pub fn tile(&self, operand: Operand) -> [i64; 2] {
        let [rows, columns] = operand.axes().map(|axis| self.shape[axis]);
        [rows, columns * self.blocks]
    }

    /// `None` for an operand that the instruction takes from shared or tensor memory.
    pub fn registers(&self, operand: Operand) -> Option<Registers> {
        let (vendor, bits) = (self.instruction.vendor(), i64::from(self.element(operand).bits()));
        self.slot_bits[operand as usize].map(|slot_bits| Registers { vendor, bits, slot_bits })
    }
}

impl fmt::Display for MmaAtom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!fly.mma_atom<{}>", self.instruction.mlir)
    }
}
