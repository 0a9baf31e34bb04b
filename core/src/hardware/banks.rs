//! How each target's shared memory serves one instruction.
//!
//! The lanes of a wave are served in fixed groups, called phases. A phase takes as many passes
//! (wavefronts) as the most distinct words that it asks of one bank.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Target, Vendor};

/// The width of a bank.
pub const WORD_BYTES: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Load,
    Store,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Load => "load",
            Self::Store => "store",
        })
    }
}

/// One shared-memory instruction, as far as the banks can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedOp {
    pub direction: Direction,
    /// What each lane moves: 1, 2, 4, 8, 12 or 16.
    pub bytes: i64,
    /// The 8x8 matrices of an `ldmatrix` or `stmatrix`.
    pub matrices: Option<i64>,
}

/// What a bank rule rests on; a later case is less sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Confidence {
    Measured,
    Documented,
    Assumed,
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Measured => "measured",
            Self::Documented => "documented",
            Self::Assumed => "assumed",
        })
    }
}

/// Some lanes of a wave: bit `l` stands for lane `l`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneSet(pub u64);

impl LaneSet {
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lane = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(lane)
        })
    }

    pub const fn contains(self, lane: usize) -> bool {
        lane < 64 && self.0 >> lane & 1 == 1
    }
}

/// Prints runs, as in `0-3, 20-23`.
impl fmt::Display for LaneSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let firsts = Self(self.0 & !(self.0 << 1)).iter();
        let lasts = Self(self.0 & !(self.0 >> 1)).iter();
        for (index, (first, last)) in firsts.zip(lasts).enumerate() {
            write!(f, "{}{first}", if index == 0 { "" } else { ", " })?;
            if last > first {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

/// How a target serves one kind of instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BankRule {
    pub banks: i64,
    /// The groups of lanes that can conflict with each other.
    pub phases: Vec<LaneSet>,
    /// The phases instead, if `addr[l] == addr[l^1]` for all lanes, or `addr[l] == addr[l^2]`.
    pub paired_phases: Option<Vec<LaneSet>>,
    pub confidence: Confidence,
    /// Where the rule comes from, as a phrase that follows "the rule is".
    pub basis: String,
}

/// The 16-byte read groups within 32 lanes of CDNA3 and RDNA3: lanes 0-3 with 20-23, and so on.
const GROUPS_OF_8: [u64; 4] = [0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000];
/// Those of CDNA4: lanes 0-3, 12-15 and 20-27, then the others.
const GROUPS_OF_16: [u64; 2] = [0x0ff0_f00f, 0xf00f_0ff0];

fn runs(length: i64, lanes: i64) -> Vec<LaneSet> {
    (0..lanes / length).map(|run| LaneSet((u64::MAX >> (64 - length)) << (run * length))).collect()
}

fn in_each_half(groups: &[u64], lanes: i64) -> Vec<LaneSet> {
    (0..lanes / 32)
        .flat_map(|half| groups.iter().map(move |group| LaneSet(group << (32 * half))))
        .collect()
}

/// The lanes whose accesses fill `banks` banks once.
fn lanes_to_fill(banks: i64, bytes: i64) -> i64 {
    banks
        / match bytes {
            ..=4 => 1,
            5..=8 => 2,
            _ => 4,
        }
}

impl Target {
    pub fn bank_rule(self, op: SharedOp) -> BankRule {
        match self.vendor() {
            Vendor::Nvidia => self.nvidia_rule(op),
            Vendor::Amd => self.amd_rule(op),
        }
    }

    fn nvidia_rule(self, op: SharedOp) -> BankRule {
        let length = lanes_to_fill(32, op.bytes);
        let lanes = op.matrices.map_or(32, |matrices| 8 * matrices);
        let pairs = op.direction == Direction::Load && op.matrices.is_none() && length < 32;
        let (confidence, basis) = if op.direction == Direction::Store && op.matrices.is_some() {
            (Confidence::Assumed, "assumed to be that of ldmatrix on an H100")
        } else if self == Self::Sm90 {
            (Confidence::Measured, "measured on an H100")
        } else {
            (Confidence::Assumed, "assumed to be the one measured on an H100 (sm90)")
        };
        BankRule {
            banks: 32,
            phases: runs(length, lanes),
            paired_phases: pairs.then(|| runs(2 * length, lanes)),
            confidence,
            basis: basis.to_owned(),
        }
    }

    fn amd_rule(self, op: SharedOp) -> BankRule {
        use Confidence::{Assumed, Documented, Measured};
        let known = match self {
            Self::Gfx908 | Self::Gfx90a => Self::Gfx942,
            Self::Gfx1250 => Self::Gfx1201,
            other => other,
        };
        let (lanes, load) = (self.wave_size(), op.direction == Direction::Load);
        let banks = if known == Self::Gfx950 && load { 64 } else { 32 };
        let phases = match known {
            Self::Gfx942 | Self::Gfx1100 if load && op.bytes > 8 => {
                in_each_half(&GROUPS_OF_8, lanes)
            }
            Self::Gfx950 if load && op.bytes > 8 => in_each_half(&GROUPS_OF_16, lanes),
            _ => runs(lanes_to_fill(banks, op.bytes), lanes),
        };
        let (confidence, basis) = match (known, load, op.bytes) {
            _ if op.matrices.is_some() => {
                (Assumed, "assumed to be that of a plain access, as it has no ldmatrix".into())
            }
            _ if known != self => (Assumed, format!("assumed to be that of {known}")),
            (_, _, 12) => (Assumed, "assumed to be that of 16-byte accesses".into()),
            (Self::Gfx950, true, ..=4) => {
                (Assumed, "assumed: AMD's sources disagree on 32 or 64 banks".into())
            }
            (Self::Gfx950, false, 8) => {
                (Measured, "measured by HipKittens with conflict counters".into())
            }
            (Self::Gfx950, false, _) => {
                (Assumed, "assumed to have the lane groups of gfx942".into())
            }
            (Self::Gfx942 | Self::Gfx950, ..) => (Documented, "documented by AMD".into()),
            (_, true, _) => (Measured, "measured by AMD".into()),
            (_, false, _) => (Assumed, "assumed to have the lane groups of gfx942".into()),
        };
        BankRule { banks, phases, paired_phases: None, confidence, basis }
    }
}
