//! What the chips do: targets, bank rules, and the MMA and copy instructions as atoms.

mod banks;
mod target;

pub use banks::{BankRule, Confidence, Direction, LaneSet, SharedOp, WORD_BYTES};
pub use target::{Target, Vendor};
