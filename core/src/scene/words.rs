//! Numbers as a picture's sentences write them.

pub(super) fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn place(coordinate: &[i64]) -> String {
    format!("({})", joined(coordinate, ","))
}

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
