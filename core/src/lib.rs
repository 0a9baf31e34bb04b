//! The layout algebra of FlyDSL and CuTe, checked against its laws.

pub mod algebra;
pub mod analysis;
pub mod dataflow;
pub mod diagnostic;
pub mod document;
pub mod hardware;
pub mod kernel;
pub mod ops;
pub mod partition;
pub mod program;
pub mod scene;
pub mod syntax;
