//! Calls of operations, of methods, and of values such as layouts.

use std::rc::Rc;

use super::evaluation::Origin;
use super::interpreter::{Interpreter, read};
use super::names::Path;
use super::operators::Nature;
use super::rewrite::Proposal;
use super::scope::Found;
use crate::algebra::{Element, Pointer, Space};
use crate::diagnostic::{Result, Span, ensure, error};
use crate::ops::{self, Library, Op, Value};
use crate::syntax::{Argument, Expr, Form};

/// Calls that only show their operand, or change how a compiler holds it.
pub(super) const TRANSPARENT: &[&str] = &[
    "print",
    "printf",
    "print_layout",
    "print_latex",
    "print_svg",
    "print_tensor",
    "pretty_print",
    "decltype",
    "const_expr",
    "declval",
    "str",
    "tuple",
    "list",
];
const ASSERTIONS: &[&str] =
    &["static_assert", "assert", "CUTE_STATIC_ASSERT", "CUTE_STATIC_ASSERT_V"];

pub(super) type Keywords<'a> = Vec<(&'a str, Found)>;

impl<'a> Interpreter<'a> {
    /// Calls the op that the table has under `name`.
    pub fn invoke(
        &mut self,
        name: &str,
        library: Library,
        operands: Vec<Found>,
        span: Span,
    ) -> Result<Found> {
        let op = ops::find(name, library).ok_or_else(|| error!("unknown operation `{name}`"))?;
        self.apply(op, library, operands, Vec::new(), span)
    }

    pub fn apply(
        &mut self,
        op: &Op,
        library: Library,
        operands: Vec<Found>,
        keywords: Keywords,
        span: Span,
    ) -> Result<Found> {
        let positional: Vec<_> = operands.iter().map(|operand| operand.value.clone()).collect();
        let named: Vec<_> =
            keywords.iter().map(|(keyword, operand)| (*keyword, operand.value.clone())).collect();
        let passed = |place: usize| {
            operands.iter().chain(keywords.iter().map(|keyword| &keyword.1)).nth(place)
        };
        let answer = op.call(self.context(library), &positional, &named).map_err(|error| {
            let guilty = error.operand.and_then(passed).map_or(span, |operand| operand.span);
            error.at(guilty)
        })?;
        answer.notes.into_iter().for_each(|note| self.note(note));
        for suggestion in answer.suggestions.into_iter().filter(|_| self.locals.is_empty()) {
            let Some(old) = passed(suggestion.operand) else { continue };
            self.proposals.push(Proposal {
                label: suggestion.label,
                span: old.span,
                old: old.value.clone(),
                new: suggestion.value,
            });
        }
        let origin = Some(Rc::new(Origin { op: op.name.into(), operands: answer.operands }));
        let nature = Nature::of_result(op.name, library, self.setting.language);
        let found = Found { library, origin, nature, ..self.found(answer.value, span)? };
        if library == Library::Cute && op.name.ends_with("make_smem_layout_atom") {
            self.unsure = Some(found.clone());
        }
        Ok(found)
    }

    /// The operands of a call of `op`, after the `given` ones.
    pub fn operands(
        &mut self,
        op: &Op,
        given: Vec<Found>,
        arguments: &'a [Argument<'a>],
    ) -> Result<(Vec<Found>, Keywords<'a>)> {
        let (mut operands, mut keywords) = (given, Vec::new());

        for Argument { keyword, value } in arguments {
            match keyword {
                Some((keyword, _)) => keywords.push((*keyword, self.eval(value)?)),
                None if !keywords.is_empty() => {
                    return Err(error!(
                        "an operand without a keyword cannot follow one with a keyword"
                    )
                    .at(value.span));
                }
                None if op.params().nth(operands.len()).is_some_and(is_pointer) => {
                    operands.push(self.pointer(value)?)
                }
                None => operands.extend(self.items([value])?),
            }
            ensure!(
                operands.len() <= ops::MAX_NODES,
                "this has more operands than the limit of {}",
                ops::MAX_NODES
            );
        }
        Ok((operands, keywords))
    }

    pub fn call_op(
        &mut self,
        op: &Op,
        library: Library,
        given: Vec<Found>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Result<Found> {
        let (operands, keywords) = self.operands(op, given, arguments)?;
        self.apply(op, library, operands, keywords, span)
    }

    pub fn call(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Result<Found> {
        if let Form::Template(head, template) = &callee.form
            && let Some(called) = self.templated_call(head, template, arguments, span)
        {
            return called;
        }
        let path = self.free_path(callee).or_else(|| self.shadowed_op(callee));
        if let Some(path) = &path {
            if let Some(op) = path.op() {
                return self.call_op(op, path.library, Vec::new(), arguments, span);
            } else if let Some(called) = self.builtin(path, arguments) {
                return called;
            }
        }
        let is_constant =
            path.as_ref().is_some_and(|path| self.constant(path, &[], span).is_some());
        let function = match &callee.form {
            Form::Member(head, name, _) if !is_constant && self.is_receiver(head, name) => {
                // In `tensor.layout(i)` the member takes no operand, and its value is called.
                let takes = |op: &&Op| {
                    arguments.is_empty() || (op.params().count() > 1 && *name != "layout")
                };
                match ops::find_member(name).filter(takes) {
                    Some(op) => {
                        let receiver = if op.params().take(1).any(is_pointer) {
                            self.pointer(head)
                        } else {
                            self.eval(head)
                        }?;
                        return self.call_op(
                            op,
                            self.library_of(&receiver),
                            vec![receiver],
                            arguments,
                            span,
                        );
                    }
                    None => self.eval(callee)?,
                }
            }
            _ if path.is_some() && !is_constant => return Err(self.unknown(callee, true)),
            _ => self.eval(callee)?,
        };
        match (&function.value, arguments) {
            // C++'s `Type()`.
            (_, []) => Ok(function),
            (Value::Element(element), [Argument { keyword: None, value }])
                if !element.is_float() =>
            {
                self.eval(value)
            }
            (Value::Layout(_) | Value::Tensor(_) | Value::Swizzle(_), _) => {
                let op = ops::find("()", self.library())
                    .ok_or_else(|| error!("unknown operation `()`"))?;
                self.call_op(op, self.library_of(&function), vec![function], arguments, span)
            }
            (value, _) => {
                Err(error!("this is {}, which cannot be called", value.noun()).at(callee.span))
            }
        }
    }

    /// The op behind a variable that cannot be called: after `size = 8`, `size(a)` still works.
    fn shadowed_op(&self, callee: &Expr<'a>) -> Option<Path<'a>> {
        let Form::Name(name) = callee.form else { return None };
        let is_callable = match self.scope.get(name, callee.span)? {
            Ok(variable) => {
                matches!(variable.value, Value::Layout(_) | Value::Tensor(_) | Value::Swizzle(_))
            }
            Err(_) => name != "smem" && name != "gmem",
        };
        Some(self.unaliased(vec![name])).filter(|path| !is_callable && path.op().is_some())
    }

    /// The calls that belong to a language rather than to the table of operations.
    fn builtin(&mut self, path: &Path, arguments: &'a [Argument<'a>]) -> Option<Result<Found>> {
        let name = path.spellings().last()?;
        let shown = arguments
            .iter()
            .filter(|argument| argument.keyword.is_none())
            .map(|argument| &argument.value);
        if TRANSPARENT.contains(&&*name) {
            let shown = self.items(shown.filter(|value| !matches!(value.form, Form::Text(_))));
            Some(shown.and_then(|mut shown| match shown.len() {
                1 if matches!(&*name, "tuple" | "list") => {
                    Ok(Found { nature: Nature::Sequence, ..shown.remove(0) })
                }
                1 => Ok(shown.remove(0)),
                0 => self.found(Value::None, self.statement),
                _ => self.found(
                    shown.into_iter().map(|found| found.value).collect::<Vec<_>>(),
                    self.statement,
                ),
            }))
        } else if ASSERTIONS.contains(&&*name) {
            Some(self.eval(&arguments.first()?.value).and_then(|condition| {
                match read(&condition)? {
                    true => Ok(condition),
                    false => Err(error!("this assertion fails").at(condition.span)),
                }
            }))
        } else if let (
            [.., "Type", "parse"],
            [Argument { value: Expr { form: Form::Text(text), span, .. }, .. }],
        ) = (&path.parts[..], arguments)
        {
            Some(self.read_type(text, span.start + 1).and_then(|value| self.found(value, *span)))
        } else {
            None
        }
    }

    /// An operand that must be a pointer. One that is not declared is the start of a 16-bit buffer.
    pub fn pointer(&mut self, expr: &'a Expr<'a>) -> Result<Found> {
        let named = match &expr.form {
            Form::Binary("+", _, pointer, offset) => {
                let operands = vec![self.pointer(pointer)?, self.eval(offset)?];
                return self.invoke("+", self.library(), operands, expr.span);
            }
            // `storage.smem_a.data()`
            Form::Call(callee, arguments)
                if arguments.is_empty() && matches!(callee.form, Form::Member(..)) =>
            {
                callee
            }
            _ => expr,
        };
        let is_builtin = |path: &Path| path.op().is_some() && !std::ptr::eq(named, expr);
        let Some(path) = self.free_path(named).filter(|path| !is_builtin(path)) else {
            return self.eval(expr);
        };
        let name = path.parts.join(".");
        let space = if name.contains("smem") || name.contains("shared") {
            Space::Shared
        } else {
            Space::Global
        };
        self.note(format!(
            "`{name}` is not declared, so it is taken as element 0 of a 16-bit buffer"
        ));
        self.found(
            Pointer::new(Element::F16, space).aligned(super::literal::BUFFER_ALIGN),
            expr.span,
        )
    }
}

fn is_pointer(param: ops::Param) -> bool {
    matches!(param.name(), "pointer" | "iter")
}
