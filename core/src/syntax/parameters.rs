//! What C++ declares without a value: pointers, and the parameters of templates and functions.

use super::ast::{Argument, Expr, Form, Pattern};
use super::expression::Stops;
use super::lexer::Kind;
use super::reader::{Evidence, Reader};
use crate::diagnostic::Result;

impl<'a> Reader<'a> {
    /// Queues each `name = default` of the template heading from token `start` to `end`.
    pub(super) fn queue_defaults(&mut self, start: usize, end: usize) {
        for at in (start..end).rev() {
            if !matches!(self.name_at(at), "" | "class" | "typename") && self.assigns_at(at + 1) {
                self.parameters.push((at, at));
            }
        }
    }

    /// Queues each pointer among the parameters of the function heading from token `start` to `end`.
    pub(super) fn queue_pointers(&mut self, start: usize, end: usize) {
        for at in (start..end).rev() {
            if matches!(self.token(at).kind, Kind::Mark(b'(' | b','))
                && let Some((type_at, name_at)) = self.declaration(at + 1)
                && self.is_pointer(type_at, name_at)
            {
                self.parameters.push((type_at, name_at));
            }
        }
    }

    /// Whether exactly one `*` stands before the name that a declaration declares.
    pub(super) fn is_pointer(&self, type_at: usize, name_at: usize) -> bool {
        self.name_at(type_at) != "auto"
            && (type_at..name_at).filter(|&at| self.marks_at(at, "*")).count() == 1
            && !self.marks_at(name_at - 1, ">")
    }

    /// The queued parameter that starts at the cursor.
    pub(super) fn parameter(
        &mut self,
        name_at: usize,
        targets: &mut Vec<Pattern>,
    ) -> Result<Expr<'a>> {
        let start = std::mem::replace(&mut self.place.at, name_at);
        self.mark(Evidence::Cpp);
        // The heading's brackets are open, so lines run on.
        (self.open, self.depth) = (vec![self.peek().span], 0);
        let name = self.name()?.0;
        targets.push(Pattern::Name(name.into()));
        if start < name_at {
            return self.fresh_pointer(start, name);
        }
        self.bump();
        self.expression(Stops { angle: true, ..Stops::default() })
    }

    /// The start of a buffer of the type at `type_at`.
    pub(super) fn fresh_pointer(&mut self, type_at: usize, name: &str) -> Result<Expr<'a>> {
        let element = self.type_at(type_at)?;
        let shared = name.contains("smem") || name.contains("shared");
        let start = element.span.start;
        let maker = self.node(start, Form::Name(if shared { "smem_ptr" } else { "gmem_ptr" }))?;
        self.node(start, Form::Template(maker.into(), vec![element]))
    }

    /// The token after `(float const*)`, if such a cast is at the cursor.
    pub(super) fn after_cast(&self) -> Option<usize> {
        let in_type = |&at: &usize| matches!(self.token(at).kind, Kind::Name | Kind::Mark(b':'));
        let star = (self.place.at + 1..).find(|at| !in_type(at))?;
        let is_cast = self.token(star - 1).kind == Kind::Name
            && self.marks_at(star, "*")
            && self.marks_at(star + 1, ")");
        is_cast.then_some(star + 2)
    }

    /// `reinterpret_cast<T*>(pointer)`, for the type at `type_at`.
    pub(super) fn cast(
        &mut self,
        start: usize,
        type_at: usize,
        value: Expr<'a>,
    ) -> Result<Expr<'a>> {
        let (head, element) =
            (self.node(start, Form::Name("reinterpret_cast"))?, self.type_at(type_at)?);
        let callee = self.node(start, Form::Template(head.into(), vec![element]))?;
        self.node(start, Form::Call(callee.into(), vec![Argument { keyword: None, value }]))
    }
}
