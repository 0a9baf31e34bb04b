//! Replays a drawing as a LaTeX document with one TikZ picture.
//!
//! Labels are plain TeX boxes rather than nodes: thousands of nodes would exhaust pdfTeX's memory.

use std::fmt::Write;

use super::{Drawing, runs, short};
use crate::scene::draw::{Anchor, Command, Face};
use crate::scene::geometry::{Point, Rect};
use crate::scene::palette::Color;

/// TeX refuses lengths past 16,383 pt.
const LONGEST_POINTS: f64 = 14_000.0;
/// PGF's time grows with the square of a path's length.
const PATH_PARTS: usize = 32;

const OPENING: &str = r"\documentclass{article}
\usepackage{tikz}
\begin{document}
\setbox0\hbox{%
% The picture needs only the tikz package, and can be copied from here..
";
const CLOSING: &str = r"\end{tikzpicture}%
% ..to here.
}
\ifdefined\pdfpagewidth \pdfpagewidth\wd0 \pdfpageheight\ht0 \else \pagewidth\wd0 \pageheight\ht0 \fi
\hoffset-1in \voffset-1in \shipout\box0
\end{document}
";

pub(super) fn write(drawing: &Drawing) -> String {
    let unit = (LONGEST_POINTS / drawing.size[0].max(drawing.size[1])).min(0.75);
    let unit = (unit * 1000.0).floor() / 1000.0;
    let mut tikz = Tikz { out: OPENING.into(), unit, shift: [0.0; 2] };
    _ = writeln!(tikz.out, "\\begin{{tikzpicture}}[x={unit}pt,y=-{unit}pt]");
    tikz.out += "\\def\\C#1{\\definecolor{ink}{HTML}{#1}\\color{ink}}\n";
    tikz.out += "\\def\\T#1#2#3{\\rlap{\\kern#1pt\\lower#2pt\\hbox to0pt{#3}}}\n";
    let page = Rect { at: [0.0; 2], size: drawing.size };
    _ = writeln!(tikz.out, "\\useasboundingbox {};", tikz.rectangle(&page));
    _ = tikz.command(&Command::Fill { rect: page, radius: 0.0, color: drawing.paper });
    for (shift, commands) in &drawing.layers {
        tikz.shift = *shift;
        commands.iter().for_each(|command| _ = tikz.command(command));
    }
    tikz.out + CLOSING
}

struct Tikz {
    out: String,
    /// Points to a pixel.
    unit: f64,
    shift: Point,
}

impl Tikz {
    fn point(&self, [x, y]: Point) -> String {
        // A magnified diagram reaches far outside its clip, and past TeX's lengths.
        let [x, y] = [x + self.shift[0], y + self.shift[1]]
            .map(|at| short(at.clamp(-1000.0, 15_000.0 / self.unit)));
        format!("({x},{y})")
    }

    fn rectangle(&self, rect: &Rect) -> String {
        format!("{}rectangle{}", self.point(rect.at), self.point(rect.end()))
    }

    fn polyline(&self, points: &[Point]) -> String {
        points.iter().map(|&point| self.point(point)).collect::<Vec<_>>().join("--")
    }

    fn points(&self, pixels: f64) -> f64 {
        short(pixels * self.unit)
    }

    fn paths(&mut self, color: Color, action: &str, parts: &[String]) -> std::fmt::Result {
        write!(self.out, "\\C{{{}}}", color.to_string()[1..].to_uppercase())?;
        parts
            .chunks(PATH_PARTS)
            .try_for_each(|parts| writeln!(self.out, "\\{action} {};", parts.concat()))
    }

    fn command(&mut self, command: &Command) -> std::fmt::Result {
        match command {
            Command::Clip(rect) => {
                writeln!(self.out, "\\begin{{scope}}\\clip {};", self.rectangle(rect))
            }
            Command::Unclip => writeln!(self.out, "\\end{{scope}}"),
            Command::Cells { rect, columns, colors } => {
                for same in runs(*rect, *columns, colors).chunk_by(|a, b| a.0 == b.0) {
                    let parts: Vec<_> = same.iter().map(|(_, rect)| self.rectangle(rect)).collect();
                    self.paths(same[0].0, "fill", &parts)?;
                }
                Ok(())
            }
            Command::Fill { rect, radius, color } => {
                let action = format!("fill[rounded corners={}pt]", self.points(*radius));
                self.paths(*color, &action, &[self.rectangle(rect)])
            }
            Command::Stroke { rect, radius, color, width } => {
                let action = format!(
                    "draw[line width={}pt,rounded corners={}pt]",
                    self.points(*width),
                    self.points(*radius)
                );
                self.paths(*color, &action, &[self.rectangle(rect)])
            }
            Command::Lines { segments, color, width } => {
                let parts: Vec<_> = segments.iter().map(|segment| self.polyline(segment)).collect();
                self.paths(*color, &format!("draw[line width={}pt]", self.points(*width)), &parts)
            }
            Command::Triangles { corners, color } => {
                let parts: Vec<_> =
                    corners.iter().map(|triangle| self.polyline(triangle) + "--cycle").collect();
                self.paths(*color, "fill", &parts)
            }
            Command::Text { spans, style } => {
                self.paths(style.color, "", &[])?;
                // Computer Modern, scaled by TeX itself, is in every installation.
                let (name, size) = match style.face {
                    Face::Mono => ("cmtt10", style.size * 1.1),
                    Face::Sans => ("cmss10", style.size),
                    Face::Bold => ("cmssbx10", style.size),
                };
                let font = format!("\\font\\F={name} at {}pt\\F", self.points(size.round()));
                let spans = spans.iter().filter(|span| !span.1.is_empty());
                if style.anchor == Anchor::Turned {
                    for (at, text) in spans {
                        let (at, text) = (self.point(*at), escaped(text, style.face));
                        writeln!(self.out, "\\node[rotate=90] at {at} {{{font} {text}}};")?;
                    }
                    return Ok(());
                }
                writeln!(self.out, "\\pgftext[left,base]{{{font}%")?;
                let before = if style.anchor == Anchor::Start { "" } else { "\\hss " };
                let after = if style.anchor == Anchor::End { "" } else { "\\hss" };
                for ([x, y], text) in spans {
                    let (x, y) = (
                        self.points(x + self.shift[0]),
                        self.points(y + self.shift[1] + style.baseline()),
                    );
                    writeln!(
                        self.out,
                        "\\T{{{x}}}{{{y}}}{{{before}{}{after}}}%",
                        escaped(text, style.face)
                    )?;
                }
                writeln!(self.out, "}}")
            }
        }
    }
}

/// Text that TeX prints and never runs. A character that Computer Modern lacks becomes a question mark.
fn escaped(text: &str, face: Face) -> String {
    let character = |c: char| match c {
        '×' => "$\\times$".into(),
        '÷' => "$\\div$".into(),
        '→' => "$\\to$".into(),
        '·' => "$\\cdot$".into(),
        '∘' => "$\\circ$".into(),
        '…' => "...".into(),
        '–' if face == Face::Mono => "-".into(),
        '–' => "--".into(),
        '#' | '$' | '%' | '&' | '\\' | '^' | '_' | '{' | '}' | '~' | '<' | '>' | '|' | '"' => {
            match face {
                Face::Mono => format!("{{\\char{}}}", c as u32),
                _ => format!("{{\\ttfamily\\char{}}}", c as u32),
            }
        }
        ' '..='~' => c.to_string(),
        _ => "?".into(),
    };
    text.chars().map(character).collect()
}
