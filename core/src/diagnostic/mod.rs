//! Errors as data: a message, the span that caused it, and the edits that would mend it.

pub mod budget;
mod span;

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};
pub use span::{Edit, Fix, Span};

/// The result of anything that a user's input can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    #[default]
    Error,
    Warning,
    /// Not a fault of the input: the work budget ran out, and a larger one may finish.
    OverBudget,
}

/// What went wrong, where, and what to do about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// The guilty operand of a call, for code that does not know the source text.
    pub operand: Option<usize>,
    /// The answer that FlyDSL or CuTe gives although it breaks the op's law.
    pub library_answer: Option<String>,
    pub notes: Vec<String>,
    pub fixes: Vec<Fix>,
}

/// A boxed [`Diagnostic`], so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error(Box<Diagnostic>);

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic { message: message.into(), ..Diagnostic::default() }))
    }

    pub fn warning(message: impl Into<String>) -> Self {
        let mut warning = Self::new(message);
        warning.severity = Severity::Warning;
        warning
    }

    /// Points at `span`, unless a narrower cause is known already.
    #[must_use]
    pub fn at(mut self, span: Span) -> Self {
        self.span.get_or_insert(span);
        self
    }

    /// Blames an operand of the current call, unless one is blamed already.
    #[must_use]
    pub fn blame(mut self, operand: usize) -> Self {
        self.operand.get_or_insert(operand);
        self
    }

    /// Prefixes the message with where it arose, such as "mode 1".
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Words it as MLIR words an op's error, and points at the op unless a narrower cause is known.
    #[must_use]
    pub fn of_op(mut self, name: &str, span: Span) -> Self {
        self.message = format!("'{name}' op {}", self.message);
        self.at(span)
    }

    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    #[must_use]
    pub fn with_fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }
}

impl Deref for Error {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Diagnostic {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The candidate that `typo` most likely meant, if one is close.
pub fn nearest<'a>(typo: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typo = typo.to_lowercase();
    let reach = (typo.len() / 3).min(4);
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(typo.len()) <= reach)
        .map(|name| (strsim::osa_distance(&typo, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= reach)
        .min()
        .map(|(_, name)| name)
}

/// Builds an [`Error`] from a format string.
macro_rules! error {
    ($($format:tt)+) => { $crate::diagnostic::Error::new(format!($($format)+)) };
}

/// Returns an [`Error`] from a format string.
macro_rules! bail {
    ($($format:tt)+) => { return Err($crate::diagnostic::error!($($format)+)) };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($format:tt)+) => {
        if !$condition {
            $crate::diagnostic::bail!($($format)+)
        }
    };
}

pub(crate) use {bail, ensure, error};
