//! The terminal's face of tilescope: files in, text out. Each subcommand has its own file.

#[cfg(feature = "gpu")]
mod bench;
mod check;
mod emit;
mod eval;
mod input;
mod link;
mod render;
mod report;
mod serve;
mod simulate;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

/// Evaluate, draw, share and benchmark GPU tensor layouts
#[derive(Parser)]
#[command(
    name = "tilescope",
    version,
    after_help = "Exit status: 0, or 1 when the input has an error or a kernel is wrong, or 2 for misuse."
)]
enum Command {
    /// Print the value of each statement of a script, or of each result in a dump
    Eval(eval::Eval),
    /// Report the errors of a script, or the wrong types in a dump
    Check(check::Check),
    /// Print a kernel as WGSL
    Emit(emit::Emit),
    /// Run each kernel on the GPU, check its output, and time it
    #[cfg(feature = "gpu")]
    Bench(bench::Bench),
    /// Draw a statement as text, SVG or TikZ
    Render(render::Render),
    /// Print the permalink that opens the input in the page
    Link(link::Link),
    /// Serve the page on this machine
    Serve(serve::Serve),
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Eval(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Emit(command) => command.run(),
            #[cfg(feature = "gpu")]
            Self::Bench(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "tilescope", &mut script);
                io::stdout().write_all(&script)?;
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

fn main() -> ExitCode {
    Command::parse().run().unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {}", report::printable(&format!("{error:#}")));
        ExitCode::from(if error.is::<input::Misuse>() { 2 } else { 1 })
    })
}
