//! Runs the dataflow graph of a module for `tilescope eval`, and prints what its outputs received.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use tilescope_core::dataflow::{Graph, MAX_STEPS, Run};
use tilescope_core::ops::Value;
use tilescope_core::program::{Evaluation, Outcome, Row};

use crate::input::Misuse;
use crate::report::{Reporter, printable};

/// The graph that a module runs, and its row.
pub fn root(evaluation: &Evaluation) -> Option<(&Row, &Graph)> {
    evaluation.rows.iter().find_map(|row| match row.value()? {
        Value::Graph(graph) if graph.is_root => Some((row, &**graph)),
        _ => None,
    })
}

/// Each of `inputs` is `NAME=JSON`, and takes the place of the source's own comment for that port.
pub fn run(
    (row, graph): (&Row, &Graph),
    inputs: &[String],
    json: bool,
    reporter: &Reporter,
) -> Result<ExitCode> {
    let mut graph = graph.clone();
    for input in inputs {
        let (name, tokens) = input
            .split_once('=')
            .with_context(|| Misuse(format!("--input {input} is not NAME=JSON")))?;
        graph.feed(name, tokens).map_err(|error| anyhow!(Misuse(error.to_string())))?;
    }
    let mut run =
        Run::new(&graph, MAX_STEPS).map_err(|error| anyhow!(Misuse(error.to_string())))?;
    let (outcome, mut out) = (run.complete(MAX_STEPS), io::stdout().lock());
    // What a run that never ends has sent so far is as long as the limit, and of no use.
    for (name, tokens) in run.outputs().filter(|_| !run.is_cut_short()) {
        match json {
            true => writeln!(
                out,
                "{{\"line\": {}, \"name\": {}, \"value\": {tokens}}}",
                row.line,
                serde_json::json!(name)
            )?,
            false => writeln!(out, "{} = {tokens}", printable(name))?,
        }
    }
    let Err(error) = outcome else { return Ok(ExitCode::SUCCESS) };
    match json {
        true => {
            writeln!(out, "{}", Row::new(row.line, row.span, None, Outcome::Error(error)).json())?
        }
        false => reporter.error(&error, row)?,
    }
    Ok(ExitCode::FAILURE)
}
