//! A report's chart, as SVG.
//!
//! Every chart has one coordinate type, with logarithms taken beforehand, so that plotters is
//! compiled once. None has a legend, for which plotters measures text in a way that the content
//! security policy forbids.

use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tilescope_gpu::{Record, Report, Roof, Study, figure};

const WIDTH: u32 = 460;
const HEIGHT: u32 = 250;
const MOST_BARS: usize = 7;

type Point = (f64, f64);

/// `None` while there is no time to show.
pub fn chart(report: &Report, dark: bool) -> Option<String> {
    let mut timed: Vec<(&Record, f64)> =
        report.records.iter().filter_map(|record| Some((record, record.rate()?))).collect();
    let first = timed.first()?.0;
    let palette = if dark { Palette::DARK } else { Palette::LIGHT };
    let mut svg = String::new();
    let height = if matches!(report.study, Study::Sweep | Study::Roofline) {
        HEIGHT
    } else {
        56 + 36 * timed.len().min(MOST_BARS) as u32
    };
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    let sheet = Sheet { area, palette };
    match (report.study, report.roof) {
        (Study::Sweep, _) => sheet.sweep(&timed),
        (Study::Roofline, roof) => sheet.roofline(first, roof?),
        (study, _) => {
            if matches!(study, Study::Tune { .. }) {
                timed[1..].sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            }
            sheet.bars(&timed[..timed.len().min(MOST_BARS)], study == Study::Variants)
        }
    }?;
    sheet.area.present().ok()?;
    drop(sheet);
    Some(svg)
}

#[derive(Clone, Copy)]
struct Palette {
    text: RGBColor,
    line: RGBColor,
    accent: RGBColor,
    other: RGBColor,
}

impl Palette {
    const LIGHT: Self = Self {
        text: RGBColor(89, 98, 111),
        line: RGBColor(217, 221, 227),
        accent: RGBColor(31, 95, 207),
        other: RGBColor(150, 176, 222),
    };
    const DARK: Self = Self {
        text: RGBColor(155, 165, 180),
        line: RGBColor(51, 58, 70),
        accent: RGBColor(125, 176, 255),
        other: RGBColor(70, 98, 143),
    };
}

struct Sheet<'s> {
    area: DrawingArea<SVGBackend<'s>, plotters::coord::Shift>,
    palette: Palette,
}

/// One axis: its range, its title, and the label of a tick. Without a title it has no ticks.
struct Scale<'s>(Range<f64>, &'s str, &'s dyn Fn(&f64) -> String);

type Plot<'s> = DrawingArea<SVGBackend<'s>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

impl<'s> Sheet<'s> {
    fn font(&self) -> TextStyle<'static> {
        ("sans-serif", 15).into_font().color(&self.palette.text)
    }

    fn axes(&self, x: Scale, y: Scale) -> Option<Plot<'s>> {
        let ticks = if y.1.is_empty() { 0 } else { 5 };
        let mut chart = (ChartBuilder::on(&self.area).margin(8).margin_right(20))
            .x_label_area_size(38)
            .y_label_area_size(if ticks == 0 { 1 } else { 58 })
            .build_cartesian_2d(x.0, y.0)
            .ok()?;
        (chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(self.palette.line)
            .axis_style(self.palette.line))
        .label_style(self.font())
        .x_labels(7)
        .y_labels(ticks)
        .x_desc(x.1)
        .y_desc(y.1)
        .x_label_formatter(x.2)
        .y_label_formatter(y.2)
        .draw()
        .ok()?;
        Some(chart.plotting_area().clone())
    }

    fn label(&self, plot: &Plot, text: String, at: Point, side: HPos) -> Option<()> {
        let (x, y) = plot.map_coordinate(&at);
        let (x, y) = if matches!(side, HPos::Left) { (x + 4, y - 3) } else { (x, y - 7) };
        self.area.draw_text(&text, &self.font().pos(Pos::new(side, VPos::Bottom)), (x, y)).ok()
    }

    fn dot(&self, plot: &Plot, at: Point) -> Option<()> {
        plot.draw(&Circle::new(at, 4, self.palette.accent.filled())).ok()
    }

    fn line(&self, plot: &Plot, points: Vec<Point>, colour: RGBColor) -> Option<()> {
        plot.draw(&PathElement::new(points, colour.stroke_width(2))).ok()
    }

    /// A bar for each kernel, the fastest in the accent colour, with a whisker for its spread.
    fn bars(&self, timed: &[(&Record, f64)], conflicts: bool) -> Option<()> {
        let (best, rows) =
            (timed.iter().map(|(_, rate)| *rate).fold(0.0, f64::max), timed.len() as f64);
        let plot = self
            .axes(Scale(0.0..1.15 * best, timed[0].0.unit(), &tick), Scale(0.0..rows, "", &tick))?;
        for (row, &(record, rate)) in timed.iter().enumerate() {
            let (low, timing) = (rows - row as f64 - 0.9, record.timing?);
            let colour = if rate == best { self.palette.accent } else { self.palette.other };
            plot.draw(&Rectangle::new([(0.0, low), (rate, low + 0.4)], colour.filled())).ok()?;
            let spread = [timing.max_ms, timing.min_ms]
                .map(|ms| ((rate * timing.median_ms / ms).min(1.15 * best), low + 0.2));
            self.line(&plot, spread.into(), self.palette.text)?;
            let detail = if conflicts { record.conflicts() } else { record.tiling.clone() };
            self.label(&plot, format!("{}: {detail}", record.label), (0.0, low + 0.4), HPos::Left)?;
        }
        Some(())
    }

    fn sweep(&self, timed: &[(&Record, f64)]) -> Option<()> {
        let best = timed.iter().map(|(_, rate)| *rate).fold(0.0, f64::max);
        let longest = |x: &f64| {
            let record = timed.get(*x as usize).filter(|_| x.fract() == 0.0 && *x >= 0.0);
            record
                .and_then(|(record, _)| record.shape.iter().max())
                .map_or_else(String::new, i64::to_string)
        };
        let x = Scale(-0.4..timed.len() as f64 - 0.6, "longest extent", &longest);
        let plot = self.axes(x, Scale(0.0..1.2 * best, timed[0].0.unit(), &tick))?;
        let points: Vec<Point> =
            timed.iter().enumerate().map(|(i, &(_, rate))| (i as f64, rate)).collect();
        self.line(&plot, points.clone(), self.palette.accent)?;
        points.into_iter().try_for_each(|at| {
            self.dot(&plot, at).and(self.label(&plot, figure(at.1), at, HPos::Center))
        })
    }

    /// A copy does no arithmetic, so its roof is the bandwidth alone.
    fn roofline(&self, record: &Record, roof: Roof) -> Option<()> {
        let rate = record.rate()?;
        if record.flops == 0.0 {
            let ceiling = Record {
                label: "the roof".into(),
                tiling: "a plain copy".into(),
                ..record.clone()
            };
            let timing = record.timing.map(|timing| tilescope_gpu::Timing {
                min_ms: timing.median_ms,
                max_ms: timing.median_ms,
                ..timing
            });
            return self.bars(&[(record, rate), (&Record { timing, ..ceiling }, roof.gbps)], false);
        }
        let (bandwidth, peak) = (roof.gbps.log10(), roof.gflops.log10());
        let (ridge, kernel) =
            (peak - bandwidth, ((record.flops / record.bytes).log10(), rate.log10()));
        let (left, right) = (ridge.min(kernel.0) - 1.2, ridge.max(kernel.0) + 0.8);
        let power = |exponent: &f64| tick(&10_f64.powf(*exponent));
        let y = Scale(
            (left + bandwidth).min(kernel.1 - 0.3)..peak.max(kernel.1) + 0.4,
            "GFLOP/s",
            &power,
        );
        let plot = self.axes(Scale(left..right, "FLOP per byte", &power), y)?;
        self.line(
            &plot,
            vec![(left, left + bandwidth), (ridge, peak), (right, peak)],
            self.palette.text,
        )?;
        self.label(
            &plot,
            format!("{} GB/s", figure(roof.gbps)),
            (left + 0.45, left + bandwidth + 0.1),
            HPos::Left,
        )?;
        self.label(&plot, format!("{} GFLOP/s", figure(roof.gflops)), (ridge, peak), HPos::Left)?;
        self.dot(&plot, kernel)?;
        let share = 100.0 * rate / roof.gflops.min(roof.gbps * record.flops / record.bytes);
        self.label(&plot, format!("{share:.0}% of the roof"), kernel, HPos::Center)
    }
}

fn tick(number: &f64) -> String {
    let text = figure(*number);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}
