//! The kernels of a program, and the edit that gives one of them a tuned tiling.

use super::{Evaluation, Row};
use crate::algebra::IntTuple;
use crate::diagnostic::{Fix, Result, Span, bail};
use crate::kernel::Plan;
use crate::ops::Value;
use crate::syntax::{Argument, Form, Reader, Spelling, clean, spell_inline};

/// A statement whose value is a kernel.
#[derive(Clone, Copy)]
pub struct KernelRow<'e> {
    pub index: usize,
    pub row: &'e Row,
    pub plan: &'e Plan,
}

impl Evaluation {
    pub fn kernels(&self) -> impl Iterator<Item = KernelRow<'_>> {
        self.rows.iter().enumerate().filter_map(|(index, row)| match row.value()? {
            Value::Kernel(plan) => Some(KernelRow { index, row, plan }),
            _ => None,
        })
    }

    /// The statement that makes `plan`, rather than a later one that only names it again.
    pub fn maker_of(&self, plan: &Plan) -> Option<KernelRow<'_>> {
        self.kernels().find(|kernel| kernel.plan == plan)
    }
}

impl KernelRow<'_> {
    pub fn name(&self) -> String {
        self.row.name.clone().unwrap_or_else(|| format!("line {}", self.row.line))
    }

    /// Keeps the call's tensors as they are written, and replaces its other operands by those
    /// of `tuned`, a plan that the search proposed.
    pub fn retile(&self, source: &str, tuned: &Plan) -> Result<Fix> {
        let (start, tensors) = (self.row.span.start, tuned.arrays());
        let text = clean(source.get(self.row.span.range()).unwrap_or_default());
        let call = Reader::new(&text).next().and_then(|statement| statement.value.ok());
        let Some((Form::Call(head, arguments), end)) = call.map(|call| (call.form, call.span.end))
        else {
            bail!(
                "the winner is {}, but {} is not a call that it could be written into",
                tuned.tiling(),
                self.name()
            )
        };
        let is_tensor = |(place, argument): &(usize, &Argument)| match argument.keyword {
            Some((keyword, _)) => tensors.iter().any(|tensor| tensor.name == keyword),
            None => *place < tensors.len(),
        };
        let written = |(_, argument): (usize, &Argument)| {
            let keyword = argument.keyword.map_or(argument.value.span, |(_, span)| span);
            &text[keyword.to(argument.value.span).range()]
        };
        let mut lines = vec![
            arguments
                .iter()
                .enumerate()
                .filter(is_tensor)
                .map(written)
                .collect::<Vec<_>>()
                .join(", "),
        ];
        for (keyword, value) in keywords(tuned) {
            lines.push(format!("{keyword}={}", spell_inline(&value, Spelling::Fly)?));
        }
        let operands = format!("(\n    {},\n)", lines.join(",\n    "));
        Ok(Fix::replace(
            "Use the tuned tiling",
            Span::new(start + head.span.end, start + end),
            operands,
        ))
    }
}

/// The search leaves every other keyword at its default.
fn keywords(tuned: &Plan) -> Vec<(&'static str, Value)> {
    match tuned {
        Plan::Copy(copy) => {
            let mut keywords = vec![("load", copy.load.clone().into())];
            if let Some(through) = &copy.through {
                keywords.extend([
                    ("store", copy.store.clone().into()),
                    ("through", through.tensor.clone().into()),
                ]);
            }
            keywords
        }
        Plan::Gemm(gemm) => vec![
            ("mma", gemm.mma.clone().into()),
            ("tile", IntTuple::of(gemm.tile).into()),
            ("stages", IntTuple::from(gemm.stages).into()),
        ],
    }
}
