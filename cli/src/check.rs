//! `tilescope check`: only what is wrong, for a script or a dump.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use tilescope_core::program::{SourceKind, canonical};

use crate::input::{InputArgs, Misuse};
use crate::report::{self, Reporter, printable};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    input: InputArgs,
    /// Print a dataflow module in its canonical form, if it verifies
    #[arg(long, conflicts_with = "json")]
    canonical: bool,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.input.read()?;
        let evaluation = input.evaluate();
        let mut out = io::stdout().lock();
        if self.canonical {
            if evaluation.kind != SourceKind::Dump {
                bail!(Misuse("--canonical needs an MLIR module".into()));
            }
            Reporter::new(&input).all(&evaluation)?;
            if evaluation.rows.iter().all(|row| row.error().is_none()) {
                write!(out, "{}", printable(&canonical(&input.document.source)))?;
            }
        } else if self.input.json {
            for row in evaluation
                .rows
                .iter()
                .filter(|row| row.error().is_some() || !row.warnings.is_empty())
            {
                writeln!(out, "{}", row.json())?;
            }
        } else {
            Reporter::new(&input).all(&evaluation)?;
            let errors = evaluation.rows.iter().filter(|row| row.error().is_some()).count();
            let plural = if errors == 1 { "" } else { "s" };
            writeln!(
                out,
                "{}: {} checked, {errors} error{plural}",
                printable(&input.name),
                evaluation.rows.len()
            )?;
        }
        Ok(report::status(&evaluation))
    }
}
