//! Numbers as a picture's sentences write them.

pub(super) use crate::analysis::{counted, place};

pub(super) fn joined<T: ToString>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

/// `32×16`
pub(super) fn by(extents: &[i64]) -> String {
    joined(extents, "×")
}

/// The characters that a number takes.
pub(super) fn digits(number: i64) -> usize {
    number.to_string().len()
}
