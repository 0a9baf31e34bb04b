//! Built-in names that are not calls.

use super::call::Context;
use super::value::Value;
use crate::algebra::Element;
use crate::diagnostic::Result;

/// The value of a built-in name. `path` is as written without the library's prefix, its parts
/// joined by dots, and `template` holds a C++ name's arguments.
pub fn constant(path: &str, template: &[Value], _context: Context) -> Option<Result<Value>> {
    let value = match path {
        "None" => Value::None,
        "True" | "true" => true.into(),
        "False" | "false" => false.into(),
        _ => match Element::from_name(path).filter(|_| template.is_empty()) {
            Some(element) => element.into(),
            None => return super::atoms::constant(path, template),
        },
    };
    Some(Ok(value))
}

/// The names that completion and typo hints offer.
pub fn constant_names() -> impl Iterator<Item = &'static str> {
    let elements = Element::ALL.iter().flat_map(|e| [Some(e.python_name()), e.cpp_name()]);
    ["None", "True", "False"]
        .into_iter()
        .chain(elements.flatten())
        .chain(super::atoms::constant_names())
}
