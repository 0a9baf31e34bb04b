//! The editor: a transparent text area over a painted copy of the lines in view.
//!
//! Lines have one height and never wrap, so a line's place is its number times that height, and
//! the cost of a keystroke follows the window, not the source.

mod area;
mod assist;
mod keys;
mod paint;

use std::ops::Range;

use area::Area;
use assist::{Assist, Floats};
use leptos::prelude::*;
use leptos::{ev, html};
use paint::{Lines, Results};
use tilescope_core::diagnostic::Span;

use crate::browser::{Timer, setting};
use crate::state::State;

/// A line with room for its value underneath, and one with the value at its end.
const ROOMY_LINE: usize = 40;
const COMPACT_LINE: usize = 20;
/// Lines painted beyond each edge, so that scrolling shows no gap.
const OVERSCAN: usize = 6;

/// What part of the source is in view.
#[derive(Clone, Copy)]
struct Viewport {
    scroller: NodeRef<html::Div>,
    /// Starts where the first line's text does, and is one column wide.
    ruler: NodeRef<html::Div>,
    line_height: Memo<usize>,
    lines: RwSignal<Range<usize>>,
}

impl Viewport {
    fn measure(self) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let height = self.line_height.get_untracked();
        let first = scroller.scroll_top().max(0) as usize / height;
        let screen = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
        let lines = first.saturating_sub(OVERSCAN)..first + screen as usize / height + OVERSCAN;
        if lines != self.lines.get_untracked() {
            self.lines.set(lines);
        }
    }

    /// Scrolls as little as will show `line` and `column`; a far line goes to the middle.
    fn reveal(self, line: usize, column: usize) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let height = self.line_height.get_untracked() as i32;
        let (top, now, room) =
            (line as i32 * height, scroller.scroll_top(), scroller.client_height());
        let nearest = now.max(top + height * 3 / 2 - room).min(top);
        scroller.set_scroll_top(if (nearest - now).abs() > room {
            top - room / 2
        } else {
            nearest
        });
        let (left, room) = ((column as f64 * self.grid()[2]) as i32, scroller.client_width());
        scroller
            .set_scroll_left(scroller.scroll_left().max(left + 56 - room).min((left - 40).max(0)));
        self.measure();
    }

    /// The window's coordinates of the first character's corner, and the size of a character.
    fn grid(self) -> [f64; 4] {
        let height = self.line_height.get_untracked() as f64;
        let ruler = self.ruler.get_untracked().map(|ruler| ruler.get_bounding_client_rect());
        ruler.map_or([0.0, 0.0, 8.0, height], |at| [at.left(), at.top(), at.width(), height])
    }

    /// The middle of the left edge of a character, in the window.
    fn point_of(self, line: usize, column: usize) -> (f64, f64) {
        let [left, top, width, height] = self.grid();
        (left + column as f64 * width, top + (line as f64 + 0.5) * height)
    }

    /// The line and column under a point of the window.
    fn place_at(self, x: f64, y: f64) -> Option<(usize, usize)> {
        let [left, top, width, height] = self.grid();
        (x >= left && y >= top)
            .then(|| (((y - top) / height) as usize, ((x - left) / width) as usize))
    }

    fn pixels(self, lines: usize) -> String {
        format!("{}px", lines * self.line_height.get())
    }
}

#[component]
pub fn Editor() -> impl IntoView {
    let state = State::get();
    let density = setting("density");
    let compact = move || *density.read() == "compact";
    let viewport = Viewport {
        scroller: NodeRef::new(),
        ruler: NodeRef::new(),
        line_height: Memo::new(move |_| if compact() { COMPACT_LINE } else { ROOMY_LINE }),
        lines: RwSignal::new(0..80),
    };
    let area = Area::new(state, viewport);
    let assist = Assist::new(area);
    window_event_listener(ev::resize, move |_| viewport.measure());
    window_event_listener(ev::selectionchange, move |_| area.read_cursor());
    let settle = Timer::new();
    Effect::new(move || {
        viewport.line_height.track();
        state.cursor.track();
        // The browser reveals its own caret. Ours waits until the sheet has its new size.
        if !area.has_cursor() {
            settle.set(0, move || area.reveal_cursor());
        }
    });
    Effect::new(move || {
        state.source.track();
        state.cursor.track();
        viewport.lines.track();
        area.write();
    });

    let window_lines = Memo::new(move |_| {
        let (source, window) = (state.source.get(), area.window.get());
        source.line_of(window.start)..source.line_of(window.end) + 1
    });
    let widest = Memo::new(move |_| {
        let source = state.source.get();
        let columns = |line| source.columns(source.lines(line..line + 1, paint::MAX_LINE_BYTES));
        window_lines.get().map(columns).max().unwrap_or(0)
    });
    let digits = move || format!("{}ch", state.source.read().line_count().max(10).ilog10() + 1);
    let density_title = move || {
        if compact() { "Show values under their lines" } else { "Show values at the ends of lines" }
    };
    view! {
        <div class="editor" class:compact=compact style=("--line-height", move || viewport.pixels(1)) style=("--digits", digits)>
            <div class="scroller" node_ref=viewport.scroller on:scroll=move |_| viewport.measure()>
                                <div
                    class="sheet"
                    style:height=move || viewport.pixels(state.source.read().line_count() + 1)
                    style=("--columns", move || format!("{}ch", widest.get()))
                >
                    <div class="ruler" node_ref=viewport.ruler />
                    <Lines viewport />
                    <textarea
                        aria-label="Source"
                        placeholder="Type a layout such as (4,8):(8,1), or paste code or a dump"
                        aria-autocomplete="list"
                        aria-controls=move || assist.active_option().map(|_| "completions")
                        aria-activedescendant=move || assist.active_option()
                        wrap="off"
                        spellcheck="false"
                        autocomplete="off"
                        autocapitalize="off"
                        node_ref=area.node
                        style:top=move || viewport.pixels(window_lines.get().start)
                        style:min-height=move || viewport.pixels(window_lines.get().len() + 1)
                        on:beforeinput=move |event| keys::before_input(area, &event)
                        on:input=move |_| {
                            area.read_text();
                            assist.typed();
                        }
                        on:blur=move |_| assist.close()
                        on:mousemove=move |event| assist.point(&event)
                        on:mouseleave=move |_| assist.leave()
                        on:wheel=move |_| assist.close()
                        on:keydown=move |event| if !assist.takes(&event) { keys::key_down(area, &event) }
                        on:paste=move |event| keys::paste(area, &event)
                        on:copy=move |event| keys::copy(area, &event)
                        on:cut=move |event| keys::copy(area, &event)
                        on:scroll=move |_| area.pass_on_scroll()
                    />
                    <Results viewport />
                </div>
            </div>
            <Floats assist />
            <button
                class="quiet density"
                title=density_title
                aria-label=density_title
                on:click=move |_| density.set(if compact() { "roomy" } else { "compact" }.into())
            />
        </div>
    }
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
