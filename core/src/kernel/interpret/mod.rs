//! Runs a kernel with no GPU, at any stage of its lowering.
//!
//! The threads of a workgroup take each statement together. That is one legal schedule; [`memory`]
//! reports every access whose result another schedule could change.

mod matrix;
mod memory;

use memory::{Accessor, Storage};
use smallvec::{SmallVec, smallvec};

use super::ir::{
    Axis, BLOCK, BufferId, Expr, Intrinsic, Kernel, LoopKind, Memory, Operator, Scalar, Stmt,
    THREAD,
};
use super::problem::Elements;
use crate::algebra::Int;
use crate::diagnostic::{Result, budget, ensure, error};

type Lanes = SmallVec<[u32; 4]>;

impl Kernel {
    /// Runs on `globals`, one for each binding. Fails at the first access that is out of bounds,
    /// reads what was never written, or races with another thread.
    pub fn interpret(&self, globals: &mut [Elements]) -> Result<()> {
        self.verify()?;
        ensure!(
            globals.len() == self.bindings().count(),
            "{} takes {} buffers",
            self.name,
            self.bindings().count()
        );
        let mut storage = Vec::new();
        for (id, buffer) in self.buffers.iter().enumerate() {
            storage.push(Storage::new(buffer, globals.get(id))?);
        }
        let mut machine =
            Machine { kernel: self, storage, variables: Vec::new(), workgroup: 0, barriers: 0 };
        let [x, y, z] = self.workgroups.map(i64::from);
        let threads: Vec<u32> = (0..self.threads).collect();
        for block in 0..x * y * z {
            let place = [block % x, block / x % y, block / x / y];
            machine.variables = BLOCK.into_iter().zip(place.map(Variable::Uniform)).collect();
            machine.variables.push((THREAD, Variable::Thread));
            machine.scope(&self.body, &threads)?;
            machine.workgroup += 1;
        }
        for (global, storage) in globals.iter_mut().zip(&machine.storage) {
            storage.copy_to(global);
        }
        Ok(())
    }
}

enum Variable {
    Uniform(i64),
    Thread,
    PerThread(Vec<i64>),
}

struct Machine<'k> {
    kernel: &'k Kernel,
    storage: Vec<Storage<'k>>,
    variables: Vec<(&'k str, Variable)>,
    workgroup: u32,
    barriers: u32,
}

impl<'k> Machine<'k> {
    fn scope(&mut self, body: &'k [Stmt], threads: &[u32]) -> Result<()> {
        let outer = self.variables.len();
        body.iter().try_for_each(|stmt| self.statement(stmt, threads))?;
        self.variables.truncate(outer);
        Ok(())
    }

    fn statement(&mut self, stmt: &'k Stmt, threads: &[u32]) -> Result<()> {
        budget::spend(10 * threads.len() as u64)?;
        match stmt {
            Stmt::Let(name, index) => {
                let mut values = vec![0; threads.last().map_or(0, |&last| last as usize + 1)];
                for &thread in threads {
                    values[thread as usize] = self.index(index, thread)?;
                }
                self.variables.push((name, Variable::PerThread(values)));
            }
            Stmt::Alloc(id) => self.storage[id.0].allocate(threads),
            Stmt::Store { buffer, index, value } => {
                for &thread in threads {
                    let (value, by) =
                        (self.expression(value, thread)?, self.accessor(*buffer, thread));
                    for (element, bits) in self.elements(index, thread)?.zip(value) {
                        self.storage[buffer.0].write(element, bits, by)?;
                    }
                }
            }
            Stmt::Barrier => self.barriers += 1,
            Stmt::Matrix(op) => self.matrix_op(op, threads)?,
            Stmt::For(inner) if inner.kind == LoopKind::Threads => {
                self.variables.push((&inner.axis.name, Variable::Thread));
                self.scope(&inner.body, &(0..inner.axis.end as u32).collect::<Vec<_>>())?;
                self.variables.pop();
            }
            Stmt::For(inner) => self.repeat(&inner.axis, &mut |machine| {
                machine.scope(&inner.body, threads)?;
                let innermost =
                    !matches!(&inner.body[..], [Stmt::For(next)] if next.kind == LoopKind::Blocks);
                machine.workgroup += u32::from(inner.kind == LoopKind::Blocks && innermost);
                Ok(())
            })?,
            Stmt::If(condition, body) => {
                let mut taken = Vec::new();
                for &thread in threads {
                    if self.expression(condition, thread)?[0] != 0 {
                        taken.push(thread);
                    }
                }
                if !taken.is_empty() {
                    self.scope(body, &taken)?;
                }
            }
            Stmt::Block(_, body) => {
                body.iter().try_for_each(|stmt| self.statement(stmt, threads))?
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        axis: &'k Axis,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        budget::spend(axis.count() as u64)?;
        for value in axis.values() {
            self.variables.push((&axis.name, Variable::Uniform(value)));
            body(self)?;
            self.variables.pop();
        }
        Ok(())
    }

    /// A barrier orders shared memory only.
    fn accessor(&self, buffer: BufferId, thread: u32) -> Accessor {
        let phase =
            if self.kernel.buffer(buffer).memory == Memory::Shared { self.barriers } else { 0 };
        Accessor { workgroup: self.workgroup, thread, phase }
    }

    fn index(&self, index: &Int, thread: u32) -> Result<i64> {
        if let Some((op, left, right)) = index.as_binary() {
            let (left, right) = (self.index(left, thread)?, self.index(right, thread)?);
            return op
                .fold(left, right)
                .ok_or_else(|| error!("an index overflows or divides by zero"));
        }
        let variable = index.as_symbol().and_then(|symbol| {
            self.variables.iter().rev().find(|(name, _)| **name == *symbol.name)
        });
        match variable {
            Some((_, Variable::Uniform(value))) => Ok(*value),
            Some((_, Variable::Thread)) => Ok(thread.into()),
            Some((_, Variable::PerThread(values))) => Ok(values[thread as usize]),
            None => index
                .as_static()
                .ok_or_else(|| error!("an index uses a variable that is not in scope")),
        }
    }

    fn elements(&self, index: &Expr, thread: u32) -> Result<impl Iterator<Item = i64> + use<>> {
        let (base, stride, lanes) =
            index.as_ramp().ok_or_else(|| error!("a buffer has no index"))?;
        let base = self.index(base, thread)?;
        Ok((0..i64::from(lanes)).map(move |lane| base + lane * stride))
    }

    fn expression(&mut self, expr: &'k Expr, thread: u32) -> Result<Lanes> {
        let operands = expr.operands();
        let scalar = self.kernel.type_of(operands.last().unwrap_or(expr)).scalar;
        Ok(match expr {
            Expr::Index(index) | Expr::Ramp { base: index, .. } => {
                smallvec![self.index(index, thread)? as u32]
            }
            Expr::Zero(_) => smallvec![0],
            Expr::Load(buffer, index) => {
                let by = self.accessor(*buffer, thread);
                self.elements(index, thread)?
                    .map(|element| self.storage[buffer.0].read(element, by))
                    .collect::<Result<_>>()?
            }
            Expr::Broadcast(one, lanes) => {
                smallvec![self.expression(one, thread)?[0]; *lanes as usize]
            }
            Expr::Cast(to, value) => self
                .expression(value, thread)?
                .into_iter()
                .map(|bits| to.encode(scalar.decode(bits)))
                .collect(),
            Expr::Binary(operator, _) => {
                let (left, right) = (
                    self.expression(&operands[0], thread)?,
                    self.expression(&operands[1], thread)?,
                );
                apply(*operator, scalar, &left, &right)
            }
            Expr::Select(_) => {
                let (then, otherwise) = (
                    self.expression(&operands[1], thread)?,
                    self.expression(&operands[2], thread)?,
                );
                if self.expression(&operands[0], thread)?[0] != 0 { then } else { otherwise }
            }
            // WGSL lets `fma` round twice, and doing so here makes it equal to the reduction it came from.
            Expr::Call(Intrinsic::Fma, _) => {
                let (left, right) = (
                    self.expression(&operands[0], thread)?,
                    self.expression(&operands[1], thread)?,
                );
                let product = apply(Operator::Mul, scalar, &left, &right);
                apply(Operator::Add, scalar, &self.expression(&operands[2], thread)?, &product)
            }
            Expr::Reduce(axis, ..) => {
                let mut sum = self.expression(&operands[0], thread)?;
                self.repeat(axis, &mut |machine| {
                    sum = apply(
                        Operator::Add,
                        scalar,
                        &sum,
                        &machine.expression(&operands[1], thread)?,
                    );
                    Ok(())
                })?;
                sum
            }
        })
    }
}

fn apply(operator: Operator, scalar: Scalar, left: &[u32], right: &[u32]) -> Lanes {
    let lane = |(&a, &b): (&u32, &u32)| match operator {
        Operator::Add if scalar.is_float() => (f32::from_bits(a) + f32::from_bits(b)).to_bits(),
        Operator::Mul if scalar.is_float() => (f32::from_bits(a) * f32::from_bits(b)).to_bits(),
        Operator::Add => a.wrapping_add(b),
        Operator::Mul => a.wrapping_mul(b),
        Operator::Less => (a < b).into(),
        Operator::And => a & b,
    };
    left.iter().zip(right).map(lane).collect()
}
