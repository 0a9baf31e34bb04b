//! How the editor meets an evaluation: which row a cursor means, and what to write beside it.

use super::Text;
use crate::ops::Value;
use crate::program::{Evaluation, Outcome, Row, SourceKind};

/// The most characters written beside a statement.
const BRIEF_LENGTH: usize = 200;

/// The row that the cursor is on, else the nearest before it. In a dump, a `%value` under the
/// cursor means the row that defines it.
pub fn row_at_cursor(evaluation: &Evaluation, source: &Text, cursor: usize) -> Option<usize> {
    let rows = &evaluation.rows;
    let line = source.line(source.line_of(cursor));
    let through = |offset: usize| rows.partition_point(|row| row.span.start <= offset);
    let (mut count, after) = (through(cursor), through(line.end));
    if evaluation.kind == SourceKind::Dump
        && let Some(name) = value_at(&source[line.range()], cursor - line.start)
        && let Some(row) = rows[..after].iter().rposition(|row| row.name.as_deref() == Some(name))
    {
        return Some(row);
    }
    // In the indentation, the line's first statement is meant.
    if count < after && (count == 0 || rows[count - 1].span.end < line.start) {
        count += 1;
    }
    (!rows.is_empty()).then(|| count.saturating_sub(1))
}

fn value_at(line: &str, at: usize) -> Option<&str> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "%_$.#-".contains(c);
    let start = line[..at].trim_end_matches(in_name).len();
    let end = line.len() - line[at..].trim_start_matches(in_name).len();
    Some(&line[start..end]).filter(|word| word.starts_with('%'))
}

/// A row's value or error in one short line. Where the notation shows the kind of value, the
/// name of the type is left out.
pub fn brief(row: &Row) -> String {
    let full = match &row.outcome {
        Outcome::Value(value) => gist(value).unwrap_or_else(|| value.to_string()),
        Outcome::Error(error) => error.message.clone(),
        Outcome::Pending => return "working…".into(),
    };
    let bare =
        ["int_tuple", "layout", "composed_layout", "swizzle", "tile"].iter().find_map(|kind| {
            full.strip_prefix("!fly.")?.strip_prefix(kind)?.strip_prefix('<')?.strip_suffix('>')
        });
    let text = bare.map_or_else(|| full.replace("!fly.", "").replace("!fly_", ""), str::to_owned);
    match text.char_indices().nth(BRIEF_LENGTH) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// What matters of a value whose type would only repeat its statement.
fn gist(value: &Value) -> Option<String> {
    let by = |sizes: &[i64]| sizes.iter().map(i64::to_string).collect::<Vec<_>>().join("×");
    let threads = |count: i64| format!("{count} thread{}", if count == 1 { "" } else { "s" });
    Some(match value {
        Value::MmaAtom(atom) => {
            let lanes = threads(atom.lanes.size().ok()?.as_static()?);
            format!("{} MMA atom, {lanes}", by(&atom.shape))
        }
        Value::CopyAtom(atom) => {
            format!("copy atom of {}-bit values, {}", atom.value_bits, threads(atom.threads))
        }
        Value::TiledMma(mma) => {
            let count = threads(mma.vmnk.size().ok()?.as_static()?);
            format!("{} tiled MMA, {} atoms, {count}", by(&mma.shape), by(&mma.counts))
        }
        Value::TiledCopy(copy) => {
            format!(
                "{} tiled copy, {}",
                by(&copy.tile_shape().ok()?),
                threads(copy.threads().ok()?)
            )
        }
        Value::ThrMma(slice) => format!("thread {} of a tiled MMA", slice.thread),
        Value::ThrCopy(slice) => format!("thread {} of a tiled copy", slice.thread),
        _ => return None,
    })
}
