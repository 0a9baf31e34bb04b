//! The banks in one phase. Each word that is asked of a bank is a box, and colliding ones stack up.

use super::traffic::Tile;
use crate::analysis::{BankReport, Phase};
use crate::hardware::LaneSet;
use crate::scene::geometry::Rect;
use crate::scene::palette::Ink;
use crate::scene::panel::{Axis, Block, Kind, Panel, Shape};
use crate::scene::sheet::Sheet;
use crate::scene::subject::Spot;
use crate::scene::words::{counted, joined, place};

/// The rows that the banks' numbers take: more when a tall strip is squeezed.
fn footer(ways: i64) -> i64 {
    (ways + 8) / 9
}

/// It is as tall as the access's worst phase, so that stepping moves nothing else.
pub(super) fn panel(sheet: &mut Sheet, report: &BankReport, access: usize, phase: &Phase) -> Panel {
    let (rule, total) = (&report.rules[access], report.total);
    let mut note = format!("The {} rule is {}.", report.traffic.target, rule.basis);
    if total.ways > 1 {
        note = format!(
            "{} where {} would do. {note}",
            counted(total.wavefronts, "wavefront"),
            total.ideal
        );
    }
    sheet.notes.push(note);
    let ways = report.costs[access].ways;
    let lanes = LaneSet(phase.lanes.iter().fold(0, |all, lane| all | 1 << lane.lane));
    let caption = match phase.passes {
        0 => "no lane takes part in this phase".into(),
        1 => format!("lanes {lanes} take 1 pass"),
        passes => format!("lanes {lanes} take {passes} passes"),
    };
    Panel::new(Kind::Strip, "Banks", Axis::bare(ways + footer(ways)), Axis::bare(rule.banks))
        .caption(caption)
        .label(2, 1)
}

pub(super) fn shapes(
    ways: i64,
    phase: &Phase,
    (panel, tile): (usize, &Tile),
    marked: Option<i64>,
    lit: &[i64],
) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for (bank, words) in (0..).zip(&phase.banks) {
        shapes.push(
            Block::new(Rect::cells(0, bank, ways, 1), Ink::Empty).spot(Spot::Bank(bank)).into(),
        );
        let ink = if marked == Some(bank) {
            Ink::Text
        } else if words.len() > 1 {
            Ink::Bad
        } else {
            Ink::Paper
        };
        shapes.push(
            Block::new(Rect::cells(ways, bank, footer(ways), 1), ink)
                .label(bank.to_string())
                .spot(Spot::Bank(bank))
                .into(),
        );
    }
    for pass in 0..phase.passes {
        let words: Vec<_> = phase.banks.iter().map(|words| words.get(pass as usize)).collect();
        let mut bank = 0;
        // A lane's vector lies on neighbouring banks, and is one box.
        for run in words.chunk_by(|a, b| a.map(|word| word.lanes) == b.map(|word| word.lanes)) {
            let area = Rect::cells(ways - 1 - pass, bank, 1, run.len() as i64);
            bank += run.len() as i64;
            let lanes: Vec<_> = phase
                .lanes
                .iter()
                .filter(|lane| run[0].is_some_and(|word| word.lanes.contains(lane.lane)))
                .collect();
            let Some(first) = lanes.first() else { continue };
            let thread = first.owner.thread;
            let threads = joined(lanes.iter().map(|lane| format!("T{}", lane.owner.thread)), " ");
            let more = if lanes.len() > 1 { "+" } else { "" };
            let border =
                lanes.iter().any(|lane| lit.contains(&lane.owner.thread)).then_some(Ink::Text);
            let mut block = Block::new(area, tile.grid.ink(first.owner)).border(border);
            block.labels = vec![
                format!("{threads} {}", place(&first.coordinate)),
                threads,
                format!("{thread}{more}"),
            ];
            block.spot = tile.grid.cell(first.owner).map(|cell| Spot::Cell(panel, cell));
            shapes.push(block.into());
        }
    }
    shapes.extend(
        marked.map(|bank| Shape::outline(Rect::cells(0, bank, ways + footer(ways), 1), Ink::Text)),
    );
    shapes
}
