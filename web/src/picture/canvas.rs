//! Two canvases, one over the other, so that moving the pointer redraws only the highlights.

use leptos::html;
use leptos::prelude::*;
use tilescope_core::scene::{Command, Frame, Window};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::ResizeObserver;

use super::gestures::Gestures;
use super::replay::Painter;
use super::{Stage, theme};

const KEYS: &str = "Arrow keys move the selection, square brackets change panel, plus and minus zoom, 0 fits, Escape clears.";

#[component]
pub(super) fn Canvas(stage: Stage) -> impl IntoView {
    let (state, area) = (stage.state, NodeRef::<html::Div>::new());
    area.on_load(move |area| {
        let element = area.clone();
        let measure = move || {
            let (width, height) = (element.client_width().into(), element.client_height().into());
            let measured = Window { width, height, density: window().device_pixel_ratio() };
            if stage.window.get_untracked() != measured {
                stage.window.set(measured);
            }
        };
        measure();
        let resized = Closure::<dyn Fn()>::new(measure).into_js_value();
        _ = ResizeObserver::new(resized.unchecked_ref()).map(|observer| observer.observe(&area));
    });
    let base = layer(stage, Box::new(move |frame| frame.base(theme(state.dark.get()))));
    let overlay = layer(
        stage,
        Box::new(move |frame| frame.overlay(theme(state.dark.get()), stage.hovered.get().as_ref())),
    );
    let gestures = Gestures::new(stage);
    let zoomed = move || !state.view.read().zoom.is_empty();
    view! {
        <div
            class="canvas"
            class:zoomed=zoomed
            node_ref=area
            role="application"
            tabindex="0"
            aria-label="Grid"
            aria-description=KEYS
            on:pointerdown=move |event| gestures.press(&event)
            on:pointermove=move |event| gestures.drag(&event)
            on:pointerup=move |event| gestures.release(&event)
            on:pointercancel=move |_| gestures.cancel()
            on:pointerleave=move |_| stage.hovered.set(None)
            on:wheel=move |event| gestures.wheel(&event)
            on:keydown=move |event| gestures.key(&event)
        >
            <canvas node_ref=base />
            <canvas node_ref=overlay />
        </div>
    }
}

type Draw = Box<dyn Fn(&Frame) -> Vec<Command>>;

/// A canvas that is redrawn whenever something that `draw` reads has changed.
fn layer(stage: Stage, draw: Draw) -> NodeRef<html::Canvas> {
    let canvas = NodeRef::<html::Canvas>::new();
    Effect::new(move || {
        let (window, view) = (stage.window.get(), stage.state.view.get());
        let Some(canvas) = canvas.get().filter(|_| window.width > 0.0) else { return };
        let Some(painter) = Painter::clear(&canvas, [window.width, window.height], window.density)
        else {
            return;
        };
        if let Some(scene) = stage.scene() {
            painter.replay(&draw(&Frame::new(&scene, &view, window)), [0.0; 2]);
        }
    });
    canvas
}
