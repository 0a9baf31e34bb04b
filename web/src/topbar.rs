//! The top bar and its menus.

use leptos::prelude::*;
use leptos::{ev, html};
use tilescope_core::document::Document;
use tilescope_core::hardware::Target;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement};

use crate::browser::page_address;
use crate::files;
use crate::lessons::{LessonMenu, Progress};
use crate::shelf::EXAMPLES;
use crate::state::{State, recent_drafts};

#[component]
pub fn TopBar(gallery: RwSignal<bool>, progress: Progress) -> impl IntoView {
    let state = State::get();
    close_menus_when_done();
    let theme = move || if state.dark.get() { "Use the light theme" } else { "Use the dark theme" };
    view! {
        <header class="topbar">
            <h1><img src="icon.svg" alt="" width="20" height="20" /><span>"tilescope"</span></h1>
            <nav aria-label="Open">
                <ExampleMenu />
                <LessonMenu progress />
                <button class="quiet" aria-expanded=move || gallery.get().to_string() on:click=move |_| gallery.set(!gallery.get())>
                    "Atoms"
                </button>
                <FileMenu />
            </nav>
            <div class="actions">
                <TargetChoice />
                <button on:click=move |_| copy_link(state, "", "the link", |link| link)>"Share"</button>
                <crate::picture::ExportMenu />
                <crate::run::RunButton />
                <button class="quiet theme" aria-label=theme title=theme on:click=move |_| state.toggle_theme() />
            </div>
        </header>
    }
}

fn copy_link(state: State, query: &str, what: &str, wrap: fn(String) -> String) {
    match state.document().link(&(page_address() + query)) {
        Ok(link) => state.copy(wrap(link), what),
        Err(error) => state.alert.set(format!("Not shared: {error}.")),
    }
}

/// A button of a menu, with a remark at its end.
pub fn item(label: &str, remark: &str, action: impl Fn() + 'static) -> AnyView {
    fn build(label: String, remark: String, action: Box<dyn Fn()>) -> AnyView {
        view! { <button on:click=move |_| action()><span>{label}</span><small>{remark}</small></button> }.into_any()
    }
    build(label.into(), remark.into(), Box::new(action))
}

pub fn heading(text: String) -> AnyView {
    view! { <p class="menu-heading">{text}</p> }.into_any()
}

/// A menu whose items are made each time that it opens.
pub fn menu(title: &'static str, items: Box<dyn Fn() -> Vec<AnyView> + Send + Sync>) -> AnyView {
    let openings = RwSignal::new(0);
    view! {
        <details class="menu">
            <summary on:click=move |_| *openings.write() += 1>{title}</summary>
            <div class="menu-items">{move || (openings.get() > 0).then(|| untrack(&items))}</div>
        </details>
    }
    .into_any()
}

#[component]
fn ExampleMenu() -> impl IntoView {
    let state = State::get();
    let items = move || {
        let mut items = Vec::new();
        for group in EXAMPLES.chunk_by(|a, b| a.folder == b.folder) {
            items.push(heading(group[0].folder.replace('-', " ")));
            items.extend(group.iter().map(|file| {
                let example = file.example();
                item(&example.question, "", move || {
                    state.open(example.document.clone(), example.draw.clone())
                })
            }));
        }
        items
    };
    menu("Examples", Box::new(items))
}

#[component]
fn FileMenu() -> impl IntoView {
    let (state, picker) = (State::get(), NodeRef::<html::Input>::new());
    let pick = move || picker.get_untracked().iter().for_each(|picker| picker.click());
    window_event_listener(ev::keydown, move |event| {
        match event.key().as_str() {
            _ if !(event.ctrl_key() || event.meta_key())
                || event.shift_key()
                || event.alt_key() =>
            {
                return;
            }
            "o" => pick(),
            "s" => files::save(state),
            _ => return,
        }
        event.prevent_default();
    });
    let picked = move |event| {
        let picker = event_target::<HtmlInputElement>(&event);
        if let Some(file) = picker.files().and_then(|files| files.get(0)) {
            files::open(state, &file);
        }
        picker.set_value("");
    };
    let frame = |link| {
        format!(r#"<iframe src="{link}" title="tilescope" width="800" height="520"></iframe>"#)
    };
    let items = move || {
        let mut items = vec![
            item("New", "", move || state.open(Document::default(), None)),
            item("Open…", "Ctrl+O", pick),
            item("Save", "Ctrl+S", move || files::save(state)),
            heading("Embed in a page".into()),
            item("Copy HTML for the picture", "", move || {
                copy_link(state, "?embed", "the HTML", frame)
            }),
            item("Copy HTML for source and picture", "", move || {
                copy_link(state, "?embed=source", "the HTML", frame);
            }),
        ];
        for (index, draft) in recent_drafts().enumerate() {
            items.extend((index == 0).then(|| heading("Your drafts".into())));
            let last_line = draft.document.source.lines().rfind(|line| !line.trim().is_empty());
            let label: String = last_line.unwrap_or("(empty)").chars().take(60).collect();
            items.push(item(&label, &age(draft.saved), move || {
                state.open(draft.document.clone(), None)
            }));
        }
        items
    };
    view! {
        {menu("File", Box::new(items))}
        <input type="file" hidden node_ref=picker on:change=picked />
    }
}

fn age(time: f64) -> String {
    match ((js_sys::Date::now() - time) / 60_000.0) as u32 {
        0 => "just now".into(),
        minutes @ 1..120 => format!("{minutes} min ago"),
        minutes @ 120..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

#[component]
fn TargetChoice() -> impl IntoView {
    let state = State::get();
    let automatic = move || match state.target.get() {
        None => format!("{} (auto)", state.evaluation.read().target),
        Some(_) => "auto".into(),
    };
    let option = |target: &Target| {
        view! { <option value=target.name()>{format!("{target} {}", target.architecture())}</option> }
    };
    view! {
        <label class="target">
            <span>"Target"</span>
            <select
                aria-label="Target"
                on:change=move |event| state.target.set(event_target_value(&event).parse().ok())
                prop:value=move || state.target.get().map_or("", Target::name)
            >
                <option value="">{automatic}</option>
                {Target::ALL.iter().map(option).collect_view()}
            </select>
        </label>
    }
}

/// Every `details.menu` closes on Escape, on a click elsewhere and on a click on its buttons.
fn close_menus_when_done() {
    let open_menus = || {
        let menus = document().query_selector_all("details.menu[open]").ok();
        let count = menus.as_ref().map_or(0, web_sys::NodeList::length);
        (0..count)
            .filter_map(move |index| Some(menus.as_ref()?.get(index)?.unchecked_into::<Element>()))
    };
    let close = |menu: &Element| {
        let had_focus = menu.contains(document().active_element().as_deref());
        _ = menu.remove_attribute("open");
        if let Some(summary) = menu.first_element_child().filter(|_| had_focus) {
            _ = summary.unchecked_into::<HtmlElement>().focus();
        }
    };
    window_event_listener(ev::click, move |event| {
        let target = event_target::<Element>(&event);
        let chose = target.closest(".menu-items button").ok().flatten().is_some();
        open_menus()
            .filter(|menu| chose || !menu.contains(Some(&target)))
            .for_each(|menu| close(&menu));
    });
    window_event_listener(ev::keydown, move |event| {
        if event.key() == "Escape" {
            open_menus().for_each(|menu| close(&menu));
        }
    });
}
