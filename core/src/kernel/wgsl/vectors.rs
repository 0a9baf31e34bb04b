//! How the IR's vectors are held in WGSL, taken apart and put together.
//!
//! A value has one to four components. A component is one lane, or for a type that WGSL lacks a
//! `u32` of packed lanes, lowest first, whose unused bits are zero.

use crate::algebra::Int;
use crate::diagnostic::Result;
use crate::kernel::ir::{Type, index_text};

/// An expression that can take a postfix or stand as an argument.
#[derive(Clone)]
pub struct Operand {
    pub text: String,
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub shader_f16: bool,
}

impl Dialect {
    fn packing(self, ty: Type) -> u32 {
        ty.packing(self.shader_f16)
    }

    fn components(self, ty: Type) -> u32 {
        ty.lanes.div_ceil(self.packing(ty))
    }

    pub fn name(self, ty: Type) -> String {
        let component = if self.packing(ty) > 1 { "u32".into() } else { ty.scalar.to_string() };
        match self.components(ty) {
            1 => component,
            n => format!("vec{n}<{component}>"),
        }
    }

    /// The component that holds `lane`.
    pub fn component(self, value: &Operand, lane: &Int) -> Result<String> {
        if self.components(value.ty) == 1 {
            return Ok(value.text.clone());
        }
        let place = lane.over(&Int::Static(self.packing(value.ty).into()))?.simplified();
        Ok(match place.as_static() {
            Some(n) => format!("{}.{}", value.text, &"xyzw"[n as usize..][..1]),
            None => format!("{}[{}]", value.text, index_text(&place)),
        })
    }

    /// Where `lane` starts in its component.
    pub fn bit_offset(self, ty: Type, lane: &Int) -> Result<String> {
        let within = lane.modulo(&Int::Static(self.packing(ty).into()))?;
        Ok(index_text(&within.times(&Int::Static(ty.scalar.bits().into()))?.simplified()))
    }

    /// The bits of a narrow value of at most one word.
    pub fn word(self, value: &Operand) -> String {
        match (self.packing(value.ty), value.ty.lanes) {
            (1, 1) => format!("pack2x16float(vec2(f32({}), 0.0))", value.text),
            (1, _) => format!("pack2x16float(vec2<f32>({}))", value.text),
            _ => value.text.clone(),
        }
    }

    /// `lanes` lanes of `value` from `first`, which is a multiple of `lanes`.
    pub fn extract(self, value: &Operand, first: &Int, lanes: u32) -> Result<Operand> {
        let (ty, packing) = (value.ty.scalar.lanes(lanes), self.packing(value.ty));
        if lanes == value.ty.lanes {
            return Ok(value.clone());
        }
        if lanes > packing {
            let part = |i| {
                self.extract(value, &first.plus(&Int::Static(i64::from(i * packing)))?, packing)
            };
            return self.concat((0..lanes / packing).map(part).collect::<Result<_>>()?);
        }
        let mut text = self.component(value, first)?;
        if lanes < packing {
            text = format!(
                "extractBits({text}, {}, {})",
                self.bit_offset(value.ty, first)?,
                lanes * ty.scalar.bits()
            );
        }
        if packing > self.packing(ty) {
            text = format!(
                "{}(unpack2x16float({text}){})",
                self.name(ty),
                if lanes == 1 { ".x" } else { "" }
            );
        }
        Ok(Operand { text, ty })
    }

    /// The lanes of `parts`, which have one type, in one vector.
    pub fn concat(self, mut parts: Vec<Operand>) -> Result<Operand> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let part = parts[0].ty;
        let ty = part.scalar.lanes(part.lanes * parts.len() as u32);
        let packing = self.packing(ty);
        let mut components = Vec::new();
        if part.lanes < packing {
            for group in parts.chunks((packing / part.lanes) as usize) {
                let shifted =
                    (0..).zip(group).map(|(i, value)| match i * part.lanes * part.scalar.bits() {
                        0 => self.word(value),
                        shift => format!("({} << {shift})", self.word(value)),
                    });
                components.push(format!("({})", shifted.collect::<Vec<_>>().join(" | ")));
            }
        } else if packing > self.packing(part) {
            for value in &parts {
                for lane in (0..part.lanes).step_by(2) {
                    components.push(self.word(&self.extract(
                        value,
                        &Int::Static(lane.into()),
                        2,
                    )?));
                }
            }
        } else {
            components.extend(parts.into_iter().map(|value| value.text));
        }
        let list = components.join(", ");
        Ok(Operand {
            text: if self.components(ty) == 1 {
                list
            } else {
                format!("{}({list})", self.name(ty))
            },
            ty,
        })
    }
}
