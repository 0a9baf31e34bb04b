//! What floats over the editor: completions, the signature of the open call, and hover text.

use std::rc::{Rc, Weak};

use leptos::prelude::*;
use tilescope_core::diagnostic::Span;
use tilescope_core::document::{Change, Text};
use tilescope_core::program::assist::{Completion, Signature, complete, hover, signature};
use web_sys::{KeyboardEvent, MouseEvent};

use super::area::Area;
use crate::browser::Timer;

/// Help waits this long, so that it neither flickers nor delays a keystroke's picture.
const TYPING_PAUSE_MS: u64 = 90;
const HOVER_PAUSE_MS: u64 = 350;

#[derive(Clone)]
struct Tip {
    at: usize,
    /// Each with its CSS class.
    paragraphs: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy)]
pub struct Assist {
    area: Area,
    completions: RwSignal<Vec<Completion>>,
    chosen: RwSignal<usize>,
    /// With the offset that it points at.
    signature: RwSignal<Option<(usize, Signature)>>,
    tip: RwSignal<Option<Tip>>,
    typing: Timer,
    resting: Timer,
    /// The source and the caret that the help is for.
    typed_in: StoredValue<(Weak<Text>, usize), LocalStorage>,
}

impl Assist {
    pub fn new(area: Area) -> Self {
        let assist = Self {
            area,
            completions: RwSignal::default(),
            chosen: RwSignal::default(),
            signature: RwSignal::default(),
            tip: RwSignal::default(),
            typing: Timer::new(),
            resting: Timer::new(),
            typed_in: StoredValue::new_local(Default::default()),
        };
        // Any change but typing ends the help.
        Effect::new(move |_| {
            let (source, cursor) = (area.state.source.get(), area.state.cursor.get());
            let (typed_in, typed_to) = assist.typed_in.get_value();
            if !Weak::ptr_eq(&typed_in, &Rc::downgrade(&source)) || cursor.head != typed_to {
                assist.close();
            }
        });
        assist
    }

    fn caret(self) -> usize {
        self.area.state.cursor.get_untracked().head
    }

    fn is_completing(self) -> bool {
        !self.completions.read_untracked().is_empty()
    }

    pub fn close(self) {
        self.typing.clear();
        self.completions.maybe_update(|completions| !std::mem::take(completions).is_empty());
        self.signature.maybe_update(|signature| signature.take().is_some());
        self.leave();
    }

    pub fn typed(self) {
        self.leave();
        let source = self.area.state.source.get_untracked();
        self.typed_in.set_value((Rc::downgrade(&source), self.caret()));
        let before =
            source[..self.caret()].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        let word = &source[before.len()..self.caret()];
        let after_dot = before.ends_with('.');
        let wanted =
            !word.starts_with(|c: char| c.is_ascii_digit()) && (after_dot || word.len() >= 2);
        if self.is_completing() {
            self.refresh(wanted);
        } else {
            self.typing.set(TYPING_PAUSE_MS, move || self.refresh(wanted));
        }
    }

    fn refresh(self, completing: bool) {
        let state = self.area.state;
        if !state.fresh.get_untracked() {
            return self.close();
        }
        let (source, evaluation, caret) =
            (state.source.get_untracked(), state.evaluation.get_untracked(), self.caret());
        self.typed_in.set_value((Rc::downgrade(&source), caret));
        let mut completions =
            if completing { complete(&source, caret, &evaluation) } else { Vec::new() };
        // A finished word needs no list, and Enter after it must start a new line.
        if completions.iter().any(|item| source[item.span.range()] == item.text) {
            completions.clear();
        }
        self.completions.set(completions);
        self.chosen.set(0);
        self.signature
            .set(signature(&source, caret, &evaluation).map(|signature| (caret, signature)));
    }

    fn accept(self, index: usize) {
        let Some(item) = self.completions.read_untracked().get(index).cloned() else { return };
        let state = self.area.state;
        state.edit(Change::replace(&state.source.get_untracked(), item.span, item.text), false);
        self.refresh(false);
    }

    /// Whether the key was meant for the list.
    pub fn takes(self, event: &KeyboardEvent) -> bool {
        let count = self.completions.read_untracked().len();
        let step = |by| {
            self.chosen.update(|chosen| *chosen = (*chosen + by) % count);
            let option = document().get_element_by_id(&option_id(self.chosen.get_untracked()));
            if let Some((option, list)) =
                option.and_then(|option| Some((option.clone(), option.parent_element()?)))
            {
                let top = self.chosen.get_untracked() as i32 * option.client_height();
                list.set_scroll_top(
                    list.scroll_top()
                        .min(top)
                        .max(top + option.client_height() - list.client_height()),
                );
            }
        };
        match event.key().as_str() {
            " " if event.ctrl_key() => self.refresh(true),
            "ArrowDown" if count > 0 => step(1),
            "ArrowUp" if count > 0 => step(count - 1),
            "Enter" | "Tab" if count > 0 && !event.shift_key() && !event.is_composing() => {
                self.accept(self.chosen.get_untracked());
            }
            "Escape" => self.close(),
            _ => return false,
        }
        event.prevent_default();
        true
    }

    pub fn point(self, event: &MouseEvent) {
        self.leave();
        let (x, y) = (f64::from(event.client_x()), f64::from(event.client_y()));
        if event.buttons() == 0 && !self.is_completing() {
            self.resting.set(HOVER_PAUSE_MS, move || self.tip.set(self.tip_at(x, y)));
        }
    }

    pub fn leave(self) {
        self.resting.clear();
        self.tip.maybe_update(|tip| tip.take().is_some());
    }

    fn tip_at(self, x: f64, y: f64) -> Option<Tip> {
        let state = self.area.state;
        let (source, evaluation) = (state.source.get_untracked(), state.evaluation.get_untracked());
        let (line, column) =
            self.area.viewport.place_at(x, y).filter(|_| state.fresh.get_untracked())?;
        let mut tip = Tip { at: source.offset_at(line, column)?, paragraphs: Vec::new() };
        if let Some(row) = evaluation.row_at(tip.at).map(|row| &evaluation.rows[row]) {
            let here = row.error().into_iter().chain(&row.warnings);
            let here =
                here.filter(|error| error.span.is_some_and(|span| span.range().contains(&tip.at)));
            tip.paragraphs.extend(here.map(|error| ("error", error.message.clone())));
        }
        if let Some(hover) = hover(&source, tip.at, &evaluation) {
            tip.at = hover.span.start;
            tip.paragraphs.extend([("code", hover.title), ("", hover.text)]);
            tip.paragraphs.extend(
                hover
                    .example
                    .map(|(source, value)| ("code example", format!("{source}\n→ {value}"))),
            );
        }
        (!tip.paragraphs.is_empty()).then_some(tip)
    }

    /// The id of the chosen completion, for screen readers.
    pub fn active_option(self) -> Option<String> {
        (!self.completions.read().is_empty()).then(|| option_id(self.chosen.get()))
    }

    /// A box at `offset`: under its line, or over it if `above` and there is room.
    fn float(self, offset: usize, above: bool, content: AnyView) -> AnyView {
        let source = self.area.state.source.get_untracked();
        let offset = source.floor_char_boundary(offset);
        let line = source.line_of(offset);
        let (x, y) = self
            .area
            .viewport
            .point_of(line, source.columns(Span::new(source.line(line).start, offset)));
        let above = above && y > 120.0;
        view! {
            <div class="float" class:above=above style=("--x", format!("{x}px")) style=("--y", format!("{y}px"))>
                {content}
            </div>
        }
        .into_any()
    }
}

fn option_id(index: usize) -> String {
    format!("completion-{index}")
}

fn completion_list(assist: Assist) -> Option<AnyView> {
    let completions = assist.completions.get();
    let at = completions.first()?.span.start;
    let option = |(index, item): (usize, &Completion)| {
        let pick = move |event: MouseEvent| {
            // The text area keeps the focus.
            event.prevent_default();
            assist.accept(index);
        };
        let is_chosen = move || (assist.chosen.get() == index).to_string();
        view! { <li role="option" id=option_id(index) aria-selected=is_chosen on:mousedown=pick>{item.text.clone()}</li> }
    };
    let options = completions.iter().enumerate().map(option).collect_view();
    let about = move || {
        let item = completions.get(assist.chosen.get())?;
        Some(paragraphs(vec![("code", item.detail.clone()), ("", item.help.into())]))
    };
    let list = view! {
        <ul role="listbox" id="completions" aria-label="Completions" on:mousedown=|event| event.prevent_default()>{options}</ul>
        {about}
    };
    Some(assist.float(at, false, list.into_any()))
}

fn signature_help(assist: Assist) -> Option<AnyView> {
    let (at, signature) =
        assist.signature.get().filter(|_| assist.completions.read().is_empty())?;
    let active = signature.active.unwrap_or(signature.params.len()).min(signature.params.len());
    let (before, rest) = signature.params.split_at(active);
    let (current, after) =
        rest.split_first().map_or((None, rest), |(current, after)| (Some(current), after));
    let gap = if current.is_some() && !before.is_empty() { ", " } else { "" };
    let help = view! {
        <p class="code" role="tooltip">
            {format!("{}({}{gap}", signature.name, before.join(", "))}
            <b>{current.cloned().unwrap_or_default()}</b>
            {after.iter().flat_map(|param| [", ", param]).chain([")"]).collect::<String>()}
        </p>
        {paragraphs(vec![("", signature.help.into())])}
    };
    Some(assist.float(at, true, help.into_any()))
}

fn hover_text(assist: Assist) -> Option<AnyView> {
    let tip = assist.tip.get()?;
    Some(assist.float(
        tip.at,
        false,
        view! { <div role="tooltip">{paragraphs(tip.paragraphs)}</div> }.into_any(),
    ))
}

fn paragraphs(paragraphs: Vec<(&'static str, String)>) -> AnyView {
    let written = paragraphs.into_iter().filter(|(_, text)| !text.is_empty());
    written.map(|(class, text)| view! { <p class=class>{text}</p> }).collect_view().into_any()
}

#[component]
pub fn Floats(assist: Assist) -> impl IntoView {
    [completion_list, signature_help, hover_text].map(|float| move || float(assist))
}
