//! The tilescope page. It keeps state, draws, and runs the worker; `tilescope-core` computes.

mod app;
mod browser;
mod details;
mod editor;
mod files;
mod gallery;
mod lessons;
mod picture;
mod run;
mod shelf;
mod state;
mod topbar;
mod worker;

fn main() {
    // The worker runs this same module, and has no window.
    if web_sys::window().is_some() {
        std::panic::set_hook(Box::new(app::report_panic));
        leptos::mount::mount_to_body(app::App);
    } else {
        worker::serve();
    }
}
