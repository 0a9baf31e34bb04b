//! The types of values, and the buffers that hold them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::hardware::Operand;

/// What one lane of a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    U32,
    I32,
    F32,
    F16,
    BF16,
    I8,
    U8,
}

impl Scalar {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::F16 | Self::BF16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F16 | Self::BF16)
    }

    /// Narrower types are only moved and cast.
    pub const fn is_arithmetic(self) -> bool {
        self.bits() == 32
    }

    /// The lanes of the widest vector, which has 128 bits.
    pub const fn max_lanes(self) -> u32 {
        128 / self.bits()
    }

    pub const fn lanes(self, lanes: u32) -> Type {
        Type { scalar: self, lanes }
    }

    /// The number that `bits` stand for.
    pub fn decode(self, bits: u32) -> f64 {
        match self {
            Self::Bool | Self::U32 | Self::U8 => f64::from(bits),
            Self::I32 => f64::from(bits as i32),
            Self::I8 => f64::from(bits as i8),
            Self::F32 => f64::from(f32::from_bits(bits)),
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => half::bf16::from_bits(bits as u16).to_f64(),
        }
    }

    /// The bits of `number`: floats round to nearest and integers wrap.
    pub fn encode(self, number: f64) -> u32 {
        match self {
            Self::F32 => (number as f32).to_bits(),
            Self::F16 => half::f16::from_f32(number as f32).to_bits().into(),
            Self::BF16 => half::bf16::from_f32(number as f32).to_bits().into(),
            _ => number as i64 as u32 & (u32::MAX >> (32 - self.bits())),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A scalar, or a vector of them. Nothing converts implicitly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u32,
}

impl Type {
    /// How many lanes share one 32-bit component in WGSL, which has no type for bf16, for bytes,
    /// for eight halves or, without `shader-f16`, for any half.
    pub const fn packing(self, shader_f16: bool) -> u32 {
        match self.scalar {
            Scalar::Bool => 1,
            Scalar::F16 if shader_f16 && self.lanes <= 4 => 1,
            scalar => 32 / scalar.bits(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            1 => write!(f, "{}", self.scalar),
            lanes => write!(f, "{}x{lanes}", self.scalar),
        }
    }
}

/// Who can reach a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Global and read-only.
    Input,
    /// Global and written.
    Output,
    /// One for each workgroup, with no initial value.
    Shared,
    /// One for each thread, zero when allocated.
    Register,
    /// A cooperative matrix in this role: one for each subgroup, zero when allocated.
    Matrix(Operand),
}

impl Memory {
    pub const fn is_global(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }
}

/// A buffer's place in [`Kernel::buffers`](super::Kernel::buffers).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferId(pub usize);

/// A flat array, indexed in elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub name: String,
    pub memory: Memory,
    pub scalar: Scalar,
    pub len: u32,
    /// The elements in one entry of the WGSL array. A write to part of a unit may write all of it.
    pub unit: u32,
    /// Threads write parts of one word, so they do it with atomic operations.
    pub atomic: bool,
}

impl Buffer {
    pub const fn unit_type(&self) -> Type {
        self.scalar.lanes(self.unit)
    }

    /// The size, in whole 16-byte vectors.
    pub fn bytes(&self) -> u64 {
        bytes_of(self.scalar, self.len)
    }
}

/// The memory that `len` elements take, in whole 16-byte vectors.
pub fn bytes_of(scalar: Scalar, len: u32) -> u64 {
    u64::from(len.div_ceil(scalar.max_lanes())) * 16
}
