//! Keeps the text area and the state in step. The area holds all of a small source, and of a
//! large one a window that follows the scrolling.

use std::rc::Rc;

use leptos::html;
use leptos::prelude::*;
use tilescope_core::diagnostic::Span;
use tilescope_core::document::{Change, Text};

use super::{Viewport, contains};
use crate::state::{Cursor, State};

#[derive(Clone, Copy)]
pub struct Area {
    pub state: State,
    pub viewport: Viewport,
    pub node: NodeRef<html::Textarea>,
    /// The part of `held` that is in the text area.
    pub window: RwSignal<Span>,
    held: StoredValue<Rc<Text>, LocalStorage>,
    /// The last cursor that came from the text area rather than from the state.
    read: StoredValue<Option<Cursor>>,
}

impl Area {
    pub fn new(state: State, viewport: Viewport) -> Self {
        let (held, read) = (StoredValue::new_local(Rc::default()), StoredValue::default());
        Self { state, viewport, node: NodeRef::new(), window: RwSignal::default(), held, read }
    }

    /// Whether the state's cursor is one that the user has put in the text area.
    pub fn has_cursor(self) -> bool {
        self.read.get_value() == Some(self.state.cursor.get_untracked())
    }

    /// Whether all of the selection is in the text area, so that the browser can edit it.
    pub fn holds_selection(self) -> bool {
        contains(self.window.get_untracked(), self.state.cursor.get_untracked().span())
    }

    /// From the state to the text area.
    pub fn write(self) {
        let Some(node) = self.node.get() else { return };
        let source = self.state.source.get_untracked();
        let lines = self.viewport.lines.get_untracked();
        let window = self.window.get_untracked();
        let is_current = Rc::ptr_eq(&source, &self.held.read_value());
        if !is_current || !contains(window, source.lines(lines.clone(), usize::MAX / 2)) {
            let wanted = source.window(lines.start.midpoint(lines.end.min(source.line_count())));
            if !is_current || wanted != window {
                node.set_value(&source[wanted.range()]);
                self.window.set(wanted);
                self.held.set_value(source);
            }
        }
        let (anchor, head) = self.in_units(self.state.cursor.get_untracked());
        if self.selection() != (anchor, head) {
            let direction = if head < anchor { "backward" } else { "forward" };
            _ = node.set_selection_range_with_direction(
                anchor.min(head),
                anchor.max(head),
                direction,
            );
        }
    }

    /// From the text area to the state, after the browser has edited it.
    pub fn read_text(self) {
        let Some(node) = self.node.get_untracked() else { return };
        let (old, window) = (self.held.get_value(), self.window.get_untracked());
        let new = Text::default().edited(Span::default(), &node.value());
        let caret = new.offset_after(Span::new(0, new.len()), self.selection().1);
        let mut change = Change::between(&old[window.range()], &new, caret);
        change.start += window.start;
        let is_typed = change.inserted.chars().count() <= 1 && change.removed.len() <= 4;
        self.state.edit(change, is_typed);
        self.held.set_value(self.state.source.get_untracked());
        self.window.set(Span::new(window.start, window.start + new.len()));
        self.read.set_value(Some(self.state.cursor.get_untracked()));
        self.read_cursor();
    }

    pub fn read_cursor(self) {
        let (source, window) = (self.held.get_value(), self.window.get_untracked());
        let (anchor, head) = self.selection();
        let old = self.state.cursor.get_untracked();
        let (old_anchor, old_head) = self.in_units(old);
        if !Rc::ptr_eq(&source, &self.state.source.read_untracked())
            || (anchor, head) == (old_anchor, old_head)
        {
            return;
        }
        let mut cursor = Cursor {
            anchor: source.offset_after(window, anchor),
            head: source.offset_after(window, head),
        };
        if anchor != head && cursor.span() == window {
            // Select All reaches only as far as the window.
            cursor = Cursor { anchor: 0, head: source.len() };
        } else if anchor != head && anchor == old_anchor {
            // A selection is being stretched from an anchor that may lie outside it.
            cursor.anchor = old.anchor;
        }
        self.read.set_value(Some(cursor));
        self.state.move_cursor(cursor);
    }

    pub fn reveal_cursor(self) {
        let (source, caret) =
            (self.state.source.get_untracked(), self.state.cursor.get_untracked().head);
        let line = source.line_of(caret);
        // At the end of a long line, its start tells more.
        let is_focused = document().active_element().as_ref()
            == self.node.get_untracked().as_deref().map(|node| &**node);
        let column =
            if is_focused { source.columns(Span::new(source.line(line).start, caret)) } else { 0 };
        self.viewport.reveal(line, column);
        self.write();
    }

    /// The text area must not scroll by itself, or it would slip against the painted lines.
    pub fn pass_on_scroll(self) {
        if let (Some(node), Some(scroller)) =
            (self.node.get_untracked(), self.viewport.scroller.get_untracked())
        {
            scroller.scroll_by_with_x_and_y(node.scroll_left().into(), node.scroll_top().into());
            node.scroll_to_with_x_and_y(0.0, 0.0);
        }
    }

    /// The text area's anchor and head.
    fn selection(self) -> (u32, u32) {
        let Some(node) = self.node.get_untracked() else { return (0, 0) };
        let [start, end] =
            [node.selection_start(), node.selection_end()].map(|at| at.ok().flatten().unwrap_or(0));
        let is_backward =
            node.selection_direction().ok().flatten().is_some_and(|way| way == "backward");
        if is_backward { (end, start) } else { (start, end) }
    }

    fn in_units(self, cursor: Cursor) -> (u32, u32) {
        let (source, window) = (self.held.get_value(), self.window.get_untracked());
        (source.units_before(window, cursor.anchor), source.units_before(window, cursor.head))
    }
}
