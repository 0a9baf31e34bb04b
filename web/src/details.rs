//! The current statement in full: its value or error, with its notes and fixes.

use leptos::prelude::*;
use tilescope_core::diagnostic::{Error, Fix};
use tilescope_core::program::{Evaluation, Outcome, Row};

use crate::state::State;

#[component]
pub fn Details() -> impl IntoView {
    let state = State::get();
    let current = Memo::new(move |_| {
        let evaluation = state.evaluation.get();
        let row = state.statement.get().and_then(|row| evaluation.rows.get(row));
        row.filter(|_| state.fresh.get()).map(Account::of)
    });
    let title = move || match current.get() {
        Some(account) => account.title,
        None if state.busy.get() => "Reading the source…".into(),
        None => "No statement yet".into(),
    };
    let paragraphs = move || {
        let paragraphs = current.get().map(|account| account.paragraphs).unwrap_or_default();
        paragraphs
            .into_iter()
            .map(|(class, text)| view! { <p class=class>{text}</p> })
            .collect_view()
    };
    let fixes = move || {
        let button = |fix: Fix| {
            let label = fix.label.clone();
            view! { <button on:click=move |_| state.apply(&fix)>{label}</button> }
        };
        current.get().into_iter().flat_map(|account| account.fixes).map(button).collect_view()
    };
    view! {
        <section class="details" aria-label="Statement">
            <div class="details-head"><h2>{title}</h2><Tally /></div>
            <div class="details-body" tabindex="0">{paragraphs}<div class="fixes">{fixes}</div></div>
        </section>
    }
}

#[derive(Clone, PartialEq)]
struct Account {
    title: String,
    /// Each with its CSS class.
    paragraphs: Vec<(&'static str, String)>,
    /// Those of errors and warnings. The row's own stand over its picture.
    fixes: Vec<Fix>,
}

impl Account {
    fn of(row: &Row) -> Self {
        let title = match &row.name {
            Some(name) => format!("{name}, line {}", row.line),
            None => format!("Line {}", row.line),
        };
        let mut account = Self { title, paragraphs: Vec::new(), fixes: Vec::new() };
        match &row.outcome {
            Outcome::Value(value) => account.paragraphs.push(("value", value.to_string())),
            Outcome::Error(error) => account.add("error", error),
            Outcome::Pending => account.paragraphs.push(("note", "Working on it…".into())),
        }
        row.warnings.iter().for_each(|warning| account.add("warning", warning));
        account.add_notes(&row.notes);
        account
    }

    fn add(&mut self, class: &'static str, error: &Error) {
        self.paragraphs.push((class, error.message.clone()));
        self.add_notes(&error.notes);
        self.fixes.extend(error.fixes.iter().cloned());
    }

    fn add_notes(&mut self, notes: &[String]) {
        self.paragraphs.extend(notes.iter().map(|note| ("note", note.clone())));
    }
}

/// The count of errors, which leads to the next one.
#[component]
fn Tally() -> impl IntoView {
    let state = State::get();
    fn faulty(evaluation: &Evaluation) -> impl Iterator<Item = usize> {
        evaluation
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| row.error().is_some())
            .map(|(index, _)| index)
    }
    let errors = Memo::new(move |_| faulty(&state.evaluation.read()).count());
    let show_next = move |_| {
        let (evaluation, current) =
            (state.evaluation.get_untracked(), state.statement.get_untracked());
        let later = faulty(&evaluation).find(|&row| Some(row) > current);
        if let Some(row) = later.or_else(|| faulty(&evaluation).next()) {
            state.show(row);
        }
    };
    let label =
        move || format!("{} error{}", errors.get(), if errors.get() == 1 { "" } else { "s" });
    view! {
        <button class="quiet tally" title="Go to the next error" hidden=move || errors.get() == 0 on:click=show_next>
            {label}
        </button>
    }
}
