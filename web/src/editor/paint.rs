//! The lines in view, with their colours and underlines, and the result of each statement.

use std::ops::Range;

use leptos::prelude::*;
use tilescope_core::diagnostic::Span;
use tilescope_core::document::{Text, brief};
use tilescope_core::program::{Outcome, Row};
use tilescope_core::syntax::{TokenClass, highlight};

use super::Viewport;
use crate::state::State;

/// A longer line is painted only this far.
pub const MAX_LINE_BYTES: usize = 4000;
/// Colouring starts this many lines above the view, in case a comment or a bracket opens there.
const CONTEXT_LINES: usize = 20;

/// A stretch of a line with one look: its CSS classes and its text.
type Piece = (String, String);

fn in_view(source: &Text, viewport: Viewport) -> Range<usize> {
    let lines = viewport.lines.get();
    lines.start.min(source.line_count())..lines.end.min(source.line_count())
}

/// The indices of the rows that reach into `lines`.
fn rows_in(rows: &[Row], source: &Text, lines: Range<usize>) -> Range<usize> {
    let span = source.lines(lines, usize::MAX / 2);
    let end = rows.partition_point(|row| row.span.start <= span.end);
    rows[..end].partition_point(|row| row.span.end < span.start)..end
}

fn underlines(rows: &[Row]) -> Vec<(Span, &'static str)> {
    let mut marks = Vec::new();
    for row in rows {
        marks.extend(row.error().map(|error| (error.span.unwrap_or(row.span), "error")));
        marks.extend(
            row.warnings.iter().map(|warning| (warning.span.unwrap_or(row.span), "warning")),
        );
    }
    // What is missing has no text, so the character before it takes the line.
    for (span, _) in &mut marks {
        span.start = span.start.min(span.end.saturating_sub(1));
    }
    marks
}

/// Cuts `line`, which starts at `start` in the source, wherever its look changes.
fn pieces(
    line: &str,
    start: usize,
    colours: &[(Span, TokenClass)],
    at: usize,
    marks: &[(Span, &str)],
) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut next, mut look) = (colours.partition_point(|(span, _)| span.end <= at), None);
    for (index, c) in line.char_indices() {
        while colours.get(next).is_some_and(|(span, _)| span.end <= at + index) {
            next += 1;
        }
        let colour = colours.get(next).filter(|(span, _)| span.start <= at + index);
        let colour = colour.map_or("plain", |(_, class)| class.name());
        let mark = marks.iter().find(|(span, _)| {
            span.start < start + index + c.len_utf8() && start + index < span.end
        });
        let mark = mark.map_or("", |(_, mark)| mark);
        match pieces.last_mut() {
            Some((_, text)) if look == Some((colour, mark)) => text.push(c),
            _ => pieces.push((format!("t-{colour} {mark}"), c.into())),
        }
        look = Some((colour, mark));
    }
    pieces
}

fn paint(source: &Text, lines: Range<usize>, marks: &[(Span, &str)]) -> Vec<Vec<Piece>> {
    let first = lines.start.saturating_sub(CONTEXT_LINES);
    let spans: Vec<Span> =
        (first..lines.end).map(|line| source.lines(line..line + 1, MAX_LINE_BYTES)).collect();
    let text: String = spans.iter().flat_map(|span| [&source[span.range()], "\n"]).collect();
    let colours = highlight(&text);
    let (mut painted, mut at) = (Vec::new(), 0);
    for (line, span) in (first..).zip(spans) {
        if line >= lines.start {
            let touches =
                |(mark, _): &&(Span, &str)| mark.start <= span.end && span.start <= mark.end;
            let marks: Vec<_> = marks.iter().filter(touches).copied().collect();
            painted.push(pieces(&source[span.range()], span.start, &colours, at, &marks));
        }
        at += span.range().len() + 1;
    }
    painted
}

#[component]
pub fn Lines(viewport: Viewport) -> impl IntoView {
    let state = State::get();
    let lines = move || {
        let (source, evaluation) = (state.source.get(), state.evaluation.get());
        let lines = in_view(&source, viewport);
        let rows = if state.fresh.get() {
            rows_in(&evaluation.rows, &source, lines.clone())
        } else {
            0..0
        };
        let painted = paint(&source, lines.clone(), &underlines(&evaluation.rows[rows]));
        let line = |(index, pieces): (usize, Vec<Piece>)| {
            let pieces =
                pieces.into_iter().map(|(class, text)| view! { <span class=class>{text}</span> });
            view! { <div class="line" data-number=(index + 1).to_string()>{pieces.collect_view()}</div> }
        };
        lines.zip(painted).map(line).collect_view()
    };
    let current = Memo::new(move |_| {
        let (source, evaluation) = (state.source.get(), state.evaluation.get());
        let row = state
            .statement
            .get()
            .filter(|_| state.fresh.get())
            .and_then(|row| evaluation.rows.get(row));
        row.map_or(0..0, |row| source.line_of(row.span.start)..source.line_of(row.span.end) + 1)
    });
    view! {
        <div
            class="current"
            style:top=move || viewport.pixels(current.get().start)
            style:height=move || viewport.pixels(current.get().len())
        />
        <div class="lines" aria-hidden="true" style:top=move || viewport.pixels(viewport.lines.get().start)>
            {lines}
        </div>
    }
}

fn result_class(row: &Row) -> &'static str {
    match row.outcome {
        Outcome::Error(_) => "result error",
        Outcome::Pending => "result pending",
        Outcome::Value(_) if !row.warnings.is_empty() => "result warning",
        Outcome::Value(_) if !row.notes.is_empty() => "result noted",
        Outcome::Value(_) => "result",
    }
}

/// The results of the statements that end on each line; a click on one draws it.
#[component]
pub fn Results(viewport: Viewport) -> impl IntoView {
    /// More would not fit on a line.
    const MOST_PER_LINE: usize = 8;
    let state = State::get();
    let results = move || {
        let (source, evaluation) = (state.source.get(), state.evaluation.get());
        let rows = &evaluation.rows;
        let shown = if state.fresh.get() {
            rows_in(rows, &source, in_view(&source, viewport))
        } else {
            0..0
        };
        let shown: Vec<usize> = shown.collect();
        let last_line = |&row: &usize| source.line_of(rows[row].span.end);
        let result = |&row: &usize| {
            view! { <span class=result_class(&rows[row]) on:click=move |_| state.show(row)>{brief(&rows[row])}</span> }
        };
        let line = |group: &[usize]| {
            let line = last_line(&group[0]);
            let indent =
                format!("{}ch", source.columns(source.lines(line..line + 1, MAX_LINE_BYTES)));
            view! {
                <div role="listitem" style:top=viewport.pixels(line) style=("--line-end", indent)>
                    {group.iter().take(MOST_PER_LINE).map(result).collect_view()}
                </div>
            }
        };
        shown.chunk_by(|a, b| last_line(a) == last_line(b)).map(line).collect_view()
    };
    view! { <div class="results" role="list" aria-label="Results">{results}</div> }
}
