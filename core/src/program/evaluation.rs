//! What evaluating a source gives: a row for each statement, as plain data.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Fix, Span};
use crate::hardware::Target;
use crate::ops::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceKind {
    #[default]
    Script,
    /// An MLIR module or a Triton dump.
    Dump,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evaluation {
    pub kind: SourceKind,
    /// The chosen target, else the one that the source implies.
    pub target: Target,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Outcome {
    Value(Value),
    Error(Error),
    /// The budget ran out; a larger one may finish.
    Pending,
}

/// The outermost operation behind a value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// The name of its entry in the op table.
    pub op: String,
    /// The operands that were given, in the order of the signature.
    pub operands: Vec<Value>,
}

/// A statement of a script, or a result in a dump.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// The first line, counted from 1.
    pub line: usize,
    /// The whole statement.
    pub span: Span,
    /// What it binds; for an unpacking, all the names with commas between.
    pub name: Option<String>,
    pub outcome: Outcome,
    pub notes: Vec<String>,
    pub warnings: Vec<Error>,
    /// Changes on offer for a statement that succeeded. An error carries its own.
    pub fixes: Vec<Fix>,
    pub origin: Option<Origin>,
    /// What a session needs to take this row into its cache.
    pub(super) memo: Vec<(u64, Rc<super::script::Memo>)>,
}

impl Row {
    pub fn new(line: usize, span: Span, name: Option<String>, outcome: Outcome) -> Self {
        let (notes, warnings, fixes) = (Vec::new(), Vec::new(), Vec::new());
        Self { line, span, name, outcome, notes, warnings, fixes, origin: None, memo: Vec::new() }
    }

    pub fn value(&self) -> Option<&Value> {
        match &self.outcome {
            Outcome::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn error(&self) -> Option<&Error> {
        match &self.outcome {
            Outcome::Error(error) => Some(error),
            _ => None,
        }
    }
}

impl Evaluation {
    /// Whether some row waits for a larger budget.
    pub fn is_pending(&self) -> bool {
        self.rows.iter().any(|row| matches!(row.outcome, Outcome::Pending))
    }

    /// The index of the last row that binds `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.rows.iter().rposition(|row| {
            row.name.iter().flat_map(|names| names.split(", ")).any(|bound| bound == name)
        })
    }

    /// The index of the row whose statement holds the byte at `offset`, else of the last before it.
    pub fn row_at(&self, offset: usize) -> Option<usize> {
        self.rows.iter().rposition(|row| row.span.start <= offset)
    }
}
