//! Boxes, frames, arrows and text over a panel.

use super::{Anchor, Command, Face, Pen};
use crate::scene::arrange::Placed;
use crate::scene::geometry::{Point, Rect, both};
use crate::scene::palette::Ink;
use crate::scene::panel::{Block, Kind, LabelSize, Shape};

pub(super) fn draw(pen: &mut Pen, kind: Kind, placed: &Placed, shapes: &[Shape]) {
    let bounds = placed.rect.grown(3.0);
    // Only a diagram's text is magnified with it.
    let scale = if kind == Kind::Diagram { placed.cell[0] } else { 1.0 };
    let alike = label_sizes(shapes);
    pen.commands.push(Command::Clip(bounds));
    for shape in shapes {
        match shape {
            Shape::Block(block) if placed.pixels(block.area).overlap(&bounds).is_some() => {
                let sizes = alike
                    .iter()
                    .find(|(first, _)| is_alike(first, block))
                    .map_or(&[][..], |found| &found.1);
                draw_block(pen, kind, placed.pixels(block.area), block, sizes, scale);
            }
            Shape::Block(_) => {}
            &Shape::Outline { area, ink, heavy } => {
                let exact = placed.pixels(area);
                let size = exact.size.map(|side| side.max(if heavy { 5.0 } else { 2.0 }));
                let rect = Rect { at: both(|d| exact.center()[d] - size[d] / 2.0), size };
                if let Some(rect) = rect.overlap(&bounds.grown(4.0)) {
                    draw_outline(pen, rect, ink, heavy);
                }
            }
            Shape::Arrow { points, ink } => {
                let points: Vec<Point> = points.iter().map(|&point| placed.pixel(point)).collect();
                draw_arrow(pen, points, *ink, scale);
            }
            Shape::Text { at, text, ink } if scale > 0.45 => {
                pen.text(
                    placed.pixel(*at),
                    text,
                    pen.style(*ink, 11.0 * scale, Face::Mono, Anchor::Middle),
                );
            }
            Shape::Text { .. } => {}
        }
    }
    pen.commands.push(Command::Unclip);
}

fn is_alike(a: &Block, b: &Block) -> bool {
    a.area.size == b.area.size && a.labels.len() == b.labels.len()
}

/// Boxes that are alike are labelled alike, so each level of label needs the room of its longest.
fn label_sizes(shapes: &[Shape]) -> Vec<(&Block, Vec<LabelSize>)> {
    let mut groups: Vec<(&Block, Vec<LabelSize>)> = Vec::new();
    for shape in shapes {
        let Shape::Block(block) = shape else { continue };
        let sizes = block.labels.iter().map(|label| LabelSize::of(label));
        match groups.iter_mut().find(|(first, _)| is_alike(first, block)) {
            Some((_, most)) => most.iter_mut().zip(sizes).for_each(|(most, size)| {
                (most.characters, most.lines) =
                    (most.characters.max(size.characters), most.lines.max(size.lines));
            }),
            None => groups.push((block, sizes.collect())),
        }
    }
    groups
}

fn draw_outline(pen: &mut Pen, rect: Rect, ink: Ink, heavy: bool) {
    let small = rect.size[0].min(rect.size[1]) < 9.0;
    let width = if heavy {
        2.0
    } else if small {
        1.0
    } else {
        1.5
    };
    if heavy {
        pen.commands.push(Command::Stroke {
            rect,
            radius: 0.0,
            color: pen.palette.color(Ink::Paper),
            width: 4.0,
        });
    }
    pen.commands.push(Command::Stroke { rect, radius: 0.0, color: pen.palette.color(ink), width });
}

fn draw_block(
    pen: &mut Pen,
    kind: Kind,
    whole: Rect,
    block: &Block,
    sizes: &[LabelSize],
    scale: f64,
) {
    let side = whole.size[0].min(whole.size[1]);
    let rect = if kind == Kind::Strip && side > 5.0 { whole.grown(-0.75) } else { whole };
    let radius = if kind == Kind::Grid { 0.0 } else { (side / 6.0).min(6.0 * scale) };
    pen.commands.push(Command::Fill { rect, radius, color: pen.fill(block.paint) });
    if let Some(ink) = block.border {
        let width = if ink == Ink::Rule || side < 8.0 { 1.0 } else { 1.5 };
        pen.commands.push(Command::Stroke { rect, radius, color: pen.palette.color(ink), width });
    }
    let natural = whole.size.map(|side| side / scale);
    let sized = block
        .labels
        .iter()
        .zip(sizes)
        .map(|(label, size)| (label, size.font_size(natural).min(11.5)));
    let mut legible = sized.filter(|&(_, size)| size >= 7.0 && size * scale >= 5.0);
    if let Some((label, size)) =
        legible.clone().find(|label| label.1 >= 8.5).or_else(|| legible.next())
    {
        pen.label(rect.center(), label, pen.writing(block.paint), size * scale);
    }
}

fn draw_arrow(pen: &mut Pen, mut points: Vec<Point>, ink: Ink, scale: f64) {
    let &mut [.., before, ref mut tip] = points.as_mut_slice() else { return };
    let length = (tip[0] - before[0]).hypot(tip[1] - before[1]).max(1e-9);
    let back = both(|d| (before[d] - tip[d]) / length * 7.0 * scale);
    let wing = |side: f64| [tip[0] + back[0] - side * back[1], tip[1] + back[1] + side * back[0]];
    let (head, color) = ([*tip, wing(0.5), wing(-0.5)], pen.palette.color(ink));
    *tip = wing(0.0);
    pen.lines(
        points.windows(2).map(|pair| [pair[0], pair[1]]).collect(),
        color,
        (1.5 * scale).max(0.75),
    );
    pen.commands.push(Command::Triangles { corners: vec![head], color });
}
