//! Bound loops become the launch, and their variables the built-in ones.

use super::substitute;
use crate::algebra::Int;
use crate::diagnostic::{Result, ensure};
use crate::kernel::ir::{Axis, BLOCK, Expr, Kernel, LoopKind, Stmt, THREAD};

/// What every WebGPU adapter can launch along one axis.
const MAX_WORKGROUPS: i64 = 65_535;

pub fn bind(kernel: &mut Kernel, mut body: Vec<Stmt>) -> Result<Vec<Stmt>> {
    let mut blocks = Vec::new();
    let mut values = Vec::new();
    while let [Stmt::For(inner)] = &mut body[..]
        && matches!(inner.kind, LoopKind::Blocks | LoopKind::Threads)
    {
        let axis = inner.axis.clone();
        if inner.kind == LoopKind::Threads {
            kernel.threads = axis.end as u32;
            values.push((axis.name, Int::index(THREAD, axis.end)));
        } else if axis.end == 1 {
            values.push((axis.name, Int::Static(0)));
        } else {
            blocks.insert(0, axis);
        }
        body = std::mem::take(&mut inner.body);
    }
    let guard = launch(kernel, blocks, &mut values)?;
    for stmt in &mut body {
        stmt.map_indices(&mut |index| {
            values
                .iter()
                .try_fold(index.clone(), |index, (name, value)| substitute(&index, name, value))
        })?;
    }
    Ok(match guard {
        Some(guard) => vec![Stmt::If(guard, body)],
        None => body,
    })
}

/// Spreads the loops, innermost first, over the axes of the launch. Where they do not fit, they are
/// fused and folded into a rectangle, and the result guards against its spare workgroups.
fn launch(
    kernel: &mut Kernel,
    loops: Vec<Axis>,
    values: &mut Vec<(String, Int)>,
) -> Result<Option<Expr>> {
    if loops.len() <= BLOCK.len() && loops.iter().all(|axis| axis.end <= MAX_WORKGROUPS) {
        for (i, axis) in loops.into_iter().enumerate() {
            kernel.workgroups[i] = axis.end as u32;
            values.push((axis.name, Int::index(BLOCK[i], axis.end)));
        }
        return Ok(None);
    }
    let total = loops.iter().fold(1_i64, |total, axis| total.saturating_mul(axis.end));
    let rows = (total - 1) / MAX_WORKGROUPS + 1;
    ensure!(rows <= MAX_WORKGROUPS, "{total} workgroups are more than WebGPU can launch");
    let columns = (total - 1) / rows + 1;
    kernel.workgroups = [columns as u32, rows as u32, 1];
    let fused = Int::index(BLOCK[1], rows)
        .times(&Int::Static(columns))?
        .plus(&Int::index(BLOCK[0], columns))?;
    let mut rest = fused.clone();
    for axis in loops {
        values.push((axis.name, rest.modulo(&Int::Static(axis.end))?));
        rest = rest.over(&Int::Static(axis.end))?;
    }
    Ok(Some(Expr::less(fused, total)))
}
