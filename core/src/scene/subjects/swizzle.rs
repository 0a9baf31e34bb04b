//! A swizzle, before and after, with the bits that it exchanges and the unit that it acts on.

use super::Context;
use crate::algebra::{Inner, Iter, Swizzle, Tensor};
use crate::diagnostic::Result;
use crate::layout;
use crate::scene::geometry::Rect;
use crate::scene::palette::Ink;
use crate::scene::panel::{Axis, Block, Kind, Paint, Panel, Shape};
use crate::scene::plane::Plane;
use crate::scene::sheet::Sheet;
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};

struct Swizzled {
    /// Before, then after.
    planes: [Plane; 2],
    swizzle: Swizzle,
    by_bank: bool,
}

/// A swizzle on its own, over the block of offsets in which it repeats.
pub(super) fn over_its_period(swizzle: Swizzle) -> Tensor {
    let (rows, columns) = (1 << swizzle.bits, swizzle.period() >> swizzle.bits);
    Tensor::swizzled(swizzle, layout!(rows, columns; columns, 1))
}

/// `swizzle` is the last of the tensor's, on elements.
pub(super) fn swizzled(
    sheet: &mut Sheet,
    context: Context,
    tensor: Tensor,
    swizzle: Swizzle,
) -> Result<Box<dyn Subject>> {
    let runs = |low: u32| match swizzle.bits {
        1 => format!("bit {low}"),
        bits => format!("bits {low}–{}", low + bits.saturating_sub(1)),
    };
    let (source, changed) = bit_runs(swizzle);
    sheet.sentence = match swizzle.bits {
        0 => format!("{swizzle} changes nothing"),
        _ => {
            let (source, changed) = (runs(source), runs(changed));
            let kept = if swizzle.base > 0 {
                format!(", keeping runs of {}", 1_i64 << swizzle.base)
            } else {
                String::new()
            };
            format!("{swizzle} XORs {source} of an element's offset into {changed}{kept}")
        }
    };
    let note = units(sheet, &tensor, swizzle);
    sheet.notes.push(note);

    let mut before = Tensor { parent: None, ..tensor.clone() };
    for stage in &mut before.stages {
        if let Inner::Swizzle(swizzle) = &mut stage.inner {
            swizzle.bits = 0;
        }
    }
    if let Iter::Pointer(pointer) = &mut before.iter {
        pointer.swizzle = None;
    }
    let planes = [Plane::new(before, context.target)?, Plane::new(tensor, context.target)?];
    let by_bank = planes[1].banks.is_some()
        && sheet.choice("by", "Colour", &["changed bits", "bank"], 0) == 1;
    // Neighbours in memory stay together, so one label does for each run of them.
    let follows = |d: usize, at: i64| {
        planes[0].offset_in([[0, at], [at, 0]][d]) == planes[0].offset(0).map(|first| first + at)
    };
    for (plane, name) in planes.iter().zip(["before", "after"]) {
        let mut panel = plane.panel(name);
        let kept = (1_i64 << swizzle.base).min(64);
        if !by_bank {
            panel.run = [0, 1].map(|d| {
                if panel.axes[d].extent % kept == 0 && (1..kept).all(|at| follows(d, at)) {
                    kept
                } else {
                    1
                }
            });
        }
        panel.labels.push(panel.labels[0]);
        panel.run_labels = 1;
        sheet.add(panel);
    }
    sheet.panels[0].caption = planes[0].tensor.layout.to_string();
    let bits = Axis::bare(i64::from(swizzle.period().ilog2()) + 1);
    sheet.add(Panel::new(Kind::Strip, "Bits", Axis::bare(3), bits).label(6, 1));
    Ok(Box::new(Swizzled { planes, swizzle, by_bank }))
}

/// The lowest bit that is read, and the lowest that is changed.
fn bit_runs(swizzle: Swizzle) -> (u32, u32) {
    let far = swizzle.base + swizzle.shift.unsigned_abs();
    if swizzle.shift < 0 { (swizzle.base, far) } else { (far, swizzle.base) }
}

/// Says whether the source's swizzle acts on bytes or on elements, and what it is in the other unit.
pub(super) fn units(sheet: &mut Sheet, tensor: &Tensor, swizzle: Swizzle) -> String {
    let written = tensor.stages.iter().rev().find_map(|stage| stage.on_bytes);
    let on_bytes =
        written.is_some() || tensor.pointer().is_some_and(|pointer| pointer.swizzle.is_some());
    let bits = tensor.element().map(|element| element.bits()).or(written).map(i64::from);
    let known = bits.is_some();
    let bits = bits.unwrap_or_else(|| {
        4 << sheet.choice("bits", "Element bits", &["4", "8", "16", "32", "64"], 2)
    });
    let element = tensor.element().map_or(format!("{bits}-bit"), |element| element.to_string());
    let in_bytes = swizzle.recast(bits, 8).map_or("no swizzle".into(), |bytes| bytes.to_string());
    if on_bytes {
        return format!(
            "Acts on bytes: {in_bytes} on byte addresses is {swizzle} on {element} elements."
        );
    }
    let note = format!(
        "Acts on elements: {swizzle} on {element} elements is {in_bytes} on byte addresses."
    );
    match swizzle.recast(8, bits) {
        Ok(other) if !known && bits != 8 => {
            format!("{note} Put on a pointer it would act on bytes, as {other} on these elements.")
        }
        _ => note,
    }
}

impl Subject for Swizzled {
    fn painter(&self, panel: usize, _: Option<Spot>) -> Painter<'_> {
        let (plane, changed) = (&self.planes[panel], bit_runs(self.swizzle).1);
        Box::new(move |cell| match plane.offset_in(cell) {
            _ if self.by_bank => plane.bank_ink(cell).into(),
            Some(offset) => {
                Ink::category(offset >> changed & ((1 << self.swizzle.bits) - 1)).into()
            }
            None => Ink::Paper.into(),
        })
    }

    fn label(&self, panel: usize, cell: [i64; 2], _: usize) -> String {
        self.planes[panel].label(cell)
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let cell = focus.cell();
        match panel {
            2 => self.bits(cell),
            // The same coordinate, and the cell that had its offset before.
            _ => {
                let moved =
                    cell.filter(|_| panel == 0).and_then(|cell| self.planes[1].offset_in(cell));
                let mut shapes = self.planes[0].rings(moved);
                shapes.extend(cell.map(|cell| Shape::ring(cell, true)));
                shapes
            }
        }
    }

    fn caption(&self, panel: usize, focus: Focus) -> Option<String> {
        let cell = focus.cell().unwrap_or_else(|| self.telling_cell());
        (panel == 2).then(|| {
            format!("{} becomes {}", self.planes[0].label(cell), self.planes[1].label(cell))
        })
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        if let Spot::Cell(panel, cell) = spot {
            self.planes[panel].describe(cell, answer);
            answer.say(
                ["after the swizzle", "before the swizzle"][panel],
                self.planes[1 - panel].label(cell),
            );
        }
    }

    fn find_offset(&self, offset: i64) -> Option<Spot> {
        Some(Spot::Cell(1, *self.planes[1].cells_with(offset).first()?))
    }
}

impl Swizzled {
    /// A cell that the swizzle moves, to show until one is pointed at.
    fn telling_cell(&self) -> [i64; 2] {
        let (source, changed) = bit_runs(self.swizzle);
        let mask = (1 << self.swizzle.bits) - 1;
        let cells = self.planes[0].cells_with((5 & mask) << source | (3 & mask) << changed);
        cells.first().copied().unwrap_or([0, 0])
    }

    /// An offset in binary, the bits that are XORed into it, and the result.
    fn bits(&self, cell: Option<[i64; 2]>) -> Vec<Shape> {
        let cell = cell.unwrap_or_else(|| self.telling_cell());
        let [before, after] = [0, 1].map(|side| self.planes[side].offset_in(cell).unwrap_or(0));
        let ((source, changed), width) = (bit_runs(self.swizzle), self.swizzle.period().ilog2());
        let within = |low: u32, bit: u32| (low..low + self.swizzle.bits).contains(&bit);
        let mut shapes = Vec::new();
        for (row, (name, number)) in
            (0..).zip([("before", before), ("xor", before ^ after), ("after", after)])
        {
            shapes.push(Shape::Text {
                at: [0.5, row as f64 + 0.5],
                text: name.into(),
                ink: Ink::Muted,
            });
            for bit in (0..width).filter(|&bit| row != 1 || within(changed, bit)) {
                let paint: Paint = match row {
                    1 => Ink::category(1).into(),
                    _ if within(changed, bit) => Ink::category(0).into(),
                    _ if within(source, bit) => Ink::category(1).into(),
                    _ => Ink::Empty.into(),
                };
                let area = Rect::cells(row, (width - bit).into(), 1, 1);
                shapes.push(Block::new(area, paint).label((number >> bit & 1).to_string()).into());
            }
        }
        shapes
    }
}
