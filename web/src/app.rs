//! The frame of the page: the top bar, the source on the left and its picture on the right.

use std::panic::PanicHookInfo;

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::browser::{page_address, setting};
use crate::details::Details;
use crate::editor::Editor;
use crate::gallery::Gallery;
use crate::lessons::{LessonPanel, Progress};
use crate::state::State;
use crate::topbar::TopBar;
use crate::{files, picture, run};

#[component]
pub fn App() -> impl IntoView {
    let query = window().location().search().unwrap_or_default();
    let embed = query.split(['?', '&']).find(|field| field.split('=').next() == Some("embed"));
    let shows_source = embed.is_none_or(|embed| embed == "embed=source");
    let state = State::provide(embed.is_some());
    run::Runner::provide();
    let dropping = files::accept_drops(state);
    let (split, gallery) = (setting("split"), RwSignal::new(false));
    let progress = Progress::stored();
    let is_stale =
        move || state.drawn.with(|drawn| drawn.as_ref().is_some_and(|drawn| drawn.stale));
    let workbench = move || {
        view! {
            <div class="workbench" style:flex-basis=move || format!("{}%", percent(split))>
                {move || gallery.get().then(|| view! { <Gallery open=gallery /> }.into_any())}
                <LessonPanel progress />
                <Editor />
                <Details />
            </div>
            <Splitter split />
        }
    };
    view! {
        {(!state.embedded).then(|| view! { <TopBar gallery progress /> })}
        <Alert />
        <main aria-busy=move || state.busy.get().to_string() class:dropping=dropping>
            {shows_source.then(workbench)}
            <div class="output">
                <div class="stage" class:stale=is_stale inert=is_stale>
                    <picture::Picture />
                </div>
                <run::RunPanel />
            </div>
        </main>
        {state.embedded.then(OpenInFull)}
        <div class="toast" role="status" prop:textContent=state.toast />
    }
}

#[component]
fn Alert() -> impl IntoView {
    let alert = State::get().alert;
    view! {
        <div class="alert" role="alert" hidden=move || alert.read().is_empty()>
            <p>{alert}</p>
            <button class="quiet" on:click=move |_| alert.set(String::new())>"Dismiss"</button>
        </div>
    }
}

/// The way from an embedded figure to the whole page.
#[component]
fn OpenInFull() -> impl IntoView {
    let state = State::get();
    let link = RwSignal::new(page_address() + &window().location().hash().unwrap_or_default());
    let refresh = move |_| link.set(state.document().link(&page_address()).unwrap_or_default());
    view! {
        <a class="open-in-full" href=link target="_blank" rel="noopener" on:click=refresh>
            "Open in tilescope"
        </a>
    }
}

/// The share of the window's width that the source has.
fn percent(split: RwSignal<String>) -> i32 {
    split.read().parse().unwrap_or(40).clamp(15, 85)
}

#[component]
fn Splitter(split: RwSignal<String>) -> impl IntoView {
    let grab = |event: PointerEvent| {
        event.prevent_default();
        _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let drag = move |event: PointerEvent| {
        if event_target::<Element>(&event).has_pointer_capture(event.pointer_id()) {
            let width = document().body().map_or(1, |body| body.client_width().max(1));
            split.set((event.client_x() * 100 / width).to_string());
        }
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => split.set((percent(split) - 2).to_string()),
        "ArrowRight" => split.set((percent(split) + 2).to_string()),
        _ => {}
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label="Width of the editor"
            aria-orientation="vertical"
            aria-valuenow=move || percent(split).to_string()
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
        />
    }
}

/// After a panic nothing reactive can be trusted, so this writes to the document directly. The
/// class makes the text area show its own text, so that the user can still copy it.
pub fn report_panic(panic: &PanicHookInfo) {
    web_sys::console::error_1(&panic.to_string().into());
    let (Some(body), Ok(notice)) = (document().body(), document().create_element("p")) else {
        return;
    };
    notice.set_class_name("alert");
    notice.set_text_content(Some(&format!(
        "tilescope has a bug and has stopped. Copy your source, then reload. {panic}"
    )));
    if !body.class_list().contains("crashed") {
        _ = body.class_list().add_1("crashed");
        _ = body.prepend_with_node_1(&notice);
    }
}
