//! What to draw. A scene is a function of the viewport, never an array.
//!
//! A [`Scene`] has words, controls and panels, and a subject that answers questions about single
//! cells. A [`Frame`] lays it out in a window and turns what is visible into [`Command`]s. So the
//! cost of a picture follows the window, whatever the size of the layout.

mod arrange;
mod draw;
mod export;
mod find;
mod fold;
mod frame;
mod geometry;
mod holders;
mod network;
mod palette;
mod panel;
mod plane;
mod preimage;
mod registers;
mod sheet;
mod stand_in;
mod subject;
mod subjects;
mod view;
mod words;

pub use draw::{Anchor, Command, Face, Style};
pub use export::{Drawing, Export, Format};
pub use frame::{Frame, Window};
pub use geometry::{Point, Rect};
pub use palette::{Color, Theme};
use panel::Kind;
use sheet::Sheet;
pub use sheet::{Control, Tone, Widget};
pub use subject::{Answer, Fact};
use subject::{Spot, Subject};
pub use subjects::has_picture;
pub use view::{Selection, ViewState, Zoom};

use crate::diagnostic::{Result, budget, error};
use crate::program::Evaluation;

/// The steps that setting up one scene may take.
const EFFORT: u64 = 2 * budget::KEYSTROKE;

/// The picture of one statement.
pub struct Scene {
    sheet: Sheet,
    subject: Box<dyn Subject>,
}

/// The last statement that has a picture of its own.
pub fn default_row(evaluation: &Evaluation) -> Option<usize> {
    evaluation.rows.iter().rposition(|row| row.value().is_some_and(has_picture))
}

impl Scene {
    /// Fails only for a row without a value. A value that cannot be drawn gives a sentence and no panels.
    pub fn new(evaluation: &Evaluation, row: usize, view: &ViewState) -> Result<Self> {
        let statement =
            evaluation.rows.get(row).ok_or_else(|| error!("there is no statement {}", row + 1))?;
        let value = statement
            .value()
            .ok_or_else(|| error!("line {} has no value to draw", statement.line))?;
        let mut sheet = Sheet::new(view);
        let pinned = view
            .pinned
            .filter(|&pinned| pinned != row)
            .and_then(|pinned| evaluation.rows.get(pinned));
        let subject = budget::with(EFFORT, || {
            subjects::choose(&mut sheet, evaluation.target, statement, value, pinned)
        });
        let subject = subject.unwrap_or_else(|error| {
            // The controls stay, since a stand-in may be what has to change.
            (sheet.sentence, sheet.tone) = (format!("This cannot be drawn: {error}"), Tone::Bad);
            (sheet.panels, sheet.legend) = (Vec::new(), Vec::new());
            Box::new(subjects::Blank)
        });
        Ok(Self { sheet, subject })
    }

    /// What the picture shows, or the verdict of an analysis.
    pub fn sentence(&self) -> &str {
        &self.sheet.sentence
    }

    pub fn tone(&self) -> Tone {
        self.sheet.tone
    }

    pub fn notes(&self) -> &[String] {
        &self.sheet.notes
    }

    pub fn controls(&self) -> &[Control] {
        &self.sheet.controls
    }

    pub fn is_blank(&self) -> bool {
        self.sheet.panels.is_empty()
    }

    /// What is known of the view's selection.
    pub fn answer(&self, view: &ViewState) -> Option<Answer> {
        self.read_out(view.selection.as_ref()?)
    }

    /// What is known of something in the picture; `None` if it is not in this one.
    pub fn read_out(&self, selection: &Selection) -> Option<Answer> {
        self.spot(Some(selection)).map(|spot| self.describe(spot))
    }

    fn describe(&self, spot: Spot) -> Answer {
        let mut answer = Answer::default();
        if let Spot::Cell(index, cell) = spot {
            let panel = &self.sheet.panels[index];
            answer.panel = panel.name.clone();
            if let Some(fold) = &panel.fold {
                let Some(coordinate) = fold.coordinate(cell) else { return answer };
                answer.say("", format!("{}({})", panel.name, words::joined(&coordinate, ",")));
                answer.coordinate = coordinate.to_vec();
            }
        }
        self.subject.describe(spot, &mut answer);
        answer
    }

    /// A selection comes from a link or another statement, so it may name anything.
    fn spot(&self, selection: Option<&Selection>) -> Option<Spot> {
        let spot = match *selection? {
            Selection::Cell { ref panel, row, column } => {
                let panels = &self.sheet.panels;
                let index = panels
                    .iter()
                    .position(|known| known.name == *panel && known.kind == Kind::Grid)?;
                let [columns, rows] = &panels[index].axes;
                let inside =
                    (0..rows.extent).contains(&row) && (0..columns.extent).contains(&column);
                inside.then_some(Spot::Cell(index, [row, column]))?
            }
            Selection::Thread(thread) => Spot::Thread(thread),
            Selection::Bank(bank) => Spot::Bank(bank),
            Selection::Item(item) => Spot::Item(item),
        };
        (!self.describe(spot).facts.is_empty()).then_some(spot)
    }

    fn selection(&self, spot: Spot) -> Selection {
        match spot {
            Spot::Cell(index, [row, column]) => {
                Selection::Cell { panel: self.sheet.panels[index].name.clone(), row, column }
            }
            Spot::Thread(thread) => Selection::Thread(thread),
            Spot::Bank(bank) => Selection::Bank(bank),
            Spot::Item(item) => Selection::Item(item),
        }
    }
}
