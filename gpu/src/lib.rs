//! Runs, checks and times tilescope's kernels through wgpu. The same code serves the terminal and
//! the page's worker.
//!
//! No time is ever reported for a kernel whose output has not been verified.

mod device;
mod measure;
mod program;
mod report;
mod study;

pub use device::{Gpu, NO_ADAPTER};
pub use measure::Effort;
pub use report::{Adapter, Record, Report, Roof, Timing, figure};
pub use study::{Progress, Request, Study};
