//! Opening, dropping and saving files.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use tilescope_core::program::{MAX_DUMP_BYTES, SourceKind};
use wasm_bindgen::prelude::*;
use web_sys::{DragEvent, File, FileReader};

use crate::browser::download;
use crate::state::State;

pub fn open(state: State, file: &File) {
    let name = file.name();
    if file.size() > MAX_DUMP_BYTES as f64 {
        let limit = MAX_DUMP_BYTES >> 20;
        return state
            .alert
            .set(format!("Not opened: {name} is larger than the limit of {limit} MiB."));
    }
    let Ok(reader) = FileReader::new() else { return };
    let finished = reader.clone();
    let on_end = Closure::once_into_js(move || {
        match finished.result().ok().and_then(|text| text.as_string()) {
            Some(text) if text.contains('\0') => {
                state.alert.set(format!("Not opened: {name} is not text."))
            }
            // Taking in a large text and opening it are a task each.
            Some(text) => set_timeout(move || state.open_text(text), Duration::ZERO),
            None => state.alert.set(format!("Not opened: {name} could not be read.")),
        }
    });
    reader.set_onloadend(Some(on_end.unchecked_ref()));
    _ = reader.read_as_text(file);
}

pub fn save(state: State) {
    let name = match state.evaluation.get_untracked().kind {
        SourceKind::Script => "layouts.tile",
        SourceKind::Dump => "dump.mlir",
    };
    download(name, "text/plain", state.source.get_untracked().as_bytes());
}

/// Opens a file that is dropped anywhere on the page. The signal says whether one hovers.
pub fn accept_drops(state: State) -> RwSignal<bool> {
    let hovering = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
            hovering.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |_| hovering.set(false));
    window_event_listener(ev::drop, move |event| {
        hovering.set(false);
        if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
            event.prevent_default();
            open(state, &file);
        }
    });
    hovering
}
