//! Readers and printers.
