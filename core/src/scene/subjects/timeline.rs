//! When a pipeline loads and uses its tiles, beside the same work with one stage.

use crate::dataflow::{Pipeline, Timeline};
use crate::scene::geometry::Rect;
use crate::scene::palette::Ink;
use crate::scene::panel::{Axis, Block, Kind, Paint, Panel, Shape};
use crate::scene::sheet::{Sheet, Tone};
use crate::scene::subject::{Answer, Spot};
use crate::scene::words::counted;

/// How many tiles the strip shows.
const TILES_SHOWN: i64 = 8;
/// How many tiles the totals in the sentence cover at most.
const TILES_MODELLED: i64 = 4096;
const MOST_STAGES: i64 = 8;
const LONGEST_LATENCY: i64 = 10_000;
/// The strip's columns, whatever the time that it spans.
const WIDTH: f64 = 64.0;

struct Bar {
    row: i64,
    time: std::ops::Range<i64>,
    tile: usize,
    loading: bool,
    /// Whether it belongs to the comparison with one stage.
    baseline: bool,
}

pub(super) struct Model {
    bars: Vec<Bar>,
    end: i64,
}

impl Model {
    pub fn new(sheet: &mut Sheet, pipeline: &Pipeline) -> Self {
        let load = sheet.number("load", "Load latency", 1..=LONGEST_LATENCY, 4);
        let compute = sheet.number("compute", "Compute latency", 1..=LONGEST_LATENCY, 4);
        let most = if pipeline.stage_bytes() > 0 { MOST_STAGES.max(pipeline.stages) } else { 1 };
        let stages = sheet.number("stages", "Stages", 1..=most, pipeline.stages);
        let timeline =
            |tiles: i64, stages: i64| Timeline::new(tiles as usize, stages as usize, load, compute);

        let (tiles, needed) =
            (pipeline.tiles.min(TILES_MODELLED), Timeline::stages_to_hide(load, compute));
        let (own, single) = (timeline(tiles, stages).end(), timeline(tiles, 1).end());
        let (held, work) = (counted(stages, "stage"), counted(tiles, "tile"));
        (sheet.sentence, sheet.tone) = match stages >= needed {
            _ if tiles == 1 => (
                format!("A block has one tile, so nothing overlaps its load: it takes {own}"),
                Tone::Plain,
            ),
            true => (
                format!(
                    "With {held} every load but the first is hidden: {work} take {own}, not {single}"
                ),
                Tone::Good,
            ),
            false => (
                format!(
                    "With {held} {work} take {own}, of which {} is waiting; {needed} stages would hide the loads",
                    own - tiles * compute
                ),
                Tone::Bad,
            ),
        };
        sheet.notes.push(match pipeline.stage_bytes() {
            0 => "This kernel loads straight into registers, so it has no stages in shared memory."
                .into(),
            bytes => format!(
                "Each stage costs {bytes} bytes of shared memory: {} for {held}.",
                bytes.saturating_mul(stages)
            ),
        });
        sheet.notes.push("This is a model, not a measurement: a load starts when its stage is free, and latencies are in any unit.".into());

        let (tiles, mut bars, mut rows) = (pipeline.tiles.min(TILES_SHOWN), Vec::new(), 0);
        for (stages, baseline) in
            [(stages.min(tiles), false), (1, true)].into_iter().take(1 + usize::from(stages > 1))
        {
            let Timeline { loads, computes } = timeline(tiles, stages);
            for (tile, (load, compute)) in loads.into_iter().zip(computes).enumerate() {
                bars.push(Bar {
                    row: rows + tile as i64 % stages,
                    time: load,
                    tile,
                    loading: true,
                    baseline,
                });
                bars.push(Bar {
                    row: rows + stages,
                    time: compute,
                    tile,
                    loading: false,
                    baseline,
                });
            }
            rows += stages + 1;
        }
        let faded = if stages > 1 { "; faded, the same with one stage" } else { "" };
        let caption = format!(
            "a model: a row of loads for each stage, then the {}{faded}",
            pipeline.consumer
        );
        sheet.add(
            Panel::new(Kind::Strip, "Timeline", Axis::bare(rows), Axis::bare(WIDTH as i64))
                .caption(caption)
                .label(2, 1),
        );
        Self { end: timeline(tiles, 1).end(), bars }
    }

    /// Its bars are the items from `first` on.
    pub fn shapes(&self, first: usize) -> Vec<Shape> {
        let across = |time: i64| WIDTH * time as f64 / self.end as f64;
        let shape = |(item, bar): (usize, &Bar)| {
            let area = Rect::new(
                across(bar.time.start),
                bar.row as f64,
                across(bar.time.end - bar.time.start),
                1.0,
            );
            let paint = Paint::from(Ink::member(bar.tile as i64, bar.loading.into(), 2))
                .faded(bar.baseline);
            let block = Block::new(area, paint).border(Some(Ink::Paper)).spot(Spot::Item(item));
            block.label(format!("{} {}", bar.verb(), bar.tile)).label(bar.tile.to_string()).into()
        };
        (first..).zip(&self.bars).map(shape).collect()
    }

    pub fn describe(&self, bar: usize, answer: &mut Answer) {
        let Some(bar) = self.bars.get(bar) else { return };
        answer.say(bar.verb(), format_args!("tile {}", bar.tile));
        answer.say("from", bar.time.start);
        answer.say("to", bar.time.end);
    }
}

impl Bar {
    fn verb(&self) -> &'static str {
        if self.loading { "load" } else { "use" }
    }
}
