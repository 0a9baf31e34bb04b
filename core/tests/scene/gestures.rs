use std::fs;

use fastrand::Rng;
use tilescope_core::document::Example;
use tilescope_core::program::evaluate;
use tilescope_core::scene::{Command, Frame, Scene, Theme, ViewState, Window};

use crate::{MMA, WINDOW, scene};

#[test]
fn what_is_under_the_pointer_stays_there_while_zooming() {
    let (scene, mut view) = (scene("(65536,65536):(1,65536)"), ViewState::default());
    let target = scene.find("(40000,123)").unwrap();
    view.selection = Some(target.clone());
    for _ in 0..14 {
        Frame::new(&scene, &view.clone(), WINDOW).zoom(&mut view, None, 2.0);
    }
    let frame = Frame::new(&scene, &view, WINDOW);
    assert_eq!(frame.hit(frame.locate(&target).unwrap()), Some(target));
    let labelled = |command: &Command| matches!(command, Command::Text { spans, .. } if spans.iter().any(|span| span.1 == "8100928"));
    assert!(frame.base(Theme::Light).iter().any(labelled));
}

#[test]
fn a_drawing_is_no_larger_than_its_window() {
    let scene = scene("(1048576,1048576):(1,1048576)");
    let cells =
        |command| if let Command::Cells { colors, .. } = command { colors.len() } else { 0 };
    let drawn: usize = Frame::new(&scene, &ViewState::default(), WINDOW)
        .base(Theme::Dark)
        .into_iter()
        .map(cells)
        .sum();
    assert!((1000..860 * 740).contains(&drawn), "{drawn}");
}

#[test]
fn the_keys_reach_every_panel_and_stop_at_its_edges() {
    let (scene, mut view) = (scene(MMA), ViewState::default());
    let mut corners = Vec::new();
    for _ in 0..3 {
        Frame::new(&scene, &view.clone(), WINDOW).next_panel(&mut view, true);
        Frame::new(&scene, &view.clone(), WINDOW).step(&mut view, [i64::MAX, i64::MAX]);
        corners.push(scene.answer(&view).unwrap().facts[0].value.clone());
    }
    assert_eq!(corners, ["A(31,15)", "B(31,15)", "C(31,31)"]);
}

#[test]
fn t0_t8_and_t32_have_colours_far_apart() {
    let scene = scene(
        "make_tiled_copy_tv(make_copy_atom(UniversalCopy32b(), Float32), (64,2):(1,64), (1,1):(1,1))",
    );
    for theme in [Theme::Light, Theme::Dark] {
        let commands = Frame::new(&scene, &ViewState::default(), WINDOW).base(theme);
        let cells = commands.iter().find_map(|command| {
            if let Command::Cells { colors, .. } = command { Some(colors) } else { None }
        });
        let [a, b, c] = [0, 8, 32].map(|thread| cells.unwrap()[2 * thread].0);
        for (x, y) in [(a, b), (a, c), (b, c)] {
            assert!(
                (0..3).map(|i| u32::from(x[i].abs_diff(y[i]))).sum::<u32>() > 50,
                "{x:?} {y:?}"
            );
        }
    }
}

#[test]
fn every_statement_of_every_example_survives_random_use() {
    let mut rng = Rng::with_seed(8);
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")).unwrap();
    for file in folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap()) {
        let example = Example::read(&fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        let evaluation = evaluate(&example.document.source, example.document.target);
        for row in (0..evaluation.rows.len()).filter(|&row| evaluation.rows[row].value().is_some())
        {
            let mut view = ViewState::default();
            for round in 0..4 {
                let scene = Scene::new(&evaluation, row, &view).unwrap();
                assert!(
                    round > 0 || !scene.sentence().contains("cannot be drawn"),
                    "{}: {}",
                    example.question,
                    scene.sentence()
                );
                let window = Window {
                    width: rng.f64() * 900.0,
                    height: rng.f64() * 900.0,
                    density: 1.0 + rng.f64(),
                };
                let (frame, at) = (
                    Frame::new(&scene, &view, window),
                    [rng.f64() * window.width, rng.f64() * window.height],
                );
                frame.base(Theme::Light);
                frame.overlay(Theme::Light, frame.hit(at).as_ref());
                frame.zoom(&mut view, Some(at), 1.0 + 9.0 * rng.f64());
                frame.step(&mut view, [rng.i64(-9..9), rng.i64(-9..9)]);
                if let Some(control) = rng.choice(scene.controls()) {
                    control.set(&mut view, [rng.i64(-2..40), i64::MAX][usize::from(round == 2)]);
                }
                view.pinned = (round == 2).then(|| rng.usize(..=row));
            }
        }
    }
}
