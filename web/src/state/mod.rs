//! The page's state. An edit flows one way: source, evaluation, statement, what is drawn.

mod drafts;
mod editing;
mod evaluating;
mod history;
mod stash;
mod theme;

use std::rc::Rc;

pub use drafts::recent_drafts;
pub use editing::Cursor;
use evaluating::{Aim, Evaluator};
use history::Entry;
use leptos::prelude::*;
use tilescope_core::diagnostic::Span;
use tilescope_core::document::{Change, Document, Text, UndoStack};
use tilescope_core::hardware::Target;
use tilescope_core::program::Evaluation;
use tilescope_core::scene::ViewState;

use crate::browser::{self, Timer};

/// The last statement that had a value.
#[derive(Clone)]
pub struct Drawn {
    pub evaluation: Rc<Evaluation>,
    pub row: usize,
    /// Whether the current statement is another one: half typed, faulty or pending.
    pub stale: bool,
}

/// Change the source and the statement only through the methods, which keep the rest in step.
#[derive(Clone, Copy)]
pub struct State {
    pub source: RwSignal<Rc<Text>, LocalStorage>,
    pub cursor: RwSignal<Cursor>,
    /// The chosen target; the one in force is the evaluation's.
    pub target: RwSignal<Option<Target>>,
    pub view: RwSignal<ViewState>,
    pub lesson: RwSignal<Option<String>>,
    pub evaluation: RwSignal<Rc<Evaluation>, LocalStorage>,
    /// Whether the evaluation is of the present source. A large one's lags behind.
    pub fresh: RwSignal<bool>,
    /// Whether the worker is evaluating.
    pub busy: RwSignal<bool>,
    /// The row under the cursor.
    pub statement: RwSignal<Option<usize>>,
    pub drawn: RwSignal<Option<Drawn>, LocalStorage>,
    /// Whether a kernel has run to a verified result since the document was opened.
    pub verified: RwSignal<bool>,
    pub dark: Signal<bool>,
    /// A message that passes.
    pub toast: RwSignal<String>,
    /// A message that stays until it is dismissed.
    pub alert: RwSignal<String>,
    /// Whether the page is a figure in another, with no chrome, drafts or history.
    pub embedded: bool,
    theme: RwSignal<String>,
    toast_timer: Timer,
    undo: StoredValue<UndoStack>,
    last_fix: StoredValue<Option<Change>>,
    evaluator: Evaluator,
    entry: Entry,
}

impl State {
    /// Makes the state, and opens what the address, the history or the last draft holds.
    pub fn provide(embedded: bool) -> Self {
        let theme = browser::setting("theme");
        let state = Self {
            source: RwSignal::new_local(Rc::default()),
            cursor: RwSignal::default(),
            target: RwSignal::default(),
            view: RwSignal::default(),
            lesson: RwSignal::default(),
            evaluation: RwSignal::new_local(Rc::default()),
            fresh: RwSignal::default(),
            busy: RwSignal::default(),
            statement: RwSignal::default(),
            drawn: RwSignal::new_local(None),
            verified: RwSignal::default(),
            dark: theme::follow(theme),
            toast: RwSignal::default(),
            alert: RwSignal::default(),
            embedded,
            theme,
            toast_timer: Timer::new(),
            undo: StoredValue::default(),
            last_fix: StoredValue::default(),
            evaluator: Evaluator::new(),
            entry: Entry::new(),
        };
        provide_context(state);
        state.follow_history();
        Effect::watch(move || state.target.get(), move |_, _, _| state.retarget(), false);
        state
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn document(self) -> Document {
        Document { source: self.source.get_untracked().to_string(), ..self.settings() }
    }

    /// The document without its source.
    fn settings(self) -> Document {
        Document {
            source: String::new(),
            target: self.target.get_untracked(),
            statement: self.statement.get_untracked(),
            view: self.view.get_untracked(),
            lesson: self.lesson.get_untracked(),
        }
    }

    /// Puts `document` in place of everything; `draw` names the statement to start on.
    fn load(self, document: Document, draw: Option<String>) {
        let source = Text::default().edited(Span::default(), &Text::normalize(&document.source));
        self.source.set(Rc::new(source));
        self.cursor.set(Cursor::at(0));
        self.target.set(document.target);
        self.view.set(document.view);
        self.lesson.set(document.lesson);
        self.statement.set(document.statement);
        self.drawn.set(None);
        self.verified.set(false);
        self.alert.set(String::new());
        self.undo.set_value(UndoStack::default());
        self.evaluate(document.statement.map(Aim::Row).or(draw.map(Aim::Name)).unwrap_or_default());
    }

    pub fn notify(self, message: impl Into<String>) {
        self.toast.set(message.into());
        self.toast_timer.set(3000, move || self.toast.set(String::new()));
    }

    /// Puts `text` on the clipboard; `what` names it, as in "the link".
    pub fn copy(self, text: impl Into<String>, what: impl Into<String>) {
        let (text, what) = (text.into(), what.into());
        wasm_bindgen_futures::spawn_local(async move {
            // There is a clipboard only on https and loopback.
            let clipboard = window().navigator().clipboard();
            if !clipboard.is_undefined()
                && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(&text)).await.is_ok()
            {
                self.notify(format!("Copied {what}"));
            } else {
                self.alert
                    .set(format!("The browser keeps the clipboard closed. Here is {what}: {text}"));
            }
        });
    }

    pub fn toggle_theme(self) {
        self.theme.set(if self.dark.get_untracked() { "light" } else { "dark" }.into());
    }
}
