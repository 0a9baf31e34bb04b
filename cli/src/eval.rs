//! `tilescope eval`: the value of each statement.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use tilescope_core::program::Row;

use crate::input::InputArgs;
use crate::report::{self, Reporter, printable};

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    input: InputArgs,
}

impl Eval {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.input.read()?;
        let (evaluation, reporter) = (input.evaluate(), Reporter::new(&input));
        let mut out = BufWriter::new(io::stdout().lock());
        for row in &evaluation.rows {
            if self.input.json {
                writeln!(out, "{}", row.json())?;
                continue;
            }
            write!(out, "{}", printable(&text(row)))?;
            if row.error().is_some() || !row.warnings.is_empty() {
                out.flush()?;
                reporter.row(row)?;
            }
        }
        out.flush()?;
        Ok(report::status(&evaluation))
    }
}

fn text(row: &Row) -> String {
    let Some(value) = row.value() else { return String::new() };
    let name = row.name.as_ref().map(|name| format!("{name} = ")).unwrap_or_default();
    let notes = row.notes.iter().map(|note| format!("  note: {note}\n"));
    let fixes = row.fixes.iter().map(|fix| format!("  help: {}\n", report::describe(fix)));
    format!("{name}{value}\n{}", notes.chain(fixes).collect::<String>())
}
