//! The algebra against its laws, by enumeration, and against known values.

mod dynamic;
mod laws;
mod random;
mod values;
