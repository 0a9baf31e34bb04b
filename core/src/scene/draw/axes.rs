//! A panel's title and the coordinates along its edges.

use super::{Anchor, Face, Pen, text_width};
use crate::scene::arrange::{Placed, TICK_FONT, TIER, TITLE, gutter};
use crate::scene::palette::Ink;
use crate::scene::panel::{ADVANCE, Panel, Tier};

pub(super) fn draw_title(pen: &mut Pen, panel: &Panel, placed: &Placed, caption: &str) {
    let [x, y] = [placed.rect.at[0], placed.rect.at[1] - gutter(panel)[1] + TITLE / 2.0 - 1.0];
    let name = shortened(&panel.name, placed.title_room, 13.0);
    let indent = if name.is_empty() { 0.0 } else { bold_width(&name, 13.0) + 10.0 };
    pen.text([x, y], name, pen.style(Ink::Text, 13.0, Face::Bold, Anchor::Start));
    let caption = shortened(caption, placed.title_room - indent, 11.0);
    let free = placed.rect.size[0] - indent - text_width(&caption, 11.0);
    pen.text(
        [x + indent, y + 0.5],
        caption,
        pen.style(Ink::Muted, 11.0, Face::Mono, Anchor::Start),
    );
    let across = &panel.axes[0].title;
    if !across.is_empty() && free > text_width(across, 11.0) + 22.0 {
        let style = pen.style(Ink::Muted, 11.0, Face::Sans, Anchor::End);
        pen.text([placed.rect.end()[0], y + 0.5], format!("{across} →"), style);
    }
}

/// An estimate for the widest of the usual fonts.
fn bold_width(text: &str, size: f64) -> f64 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 'f' | 'r' | 't' | ' ' => 0.45,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.05,
        _ => 0.73,
    };
    text.chars().map(width).sum::<f64>() * size
}

fn shortened(text: &str, room: f64, size: f64) -> String {
    let fits = (room / (size * ADVANCE)) as usize;
    match text.chars().count() {
        length if length <= fits => text.into(),
        _ if fits < 4 => String::new(),
        _ => text.chars().take(fits - 1).chain(['…']).collect(),
    }
}

pub(super) fn draw(pen: &mut Pen, panel: &Panel, placed: &Placed) {
    let [columns, rows] = &panel.axes;
    for (level, tier) in columns.tiers.iter().enumerate() {
        let y = placed.rect.at[1] - (level as f64 + 0.5) * TIER;
        draw_tier(pen, panel, placed, tier, 0, y, Anchor::Middle);
    }
    let left = placed.rect.at[0] - gutter(panel)[0] + TIER / 2.0 - 1.0;
    let titled = usize::from(!rows.title.is_empty());
    for (level, tier) in rows.tiers.iter().enumerate() {
        let turned = left + (rows.tiers.len() - 1 - level + titled) as f64 * TIER;
        let (x, anchor) = if level == 0 {
            (placed.rect.at[0] - 5.0, Anchor::End)
        } else {
            (turned, Anchor::Turned)
        };
        draw_tier(pen, panel, placed, tier, 1, x, anchor);
    }
    if titled == 1 && text_width(&rows.title, 11.0) < placed.rect.size[1] {
        let style = pen.style(Ink::Muted, 11.0, Face::Sans, Anchor::Turned);
        pen.text([left, placed.rect.center()[1]], &rows.title, style);
    }
}

/// Numbers every run of cells, or every second, fourth.. when they would touch.
fn draw_tier(
    pen: &mut Pen,
    panel: &Panel,
    placed: &Placed,
    tier: &Tier,
    d: usize,
    beside: f64,
    anchor: Anchor,
) {
    let length = tier.characters() as f64 * ADVANCE * TICK_FONT;
    let room = if anchor == Anchor::End { TICK_FONT + 1.0 } else { length + 5.0 };
    let run_size = tier.period as f64 * placed.cell[d];
    let crowded = if run_size < room { 1.6 } else { 1.0 };
    let every =
        ((room * crowded / run_size).ceil() as u64).clamp(1, 1 << 62).next_power_of_two() as i64;
    let visible = placed.visible(panel, d);
    let (low, high) = (placed.rect.at[d], placed.rect.end()[d]);
    let style = pen.style(Ink::Muted, TICK_FONT, Face::Mono, anchor);
    for run in (visible.start / tier.period / every..=(visible.end - 1) / tier.period / every)
        .map(|n| n * every)
    {
        let start = placed.pixel([run as f64 * tier.period as f64; 2])[d];
        let (from, to) = (start.max(low), (start + run_size).min(high));
        if to - from < (run_size * 0.5).min(room) && run_size >= 1.0 || start + run_size < low {
            continue;
        }
        let mut at = [beside; 2];
        at[d] = (from + to) / 2.0;
        pen.text(at, tier.text(run), style);
    }
}
