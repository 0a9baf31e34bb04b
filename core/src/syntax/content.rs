//! Tells a dump from a script by its content.

use crate::algebra::Element;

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
            || is_op(line)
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

/// Whether `line` is an op without results, such as `fly.copy(%a, %b) : ..` or `tt.store %p, %v : ..`.
fn is_op(line: &str) -> bool {
    let rest =
        line.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_.\"".contains(letter));
    let is_typed = || rest.contains(" : !") || rest.contains(" : tensor<");
    line[..line.len() - rest.len()].contains('.')
        && (rest.starts_with("(%") || (rest.starts_with(" %") && is_typed()))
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
        let rest = fields.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '?');
        // Cleaning has made `* ` of a typographic `×`.
        rest.starts_with('x') || (rest.len() < fields.len() && rest.trim_start().starts_with("* "))
    };
    text.starts_with("!ttg.") || text.strip_prefix("tensor<").is_some_and(is_shaped)
}

/// The name of the class, if `text` starts with FlyDSL's print of a value, such as `Layout<8:1>`.
/// C++ has templates of these names, whose arguments start differently.
pub(super) fn printed_class(text: &str) -> Option<&str> {
    let text = &text[..text.floor_char_boundary(64)];
    let (class, inside) = text.split_at(text.find(|letter: char| !letter.is_ascii_alphabetic())?);
    let inside = inside.strip_prefix('<')?;
    let after_int = inside.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_layout = after_int.starts_with(['(', '?', ':']);
    let is_element =
        || inside.split_once(',').is_some_and(|(name, _)| Element::from_mlir(name).is_some());
    let is_printed = match class {
        "IntTuple" => true,
        "Layout" => is_layout,
        "Tile" => is_layout || after_int.starts_with(['[', '*']),
        "Swizzle" => inside.starts_with("S<"),
        "ComposedLayout" => {
            is_layout || inside.split_once('>').is_some_and(|(_, rest)| rest.starts_with(" o "))
        }
        "Pointer" => is_element(),
        "Tensor" => is_layout || after_int.starts_with(',') || is_element(),
        "CopyAtom" | "MmaAtom" | "TiledCopy" | "TiledMma" => inside.starts_with('!'),
        _ => return None,
    };
    (is_printed || inside.starts_with("Value(")).then_some(class)
}
