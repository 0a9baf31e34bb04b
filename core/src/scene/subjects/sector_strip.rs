//! The sectors or cache lines that one instruction touches, with the bytes that its lanes use.

use super::traffic::Tile;
use crate::analysis::Lane;
use crate::hardware::Target;
use crate::scene::geometry::Rect;
use crate::scene::palette::Ink;
use crate::scene::panel::{Axis, Block, Kind, Panel, Shape};
use crate::scene::subject::Spot;
use crate::scene::words::counted;

/// The units in one row of the strip.
const ROW: usize = 8;
/// The share of its place that a unit fills; the rest sets it apart from the next.
const FILL: f64 = 0.94;

fn touched(lanes: &[Lane], bytes: i64) -> Vec<i64> {
    let mut units: Vec<_> = lanes.iter().flat_map(|lane| lane.units(bytes)).collect();
    units.sort_unstable();
    units.dedup();
    units
}

pub(super) fn panel(target: Target, lanes: &[Lane]) -> Panel {
    let (noun, bytes) = target.memory_unit();
    let count = touched(lanes, bytes).len();
    let mut starts: Vec<_> = lanes.iter().map(|lane| (lane.bit, lane.bits)).collect();
    starts.sort_unstable();
    starts.dedup();
    let used = starts.iter().map(|start| start.1).sum::<i64>() / 8;
    let caption =
        format!("this instruction uses {used} bytes in {} of {bytes}", counted(count as i64, noun));
    let (rows, columns) = (count.div_ceil(ROW) as i64, count.min(ROW) as i64);
    Panel::new(Kind::Strip, "Memory", Axis::bare(rows), Axis::bare(columns))
        .caption(caption)
        .label(14, 1)
}

pub(super) fn shapes(
    target: Target,
    lanes: &[Lane],
    (panel, tile): (usize, &Tile),
    lit: &[i64],
) -> Vec<Shape> {
    let bytes = target.memory_unit().1;
    let mut shapes = Vec::new();
    for (position, unit) in touched(lanes, bytes).into_iter().enumerate() {
        let (x, y) = ((position % ROW) as f64, (position / ROW) as f64);
        let across = |bit: i64| {
            x + FILL * (bit - unit * 8 * bytes).clamp(0, 8 * bytes) as f64 / (8 * bytes) as f64
        };
        shapes.push(
            Block::new(Rect::new(x, y, FILL, 1.0), Ink::Empty).border(Some(Ink::Rule)).into(),
        );
        for lane in lanes.iter().filter(|lane| lane.units(bytes).contains(&unit)) {
            let (left, right, thread) =
                (across(lane.bit), across(lane.bit + lane.bits), lane.owner.thread);
            let mut block =
                Block::new(Rect::new(left, y, right - left, 1.0), tile.grid.ink(lane.owner));
            block.spot = tile.grid.cell(lane.owner).map(|cell| Spot::Cell(panel, cell));
            let block = block.border(lit.contains(&thread).then_some(Ink::Text));
            shapes.push(block.label(format!("T{thread}")).label(thread.to_string()).into());
        }
    }
    shapes
}
