//! What a name means: a variable first, then a built-in of the library that its prefix picks.

use super::interpreter::Interpreter;
use super::operators::Nature;
use super::scope::Found;
use crate::algebra::Pointer;
use crate::diagnostic::{Result, Span, error};
use crate::ops::{self, Library, Op, Value};
use crate::syntax::{Expr, Form};

const FLY_MODULES: &[&str] = &["fx", "flydsl", "fly", "rocdl"];
const CUTE_MODULES: &[&str] =
    &["cute", "cutlass", "nvgpu", "warp", "warpgroup", "cpasync", "tcgen05", "utils"];
/// Modules whose name may be left off, and that pick no library.
const OTHER_MODULES: &[&str] = &[
    "std", "ir", "math", "expr", "cdna3", "cdna4", "cdna5", "GMMA", "UMMA", "SM90", "SM100",
    "SM120", "detail",
];

/// A name without the aliases of `import .. as`, and the library that its prefix picks.
pub(super) struct Path<'a> {
    pub parts: Vec<&'a str>,
    pub library: Library,
}

pub(super) fn is_module(name: &str) -> bool {
    [FLY_MODULES, CUTE_MODULES, OTHER_MODULES].iter().any(|modules| modules.contains(&name))
}

impl<'a> Path<'a> {
    pub fn new(parts: Vec<&'a str>, bare: Library) -> Self {
        let library = match parts[..] {
            [first, _, ..] if FLY_MODULES.contains(&first) => Library::Fly,
            [first, _, ..] if CUTE_MODULES.contains(&first) => Library::Cute,
            _ => bare,
        };
        Self { parts, library }
    }

    /// The dotted names that a built-in may go by, longest first: under a module, any tail.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        let tails = if is_module(self.parts[0]) { self.parts.len() } else { 1 };
        (0..tails).map(|first| self.parts[first..].join("."))
    }

    pub fn op(&self) -> Option<&'static Op> {
        self.spellings().find_map(|name| ops::find(&name, self.library))
    }

    pub fn last(&self) -> &'a str {
        self.parts[self.parts.len() - 1]
    }
}

impl<'a> Interpreter<'a> {
    fn is_variable(&self, name: &str) -> bool {
        self.locals.iter().any(|local| local.0 == name) || self.scope.has(name)
    }

    /// `expr` as a name that no variable of the user's starts.
    pub fn free_path(&self, expr: &Expr<'a>) -> Option<Path<'a>> {
        let parts = expr.path()?;
        if self.is_variable(parts[0])
            || (2..=parts.len()).any(|count| self.scope.has(&parts[..count].join(".")))
        {
            return None;
        }
        Some(self.unaliased(parts))
    }

    pub fn unaliased(&self, mut parts: Vec<&'a str>) -> Path<'a> {
        if let Some((_, module)) = self.setting.aliases.iter().rfind(|alias| alias.0 == parts[0]) {
            parts.splice(..1, module.iter().copied());
        }
        Path::new(parts, self.library())
    }

    /// Whose meaning a method or a subscript of `receiver` has.
    pub fn library_of(&self, receiver: &Found) -> Library {
        if self.library() == Library::Cute { Library::Cute } else { receiver.library }
    }

    /// The built-in value `path`, or `path<template>`.
    pub fn constant(&self, path: &Path, template: &[Value], span: Span) -> Option<Result<Found>> {
        let context = self.context(path.library);
        let value = path.spellings().find_map(|name| {
            ops::constant(&name, template, context).or_else(|| cute_constant(&name).map(Ok))
        })?;
        Some(
            value.and_then(|value| Ok(Found { library: path.library, ..self.found(value, span)? })),
        )
    }

    /// `a`, `a.b` or `a::b`.
    pub fn name(&mut self, expr: &'a Expr<'a>) -> Result<Found> {
        if let Some(parts) = expr.path() {
            let name = parts.join(".");
            if let Some((_, value)) = self.locals.iter().rfind(|local| local.0 == name) {
                return self.found(value.clone(), expr.span);
            } else if let Some(found) = self.scope.get(&name, expr.span) {
                return found;
            }
        }
        let path = self.free_path(expr);
        if let Some(found) = path.as_ref().and_then(|path| self.constant(path, &[], expr.span)) {
            return found;
        }
        match (&expr.form, path) {
            (Form::Member(head, name, at), None) => {
                let receiver = self.eval(head)?;
                self.member(receiver, name, *at, expr.span)
            }
            (Form::Member(head, name, at), Some(_)) if self.is_receiver(head, name) => {
                let receiver = self.eval(head)?;
                self.member(receiver, name, *at, expr.span)
            }
            // A struct's members are read as plain statements, so its name is passed over.
            (Form::Member(head, name, _), Some(_))
                if self.is_scoped(head) && self.scope.has(name) =>
            {
                self.note(format!(
                    "`{}` is read as the last `{name}` above",
                    self.setting.text[expr.span.range()].trim_end_matches("{}")
                ));
                self.scope.get(name, expr.span).unwrap_or_else(|| Err(self.unknown(expr, false)))
            }
            (_, Some(path))
                if let Some(op) =
                    path.op().filter(|_| path.parts.len() > 1 || path.last().contains('_')) =>
            {
                Err(error!("`{}` is an operation; it is written {}", op.name, op.signature()))
            }
            _ => Err(self.unknown(expr, false)),
        }
    }

    /// Whether `::` follows `head`.
    pub fn is_scoped(&self, head: &Expr) -> bool {
        self.setting.text[head.span.end..].trim_start().starts_with("::")
    }

    /// Whether the free name `head` stands for a value of which `name` is a member, not for a module.
    pub fn is_receiver(&self, head: &Expr<'a>, name: &str) -> bool {
        self.free_path(head).is_none_or(|path| {
            self.constant(&path, &[], head.span).is_some()
                || (!is_module(path.parts[0]) && ops::find_member(name).is_some())
        })
    }

    /// `receiver.name`, without operands.
    pub fn member(&mut self, receiver: Found, name: &str, at: Span, span: Span) -> Result<Found> {
        match (name, ops::find_member(name)) {
            (_, Some(op)) => {
                self.apply(op, self.library_of(&receiver), vec![receiver], Vec::new(), span)
            }
            // CuTe's raw address, which no swizzle acts on.
            ("get", None) if let Value::Pointer(pointer) = &receiver.value => {
                self.found(Pointer { swizzle: None, ..Pointer::clone(pointer) }, span)
            }
            ("unpack" | "to_py_value", None) => Ok(Found { nature: Nature::Sequence, ..receiver }),
            // `decltype(size(a))::value`, `fx.Float16.ir_type`
            ("value" | "type" | "ir_type", None) => Ok(receiver),
            _ => Err(self.unknown_member(&receiver.value, name, at)),
        }
    }
}

/// The tags of CuTe C++.
fn cute_constant(name: &str) -> Option<Value> {
    Some(match name {
        "_" | "X" | "Underscore" => Value::None,
        "LayoutLeft" | "GenColMajor" => "LayoutLeft".into(),
        "LayoutRight" | "GenRowMajor" => "LayoutRight".into(),
        // An MMA's descriptor counts in units of 16 bytes, and is no address.
        "DescriptorIterator" => 0.into(),
        "true_type" => true.into(),
        "false_type" => false.into(),
        _ => name.strip_prefix('_')?.replace('m', "-").parse::<i64>().ok()?.into(),
    })
}
