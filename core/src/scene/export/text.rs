//! A scene for a terminal: each panel in turn, on a sheet of characters.

use std::fmt::Write;

use crate::scene::draw::Pen;
use crate::scene::frame::Frame;
use crate::scene::geometry::{Point, both};
use crate::scene::palette::{Ink, Theme};
use crate::scene::panel::{Kind, LabelSize, Paint, Panel, Shape};
use crate::scene::subject::Focus;

/// The most columns and rows of one grid, when a window shows more than the format takes.
const CORNER: i64 = 64;
/// The widest diagram, in characters.
const WIDEST: f64 = 240.0;

type Glyph = (char, Option<Paint>);

#[derive(Default)]
struct Page(Vec<Vec<Glyph>>);

impl Page {
    /// Writes over what is there, and keeps its fill unless given one.
    fn put(&mut self, [x, y]: [usize; 2], text: &str, paint: Option<Paint>) {
        self.0.resize(self.0.len().max(y + 1), Vec::new());
        let line = &mut self.0[y];
        line.resize(line.len().max(x + text.chars().count()), (' ', None));
        for (glyph, character) in line[x..].iter_mut().zip(text.chars()) {
            *glyph =
                (if character.is_control() { '\u{fffd}' } else { character }, paint.or(glyph.1));
        }
    }

    fn line(&mut self, text: &str) {
        self.put([0, self.0.len()], text, None);
    }

    fn finish(self, theme: Option<Theme>) -> String {
        let (mut out, pen) = (String::new(), theme.map(Pen::new));
        for line in self.0 {
            for run in line.chunk_by(|a, b| a.1 == b.1) {
                let text: String = run.iter().map(|glyph| glyph.0).collect();
                match pen.as_ref().zip(run[0].1) {
                    Some((pen, paint)) => {
                        let ([r, g, b], [x, y, z]) = (pen.fill(paint).0, pen.writing(paint).0);
                        _ = write!(out, "\x1b[48;2;{r};{g};{b};38;2;{x};{y};{z}m{text}\x1b[0m");
                    }
                    None => out += &text,
                }
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
        out
    }
}

pub(super) fn write(frame: &Frame, theme: Option<Theme>) -> String {
    let (scene, mut page) = (frame.scene, Page::default());
    page.line(scene.sentence());
    scene.notes().iter().chain(&scene.stand_in_note()).for_each(|note| page.line(note));
    let focus = Focus { selected: frame.selected, hovered: None };
    for (index, panel) in scene.sheet.panels.iter().enumerate() {
        let caption = scene.subject.caption(index, focus);
        page.line("");
        page.line(&format!("{}  {}", panel.name, caption.as_ref().unwrap_or(&panel.caption)));
        match panel.kind {
            Kind::Grid => grid(&mut page, frame, index),
            _ => shapes(&mut page, panel, &scene.subject.shapes(index, focus), theme.is_some()),
        }
    }
    if let Some(spot) = frame.selected {
        page.line("");
        page.line(&scene.describe(spot).sentence());
    }
    page.finish(theme)
}

fn grid(page: &mut Page, frame: &Frame, index: usize) {
    let (scene, panel) = (frame.scene, &frame.scene.sheet.panels[index]);
    let mut visible = both(|d| frame.placed[index].visible(panel, d));
    let cells: f64 = visible.iter().map(|range| (range.end - range.start) as f64).product();
    if cells > (super::Format::Text { color: false }).max_cells() as f64 {
        visible.iter_mut().for_each(|range| range.end = range.end.min(range.start + CORNER));
        page.line(&format!("(only the first {CORNER} rows and columns in sight)"));
    }
    let [columns, rows] = visible;
    let detail = panel.labels.len().saturating_sub(1);
    let label = |row, column| {
        scene.subject.label(index, [row, column], detail).replace(' ', ",").replace('\n', " ")
    };
    let labels: Vec<Vec<_>> = rows
        .clone()
        .map(|row| columns.clone().map(|column| label(row, column)).collect())
        .collect();
    let tick = |d: usize, at: i64| {
        let parts = panel.axes[d]
            .tiers
            .iter()
            .map(|tier| (at / tier.period % tier.count).saturating_mul(tier.step));
        crate::scene::words::joined(parts, ",")
    };
    let widest = |texts: &mut dyn Iterator<Item = usize>| texts.max().unwrap_or(0);
    let ticks = &mut columns.clone().map(|column| tick(0, column).len());
    let width =
        widest(&mut labels.iter().flatten().map(|label| label.chars().count()).chain(ticks));
    let indent = widest(&mut rows.clone().map(|row| tick(1, row).len())) + 1;
    let starts = |d: usize, at: i64| {
        panel.axes[d].breaks.iter().any(|&(period, weight)| weight > 1 && at % period == 0)
    };
    let ruled = |column: i64| column == columns.start || starts(0, column);

    let mut header = " ".repeat(indent);
    let mut rule = header.clone();
    for column in columns.clone() {
        _ = write!(header, "{} {:>width$} ", if ruled(column) { " " } else { "" }, tick(0, column));
        rule += &format!("{}{}", if ruled(column) { "+" } else { "" }, "-".repeat(width + 2));
    }
    rule.push('+');
    page.line(&header);
    let painter = scene.subject.painter(index, frame.selected);
    for (row, labels) in rows.clone().zip(labels) {
        if row == rows.start || starts(1, row) {
            page.line(&rule);
        }
        page.line(&format!("{:>1$} ", tick(1, row), indent - 1));
        let y = page.0.len() - 1;
        for (column, label) in columns.clone().zip(labels) {
            page.put([page.0[y].len(), y], if ruled(column) { "|" } else { "" }, None);
            page.put(
                [page.0[y].len(), y],
                &format!(" {label:>width$} "),
                Some(painter([row, column])),
            );
        }
        page.put([page.0[y].len(), y], "|", None);
    }
    page.line(&rule);
}

fn shapes(page: &mut Page, panel: &Panel, shapes: &[Shape], colored: bool) {
    let scale = match (panel.kind, panel.labels.first()) {
        (Kind::Strip, Some(label)) => [label.characters as f64 + 2.0, label.lines as f64],
        (Kind::Strip, None) => [4.0, 1.0],
        _ => {
            [(WIDEST / panel.extent(0)).min(1.0 / 6.0), (WIDEST / panel.extent(1)).min(1.0 / 12.0)]
        }
    };
    let top = page.0.len();
    let place = |point: Point| {
        both(|d| (point[d].clamp(0.0, panel.extent(d)) * scale[d]).round() as usize + [0, top][d])
    };
    let centered = |page: &mut Page, [x, y]: [usize; 2], text: &str| {
        page.put([x.saturating_sub(text.chars().count().div_ceil(2)), y], text, None);
    };
    for shape in shapes {
        match shape {
            Shape::Block(block) => {
                let ([left, top], [right, bottom]) =
                    (place(block.area.at), place(block.area.end()));
                let (width, height) = ((right - left).max(1), (bottom - top).max(1));
                let plain = colored
                    || width < 3
                    || matches!(block.paint.ink, Ink::Empty | Ink::Paper) && block.border.is_none();
                let fill =
                    if plain { " ".repeat(width) } else { format!("[{}]", " ".repeat(width - 2)) };
                (top..top + height).for_each(|y| page.put([left, y], &fill, Some(block.paint)));
                let fits = |size: LabelSize| size.characters + 2 <= width && size.lines <= height;
                let label = block
                    .labels
                    .iter()
                    .find(|label| fits(LabelSize::of(label)))
                    .map_or("", String::as_str);
                for (y, line) in
                    (top + (height - label.lines().count().max(1)) / 2..).zip(label.lines())
                {
                    centered(page, [left + width.div_ceil(2), y], line);
                }
            }
            Shape::Text { at, text, .. } => {
                centered(page, place([at[0], at[1] - 0.5 / scale[1]]), text)
            }
            Shape::Arrow { points, .. } => {
                let mut head = None;
                for pair in points.windows(2) {
                    let (from, to) = (place(pair[0]), place(pair[1]));
                    let by = both(|d| to[d] as f64 - from[d] as f64);
                    let d = usize::from(by[1].abs() > by[0].abs());
                    for step in 0..by[d].abs() as usize {
                        let at = both(|e| {
                            (from[e] as f64 + by[e] * step as f64 / by[d].abs()).round() as usize
                        });
                        page.put(at, ["-", "|"][d], None);
                        head = Some((at, [["<", ">"], ["^", "v"]][d][usize::from(by[d] > 0.0)]));
                    }
                }
                head.inspect(|&(at, head)| page.put(at, head, None));
            }
            Shape::Outline { .. } => {}
        }
    }
}
