//! Runs a script: each statement is looked up in the cache or interpreted, then bound.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::evaluation::{Evaluation, Origin, Outcome, Row, SourceKind};
use super::interpreter::{Interpreter, Setting};
use super::rewrite::{self, Proposal};
use super::scope::{Found, Scope};
use super::session::Session;
use crate::diagnostic::{Result, Severity, Span};
use crate::hardware::Target;
use crate::syntax::{Pattern, Reader, Statement, is_triton_type, words};

/// All that interpreting one statement gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Memo {
    /// Where the statement started then; all spans in here are of that time.
    pub start: usize,
    pub result: Result<Found>,
    pub notes: Vec<String>,
    pub proposals: Vec<Proposal>,
    /// A `//` that proved to start a comment, so that the statement must be read again.
    pub remark: Option<usize>,
    /// Whether it depends on more than the statement reads, as a hint about a typo does.
    pub fleeting: bool,
}

impl Memo {
    fn moved(&self, span: Span, start: usize) -> Span {
        Span::new(span.start + start - self.start, span.end + start - self.start)
    }
}

/// With `may_wait`, a statement that exceeds the budget leaves no memo, and so is tried again.
pub(super) fn evaluate(
    text: &str,
    chosen: Option<Target>,
    session: &mut Session,
    may_wait: bool,
) -> Evaluation {
    let target = chosen.or_else(|| implied_target(text)).unwrap_or_default();
    let (mut reader, mut scope) = (Reader::new(text), Scope::default());
    let (mut rows, mut statements, mut prefixes) = (Vec::new(), Vec::new(), FxHashMap::default());
    let attributes = reader.attributes();
    while let Some(mut statement) = reader.next() {
        let prefix = symbol_prefix(text, &statement, &mut prefixes);
        let mut memos = Vec::new();
        let (key, memo) = loop {
            let (aliases, language) = (reader.aliases(), statement.language);
            let attributes = if reader.words().any(is_triton_type) { &attributes } else { "" };
            let setting = Setting {
                attributes,
                text,
                target,
                target_chosen: chosen.is_some(),
                language,
                aliases,
                prefix: &prefix,
            };
            let mut hasher = DefaultHasher::new();
            (&text[statement.span.range()], target, chosen, language, aliases, attributes, &prefix)
                .hash(&mut hasher);
            reader.words().for_each(|word| scope.version(word).hash(&mut hasher));
            memos.len().hash(&mut hasher);
            let key = hasher.finish();
            let known = session.recall(key).filter(|_| statement.value.is_ok());
            let is_new = known.is_none();
            let memo =
                known.unwrap_or_else(|| Rc::new(Interpreter::run(setting, &scope, &statement)));
            let waits =
                memo.result.as_ref().is_err_and(|error| error.severity == Severity::OverBudget);
            if is_new && waits && may_wait {
                memos.clear();
                break (key, memo);
            } else if !(is_new && memo.fleeting) {
                session.remember(key, memo.clone());
            }
            memos.push((key, memo.clone()));
            match memo.remark {
                Some(offset) => {
                    statement = reader.reread(offset + statement.span.start - memo.start)
                }
                None => break (key, memo),
            }
        };
        let start = statement.span.start;
        let result = memo.result.clone().map_err(|mut error| {
            error.span = error.span.map(|span| memo.moved(span, start));
            error
                .fixes
                .iter_mut()
                .flat_map(|fix| &mut fix.edits)
                .for_each(|edit| edit.span = memo.moved(edit.span, start));
            error
        });
        let names: Vec<_> = statement.targets.iter().flat_map(Pattern::names).collect();
        let name = (!names.is_empty()).then(|| names.join(", "));
        let mut row =
            Row { memo: memos, ..Row::new(statement.line, statement.span, name, Outcome::Pending) };
        row.notes = statement.notes.iter().chain(&memo.notes).cloned().collect();
        row.outcome = match scope.bind(&statement.targets, result, key) {
            Ok(found) => {
                row.origin = found.origin.as_deref().map(Origin::clone);
                Outcome::Value(found.value)
            }
            Err(error) => Outcome::Error(error),
        };
        statements.push(statement);
        let fix = |proposal: &Proposal| {
            rewrite::fix(text, &statements, memo.moved(proposal.span, start), proposal)
        };
        row.fixes = memo.proposals.iter().filter_map(fix).collect();
        rows.push(row);
    }
    Evaluation { kind: SourceKind::Script, target, rows }
}

/// The target of the first vendor's atom named. In a dotted name the last part is the most telling.
fn implied_target(text: &str) -> Option<Target> {
    words(text).iter().find_map(|path| path.iter().rev().find_map(|word| Target::named_by(word)))
}

/// What the statement's run-time ints are named after: what it binds, made unique, or else its line.
fn symbol_prefix(text: &str, statement: &Statement, used: &mut FxHashMap<String, usize>) -> String {
    let written = &text[statement.span.range()];
    if !(written.contains('?')
        || (written.contains('<') && (written.contains("int") || written.contains("long"))))
    {
        return String::new();
    }
    let name = statement
        .targets
        .first()
        .and_then(|target| target.names().first().map(|name| name.to_string()));
    let name = name.unwrap_or_else(|| format!("line{}", statement.line));
    match *used.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name}#{count}"),
    }
}
