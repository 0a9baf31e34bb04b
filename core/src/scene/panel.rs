//! The parts of a picture: panels, their axes, and the shapes drawn on them.

use super::fold::Fold;
use super::geometry::{Point, Rect, both};
use super::palette::Ink;
use super::subject::Spot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Cells, which the subject paints one by one.
    Grid,
    /// Shapes alone. Its units are pixels at its natural size.
    Diagram,
    /// Shapes on a coarse grid that stays under the other panels, as wide as the window.
    Strip,
}

/// The room that a cell's label needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LabelSize {
    pub characters: usize,
    pub lines: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    /// Names the panel in its title, in links and in typed coordinates.
    pub name: String,
    pub caption: String,
    pub kind: Kind,
    /// The columns, then the rows.
    pub axes: [Axis; 2],
    /// How a tensor's coordinates lie on the cells.
    pub fold: Option<Fold>,
    /// The labels on offer, from the briefest to the fullest.
    pub labels: Vec<LabelSize>,
    /// The columns and rows of a run of cells that belong together, such as a thread's vector.
    pub run: [i64; 2],
    /// How many of the briefest labels stand for a whole run.
    pub run_labels: usize,
    /// Panels of one group have cells of one size, and pan and zoom together.
    pub group: usize,
    /// Which of the group's three positions scrolls each axis.
    pub links: [usize; 2],
    /// Whether cells may widen to fill the window.
    pub wide: bool,
}

impl Panel {
    pub fn new(kind: Kind, name: impl Into<String>, rows: Axis, columns: Axis) -> Self {
        Self {
            name: name.into(),
            caption: String::new(),
            kind,
            axes: [columns, rows],
            fold: None,
            labels: Vec::new(),
            run: [1, 1],
            run_labels: 0,
            group: 0,
            links: [0, 1],
            wide: false,
        }
    }

    pub fn diagram(name: impl Into<String>, width: f64, height: f64) -> Self {
        Self::new(
            Kind::Diagram,
            name,
            Axis::bare(height.ceil() as i64),
            Axis::bare(width.ceil() as i64),
        )
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn group(self, group: usize) -> Self {
        Self { group, ..self }
    }

    /// Offers one more level of detail for labels.
    pub fn label(mut self, characters: usize, lines: usize) -> Self {
        self.labels.push(LabelSize { characters, lines });
        self
    }

    pub(super) fn extent(&self, direction: usize) -> f64 {
        self.axes[direction].extent as f64
    }

    /// The columns and rows that one label stands for.
    pub(super) fn labelled(&self, detail: usize) -> [i64; 2] {
        if detail < self.run_labels { self.run } else { [1, 1] }
    }

    /// The fullest label that fits a cell of this size, and its font size.
    pub(super) fn label_for(&self, cell: Point) -> Option<(usize, f64)> {
        self.labels.iter().enumerate().rev().find_map(|(detail, label)| {
            let size = label.font_size(both(|d| cell[d] * self.labelled(detail)[d] as f64));
            (size >= [8.0, 8.5, 9.5][detail.min(2)]).then_some((detail, size))
        })
    }
}

/// The width of a monospaced character over its font size.
pub(super) const ADVANCE: f64 = 0.6;
/// The distance between lines over their font size.
pub(super) const LEADING: f64 = 1.12;

impl LabelSize {
    pub fn of(text: &str) -> Self {
        let characters = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        Self { characters, lines: text.lines().count() }
    }

    /// The largest font, in half pixels up to the page's own size, at which the label fits `room`.
    pub(super) fn font_size(self, room: Point) -> f64 {
        let across = (room[0] * 0.82 + 0.5) / (self.characters as f64 * ADVANCE);
        let down = (room[1] * 0.9 - 0.5) / (self.lines as f64 * LEADING);
        (across.min(down).min(12.5) * 2.0).floor() / 2.0
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Axis {
    pub title: String,
    pub extent: i64,
    /// Lines of numbers beside the cells, the nearest first.
    pub tiers: Vec<Tier>,
    /// Heavier lines, as their period in cells and a weight from 1 to 3.
    pub breaks: Vec<(i64, u8)>,
}

impl Axis {
    /// An axis with no numbers.
    pub fn bare(extent: i64) -> Self {
        Self { extent: extent.max(1), ..Self::default() }
    }

    /// Adds a heavier line every `period` cells.
    pub fn divide(&mut self, period: i64, weight: u8) {
        if 1 < period && period < self.extent {
            self.breaks.push((period, weight));
        }
    }
}

/// Numbers each run of `period` cells `0, step, 2 * step..`, starting again after `count` runs.
#[derive(Clone, Debug)]
pub(crate) struct Tier {
    pub period: i64,
    pub count: i64,
    pub step: i64,
    pub prefix: String,
}

impl Tier {
    pub fn new(period: i64, count: i64) -> Self {
        Self { period, count, step: 1, prefix: String::new() }
    }

    pub(super) fn text(&self, run: i64) -> String {
        format!("{}{}", self.prefix, (run % self.count).saturating_mul(self.step))
    }

    pub(super) fn characters(&self) -> usize {
        self.text(self.count - 1).chars().count()
    }
}

/// How a cell is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Paint {
    pub ink: Ink,
    pub faded: bool,
    /// A folded corner, for a cell with a second owner.
    pub corner: Option<Ink>,
    /// The thread that the colour stands for, which is also the cell's brief label.
    pub thread: Option<i64>,
}

impl Paint {
    pub fn faded(self, faded: bool) -> Self {
        Self { faded, ..self }
    }
}

impl From<Ink> for Paint {
    fn from(ink: Ink) -> Self {
        Self { ink, faded: false, corner: None, thread: None }
    }
}

/// Something drawn over a panel, in the panel's units.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Block(Block),
    /// A frame that stays visible however small its cells are.
    Outline {
        area: Rect,
        ink: Ink,
        heavy: bool,
    },
    /// A line through the points, with a head at the last.
    Arrow {
        points: Vec<Point>,
        ink: Ink,
    },
    /// One line of text, centred on a point.
    Text {
        at: Point,
        text: String,
        ink: Ink,
    },
}

impl Shape {
    pub fn outline(area: Rect, ink: Ink) -> Self {
        Self::Outline { area, ink, heavy: false }
    }

    /// A frame round one cell, given as its row and column.
    pub fn ring([row, column]: [i64; 2], heavy: bool) -> Self {
        Self::Outline { area: Rect::cells(row, column, 1, 1), ink: Ink::Text, heavy }
    }
}

/// A filled box with a label.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub area: Rect,
    pub paint: Paint,
    pub border: Option<Ink>,
    /// The first that fits is drawn. Each may have several lines.
    pub labels: Vec<String>,
    /// What pointing at the box means.
    pub spot: Option<Spot>,
}

impl Block {
    pub fn new(area: Rect, paint: impl Into<Paint>) -> Self {
        Self { area, paint: paint.into(), border: None, labels: Vec::new(), spot: None }
    }

    /// Adds a label, for when the earlier ones do not fit.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.labels.push(label.into());
        self
    }

    pub fn border(self, border: Option<Ink>) -> Self {
        Self { border, ..self }
    }

    pub fn spot(self, spot: Spot) -> Self {
        Self { spot: Some(spot), ..self }
    }
}

impl From<Block> for Shape {
    fn from(block: Block) -> Self {
        Self::Block(block)
    }
}
