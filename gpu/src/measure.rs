//! One kernel, verified and then timed.

use tilescope_core::diagnostic::{Error, Result};
use tilescope_core::kernel::{Kernel, Plan, Problem, Verdict};

use crate::program::Program;
use crate::{Gpu, Record, Timing};

/// How much time a measurement may spend on being exact.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Launches are batched until a sample lasts this long; browsers round their timers to 0.1 ms.
    sample_ms: f64,
    samples: usize,
    /// Past this, three samples are enough.
    total_ms: f64,
}

impl Effort {
    /// For a figure that is reported.
    pub const FULL: Self = Self { sample_ms: 25.0, samples: 11, total_ms: 1500.0 };
    /// For ranking many kernels.
    pub const QUICK: Self = Self { sample_ms: 8.0, samples: 5, total_ms: 100.0 };
}

const MAX_BATCH: u32 = 8192;

impl Gpu {
    /// Runs `kernel` once on `problem`, and judges its output.
    pub async fn verify(&self, kernel: &Kernel, problem: &Problem) -> Result<Verdict> {
        problem.check(Program::new(self, kernel).await?.run(&problem.buffers).await?)
    }

    /// Runs `kernel`, which claims to compute `plan`, on `problem`. It is timed only if it is right.
    pub async fn measure(
        &self,
        plan: &Plan,
        kernel: &Kernel,
        problem: &Problem,
        effort: Effort,
    ) -> Result<Record> {
        Program::new(self, kernel).await?.measure(plan, problem, effort).await
    }
}

impl Program<'_> {
    pub async fn measure(&self, plan: &Plan, problem: &Problem, effort: Effort) -> Result<Record> {
        let verdict = problem.check(self.run(&problem.buffers).await?)?;
        let timing = if verdict.fault.is_none() { Some(self.sample(effort).await?) } else { None };
        Ok(Record {
            label: "as written".into(),
            shape: plan.shape(),
            tiling: plan.tiling(),
            emulated: plan.is_emulated(),
            ways: None,
            bytes: plan.bytes(),
            flops: plan.flops(),
            check: problem.method().into(),
            max_error: verdict.max_error,
            fault: verdict.fault,
            timing,
        })
    }

    /// The batches that find the batch size are also the warm-up.
    pub async fn sample(&self, effort: Effort) -> Result<Timing> {
        let mut batch = 1;
        loop {
            let ms = self.time(self.workgroups, batch).await?;
            if ms >= effort.sample_ms || batch == MAX_BATCH {
                break;
            }
            batch = (batch * (1.2 * effort.sample_ms / ms).clamp(2.0, 16.0) as u32).min(MAX_BATCH);
        }
        let (mut times, mut total) = (Vec::new(), 0.0);
        while times.len() < 3 || (times.len() < effort.samples && total < effort.total_ms) {
            let ms = self.time(self.workgroups, batch).await?;
            total += ms;
            times.push(ms / f64::from(batch));
        }
        times.sort_unstable_by(f64::total_cmp);
        let count = times.len();
        let median_ms = (times[(count - 1) / 2] + times[count / 2]) / 2.0;
        if median_ms <= 0.0 {
            return Err(Error::new("the adapter's timer did not advance"));
        }
        Ok(Timing {
            median_ms,
            min_ms: times[0],
            max_ms: times[count - 1],
            samples: count as u32,
            batch,
        })
    }

    /// About how many milliseconds a launch takes, found from ever larger parts of it, so that a
    /// launch of minutes is never started.
    pub async fn estimate(&self) -> Result<f64> {
        let size = |grid: [u32; 3]| grid.iter().map(|&extent| f64::from(extent)).product::<f64>();
        let mut part = [1; 3];
        // Software adapters compile during the first launch.
        self.time(part, 1).await?;
        loop {
            let ms = self.time(part, 1).await?;
            let Some(axis) = (0..3).find(|&axis| part[axis] < self.workgroups[axis]) else {
                return Ok(ms);
            };
            if ms > 50.0 {
                return Ok(ms * size(self.workgroups) / size(part));
            }
            part[axis] = (part[axis] * 8).min(self.workgroups[axis]);
        }
    }
}
