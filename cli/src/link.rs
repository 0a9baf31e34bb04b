//! `tilescope link`: the permalink that opens the input in the page.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Args, ValueHint};

use crate::input::InputArgs;
use crate::serve::DEFAULT_ADDRESS;

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    input: InputArgs,
    /// The address of the page
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url, default_value_t = format!("http://{DEFAULT_ADDRESS}/"))]
    base: String,
}

impl Link {
    /// The source is not evaluated: a link is also how one asks about an error.
    pub fn run(self) -> Result<ExitCode> {
        let link =
            self.input.read()?.document.link(&self.base).map_err(|error| anyhow!("{error}"))?;
        if self.input.json {
            writeln!(io::stdout(), "{}", serde_json::json!({ "link": link }))?;
        } else {
            writeln!(io::stdout(), "{link}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
