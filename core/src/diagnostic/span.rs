//! Places in the source, and edits to them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A range of bytes in the source as the user wrote it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub const fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Replaces a span's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// A change to the source that the user can accept with one click.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    /// Edits whose spans do not overlap, in any order.
    pub edits: Vec<Edit>,
}

impl Fix {
    pub fn replace(label: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { label: label.into(), edits: vec![Edit { span, text: text.into() }] }
    }

    /// The edited source; `None` if the spans were made for another text.
    pub fn apply(&self, source: &str) -> Option<String> {
        let mut edits: Vec<&Edit> = self.edits.iter().collect();
        edits.sort_by_key(|edit| edit.span.start);
        let (mut edited, mut done) = (String::new(), 0);
        for edit in edits {
            edited += source.get(done..edit.span.start)?;
            edited += &edit.text;
            done = edit.span.end;
        }
        Some(edited + source.get(done..)?)
    }
}
