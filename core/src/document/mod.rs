//! What the user works on: a source with its target and view, its links, and its editing.

mod example;
mod lesson;
mod link;
mod rows;
mod text;
mod undo;

pub use example::Example;
pub use lesson::{Attempt, Check, Lesson, Solution, Verdict};
pub use link::MAX_LINK_BYTES;
pub use rows::{brief, row_at_cursor};
use serde::{Deserialize, Serialize};
pub use text::Text;
pub use undo::{Change, UndoStack};

use crate::hardware::Target;
use crate::scene::ViewState;

/// All that a permalink restores. Its JSON is the link format: add fields, never rename one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub source: String,
    /// The chosen target; `None` leaves it to the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// The index of the row that is drawn; `None` means the last that has a picture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statement: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub view: ViewState,
    /// The lesson shown with the source, as `track/name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<String>,
}

fn is_default(view: &ViewState) -> bool {
    *view == ViewState::default()
}

impl Document {
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a document has only string keys")
    }

    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(json)
    }
}
