//! Evaluates what was read, statement by statement, with a cache.

pub mod assist;
mod calls;
mod cpp;
mod dump;
mod evaluation;
mod interpreter;
mod json;
mod kernels;
mod literal;
mod names;
mod operators;
mod preprocess;
mod printout;
mod rewrite;
mod scope;
mod script;
mod session;
mod units;
mod unknown;

pub use dump::canonical;
pub use evaluation::{Evaluation, Origin, Outcome, Row, SourceKind};
pub use kernels::KernelRow;
pub use session::{MAX_DUMP_BYTES, MAX_SCRIPT_BYTES, Session, evaluate};
