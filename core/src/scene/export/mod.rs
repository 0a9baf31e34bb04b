//! Pictures as files: all of a scene at a readable size, or the part that a window shows.

mod svg;
mod text;
mod tikz;

use serde::{Deserialize, Serialize};

use super::draw::{Anchor, Command, Detail, Face, Pen};
use super::frame::{Frame, Window};
use super::palette::{Color, Ink, Theme};
use super::panel::Kind;
use super::{Scene, ViewState};
use crate::diagnostic::{Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Svg,
    Png,
    Tikz,
    /// For a terminal, with or without colours.
    Text {
        color: bool,
    },
}

impl Format {
    /// The most cells that an export of a whole scene may have.
    pub fn max_cells(self) -> usize {
        match self {
            Self::Svg | Self::Png => 1 << 16,
            Self::Tikz | Self::Text { .. } => 1 << 14,
        }
    }
}

/// What to export.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub scene: &'a Scene,
    pub view: &'a ViewState,
    pub theme: Theme,
    /// The window whose contents are wanted; `None` for the whole scene.
    pub window: Option<Window>,
}

/// A finished picture, with its sentence above it.
pub struct Drawing {
    pub size: [f64; 2],
    pub paper: Color,
    pub title: String,
    /// The heading, and the picture, each with how far to shift it.
    pub layers: [([f64; 2], Vec<Command>); 2],
}

impl Scene {
    /// Whether a format can hold the whole scene.
    pub fn fits(&self, format: Format) -> bool {
        self.cells() <= format.max_cells() as u128
    }

    fn cells(&self) -> u128 {
        let grids = self.sheet.panels.iter().filter(|panel| panel.kind == Kind::Grid);
        grids.map(|panel| panel.axes[0].extent as u128 * panel.axes[1].extent as u128).sum()
    }
}

impl Export<'_> {
    /// The file's text, for every format but PNG, which the page makes from [`Self::drawing`].
    pub fn write(&self, format: Format) -> Result<String> {
        match format {
            Format::Svg | Format::Png => Ok(svg::write(&self.drawing(format)?)),
            Format::Tikz => Ok(tikz::write(&self.drawing(format)?)),
            Format::Text { color } => {
                Ok(text::write(&self.frame(format)?, color.then_some(self.theme)))
            }
        }
    }

    pub fn drawing(&self, format: Format) -> Result<Drawing> {
        const MARGIN: f64 = 14.0;
        let frame = self.frame(format)?;
        let mut pen = Pen::new(self.theme);
        frame.draw_base(&mut pen, Detail { cells: format.max_cells(), labels: format.max_cells() });
        frame.draw_overlay(&mut pen, None);

        let (sheet, mut heading) = (&self.scene.sheet, Pen::new(self.theme));
        let (width, mut y) = (frame.used.size[0].max(620.0).ceil(), 6.0);
        let stand_ins = self.scene.stand_in_note();
        let notes =
            sheet.notes.iter().chain(&stand_ins).map(|note| (note, Ink::Muted, 11.5, Face::Sans));
        for (text, ink, size, face) in
            [(&sheet.sentence, Ink::Text, 14.0, Face::Bold)].into_iter().chain(notes)
        {
            for line in wrapped(text, ((width - 2.0 * MARGIN) / (size * 0.56)) as usize) {
                heading.text(
                    [MARGIN, y + size],
                    line,
                    heading.style(ink, size, face, Anchor::Start),
                );
                y += size * 1.4;
            }
        }
        let shift =
            [(width / 2.0 - frame.used.center()[0]).round(), (y + 6.0 - frame.used.at[1]).round()];
        Ok(Drawing {
            size: [width, (y + 6.0 + frame.used.size[1]).ceil()],
            paper: Frame::paper(self.theme),
            title: sheet.sentence.clone(),
            layers: [([0.0; 2], heading.commands), (shift, pen.commands)],
        })
    }

    fn frame(&self, format: Format) -> Result<Frame<'_>> {
        let scene = self.scene;
        ensure!(!scene.is_blank(), "{}", scene.sentence());
        if let Some(window) = self.window {
            return Ok(Frame::new(scene, self.view, window));
        }
        let (cells, limit) = (scene.cells(), format.max_cells());
        ensure!(
            scene.fits(format),
            "this picture has {cells} cells, and this format takes at most {limit}"
        );
        Ok(Frame::whole(scene, self.view))
    }
}

impl Scene {
    /// Says that some numbers are only stand-ins, where no controls show it.
    fn stand_in_note(&self) -> Option<String> {
        let stand_ins =
            self.controls().iter().filter(|control| control.widget == super::Widget::StandIn);
        let values = super::words::joined(
            stand_ins.map(|control| format!("{} = {}", control.label, control.value)),
            ", ",
        );
        (!values.is_empty()).then(|| format!("Stand-ins for dynamic values: {values}."))
    }
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

/// A length to a hundredth of a pixel, without needless digits.
fn short(length: f64) -> f64 {
    (length * 100.0).round() / 100.0 + 0.0
}

/// The cells of [`Command::Cells`] as rectangles, with neighbours of one colour merged, sorted by colour.
fn runs(rect: super::Rect, columns: usize, colors: &[Color]) -> Vec<(Color, super::Rect)> {
    let cell = [rect.size[0] / columns as f64, rect.size[1] / (colors.len() / columns) as f64];
    let mut runs = Vec::new();
    for (row, colors) in colors.chunks(columns).enumerate() {
        let mut x = rect.at[0];
        for run in colors.chunk_by(|a, b| a == b) {
            let width = run.len() as f64 * cell[0];
            runs.push((
                run[0],
                super::Rect::new(x, rect.at[1] + row as f64 * cell[1], width, cell[1]),
            ));
            x += width;
        }
    }
    runs.sort_by_key(|run| run.0);
    runs
}
