//! Completion, signature help and hover text, from the table of operations and the script's variables.
//!
//! A cursor is a byte offset in the source.

use super::cpp::TYPES;
use super::evaluation::{Evaluation, SourceKind};
use super::names::{Path, is_module};
use crate::diagnostic::{Span, budget};
use crate::ops::{self, Context, Library, Op, Value};
use crate::syntax::{Cursor, Word};

const MAX_COMPLETIONS: usize = 50;
/// What trying every member on a receiver may spend.
const TRIAL_STEPS: u64 = 20_000;

/// In the order in which equally good matches are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompletionKind {
    Keyword,
    Variable,
    Operation,
    Constant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// What is listed, and what replaces `span`.
    pub text: String,
    pub span: Span,
    pub kind: CompletionKind,
    /// An op's signature, or a variable's value.
    pub detail: String,
    pub help: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    /// As written in the reference: `n=` is optional, and `*modes` takes the rest.
    pub params: Vec<String>,
    /// The parameter that the cursor is at.
    pub active: Option<usize>,
    pub help: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    /// An op's signature, or `name = value`.
    pub title: String,
    pub text: String,
    /// A source, and its value.
    pub example: Option<(&'static str, &'static str)>,
}

/// The names that the word at the cursor may become, best first.
pub fn complete(source: &str, cursor: usize, evaluation: &Evaluation) -> Vec<Completion> {
    let at = Cursor::new(source, cursor);
    let Some(word) = at.word.as_ref().filter(|_| evaluation.kind == SourceKind::Script) else {
        return Vec::new();
    };
    let typed = source.get(word.span.start..cursor).unwrap_or(&word.text).to_lowercase();
    let mut found: Vec<(u8, Completion)> = Vec::new();
    let mut offer =
        |text: &str, kind: CompletionKind, help: &'static str, detail: &dyn Fn() -> String| {
            if let Some(fit) = fit(text, &typed) {
                found.push((
                    fit,
                    Completion { text: text.into(), span: word.span, kind, detail: detail(), help },
                ));
            }
        };
    let qualifiers = word.qualifiers.as_deref();
    let enumeration = qualifiers.and_then(|names| names.last()).map(|name| format!("{name}."));
    let cases: Vec<_> =
        ops::constant_names().filter_map(|name| name.strip_prefix(enumeration.as_ref()?)).collect();
    if !cases.is_empty() {
        cases.into_iter().for_each(|case| offer(case, CompletionKind::Constant, "", &String::new));
    } else if is_member(word, evaluation) {
        let receiver = qualifiers.and_then(|names| variable(&names.join("."), word, evaluation));
        budget::with(TRIAL_STEPS, || {
            let ops = ops::all().filter(|op| op.member_names().next().is_some());
            for op in ops.filter(|op| {
                receiver.as_ref().is_none_or(|receiver| accepts(op, receiver, evaluation))
            }) {
                op.member_names().for_each(|name| {
                    offer(name, CompletionKind::Operation, op.help, &|| op.signature())
                });
            }
        });
    } else {
        if let Some(call) = at.call.as_ref().filter(|_| at.starts_operand) {
            let params = op_at(&call.callee, evaluation).into_iter().flat_map(|(op, skipped)| {
                op.params().skip(skipped + call.place - call.keywords.len())
            });
            for param in params.filter(|param| param.optional && !param.variadic) {
                if !param.keywords().any(|keyword| call.keywords.iter().any(|used| used == keyword))
                {
                    offer(&format!("{}=", param.name()), CompletionKind::Keyword, "", &String::new);
                }
            }
        }
        let is_bare = qualifiers.is_some_and(<[_]>::is_empty);
        for (name, value) in variables(word, evaluation).filter(|_| is_bare) {
            offer(name, CompletionKind::Variable, "", &|| value.to_string());
        }
        let library = path(word).map_or(Library::Fly, |path| path.library);
        for op in ops::all() {
            for name in
                op.names().filter(|name| name.starts_with(char::is_alphabetic) && *name != "neg")
            {
                let op = ops::find(name, library).unwrap_or(op);
                offer(name, CompletionKind::Operation, op.help, &|| op.signature());
            }
        }
        ops::constant_names()
            .for_each(|name| offer(name, CompletionKind::Constant, "", &String::new));
    }
    found.sort_by_cached_key(|(fit, item)| (*fit, item.kind, item.text.len(), item.text.clone()));
    found.dedup_by(|(_, a), (_, b)| a.text == b.text);
    found.into_iter().map(|(_, item)| item).take(MAX_COMPLETIONS).collect()
}

/// How well `name` fits what is typed, best first: at its start, at the start of a part, or within.
fn fit(name: &str, typed: &str) -> Option<u8> {
    let name = name.to_lowercase();
    match name.find(typed)? {
        0 => Some(0),
        at if name[..at].ends_with(['_', '.']) => Some(1),
        _ => (typed.len() > 2).then_some(2),
    }
}

/// Whether `op` does not turn down `receiver` itself, whatever else it lacks.
fn accepts(op: &Op, receiver: &Value, evaluation: &Evaluation) -> bool {
    let others = op.params().skip(1).filter(|param| !param.optional).map(|_| Value::None);
    let operands: Vec<_> = std::iter::once(receiver.clone()).chain(others).collect();
    let context = Context { target: evaluation.target, target_chosen: true, library: Library::Fly };
    !op.call(context, &operands, &[]).is_err_and(|error| error.operand == Some(0))
}

/// The signature of the call that the cursor is in.
pub fn signature(source: &str, cursor: usize, evaluation: &Evaluation) -> Option<Signature> {
    let call =
        Cursor::new(source, cursor).call.filter(|_| evaluation.kind == SourceKind::Script)?;
    let (op, skipped) = op_at(&call.callee, evaluation)?;
    let params = op.params().skip(skipped);
    let active = match &call.keyword {
        Some(keyword) => {
            params.clone().position(|param| param.keywords().any(|known| known == keyword))
        }
        None if !call.keywords.is_empty() => None,
        None => params
            .clone()
            .enumerate()
            .position(|(place, param)| place == call.place || param.variadic),
    };
    let written = op.signature();
    let written =
        written[op.name.len() + 1..written.len() - 1].split(", ").filter(|param| !param.is_empty());
    Some(Signature {
        name: call.callee.text,
        params: written.skip(skipped).map(Into::into).collect(),
        active,
        help: op.help,
    })
}

/// What the name at the cursor stands for: a variable's value, or an op's help. In a dump, `%name` and `fly.op`.
pub fn hover(source: &str, cursor: usize, evaluation: &Evaluation) -> Option<Hover> {
    let of_op = |op: &Op, span| Hover {
        span,
        title: op.signature(),
        text: op.help.into(),
        example: Some(op.example),
    };
    let of_value = |name: &str, value: &Value, span| Hover {
        span,
        title: format!("{name} = {value}"),
        text: value.noun().into(),
        example: None,
    };
    if evaluation.kind == SourceKind::Dump {
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || "_.%".contains(letter);
        let (before, after) = source.split_at_checked(cursor)?;
        let span = Span::new(
            before.trim_end_matches(is_part).len(),
            source.len() - after.trim_start_matches(is_part).len(),
        );
        let name = &source[span.range()];
        let row = evaluation
            .rows
            .iter()
            .rfind(|row| row.span.start <= span.start && row.name.as_deref() == Some(name));
        return ops::find_mlir(name)
            .map(|op| of_op(op, span))
            .or_else(|| Some(of_value(name, row?.value()?, span)));
    }
    let word = Cursor::new(source, cursor).word.filter(|word| !word.text.is_empty())?;
    let is_called = source[word.span.end..].starts_with(['(', '<']);
    let name = path(&word).map(|path| path.parts.join("."));
    // On the left of `=`, a name stands for what this very statement gives it.
    let row = evaluation.row_at(cursor).map(|index| &evaluation.rows[index]);
    let is_target = row
        .and_then(|row| source.get(row.span.start..word.span.start))
        .is_some_and(|before| !before.contains('='));
    let defined =
        row.filter(|row| is_target && row.name == name).and_then(|row| row.value().cloned());
    let value = defined.or_else(|| variable(name.as_ref()?, &word, evaluation));
    match (value, op_at(&word, evaluation)) {
        (Some(value), op) if !is_called || op.is_none() => {
            Some(of_value(&name?, &value, word.span))
        }
        (_, Some((op, _))) => Some(of_op(op, word.span)),
        _ => {
            let context =
                Context { target: evaluation.target, target_chosen: true, library: Library::Fly };
            let value = path(&word)?
                .spellings()
                .find_map(|name| ops::constant(&name, &[], context))?
                .ok()?;
            Some(of_value(&word.text, &value, word.span))
        }
    }
}

fn path(word: &Word) -> Option<Path<'_>> {
    let parts = word.qualifiers.as_ref()?.iter().chain([&word.text]);
    Some(Path::new(parts.map(String::as_str).collect(), Library::Fly))
}

/// Whether a value, rather than a module, stands before the word's dot.
fn is_member(word: &Word, evaluation: &Evaluation) -> bool {
    word.qualifiers.as_ref().is_none_or(|names| {
        names
            .first()
            .is_some_and(|first| !is_module(first) || variable(first, word, evaluation).is_some())
    })
}

/// The op that `word` names, and how many of its operands stand before the dot.
fn op_at(word: &Word, evaluation: &Evaluation) -> Option<(&'static Op, usize)> {
    if is_member(word, evaluation) {
        return Some((ops::find_member(&word.text)?, 1));
    }
    let of_type = || ops::find(TYPES.iter().find(|known| known.0 == word.text)?.1, Library::Cute);
    Some((path(word)?.op().or_else(of_type)?, 0))
}

/// The variables defined above `word`, latest first.
fn variables<'e>(
    word: &Word,
    evaluation: &'e Evaluation,
) -> impl Iterator<Item = (&'e str, Value)> {
    let start = word.span.start;
    let rows = evaluation.rows.iter().rev().filter(move |row| row.span.end < start);
    rows.filter_map(|row| row.name.as_ref().zip(row.value())).flat_map(|(names, value)| {
        let values = if names.contains(',') { value.items() } else { vec![value.clone()] };
        let fits = values.len() == names.split(", ").count();
        names.split(", ").zip(values).filter(move |(name, _)| fits && *name != "_")
    })
}

fn variable(name: &str, word: &Word, evaluation: &Evaluation) -> Option<Value> {
    variables(word, evaluation).find(|(known, _)| *known == name).map(|(_, value)| value)
}
