//! A run's progress and its report.

use leptos::prelude::*;
use tilescope_core::kernel::dimensions;
use tilescope_gpu::{Record, Report};

use super::chart::chart;
use super::runner::Runner;
use crate::browser::download;
use crate::state::State;

pub fn results(runner: Runner) -> AnyView {
    let state = State::get();
    let is_outdated = move || {
        let (measured, subject) = (runner.measured.read(), runner.subject.read());
        measured.is_some() && measured.as_ref() != subject.as_ref().map(|subject| &subject.plan)
    };
    let message = move || match runner.measured.read().is_some() {
        true => runner.message.get().0,
        false => "Run checks this kernel on your GPU, and then times it.".into(),
    };
    let report = move || {
        runner.report.read().as_ref().map(|report| findings(runner, report, state.dark.get()))
    };
    view! {
        <div class="run-body">
            <div class="run-progress" hidden=move || runner.progress.read().is_none()>
                <progress aria-label="Progress" prop:value=move || runner.progress.get().map_or(0.0, |progress| progress.done) />
                <span prop:textContent=move || runner.progress.get().map(|progress| progress.doing).unwrap_or_default() />
                <button on:click=move |_| runner.cancel()>"Cancel"</button>
            </div>
            <p role="status" class:wrong=move || runner.message.read().1 prop:textContent=message />
            <p class="run-outdated" hidden=move || !is_outdated()>"The kernel has changed since this run."</p>
            {report}
        </div>
    }
    .into_any()
}

fn findings(runner: Runner, report: &Report, dark: bool) -> AnyView {
    let record = |record: &Record| {
        let about = format!(
            "{}: {}, {}, {}",
            record.label,
            dimensions(&record.shape),
            record.tiling,
            record.conflicts()
        );
        view! { <li><strong class:wrong=record.fault.is_some()>{record.summary()}</strong><span>{about}</span></li> }
    };
    let remarks = [format!("Adapter: {}.", report.adapter)]
        .into_iter()
        .chain(report.remarks())
        .collect::<Vec<_>>()
        .join(" ");
    let export = |format: &'static str| {
        view! { <button aria-label=format!("Save as {format}") on:click=move |_| save(runner, format)>{format}</button> }
    };
    view! {
        <div class="run-report">
            <div class="run-chart" role="img" aria-label="A chart of the results" inner_html=chart(report, dark).unwrap_or_default() />
            <div>
                <ul>{report.headline().map(record).collect_view()}</ul>
                <p>{remarks}</p>
                <p hidden=report.records.is_empty()>{["CSV", "JSON"].map(export)}</p>
            </div>
        </div>
    }
    .into_any()
}

fn save(runner: Runner, format: &str) {
    let Some(report) = runner.report.get_untracked() else { return };
    if format == "CSV" {
        download("benchmark.csv", "text/csv", &Report::to_csv(&[report]));
    } else {
        download(
            "benchmark.json",
            "application/json",
            format!("{:#}\n", serde_json::Value::Array(report.to_json())).as_bytes(),
        );
    }
}
