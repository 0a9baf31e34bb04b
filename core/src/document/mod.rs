//! What a link holds.
