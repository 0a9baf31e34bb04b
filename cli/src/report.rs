//! Errors and warnings on standard error, each with its `file:line:col` and the guilty text.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::process::ExitCode;

use anyhow::Result;
use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{self, Files, SimpleFile};
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use codespan_reporting::term::{self, Config, DisplayStyle};
use tilescope_core::diagnostic::{Error, Fix, Severity};
use tilescope_core::program::{Evaluation, Row};

use crate::input::Input;

/// A longer line is not quoted.
const LONGEST_QUOTE: usize = 1000;

/// `text` with a space for each byte of a control character, which a terminal would obey.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\r' if letters.peek() != Some(&'\n') => shown.push('\n'),
            '\n' | '\t' => shown.push(letter),
            _ if letter.is_control() => shown.extend(std::iter::repeat_n(' ', letter.len_utf8())),
            _ => shown.push(letter),
        }
    }
    shown
}

/// The fix's label with the text that it would write.
pub fn describe(fix: &Fix) -> String {
    let texts: Vec<_> =
        fix.edits.iter().map(|edit| edit.text.trim()).filter(|text| !text.is_empty()).collect();
    if texts.is_empty() {
        fix.label.clone()
    } else {
        format!("{}: {}", fix.label, texts.join(" .. "))
    }
}

/// 1 if any statement failed, else 0.
pub fn status(evaluation: &Evaluation) -> ExitCode {
    u8::from(evaluation.rows.iter().any(|row| row.error().is_some())).into()
}

pub struct Reporter {
    file: SimpleFile<String, String>,
}

impl Reporter {
    pub fn new(input: &Input) -> Self {
        Self { file: SimpleFile::new(printable(&input.name), printable(&input.document.source)) }
    }

    /// Prints every warning and error.
    pub fn all(&self, evaluation: &Evaluation) -> Result<()> {
        evaluation.rows.iter().try_for_each(|row| self.row(row))
    }

    pub fn row(&self, row: &Row) -> Result<()> {
        row.warnings.iter().chain(row.error()).try_for_each(|error| self.error(error, row))
    }

    /// Prints `error`, at the whole of `row` if it has no span of its own.
    pub fn error(&self, error: &Error, row: &Row) -> Result<()> {
        let (span, source) = (error.span.unwrap_or(row.span), self.file.source());
        let notes = error.notes.iter().map(|note| format!("note: {note}"));
        let fixes = error.fixes.iter().map(|fix| format!("help: {}", describe(fix)));
        let diagnostic = if error.severity == Severity::Warning {
            Diagnostic::warning()
        } else {
            Diagnostic::error()
        };
        let diagnostic = diagnostic
            .with_message(printable(&error.message))
            .with_label(Label::primary((), span.range()))
            .with_notes(notes.chain(fixes).map(|note| printable(&note)).collect());
        let (before, after) = source.as_bytes().split_at(span.start);
        let is_quotable = |side: &mut dyn Iterator<Item = &u8>| {
            side.take_while(|byte| **byte != b'\n').nth(LONGEST_QUOTE).is_none()
        };
        let quoted = is_quotable(&mut before.iter().rev()) && is_quotable(&mut after.iter());
        let config = Config {
            display_style: if quoted { DisplayStyle::Rich } else { DisplayStyle::Medium },
            ..Config::default()
        };
        let colour =
            if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
        let mut stream = BufferedStandardStream::stderr(colour);
        term::emit_to_write_style(&mut stream, &config, self, &diagnostic)?;
        Ok(io::Write::flush(&mut stream)?)
    }
}

impl<'a> Files<'a> for Reporter {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.file.name())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.file.source())
    }

    fn line_index(&self, (): (), byte: usize) -> Result<usize, files::Error> {
        self.file.line_index((), byte)
    }

    fn line_range(&self, (): (), line: usize) -> Result<Range<usize>, files::Error> {
        self.file.line_range((), line)
    }

    /// The default goes byte by byte, which is slow for many errors on one long line.
    fn column_number(&self, (): (), line: usize, byte: usize) -> Result<usize, files::Error> {
        let before = self.file.source().get(self.line_range((), line)?.start..byte);
        Ok(1 + before.unwrap_or_default().chars().count())
    }
}
