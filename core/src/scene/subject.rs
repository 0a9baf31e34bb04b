//! What a kind of picture has to answer. Each is asked only about what is visible or pointed at.

use super::palette::Ink;
use super::panel::{Paint, Shape};

/// A [`Selection`](super::Selection) that is known to lie in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    /// A panel's index, and a row and column in it.
    Cell(usize, [i64; 2]),
    Thread(i64),
    Bank(i64),
    Item(usize),
}

impl Spot {
    pub fn is_in(self, panel: usize) -> bool {
        matches!(self, Self::Cell(owner, _) if owner == panel)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Focus {
    pub selected: Option<Spot>,
    pub hovered: Option<Spot>,
}

impl Focus {
    /// What the pointer is on, or else the selection.
    pub fn current(self) -> Option<Spot> {
        self.hovered.or(self.selected)
    }

    /// The row and column of the current spot, in whichever panel it is.
    pub fn cell(self) -> Option<[i64; 2]> {
        if let Some(Spot::Cell(_, cell)) = self.current() { Some(cell) } else { None }
    }

    /// With `preset` selected, unless something else is.
    pub fn or(self, preset: Option<Spot>) -> Self {
        Self { selected: self.selected.or(preset), ..self }
    }
}

/// One part of the read-out line, such as `bank` and `12`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub label: String,
    pub value: String,
}

/// All that there is to say about a spot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub facts: Vec<Fact>,
    /// The panel's name, for a cell.
    pub panel: String,
    /// A cell's coordinate, with one number for each top-level mode.
    pub coordinate: Vec<i64>,
    /// The thread itself, or every thread that holds the cell.
    pub threads: Vec<i64>,
    pub offset: Option<i64>,
    pub bank: Option<i64>,
}

impl Answer {
    pub(crate) fn say(&mut self, label: &str, value: impl ToString) {
        self.facts.push(Fact { label: label.into(), value: value.to_string() });
    }

    pub(crate) fn say_bank(&mut self, bank: i64) {
        self.bank = Some(bank);
        self.say("bank", bank);
    }

    /// The read-out as one line of text.
    pub fn sentence(&self) -> String {
        let facts = self
            .facts
            .iter()
            .map(|fact| format!("{} {}", fact.label, fact.value).trim().to_owned());
        facts.collect::<Vec<_>>().join("; ")
    }
}

/// Gives the fill of the cell at a row and column.
pub(crate) type Painter<'a> = Box<dyn Fn([i64; 2]) -> Paint + 'a>;

pub(crate) trait Subject {
    /// The fills of a grid. They ignore the pointer, so that moving it redraws only the shapes.
    fn painter(&self, _panel: usize, _selected: Option<Spot>) -> Painter<'_> {
        Box::new(|_| Ink::Empty.into())
    }

    /// A cell's text, at one of the panel's levels of detail.
    fn label(&self, _panel: usize, _cell: [i64; 2], _detail: usize) -> String {
        String::new()
    }

    /// What lies over a panel. The cells that are selected and hovered get their frames anyway.
    fn shapes(&self, panel: usize, focus: Focus) -> Vec<Shape>;

    /// A caption that follows the focus, in place of the panel's own.
    fn caption(&self, _panel: usize, _focus: Focus) -> Option<String> {
        None
    }

    /// Adds to the read-out, which already has a cell's coordinate. A spot with no facts cannot be selected.
    fn describe(&self, spot: Spot, answer: &mut Answer);

    /// The controls that have to move for a newly selected spot to show.
    fn follow(&self, _spot: Spot) -> Vec<(&'static str, i64)> {
        Vec::new()
    }

    /// The first cell with this offset.
    fn find_offset(&self, _offset: i64) -> Option<Spot> {
        None
    }
}
