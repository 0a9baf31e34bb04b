//! What the user has done to a picture. It is part of the permalink format: fields may be added, never renamed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Everything about a picture that is not in the source or the target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    /// The groups of panels that are magnified; the others fit the window.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub zoom: Vec<Zoom>,
    /// The controls that were moved from their defaults, by key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, i64>,
    /// The values drawn in place of dynamic ints, by symbol.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stand_ins: BTreeMap<String, i64>,
    /// The row that the drawn one is compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<usize>,
}

impl ViewState {
    /// Forgets what only made sense for the statement that was drawn.
    pub fn leave_statement(&mut self) {
        self.zoom.clear();
        self.options.clear();
        self.selection.take_if(|selection| matches!(selection, Selection::Item(_)));
    }
}

/// The thing that is lit in every panel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    /// A cell of the panel with that name, such as `C` of a tiled MMA.
    Cell {
        panel: String,
        row: i64,
        column: i64,
    },
    Thread(i64),
    Bank(i64),
    /// A box of a diagram.
    Item(usize),
}

/// The part of a group of panels that is in the window, whatever the window's size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zoom {
    pub group: usize,
    /// The magnification over the fitted picture.
    pub scale: f64,
    /// The middle of what is visible, as a fraction of the columns, of the rows, and of an MMA's K.
    pub center: [f64; 3],
}
