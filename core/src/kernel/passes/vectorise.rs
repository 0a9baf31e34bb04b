//! A vectorised loop becomes one iteration on vectors.
//!
//! An index becomes a ramp only when the simplifier proves that it is one: a division, a remainder
//! or a swizzle that moves the lanes apart is refused.

use super::substitute;
use crate::algebra::Int;
use crate::diagnostic::{Result, bail, ensure};
use crate::kernel::ir::{Axis, Expr, Loop, LoopKind, Stmt, index_text};

/// The `stride` for which `index` is `base + lane * stride`, with a base that is free of `lane`.
pub fn lane_stride(index: &Int, lane: &str) -> Option<i64> {
    let mut stride = 0;
    for (factor, coefficient) in index.terms()?.0 {
        if factor.as_symbol().is_some() && factor.mentions(lane) {
            stride = coefficient;
        } else if factor.mentions(lane) {
            return None;
        }
    }
    Some(stride)
}

pub fn vectorise(stmt: Stmt) -> Result<Vec<Stmt>> {
    let Stmt::For(Loop { axis, kind: LoopKind::Vectorised, mut body }) = stmt else {
        return Ok(vec![stmt]);
    };
    body.iter_mut().try_for_each(|stmt| statement(stmt, &axis))?;
    Ok(body)
}

fn statement(stmt: &mut Stmt, lane: &Axis) -> Result<()> {
    match stmt {
        Stmt::Store { index, value, .. } => {
            let spread = widen(index, lane)?;
            ensure!(
                spread || lane.end == 1,
                "every lane of {} stores to the same element",
                lane.name
            );
            if !widen(value, lane)? && spread {
                broadcast(value, lane);
            }
        }
        Stmt::If(condition, _) => ensure!(
            !widen(condition, lane)?,
            "a condition differs between the lanes of {}",
            lane.name
        ),
        Stmt::For(_) | Stmt::Block(..) => {}
        _ => bail!("the loop over {} is vectorised, so it can only store", lane.name),
    }
    stmt.body_mut().into_iter().flatten().try_for_each(|inner| statement(inner, lane))
}

/// Rewrites `expr` for all lanes at once; false if it is the same in each and stays a scalar.
fn widen(expr: &mut Expr, lane: &Axis) -> Result<bool> {
    if let Expr::Index(index) = expr {
        let Some(stride) = lane_stride(index, &lane.name) else {
            bail!("{} is not a ramp in {}", index_text(index), lane.name)
        };
        let base = substitute(&index.simplified(), &lane.name, &Int::Static(0))?;
        *expr = if stride == 0 {
            Expr::Index(base)
        } else {
            Expr::Ramp { base, stride, lanes: lane.end as u32 }
        };
        return Ok(stride != 0);
    }
    let conditions = usize::from(matches!(expr, Expr::Select(_)));
    let wide: Vec<bool> = expr
        .operands_mut()
        .iter_mut()
        .map(|operand| widen(operand, lane))
        .collect::<Result<_>>()?;
    if !wide.contains(&true) {
        return Ok(false);
    }
    for (operand, _) in
        expr.operands_mut().iter_mut().zip(wide).skip(conditions).filter(|(_, wide)| !wide)
    {
        broadcast(operand, lane);
    }
    Ok(true)
}

fn broadcast(expr: &mut Expr, lane: &Axis) {
    *expr = Expr::Broadcast(Box::new(expr.clone()), lane.end as u32);
}
