//! The one drawing routine. It gives a list of commands, which the canvas, SVG and TikZ only replay.

mod axes;
mod cells;
mod shapes;

use super::Selection;
use super::arrange::{LEGEND, Placed};
use super::frame::Frame;
use super::geometry::{Point, Rect};
use super::palette::{Color, Ink, Palette, Theme};
use super::panel::{ADVANCE, Kind, LEADING, Panel, Shape};
use super::subject::{Focus, Spot};

/// One step of a drawing, in pixels.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Keeps what follows inside a rectangle, until `Unclip`. Clips do not nest.
    Clip(Rect),
    Unclip,
    /// Equal cells that fill a rectangle, row by row.
    Cells {
        rect: Rect,
        columns: usize,
        colors: Vec<Color>,
    },
    Fill {
        rect: Rect,
        radius: f64,
        color: Color,
    },
    Stroke {
        rect: Rect,
        radius: f64,
        color: Color,
        width: f64,
    },
    Lines {
        segments: Vec<[Point; 2]>,
        color: Color,
        width: f64,
    },
    Triangles {
        corners: Vec<[Point; 3]>,
        color: Color,
    },
    /// Lines of text, each centred vertically on its point.
    Text {
        spans: Vec<(Point, String)>,
        style: Style,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub color: Color,
    pub size: f64,
    pub face: Face,
    pub anchor: Anchor,
}

impl Style {
    /// How far below its point a line's baseline lies, so that digits look centred.
    pub fn baseline(&self) -> f64 {
        self.size * 0.35
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Mono,
    Sans,
    Bold,
}

impl Face {
    /// The CSS weight and families.
    pub fn css(self) -> (u32, &'static str) {
        let sans = "system-ui, 'Segoe UI', 'Liberation Sans', sans-serif";
        match self {
            Self::Mono => (400, "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"),
            Self::Sans => (400, sans),
            Self::Bold => (600, sans),
        }
    }
}

/// The part of a line of text that is at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, with the text turned to read upward.
    Turned,
}

/// The most cells and labels that one drawing holds. Past the first, cells are sampled; past the second, unlabelled.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub cells: usize,
    pub labels: usize,
}

impl Detail {
    pub const SCREEN: Self = Self { cells: 1 << 16, labels: 3200 };
}

pub(super) struct Pen {
    pub palette: &'static Palette,
    pub commands: Vec<Command>,
}

impl Pen {
    pub fn new(theme: Theme) -> Self {
        Self { palette: Palette::of(theme), commands: Vec::new() }
    }

    pub fn style(&self, ink: Ink, size: f64, face: Face, anchor: Anchor) -> Style {
        Style { color: self.palette.color(ink), size, face, anchor }
    }

    pub fn text(&mut self, at: Point, text: impl Into<String>, style: Style) {
        match self.commands.last_mut() {
            Some(Command::Text { spans, style: last }) if *last == style => {
                spans.push((at, text.into()))
            }
            _ => self.commands.push(Command::Text { spans: vec![(at, text.into())], style }),
        }
    }

    /// Writes the lines of a label round a point.
    fn label(&mut self, center: Point, label: &str, color: Color, size: f64) {
        let top = center[1] - (label.lines().count() as f64 - 1.0) * size * LEADING / 2.0;
        for (number, line) in label.lines().enumerate() {
            let at = [center[0], top + number as f64 * size * LEADING];
            self.text(at, line, Style { color, size, face: Face::Mono, anchor: Anchor::Middle });
        }
    }

    fn lines(&mut self, segments: Vec<[Point; 2]>, color: Color, width: f64) {
        if !segments.is_empty() {
            self.commands.push(Command::Lines { segments, color, width });
        }
    }
}

/// An estimate that errs on the wide side, since fonts differ.
fn text_width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * ADVANCE
}

impl Frame<'_> {
    /// The colour to put behind the picture.
    pub fn paper(theme: Theme) -> Color {
        Palette::of(theme).color(Ink::Paper)
    }

    /// The cells, axes and legend: all that stays the same while the pointer moves.
    pub fn base(&self, theme: Theme) -> Vec<Command> {
        let mut pen = Pen::new(theme);
        self.draw_base(&mut pen, Detail::SCREEN);
        pen.commands
    }

    /// The titles, shapes and highlights, to be drawn over [`Frame::base`].
    pub fn overlay(&self, theme: Theme, hovered: Option<&Selection>) -> Vec<Command> {
        let mut pen = Pen::new(theme);
        self.draw_overlay(&mut pen, self.scene.spot(hovered));
        pen.commands
    }

    pub(super) fn draw_base(&self, pen: &mut Pen, detail: Detail) {
        let panels = || self.scene.sheet.panels.iter().zip(&self.placed).enumerate();
        let grids = || panels().filter(|(_, (panel, _))| panel.kind == Kind::Grid);
        let shown = |(_, (panel, placed)): (usize, (&Panel, &Placed))| -> f64 {
            (0..2)
                .map(|d| placed.visible(panel, d))
                .map(|range| (range.end - range.start) as f64)
                .product()
        };
        let cells: f64 = grids().map(shown).sum();
        let labels = |grid @ (_, (panel, placed)): (usize, (&Panel, &Placed))| {
            let run = panel.labelled(panel.label_for(placed.cell)?.0);
            Some(shown(grid) / (run[0] * run[1]) as f64)
        };
        let labelled = grids().filter_map(labels).sum::<f64>() <= detail.labels as f64;
        for (index, (panel, placed)) in panels() {
            if panel.kind == Kind::Grid {
                let fair = detail.cells / grids().count();
                self.draw_cells(
                    pen,
                    index,
                    if cells <= detail.cells as f64 { detail.cells } else { fair },
                    labelled,
                );
            }
            axes::draw(pen, panel, placed);
        }
        self.draw_legend(pen);
    }

    pub(super) fn draw_overlay(&self, pen: &mut Pen, hovered: Option<Spot>) {
        let focus = Focus { selected: self.selected, hovered };
        for (index, (panel, placed)) in self.scene.sheet.panels.iter().zip(&self.placed).enumerate()
        {
            let caption = self.scene.subject.caption(index, focus);
            axes::draw_title(pen, panel, placed, caption.as_ref().unwrap_or(&panel.caption));
            let mut shapes = self.scene.subject.shapes(index, focus);
            for spot in [focus.selected, focus.hovered] {
                if let Some(Spot::Cell(owner, cell)) = spot
                    && owner == index
                {
                    shapes.push(Shape::ring(cell, true));
                }
            }
            shapes::draw(pen, panel.kind, placed, &shapes);
        }
    }

    fn draw_legend(&self, pen: &mut Pen) {
        const FONT: f64 = 11.0;
        let swatch = |inks: &[Ink]| if inks.len() > 1 { 30.0 } else { 11.0 };
        let width =
            |(inks, text): &(Vec<Ink>, String)| swatch(inks) + text_width(text, FONT) * 0.95 + 17.0;
        let mut entries = self.scene.sheet.legend.as_slice();
        while entries.iter().map(width).sum::<f64>() > 2.0 * self.used.center()[0] {
            entries = &entries[..entries.len() - 1];
        }
        let mut x = self.used.center()[0] - entries.iter().map(width).sum::<f64>() / 2.0 + 7.0;
        let y = (self.used.end()[1] - LEGEND * 0.7).round();
        for entry @ (inks, text) in entries {
            let colors = inks.iter().map(|&ink| pen.palette.color(ink)).collect();
            let rect = Rect::new(x.round(), y - 6.0, swatch(inks), 11.0);
            pen.commands.push(Command::Cells { rect, columns: inks.len(), colors });
            pen.text(
                [rect.end()[0] + 5.0, y],
                text,
                pen.style(Ink::Muted, FONT, Face::Sans, Anchor::Start),
            );
            x += width(entry);
        }
    }
}
