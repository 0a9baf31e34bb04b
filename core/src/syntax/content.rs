//! Tells a dump from a script by its content.

/// How lines start in a dump, and never in a script.
const DUMP_LINES: &[&str] = &[
    "module {",
    "module @",
    "module attributes",
    "\"builtin.module\"",
    "func.func ",
    "\"func.func\"",
    "gpu.func ",
    "gpu.module ",
    "tt.func ",
    "dfg.",
    "\"dfg.",
    "// -----// IR Dump",
];

/// Whether `text` is MLIR, a Triton dump included. Triton's aliases and types alone are one too,
/// but a script may hold them among its statements.
pub fn is_dump(text: &str) -> bool {
    let (mut has_types, mut has_statements, mut continued) = (false, false, false);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let defines_type = defined(line, '!')
            .is_some_and(|value| !line.starts_with("!=") && !value.starts_with('='));
        if defines_type
            || defined(line, '%').is_some()
            || DUMP_LINES.iter().any(|start| line.starts_with(start))
        {
            return true;
        }
        has_types |= defines_attribute(line)
            || is_triton_type(line)
            || line.starts_with("#ttg.")
            || line.starts_with("#triton_gpu.");
        let after_name = line
            .trim_start_matches(|letter: char| letter.is_alphanumeric() || "_.".contains(letter));
        has_statements |= !continued
            && after_name.len() < line.len()
            && after_name.trim_start().starts_with(['=', '(']);
        continued = line.ends_with([',', '{', '<']);
    }
    has_types && !has_statements
}

/// The value in `%name = value`, with `sigil` for the `%`.
fn defined(line: &str, sigil: char) -> Option<&str> {
    let (name, value) = line.strip_prefix(sigil)?.split_once('=')?;
    let is_name =
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$#:,% ".contains(&byte));
    (is_name && !name.starts_with(' ')).then(|| value.trim_start())
}

/// `#name = #dialect.attribute` or `#name = loc(..)`.
pub(super) fn defines_attribute(line: &str) -> bool {
    let is_attribute = |value: &str| {
        value
            .strip_prefix('#')
            .is_some_and(|name| name.starts_with(char::is_alphabetic) && name.contains('.'))
    };
    defined(line, '#').is_some_and(|value| value.starts_with("loc(") || is_attribute(value))
}

/// Whether `text` starts with a Triton type. The CuTe DSL prints `tensor<..>` too, but without `64x32x`.
pub fn is_triton_type(text: &str) -> bool {
    let is_shaped = |fields: &str| {
        fields
            .trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '?')
            .starts_with('x')
    };
    text.starts_with("!ttg.") || text.strip_prefix("tensor<").is_some_and(is_shaped)
}
