//! Runs a script: each statement is looked up in the cache or interpreted, then bound.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::evaluation::{Evaluation, Outcome, Row, SourceKind};
use super::interpreter::{Interpreter, Setting};
use super::preprocess;
use super::rewrite::{self, Proposal};
use super::scope::{Found, Scope};
use super::session::Session;
use crate::diagnostic::{Result, Severity, Span};
use crate::hardware::Target;
use crate::syntax::{Form, Pattern, Reader, Statement, is_triton_type, triton, words};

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
    let (text, mut directives) = preprocess::select(text, target);
    let text = &*text;
    directives.reverse();
    let mut labels = FxHashMap::default();
    let (mut reader, mut scope) = (Reader::new(text), Scope::default());
    let (mut rows, mut statements, mut prefixes) = (Vec::new(), Vec::new(), FxHashMap::default());
    let attributes = reader.attributes();
    while let Some(mut statement) = reader.next() {
        scope.reach(statement.span.start);
        read_label(text, &mut statement, &scope, &mut labels);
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
            (memos.len(), statement.targets.len(), statement.owner.map(|owner| owner.name))
                .hash(&mut hasher);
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
        if statement.is_parameter
            && memo.result.as_ref().is_err_and(|error| error.severity == Severity::Error)
        {
            continue;
        }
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
        while let Some((_, note)) = directives.pop_if(|note| note.0 < statement.span.end) {
            row.notes.push(note);
        }
        row.notes.extend(statement.notes.iter().chain(&memo.notes).cloned());
        names.iter().for_each(|name| scope.declare(name, statement.owner, start));
        row.outcome = match scope.bind(&statement.targets, result, key) {
            Ok(found) => {
                row.origin = found.origin.as_deref().cloned();
                Outcome::Value(found.value)
            }
            Err(error) => Outcome::Error(error),
        };
        if let Some(owner) = statement.owner {
            names.iter().for_each(|name| scope.qualify(name, owner));
        }
        statements.push(statement);
        let fix = |proposal: &Proposal| {
            rewrite::fix(text, &statements, memo.moved(proposal.span, start), proposal)
        };
        row.fixes = memo.proposals.iter().filter_map(fix).collect();
        rows.push(row);
    }
    if let Some(last) = rows.last_mut() {
        last.notes.extend(directives.into_iter().rev().map(|note| note.1));
    }
    Evaluation { kind: SourceKind::Script, target, rows }
}

/// Makes a binding of the printed `Tiler: (16, 256)`. It is a layout only if `Tiler` is a variable
/// that no such line has bound.
fn read_label(
    text: &str,
    statement: &mut Statement,
    scope: &Scope,
    labels: &mut FxHashMap<String, usize>,
) {
    if let Ok(expr) = &statement.value
        && let Form::Layout(label, value) = &expr.form
        && let (Form::Name(name), Form::Tuple(_) | Form::Int(_) | Form::Group(_) | Form::List(_)) =
            (&label.form, &value.form)
        && statement.targets.is_empty()
        && text[..value.span.start].ends_with(' ')
        && (!scope.has(name) || labels.contains_key(*name))
    {
        labels.insert(name.to_string(), statement.line);
        statement.targets.push(Pattern::Name(name.to_string()));
        statement.value = Ok((**value).clone());
    }
}

/// The target of the first vendor's atom named, else of a Triton layout. In a dotted name the last
/// part is the most telling.
fn implied_target(text: &str) -> Option<Target> {
    words(text)
        .iter()
        .find_map(|path| path.iter().rev().find_map(|word| Target::named_by(word)))
        .or_else(|| triton::target(text))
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
