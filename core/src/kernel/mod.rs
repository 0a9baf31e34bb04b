//! Kernels made from the user's own tensors and tilings.
//!
//! A [`Plan`] is cheap to make and holds the tiling. It lowers to the typed loop [`ir`], which the
//! [`Pass`]es optimise and which can be interpreted or written as WGSL. A [`Problem`] judges
//! what a kernel computed.

mod interpret;
pub mod ir;
mod passes;
mod plan;
pub mod probe;
mod problem;
mod tune;
mod wgsl;

pub use ir::Kernel;
pub use passes::Pass;
pub use plan::{
    Array, CopyOptions, CopyPlan, Features, GemmOptions, GemmPlan, Plan, SharedTile, dimensions,
};
pub use problem::{Elements, Problem, Verdict};
pub use tune::Search;
