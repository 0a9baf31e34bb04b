//! What every subcommand reads: a file, standard input or an argument, holding source or a permalink.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use tilescope_core::document::Document;
use tilescope_core::hardware::Target;
use tilescope_core::program::{self, Evaluation, MAX_DUMP_BYTES};

/// A fault in how tilescope was called rather than in its input: exit status 2.
#[derive(Debug)]
pub struct Misuse(pub String);

impl std::fmt::Display for Misuse {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Misuse {}

#[derive(Args)]
pub struct InputArgs {
    /// A script, an MLIR or Triton dump, or a permalink; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Read SOURCE instead of a file
    #[arg(
        short = 'e',
        long = "source",
        value_name = "SOURCE",
        conflicts_with = "file",
        allow_hyphen_values = true
    )]
    source: Option<String>,
    /// The GPU, such as sm90 or gfx942 [default: that of the first vendor atom, else sm90]
    #[arg(long, value_parser = |name: &str| name.parse::<Target>().map_err(|error| error.to_string()))]
    target: Option<Target>,
    /// Print JSON, one object a line
    #[arg(long)]
    pub json: bool,
}

pub struct Input {
    /// What diagnostics call it.
    pub name: String,
    /// The source with `--target`; from a permalink, also its statement and view.
    pub document: Document,
}

impl InputArgs {
    pub fn read(&self) -> Result<Input> {
        let (name, text) = match (&self.source, self.file.as_deref()) {
            (Some(source), _) => ("<source>".into(), source.clone()),
            (None, None) if io::stdin().is_terminal() => {
                bail!(Misuse("no input: give a FILE, `-` for standard input, or -e SOURCE".into()))
            }
            (None, Some(path)) if path != Path::new("-") => {
                let name = path.display().to_string();
                if !path.exists() && Document::from_link(&name).is_some() {
                    ("<link>".into(), name)
                } else {
                    let text = File::open(path)
                        .and_then(decode)
                        .with_context(|| Misuse(format!("cannot read {name}")))?;
                    (name, text)
                }
            }
            (None, _) => {
                ("<stdin>".into(), decode(io::stdin()).context("cannot read standard input")?)
            }
        };
        let mut document = match Document::from_link(&text) {
            Some(linked) => linked.map_err(|error| anyhow::anyhow!("{error}"))?,
            None => Document { source: text, ..Document::default() },
        };
        document.target = self.target.or(document.target);
        Ok(Input { name, document })
    }
}

/// Reads just past the size limit, so that evaluation refuses an endless input.
fn decode(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.take(2 * MAX_DUMP_BYTES as u64 + 8).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl Input {
    pub fn evaluate(&self) -> Evaluation {
        let evaluation = program::evaluate(&self.document.source, self.document.target);
        if evaluation.rows.is_empty() {
            eprintln!("note: {} has nothing to evaluate", crate::report::printable(&self.name));
        }
        evaluation
    }
}
