//! Checks MLIR: a row for each result whose type tilescope knows.

mod dataflow;
mod fly;
mod fly_names;
mod sets;
mod triton;

pub use dataflow::canonical;

use super::{Evaluation, Outcome, Row, SourceKind};
use crate::diagnostic::{Error, Result, Span, budget};
use crate::hardware::Target;
use crate::ops::{Context, Library, Value};
use crate::syntax::mlir::Module;

pub(super) fn evaluate(text: &str, chosen: Option<Target>) -> Evaluation {
    let target = chosen.unwrap_or_else(|| implied_target(text));
    let mut rows = Vec::new();
    if let Err(error) = budget::spend(text.len() as u64) {
        rows.push(Row::new(1, Span::default(), None, outcome(Err(error))));
        return Evaluation { kind: SourceKind::Dump, target, rows };
    }
    let module = Module::read(text);
    let context = Context { target, target_chosen: chosen.is_some(), library: Library::Fly };
    fly::check(&module, context, &mut rows);
    sets::check(&module, context, &mut rows);
    dataflow::check(&module, &mut rows);
    triton::list(&module, &mut rows);
    for (line, error) in &module.errors {
        // What was made of a line that cannot be read is not worth a second message.
        rows.retain(|row| row.line != *line);
        rows.push(failure(*line, error.clone()));
    }
    rows.sort_by_key(|row| row.span.start);
    Evaluation { kind: SourceKind::Dump, target, rows }
}

fn outcome(result: Result<Value>) -> Outcome {
    match result {
        Ok(value) => Outcome::Value(value),

        Err(error) => Outcome::Error(error),
    }
}

/// Whether two types differ in nothing but white space.
fn alike(a: &str, b: &str) -> bool {
    let solid = |text| str::bytes(text).filter(|byte| !byte.is_ascii_whitespace());
    solid(a).eq(solid(b))
}

/// A row for an error that belongs to no result.
fn failure(line: usize, error: Error) -> Row {
    Row::new(line, error.span.unwrap_or_default(), None, outcome(Err(error)))
}

/// The target that the head of a dump names, else that of its first vendor instruction.
fn implied_target(text: &str) -> Target {
    let head = &text[..text.floor_char_boundary(1 << 16)];
    let named = |(prefix, family): (&str, &str)| {
        let (_, rest) = head.split_once(prefix)?;
        format!("{family}{}", rest.split('"').next()?).parse().ok()
    };
    let families = [
        ("fly_rocdl.cdna4", "gfx950"),
        ("fly_rocdl.gfx1250", "gfx1250"),
        ("fly_rocdl.gfx120", "gfx1201"),
        ("fly_rocdl.gfx11", "gfx1100"),
        ("fly_rocdl.", "gfx942"),
    ];
    let used = || families.iter().find(|(mark, _)| head.contains(mark))?.1.parse().ok();
    let prefixes = [("\"cuda:", "sm"), ("\"hip:", ""), ("chip = \"", "")];
    prefixes
        .into_iter()
        .find_map(named)
        .or_else(used)
        .or_else(|| crate::syntax::triton::target(head))
        .unwrap_or_default()
}
