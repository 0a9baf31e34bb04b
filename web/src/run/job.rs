//! What the worker does with a kernel.

use serde::{Deserialize, Serialize};
use tilescope_core::diagnostic::Result;
use tilescope_core::kernel::{Features, Plan};
use tilescope_gpu::{Gpu, Progress, Report, Request};

use crate::worker::Job;

#[derive(Serialize, Deserialize)]
pub enum KernelJob {
    Study(Box<Request>),
    Interpret(Plan),
    /// The IR before any pass, or else the WGSL.
    Write {
        plan: Plan,
        ir: bool,
        shader_f16: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress, Box<Report>),
    Report(Box<Report>),
    Text(String),
    Refused(String),
}

impl KernelJob {
    async fn answer(self, reply: &dyn Fn(Reply)) -> Result<Reply> {
        Ok(match self {
            Self::Study(request) => {
                let tell = |progress, report: &Report| {
                    reply(Reply::Progress(progress, Box::new(report.clone())))
                };
                Reply::Report(Box::new(Gpu::open().await?.study(&request, &tell).await?))
            }
            Self::Interpret(plan) => Reply::Text(plan.interpret(Features::default())?),
            Self::Write { plan, ir, shader_f16 } => {
                let kernel = plan.lower(Features { shader_f16 })?;
                Reply::Text(if ir { kernel.to_string() } else { kernel.optimised()?.wgsl()? })
            }
        })
    }
}

impl Job for KernelJob {
    const KIND: u8 = 1;
    type Reply = Reply;

    async fn run(self, reply: &dyn Fn(Reply)) {
        reply(self.answer(reply).await.unwrap_or_else(|error| Reply::Refused(error.to_string())));
    }
}
