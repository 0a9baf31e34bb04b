//! `tilescope emit`: a kernel as WGSL or as IR, or its check in the interpreter.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use serde_json::json;
use tilescope_core::diagnostic;
use tilescope_core::kernel::ir::Memory;
use tilescope_core::kernel::{Features, Plan};
use tilescope_core::program::{Evaluation, KernelRow};

use crate::input::{InputArgs, Misuse};
use crate::report::{self, Reporter, printable};

#[derive(Args)]
pub struct Emit {
    #[command(flatten)]
    input: InputArgs,
    /// The statement to take [default: the last kernel]
    #[arg(long)]
    name: Option<String>,
    /// Print the loop IR instead of WGSL
    #[arg(long)]
    ir: bool,
    /// Write for an adapter that has shader-f16; without it, halves are packed in words
    #[arg(long)]
    shader_f16: bool,
    /// Run the kernel in the interpreter, which needs no GPU and finds races and stray accesses
    #[arg(long, conflicts_with = "ir")]
    interpret: bool,
}

/// The kernel called `name`, or else all of them. Empty only where an error has been reported.
pub fn kernels<'e>(evaluation: &'e Evaluation, name: Option<&str>) -> Result<Vec<KernelRow<'e>>> {
    let mut found: Vec<_> = evaluation.kernels().collect();
    if let Some(name) = name {
        let row = evaluation
            .find(name)
            .ok_or_else(|| Misuse(format!("no statement is called {name}")))?;
        found.retain(|kernel| kernel.index == row);
        if let Some(value) = evaluation.rows[row].value().filter(|_| found.is_empty()) {
            bail!("{name} is {}, not a kernel", value.noun());
        }
    }
    if found.is_empty() && report::status(evaluation) == ExitCode::SUCCESS {
        bail!(
            "there is no kernel here: make one with copy_kernel(src, dst) or gemm_kernel(a, b, c)"
        );
    }
    Ok(found)
}

impl Emit {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.input.read()?;
        let evaluation = input.evaluate();
        Reporter::new(&input).all(&evaluation)?;
        if let Some(kernel) = kernels(&evaluation, self.name.as_deref())?.pop() {
            kernel.row.notes.iter().for_each(|note| eprintln!("note: {}", printable(note)));
            let text =
                self.text(kernel.plan).map_err(|error| anyhow!("{}: {error}", kernel.name()))?;
            writeln!(io::stdout(), "{}", text.trim_end())?;
        }
        Ok(report::status(&evaluation))
    }

    fn text(&self, plan: &Plan) -> diagnostic::Result<String> {
        let features = Features { shader_f16: self.shader_f16 };
        if self.interpret {
            let found = plan.interpret(features)?;
            return Ok(if self.input.json {
                json!({ "verified": true, "check": found }).to_string()
            } else {
                found
            });
        }
        let (lowered, kernel) = (plan.lower(features)?, plan.kernel(features)?);
        if !self.input.json {
            return if self.ir { Ok(lowered.to_string()) } else { kernel.wgsl() };
        }
        let bindings =
            kernel.bindings().zip(plan.arrays()).enumerate().map(|(binding, (buffer, array))| {
                json!({
                    "binding": binding,
                    "name": buffer.name,
                    "access": if buffer.memory == Memory::Input { "read" } else { "read_write" },
                    "element": array.element_type().to_string(),
                    "elements": buffer.len,
                    "bytes": buffer.bytes(),
                })
            });
        let mut object = json!({
            "wgsl": kernel.wgsl()?,
            "entry": kernel.name,
            "workgroups": kernel.workgroups,
            "workgroup_size": kernel.threads,
            "workgroup_bytes": kernel.shared_bytes(),
            "bindings": bindings.collect::<Vec<_>>(),
            "emulated": plan.is_emulated(),
        });
        if self.ir {
            object["ir"] = lowered.to_string().into();
        }
        Ok(object.to_string())
    }
}
