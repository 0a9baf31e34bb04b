//! A layout or tensor of any rank.

use super::Context;
use crate::algebra::Tensor;
use crate::diagnostic::Result;
use crate::scene::panel::{Paint, Shape};
use crate::scene::plane::Plane;
use crate::scene::sheet::Sheet;
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::{by, counted};

struct Offsets {
    plane: Plane,
    by_bank: bool,
}

pub(super) fn offsets(
    sheet: &mut Sheet,
    context: Context,
    tensor: Tensor,
) -> Result<Box<dyn Subject>> {
    let plane = Plane::new(tensor, context.target)?;
    sheet.sentence = summary(&plane);
    let by_bank =
        plane.banks.is_some() && sheet.choice("by", "Colour", &["offset", "bank"], 0) == 1;
    sheet.add(plane.panel(context.name));
    Ok(Box::new(Offsets { plane, by_bank }))
}

/// Says how many elements there are, and whether their offsets repeat or leave gaps.
fn summary(plane: &Plane) -> String {
    let (tensor, size) = (&plane.tensor, plane.fold.size());
    let element = tensor.element().map_or("element".into(), |element| format!("{element} element"));
    let mut sentence = counted(size, &element);
    if plane.fold.sizes().len() > 1 {
        sentence += &format!(" as {}", by(plane.fold.sizes()));
    }
    if plane.offset(0).is_none() {
        return sentence + "; each cell shows the coordinate that it maps to";
    } else if !tensor.stages.is_empty() {
        return sentence + "; each cell shows its offset after all stages";
    }
    let mut dims: Vec<_> =
        tensor.layout.leaves().filter_map(|dim| dim.as_static()).filter(|dim| dim.0 > 1).collect();
    dims.sort_by_key(|dim| dim.1.unsigned_abs());
    let (mut span, mut apart, mut copies) = (1_i64, true, 1);
    for (extent, stride) in dims {
        apart &= stride == 0 || stride.saturating_abs() >= span;
        copies *= if stride == 0 { extent } else { 1 };
        span = span.saturating_add(stride.saturating_abs().saturating_mul(extent - 1));
    }
    let each =
        if copies > 1 { format!("each used {copies} times") } else { "each used once".into() };
    let offsets = counted(span, "offset");
    match span - size / copies {
        _ if !apart => format!("{sentence}, over {offsets}; its modes interleave or overlap"),
        0 => format!("{sentence}, on {offsets} with no gap, {each}"),
        unused => format!("{sentence}, over {offsets}: {unused} unused, the others {each}"),
    }
}

impl Subject for Offsets {
    fn painter(&self, _: usize, selected: Option<Spot>) -> Painter<'_> {
        Box::new(move |cell| {
            let ink = if self.by_bank { self.plane.bank_ink(cell) } else { self.plane.ink(cell) };
            Paint::from(ink).faded(
                matches!(selected, Some(Spot::Bank(bank)) if self.plane.bank(cell) != Some(bank)),
            )
        })
    }

    fn label(&self, _: usize, cell: [i64; 2], _: usize) -> String {
        self.plane.label(cell)
    }

    fn shapes(&self, _: usize, focus: Focus) -> Vec<Shape> {
        self.plane.rings(focus.cell().and_then(|cell| self.plane.offset_in(cell)))
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        match spot {
            Spot::Cell(_, cell) => self.plane.explain(cell, answer),
            Spot::Bank(bank) if (0..self.plane.banks.unwrap_or(0)).contains(&bank) => {
                answer.say_bank(bank)
            }
            _ => {}
        }
    }

    fn find_offset(&self, offset: i64) -> Option<Spot> {
        Some(Spot::Cell(0, *self.plane.cells_with(offset).first()?))
    }
}
