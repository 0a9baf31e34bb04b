//! MLIR of each dialect, from text to rows.

mod dataflow;
mod fly;
mod schedules;
mod subsets;
mod triton;

use tilescope_core::program::{Row, evaluate};

fn rows(source: &str) -> Vec<Row> {
    evaluate(source, None).rows
}

/// Each error as `line: message`.
fn errors(source: &str) -> Vec<String> {
    let error = |row: &Row| Some(format!("{}: {}", row.line, row.error()?));
    rows(source).iter().filter_map(error).collect()
}

#[track_caller]
fn has_one_error(source: &str, part: &str) {
    let found = errors(source);
    assert!(found.len() == 1 && found[0].contains(part), "wanted `{part}`: {found:#?}\n{source}");
}

/// The last row's `data`.
fn data(source: &str) -> serde_json::Value {
    let row: serde_json::Value = serde_json::from_str(&rows(source).pop().unwrap().json()).unwrap();
    assert!(row["error"].is_null(), "{row}");
    row["data"].clone()
}
