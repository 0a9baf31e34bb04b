//! Evaluates what was read.
