//! Any text as MLIR: Fly, Triton, gml_st and dfg.

#![no_main]

#[path = "../../core/tests/language/keystroke.rs"]
mod keystroke;

libfuzzer_sys::fuzz_target!(|body: &str| keystroke::exercise(
    &format!("// -----// IR Dump\n{body}"),
    body.len()
));
