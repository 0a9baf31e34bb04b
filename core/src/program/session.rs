//! The way in: tells a script from a dump, sets the budget, and keeps results between keystrokes.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::dump;
use super::evaluation::{Evaluation, Outcome, Row, SourceKind};
use super::script::{self, Memo};
use crate::diagnostic::{Error, Severity, Span, budget, error};
use crate::hardware::Target;
use crate::syntax::{clean, is_dump, snap};

pub const MAX_SCRIPT_BYTES: usize = 4 << 20;
pub const MAX_DUMP_BYTES: usize = 64 << 20;
/// How many results of statements that are no longer in the source are kept, for undo.
const SPARE_RESULTS: usize = 1000;

/// Evaluates a script, an MLIR module or a Triton dump with the full budget.
///
/// ```
/// let evaluation = tilescope_core::program::evaluate("coalesce((2,4):(1,2))", None);
/// assert_eq!(evaluation.rows[0].value().unwrap().to_string(), "!fly.layout<8:1>");
/// ```
pub fn evaluate(source: &str, target: Option<Target>) -> Evaluation {
    Session::default().evaluate(source, target, budget::FULL)
}

/// Remembers each statement's result by its text and by what it reads, so an edit costs only what it changes.
#[derive(Default)]
pub struct Session {
    recent: FxHashMap<u64, Rc<Memo>>,
    older: FxHashMap<u64, Rc<Memo>>,
}

impl Session {
    /// Spends at most `steps`. Below the full budget, a statement that needs more is left pending.
    pub fn evaluate(&mut self, source: &str, target: Option<Target>, steps: u64) -> Evaluation {
        let too_long = |kind: SourceKind, what: &str, limit: usize| {
            let error = error!("this {what} is longer than the limit of {} MB", limit >> 20);
            let rows = vec![Row::new(1, Span::default(), None, Outcome::Error(error))];
            Evaluation { kind, target: target.unwrap_or_default(), rows }
        };
        if source.len() > MAX_DUMP_BYTES {
            return too_long(SourceKind::Dump, "input", MAX_DUMP_BYTES);
        }
        let (text, may_wait) = (clean(source), steps < budget::FULL);
        let mut evaluation = budget::with(steps, || match is_dump(&text) {
            false if text.len() > MAX_SCRIPT_BYTES => {
                too_long(SourceKind::Script, "script", MAX_SCRIPT_BYTES)
            }
            false => script::evaluate(&text, target, self, may_wait),
            true => dump::evaluate(&text, target),
        });
        for row in &mut evaluation.rows {
            if may_wait
                && row.memo.is_empty()
                && row.error().is_some_and(|error| error.severity == Severity::OverBudget)
            {
                row.outcome = Outcome::Pending;
            }
            settle(row, source);
        }
        if self.recent.len() > evaluation.rows.len() + SPARE_RESULTS {
            self.older = std::mem::take(&mut self.recent);
        }
        evaluation
    }

    /// Takes in the results of an evaluation with a larger budget, such as the worker's.
    pub fn absorb(&mut self, evaluation: &Evaluation) {
        self.recent.extend(evaluation.rows.iter().flat_map(|row| row.memo.iter().cloned()));
    }

    pub(super) fn recall(&self, key: u64) -> Option<Rc<Memo>> {
        self.recent.get(&key).or_else(|| self.older.get(&key)).cloned()
    }

    pub(super) fn remember(&mut self, key: u64, memo: Rc<Memo>) {
        self.recent.insert(key, memo);
    }
}

/// Gives every error a span, and puts every span on whole characters of the user's own text.
fn settle(row: &mut Row, source: &str) {
    row.span = snap(row.span, source);
    let error: Option<&mut Error> =
        if let Outcome::Error(error) = &mut row.outcome { Some(error) } else { None };
    let snap_edits = |fixes: &mut [crate::diagnostic::Fix]| {
        fixes
            .iter_mut()
            .flat_map(|fix| &mut fix.edits)
            .for_each(|edit| edit.span = snap(edit.span, source));
    };
    for error in row.warnings.iter_mut().chain(error) {
        error.span = Some(snap(error.span.unwrap_or(row.span), source));
        snap_edits(&mut error.fixes);
    }
    snap_edits(&mut row.fixes);
}
