//! XOR swizzles.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::element::width_ratio;
use super::int::Int;
use crate::diagnostic::{Result, ensure};

/// XORs `bits` bits of an offset, from bit `base` up, with those `shift` places higher.
///
/// A negative shift reads at `base` and changes the higher bits, as in CuTe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Swizzle {
    pub bits: u32,
    pub base: u32,
    pub shift: i32,
}

impl Swizzle {
    pub fn new(bits: i64, base: i64, shift: i64) -> Result<Self> {
        let text = format_args!("S<{bits},{base},{shift}>");
        ensure!(bits >= 0 && base >= 0, "{text}: bits and base cannot be negative");
        let top = bits.saturating_add(base).saturating_add(shift.saturating_abs());
        ensure!(top < 63, "{text} reaches bit {top}, and an offset has only 63");
        ensure!(bits == 0 || shift != 0, "{text} XORs bits with themselves, so offsets collide");
        Ok(Self { bits: bits as u32, base: base as u32, shift: shift as i32 })
    }

    /// The lower of its two runs of bits.
    pub fn mask(self) -> i64 {
        ((1 << self.bits) - 1) << self.base
    }

    /// The length of the blocks that it permutes within.
    pub fn period(self) -> i64 {
        1 << (self.bits + self.base + self.shift.unsigned_abs())
    }

    #[inline]
    pub fn apply(self, offset: i64) -> i64 {
        match self.shift {
            0.. => offset ^ (offset >> self.shift & self.mask()),
            _ => offset ^ (offset & self.mask()) << -self.shift,
        }
    }

    /// [`Self::apply`] as an index expression.
    pub fn apply_int(self, offset: &Int) -> Result<Int> {
        let (mask, by) = (self.mask().into(), i64::from(self.shift.abs()).into());
        offset.xor(&match self.shift {
            0.. => offset.shr(&by)?.and(&mask)?,
            _ => offset.and(&mask)?.shl(&by)?,
        })
    }

    /// The same permutation of bits, on elements of another width.
    pub fn recast(self, old_bits: i64, new_bits: i64) -> Result<Self> {
        let (up, down) = width_ratio(old_bits, new_bits)?;
        if self.bits == 0 {
            let base = self.base + down.ilog2();
            return Self::new(0, base.saturating_sub(up.ilog2()).into(), self.shift.into());
        }
        ensure!(
            up.count_ones() == 1 && down.count_ones() == 1,
            "{self} cannot go from {old_bits} to {new_bits} bits: the ratio is no power of two"
        );
        let base = i64::from(self.base + down.ilog2()) - i64::from(up.ilog2());
        ensure!(base >= 0, "{self} moves parts of a {new_bits}-bit element apart");
        Self::new(self.bits.into(), base, self.shift.into())
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "S<{},{},{}>", self.bits, self.base, self.shift)
    }
}
