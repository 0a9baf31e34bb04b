//! An op's operands beside its result, with linked cells, step by step.

use super::Context;
use crate::algebra::{IndexMap, Tensor, Tile};
use crate::analysis::{Figure, derive};
use crate::diagnostic::Result;
use crate::ops::{FromValue, Value};
use crate::program::Origin;
use crate::scene::palette::Ink;
use crate::scene::panel::{Paint, Shape};
use crate::scene::plane::Plane;
use crate::scene::preimage::Preimage;
use crate::scene::sheet::Sheet;
use crate::scene::stand_in::StandIns;
use crate::scene::subject::{Answer, Focus, Painter, Spot, Subject};
use crate::scene::words::joined;

struct Linked {
    figures: Vec<Shown>,
    size: i64,
    group: i64,
}

struct Shown {
    figure: Figure,
    plane: Plane,
    pick: IndexMap,
    pickers: Preimage,
}

fn is_absent(operand: &Value) -> bool {
    matches!(operand, Value::None) || matches!(operand, Value::List(items) if items.is_empty())
}

/// `None` if the op has no derivation, or the user asks for the result alone.
pub(super) fn derivation(
    sheet: &mut Sheet,
    context: Context,
    origin: &Origin,
    result: &Tensor,
) -> Result<Option<Box<dyn Subject>>> {
    let derived = ["composition", "complement", "_divide", "_product"]
        .iter()
        .any(|op| origin.op.ends_with(op));
    let (true, [a, rest @ ..]) =
        (derived && origin.operands.iter().skip(2).all(is_absent), &origin.operands[..])
    else {
        return Ok(None);
    };
    let Ok(Some(a)) = Tensor::from_value(a) else { return Ok(None) };
    let b = match rest.first() {
        _ if origin.op == "complement" => None,
        Some(Value::Layout(layout)) => Some(Tile::from((**layout).clone())),
        other => other.and_then(|tiler| Tile::from_value(tiler).ok()?),
    };
    let layouts = b.iter().flat_map(|tile| tile.leaves()).filter_map(|mode| mode.to_layout());
    let tilers: Vec<Tensor> = layouts.map(Tensor::from).collect();
    let mut stand_ins = StandIns::default();
    stand_ins.cover(sheet, &[&a, result].into_iter().chain(&tilers).collect::<Vec<_>>());
    let b = b.map(|tile| tile.bind(&|symbol| stand_ins.value(symbol))).transpose()?;
    let name =
        if matches!(context.name, "A" | "B" | super::UNNAMED) { "result" } else { context.name };
    let mut steps =
        derive(&origin.op, &stand_ins.bind(&a)?, b.as_ref(), name, &stand_ins.bind(result)?)
            .unwrap_or_default();
    if steps.is_empty() || sheet.choice("alone", "Show", &["derivation", "result alone"], 0) == 1 {
        return Ok(None);
    }
    let count = steps.len() as i64;
    let step = steps.swap_remove(sheet.stepper("step", "Step", count, count - 1) as usize);
    sheet.sentence = format!("{}: {}", origin.op, step.sentence);
    let mut figures = Vec::new();
    for (group, figure) in step.figures.into_iter().enumerate() {
        let plane = Plane::new(figure.tensor.clone(), context.target)?;
        sheet.add(plane.panel(&figure.name).group(group));
        figures.push(Shown {
            plane,
            pick: figure.pick.compile()?,
            pickers: Preimage::new(&figure.pick),
            figure,
        });
    }
    Ok(Some(Box::new(Linked { figures, size: step.size, group: step.group })))
}

impl Shown {
    fn code(&self, cell: [i64; 2]) -> Option<i64> {
        self.figure.code(self.plane.fold.index(cell)?)
    }

    fn picked(&self, index: i64) -> Option<[i64; 2]> {
        self.plane.fold.cell_at(self.figure.index(self.pick.at(index))?)
    }
}

impl Linked {
    /// The step's indices that pick a cell.
    fn indices(&self, panel: usize, cell: [i64; 2]) -> Vec<i64> {
        let shown = &self.figures[panel];
        let mut indices = shown.code(cell).map(|code| shown.pickers.all(code)).unwrap_or_default();
        indices.retain(|&index| index < self.size);
        indices
    }

    fn linked(&self, from: usize, cell: [i64; 2], to: usize) -> Vec<[i64; 2]> {
        let mut cells: Vec<_> = self
            .indices(from, cell)
            .iter()
            .filter_map(|&index| self.figures[to].picked(index))
            .collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}

impl Subject for Linked {
    fn painter(&self, panel: usize, _: Option<Spot>) -> Painter<'_> {
        let (shown, first) = (&self.figures[panel], &self.figures[0]);
        Box::new(move |cell| {
            let Some(code) = shown.code(cell) else { return Ink::Paper.into() };
            let Some(index) = shown.pickers.first(code).filter(|&index| index < self.size) else {
                return Paint::from(Ink::Rule).faded(true);
            };
            let ink = match self.group {
                1 => Ink::category(index),
                group if group == self.size => {
                    Ink::ramp(index + self.size / 8, 0, self.size + self.size / 8)
                }
                group => Ink::member(index / group, index % group, group + group / 3),
            };
            let outside = first.figure.index(first.pick.at(index)).is_none();
            Paint { corner: outside.then_some(Ink::Bad), ..ink.into() }
        })
    }

    fn label(&self, panel: usize, cell: [i64; 2], _: usize) -> String {
        self.figures[panel].plane.label(cell)
    }

    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape> {
        let Some(Spot::Cell(from, cell)) = focus.current().filter(|spot| !spot.is_in(panel)) else {
            return Vec::new();
        };
        let cells = self.linked(from, cell, panel);
        cells.iter().map(|&cell| Shape::ring(cell, cells.len() == 1)).collect()
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let Spot::Cell(from, cell) = spot else { return };
        self.figures[from].plane.describe(cell, answer);
        if self.indices(from, cell).is_empty() {
            return answer.say("", "not picked");
        }
        for (to, shown) in self.figures.iter().enumerate().filter(|&(to, _)| to != from) {
            let name = &shown.figure.name;
            match self.linked(from, cell, to)[..] {
                [] => answer.say("past the end of", name),
                [cell] => {
                    let at = joined(shown.plane.fold.coordinate(cell).unwrap_or_default(), ",");
                    answer.say(&format!("{name}({at}) ="), shown.plane.label(cell));
                }
                _ => answer.say("several cells of", name),
            }
        }
    }

    fn find_offset(&self, offset: i64) -> Option<Spot> {
        let last = self.figures.len() - 1;
        Some(Spot::Cell(last, *self.figures[last].plane.cells_with(offset).first()?))
    }
}
