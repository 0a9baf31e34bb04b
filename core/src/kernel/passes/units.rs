//! Chooses the unit at which each buffer is declared.
//!
//! In WGSL a write to one component of a vector may write all of it, so memory that threads share is
//! declared at the widest unit that every write covers whole. Where that is less than a word and
//! WGSL has no such type, the words are atomic.

use crate::kernel::ir::{BufferId, Expr, Kernel, Loop, Memory, Stmt};

pub fn declare(kernel: &mut Kernel, body: &[Stmt]) {
    let mut widest = vec![1; kernel.buffers.len()];
    let mut narrowest_write = vec![u32::MAX; kernel.buffers.len()];
    accesses(body, &mut |BufferId(id), index, write| {
        let run = index.run();
        widest[id] = widest[id].max(run);
        if write {
            narrowest_write[id] = narrowest_write[id].min(run);
        }
    });
    for (id, buffer) in kernel.buffers.iter_mut().enumerate() {
        buffer.unit = widest[id];
        if buffer.memory != Memory::Register {
            let safe = widest[id].min(narrowest_write[id]);
            buffer.unit = safe.max(buffer.scalar.lanes(safe).packing(kernel.shader_f16));
            buffer.atomic = buffer.unit > narrowest_write[id];
        }
    }
}

fn accesses(body: &[Stmt], visit: &mut dyn FnMut(BufferId, &Expr, bool)) {
    for stmt in body {
        match stmt {
            Stmt::Store { buffer, index, value } => {
                visit(*buffer, index, true);
                loads(value, visit);
            }
            Stmt::For(Loop { body, .. }) | Stmt::If(_, body) | Stmt::Block(_, body) => {
                accesses(body, visit)
            }
            // A matrix is addressed by a pointer to one element, so it counts as the narrowest write.
            Stmt::Matrix(op) if let Some(patch) = op.patch() => {
                visit(patch.buffer, &Expr::Index(patch.base.clone()), true)
            }
            Stmt::Let(..) | Stmt::Alloc(_) | Stmt::Barrier | Stmt::Matrix(_) => {}
        }
    }
}

fn loads(expr: &Expr, visit: &mut dyn FnMut(BufferId, &Expr, bool)) {
    match expr {
        Expr::Load(buffer, index) => visit(*buffer, index, false),
        _ => expr.operands().iter().for_each(|operand| loads(operand, visit)),
    }
}
