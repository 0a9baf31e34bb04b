//! Saves the picture as SVG, PNG or TikZ: all of it, or the part that is in sight.

use leptos::prelude::*;
use tilescope_core::scene::{Format, Window};

use super::{ExportJob, build, theme};
use crate::browser::download;
use crate::state::State;
use crate::worker::{Event, Worker};

const FORMATS: [(Format, &str); 3] =
    [(Format::Svg, "SVG"), (Format::Png, "PNG"), (Format::Tikz, "TikZ")];

#[component]
pub fn ExportMenu() -> impl IntoView {
    let (state, worker) = (State::get(), Worker::new());
    let fits = RwSignal::new([true; 3]);
    let measure = move |_| {
        let scene = build(state, &state.view.get_untracked());
        fits.set(FORMATS.map(|(format, _)| scene.as_ref().is_none_or(|scene| scene.fits(format))));
    };
    let items = move |whole: bool| {
        let item = |(index, (format, name)): (usize, (Format, &'static str))| {
            let too_large = move || whole && !fits.get()[index];
            let limit = move || {
                if too_large() {
                    format!("over {} cells", format.max_cells())
                } else {
                    String::new()
                }
            };
            let save = move |_| save(state, worker, format, whole);
            let name = if whole { name.into() } else { format!("Visible part as {name}") };
            view! { <button disabled=too_large on:click=save><span>{name}</span><small>{limit}</small></button> }
        };
        FORMATS.into_iter().enumerate().map(item).collect_view()
    };
    view! {
        <details class="menu export">
            <summary on:click=measure>"Export"</summary>
            <div class="menu-items">{items(true)}<hr />{items(false)}</div>
        </details>
    }
}

fn save(state: State, worker: Worker, format: Format, whole: bool) {
    let Some(drawn) = state.drawn.get_untracked() else {
        return state.notify("There is no picture to export yet");
    };
    let area = document().query_selector(".picture .canvas").ok().flatten().filter(|_| !whole);
    let window = area.map(|area| Window {
        width: area.client_width().into(),
        height: area.client_height().into(),
        density: 1.0,
    });
    // TikZ goes on paper.
    let theme = theme(state.dark.get_untracked() && format != Format::Tikz);
    let (name, mime) = match format {
        Format::Png => ("tilescope.png", "image/png"),
        Format::Tikz => ("tilescope.tex", "application/x-tex"),
        _ => ("tilescope.svg", "image/svg+xml"),
    };
    let job = ExportJob::new(&drawn, state.view.get_untracked(), format, theme, window);
    worker.start(job, move |event| match event {
        Event::Reply(Ok(bytes)) => download(name, mime, &bytes),
        Event::Reply(Err(error)) => state.notify(error.to_string()),
        Event::Failed(cause) => state.notify(cause),
        Event::Done => {}
    });
}
