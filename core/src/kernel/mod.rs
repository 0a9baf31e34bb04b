//! Copy and GEMM kernels.
