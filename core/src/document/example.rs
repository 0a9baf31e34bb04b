//! The files under `examples/`: a question in a comment, optional settings, then the source.

use super::Document;
use crate::diagnostic::{Result, bail, error};

/// A source named by the question that it answers.
#[derive(Clone, Debug, Default)]
pub struct Example {
    pub question: String,
    pub document: Document,
    /// The name of the statement to draw first, from `# draw: name`.
    pub draw: Option<String>,
    /// Whether it is there to show an error, from `# expect: error`.
    pub shows_error: bool,
}

fn comment(line: &str) -> Option<&str> {
    line.strip_prefix("# ").or_else(|| line.strip_prefix("// ")).map(str::trim)
}

impl Example {
    pub fn read(file: &str) -> Result<Self> {
        let mut lines = file.lines().peekable();
        let question = lines.next().and_then(comment);
        let question = question.ok_or_else(|| error!("an example starts with `# its question`"))?;
        let mut example = Self { question: question.into(), ..Self::default() };
        while let Some(setting) = lines.peek().and_then(|line| comment(line)?.split_once(": ")) {
            match setting {
                ("target", target) => example.document.target = Some(target.parse()?),
                ("draw", name) => example.draw = Some(name.into()),
                ("expect", "error") => example.shows_error = true,
                ("expect", other) => bail!("an example can expect `error`, not `{other}`"),
                _ => break,
            }
            lines.next();
        }
        example.document.source = lines.collect::<Vec<_>>().join("\n").trim_start().into();
        Ok(example)
    }
}
