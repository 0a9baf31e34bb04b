//! Small services of the browser: downloads, stored settings and timers.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Storage, Url};

/// Offers `bytes` as a file to save.
pub fn download(name: &str, mime: &str, bytes: &[u8]) {
    let options = BlobPropertyBag::new();
    options.set_type(mime);
    let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(bytes));
    let url = Blob::new_with_u8_array_sequence_and_options(&parts, &options)
        .and_then(|blob| Url::create_object_url_with_blob(&blob));
    let (Ok(url), Ok(link)) = (url, document().create_element("a")) else { return };
    let link: HtmlAnchorElement = link.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
}

/// The page's address without its query and fragment.
pub fn page_address() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

/// Local storage, unless the browser withholds it, as it may in a frame.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// A setting that outlives the visit; empty until it is first set.
pub fn setting(name: &str) -> RwSignal<String> {
    let key = format!("tilescope.{name}");
    let stored = storage().and_then(|storage| storage.get_item(&key).ok().flatten());
    let value = RwSignal::new(stored.unwrap_or_default());
    let store = move |value: &String, _: Option<&String>, _| {
        storage().map(|storage| storage.set_item(&key, value));
    };
    Effect::watch(move || value.get(), store, false);
    value
}

/// A timer that holds one action: setting another drops the one before.
#[derive(Clone, Copy)]
pub struct Timer(StoredValue<Option<TimeoutHandle>>);

impl Timer {
    pub fn new() -> Self {
        Self(StoredValue::new(None))
    }

    pub fn set(self, milliseconds: u64, action: impl FnOnce() + 'static) {
        self.clear();
        let action: Box<dyn FnOnce()> = Box::new(action);
        self.0.set_value(set_timeout_with_handle(action, Duration::from_millis(milliseconds)).ok());
    }

    pub fn clear(self) {
        if let Some(handle) = self.0.get_value() {
            handle.clear();
        }
    }
}
