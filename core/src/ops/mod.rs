//! Values, and the one table of operations behind both readers, help and the reference.

mod analysis;
mod arithmetic;
mod atoms;
mod builtins;
mod call;
mod constants;
mod constructors;
mod convert;
mod coordinates;
mod extractors;
mod kernels;
mod layouts;
mod memory;
mod modes;
mod op;
mod ownership;
mod pipeline;
mod pointers;
mod predicates;
mod subsets;
mod table;
mod tiled;
mod traits;
mod value;
mod views;

pub use atoms::{MmaOp, instruction_type};
pub use call::{Answer, Call, Context, Library, Suggestion};
pub use constants::{constant, constant_names};
pub use convert::FromValue;
pub use op::{Op, Param};
pub use ownership::Owners;
pub use subsets::abridged;
pub use table::{all, find, find_member, find_mlir, groups};
pub use tiled::{Slice, accesses, partitioned, thread_map};
pub use traits::Trait;
pub use value::{MAX_DEPTH, MAX_NODES, Scalar, Value, Vector};
