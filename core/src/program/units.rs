//! Bytes or elements: says which a swizzle acts on, what it is in the other unit, and when text cannot tell.

use super::interpreter::Interpreter;
use super::literal::written_on_bytes;
use super::rewrite::Proposal;
use super::scope::Found;
use crate::algebra::{Inner, Pointer, Swizzle, Tensor};
use crate::ops::Value;

impl Interpreter<'_> {
    pub fn explain_units(&mut self, value: &Value) {
        let tensor = match value {
            Value::Tensor(tensor) => Some(&**tensor),
            _ => None,
        };
        let pointer: Option<&Pointer> = match value {
            Value::Pointer(pointer) => Some(pointer),
            _ => tensor.and_then(Tensor::pointer),
        };
        let bits = pointer.map(|pointer| pointer.element.bits());
        for stage in tensor.iter().flat_map(|tensor| &tensor.stages) {
            match (&stage.inner, stage.on_bytes) {
                (Inner::Swizzle(Swizzle { bits: 0, .. }) | Inner::Layout(_), _) => {}
                (Inner::Swizzle(swizzle), Some(written))
                    if bits.is_none_or(|bits| bits == written) =>
                {
                    let on_bytes = swizzle.recast(written.into(), 8).unwrap_or(*swizzle);
                    self.note(acts_on_bytes(on_bytes, written));
                }
                (Inner::Swizzle(swizzle), _) => self.note(acts_on_elements(*swizzle, bits)),
            }
        }
        if let Some((swizzle, bits)) = pointer.and_then(|pointer| pointer.swizzle).zip(bits) {
            self.note(acts_on_bytes(swizzle, bits));
        }
        if let Some(unsure) = self.unsure.take() {
            self.offer_bytes(&unsure, bits);
        }
    }

    /// The DSL prints its shared-memory atoms as element swizzles, yet kernels apply them to bytes.
    fn offer_bytes(&mut self, unsure: &Found, bits: Option<u32>) {
        let Value::Tensor(tensor) = &unsure.value else { return };
        let [stage] = &tensor.stages[..] else { return };
        let Inner::Swizzle(
            swizzle @ (Swizzle { bits: 1..=3, base: 4, shift: 3 }
            | Swizzle { bits: 2, base: 5, shift: 2 }),
        ) = stage.inner
        else {
            return;
        };
        // Such an atom's contiguous run fills the swizzle's span, which shows the element's width.
        let run = tensor
            .layout
            .leaves()
            .find(|dim| dim.stride.is(1))
            .and_then(|dim| dim.extent.as_static());
        let inferred = run
            .map(|run| (8 << (swizzle.bits + swizzle.base)) / run)
            .filter(|bits| [4, 8, 16, 32, 64].contains(bits));
        let widths =
            bits.or(inferred.map(|bits| bits as u32)).map_or(vec![16, 32], |bits| vec![bits]);
        if widths == [8] || stage.on_bytes.is_some() {
            return;
        }
        // An op that made the atom has said this itself.
        if unsure.origin.as_ref().is_none_or(|origin| origin.op != "make_smem_layout_atom") {
            self.note(format!(
            "this text cannot tell bytes from elements: {swizzle} is read on elements, as the CuTe DSL evaluates it, \
             but a kernel that moves it to the pointer swizzles bytes"
        ));
        }
        for bits in widths {
            let Ok(new) = written_on_bytes(
                swizzle,
                bits,
                stage.offset.clone(),
                &tensor.layout.clone().into(),
            ) else {
                continue;
            };
            let label = format!("Read {swizzle} on bytes ({bits}-bit elements)");
            self.proposals.push(Proposal {
                label,
                span: unsure.span,
                old: unsure.value.clone(),
                new: new.into(),
            });
        }
    }
}

fn acts_on_bytes(swizzle: Swizzle, bits: u32) -> String {
    match swizzle.recast(8, bits.into()) {
        Ok(other) => format!("{swizzle} acts on bytes; on {bits}-bit elements it is {other}"),
        Err(_) => format!("{swizzle} acts on bytes, and has no equal on {bits}-bit elements"),
    }
}

fn acts_on_elements(swizzle: Swizzle, bits: Option<u32>) -> String {
    let on_bytes = |bits: u32| swizzle.recast(bits.into(), 8).ok();
    match (bits, on_bytes(16).zip(on_bytes(32))) {
        (Some(bits), _) if let Some(other) = on_bytes(bits) => {
            format!("{swizzle} acts on {bits}-bit elements; on bytes it is {other}")
        }
        (Some(bits), _) => {
            format!("{swizzle} acts on {bits}-bit elements, and has no equal on bytes")
        }
        (None, Some((half, single))) => {
            format!(
                "{swizzle} acts on elements; on bytes it is {half} for 16-bit elements and {single} for 32-bit"
            )
        }
        (None, None) => format!("{swizzle} acts on elements"),
    }
}
