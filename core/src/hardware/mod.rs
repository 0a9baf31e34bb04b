//! What the chips do: targets, bank rules, and the MMA and copy instructions as atoms.
//!
//! Each family of instructions is a formula of its parameters. A thread/value layout maps
//! (thread, value) to a column-major index: A is `m + M*k`, B is `n + N*k` and C is `m + M*n`.

mod amd;
mod banks;
pub mod catalogue;
mod cooperative;
mod copy;
pub mod fly;
mod instruction;
mod mma;
pub mod nvidia;
mod target;

pub use amd::amd_mma;
pub use banks::{BankRule, Confidence, Direction, LaneSet, SharedOp, WORD_BYTES};
pub use cooperative::cooperative_matrix;
pub use copy::{CopyAtom, CopyOp, Side, Transfer};
pub use instruction::Instruction;
pub use mma::{MmaAtom, Operand, Register, Registers};
pub use target::{Target, Vendor};
