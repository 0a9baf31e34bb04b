//! What the browser cannot do for the editor: undo, and edits that reach past the text area.

use leptos::prelude::*;
use tilescope_core::document::{Change, Document, Text};
use tilescope_core::program::MAX_DUMP_BYTES;
use tilescope_core::syntax::is_dump;
use web_sys::{ClipboardEvent, InputEvent, KeyboardEvent};

use super::area::Area;
use crate::state::{Cursor, State};

/// More text than this at once goes straight to the state; the text area would take too long.
const LARGE_INPUT: usize = 2000;

fn replace_selection(state: State, text: &str) {
    let (source, span) = (state.source.get_untracked(), state.cursor.get_untracked().span());
    if source.len() - span.range().len() + text.len() > MAX_DUMP_BYTES {
        let limit = MAX_DUMP_BYTES >> 20;
        return state
            .alert
            .set(format!("Not pasted: the source would pass the limit of {limit} MiB."));
    }
    let replaces_all = span.range().len() == source.len();
    state.edit(Change::replace(&source, span, Text::normalize(text)), false);
    // A dump ends in braces and locations, where there is nothing to see.
    if replaces_all && is_dump(&text[..text.floor_char_boundary(100_000)]) {
        state.show_last_picture();
    }
}

pub fn before_input(area: Area, event: &InputEvent) {
    area.read_cursor();
    let data = event.data().unwrap_or_default();
    match event.input_type().as_str() {
        "historyUndo" => area.state.undo(),
        "historyRedo" => area.state.redo(),
        _ if !event.cancelable() || (area.holds_selection() && data.len() < LARGE_INPUT) => return,
        "insertLineBreak" | "insertParagraph" => replace_selection(area.state, "\n"),
        _ => replace_selection(area.state, &data),
    }
    event.prevent_default();
}

pub fn key_down(area: Area, event: &KeyboardEvent) {
    area.read_cursor();
    let (state, key) = (area.state, event.key());
    let cursor = state.cursor.get_untracked();
    let jump = |head| {
        state.move_cursor(Cursor {
            anchor: if event.shift_key() { cursor.anchor } else { head },
            head,
        });
    };
    let is_command = (event.ctrl_key() || event.meta_key()) && !event.alt_key();
    match key.as_str() {
        "z" | "Z" if is_command && !event.shift_key() => state.undo(),
        "z" | "Z" | "y" if is_command => state.redo(),
        "Home" if is_command => jump(0),
        "End" if is_command => jump(state.source.read_untracked().len()),
        "Shift" | "Control" | "Alt" | "Meta" => return,
        _ => {
            // The browser can move only a caret that it holds.
            if cursor.anchor == cursor.head && !area.holds_selection() {
                area.reveal_cursor();
            }
            return;
        }
    }
    event.prevent_default();
}

pub fn paste(area: Area, event: &ClipboardEvent) {
    let Some(text) = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok())
    else {
        return;
    };
    event.prevent_default();
    area.read_cursor();
    if Document::from_link(&text).is_some() {
        area.state.open_text(text);
    } else if !text.is_empty() {
        replace_selection(area.state, &text);
    }
}

/// Copies or cuts a selection that the text area holds only part of.
pub fn copy(area: Area, event: &ClipboardEvent) {
    let Some(clipboard) = event.clipboard_data().filter(|_| !area.holds_selection()) else {
        return;
    };
    let (source, span) =
        (area.state.source.get_untracked(), area.state.cursor.get_untracked().span());
    event.prevent_default();
    if clipboard.set_data("text/plain", &source[span.range()]).is_ok() && event.type_() == "cut" {
        replace_selection(area.state, "");
    }
}
