//! The picture of the current statement. What it shows and how it responds is decided in `core::scene`.

mod canvas;
mod controls;
mod export;
mod export_job;
mod gestures;
mod heading;
mod replay;

use std::rc::Rc;

use canvas::Canvas;
use controls::{Controls, Navigation};
pub use export::ExportMenu;
pub use export_job::ExportJob;
use heading::Heading;
use leptos::prelude::*;
use tilescope_core::scene::{Fact, Frame, Scene, Selection, Theme, ViewState, Window};

use crate::state::State;

/// The scene that is drawn, and the window that it is drawn in.
#[derive(Clone, Copy)]
struct Stage {
    state: State,
    scene: StoredValue<Option<Rc<Scene>>, LocalStorage>,
    /// Counts the scenes, since they can be neither compared nor sent.
    version: Memo<u32>,
    window: RwSignal<Window>,
    hovered: RwSignal<Option<Selection>>,
}

impl Stage {
    fn new(state: State) -> Self {
        let scene = StoredValue::new_local(None);
        // Panning and selecting keep the scene.
        let settings =
            Memo::new(move |_| ViewState { selection: None, zoom: Vec::new(), ..state.view.get() });
        // So does dimming it. While the old scene's evaluation is held, no new one has its address.
        let statement = Memo::new(move |_| {
            state
                .drawn
                .read()
                .as_ref()
                .map(|drawn| (Rc::as_ptr(&drawn.evaluation).addr(), drawn.row))
        });
        let held = StoredValue::new_local(None);
        let version = Memo::new(move |version: Option<&u32>| {
            statement.get();
            held.set_value(state.drawn.get_untracked());
            scene.set_value(build(state, &settings.get()).map(Rc::new));
            version.map_or(0, |version| version.wrapping_add(1))
        });
        let window = RwSignal::new(Window { width: 0.0, height: 0.0, density: 1.0 });
        Self { state, scene, version, window, hovered: RwSignal::new(None) }
    }

    fn scene(self) -> Option<Rc<Scene>> {
        self.version.get();
        self.scene.get_value()
    }

    /// Changes the view by a gesture on the picture as it is now.
    fn act(self, gesture: &dyn Fn(&Frame, &mut ViewState)) {
        let (Some(scene), before) = (untrack(|| self.scene()), self.state.view.get_untracked())
        else {
            return;
        };
        let mut view = before.clone();
        gesture(&Frame::new(&scene, &before, self.window.get_untracked()), &mut view);
        if view != before {
            self.state.view.set(view);
        }
    }
}

fn build(state: State, view: &ViewState) -> Option<Scene> {
    let drawn = state.drawn.get_untracked()?;
    Scene::new(&drawn.evaluation, drawn.row, view).ok()
}

fn theme(dark: bool) -> Theme {
    if dark { Theme::Dark } else { Theme::Light }
}

#[component]
pub fn Picture() -> impl IntoView {
    let stage = Stage::new(State::get());
    let blank = move || stage.scene().is_none_or(|scene| scene.is_blank());
    view! {
        <section class="picture" class:blank=blank aria-label="Picture">
            <Heading stage />
            <Controls stage />
            <Canvas stage />
            <footer class="picture-foot"><ReadOut stage /><Navigation stage /></footer>
        </section>
    }
}

/// One fixed line about what is under the pointer, or else selected. Screen readers hear only the selection.
#[component]
fn ReadOut(stage: Stage) -> impl IntoView {
    let selection = Memo::new(move |_| stage.state.view.read().selection.clone());
    let answer = move |about: Option<Selection>| stage.scene()?.read_out(&about?);
    let facts = move || {
        let shown = answer(stage.hovered.get()).or_else(|| answer(selection.get()));
        let fact = |Fact { label, value }| view! { <span>{label}" "<b>{value}</b>" "</span> };
        shown.into_iter().flat_map(|answer| answer.facts).map(fact).collect_view()
    };
    let spoken =
        move || answer(selection.get()).map(|answer| answer.sentence()).unwrap_or_default();
    view! {
        <p class="read-out" aria-hidden="true">{facts}</p>
        <p class="sr-only" role="status" aria-label="Selection">{spoken}</p>
    }
}
