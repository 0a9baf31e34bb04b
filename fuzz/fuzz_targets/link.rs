//! A link is refused or opens, and whatever opens can be shared again unchanged.

#![no_main]

use tilescope_core::document::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Random bytes seldom inflate, so the JSON inside a link is tried directly as well.
    let linked =
        ["", "#v1=", "#src="].map(|form| Document::from_link(&format!("{form}{text}"))?.ok());
    for document in linked.into_iter().chain([Document::from_json(text.as_bytes()).ok()]).flatten()
    {
        let Ok(link) = document.link("") else { continue };
        assert_eq!(Document::from_link(&link).unwrap().unwrap().source, document.source);
    }
});
