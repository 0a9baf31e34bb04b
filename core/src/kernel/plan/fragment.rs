//! A thread's values in registers, and the loops over them.

use super::share::Vector;
use crate::algebra::{self, Int};
use crate::diagnostic::Result;
use crate::kernel::ir::{Axis, BufferId, Expr, Kernel, LoopKind, Memory, Scalar, Stmt};

/// The variable of every vectorised loop.
pub const LANE: &str = "lane";

#[derive(Clone)]
pub struct Fragment {
    pub buffer: BufferId,
    pub scalar: Scalar,
    pub extents: Vec<i64>,
    /// The mode whose values are adjacent.
    pub lead: usize,
}

impl Fragment {
    pub fn new(
        kernel: &mut Kernel,
        name: &str,
        scalar: Scalar,
        extents: &[i64],
        lead: usize,
    ) -> Self {
        let buffer =
            kernel.declare(name, Memory::Register, scalar, extents.iter().product::<i64>() as u32);
        Self { buffer, scalar, extents: extents.into(), lead }
    }

    fn slot(&self, at: &[Int]) -> Result<Int> {
        let others = (0..at.len()).filter(|&mode| mode != self.lead);
        others.rev().chain([self.lead]).try_fold(Int::ZERO, |slot, mode| {
            slot.times(&self.extents[mode].into())?.plus(&at[mode])
        })
    }

    pub fn get(&self, at: &[Int]) -> Result<Expr> {
        Ok(Expr::load(self.buffer, self.slot(at)?))
    }

    pub fn set(&self, at: &[Int], value: Expr) -> Result<Stmt> {
        Ok(Stmt::store(self.buffer, self.slot(at)?, value))
    }

    /// Loops over every value, as vectors of arithmetic width along the leading mode.
    pub fn walk(&self) -> Result<Walk> {
        Walk::new(
            &self.extents,
            Vector { mode: self.lead, step: 1, lanes: algebra::gcd(self.extents[self.lead], 4) },
        )
    }
}

/// Unrolled loops around a vectorised one, which together visit each value once.
pub struct Walk {
    /// Innermost first.
    axes: Vec<Axis>,
    /// The index in each mode.
    pub at: Vec<Int>,
}

impl Walk {
    pub fn new(extents: &[i64], Vector { mode: lead, step, lanes }: Vector) -> Result<Self> {
        let mut axes = vec![
            Axis::new(LANE, lanes),
            Axis::new("w", step),
            Axis::new(format!("v{lead}"), extents[lead] / (step * lanes)),
        ];
        let run = axes[2].variable().times(&lanes.into())?.plus(&axes[0].variable())?;
        let mut at =
            vec![run.times(&step.into())?.plus(&axes[1].variable())?.simplified(); extents.len()];
        for (mode, &extent) in extents.iter().enumerate().filter(|&(mode, _)| mode != lead) {
            let axis = Axis::new(format!("v{mode}"), extent);
            at[mode] = axis.variable().simplified();
            axes.push(axis);
        }
        Ok(Self { axes, at })
    }

    pub fn around(self, mut stmt: Stmt) -> Result<Stmt> {
        stmt.map_indices(&mut |index| Ok(index.simplified()))?;
        Ok(self.axes.into_iter().filter(|axis| axis.end > 1).fold(stmt, |stmt, axis| {
            let kind = if axis.name == LANE { LoopKind::Vectorised } else { LoopKind::Unrolled };
            axis.repeat(kind, vec![stmt])
        }))
    }
}
