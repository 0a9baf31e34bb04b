//! The address and the browser's history.
//!
//! Opening something adds an entry, and so does the first edit to it; later edits replace that
//! entry. An entry holds its draft's id and its document, so Back and reload restore it whole.
//! A large source is in the stash instead, under a key that follows the document.

use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;
use tilescope_core::document::{Document, Example};
use wasm_bindgen::JsValue;

use super::{State, drafts, stash};
use crate::browser::{Timer, page_address};
use crate::shelf::EXAMPLES;

/// A longer source is not compressed into the address at every pause, nor saved for a mere pan.
const ADDRESS_BYTES: usize = 100_000;
const PAUSE_MS: u64 = 300;

#[derive(Clone, Copy)]
pub struct Entry {
    /// Empty until the document is edited.
    draft: StoredValue<String>,
    /// Whether the source has edits that local storage lacks.
    unsaved: StoredValue<bool>,
    /// Whether the document was just loaded, so that its change is none of the user's.
    loaded: StoredValue<bool>,
    /// Where in the stash the source goes, if it is large.
    key: StoredValue<String>,
    pause: Timer,
}

fn new_id() -> String {
    format!("{}-{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u64)
}

impl Entry {
    pub fn new() -> Self {
        Self {
            draft: StoredValue::default(),
            unsaved: StoredValue::default(),
            loaded: StoredValue::default(),
            key: StoredValue::default(),
            pause: Timer::new(),
        }
    }
}

impl State {
    pub(super) fn follow_history(self) {
        if !self.restore() {
            let alert = self.alert.get_untracked();
            match drafts::recent_drafts().next().filter(|_| !self.embedded) {
                Some(draft) => self.enter(draft.document, None, ""),
                None => {
                    let Example { document, draw, .. } = EXAMPLES[0].example();
                    self.enter(document, draw, "");
                }
            }
            self.alert.set(alert);
            self.record(false, None);
        }
        window_event_listener(ev::popstate, move |_| {
            self.entry.pause.clear();
            self.keep_draft();
            if !self.restore() {
                // The entry of a damaged link takes a copy of what is still on the page.
                self.entry.draft.set_value(String::new());
                self.record(false, None);
            }
        });
        window_event_listener(ev::pagehide, move |_| self.keep_draft());
        window_event_listener(ev::beforeunload, move |event| {
            self.keep_draft();
            if self.entry.unsaved.get_value() {
                event.prevent_default();
            }
        });
        Effect::new(move || {
            let is_long = self.source.read().len() > ADDRESS_BYTES;
            if !is_long {
                self.target.track();
                self.statement.track();
                self.view.track();
                self.lesson.track();
            }
            if !std::mem::take(&mut *self.entry.loaded.write_value()) {
                self.entry
                    .pause
                    .set(if is_long { 5 * PAUSE_MS } else { PAUSE_MS }, move || self.save());
            }
        });
    }

    /// Shows `document`, as a new entry of the history.
    pub fn open(self, document: Document, draw: Option<String>) {
        self.save();
        self.enter(document, draw, "");
        self.record(true, Some(self.address()));
        if self.is_stashed() {
            self.stash();
        }
    }

    /// Opens `text`, or what it links to if it is a link.
    pub fn open_text(self, text: String) {
        match Document::from_link(&text).unwrap_or_else(|| Ok(Document::new(text))) {
            Ok(document) => self.open(document, None),
            Err(error) => self.alert.set(format!("Not opened: {error}.")),
        }
    }

    /// Called before each edit.
    pub(super) fn begin_draft(self) {
        if self.embedded {
            return;
        }
        if self.entry.draft.with_value(String::is_empty) {
            self.entry.draft.set_value(new_id());
            self.entry.key.set_value(new_id());
            self.record(true, None);
        }
        self.entry.unsaved.set_value(true);
    }

    /// Loads what the current entry holds or links to; false if there is nothing.
    fn restore(self) -> bool {
        let held = window().history().and_then(|history| history.state()).ok();
        let held = held.and_then(|state| state.as_string()).unwrap_or_default();
        let mut lines = held.split('\n');
        let (draft, json, key) = (lines.next().unwrap_or_default(), lines.next(), lines.next());
        if let Some(document) =
            drafts::load(draft).or_else(|| Document::from_json(json?.as_bytes()).ok())
        {
            match key.filter(|_| document.source.is_empty()) {
                Some(key) => self.restore_large(document, draft.into(), key.into()),
                None => self.enter(document, None, draft),
            }
            return true;
        }
        match Document::from_link(&window().location().hash().unwrap_or_default()) {
            Some(Ok(document)) => {
                self.enter(document, None, "");
                return true;
            }
            Some(Err(error)) => self.alert.set(format!("Not opened: {error}.")),
            None => {}
        }
        false
    }

    fn restore_large(self, document: Document, draft: String, key: String) {
        self.enter(Document::default(), None, "");
        self.busy.set(true);
        let waiting = self.entry.key.get_value();
        wasm_bindgen_futures::spawn_local(async move {
            match stash::load(&key).await {
                // The user has moved on.
                _ if self.entry.key.get_value() != waiting => {}
                Some(source) => {
                    self.enter(Document { source, ..document }, None, &draft);
                    self.entry.key.set_value(key);
                }
                None => {
                    self.busy.set(false);
                    self.alert
                        .set("Not opened: the browser no longer keeps this large source.".into());
                }
            }
        });
    }

    fn enter(self, document: Document, draw: Option<String>, draft: &str) {
        self.entry.pause.clear();
        self.entry.draft.set_value(draft.into());
        self.entry.key.set_value(new_id());
        self.entry.unsaved.set_value(false);
        self.entry.loaded.set_value(true);
        self.load(document, draw);
    }

    fn address(self) -> String {
        let is_short = self.source.with_untracked(|source| source.len() <= ADDRESS_BYTES);
        is_short
            .then(|| self.document().link(&page_address()).ok())
            .flatten()
            .unwrap_or_else(page_address)
    }

    fn is_stashed(self) -> bool {
        self.source.read_untracked().len() > drafts::MAX_DRAFT_BYTES && stash::exists()
    }

    fn keep_draft(self) {
        let draft = self.entry.draft.get_value();
        if draft.is_empty() {
            return;
        }
        if self.is_stashed() {
            drafts::forget(&draft);
            self.stash();
        } else {
            let kept = drafts::store(&draft, &self.document().to_json());
            self.entry.unsaved.update_value(|unsaved| *unsaved &= !kept);
        }
    }

    fn stash(self) {
        let (key, source) = (self.entry.key.get_value(), self.source.get_untracked());
        wasm_bindgen_futures::spawn_local(async move {
            let kept = stash::store(&key, source.as_bytes().into()).await.is_some();
            if kept && Rc::ptr_eq(&source, &self.source.read_untracked()) {
                self.entry.unsaved.set_value(false);
            }
        });
    }

    fn save(self) {
        self.entry.pause.clear();
        self.keep_draft();
        self.record(false, Some(self.address()));
    }

    fn record(self, as_new: bool, address: Option<String>) {
        let Some(history) = window().history().ok().filter(|_| !self.embedded) else { return };
        let draft = self.entry.draft.get_value();
        let held = JsValue::from(match self.is_stashed() {
            true => {
                format!("{draft}\n{}\n{}", self.settings().to_json(), self.entry.key.get_value())
            }
            false => format!("{draft}\n{}", self.document().to_json()),
        });
        // A browser may refuse a large entry. Leaving the page then asks first.
        _ = if as_new {
            history.push_state_with_url(&held, "", address.as_deref())
        } else {
            history.replace_state_with_url(&held, "", address.as_deref())
        };
    }
}
