//! `tilescope eval`: the value of each statement.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use tilescope_core::program::Row;

use crate::input::{InputArgs, Misuse};
use crate::report::{self, Reporter, printable};
use crate::simulate;

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    input: InputArgs,
    /// Run a dataflow module, with these tokens at an input port, such as xs=[1,2,3]
    #[arg(long = "input", value_name = "NAME=JSON")]
    inputs: Vec<String>,
}

impl Eval {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.input.read()?;
        let (evaluation, reporter) = (input.evaluate(), Reporter::new(&input));
        match simulate::root(&evaluation) {
            Some(root) if !self.inputs.is_empty() || root.1.inputs.iter().all(Option::is_some) => {
                reporter.all(&evaluation)?;
                return simulate::run(root, &self.inputs, self.input.json, &reporter);
            }
            None if !self.inputs.is_empty()
                && evaluation.rows.iter().all(|row| row.error().is_none()) =>
            {
                bail!(Misuse("--input needs a module with a dataflow graph".into()))
            }
            _ => {}
        }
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
