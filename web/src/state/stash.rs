//! Sources too large for local storage, kept in the browser's cache storage. An entry of the
//! history could hold them too, but writing one there stops the page for as long as it takes.

use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Cache, Response};

use crate::browser::page_address;

const MAX_SOURCES: u32 = 8;

/// There is a cache storage only on https and loopback.
pub fn exists() -> bool {
    window().caches().is_ok_and(|caches| !caches.is_undefined())
}

async fn settled<T: JsCast>(promise: Promise) -> Option<T> {
    JsFuture::from(promise).await.ok().map(JsCast::unchecked_into)
}

async fn cache() -> Option<Cache> {
    settled(window().caches().ok()?.open("tilescope.sources").unchecked_into()).await
}

fn address(key: &str) -> String {
    format!("{}?source={key}", page_address())
}

/// The oldest sources make room for it.
pub async fn store(key: &str, source: Uint8Array) -> Option<()> {
    let (cache, response) =
        (cache().await?, Response::new_with_opt_js_u8_array(Some(&source)).ok()?);
    settled::<JsValue>(cache.put_with_str(&address(key), &response).unchecked_into()).await?;
    let keys: Array = settled(cache.keys().unchecked_into()).await?;
    for index in 0..keys.length().saturating_sub(MAX_SOURCES) {
        _ = cache.delete_with_request(keys.get(index).unchecked_ref());
    }
    Some(())
}

pub async fn load(key: &str) -> Option<String> {
    let found: JsValue =
        settled(cache().await?.match_with_str(&address(key)).unchecked_into()).await?;
    let buffer: js_sys::ArrayBuffer =
        settled(found.dyn_ref::<Response>()?.array_buffer().ok()?.unchecked_into()).await?;
    String::from_utf8(Uint8Array::new(&buffer).to_vec()).ok()
}
