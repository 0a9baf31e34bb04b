//! What a study found, as plain data and as JSON and CSV.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tilescope_core::hardware::Target;
use tilescope_core::kernel::Plan;
use tilescope_core::kernel::ir::MatrixShape;

use crate::Study;

/// The label of a tiling that the tuner tried.
pub const CANDIDATE: &str = "candidate";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adapter {
    pub name: String,
    /// It runs on the CPU, so its times say nothing about a GPU.
    pub software: bool,
    /// Times come from the GPU's timestamps, and not from the host's clock.
    pub timestamps: bool,
    pub shader_f16: bool,
    pub matrices: Vec<MatrixShape>,
}

impl Adapter {
    /// Its cooperative matrices as a script names them, if it has any.
    pub fn matrix_atoms(&self) -> Option<String> {
        let names: Vec<_> = self.matrices.iter().map(MatrixShape::to_string).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.software {
            f.write_str(" (software: its times say nothing about a GPU)")
        } else {
            Ok(())
        }
    }
}

/// The time of one launch, over several samples of `batch` launches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub median_ms: f64,
    pub min_ms: f64,
    pub max_ms: f64,
    pub samples: u32,
    pub batch: u32,
}

impl Timing {
    /// Billions a second, of something that one launch does `count` times.
    pub fn rate(&self, count: f64) -> f64 {
        count / self.median_ms / 1e6
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, min, max] = [self.median_ms, self.min_ms, self.max_ms].map(figure);
        write!(f, "{median} ms ({min} to {max} in {} samples of {})", self.samples, self.batch)
    }
}

/// A measured number, to three significant digits.
pub fn figure(number: f64) -> String {
    let decimals = if number > 0.0 { (2.0 - number.log10().floor()).clamp(0.0, 9.0) } else { 0.0 };
    format!("{number:.*}", decimals as usize)
}

/// One kernel's result. It has a fault or a timing, never both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub label: String,
    /// The extents that were run.
    pub shape: Vec<i64>,
    pub tiling: String,
    pub emulated: bool,
    /// The bank conflicts predicted for the document's target; 1 is none.
    pub ways: Option<i64>,
    /// Each element of each tensor, once.
    pub bytes: f64,
    pub flops: f64,
    pub check: String,
    pub max_error: f64,
    pub fault: Option<String>,
    pub timing: Option<Timing>,
}

impl Record {
    pub fn unit(&self) -> &'static str {
        if self.flops > 0.0 { "GFLOP/s" } else { "GB/s" }
    }

    /// The verdict, and the speed of a kernel that is right.
    pub fn summary(&self) -> String {
        let emulated = if self.emulated { ", emulated" } else { "" };
        match (&self.fault, self.timing.zip(self.rate())) {
            (None, Some((timing, rate))) => {
                format!("Verified{emulated}: {} {}, {timing}", figure(rate), self.unit())
            }
            (fault, _) => format!("Wrong, so not timed: {}", fault.as_deref().unwrap_or_default()),
        }
    }

    /// The predicted conflicts in words.
    pub fn conflicts(&self) -> String {
        match self.ways {
            None => "no shared memory".into(),
            Some(1) => "no conflicts".into(),
            Some(ways) => format!("{ways}-way conflicts"),
        }
    }

    /// In [`Self::unit`].
    pub fn rate(&self) -> Option<f64> {
        Some(self.timing?.rate(if self.flops > 0.0 { self.flops } else { self.bytes }))
    }
}

/// The adapter's measured ceilings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roof {
    pub gbps: f64,
    pub gflops: f64,
}

impl fmt::Display for Roof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The adapter copies {} GB/s and peaks at {} GFLOP/s.",
            figure(self.gbps),
            figure(self.gflops)
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The statement's name.
    pub kernel: String,
    pub study: Study,
    pub adapter: Adapter,
    pub target: Target,
    pub records: Vec<Record>,
    pub roof: Option<Roof>,
    /// A tuned plan that beat the one written.
    pub winner: Option<Plan>,
    pub notes: Vec<String>,
}

impl Report {
    /// The records worth showing: all but a tuner's candidates that were right.
    pub fn headline(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.label != CANDIDATE || record.fault.is_some())
    }

    /// Sentences on how to read the records.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.notes.clone();
        remarks.extend(self.roof.map(|roof| roof.to_string()));
        if let Some(record) = self.records.last().filter(|record| record.fault.is_none()) {
            let error = if record.max_error > 0.0 {
                format!("; the largest error is {:.1e}", record.max_error)
            } else {
                String::new()
            };
            remarks.push(format!("Checked on random inputs: {}{error}.", record.check));
            if record.emulated {
                remarks.push(
                    "The atom is emulated, so this is no forecast of CUDA or HIP speed.".into(),
                );
            }
        }
        if self.records.iter().any(|record| record.ways.is_some()) {
            remarks.push(format!("Conflicts are predicted for {}.", self.target));
        }
        remarks
    }

    /// An object for each record. What was not measured is left out.
    pub fn to_json(&self) -> Vec<Value> {
        let object = |record| {
            self.fields(record)
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| (name.to_string(), value))
                .collect()
        };
        self.records.iter().map(|record| Value::Object(object(record))).collect()
    }

    /// One table for reports of one study.
    pub fn to_csv(reports: &[Self]) -> Vec<u8> {
        let cell = |(_, value): (&str, Value)| match value {
            Value::Null => String::new(),
            // A spreadsheet would run such text as a formula.
            Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
                format!("'{text}")
            }
            Value::String(text) => text,
            other => other.to_string(),
        };
        let records: Vec<_> = reports
            .iter()
            .flat_map(|report| report.records.iter().map(|record| report.fields(record)))
            .collect();
        let head =
            records.first().map(|fields| fields.iter().map(|(name, _)| name.to_string()).collect());
        let rows =
            records.into_iter().map(|fields| fields.into_iter().map(cell).collect::<Vec<_>>());
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in head.into_iter().chain(rows) {
            writer.write_record(row).expect("rows have one length, and go to memory");
        }
        writer.into_inner().unwrap_or_default()
    }

    fn fields(&self, record: &Record) -> Vec<(&'static str, Value)> {
        let timing = record.timing;
        let mut fields = vec![
            ("name", json!(self.kernel)),
            ("variant", json!(record.label)),
            ("shape", json!(record.shape)),
            ("tiling", json!(record.tiling)),
            ("adapter", json!(self.adapter.name)),
            ("software", json!(self.adapter.software)),
            ("emulated", json!(record.emulated)),
            ("verified", json!(record.fault.is_none())),
            ("check", json!(record.check)),
            ("max_error", json!(record.max_error)),
            ("fault", json!(record.fault)),
            ("median_ms", json!(timing.map(|timing| timing.median_ms))),
            ("min_ms", json!(timing.map(|timing| timing.min_ms))),
            ("max_ms", json!(timing.map(|timing| timing.max_ms))),
            ("samples", json!(timing.map(|timing| timing.samples))),
            ("batch", json!(timing.map(|timing| timing.batch))),
            ("timer", json!(if self.adapter.timestamps { "timestamps" } else { "host clock" })),
            ("gbps", json!(record.rate().filter(|_| record.flops == 0.0))),
            ("gflops", json!(record.rate().filter(|_| record.flops > 0.0))),
            ("predicted_ways", json!(record.ways)),
            ("notes", json!(self.notes)),
        ];
        if let Some(roof) = self.roof {
            fields.extend([("peak_gbps", json!(roof.gbps)), ("peak_gflops", json!(roof.gflops))]);
        }
        fields
    }
}
