//! Any text, through all that the editor does on a keystroke.

#![no_main]

#[path = "../../core/tests/language/keystroke.rs"]
mod keystroke;

libfuzzer_sys::fuzz_target!(|source: &str| keystroke::exercise(source, source.len() / 2));
