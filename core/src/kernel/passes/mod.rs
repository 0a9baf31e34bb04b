//! The passes that take a kernel from its plan's loop nest to what the WGSL writer takes.
//! Each preserves what the kernel computes.

mod bind;
mod hoist;
mod units;
mod vectorise;

pub(super) use vectorise::lane_stride;

use super::ir::{Expr, Intrinsic, Kernel, LoopKind, MatrixOp, Operator, Stmt};
use crate::algebra::Int;
use crate::diagnostic::{Result, budget};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Turns each `Reduce` into a loop that accumulates in place.
    LowerReductions,
    /// Turns bound loops into the launch.
    Bind,
    /// Turns vectorised loops into vector operations.
    Vectorise,
    /// Turns unrolled loops into copies of their bodies.
    Unroll,
    /// Simplifies indices by their ranges, and settles the conditions that the ranges decide.
    Simplify,
    /// Gives each buffer the widest unit that is safe.
    DeclareUnits,
    /// Names each index once, in the outermost scope that can compute it.
    Hoist,
}

impl Pass {
    /// In the order in which they run.
    pub const ALL: [Self; 7] = [
        Self::LowerReductions,
        Self::Bind,
        Self::Vectorise,
        Self::Unroll,
        Self::Simplify,
        Self::DeclareUnits,
        Self::Hoist,
    ];

    pub fn run(self, kernel: &mut Kernel) -> Result<()> {
        let mut body = std::mem::take(&mut kernel.body);
        match self {
            Self::LowerReductions => {
                rewrite(&mut body, &mut |stmt| Ok(lower_reduction(kernel, stmt)))?
            }
            Self::Bind => body = bind::bind(kernel, body)?,
            Self::Vectorise => rewrite(&mut body, &mut vectorise::vectorise)?,
            Self::Unroll => rewrite(&mut body, &mut unroll)?,
            Self::Simplify => rewrite(&mut body, &mut simplify)?,
            Self::DeclareUnits => units::declare(kernel, &body),
            Self::Hoist => hoist::hoist(kernel, &mut body)?,
        }
        kernel.body = body;
        Ok(())
    }
}

impl Kernel {
    /// Verifies the kernel and runs every pass.
    pub fn optimised(mut self) -> Result<Self> {
        self.verify()?;
        for pass in Pass::ALL {
            pass.run(&mut self)?;
        }
        self.verify()?;
        Ok(self)
    }
}

/// Replaces each statement by what `rule` makes of it, innermost first.
fn rewrite(body: &mut Vec<Stmt>, rule: &mut dyn FnMut(Stmt) -> Result<Vec<Stmt>>) -> Result<()> {
    budget::spend(20 * body.len() as u64)?;
    for mut stmt in std::mem::take(body) {
        if let Some(inner) = stmt.body_mut() {
            rewrite(inner, rule)?;
        }
        body.extend(rule(stmt)?);
    }
    Ok(())
}

/// `index` with `value` for the variable `name`.
pub(super) fn substitute(index: &Int, name: &str, value: &Int) -> Result<Int> {
    index.bind(&|symbol| (*symbol.name == *name).then(|| value.clone()))
}

fn lower_reduction(kernel: &Kernel, stmt: Stmt) -> Vec<Stmt> {
    let Stmt::Store { buffer, index, value: Expr::Reduce(axis, kind, operands) } = stmt else {
        return vec![stmt];
    };
    let [initial, term] = *operands;
    let sum = Expr::Load(buffer, Box::new(index.clone()));
    let store = |value| Stmt::Store { buffer, index: index.clone(), value };
    let start = (initial != sum).then(|| store(initial));
    let step = match term {
        Expr::Binary(Operator::Mul, factors) if kernel.buffer(buffer).scalar.is_float() => {
            let [a, b] = *factors;
            Expr::Call(Intrinsic::Fma, vec![a, b, sum])
        }
        term => Expr::binary(Operator::Add, sum, term),
    };
    start.into_iter().chain([axis.repeat(kind, vec![store(step)])]).collect()
}

/// A loop of one iteration is unrolled whatever its kind.
fn unroll(stmt: Stmt) -> Result<Vec<Stmt>> {
    let inner = match stmt {
        Stmt::For(inner) if inner.kind == LoopKind::Unrolled || inner.axis.count() == 1 => inner,
        other => return Ok(vec![other]),
    };
    budget::spend(100 * inner.axis.count() as u64 * inner.body.len() as u64)?;
    let mut copies = Vec::new();
    for value in inner.axis.values() {
        for mut stmt in inner.body.iter().cloned() {
            stmt.map_indices(&mut |index| {
                substitute(index, &inner.axis.name, &Int::Static(value))
            })?;
            copies.push(stmt);
        }
    }
    Ok(copies)
}

fn simplify(mut stmt: Stmt) -> Result<Vec<Stmt>> {
    match &mut stmt {
        Stmt::Store { index, value, .. } => {
            settle(index);
            settle(value);
        }
        Stmt::Matrix(MatrixOp::Load(_, patch) | MatrixOp::Store(_, patch)) => {
            patch.base = patch.base.simplified()
        }
        Stmt::If(condition, body) => match settle(condition) {
            Some(true) => return Ok(std::mem::take(body)),
            Some(false) => return Ok(Vec::new()),
            None => {}
        },
        _ => {}
    }
    let empty = stmt.body_mut().is_some_and(|body| body.is_empty());
    Ok(if empty { Vec::new() } else { vec![stmt] })
}

/// Simplifies in place, and gives the value of a condition that the ranges decide.
pub(super) fn settle(expr: &mut Expr) -> Option<bool> {
    let mut known = [None; 3];
    for (operand, known) in expr.operands_mut().iter_mut().zip(&mut known) {
        *known = settle(operand);
    }
    let kept = match (&mut *expr, known) {
        (Expr::Index(index) | Expr::Ramp { base: index, .. }, _) => {
            *index = index.simplified();
            return None;
        }
        (Expr::Binary(Operator::Less, operands), _) => {
            let [Expr::Index(left), Expr::Index(right)] = &**operands else { return None };
            let (low, high) = left.minus(right).ok()?.range()?;
            return (high < 0 || low >= 0).then_some(high < 0);
        }
        (Expr::Binary(Operator::And, _), [Some(false), ..] | [_, Some(false), _]) => {
            return Some(false);
        }
        (Expr::Binary(Operator::And, _), [Some(true), Some(true), _]) => return Some(true),
        (Expr::Binary(Operator::And, _), [_, Some(true), _]) => 0,
        (Expr::Binary(Operator::And, _) | Expr::Select(_), [Some(true), ..]) => 1,
        (Expr::Select(_), [Some(false), ..]) => 2,
        _ => return None,
    };
    *expr = expr.operands()[kept].clone();
    None
}
