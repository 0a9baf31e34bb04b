//! The atom or tiling behind the lines that CuTe prints for one.

use super::interpreter::{Interpreter, read};
use super::scope::Found;
use crate::algebra::{Layout, Tile};
use crate::diagnostic::{Result, Span, error};
use crate::hardware::{Instruction, catalogue};
use crate::ops::{FromValue, Library, Value};
use crate::partition::TiledMma;
use crate::syntax::Expr;

/// The lines of a block, by label. C++ and the DSL name most of them differently.
struct Fields<'a>(Vec<(&'a str, Found)>);

impl Fields<'_> {
    fn find(&self, labels: &[&str]) -> Option<&Found> {
        let is_label =
            |known: &str, label: &str| label.replace(['_', ' '], "").eq_ignore_ascii_case(known);
        self.0
            .iter()
            .find(|(known, _)| labels.iter().any(|label| is_label(known, label)))
            .map(|(_, found)| found)
    }

    fn need(&self, labels: &[&str]) -> Result<&Found> {
        self.find(labels).ok_or_else(|| {
            error!("this printout lacks its `{}` line; paste all of it", labels.join("` or `"))
        })
    }

    fn read<T: FromValue>(&self, labels: &[&str]) -> Result<T> {
        read(self.need(labels)?)
    }
}

impl<'a> Interpreter<'a> {
    pub fn printout(&mut self, lines: &'a [(String, Expr<'a>)], span: Span) -> Result<Found> {
        let fields = lines.iter().map(|(label, value)| Ok((label.as_str(), self.eval(value)?)));
        let fields = Fields(fields.collect::<Result<_>>()?);
        let is_mma = fields.find(&["Shape_MNK", "ThrLayoutVMNK", "Thr VMNK"]).is_some();
        let found = if is_mma {
            self.printed_mma(&fields, span)
        } else {
            self.printed_copy(&fields, span)
        }?;
        Ok(Found { library: Library::Cute, ..found })
    }

    fn printed_mma(&mut self, fields: &Fields, span: Span) -> Result<Found> {
        let shape: Vec<i64> = fields.read(&["Shape_MNK"])?;
        let shape =
            shape.try_into().map_err(|_| error!("an atom's shape has three ints, M, N and K"))?;
        let tv =
            |x: &str| fields.read::<Layout>(&[&format!("Layout{x}_TV"), &format!("TV Layout {x}")]);
        let atom = catalogue::mma_with(shape, &[tv("A")?, tv("B")?, tv("C")?])?;
        self.guessed(&atom.instruction);
        let Some(vmnk) = fields.find(&["ThrLayoutVMNK"]) else { return self.found(atom, span) };
        let permutation = fields.find(&["PermutationMNK"]).map(read::<Tile>).transpose()?;
        let mma = TiledMma::from_vmnk(atom, &read(vmnk)?, permutation)?;
        let Some(place) = fields.find(&["Thr VMNK"]) else { return self.found(mma, span) };
        let thread = self.found(mma.vmnk.crd2idx(&read(place)?)?, place.span)?;
        self.invoke("get_slice", Library::Cute, vec![self.found(mma, span)?, thread], span)
    }

    fn printed_copy(&mut self, fields: &Fields, span: Span) -> Result<Found> {
        let width = fields.need(&["ValueType"])?;
        let bits = if let Value::Element(element) = width.value {
            element.bits().into()
        } else {
            read(width)?
        };
        let (src, dst) = (
            fields.read(&["ValLayoutSrc", "TV Layout Src"])?,
            fields.read(&["ValLayoutDst", "TV Layout Dst"])?,
        );
        let atom = catalogue::copy_with(&src, &dst, bits)?;
        self.guessed(&atom.op.instruction);
        let atom = self.found(atom, span)?;
        let Some(tv) = fields.find(&["TiledLayout_TV", "TV Layout tiled"]) else { return Ok(atom) };
        let tiler = fields.need(&["Tiler_MN"])?;
        let tile = self.found(read::<Tile>(tiler)?, tiler.span)?;
        let copy =
            self.invoke("make_tiled_copy", Library::Cute, vec![atom, tv.clone(), tile], span)?;
        match fields.find(&["ThrIdx"]) {
            Some(thread) => {
                self.invoke("get_slice", Library::Cute, vec![copy, thread.clone()], span)
            }
            None => Ok(copy),
        }
    }

    fn guessed(&mut self, instruction: &Instruction) {
        self.note(format!(
            "a printout names no instruction; {} is the first that has these layouts",
            instruction.script
        ));
    }
}
