//! Atoms, partitions and the analyses, driven through scripts as a user drives them.

mod atoms;
mod banks;
mod edges;
mod global;
mod partition;
mod search;

use tilescope_core::hardware::Target;
use tilescope_core::ops::{FromValue, Value};
use tilescope_core::program::{Row, evaluate};

/// The last row. Every statement before it must succeed.
fn row_on(source: &str, target: Option<Target>) -> Row {
    let mut rows = evaluate(source, target).rows;
    let last = rows.pop().expect("a statement");
    for row in rows {
        assert!(row.error().is_none(), "{source}\nline {}: {:?}", row.line, row.error());
    }
    last
}

fn value_on(source: &str, target: Option<Target>) -> Value {
    let row = row_on(source, target);
    row.value().unwrap_or_else(|| panic!("{source}\n{:?}", row.error())).clone()
}

fn read<T: FromValue>(source: &str) -> T {
    T::from_value(&value_on(source, None))
        .unwrap()
        .unwrap_or_else(|| panic!("{source} is not {}", T::NOUN))
}

fn shown(source: &str) -> String {
    value_on(source, None).to_string()
}

fn notes(source: &str) -> String {
    row_on(source, None).notes.join("\n")
}

#[track_caller]
fn refuses(source: &str, words: &str) {
    let row = row_on(source, None);
    let message = row.error().map(|error| error.message.as_str());
    assert!(message.is_some_and(|message| message.contains(words)), "{source}\n{:?}", row.outcome);
}

fn pick<T: Copy>(rng: &mut fastrand::Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}
