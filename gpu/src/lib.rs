//! Runs, checks and times a generated kernel with wgpu.
