//! Edited documents, kept in local storage as the time, a line break and their JSON.

use tilescope_core::document::Document;
use web_sys::Storage;

use crate::browser::storage;

const PREFIX: &str = "tilescope.draft.";
const MAX_DRAFTS: usize = 30;
/// Local storage holds about 5 MB in all.
pub const MAX_DRAFT_BYTES: usize = 1 << 20;

pub struct Draft {
    /// Milliseconds since 1970.
    pub saved: f64,
    pub document: Document,
}

/// The keys of all drafts, each with its time, newest first.
fn keys(storage: &Storage) -> Vec<(u64, String)> {
    let mut keys: Vec<(u64, String)> = Vec::new();
    let all = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    for key in all.filter(|key| key.starts_with(PREFIX)) {
        let stored = storage.get_item(&key).ok().flatten().unwrap_or_default();
        let time = stored.lines().next().and_then(|time| time.parse().ok()).unwrap_or(0);
        keys.insert(keys.partition_point(|&(other, _)| other > time), (time, key));
    }
    keys
}

fn read(storage: &Storage, key: &str) -> Option<Document> {
    Document::from_json(storage.get_item(key).ok()??.split_once('\n')?.1.as_bytes()).ok()
}

pub fn load(id: &str) -> Option<Document> {
    read(&storage()?, &format!("{PREFIX}{id}"))
}

pub fn forget(id: &str) {
    storage().map(|storage| storage.remove_item(&format!("{PREFIX}{id}")));
}

/// Whether the draft could be kept. The oldest drafts make room for it.
pub fn store(id: &str, json: &str) -> bool {
    let Some(storage) = storage() else { return false };
    let key = format!("{PREFIX}{id}");
    let is_new = storage.get_item(&key).ok().flatten().is_none();
    _ = storage.remove_item(&key);
    if json.len() > MAX_DRAFT_BYTES {
        return false;
    }
    let drop_past = |count: usize| {
        let keys = keys(&storage);
        keys.iter().skip(count).for_each(|(_, key)| _ = storage.remove_item(key));
    };
    if is_new {
        drop_past(MAX_DRAFTS - 1);
    }
    let value = format!("{}\n{json}", js_sys::Date::now() as u64);
    (0..MAX_DRAFTS)
        .rev()
        .any(|keep| storage.set_item(&key, &value).inspect_err(|_| drop_past(keep)).is_ok())
}

/// Newest first.
pub fn recent_drafts() -> impl Iterator<Item = Draft> {
    storage().into_iter().flat_map(|storage| {
        keys(&storage).into_iter().filter_map(move |(saved, key)| {
            Some(Draft { saved: saved as f64, document: read(&storage, &key)? })
        })
    })
}
