//! The questions that a user asks of a kernel, each a series of measurements.

use serde::{Deserialize, Serialize};
use tilescope_core::diagnostic::{Error, Result};
use tilescope_core::hardware::Target;
use tilescope_core::kernel::{Plan, Problem, Search, dimensions, probe};
use web_time::{Instant, SystemTime};

use crate::program::Program;
use crate::report::CANDIDATE;
use crate::{Effort, Gpu, Record, Report, Roof};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Study {
    /// The kernel as written.
    Run,
    /// The same tiling with plain, padded and swizzled shared memory.
    Variants,
    /// The same tiling at doubling sizes.
    Sweep,
    /// The kernel, and the adapter's bandwidth and FMA peak.
    Roofline,
    /// A search for a faster tiling.
    Tune { seconds: f64 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub name: String,
    pub plan: Plan,
    pub study: Study,
    /// Whose banks the conflicts are predicted for.
    pub target: Target,
    /// A problem whose launch would take longer is run at a smaller size.
    pub launch_limit_ms: f64,
}

impl Request {
    /// Drivers reset a GPU whose launch takes two seconds.
    pub const LAUNCH_LIMIT_MS: f64 = 2000.0;
    pub const TUNE_SECONDS: f64 = 20.0;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub doing: String,
    /// From 0 to 1.
    pub done: f64,
}

const SWEEP_LAUNCH_MS: f64 = 150.0;
/// A tuned kernel must be this much faster to count.
const GAIN: f64 = 1.03;

impl Gpu {
    /// `tell` hears of each step before it starts, with what has been found so far.
    pub async fn study(
        &self,
        request: &Request,
        tell: &dyn Fn(Progress, &Report),
    ) -> Result<Report> {
        let report = Report {
            kernel: request.name.clone(),
            study: request.study,
            adapter: self.adapter.clone(),
            target: request.target,
            records: Vec::new(),
            roof: None,
            winner: None,
            notes: Vec::new(),
        };
        let seed = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64);
        let mut session = Session { gpu: self, request, tell, report, seed };
        match request.study {
            Study::Run => drop(session.as_written().await?),
            Study::Variants => session.variants().await?,
            Study::Sweep => session.sweep().await?,
            Study::Roofline => session.roofline().await?,
            Study::Tune { seconds } => session.tune(seconds).await?,
        }
        if let (Plan::Gemm(gemm), Some(atoms)) = (&request.plan, self.adapter.matrix_atoms())
            && gemm.matrices().is_none()
        {
            session
                .report
                .notes
                .push(format!("This adapter has real matrix instructions to tile: {atoms}."));
        }
        Ok(session.report)
    }
}

struct Session<'s> {
    gpu: &'s Gpu,
    request: &'s Request,
    tell: &'s dyn Fn(Progress, &Report),
    report: Report,
    seed: u64,
}

impl<'s> Session<'s> {
    fn step(&self, doing: impl Into<String>, done: f64) {
        (self.tell)(Progress { doing: doing.into(), done }, &self.report);
    }

    async fn compile(&self, plan: &Plan) -> Result<Program<'s>> {
        plan.check_memory()?;
        Program::new(self.gpu, &plan.kernel(self.gpu.features())?).await
    }

    async fn measure(
        &self,
        label: &str,
        program: &Program<'_>,
        plan: &Plan,
        problem: &Problem,
        effort: Effort,
    ) -> Result<Record> {
        let record = program.measure(plan, problem, effort).await?;
        Ok(Record { label: label.into(), ways: plan.conflict_ways(self.request.target)?, ..record })
    }

    /// Measures the user's kernel, halving its extents until a launch is within the limit.
    async fn as_written(&mut self) -> Result<(Plan, Problem)> {
        self.step("Compiling", 0.0);
        let mut plan = self.request.plan.clone();
        let mut program = self.compile(&plan).await?;
        let full_ms = program.estimate().await?;
        let mut ms = full_ms;
        while ms > self.request.launch_limit_ms
            && let Some(smaller) = plan.halved()?
        {
            plan = smaller;
            program = self.compile(&plan).await?;
            ms = program.estimate().await?;
        }
        if ms != full_ms {
            self.report.notes.push(format!(
                "Run at {}: one launch at {} would take about {:.1} s on this adapter, and the limit is {} s.",
                dimensions(&plan.shape()),
                dimensions(&self.request.plan.shape()),
                full_ms / 1e3,
                self.request.launch_limit_ms / 1e3
            ));
        }
        self.step("Making random inputs", 0.05);
        let problem = Problem::new(&plan, self.seed)?;
        self.step("Verifying and timing", 0.1);
        let record = self.measure("as written", &program, &plan, &problem, Effort::FULL).await?;
        self.report.records.push(record);
        Ok((plan, problem))
    }

    async fn variants(&mut self) -> Result<()> {
        let (plan, problem) = self.as_written().await?;
        let variants = plan.variants(self.request.target)?;
        for (i, (label, variant)) in variants.iter().enumerate() {
            self.step(
                format!("Running the {label} variant"),
                (i + 1) as f64 / (variants.len() + 1) as f64,
            );
            match self.compile(variant).await {
                Ok(program) => {
                    let record =
                        self.measure(label, &program, variant, &problem, Effort::FULL).await?;
                    self.report.records.push(record);
                }
                Err(error) => self.skip(format!("The {label} variant was left out: {error}."))?,
            }
        }
        Ok(())
    }

    /// Notes a refusal, unless the device itself has failed.
    fn skip(&mut self, note: String) -> Result<()> {
        self.report.notes.push(note);
        self.gpu.healthy()
    }

    async fn sweep(&mut self) -> Result<()> {
        let sizes = self.request.plan.sweep();
        for (i, shape) in sizes.iter().enumerate() {
            let label = dimensions(shape);
            self.step(format!("Running {label}"), i as f64 / sizes.len() as f64);
            let plan = self.request.plan.resized(shape)?;
            let program = match self.compile(&plan).await {
                Err(error) if i > 0 => {
                    return self.skip(format!("Stopped before {label}: {error}."));
                }
                compiled => compiled?,
            };
            let record = self
                .measure(&label, &program, &plan, &Problem::new(&plan, self.seed)?, Effort::FULL)
                .await?;
            let last = record.timing.is_none_or(|timing| timing.median_ms > SWEEP_LAUNCH_MS);
            self.report.records.push(record);
            if last {
                break;
            }
        }
        Ok(())
    }

    /// Each ceiling is the best rate of a kernel that grows until the adapter is busy with it.
    async fn roofline(&mut self) -> Result<()> {
        self.as_written().await?;
        self.step("Measuring the adapter's bandwidth", 0.4);
        let mut plan = probe::stream(1 << 20)?;
        for elements in [1 << 22, 1 << 24, 1 << 25] {
            if self.compile(&plan).await?.estimate().await? > 10.0 {
                break;
            }
            plan = probe::stream(elements)?;
        }
        let stream = self
            .compile(&plan)
            .await?
            .measure(&plan, &Problem::new(&plan, self.seed)?, Effort::FULL)
            .await?;
        let unsound = || Error::new("the adapter gave a wrong result for a plain copy or FMA loop");
        let gbps = stream.rate().ok_or_else(unsound)?;

        self.step("Measuring the adapter's FMA peak", 0.7);
        let mut workgroups = 4;
        let (peak, program) = loop {
            let peak = probe::FmaLoop::new(workgroups)?;
            let program = Program::new(self.gpu, &peak.kernel).await?;
            if workgroups >= 1 << 14 || program.estimate().await? > 10.0 {
                break (peak, program);
            }
            workgroups *= 4;
        };
        if program.run(&peak.buffers).await? != peak.expected.bytes() {
            return Err(unsound());
        }
        self.report.roof =
            Some(Roof { gbps, gflops: program.sample(Effort::FULL).await?.rate(peak.flops) });
        Ok(())
    }

    async fn tune(&mut self, seconds: f64) -> Result<()> {
        let (plan, problem) = self.as_written().await?;
        let (start, mut search) = (Instant::now(), Search::new(&plan));
        let (mut best, mut tried) = (None::<(f64, Plan)>, 0);
        while start.elapsed().as_secs_f64() < seconds
            && let Some(candidate) = search.propose()
        {
            self.step(
                format!("Trying {}", candidate.tiling()),
                0.1 + 0.85 * start.elapsed().as_secs_f64() / seconds,
            );
            let Ok(program) = self.compile(&candidate).await else {
                self.gpu.healthy()?;
                continue;
            };
            tried += 1;
            let mut ms = program.estimate().await?;
            if ms < best.as_ref().map_or(self.request.launch_limit_ms, |(best, _)| 2.0 * best + 1.0)
            {
                let record =
                    self.measure(CANDIDATE, &program, &candidate, &problem, Effort::QUICK).await?;
                ms = record.timing.map_or(f64::INFINITY, |timing| timing.median_ms);
                self.report.records.push(record);
                if ms < best.as_ref().map_or(f64::INFINITY, |(best, _)| *best) {
                    best = Some((ms, candidate));
                }
            }
            search.record(ms);
        }
        self.report
            .notes
            .push(format!("Tried {tried} tilings in {:.0} s.", start.elapsed().as_secs_f64()));
        let Some((_, winner)) = best else { return Ok(()) };

        // The least of many noisy times flatters itself, so the winner is measured afresh.
        self.step("Measuring the winner again", 0.95);
        let record = self
            .measure("tuned", &self.compile(&winner).await?, &winner, &problem, Effort::FULL)
            .await?;
        let written = self.report.records[0].rate().unwrap_or(0.0);
        if winner != plan && record.rate().is_some_and(|rate| rate > GAIN * written) {
            self.report.winner = Some(winner.on_tensors_of(&self.request.plan)?);
            self.report.records.insert(1, record);
        } else {
            self.report.notes.push("None was faster than the kernel as written.".into());
        }
        Ok(())
    }
}
