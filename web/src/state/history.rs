//! The address and the browser's history.
//!
//! Opening something adds an entry, and so does the first edit to it; later edits replace that
//! entry. An entry holds its draft's id and its document, so Back and reload restore it whole.

use leptos::ev;
use leptos::prelude::*;
use tilescope_core::document::{Document, Example};
use wasm_bindgen::JsValue;

use super::{State, drafts};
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
    pause: Timer,
}

impl Entry {
    pub fn new() -> Self {
        Self {
            draft: StoredValue::default(),
            unsaved: StoredValue::default(),
            loaded: StoredValue::default(),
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
            self.save();
            let random = (js_sys::Math::random() * 1e9) as u64;
            self.entry.draft.set_value(format!("{}-{random}", js_sys::Date::now() as u64));
            self.record(true, None);
        }
        self.entry.unsaved.set_value(true);
    }

    /// Loads what the current entry holds or links to; false if there is nothing.
    fn restore(self) -> bool {
        let held = window().history().and_then(|history| history.state()).ok();
        let held = held.and_then(|state| state.as_string()).unwrap_or_default();
        if let Some((draft, json)) = held.split_once('\n')
            && let Some(document) =
                drafts::load(draft).or_else(|| Document::from_json(json.as_bytes()).ok())
        {
            self.enter(document, None, draft);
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

    fn enter(self, document: Document, draw: Option<String>, draft: &str) {
        self.entry.pause.clear();
        self.entry.draft.set_value(draft.into());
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

    fn keep_draft(self) {
        let draft = self.entry.draft.get_value();
        if !draft.is_empty() {
            let kept = drafts::store(&draft, &self.document().to_json());
            self.entry.unsaved.update_value(|unsaved| *unsaved &= !kept);
        }
    }

    fn save(self) {
        self.entry.pause.clear();
        self.keep_draft();
        self.record(false, Some(self.address()));
    }

    fn record(self, as_new: bool, address: Option<String>) {
        let Some(history) = window().history().ok().filter(|_| !self.embedded) else { return };
        let held = JsValue::from(self.entry.draft.get_value() + "\n" + &self.document().to_json());
        // A browser may refuse a large entry. Leaving the page then asks first.
        _ = if as_new {
            history.push_state_with_url(&held, "", address.as_deref())
        } else {
            history.replace_state_with_url(&held, "", address.as_deref())
        };
    }
}
