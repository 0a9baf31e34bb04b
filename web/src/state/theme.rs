//! Light or dark: the user's choice, else the system's.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

/// Whether the theme is dark. The root element says so before any effect can read its colours.
pub fn follow(chosen: RwSignal<String>) -> Signal<bool> {
    let system = RwSignal::new(false);
    if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
        system.set(query.matches());
        let changed = query.clone();
        let on_change = Closure::<dyn Fn()>::new(move || system.set(changed.matches()));
        query.set_onchange(Some(on_change.into_js_value().unchecked_ref()));
    }
    let dark = Memo::<bool>::new(move |_| {
        let dark = chosen.with(|chosen| chosen == "dark" || (chosen != "light" && system.get()));
        if let Some(root) = document().document_element() {
            _ = root.set_attribute("data-theme", if dark { "dark" } else { "light" });
        }
        dark
    });
    dark.get_untracked();
    Effect::new(move |_| _ = dark.get());
    dark.into()
}
