//! Running kernels: the top bar's button, and the panel under the picture.

mod chart;
mod job;
mod results;
mod runner;

pub use job::KernelJob;
use job::Reply;
use leptos::prelude::*;
use results::results;
pub use runner::Runner;
use runner::Tab;
use tilescope_gpu::{Request, Study};

use crate::state::State;
use crate::worker::{Event, Worker};

const ACTIONS: [(&str, &str, Option<Study>); 5] = [
    (
        "Variants",
        "Run it with naive, padded and swizzled shared memory, and with none",
        Some(Study::Variants),
    ),
    ("Sweep", "Run it at doubling sizes", Some(Study::Sweep)),
    ("Roofline", "Set it against the adapter's bandwidth and FMA peak", Some(Study::Roofline)),
    (
        "Tune",
        "Search for a faster tiling and write it into the source",
        Some(Study::Tune { seconds: Request::TUNE_SECONDS }),
    ),
    ("Interpret", "Look for races and stray accesses, with no GPU", None),
];

#[component]
pub fn RunButton() -> impl IntoView {
    let runner = Runner::get();
    view! {
        <button class:primary=move || runner.subject.read().is_some() on:click=move |_| runner.start(Some(Study::Run))>
            "Run"
        </button>
    }
}

#[component]
pub fn RunPanel() -> impl IntoView {
    let runner = Runner::get();
    let tab = |(label, tab): (&'static str, Tab)| {
        let is_open = move || runner.tab.get() == Some(tab);
        view! {
            <button class="quiet" aria-expanded=move || is_open().to_string() on:click=move |_| runner.tab.set((!is_open()).then_some(tab))>
                {label}
            </button>
        }
    };
    let action = |(label, title, study)| view! { <button title=title on:click=move |_| runner.start(study)>{label}</button> };
    let body = move || {
        runner.tab.get().map(|tab| {
            if tab == Tab::Results { results(runner) } else { code(runner, tab == Tab::Ir) }
        })
    };
    view! {
        <section class="run" aria-label="Kernel" hidden=move || runner.subject.read().is_none() && runner.progress.read().is_none()>
            <div class="run-bar">
                <strong prop:textContent=move || runner.subject.with(|subject| subject.as_ref().map(|subject| subject.name.clone()).unwrap_or_default()) />
                {[("Results", Tab::Results), ("IR", Tab::Ir), ("WGSL", Tab::Wgsl)].map(tab)}
                <span class="run-actions">{ACTIONS.map(action)}</span>
            </div>
            {body}
        </section>
    }
}

/// The kernel's text, which a worker of its own keeps up to date. The WGSL is for the adapter of
/// the last run, or else for core WebGPU.
fn code(runner: Runner, ir: bool) -> AnyView {
    let (state, worker, text) = (State::get(), Worker::new(), RwSignal::new(String::new()));
    let shader_f16 = runner
        .report
        .with_untracked(|report| report.as_ref().is_some_and(|report| report.adapter.shader_f16));
    Effect::new(move |_| {
        let Some(subject) = runner.subject.get() else { return };
        worker.start(KernelJob::Write { plan: subject.plan, ir, shader_f16 }, move |event| {
            if let Event::Reply(Reply::Text(found) | Reply::Refused(found)) | Event::Failed(found) =
                event
            {
                text.set(found);
            }
        });
    });
    let what = if ir { "IR" } else { "WGSL" };
    view! {
        <div class="run-body run-code">
            <pre tabindex="0" role="document" aria-label=what prop:textContent=text />
            <button on:click=move |_| state.copy(text.get_untracked(), format!("the {what}"))>"Copy"</button>
        </div>
    }
    .into_any()
}
