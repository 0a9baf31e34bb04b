//! What to draw. A scene is a function of the viewport, never an array.

mod view;

pub use view::{Selection, ViewState, Zoom};
