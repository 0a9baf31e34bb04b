//! Kernels, from the simplifier up, all without a GPU.

mod faults;
mod plans;
mod refusals;
mod simplify;
mod sources;
mod tuning;
