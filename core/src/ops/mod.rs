//! Values and the table of operations.
