//! The visible cells of a grid: fills, lines and labels.

use super::{Command, Pen};
use crate::scene::arrange::Placed;
use crate::scene::frame::Frame;
use crate::scene::geometry::{Point, Rect, both};
use crate::scene::palette::{Color, Ink};
use crate::scene::panel::{Paint, Panel};

impl Pen {
    pub(in crate::scene) fn fill(&self, paint: Paint) -> Color {
        if paint.faded { self.palette.faded(paint.ink) } else { self.palette.color(paint.ink) }
    }

    /// The colour of text on a fill.
    pub(in crate::scene) fn writing(&self, paint: Paint) -> Color {
        if paint.faded { self.palette.color(Ink::Muted) } else { self.fill(paint).contrast() }
    }
}

impl Frame<'_> {
    /// Draws a grid from at most `samples` of its cells, and at most one a pixel.
    pub(super) fn draw_cells(&self, pen: &mut Pen, index: usize, samples: usize, labelled: bool) {
        let (panel, placed) = (&self.scene.sheet.panels[index], &self.placed[index]);
        let visible = both(|d| placed.visible(panel, d));
        let shown = both(|d| visible[d].end - visible[d].start);
        let strides = strides(shown, placed.rect.size, samples);
        // Samples stay on the same cells while the grid is dragged, so that it does not shimmer.
        let first = both(|d| visible[d].start / strides[d] * strides[d]);
        let counts = both(|d| (visible[d].end - first[d] - 1) / strides[d] + 1);
        let cells = || {
            let row = move |y| {
                (0..counts[0]).map(move |x| [first[1] + y * strides[1], first[0] + x * strides[0]])
            };
            (0..counts[1]).flat_map(row)
        };
        let exact = strides == [1, 1];
        let has_corners = exact && placed.cell[0].min(placed.cell[1]) >= 7.0;
        let label = panel.label_for(placed.cell).filter(|_| exact && labelled);
        let painter = self.scene.subject.painter(index, self.selected);
        // Small cells are many, and need nothing but their colours.
        let (mut colors, mut paints) =
            (Vec::with_capacity((counts[0] * counts[1]) as usize), Vec::new());
        for y in 0..counts[1] {
            for x in 0..counts[0] {
                let paint = painter([first[1] + y * strides[1], first[0] + x * strides[0]]);
                colors.push(pen.fill(paint));
                if has_corners || label.is_some() {
                    paints.push(paint);
                }
            }
        }
        let area = Rect {
            at: first.map(|x| x as f64),
            size: both(|d| counts[d] as f64 * strides[d] as f64),
        };

        pen.commands.push(Command::Clip(placed.rect));
        pen.commands.push(Command::Cells {
            rect: placed.pixels(area),
            columns: counts[0] as usize,
            colors,
        });

        if has_corners {
            let rect = |[row, column]: [i64; 2]| placed.pixels(Rect::cells(row, column, 1, 1));
            // A run has one corner, in its last cell.
            let ends = |cell: &[i64; 2]| (0..2).all(|d| (cell[1 - d] + 1) % panel.run[d] == 0);
            let corners = cells().zip(paints.iter().copied()).filter(|(cell, _)| ends(cell));
            draw_corners(pen, &mut corners.map(|(cell, paint)| (rect(cell), paint)));
        }
        draw_lines(pen, panel, placed);
        if let Some((detail, size)) = label {
            let run = panel.labelled(detail);
            let mut labels = Vec::new();
            for (cell, paint) in cells().zip(paints.iter().copied()) {
                // A run is labelled from its first cell in sight, if it is all of one colour.
                let at = [cell[1], cell[0]];
                if (0..2).any(|d| at[d] % run[d] != 0 && at[d] != first[d]) {
                    continue;
                }
                let last = both(|d| (at[d] / run[d] * run[d] + run[d]).min(visible[d].end) - 1);
                if paints[((last[1] - first[1]) * counts[0] + last[0] - first[0]) as usize].ink
                    != paint.ink
                {
                    continue;
                }
                let text = match paint.thread {
                    Some(thread) if detail < panel.run_labels => {
                        format!("{}{thread}", ["", "T"][detail.min(1)])
                    }
                    _ => self.scene.subject.label(index, cell, detail),
                };
                let area =
                    Rect::cells(at[1] / run[1] * run[1], at[0] / run[0] * run[0], run[1], run[0]);
                labels.push((pen.writing(paint), placed.pixels(area).center(), text));
            }
            // Labels of one colour go together, since changing colour is what costs.
            while let Some(&(color, ..)) = labels.first() {
                for (_, at, text) in labels.extract_if(.., |label| label.0 == color) {
                    pen.label(at, &text, color, size);
                }
            }
        }
        pen.commands.push(Command::Unclip);
        pen.commands.push(Command::Stroke {
            rect: placed.rect,
            radius: 0.0,
            color: pen.palette.color(Ink::Muted),
            width: 1.0,
        });
    }
}

/// How far apart the sampled columns and rows are. An odd distance meets every residue of a power of two.
fn strides(shown: [i64; 2], pixels: Point, samples: usize) -> [i64; 2] {
    let mut counts = both(|d| (shown[d] as f64).min(pixels[d].ceil()));
    let excess = counts[0] * counts[1] / samples as f64;
    if excess > 1.0 {
        let side = (samples as f64).sqrt();
        let short = usize::from(counts[1] < counts[0]);
        counts[short] = counts[short].min(side);
        counts[1 - short] = samples as f64 / counts[short];
    }
    both(|d| (shown[d] as f64 / counts[d]).ceil() as i64 | 1)
}

fn draw_corners(pen: &mut Pen, cells: &mut dyn Iterator<Item = (Rect, Paint)>) {
    let mut groups: Vec<(Color, Vec<[Point; 3]>)> = Vec::new();
    for (rect, paint) in cells {
        let Some(ink) = paint.corner else { continue };
        let color = pen.fill(Paint { ink, ..paint });
        let (side, [x, y]) = ((rect.size[0].min(rect.size[1]) * 0.4).min(10.0), rect.end());
        let triangle = [[x, y], [x - side, y], [x, y - side]];
        match groups.iter_mut().find(|group| group.0 == color) {
            Some(group) => group.1.push(triangle),
            None => groups.push((color, vec![triangle])),
        }
    }
    pen.commands
        .extend(groups.into_iter().map(|(color, corners)| Command::Triangles { corners, color }));
}

/// Hairlines between cells and heavier lines between nested modes, where they are far enough apart to be told.
fn draw_lines(pen: &mut Pen, panel: &Panel, placed: &Placed) {
    let paper = pen.palette.color(Ink::Paper);
    let text = pen.palette.color(Ink::Text);
    let roomy = placed.cell[0].min(placed.cell[1]) >= 14.0;
    let pens = [
        (paper, if roomy { 0.4 } else { 0.25 }, 7.0),
        (paper, if roomy || panel.run != [1, 1] { 1.0 } else { 0.5 }, 5.0),
        (text.toward(paper, 45), 1.0, 12.0),
        (text.toward(paper, 12), if roomy { 1.5 } else { 1.0 }, 12.0),
        (text, if roomy { 3.0 } else { 2.0 }, 16.0),
    ];
    for (level, (color, width, closest)) in (0..).zip(pens) {
        let mut segments = Vec::new();
        for d in 0..2 {
            let visible = placed.visible(panel, d);
            let breaks = panel.axes[d].breaks.iter().map(|&(period, weight)| (period, weight + 1));
            let within = (panel.run[d] > 1).then_some((1, 0));
            let periods =
                breaks.chain([(panel.run[d], 1)]).chain(within).filter(|line| line.1 == level);
            for (period, _) in periods.filter(|line| line.0 as f64 * placed.cell[d] >= closest) {
                for run in visible.start / period + 1..=(visible.end - 1) / period {
                    let mut ends = [placed.rect.at, placed.rect.end()];
                    let across = placed.pixel([(run * period) as f64; 2])[d];
                    (ends[0][d], ends[1][d]) = (across, across);
                    segments.push(ends);
                }
            }
        }
        pen.lines(segments, color, width);
    }
}
