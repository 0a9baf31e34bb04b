//! The script language, from text to rows.

mod assist;
mod copy_out;
mod cpp;
mod declarations;
mod errors;
mod fixes;
mod keystroke;
mod limits;
mod operators;
mod pasted;
mod preprocessor;
mod printouts;
mod python;
mod reference;
mod session;

use tilescope_core::program::{Outcome, Row, evaluate};

fn rows(source: &str) -> Vec<Row> {
    evaluate(source, None).rows
}

/// A value without the brackets of its type, or `error: ` and the message.
fn shown(row: &Row) -> String {
    match &row.outcome {
        Outcome::Value(value) => {
            let text = value.to_string();
            let kinds = ["int_tuple", "layout", "composed_layout", "tile", "swizzle"];
            let bare = |kind| text.strip_prefix(&format!("!fly.{kind}<"))?.strip_suffix('>');
            kinds.into_iter().find_map(bare).unwrap_or(&text).to_owned()
        }
        Outcome::Error(error) => format!("error: {error}"),
        Outcome::Pending => "pending".into(),
    }
}

fn all(source: &str) -> Vec<String> {
    rows(source).iter().map(shown).collect()
}

/// The last row of a source in which nothing fails.
#[track_caller]
fn last_row(source: &str) -> Row {
    let mut rows = rows(source);
    assert!(rows.iter().all(|row| row.value().is_some()), "{source}\n{:#?}", all(source));
    rows.pop().unwrap_or_else(|| panic!("no statement in {source}"))
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(shown(&last_row(source)), *expected, "{source}");
    }
}

/// The last statement of each source fails, with that in its message.
#[track_caller]
fn refused(cases: &[(&str, &str)]) {
    for (source, cause) in cases {
        let last = all(source).pop().unwrap();
        assert!(last.starts_with("error: ") && last.contains(cause), "{source}\n{last}");
    }
}
