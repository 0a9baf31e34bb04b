//! The strip that shows one thread's values in the order of its registers.

use super::geometry::Rect;
use super::holders::Holders;
use super::palette::Ink;
use super::panel::{Axis, Block, Kind, Panel, Shape};
use super::subject::Spot;
use super::words::{joined, place};
use crate::partition::Owner;

/// The most values in a row. Of more, the row shows those around the one in focus.
const WIDTH: i64 = 16;

/// A row for each of `grids`, after a column for their names if there are several.
pub(super) fn panel(grids: &[&Holders]) -> Panel {
    let values = grids.iter().map(|grid| grid.map.values().min(WIDTH)).max().unwrap_or(1);
    let widest = grids.iter().map(|grid| place(grid.map.shape()).len()).max().unwrap_or(0);
    let columns = Axis::bare(values + i64::from(grids.len() > 1));
    Panel::new(Kind::Strip, "Registers", Axis::bare(grids.len() as i64), columns)
        .label(widest.max(5), 2)
}

pub(super) fn caption(thread: i64, grids: &[&Holders]) -> String {
    let values = grids.iter().map(|grid| grid.map.values());
    let more = values.clone().any(|values| values > WIDTH);
    format!(
        "of T{thread}{}",
        if more { format!(", {WIDTH} of {} values", joined(values, ", ")) } else { String::new() }
    )
}

/// One row of the strip.
pub(super) struct Row<'a> {
    pub grid: &'a Holders,
    /// The panel of `grid`, whose cells the boxes stand for.
    pub panel: usize,
    pub row: i64,
    pub name: Option<String>,
}

impl Row<'_> {
    /// A thread's values, with the one that lies in `cell` marked.
    pub fn shapes(&self, thread: i64, cell: Option<[i64; 2]>) -> Vec<Shape> {
        let (grid, indent) = (self.grid, i64::from(self.name.is_some()));
        let owners = cell.map(|cell| grid.owners(cell)).unwrap_or_default();
        let marked = owners.iter().find(|owner| owner.thread == thread).map(|owner| owner.value);
        let first = marked.unwrap_or(0) / WIDTH * WIDTH;
        let mut shapes = Vec::new();
        if let Some(name) = &self.name {
            shapes.push(Shape::Text {
                at: [0.5, self.row as f64 + 0.5],
                text: name.clone(),
                ink: Ink::Text,
            });
        }
        for value in first..grid.map.values().min(first + WIDTH) {
            let (owner, area) =
                (Owner { thread, value }, Rect::cells(self.row, indent + value - first, 1, 1));
            let Some(coordinate) = grid.map.coordinate(owner) else { continue };
            let block = match grid.cell(owner) {
                Some(cell) => Block::new(area, grid.ink(owner)).spot(Spot::Cell(self.panel, cell)),
                None => Block::new(area, Ink::Empty).border(Some(Ink::Bad)),
            };
            let border = if marked == Some(value) { Some(Ink::Text) } else { block.border };
            let (name, at) = (format!("V{value}"), place(&coordinate));
            shapes.push(
                block.border(border).label(format!("{name}\n{at}")).label(at).label(name).into(),
            );
        }
        shapes
    }
}
