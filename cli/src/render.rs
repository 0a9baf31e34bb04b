//! `tilescope render`: a statement's picture as text, SVG or TikZ.

use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use tilescope_core::program::Evaluation;
use tilescope_core::scene::{self, Export, Format, Frame, Scene, Theme, ViewState, Widget, Window};

use crate::input::{InputArgs, Misuse};
use crate::report::{self, Reporter};

/// The window that `--visible` stands for.
const WINDOW: Window = Window { width: 1200.0, height: 800.0, density: 1.0 };

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    input: InputArgs,
    /// The statement to draw [default: a link's own, else the last that has a picture]
    #[arg(long)]
    name: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Kind,
    /// Whether text is coloured
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    /// Use the colours of the dark theme
    #[arg(long)]
    dark: bool,
    /// Light a coordinate such as "A(21,11)", a thread such as T53, "bank 4" or "offset 40"
    #[arg(long, value_name = "WHAT")]
    select: Option<String>,
    /// Set one of the picture's controls or stand-ins, such as phase=2 or colour=thread
    #[arg(long, value_name = "CONTROL=VALUE")]
    set: Vec<String>,
    /// Put another statement beside it, and mark the cells that differ
    #[arg(long, value_name = "NAME")]
    compare: Option<String>,
    /// Draw only what a 1200x800 window shows, at a link's zoom; this has no limit on size
    #[arg(long)]
    visible: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Text,
    Svg,
    Tikz,
}

impl Render {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.input.read()?;
        let evaluation = input.evaluate();
        Reporter::new(&input).all(&evaluation)?;
        let named = |name: &String| {
            evaluation.find(name).with_context(|| Misuse(format!("no statement is named {name}")))
        };
        let row = self.name.as_ref().map(named).transpose()?.or(input.document.statement);
        let row = row
            .or_else(|| scene::default_row(&evaluation))
            .context("no statement has a picture")?;
        let mut view = input.document.view.clone();
        view.pinned = self.compare.as_ref().map(named).transpose()?.or(view.pinned);
        for setting in &self.set {
            set(&evaluation, row, &mut view, setting)?;
        }
        if let Some(text) = &self.select {
            let scene = Scene::new(&evaluation, row, &view)?;
            let selection = scene.find(text).map_err(|error| Misuse(error.to_string()))?;
            Frame::new(&scene, &view, WINDOW).select(&mut view, selection);
        }

        let color = match self.color {
            clap::ColorChoice::Auto => {
                !self.input.json && AutoStream::choice(&io::stdout()) != ColorChoice::Never
            }
            choice => choice == clap::ColorChoice::Always,
        };
        let format = match self.format {
            Kind::Text => Format::Text { color },
            Kind::Svg => Format::Svg,
            Kind::Tikz => Format::Tikz,
        };
        let scene = Scene::new(&evaluation, row, &view)?;
        let theme = if self.dark { Theme::Dark } else { Theme::Light };
        let export =
            Export { scene: &scene, view: &view, theme, window: self.visible.then_some(WINDOW) };
        let mut picture = match export.write(format) {
            Err(error) if !scene.is_blank() => {
                bail!("{error}; --visible draws the part that a window shows")
            }
            written => written?,
        };
        if self.input.json {
            let line = evaluation.rows[row].line;
            picture = format!(
                "{}\n",
                serde_json::json!({"line": line, "sentence": scene.sentence(), "picture": picture})
            );
        }
        io::stdout().write_all(picture.as_bytes())?;
        Ok(report::status(&evaluation))
    }
}

/// A control may appear only once another is set, so each setting is read against the scene so far.
fn set(evaluation: &Evaluation, row: usize, view: &mut ViewState, setting: &str) -> Result<()> {
    let scene = Scene::new(evaluation, row, view)?;
    let (name, text) = setting.split_once('=').unwrap_or((setting, ""));
    let Some(control) =
        scene.controls().iter().find(|control| control.label.eq_ignore_ascii_case(name))
    else {
        let known: Vec<_> = scene.controls().iter().map(|control| control.label.as_str()).collect();
        bail!(Misuse(format!("this picture has no control {name}; it has: {}", known.join(", "))));
    };
    let (value, allowed) = match &control.widget {
        Widget::Choice(options) => (
            options.iter().position(|option| option == text).map(|at| at as i64),
            options.join(", "),
        ),
        _ => {
            let value = text
                .parse()
                .ok()
                .filter(|value| control.range.contains(value) && value % control.step == 0);
            (
                value,
                format!(
                    "{} to {} in steps of {}",
                    control.range.start(),
                    control.range.end(),
                    control.step
                ),
            )
        }
    };
    control.set(
        view,
        value.with_context(|| Misuse(format!("{name} cannot be `{text}`; it takes: {allowed}")))?,
    );
    Ok(())
}
