//! The strip that shows one thread's values in the order of its registers.

use super::geometry::Rect;
use super::holders::Holders;
use super::palette::Ink;
use super::panel::{Axis, Block, Kind, Panel, Shape};
use super::subject::Spot;
use super::words::place;
use crate::partition::Owner;

/// The most values in the strip. Of more, it shows those around the one in focus.
const WIDTH: i64 = 16;

/// A strip that can show the values of any of `grids`.
pub(super) fn panel(grids: &[&Holders]) -> Panel {
    let values = grids.iter().map(|grid| grid.map.values().min(WIDTH)).max().unwrap_or(1);
    let widest = grids.iter().map(|grid| place(grid.map.shape()).len()).max().unwrap_or(0);
    Panel::new(Kind::Strip, "Registers", Axis::bare(1), Axis::bare(values)).label(widest.max(5), 2)
}

/// What the strip shows.
pub(super) struct Registers<'a> {
    pub grid: &'a Holders,
    /// The panel whose cells the boxes stand for.
    pub panel: usize,
    pub thread: i64,
    /// The cell in focus.
    pub cell: Option<[i64; 2]>,
}

impl Registers<'_> {
    fn marked(&self) -> Option<i64> {
        let owners = self.grid.owners(self.cell?);
        owners.iter().find(|owner| owner.thread == self.thread).map(|owner| owner.value)
    }

    fn values(&self) -> std::ops::Range<i64> {
        let first = self.marked().unwrap_or(0) / WIDTH * WIDTH;
        first..self.grid.map.values().min(first + WIDTH)
    }

    pub fn caption(&self) -> String {
        let (thread, all, shown) = (self.thread, self.grid.map.values(), self.values());
        match all {
            _ if self.grid.is_common() => "none: the instruction reads it from memory".into(),
            ..=WIDTH => format!("of T{thread}"),
            _ => format!("of T{thread}: V{}–{} of {all}", shown.start, shown.end - 1),
        }
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let (grid, marked) = (self.grid, self.marked());
        let mut shapes = Vec::new();
        for (column, value) in (0..).zip(self.values()).filter(|_| !grid.is_common()) {
            let (owner, area) =
                (Owner { thread: self.thread, value }, Rect::cells(0, column, 1, 1));
            let Some(coordinate) = grid.map.coordinate(owner) else { continue };
            let block = match grid.cell(owner) {
                Some(cell) => Block::new(area, grid.ink(owner)).spot(Spot::Cell(self.panel, cell)),
                None => Block::new(area, Ink::Empty).border(Some(Ink::Bad)),
            };
            let border = if marked == Some(value) { Some(Ink::Text) } else { block.border };
            let (name, at) = (format!("V{value}"), place(&coordinate));
            let block = block.border(border).label(format!("{name}\n{at}")).label(name);
            shapes.push(block.label(value.to_string()).into());
        }
        shapes
    }
}
