//! Pictures, from a source to what a user reads off them.

mod compare;
mod exports;
mod gestures;
mod read_outs;

use tilescope_core::program::evaluate;
use tilescope_core::scene::{Scene, ViewState, Window};

const WINDOW: Window = Window { width: 860.0, height: 740.0, density: 1.0 };
const MMA: &str = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1), (32,32,16))";

/// The picture of the last statement.
fn scene_in(source: &str, view: &ViewState) -> Scene {
    let evaluation = evaluate(source, None);
    Scene::new(&evaluation, evaluation.rows.len() - 1, view).unwrap_or_else(|error| {
        panic!("{error}: {:?}\n{source}", evaluation.rows.last().unwrap().error())
    })
}

fn scene(source: &str) -> Scene {
    scene_in(source, &ViewState::default())
}

/// The view in which the controls with these labels have these values, set in turn.
fn with_controls(source: &str, settings: &[(&str, i64)]) -> ViewState {
    let mut view = ViewState::default();
    for &(label, value) in settings {
        let scene = scene_in(source, &view);
        scene
            .controls()
            .iter()
            .find(|control| control.label == label)
            .expect(label)
            .set(&mut view, value);
    }
    view
}

/// The read-out of a typed selection.
fn read_out(scene: &Scene, typed: &str) -> String {
    scene.read_out(&scene.find(typed).unwrap()).unwrap().sentence()
}

#[track_caller]
fn says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "wanted {parts:?} in: {text}");
}
