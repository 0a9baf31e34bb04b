//! Changes to the source and the cursor.

use std::rc::Rc;

use leptos::prelude::*;
use tilescope_core::diagnostic::{Fix, Span};
use tilescope_core::document::{Change, UndoStack};

use super::{Aim, State};

/// The editor's selection, in bytes of the source. The caret is at `head`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub anchor: usize,
    pub head: usize,
}

impl Cursor {
    pub const fn at(offset: usize) -> Self {
        Self { anchor: offset, head: offset }
    }

    pub fn span(self) -> Span {
        Span::new(self.anchor.min(self.head), self.anchor.max(self.head))
    }
}

impl State {
    /// Makes a change that undo can take back; `typed` ones are undone a word at a time.
    pub fn edit(self, change: Change, typed: bool) {
        self.make(&change, change.end());
        self.undo.write_value().record(change, typed);
    }

    /// Applies a fix from the current evaluation. The cursor stays on its statement, so the
    /// picture shows what the fix did.
    pub fn apply(self, fix: &Fix) {
        let source = self.source.get_untracked();
        let Some(fixed) = fix.apply(&source).filter(|_| self.fresh.get_untracked()) else {
            return self.notify("The source has changed since that was offered");
        };
        let change = Change::between(&source, &fixed, 0);
        self.make(&change, change.carry(self.cursor.get_untracked().head));
        self.last_fix.set_value(Some(change.clone()));
        self.undo.write_value().record(change, false);
    }

    pub fn undo(self) {
        self.replay(UndoStack::undo);
    }

    pub fn redo(self) {
        self.replay(UndoStack::redo);
    }

    /// The cursor goes to the change, but stays put if that is the last fix, as it did on Apply.
    fn replay(self, step: fn(&mut UndoStack) -> Option<Change>) {
        let Some(change) = step(&mut self.undo.write_value()) else { return };
        let is_fix = self.last_fix.with_value(|fix| {
            fix.as_ref().is_some_and(|fix| *fix == change || fix.inverse() == change)
        });
        let caret = self.cursor.get_untracked().head;
        self.make(&change, if is_fix { change.carry(caret) } else { change.end() });
    }

    fn make(self, change: &Change, caret: usize) {
        self.begin_draft();
        self.source
            .update(|source| *source = Rc::new(source.edited(change.span(), &change.inserted)));
        self.cursor.set(Cursor::at(caret));
        self.evaluate(Aim::Cursor);
    }

    /// The user has moved the cursor.
    pub fn move_cursor(self, cursor: Cursor) {
        self.cursor.set(cursor);
        self.take_aim(Aim::Cursor);
    }

    /// Moves the cursor to a row, and so draws it.
    pub fn show(self, row: usize) {
        self.take_aim(Aim::Row(row));
    }

    pub fn show_last_picture(self) {
        self.take_aim(Aim::Last);
    }
}
