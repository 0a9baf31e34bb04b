//! Times the library's part in each feature, for `benchmarks/library.ts`.
//!
//! Standard input is a source. Each line of output is a step and its median in milliseconds.

use std::hint::black_box;
use std::time::Instant;

use tilescope_core::kernel::Features;
use tilescope_core::program::evaluate;
use tilescope_core::scene::{Export, Format, Frame, Scene, Theme, ViewState, Window};

const WINDOW: Window = Window { width: 860.0, height: 740.0, density: 1.0 };

fn time<T>(step: &str, work: impl Fn() -> T) -> T {
    let round = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    let mut times = [(); 9].map(round);
    times.sort();
    println!("{step}\t{}", times[4].as_secs_f64() * 1e3);
    work()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = std::io::read_to_string(std::io::stdin())?;
    let evaluation = time("evaluate", || evaluate(&source, None));
    if let Some(error) = evaluation.rows.iter().find_map(|row| row.error()) {
        return Err(error.clone().into());
    }
    if let Some(kernel) = evaluation.kernels().last() {
        time("generate", || kernel.plan.kernel(Features::default())?.wgsl())?;
    }
    let (view, theme) = (ViewState::default(), Theme::Light);
    let scene = time("set up", || Scene::new(&evaluation, evaluation.rows.len() - 1, &view))?;
    let frame = || Frame::new(&scene, &view, WINDOW);
    time("draw", || frame().base(theme));
    time("hover", || frame().overlay(theme, frame().hit([430.0, 300.0]).as_ref()));
    if scene.fits(Format::Svg) {
        time("SVG", || {
            Export { scene: &scene, view: &view, theme, window: None }.write(Format::Svg)
        })?;
    }
    Ok(())
}
