//! The state of a run. Nothing here starts without a click.

use leptos::prelude::*;
use tilescope_core::kernel::Plan;
use tilescope_gpu::{Progress, Report, Request, Study};

use super::job::{KernelJob, Reply};
use crate::state::State;
use crate::worker::{Event, Worker};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Results,
    Ir,
    Wgsl,
}

/// The kernel under the cursor, or else the last one.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub name: String,
    pub plan: Plan,
}

#[derive(Clone, Copy)]
pub struct Runner {
    state: State,
    pub subject: RwSignal<Option<Subject>, LocalStorage>,
    /// `None` while the panel is folded.
    pub tab: RwSignal<Option<Tab>>,
    pub progress: RwSignal<Option<Progress>>,
    pub report: RwSignal<Option<Report>, LocalStorage>,
    /// A sentence beside or instead of the report, and whether it tells of a failure.
    pub message: RwSignal<(String, bool)>,
    /// The plan that the report and the message are about.
    pub measured: RwSignal<Option<Plan>, LocalStorage>,
    worker: Worker,
}

impl Runner {
    pub fn provide() {
        let state = State::get();
        let subject = RwSignal::new_local(None);
        Effect::new(move |_| {
            let (evaluation, statement) = (state.evaluation.get(), state.statement.get());
            let chosen = evaluation
                .kernels()
                .find(|kernel| Some(kernel.index) == statement)
                .or_else(|| evaluation.kernels().last());
            let found =
                chosen.map(|kernel| Subject { name: kernel.name(), plan: kernel.plan.clone() });
            if *subject.read_untracked() != found {
                subject.set(found);
            }
        });
        provide_context(Self {
            state,
            subject,
            tab: RwSignal::default(),
            progress: RwSignal::default(),
            report: RwSignal::new_local(None),
            message: RwSignal::default(),
            measured: RwSignal::new_local(None),
            worker: Worker::new(),
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Starts a study on the GPU, or with `None` the interpreter.
    pub fn start(self, study: Option<Study>) {
        let Some(Subject { name, plan }) = self.subject.get_untracked() else {
            return self.state.notify("There is no kernel to run: write copy_kernel(..) or gemm_kernel(..), or open an example.");
        };
        self.tab.set(Some(Tab::Results));
        self.report.set(None);
        self.message.set(Default::default());
        self.measured.set(Some(plan.clone()));
        let doing = if study.is_some() { "Opening the adapter" } else { "Interpreting" };
        self.progress.set(Some(Progress { doing: doing.into(), done: 0.0 }));
        let (target, launch_limit_ms) =
            (self.state.evaluation.read_untracked().target, Request::LAUNCH_LIMIT_MS);
        let job = match study {
            Some(study) => {
                KernelJob::Study(Box::new(Request { name, plan, study, target, launch_limit_ms }))
            }
            None => KernelJob::Interpret(plan),
        };
        self.worker.start(job, move |event| self.hear(event));
    }

    pub fn cancel(self) {
        self.worker.cancel();
        self.progress.set(None);
        self.message.set(("Cancelled.".into(), false));
    }

    fn hear(self, event: Event<Reply>) {
        match event {
            Event::Reply(Reply::Progress(progress, report)) => {
                self.progress.set(Some(progress));
                self.report.set(Some(*report));
            }
            Event::Reply(Reply::Report(report)) => {
                if report.records.iter().all(|record| record.fault.is_none()) {
                    self.state.verified.set(true);
                }
                if let Some(winner) = &report.winner {
                    self.message.set(
                        self.write_back(winner)
                            .map_or_else(|why| (why, true), |done| (done.into(), false)),
                    );
                }
                self.report.set(Some(*report));
            }
            Event::Reply(Reply::Text(text)) => self.message.set((text, false)),
            Event::Reply(Reply::Refused(why)) | Event::Failed(why) => {
                self.message.set((why, true));
                self.progress.set(None);
            }
            Event::Done => self.progress.set(None),
        }
    }

    /// Edits the statement that still makes the plan that was tuned, wherever it now is.
    fn write_back(self, winner: &Plan) -> Result<&'static str, String> {
        let (evaluation, tuned) =
            (self.state.evaluation.get_untracked(), self.measured.get_untracked());
        let kernel = tuned.and_then(|tuned| evaluation.maker_of(&tuned));
        let kernel = (kernel.filter(|_| self.state.fresh.get_untracked()))
            .ok_or("The kernel was edited during the search, so the winner was not written into the source.")?;
        let fix = kernel
            .retile(&self.state.document().source, winner)
            .map_err(|error| error.to_string())?;
        self.measured.set(Some(winner.clone()));
        self.state.apply(&fix);
        Ok("The winner is now in the source; undo takes it back.")
    }
}
