//! Replays a drawing as SVG.

use std::fmt::Write;

use super::{Drawing, runs, short};
use crate::scene::draw::{Anchor, Command};
use crate::scene::geometry::{Point, Rect};

pub(super) fn write(drawing: &Drawing) -> String {
    let [width, height] = drawing.size;
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" role=\"img\">\n\
         <title>{}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
        escaped(&drawing.title),
        drawing.paper
    );
    for ([x, y], commands) in &drawing.layers {
        _ = writeln!(out, "<g transform=\"translate({x} {y})\">");
        commands.iter().for_each(|command| _ = write_command(&mut out, command));
        out += "</g>\n";
    }
    out + "</svg>\n"
}

fn write_command(out: &mut String, command: &Command) -> std::fmt::Result {
    match command {
        Command::Clip(rect) => {
            let id = out.len();
            writeln!(
                out,
                "<clipPath id=\"c{id}\"><rect {}/></clipPath><g clip-path=\"url(#c{id})\">",
                bounds(rect)
            )
        }
        Command::Unclip => writeln!(out, "</g>"),
        Command::Cells { rect, columns, colors } => {
            for same in runs(*rect, *columns, colors).chunk_by(|a, b| a.0 == b.0) {
                write!(out, "<path shape-rendering=\"crispEdges\" fill=\"{}\" d=\"", same[0].0)?;
                for (_, rect) in same {
                    let ([x, y], [right, bottom]) = (rect.at.map(short), rect.end().map(short));
                    write!(out, "M{x} {y}H{right}V{bottom}H{x}z")?;
                }
                writeln!(out, "\"/>")?;
            }
            Ok(())
        }
        Command::Fill { rect, radius, color } => {
            writeln!(out, "<rect {} rx=\"{}\" fill=\"{color}\"/>", bounds(rect), short(*radius))
        }
        Command::Stroke { rect, radius, color, width } => {
            let (bounds, radius) = (bounds(rect), short(*radius));
            writeln!(
                out,
                "<rect {bounds} rx=\"{radius}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\"/>"
            )
        }
        Command::Lines { segments, color, width } => {
            let path: String = segments.iter().map(|segment| path(segment)).collect();
            writeln!(
                out,
                "<path fill=\"none\" stroke=\"{color}\" stroke-width=\"{}\" d=\"{path}\"/>",
                short(*width)
            )
        }
        Command::Triangles { corners, color } => {
            let path: String = corners.iter().map(|triangle| path(triangle) + "z").collect();
            writeln!(out, "<path fill=\"{color}\" d=\"{path}\"/>")
        }
        Command::Text { spans, style } => {
            let ((weight, family), color, size) =
                (style.face.css(), style.color, short(style.size));
            let anchor = match style.anchor {
                Anchor::Start => "start",
                Anchor::Middle | Anchor::Turned => "middle",
                Anchor::End => "end",
            };
            write!(out, "<g fill=\"{color}\" font-family=\"{family}\" font-size=\"{size}\" ")?;
            writeln!(out, "font-weight=\"{weight}\" text-anchor=\"{anchor}\">")?;
            for ([x, y], text) in spans.iter().filter(|span| !span.1.is_empty()) {
                write!(out, "<text x=\"{}\" y=\"{}\"", short(*x), short(y + style.baseline()))?;
                if style.anchor == Anchor::Turned {
                    write!(out, " transform=\"rotate(-90 {} {})\"", short(*x), short(*y))?;
                }
                writeln!(out, ">{}</text>", escaped(text))?;
            }
            writeln!(out, "</g>")
        }
    }
}

fn bounds(rect: &Rect) -> String {
    let ([x, y], [width, height]) = (rect.at.map(short), rect.size.map(short));
    format!("x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

fn path(points: &[Point]) -> String {
    let step = |(index, &[x, y]): (usize, &Point)| {
        format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, short(x), short(y))
    };
    points.iter().enumerate().map(step).collect()
}

/// XML has no way to write control characters, so they are replaced.
fn escaped(text: &str) -> String {
    let text =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
