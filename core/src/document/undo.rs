//! Undo and redo. The browser's own forgets everything when a script sets the text, as Apply does.

use std::collections::VecDeque;

use crate::diagnostic::Span;

/// Past this much remembered text, the oldest changes are forgotten.
const MAX_UNDO_BYTES: usize = 64 << 20;

/// One replacement, with enough to take it back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub start: usize,
    pub removed: String,
    pub inserted: String,
}

impl Change {
    pub fn replace(text: &str, span: Span, inserted: impl Into<String>) -> Self {
        Self { start: span.start, removed: text[span.range()].into(), inserted: inserted.into() }
    }

    /// The smallest change from `old` to `new`. Among equals, as when `a` is typed in `aaa`, it is
    /// the one that ends at `caret` in `new`.
    pub fn between(old: &str, new: &str, caret: usize) -> Self {
        let tails = old.bytes().rev().zip(new.bytes().rev()).take(new.len().saturating_sub(caret));
        let suffix = tails.take_while(|(a, b)| a == b).count();
        let new_end = new.ceil_char_boundary(new.len() - suffix);
        let old_end = old.len() - (new.len() - new_end);
        let heads = old[..old_end].bytes().zip(new[..new_end].bytes());
        let start = new.floor_char_boundary(heads.take_while(|(a, b)| a == b).count());
        Self::replace(old, Span::new(start, old_end), &new[start..new_end])
    }

    /// What it replaces, in the text before it.
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.removed.len())
    }

    /// Where the new part ends, in the text after it.
    pub fn end(&self) -> usize {
        self.start + self.inserted.len()
    }

    /// Where `offset` of the text before it is in the text after it.
    pub fn carry(&self, offset: usize) -> usize {
        match offset.checked_sub(self.span().end) {
            Some(past) => self.end() + past,
            None if offset <= self.start => offset,
            None => self.end(),
        }
    }

    #[must_use]
    pub fn inverse(&self) -> Self {
        Self { start: self.start, removed: self.inserted.clone(), inserted: self.removed.clone() }
    }

    fn bytes(&self) -> usize {
        self.removed.len() + self.inserted.len()
    }

    /// Takes in `next` if it goes on typing the same word, or goes on deleting backwards.
    fn absorb(&mut self, next: &Self) -> bool {
        let is_space = char::is_whitespace;
        let starts_word = self.inserted.ends_with(is_space) && !next.inserted.starts_with(is_space);
        if next.removed.is_empty() && next.start == self.end() && !starts_word {
            self.inserted += &next.inserted;
        } else if self.inserted.is_empty()
            && next.inserted.is_empty()
            && next.span().end == self.start
        {
            self.start = next.start;
            self.removed.insert_str(0, &next.removed);
        } else {
            return false;
        }
        true
    }
}

#[derive(Debug, Default)]
pub struct UndoStack {
    done: VecDeque<Change>,
    undone: Vec<Change>,
    bytes: usize,
    /// Whether the last change was a keystroke, which the next may join.
    typing: bool,
}

impl UndoStack {
    /// Remembers a change. Those that are `typed` are undone a word at a time, all others singly.
    pub fn record(&mut self, change: Change, typed: bool) {
        self.bytes += change.bytes();
        self.bytes -= self.undone.drain(..).map(|change| change.bytes()).sum::<usize>();
        let joins = std::mem::replace(&mut self.typing, typed) && typed;
        if !(joins && self.done.back_mut().is_some_and(|last| last.absorb(&change))) {
            self.done.push_back(change);
        }
        while self.bytes > MAX_UNDO_BYTES && self.done.len() > 1 {
            self.bytes -= self.done.pop_front().map_or(0, |change| change.bytes());
        }
    }

    /// The change that takes the last one back.
    pub fn undo(&mut self) -> Option<Change> {
        self.typing = false;
        self.undone.push(self.done.pop_back()?);
        self.undone.last().map(Change::inverse)
    }

    pub fn redo(&mut self) -> Option<Change> {
        self.done.push_back(self.undone.pop()?);
        self.done.back().cloned()
    }
}
