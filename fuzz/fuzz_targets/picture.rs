//! Any source, drawn under any view that a link could hold. The first eight bytes make the view.

#![no_main]

use tilescope_core::diagnostic::budget;
use tilescope_core::program::Session;
use tilescope_core::scene::{Frame, Scene, Theme, ViewState, Window};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[pin, knob, value, x, y, zoom, ..], source)) = input.split_first_chunk::<8>() else {
        return;
    };
    let evaluation =
        Session::default().evaluate(&String::from_utf8_lossy(source), None, budget::KEYSTROKE);
    let (row, window) = (
        evaluation.rows.len().saturating_sub(1),
        Window { width: 255.0, height: 255.0, density: 1.0 },
    );
    let mut view = ViewState { pinned: Some(usize::from(pin % 16)), ..ViewState::default() };
    for _ in 0..2 {
        let Ok(scene) = Scene::new(&evaluation, row, &view) else { return };
        let (frame, at) = (Frame::new(&scene, &view, window), [x, y].map(f64::from));
        frame.base(Theme::Light);
        let hit = frame.hit(at);
        frame.overlay(Theme::Light, hit.as_ref());
        frame.zoom(&mut view, Some(at), 1.2_f64.powi(zoom.into()));
        frame.step(&mut view, [i64::from(x as i8), i64::MAX]);
        if let Some(control) = scene.controls().get(usize::from(knob % 8)) {
            control.set(&mut view, i64::from(value as i8) << (knob / 8));
        }
    }
});
