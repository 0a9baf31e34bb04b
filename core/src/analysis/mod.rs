//! Questions about an access: banks, coalescing and coverage.
