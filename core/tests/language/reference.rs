//! The table of operations is the only source of `docs/reference.md`. `UPDATE_DOCS=1` rewrites the page.

use std::fmt::Write;

use tilescope_core::ops::{self, Op};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference.md");
const INTRODUCTION: &str = "# Reference

Every operation that a script or a dump can use. In a signature, `n=` is optional and `*modes` takes all further operands;
any operand may be given by its name. [The language](language.md) has the literals and spellings.

This page is made from the table of operations: `UPDATE_DOCS=1 cargo test -p tilescope-core --test language reference`.
";

fn entry(op: &Op) -> String {
    let quoted = |names: Vec<String>| {
        names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    };
    let others = op
        .aliases
        .iter()
        .map(|name| name.to_string())
        .chain(op.member_names().map(|name| format!("x.{name}")));
    let mut text = format!("\n### `{}`\n\n{}", op.signature(), op.help);
    if let Some(library) = op.library {
        write!(text, " This is {}'s.", library.name()).unwrap();
    }
    let others = quoted(others.collect());
    if !others.is_empty() {
        write!(text, " Also {others}.").unwrap();
    }
    if let Some(name) = op.mlir {
        write!(text, " In MLIR, `{name}`.").unwrap();
    }
    let (source, value) = op.example;
    format!("{text}\n\n```python\n{source}\n# {}\n```\n", value.replace('\n', "\n# "))
}

#[test]
fn the_page_is_current() {
    let mut page = format!("{INTRODUCTION}\n");
    for (title, _) in ops::groups() {
        let anchor = title
            .to_lowercase()
            .replace(' ', "-")
            .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "");
        writeln!(page, "- [{title}](#{anchor})").unwrap();
    }
    for (title, ops) in ops::groups() {
        write!(page, "\n## {title}\n{}", ops.iter().map(entry).collect::<String>()).unwrap();
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let current = std::fs::read_to_string(PAGE).unwrap() == page;
    assert!(current, "docs/reference.md is out of date; run this test with UPDATE_DOCS=1");
}

#[test]
fn every_op_has_help_and_an_example_that_holds() {
    let fault = |op: &Op| {
        let rows = crate::rows(op.example.0);
        let value = rows.last().and_then(|row| row.value()).map(ToString::to_string);
        let holds =
            value.as_deref() == Some(op.example.1) && rows.iter().all(|row| row.value().is_some());
        (!holds || op.help.is_empty())
            .then(|| format!("{}: {:?}, not {}", op.name, crate::all(op.example.0), op.example.1))
    };
    assert_eq!(ops::all().filter_map(fault).collect::<Vec<_>>(), [""; 0]);
}

/// In the language's pages, a line `expression  #> value` is a test.
#[test]
fn the_manuals_examples_hold() {
    for page in ["language.md", "libraries.md"] {
        let text = std::fs::read_to_string(PAGE.replace("reference.md", page)).unwrap();
        let mut checked = 0;
        for block in text.split("```").skip(1).step_by(2) {
            let source = block.split_once('\n').unwrap().1;
            let rows = crate::rows(source);
            for (line, text) in (1..).zip(source.lines()) {
                let Some((_, expected)) = text.split_once("#> ").or(text.split_once("//> ")) else {
                    continue;
                };
                let row = rows.iter().rfind(|row| row.line <= line).unwrap();
                assert_eq!(crate::shown(row), expected, "{page}: {text}");
                checked += 1;
            }
        }
        assert!(checked > 3, "{page}");
    }
}
