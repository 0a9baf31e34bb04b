//! Saves the picture as SVG, PNG or TikZ: all of it, or the part that is in sight.

use leptos::prelude::*;
use tilescope_core::diagnostic::{Error, Result};
use tilescope_core::scene::{Command, Drawing, Export, Format, Rect, Window};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::Blob;

use super::replay::{Painter, new_canvas};
use super::{build, theme};
use crate::browser::{download, download_blob};
use crate::state::State;

const FORMATS: [(Format, &str); 3] =
    [(Format::Svg, "SVG"), (Format::Png, "PNG"), (Format::Tikz, "TikZ")];
/// The most pixels in a PNG, and along one side of it: what every browser's canvas holds.
const MAX_PIXELS: f64 = 16_000_000.0;
const MAX_SIDE: f64 = 16_000.0;

#[component]
pub fn ExportMenu() -> impl IntoView {
    let state = State::get();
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
            let save = move |_| {
                _ = save(state, format, whole).map_err(|error| state.notify(error.to_string()))
            };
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

fn save(state: State, format: Format, whole: bool) -> Result<()> {
    let view = state.view.get_untracked();
    let scene =
        build(state, &view).ok_or_else(|| Error::new("There is no picture to export yet"))?;
    let area = document().query_selector(".picture .canvas").ok().flatten().filter(|_| !whole);
    let window = area.map(|area| Window {
        width: area.client_width().into(),
        height: area.client_height().into(),
        density: 1.0,
    });
    // TikZ goes on paper.
    let theme = theme(state.dark.get_untracked() && format != Format::Tikz);
    let export = Export { scene: &scene, view: &view, theme, window };
    match format {
        Format::Png => save_png(&export.drawing(format)?)
            .ok_or_else(|| Error::new("The browser could not make the PNG"))?,
        Format::Tikz => {
            download("tilescope.tex", "application/x-tex", export.write(format)?.as_bytes())
        }
        _ => download("tilescope.svg", "image/svg+xml", export.write(format)?.as_bytes()),
    }
    Ok(())
}

fn save_png(drawing: &Drawing) -> Option<()> {
    let (canvas, [width, height]) = (new_canvas()?, drawing.size);
    let density = (MAX_PIXELS / (width * height)).sqrt().min(MAX_SIDE / width.max(height)).min(2.0);
    let painter = Painter::clear(&canvas, drawing.size, density)?;
    let rect = Rect::new(0.0, 0.0, width, height);
    painter.replay(&[Command::Fill { rect, radius: 0.0, color: drawing.paper }], [0.0; 2]);
    drawing.layers.iter().for_each(|(shift, commands)| painter.replay(commands, *shift));
    let save = Closure::once_into_js(|blob: Blob| download_blob("tilescope.png", &blob));
    canvas.to_blob(save.unchecked_ref()).ok()
}
