//! The notation that FlyDSL and CuTe print: `shape:stride`, tiles, and chains of `o`.

use super::interpreter::{Interpreter, read};
use super::scope::Found;
use crate::algebra::{Inner, IntTuple, Layout, Nest, Pointer, Space, Swizzle, Tensor, Tile};
use crate::diagnostic::{Result, Span, budget, error};
use crate::ops::{Library, Value};
use crate::syntax::mlir::Module;
use crate::syntax::{Expr, Form, element_of_width, triton};

/// What building a Triton layout costs.
const TRITON_STEPS: u64 = 2000;

/// In bytes, for a pointer that is known only as the start of a buffer.
pub(super) const BUFFER_ALIGN: i64 = 256;

/// By CuTe's name for it, such as `smem` or `gmem_ptr`.
pub(super) fn space_named(name: &str) -> Space {
    let spaces = [("gmem", Space::Global), ("smem", Space::Shared), ("rmem", Space::Register)];
    spaces
        .into_iter()
        .find(|(word, _)| name.contains(word))
        .map_or(Space::Generic, |(_, space)| space)
}

/// CuTe prints only an element's width, and an address, which counts as 0.
pub(super) fn printed_pointer(name: &str, bits: i64) -> Result<Pointer> {
    Ok(Pointer::new(element_of_width(bits)?, space_named(name)).aligned(BUFFER_ALIGN))
}

impl<'a> Interpreter<'a> {
    /// A tuple as printed, where `(4)` has one mode. Brackets around arithmetic only group.
    fn printed_tuple(&mut self, expr: &'a Expr<'a>) -> Result<IntTuple> {
        let modes = match &expr.form {
            Form::Group(inner) if !matches!(inner.form, Form::Binary(..) | Form::Choice(..)) => {
                std::slice::from_ref(&**inner)
            }
            Form::Tuple(modes)
                if !modes.iter().any(|mode| matches!(mode.form, Form::Spread(_))) =>
            {
                modes
            }
            _ => return self.eval_as(expr),
        };
        let tuple = Nest::list(
            modes.iter().map(|mode| self.printed_tuple(mode)).collect::<Result<Vec<_>>>()?,
        );
        read(&self.found(tuple, expr.span)?)
    }

    pub fn layout(
        &mut self,
        shape: &'a Expr<'a>,
        stride: &'a Expr<'a>,
        span: Span,
    ) -> Result<Found> {
        let (mut extents, mut steps) = (self.printed_tuple(shape)?, self.printed_tuple(stride)?);
        // In `(2*m):(1)` the other side shows that the brackets hold one mode.
        if matches!((&shape.form, &stride.form), (Form::Group(_), Form::Group(_))) {
            match (extents.as_leaf(), steps.as_leaf()) {
                (Some(_), None) => extents = Nest::list([extents]),
                (None, Some(_)) => steps = Nest::list([steps]),
                _ => {}
            }
        }
        self.found(Layout::new(&extents, &steps)?, span)
    }

    /// `tensor<64x64xf16, #blocked>` or `!ttg.memdesc<..>`, with the script's aliases spelled out.
    pub fn triton_type(&mut self, written: &str) -> Result<Value> {
        let text = format!("{}{written}", self.setting.attributes);
        budget::spend(text.len() as u64 + TRITON_STEPS)?;
        let expanded =
            Module::read(&text).expand(Span::new(text.len() - written.len(), text.len()));
        let layout = expanded.and_then(|expanded| triton::read_type(&expanded));
        let layout = layout.map_err(|error| error!("{error}"))?;
        self.notes.extend(triton::window_note(&layout));
        Ok(layout.into())
    }

    pub fn tile(&mut self, modes: &'a [Expr<'a>], span: Span) -> Result<Found> {
        if let [composed @ Expr { form: Form::Compose(_), .. }] = modes {
            return self.eval(composed);
        }
        let modes =
            modes.iter().map(|mode| self.eval_as::<Tile>(mode)).collect::<Result<Vec<_>>>()?;
        self.found(Nest::list(modes), span)
    }

    /// `inner o offset o outer`, `pointer o layout`, `a o b`, and CuTe's `swizzle o pointer o layout`.
    pub fn compose(&mut self, parts: &'a [Expr<'a>], span: Span) -> Result<Found> {
        let (first, rest) = (&parts[0], &parts[1..]);
        let mut left = self.eval(first)?;
        if matches!(left.value, Value::Pointer(_) | Value::Tuple(_)) && !rest.is_empty() {
            let layout = self.compose(rest, span)?;
            return self.invoke("make_view", Library::Cute, vec![left, layout], span);
        }
        let mut rest = rest.iter();
        while let Some(part) = rest.next() {
            let right = match part.form {
                Form::Group(_)
                    if rest.len() > 0
                        && let Ok(offset) = self.printed_tuple(part) =>
                {
                    self.found(offset, part.span)?
                }
                _ => self.eval(part)?,
            };
            left = match (&left.value, &right.value, rest.as_slice()) {
                (&Value::Swizzle(swizzle), Value::Pointer(pointer), after) => {
                    let is_flag = matches!(part.form, Form::Pointer { unset: true, .. })
                        || part.last_name() == Some("smem_ptr_flag_bits");
                    return self.on_bytes(swizzle, pointer, is_flag, after, span);
                }
                (_, Value::Tuple(_), [outer, ..]) => {
                    rest.next();
                    let operands = vec![left, right, self.eval(outer)?];
                    self.invoke("make_composed_layout", self.library(), operands, span)?
                }
                (Value::Swizzle(_), Value::Tuple(_), []) => {
                    return Err(error!(
                        "a composed layout is `inner o offset o outer`, and this lacks its outer layout"
                    ));
                }
                _ => self.invoke("composition", self.library(), vec![left, right], span)?,
            };
        }
        if first.last_name() == Some("S") && parts.len() > 1 {
            self.unsure = Some(Found { span, ..left.clone() });
        }
        Ok(left)
    }

    /// A swizzle on the bytes behind `pointer`. A mere flag stands for a pointer yet to come.
    fn on_bytes(
        &mut self,
        swizzle: Swizzle,
        pointer: &Pointer,
        is_flag: bool,
        after: &'a [Expr<'a>],
        span: Span,
    ) -> Result<Found> {
        let swizzled = Pointer {
            swizzle: Some(swizzle).filter(|swizzle| swizzle.bits > 0),
            ..pointer.clone()
        };
        if after.is_empty() {
            return self.found(swizzled, span);
        }
        let layout = self.compose(after, span)?;
        if !is_flag {
            return self.invoke(
                "make_view",
                Library::Cute,
                vec![self.found(swizzled, span)?, layout],
                span,
            );
        }
        self.found(
            written_on_bytes(swizzle, pointer.element.bits(), 0.into(), &read(&layout)?)?,
            span,
        )
    }
}

/// `swizzle o offset o outer`, where the swizzle is given on the bytes of `bits`-wide elements.
pub(super) fn written_on_bytes(
    swizzle: Swizzle,
    bits: u32,
    offset: IntTuple,
    outer: &Tensor,
) -> Result<Tensor> {
    let mut composed =
        Tensor::composed(Inner::Swizzle(swizzle.recast(8, bits.into())?), offset, outer)?;
    composed.stages.last_mut().into_iter().for_each(|stage| stage.on_bytes = Some(bits));
    Ok(composed)
}
