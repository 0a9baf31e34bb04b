//! The sentence above the picture, with the statement's fixes, Copy as and Pin.

use leptos::prelude::*;
use tilescope_core::diagnostic::Fix;
use tilescope_core::scene::Tone;
use tilescope_core::syntax::{Spelling, spell};

use super::Stage;

#[component]
pub(super) fn Heading(stage: Stage) -> impl IntoView {
    let state = stage.state;
    let sentence = move || match stage.scene() {
        Some(scene) => scene.sentence().to_owned(),
        None => "Type a layout, such as (4,8):(8,1), to see it".to_owned(),
    };
    let tone = move || match stage.scene().map(|scene| scene.tone()) {
        Some(Tone::Good) => "verdict good",
        Some(Tone::Bad) => "verdict bad",
        _ => "verdict",
    };
    let notes = move || {
        let notes = stage.scene().map(|scene| scene.notes().to_vec()).unwrap_or_default();
        notes.into_iter().map(|note| view! { <p>{note}</p> }).collect_view()
    };
    let fixes = move || {
        let drawn = state.drawn.get();
        let fixes =
            drawn.and_then(|drawn| Some(drawn.evaluation.rows.get(drawn.row)?.fixes.clone()));
        let button = |fix: Fix| {
            let label = fix.label.clone();
            // A fix's spans are those of the source that was evaluated.
            let outdated = move || !state.fresh.get();
            view! { <button class="primary" disabled=outdated on:click=move |_| state.apply(&fix)>{label}</button> }
        };
        fixes.into_iter().flatten().map(button).collect_view()
    };
    view! {
        <header class="picture-heading">
            <div class="headline"><h2 class=tone>{sentence}</h2>{fixes}</div>
            <div class="picture-actions" hidden=state.embedded><CopyAs stage /><Pin stage /></div>
            <div class="remarks">{notes}</div>
        </header>
    }
}

#[component]
fn CopyAs(stage: Stage) -> impl IntoView {
    let state = stage.state;
    let text = move |spelling| {
        let drawn = state.drawn.get()?;
        spell(drawn.evaluation.rows.get(drawn.row)?.value()?, spelling).ok()
    };
    let offered = Memo::new(move |_| Spelling::ALL.map(|spelling| text(spelling).is_some()));
    let item = move |(index, spelling): (usize, Spelling)| {
        let copy = move |_| {
            state.copy(text(spelling).unwrap_or_default(), format!("it as {}", spelling.name()))
        };
        view! { <button disabled=move || !offered.get()[index] on:click=copy>{spelling.name()}</button> }
    };
    view! {
        <details class="menu" hidden=move || !offered.get().contains(&true)>
            <summary>"Copy as"</summary>
            <div class="menu-items">{Spelling::ALL.into_iter().enumerate().map(item).collect_view()}</div>
        </details>
    }
}

#[component]
fn Pin(stage: Stage) -> impl IntoView {
    let state = stage.state;
    let pinned = Memo::new(move |_| state.view.read().pinned.is_some());
    let toggle = move |_| {
        let row =
            state.drawn.get_untracked().map(|drawn| drawn.row).filter(|_| !pinned.get_untracked());
        state.view.update(|view| view.pinned = row);
        if row.is_some() {
            state.notify("Pinned. Move to another statement to compare the two.");
        }
    };
    let blank = move || !pinned.get() && stage.scene().is_none_or(|scene| scene.is_blank());
    view! {
        <button class="pin" class:pinned=pinned title="Compare this statement with another" hidden=blank on:click=toggle>
            {move || if pinned.get() { "Unpin" } else { "Pin" }}
        </button>
    }
}
