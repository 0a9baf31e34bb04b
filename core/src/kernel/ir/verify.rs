//! The rules that every kernel obeys, before and after each pass.

use super::{
    Axis, BLOCK, Buffer, BufferId, Expr, Intrinsic, Kernel, LoopKind, MatrixOp, Memory, Operator,
    Scalar, Stmt, THREAD, Type,
};
use crate::algebra::Int;
use crate::diagnostic::{Result, bail, ensure, error};
use crate::hardware::Operand;

impl Kernel {
    /// Checks types, scopes, loop bounds, and that every thread reaches each barrier.
    pub fn verify(&self) -> Result<()> {
        let builtins = BLOCK.iter().map(|name| (*name, false)).chain([(THREAD, true)]);
        let mut verifier = Verifier {
            kernel: self,
            variables: builtins.collect(),
            allocated: Vec::new(),
            divergent: false,
        };
        verifier.scope(&self.body)
    }
}

struct Verifier<'k> {
    kernel: &'k Kernel,
    /// The variables in scope, and whether each differs between threads.
    variables: Vec<(&'k str, bool)>,
    allocated: Vec<BufferId>,
    /// Whether some threads may skip the current statement.
    divergent: bool,
}

impl<'k> Verifier<'k> {
    fn scope(&mut self, body: &'k [Stmt]) -> Result<()> {
        let (variables, allocated) = (self.variables.len(), self.allocated.len());
        body.iter().try_for_each(|stmt| self.statement(stmt))?;
        self.variables.truncate(variables);
        self.allocated.truncate(allocated);
        Ok(())
    }

    fn statement(&mut self, stmt: &'k Stmt) -> Result<()> {
        match stmt {
            Stmt::Let(name, index) => {
                let varies = self.index(index)?;
                self.variables.push((name, varies));
            }
            Stmt::Alloc(id) => {
                let Buffer { name, memory, .. } = self.declared(*id)?;
                ensure!(!memory.is_global(), "{name} is global, so it is not allocated");
                ensure!(!self.allocated.contains(id), "{name} is allocated twice");
                self.allocated.push(*id);
            }
            Stmt::Store { buffer, index, value } => {
                let (expected, _) = self.access(*buffer, index)?;
                let Buffer { name, memory, .. } = self.declared(*buffer)?;
                ensure!(*memory != Memory::Input, "{name} is an input, but is stored to");
                let (found, _) = self.expression(value)?;
                ensure!(
                    found == expected,
                    "a store to {name} needs {expected}, but its value is {found}"
                );
            }
            Stmt::Barrier => ensure!(
                !self.divergent,
                "a barrier is under a condition that differs between threads"
            ),
            Stmt::Matrix(op) => self.matrix_op(op)?,
            Stmt::For(inner) => {
                self.enter(&inner.axis, inner.kind)?;
                self.scope(&inner.body)?;
                self.variables.pop();
            }
            Stmt::If(condition, body) => {
                let (found, varies) = self.expression(condition)?;
                ensure!(found == Scalar::Bool.lanes(1), "a condition must be bool, not {found}");
                let outer = self.divergent;
                self.divergent |= varies;
                self.scope(body)?;
                self.divergent = outer;
            }
            Stmt::Block(name, body) => {
                body.iter()
                    .try_for_each(|stmt| self.statement(stmt))
                    .map_err(|error| error.within(name))?;
            }
        }
        Ok(())
    }

    fn matrix_op(&self, op: &MatrixOp) -> Result<()> {
        ensure!(
            self.kernel.matrices.is_some(),
            "the kernel does not say what its matrices are like"
        );
        ensure!(!self.divergent, "a matrix is used under a condition that differs between threads");
        let lawful = match op {
            MatrixOp::MultiplyAdd(ids) => {
                let found = ids
                    .iter()
                    .map(|&id| Ok(self.in_scope(id)?.memory))
                    .collect::<Result<Vec<_>>>()?;
                found == Operand::ALL.map(Memory::Matrix)
            }
            MatrixOp::Load(matrix, patch) | MatrixOp::Store(matrix, patch) => {
                self.index(&patch.base)?;
                let (matrix, shared) = (self.in_scope(*matrix)?, self.in_scope(patch.buffer)?);
                matches!(matrix.memory, Memory::Matrix(_))
                    && (shared.memory, shared.scalar) == (Memory::Shared, matrix.scalar)
                    && patch.strides.contains(&1)
            }
        };
        ensure!(lawful, "{} has an operand of the wrong kind", self.kernel.matrix_text(op));
        Ok(())
    }

    fn enter(&mut self, axis: &'k Axis, kind: LoopKind) -> Result<()> {
        ensure!(axis.end > 0 && axis.step > 0, "the loop over {} has no iteration", axis.name);
        let plain = matches!(kind, LoopKind::Serial | LoopKind::Unrolled);
        ensure!(
            plain || axis.step == 1,
            "the loop over {} is {kind}, so its step must be 1",
            axis.name
        );
        self.variables.push((&axis.name, kind == LoopKind::Threads));
        Ok(())
    }

    fn declared(&self, id: BufferId) -> Result<&'k Buffer> {
        self.kernel.buffers.get(id.0).ok_or_else(|| error!("there is no buffer {}", id.0))
    }

    /// Whether the index differs between threads.
    fn index(&self, index: &Int) -> Result<bool> {
        if let Some((_, left, right)) = index.as_binary() {
            return Ok(self.index(left)? | self.index(right)?);
        }
        let Some(symbol) = index.as_symbol() else {
            ensure!(
                index.as_static().is_some_and(|n| u32::try_from(n).is_ok()),
                "the index {index} does not fit in u32"
            );
            return Ok(false);
        };
        let found = self.variables.iter().rev().find(|(name, _)| **name == *symbol.name);
        found
            .map(|&(_, varies)| varies)
            .ok_or_else(|| error!("the variable {} is not in scope", symbol.name))
    }

    fn in_scope(&self, id: BufferId) -> Result<&'k Buffer> {
        let buffer = self.declared(id)?;
        ensure!(
            buffer.memory.is_global() || self.allocated.contains(&id),
            "{} is used outside its allocation",
            buffer.name
        );
        Ok(buffer)
    }

    fn access(&mut self, id: BufferId, index: &'k Expr) -> Result<(Type, bool)> {
        let buffer = self.in_scope(id)?;
        ensure!(
            !matches!(buffer.memory, Memory::Matrix(_)),
            "{} is a matrix, and has no index",
            buffer.name
        );
        let Some((base, _, lanes)) = index.as_ramp() else {
            bail!("{} must be indexed by an index or a ramp", buffer.name)
        };
        self.index(base)?;
        Ok((checked(buffer.scalar.lanes(lanes))?, true))
    }

    /// The type, and whether the value may differ between threads.
    fn expression(&mut self, expr: &'k Expr) -> Result<(Type, bool)> {
        match expr {
            Expr::Index(index) => return Ok((Scalar::U32.lanes(1), self.index(index)?)),
            Expr::Ramp { .. } => bail!("a ramp can only index a buffer"),
            Expr::Load(buffer, index) => return self.access(*buffer, index),
            Expr::Reduce(axis, kind, _) => self.enter(axis, *kind)?,
            _ => {}
        }
        let (mut types, mut varies) = (Vec::new(), false);
        for operand in expr.operands() {
            let (found, differs) = self.expression(operand)?;
            types.push(found);
            varies |= differs;
        }
        let bool = Scalar::Bool.lanes(1);
        let lawful = match (expr, &types[..]) {
            (Expr::Zero(_), _) => true,
            (Expr::Binary(Operator::And, _), &[a, b]) => a == bool && b == bool,
            (Expr::Binary(Operator::Less, _), &[a, b]) => a == b && a == Scalar::U32.lanes(1),
            (Expr::Binary(..) | Expr::Reduce(..), &[a, b]) => a == b && a.scalar.is_arithmetic(),
            (Expr::Select(_), &[condition, a, b]) => condition == bool && a == b,
            (Expr::Cast(to, _), &[from]) => {
                let through_32_bits =
                    to.is_arithmetic() || (from.scalar == Scalar::F32 && to.is_float());
                through_32_bits && *to != from.scalar && to.is_float() == from.scalar.is_float()
            }
            (Expr::Broadcast(..), &[one]) => one.lanes == 1,
            (Expr::Call(Intrinsic::Fma, _), &[a, b, c]) => {
                a == b && b == c && a.scalar == Scalar::F32
            }
            _ => false,
        };
        if !lawful {
            let types: Vec<String> = types.iter().map(Type::to_string).collect();
            bail!("{} cannot take operands of type {}", self.kernel.text(expr), types.join(", "));
        }
        if matches!(expr, Expr::Reduce(..)) {
            self.variables.pop();
        }
        Ok((checked(self.kernel.type_of(expr))?, varies))
    }
}

fn checked(found: Type) -> Result<Type> {
    ensure!(
        found.lanes.is_power_of_two() && found.lanes <= found.scalar.max_lanes(),
        "there is no type {found}"
    );
    Ok(found)
}
