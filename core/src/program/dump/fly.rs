//! Infers the type of each Fly op's result afresh, and compares it with the written one.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Row, alike, failure, fly_names, outcome};
use crate::algebra::{Element, Int, IntTuple, Leaf};
use crate::diagnostic::{Error, Fix, Result, Severity, error};

use crate::ops::{self, Answer, Context, Op, Scalar, Value};
use crate::program::Origin;
use crate::syntax;
use crate::syntax::mlir::{Attribute, Kind, Module, Operation, Signature, Token};

/// Ops whose result type says all there is to know, although they have operands or a table entry.
const TAKEN_AS_WRITTEN: [&str; 4] =
    ["fly.get_dyn_shared", "fly.make_copy_atom", "fly.make_mma_atom", "fly.recast_iter"];

struct Definition {
    written: Token,
    value: Value,
    /// Where the op that holds it ends.
    scope_end: usize,
}

struct Checker<'m, 'r> {
    context: Context,
    /// Each value with its written type. A value knows more than its type does, such as its
    /// offset and its parent, so a use takes it wherever the two written types agree.
    values: FxHashMap<String, Definition>,
    /// Where each op around the current one ends, innermost last.
    scopes: Vec<usize>,
    /// The values of static types, which need no symbols of their own.
    types: FxHashMap<&'m str, Value>,
    printed: String,
    rows: &'r mut Vec<Row>,
}

pub(super) fn check(module: &Module, context: Context, rows: &mut Vec<Row>) {
    let (values, scopes, types, printed) = Default::default();
    let mut checker = Checker { context, values, scopes, types, printed, rows };
    for op in module.ops() {
        while checker.scopes.pop_if(|end| *end <= op.span().start).is_some() {}
        if op.name().starts_with("fly.") || op.name().starts_with("fly_rocdl.") {
            let before = checker.rows.len();
            checker.op(op);
            if let Some(warning) = fly_names::unknown(op) {
                if checker.rows.len() == before {
                    checker.rows.push(Row::new(
                        op.line(),
                        op.span(),
                        None,
                        outcome(Ok(Value::None)),
                    ));
                }
                checker.rows[before].warnings.push(warning);
            }
            continue;
        }
        if !checker.values.is_empty() {
            op.results().iter().for_each(|name| drop(checker.values.remove(name)));
        }
        checker.scopes.extend(op.has_region().then(|| op.extent().end));
        if op.has_region() || op.name().starts_with('^') {
            checker.arguments(op);
        }
    }
}

impl<'m> Checker<'m, '_> {
    /// The value that a written type stands for; `None` for a type of another dialect.
    fn read(&mut self, op: Operation<'m>, written: Token, name: &str) -> Result<Option<Value>> {
        let text = op.text(written);
        if let Some(value) = self.types.get(text) {
            return Ok(Some(value.clone()));
        }
        if let Some(element) = Element::from_mlir(if text == "index" { "i64" } else { text }) {
            let int = (!element.is_float()).then(|| Int::symbol(name, 1, element.bits() > 32));
            return Ok(Some(Scalar { element, int }.into()));
        }
        let expanded = op.module.expand(written.span())?;
        if !expanded.starts_with("!fly.") && !expanded.starts_with("!fly_rocdl.") {
            return Ok(None);
        }
        let value = syntax::read_type(&expanded, name).map_err(|mut error| {
            error.span = Some(written.span());
            error
        })?;
        if expanded == text && !text.contains('?') {
            self.types.insert(text, value.clone());
        }
        Ok(Some(value))
    }

    /// The arguments of a function or a block can be drawn too.
    fn arguments(&mut self, op: Operation<'m>) {
        for (name, written) in op.arguments(op.tokens()) {
            let (span, name) = (name.span().to(written.span()), op.text(name));
            self.values.remove(name);
            let value = self.read(op, written, name).transpose();
            if let Some(value) = value.filter(|value| !matches!(value, Ok(Value::Scalar(_)))) {
                self.define(name, written, &value);
                self.rows.push(Row::new(op.line(), span, Some(name.into()), outcome(value)));
            }
        }
    }

    fn define(&mut self, name: &str, written: Token, value: &Result<Value>) {
        let scope_end = self.scopes.last().copied().unwrap_or(usize::MAX);
        match value {
            Ok(value) => drop(
                self.values
                    .insert(name.into(), Definition { written, value: value.clone(), scope_end }),
            ),
            Err(_) => drop(self.values.remove(name)),
        }
    }

    /// Refuses an operand whose written type is not the one that it was defined with.
    fn check_operands(&mut self, op: Operation<'m>, signature: &Signature) -> Result<()> {
        if op.operands().count() != signature.operands.len() {
            return Ok(());
        }
        for (name, &used) in op.operands().zip(&signature.operands) {
            let differs = |known: &&Definition| {
                known.scope_end > op.span().start && op.text(known.written) != op.text(used)
            };
            let Some(defined) = self.values.get(name).filter(differs).map(|known| known.written)
            else {
                continue;
            };
            let mut spelled = |written| {
                Ok::<_, Error>(self.read(op, written, name)?.map(|value| value.to_string()))
            };
            if let (Some(right), Some(text)) = (spelled(defined)?, spelled(used)?)
                && right != text
            {
                // Either type may be the wrong one, so later uses are not blamed too.
                self.values.remove(name);
                let fix = Fix::replace("Write the defined type", used.span(), op.text(defined));
                return Err(error!("uses {name} as {text}, but it is defined as {right}")
                    .at(used.span())
                    .with_fix(fix));
            }
        }
        Ok(())
    }

    fn op(&mut self, op: Operation<'m>) {
        let (names, signature) = (op.results(), op.signature());
        if let Err(error) = self.check_operands(op, &signature) {
            return self.refuse(op, &names, &signature, error);
        }
        let entry = ops::find_mlir(op.name()).filter(|_| !TAKEN_AS_WRITTEN.contains(&op.name()));
        let inferred =
            entry.map_or(Ok(None), |entry| match self.infer(op, entry, &signature, true) {
                // What the values know beyond their types must not fail an op whose types are sound.
                Err(error) if error.severity == Severity::Error => {
                    self.infer(op, entry, &signature, false)
                }
                inferred => inferred,
            });
        let mut inferred = match inferred {
            Err(error) => return self.refuse(op, &names, &signature, error),
            // An op that is only verified gives nothing, and any result is as written.
            Ok(inferred) => inferred.filter(|answer| !matches!(answer.value, Value::None)),
        };
        let count = match inferred.as_ref().map(|answer| &answer.value) {
            Some(Value::List(items)) => items.len(),
            Some(_) => 1,
            None => signature.results.len(),
        };
        if !names.is_empty() && (count != names.len() || count != signature.results.len()) {
            let (named, typed) = (names.len(), signature.results.len());
            let error =
                error!("has {count} results, but names {named} and gives types for {typed}");
            return self.refuse(op, &names, &signature, error);
        }
        for (index, (name, &written)) in names.into_iter().zip(&signature.results).enumerate() {
            let value = match &inferred {
                Some(answer) => Some(self.compare(op, answer, index, written, &name)),
                None => self.written(op, written, &name).transpose(),
            };
            let Some(value) = value else { continue };
            self.define(&name, written, &value);
            let mut row = Row::new(op.line(), op.span(), Some(name), outcome(value));
            if let Some((answer, entry)) =
                inferred.as_mut().zip(entry).filter(|_| row.value().is_some())
            {
                row.notes = std::mem::take(&mut answer.notes);
                let operands = std::mem::take(&mut answer.operands);
                row.origin = (index == 0).then(|| Origin { op: entry.name.into(), operands });
            }
            self.rows.push(row);
        }
    }

    fn refuse(&mut self, op: Operation, names: &[String], signature: &Signature, mut error: Error) {
        names.iter().for_each(|name| drop(self.values.remove(name)));
        let written = signature.results.first().map(|&written| op.text(written));
        if written.zip(error.library_answer.as_deref()).is_some_and(|(a, b)| alike(a, b)) {
            error
                .notes
                .push("the written type is that wrong answer, and no right one exists".into());
        }
        let row = failure(op.line(), op.blame(error));
        self.rows.push(Row { name: names.first().cloned(), span: op.span(), ..row });
    }

    /// The result of an op with nothing to infer from. A tuple's dynamic leaves are its operands.
    fn written(&mut self, op: Operation<'m>, written: Token, name: &str) -> Result<Option<Value>> {
        let value = self.read(op, written, name)?;
        let Some(Value::Tuple(tuple)) = value.as_ref().filter(|_| op.text(written).contains('?'))
        else {
            return Ok(value);
        };
        let (mut tuple, mut operands) = (IntTuple::clone(tuple), op.operands());
        for leaf in tuple.leaves_mut() {
            if let Leaf::Int(int @ Int::Dynamic(_)) = leaf
                && let Some(operand) = operands.next()
            {
                let known = match self.values.get(operand) {
                    Some(Definition { value: Value::Scalar(scalar), .. }) => scalar.int.clone(),
                    _ => None,
                };
                let known = known.filter(|known| known.to_string() == int.to_string());
                *int = known
                    .unwrap_or_else(|| Int::symbol(operand, int.divisibility(), int.is_wide()));
            }
        }
        Ok(Some(tuple.into()))
    }

    /// Calls the op's entry, on the operands' values or on their written types alone. Gives `None`
    /// where an operand's type is of another dialect.
    fn infer(
        &mut self,
        op: Operation<'m>,
        entry: &Op,
        signature: &Signature,
        with_values: bool,
    ) -> Result<Option<Answer>> {
        let (tokens, mut types) = (op.split_at_types().0, signature.operands.iter());
        let (mut positional, mut keywords) = (SmallVec::<[Value; 4]>::new(), Vec::new());
        let mut has_attributes =
            op.tokens().last().is_some_and(|last| last.kind == Kind::Dictionary);
        for (at, &token) in tokens.iter().enumerate() {
            let text = op.text(token);
            match token.kind {
                Kind::Value => {
                    let written =
                        *types.next().ok_or_else(|| error!("gives no type for {text}"))?;
                    let known = self
                        .values
                        .get(text)
                        .filter(|known| with_values && op.text(known.written) == op.text(written));
                    match known.map(|known| known.value.clone()) {
                        Some(value) => positional.push(value),
                        None => match self.read(op, written, text)? {
                            Some(value) => positional.push(value),
                            None => return Ok(None),
                        },
                    }
                }
                Kind::Dictionary | Kind::Mark(b'=') => has_attributes = true,
                Kind::Word | Kind::Text
                    if !tokens[at.saturating_sub(1)..].iter().take(3).any(|t| t.is(b'=')) =>
                {
                    positional.push(attribute_value(&Attribute::read(text)?));
                }
                _ => {}
            }
        }
        for (key, attribute) in if has_attributes { op.attributes()? } else { Vec::new() } {
            let value = attribute_value(&attribute);
            match (
                key.as_str(),
                entry.params().flat_map(|param| param.keywords()).find(|k| *k == key),
            ) {
                ("operand_id", _) => positional.insert(0, value),
                ("field", _) => positional.insert(positional.len().min(1), value),
                (_, Some(keyword)) => keywords.push((keyword, value)),
                _ => {}
            }
        }
        let answer = entry.call(self.context, &positional, &keywords)?;
        Ok(Some(answer))
    }

    /// The inferred result, if it has the written type.
    fn compare(
        &mut self,
        op: Operation<'m>,
        answer: &Answer,
        index: usize,
        written: Token,
        name: &str,
    ) -> Result<Value> {
        let value =
            if let Value::List(items) = &answer.value { &items[index] } else { &answer.value };
        self.printed.clear();
        write!(self.printed, "{value}").map_err(|_| error!("this value cannot be printed"))?;
        if self.printed == op.text(written) {
            return Ok(value.clone());
        }
        let text = match self.read(op, written, name)? {
            Some(value) => value.to_string(),
            None => op.module.expand(written.span())?.into_owned(),
        };
        let right = &self.printed;
        if alike(&text, right) {
            return Ok(value.clone());
        }
        let theirs = answer.library_answer.as_ref().unwrap_or(right);
        let mut error = if alike(theirs, &text) || alike(&wrapped(theirs), &text) {
            let mut known = op.error(format_args!(
                "has one of FlyDSL's known wrong answers as its type; the right type is {right}"
            ));
            known.notes.clone_from(&answer.notes);
            known
        } else {
            op.error(format_args!("has the result type {right}, but {text} is written"))
        };
        error.span = Some(written.span());
        Err(error.with_fix(Fix::replace("Write the inferred type", written.span(), right)))
    }
}

/// A type with each int cut to 32 bits, as FlyDSL computes it.
fn wrapped(text: &str) -> String {
    let is_digit = |letter: char| letter.is_ascii_digit() || letter == '-';
    let wrap = |piece: &str| {
        let rest = piece.trim_start_matches(is_digit);
        let int = piece[..piece.len() - rest.len()].parse::<i64>();
        int.map_or_else(|_| piece.into(), |int| format!("{}{rest}", int as i32))
    };
    text.split_inclusive(|letter| !is_digit(letter)).map(wrap).collect()
}

/// An attribute as the operand that a script would pass.
fn attribute_value(attribute: &Attribute) -> Value {
    match attribute {
        Attribute::Int(int) => (*int).into(),
        Attribute::List(items) => items.iter().map(attribute_value).collect::<Vec<_>>().into(),
        Attribute::Word(word) => {
            let word = word.trim_start_matches("#fly<mma_operand ").trim_end_matches('>');
            match (word.parse::<bool>(), Element::from_mlir(word)) {
                (Ok(truth), _) => truth.into(),
                (_, Some(element)) => element.into(),
                _ if word.len() == 1 => word.to_uppercase().as_str().into(),
                _ => word.into(),
            }
        }
        Attribute::Dictionary(_) | Attribute::Dialect(..) => Value::None,
    }
}
