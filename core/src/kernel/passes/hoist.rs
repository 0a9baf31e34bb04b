//! Names the variable part of each index once, outside every loop that it does not depend on, so
//! that an unrolled access reads `a[a_at + 8]`.

use rustc_hash::FxHashMap;

use crate::algebra::Int;
use crate::diagnostic::Result;
use crate::kernel::ir::{BufferId, Expr, Kernel, MatrixOp, Stmt};

pub fn hoist(kernel: &Kernel, body: &mut Vec<Stmt>) -> Result<()> {
    Hoister { kernel, scopes: Vec::new(), names: FxHashMap::default() }.scope("", body)
}

struct Hoister<'k> {
    kernel: &'k Kernel,
    /// The kernel's body, then each enclosing loop.
    scopes: Vec<Scope>,
    /// How often each name has been given.
    names: FxHashMap<String, usize>,
}

#[derive(Default)]
struct Scope {
    variable: String,
    lets: Vec<Stmt>,
    named: FxHashMap<Int, Int>,
}

impl Hoister<'_> {
    fn scope(&mut self, variable: &str, body: &mut Vec<Stmt>) -> Result<()> {
        self.scopes.push(Scope { variable: variable.into(), ..Scope::default() });
        self.statements(body)?;
        body.splice(..0, self.scopes.pop().into_iter().flat_map(|scope| scope.lets));
        Ok(())
    }

    fn statements(&mut self, body: &mut [Stmt]) -> Result<()> {
        for stmt in body {
            match stmt {
                Stmt::Store { buffer, index, value } => {
                    self.expression(value, None)?;
                    self.expression(index, Some(*buffer))?;
                }
                Stmt::For(inner) => self.scope(&inner.axis.name, &mut inner.body)?,
                Stmt::If(condition, body) => {
                    self.expression(condition, None)?;
                    self.statements(body)?;
                }
                Stmt::Block(_, body) => self.statements(body)?,
                Stmt::Matrix(MatrixOp::Load(_, patch) | MatrixOp::Store(_, patch)) => {
                    let name = format!("{}_at", self.kernel.buffer(patch.buffer).name);
                    patch.base = self.index(&patch.base, &name, 1)?;
                }
                Stmt::Let(..) | Stmt::Alloc(_) | Stmt::Barrier | Stmt::Matrix(_) => {}
            }
        }
        Ok(())
    }

    /// `into` is the buffer that `expr` indexes, if it does.
    fn expression(&mut self, expr: &mut Expr, into: Option<BufferId>) -> Result<()> {
        match expr {
            Expr::Index(Int::Static(_)) | Expr::Ramp { base: Int::Static(_), .. } => {}
            Expr::Index(index) | Expr::Ramp { base: index, .. } => {
                *index = match into.map(|id| self.kernel.buffer(id)) {
                    Some(buffer) => {
                        self.index(index, &format!("{}_at", buffer.name), buffer.unit.into())?
                    }
                    None => self.index(index, "coord", 1)?,
                };
            }
            Expr::Load(buffer, index) => self.expression(index, Some(*buffer))?,
            _ => expr
                .operands_mut()
                .iter_mut()
                .try_for_each(|operand| self.expression(operand, None))?,
        }
        Ok(())
    }

    /// What is named counts whole units, where it can, since that is how the WGSL indexes.
    fn index(&mut self, index: &Int, name: &str, unit: i64) -> Result<Int> {
        let Some((terms, constant)) = index.terms() else { return Ok(index.clone()) };
        if terms.iter().any(|&(_, coefficient)| coefficient < 0) || constant < 0 {
            return Ok(index.clone());
        }
        let constant = Int::Static(constant);
        let unit = Int::Static(index.minus(&constant)?.alignment(unit));
        let mut sum = Int::Static(0);
        for depth in 0..self.scopes.len() {
            let mut part = Int::Static(0);
            for (factor, coefficient) in
                terms.iter().filter(|(factor, _)| self.depth(factor) == depth)
            {
                part = part.plus(&factor.times(&Int::Static(*coefficient))?)?;
            }
            if part.as_static().is_none() {
                sum = self.name(sum.plus(&part.over(&unit)?.simplified())?, depth, name);
            }
        }
        sum.times(&unit)?.plus(&constant)
    }

    fn depth(&self, index: &Int) -> usize {
        self.scopes.iter().rposition(|scope| index.mentions(&scope.variable)).unwrap_or(0)
    }

    fn name(&mut self, index: Int, depth: usize, name: &str) -> Int {
        if let Some(variable) = self.scopes[depth].named.get(&index) {
            return variable.clone();
        }
        let (Some(_), Some((0.., high))) = (index.as_binary(), index.range()) else { return index };
        let count = self.names.entry(name.into()).or_default();
        let name = if *count == 0 { name.into() } else { format!("{name}_{count}") };
        *count += 1;
        let variable = Int::index(name.as_str(), high + 1);
        self.scopes[depth].lets.push(Stmt::Let(name, index.clone()));
        self.scopes[depth].named.insert(index, variable.clone());
        variable
    }
}
