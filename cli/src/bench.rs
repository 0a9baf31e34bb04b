//! `tilescope bench`: runs each kernel on the GPU, checks it, and times it.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Args;
use tilescope_core::diagnostic::{Error, Fix};
use tilescope_core::hardware::Target;
use tilescope_core::kernel::dimensions;
use tilescope_core::program::KernelRow;
use tilescope_gpu::{Gpu, Progress, Report, Request, Study};

use crate::emit::kernels;
use crate::input::InputArgs;
use crate::report::{self, Reporter, printable};

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    input: InputArgs,
    /// The statement to run [default: every kernel]
    #[arg(long)]
    name: Option<String>,
    /// Also run the same tiling with naive, padded and swizzled shared memory, and with none
    #[arg(long, group = "study")]
    variants: bool,
    /// Run the same tiling at doubling sizes
    #[arg(long, group = "study")]
    sweep: bool,
    /// Also measure the adapter's bandwidth and FMA peak
    #[arg(long, group = "study")]
    roofline: bool,
    /// Search for a faster tiling, and print the source with the winner written in
    #[arg(long, group = "study")]
    tune: bool,
    /// How long --tune searches for each kernel
    #[arg(long, value_name = "SECONDS", default_value_t = Request::TUNE_SECONDS, requires = "tune", value_parser = seconds)]
    budget: f64,
    /// Run a smaller problem where one launch would take longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = Request::LAUNCH_LIMIT_MS / 1e3, value_parser = seconds)]
    launch_limit: f64,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds: &f64| seconds > 0.0).ok_or("it must be a positive number")
}

impl Bench {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.input.read()?;
        let (evaluation, reporter, source) =
            (input.evaluate(), Reporter::new(&input), &input.document.source);
        reporter.all(&evaluation)?;
        let (mut status, mut reports) = (report::status(&evaluation), Vec::new());
        let mut tuned = Fix { label: String::new(), edits: Vec::new() };
        let mut chosen = kernels(&evaluation, self.name.as_deref())?;
        if self.tune {
            // A second name for a kernel has no call to write the winner into.
            chosen = chosen.iter().filter_map(|named| evaluation.maker_of(named.plan)).collect();
            chosen.sort_by_key(|maker| maker.index);
            chosen.dedup_by_key(|maker| maker.index);
        }
        for kernel in chosen {
            let gpu = pollster::block_on(Gpu::open()).map_err(|error| anyhow!("{error}"))?;
            let outcome = self.study(&gpu, &kernel, evaluation.target).and_then(|report| {
                let fix = report
                    .winner
                    .as_ref()
                    .map(|winner| kernel.retile(source, winner))
                    .transpose()?;
                Ok((report, fix))
            });
            let (report, fix) = match outcome {
                Ok(found) => found,
                Err(error) => {
                    reporter.error(&error, kernel.row)?;
                    status = ExitCode::FAILURE;
                    continue;
                }
            };
            if report.records.iter().any(|record| record.fault.is_some()) {
                status = ExitCode::FAILURE;
            }
            self.print(
                &report,
                fix.as_ref().and_then(|fix| fix.apply(source)).as_deref().unwrap_or(source),
            )?;
            tuned.edits.extend(fix.into_iter().flat_map(|fix| fix.edits));
            reports.push(report);
        }
        if self.csv {
            io::stdout().write_all(&Report::to_csv(&reports))?;
        } else if self.tune && !self.input.json {
            writeln!(io::stdout(), "{}", tuned.apply(source).unwrap_or_default().trim_end())?;
        }
        Ok(status)
    }

    fn study(&self, gpu: &Gpu, kernel: &KernelRow, target: Target) -> Result<Report, Error> {
        let studies = [
            (self.variants, Study::Variants),
            (self.sweep, Study::Sweep),
            (self.roofline, Study::Roofline),
            (self.tune, Study::Tune { seconds: self.budget }),
        ];
        let study =
            studies.into_iter().find(|(chosen, _)| *chosen).map_or(Study::Run, |(_, study)| study);
        let launch_limit_ms = self.launch_limit * 1e3;
        let request = Request {
            name: kernel.name(),
            plan: kernel.plan.clone(),
            study,
            target,
            launch_limit_ms,
        };
        let show = |text: String| {
            if io::stderr().is_terminal() {
                eprint!("\r\x1b[K{text}");
            }
        };
        let tell =
            |Progress { doing, done }, _: &Report| show(format!("{:3.0}% {doing}", 100.0 * done));
        let report = pollster::block_on(gpu.study(&request, &tell));
        show(String::new());
        report
    }

    /// With `--tune`, standard output is kept for the source.
    fn print(&self, report: &Report, source: &str) -> Result<()> {
        if self.input.json {
            let mut objects = report.to_json();
            if self.tune {
                let best = objects.swap_remove(usize::from(report.winner.is_some()));
                objects = vec![best];
                objects[0]["source"] = source.into();
            }
            return Ok(objects.iter().try_for_each(|object| writeln!(io::stdout(), "{object}"))?);
        }
        let mut text = format!("{} on {}\n", report.kernel, report.adapter);
        for record in report.headline() {
            let shape = dimensions(&record.shape);
            text += &format!(
                "  {}: {shape}, {}, {}\n",
                record.label,
                record.tiling,
                record.conflicts()
            );
            text += &format!("    {}\n", record.summary());
        }
        text.extend(report.remarks().iter().map(|remark| format!("  {remark}\n")));
        let text = printable(&text);
        Ok(if self.tune || self.csv {
            io::stderr().write_all(text.as_bytes())
        } else {
            io::stdout().write_all(text.as_bytes())
        }?)
    }
}
