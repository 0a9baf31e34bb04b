//! C++'s templates, mapped onto the table of operations.

use super::interpreter::{Interpreter, read};
use super::literal::{BUFFER_ALIGN, space_named};
use super::names::Path;
use super::scope::Found;
use crate::algebra::{Element, Pointer};
use crate::diagnostic::{Result, Span, error};
use crate::ops::{self, Library, Value};
use crate::syntax::{Argument, Expr, Form};

/// The types that are an op applied to their template arguments.
pub(super) const TYPES: &[(&str, &str)] = &[
    ("Shape", "make_shape"),
    ("Stride", "make_stride"),
    ("Step", "make_coord"),
    ("Coord", "make_coord"),
    ("tuple", "make_coord"),
    ("Tile", "make_tile"),
    ("Layout", "make_layout"),
    ("S", "make_swizzle"),
    ("Sw", "make_swizzle"),
    ("is_same", "=="),
    ("is_same_v", "=="),
    ("MMA_Atom", "make_mma_atom"),
    ("Copy_Atom", "make_copy_atom"),
    ("TiledMMA", "make_tiled_mma"),
    ("TiledCopy", "make_tiled_copy"),
];
/// The types that stand for their last argument.
const WRAPPERS: &[&str] = &[
    "Int",
    "C",
    "constant",
    "integral_constant",
    "bool_constant",
    "Copy_Traits",
    "MMA_Traits",
    "tensor",
    "align",
    "remove_cvref_t",
    "remove_cv_t",
    "decay_t",
];

impl<'a> Interpreter<'a> {
    /// A template is never a variable, so `S<3,3,3>` is a swizzle even after `S = 8`.
    fn template_path(&self, head: &Expr<'a>) -> Option<Path<'a>> {
        let parts =
            head.path().filter(|parts| parts.len() == 1 || self.free_path(head).is_some())?;
        Some(self.unaliased(parts))
    }

    /// `head<arguments>`, as a value.
    pub fn template(
        &mut self,
        head: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Result<Found> {
        let path =
            self.template_path(head).ok_or_else(|| error!("this is no template").at(head.span))?;
        let name = path.last();
        match (name, arguments) {
            (_, [.., last]) if WRAPPERS.contains(&name) => return self.eval(last),
            ("conditional_t" | "conditional", [condition, chosen, other]) => {
                let holds: bool = self.eval_as(condition)?;
                return self.eval(if holds { chosen } else { other });
            }
            ("ComposedLayout", [_, _, _]) => return self.compose(arguments, span),
            ("smem_ptr_flag_bits", [bits]) => {
                let pointer = super::literal::printed_pointer("smem", self.eval_as(bits)?)?;
                return self.found(pointer, span);
            }
            ("ptr" | "smem_ptr" | "gmem_ptr" | "rmem_ptr", [element, fields @ ..]) => {
                return self.pointer_type(name, element, fields, span);
            }
            _ => {}
        }
        let mut operands = self.items(arguments)?;
        if let Some((_, maker)) = TYPES.iter().find(|(known, _)| *known == name) {
            // In `Shape<int, _4>`, `int` is an extent known at run time.
            let holds_ints = !matches!(*maker, "==" | "make_copy_atom");
            for (operand, _) in operands
                .iter_mut()
                .zip(arguments)
                .filter(|(_, written)| holds_ints && is_int_type(written))
            {
                operand.value = self
                    .symbols
                    .fresh(1, matches!(operand.value, Value::Element(Element::I64)))
                    .into();
            }
            return self.invoke(maker, Library::Cute, operands, span);
        }
        let values: Vec<_> = operands.iter().map(|operand| operand.value.clone()).collect();
        if let Some(found) = self.constant(&path, &values, span) {
            return found;
        }
        // `sizeof_bits<T>::value` and `cosize_v<L>`
        match path.op().or_else(|| ops::find(name.strip_suffix("_v")?, Library::Cute)) {
            Some(op) => self.apply(op, Library::Cute, operands, Vec::new(), span),
            None => Err(self.unknown(head, true)),
        }
    }

    /// `smem_ptr<half_t>`, or the DSL's printed `ptr<f16, smem, align<16>, S<3,4,3>>`.
    fn pointer_type(
        &mut self,
        name: &str,
        element: &'a Expr<'a>,
        fields: &'a [Expr<'a>],
        span: Span,
    ) -> Result<Found> {
        let mut pointer = Pointer::new(self.eval_as(element)?, space_named(name));
        if fields.is_empty() {
            pointer.align = BUFFER_ALIGN;
        }
        for field in fields {
            if let Form::Name(space) = field.form {
                pointer.space = space_named(space);
                continue;
            }
            let field = self.eval(field)?;
            match field.value {
                Value::Swizzle(swizzle) => {
                    pointer.swizzle = Some(swizzle).filter(|swizzle| swizzle.bits > 0)
                }
                _ => pointer.align = read::<i64>(&field)?.max(1),
            }
        }
        self.found(pointer, span)
    }

    /// `head<template>(arguments)`, if `head` is a function, a method or a constructor.
    pub fn templated_call(
        &mut self,
        head: &'a Expr<'a>,
        template: &'a [Expr<'a>],
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Option<Result<Found>> {
        let name = head.last_name()?;
        if let ([target], [Argument { value, .. }], true) =
            (template, arguments, name.ends_with("_cast"))
        {
            return Some(self.cast(target, value, span));
        } else if let Some((_, maker)) = TYPES.iter().find(|(known, _)| *known == name) {
            // In `Shape<int, int>{m, n}` the operands say all; `Sw<3,3,3>(i)` applies the swizzle.
            let is_filled = !arguments.is_empty() && template.iter().any(has_int_type);
            let op = ops::find(maker, Library::Cute).filter(|_| is_filled)?;
            return Some(self.call_op(op, Library::Cute, Vec::new(), arguments, span));
        } else if arguments.is_empty() && self.template_path(head).is_some() {
            return None;
        }
        let (op, receiver) = match (self.template_path(head), &head.form) {
            (Some(_), _) if name == "make_tensor" => {
                (ops::find("make_rmem_tensor", Library::Cute)?, None)
            }
            (Some(path), _) if name != "Swizzle" => (path.op()?, None),
            (None, Form::Member(receiver, ..)) => (ops::find_member(name)?, Some(&**receiver)),
            _ => return None,
        };
        Some(self.reordered(op, receiver, template, arguments, span))
    }

    /// Puts template arguments where the DSL's signature has them.
    fn reordered(
        &mut self,
        op: &ops::Op,
        receiver: Option<&'a Expr<'a>>,
        template: &'a [Expr<'a>],
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Result<Found> {
        let receiver = self.items(receiver)?;
        let (mut operands, mut keywords) = self.operands(op, receiver, arguments)?;
        let mut template = self.items(template)?;
        let has =
            |keyword: &str| op.params().any(|param| param.keywords().any(|known| known == keyword));
        match (op.name, template.len()) {
            ("recast_layout", _) => operands.splice(..0, template.into_iter().rev()).for_each(drop),
            ("make_gmem_ptr" | "make_smem_ptr", 1) if !operands.is_empty() => {
                let pointer = operands.remove(0);
                operands.insert(0, self.recast_pointer(template.remove(0), pointer, span)?);
            }
            ("make_rmem_tensor", 1) if operands.len() == 2 => {
                operands = vec![
                    self.invoke("make_layout", Library::Cute, operands, span)?,
                    template.remove(0),
                ];
            }
            (_, 1..) if has("mode") => {
                let at = template[0].span.to(template[template.len() - 1].span);
                keywords.push((
                    "mode",
                    self.found(
                        template.into_iter().map(|index| index.value).collect::<Vec<_>>(),
                        at,
                    )?,
                ));
            }
            (_, 1) if has("n") => keywords.push(("n", template.remove(0))),
            (_, 1) if has("dtype") => keywords.push(("dtype", template.remove(0))),
            _ => operands.extend(template),
        }
        self.apply(op, Library::Cute, operands, keywords, span)
    }

    /// `static_cast<int>(n)` or `reinterpret_cast<half_t*>(p)`.
    fn cast(&mut self, target: &'a Expr<'a>, operand: &'a Expr<'a>, span: Span) -> Result<Found> {
        if !self.setting.text[target.span.end..operand.span.start].contains('*') {
            return self.eval(operand);
        }
        let (element, pointer) = (self.eval(target)?, self.pointer(operand)?);
        self.recast_pointer(element, pointer, span)
    }

    fn recast_pointer(&mut self, element: Found, pointer: Found, span: Span) -> Result<Found> {
        read::<Element>(&element)?;
        self.invoke("recast_iter", Library::Cute, vec![element, pointer], span)
    }
}

fn is_int_type(expr: &Expr) -> bool {
    matches!(expr.form, Form::Name("int" | "int32_t" | "int64_t" | "long"))
}

fn has_int_type(expr: &Expr) -> bool {
    is_int_type(expr)
        || matches!(&expr.form, Form::Template(_, arguments) if arguments.iter().any(has_int_type))
}
