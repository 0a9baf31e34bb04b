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
        let paints: Vec<Paint> =
            cells().map(self.scene.subject.painter(index, self.selected)).collect();
        let area = Rect {
            at: first.map(|x| x as f64),
            size: both(|d| counts[d] as f64 * strides[d] as f64),
        };
        let colors = paints.iter().map(|&paint| pen.fill(paint)).collect();
        pen.commands.push(Command::Clip(placed.rect));
        pen.commands.push(Command::Cells {
            rect: placed.pixels(area),
            columns: counts[0] as usize,
            colors,
        });

        let rects = || {
            cells()
                .zip(&paints)
                .map(|(c, &paint)| (c, placed.pixels(Rect::cells(c[0], c[1], 1, 1)), paint))
        };
        let exact = strides == [1, 1];
        if exact && placed.cell[0].min(placed.cell[1]) >= 7.0 {
            draw_corners(pen, &mut rects().map(|(_, rect, paint)| (rect, paint)));
        }
        draw_lines(pen, panel, placed);
        if let Some((detail, size)) = panel.label_for(placed.cell).filter(|_| exact && labelled) {
            // Labels of one colour go together, since changing colour is what costs.
            let mut colors: Vec<Color> = Vec::new();
            for color in paints.iter().map(|&paint| pen.writing(paint)) {
                if !colors.contains(&color) {
                    colors.push(color);
                }
            }
            for color in colors {
                for (cell, rect, paint) in rects() {
                    if pen.writing(paint) == color {
                        pen.label(
                            rect.center(),
                            &self.scene.subject.label(index, cell, detail),
                            color,
                            size,
                        );
                    }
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
        let (side, [x, y]) = ((rect.size[0].min(rect.size[1]) * 0.36).min(11.0), rect.end());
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
        (paper, if roomy { 1.0 } else { 0.5 }, 5.0),
        (text.toward(paper, 45), 1.0, 12.0),
        (text.toward(paper, 12), if roomy { 1.5 } else { 1.0 }, 12.0),
        (text, if roomy { 3.0 } else { 2.0 }, 16.0),
    ];
    for (weight, (color, width, closest)) in pens.into_iter().enumerate() {
        let mut segments = Vec::new();
        for d in 0..2 {
            let visible = placed.visible(panel, d);
            let periods = panel.axes[d]
                .breaks
                .iter()
                .chain(&[(1, 0)])
                .filter(|line| usize::from(line.1) == weight);
            for &(period, _) in periods.filter(|line| line.0 as f64 * placed.cell[d] >= closest) {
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
