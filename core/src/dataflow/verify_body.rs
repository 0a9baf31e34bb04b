//! The rules inside a process or an operator.

use rustc_hash::FxHashMap;

use super::design::{Definition, End, Kind, Port, Role, Statement, Type, Use};
use super::number::Scalar;
use crate::diagnostic::{Error, Result, bail, ensure, error};

/// What is known of a value: its type, unless another dialect hides it, and a constant index.
#[derive(Clone, Default)]
struct Known {
    ty: Option<Type>,
    constant: Option<i64>,
}

struct Body<'a, 'f> {
    owner: &'a Definition,
    values: FxHashMap<&'a str, Known>,
    found: &'f mut Vec<Error>,
}

pub(super) fn check(owner: &Definition, found: &mut Vec<Error>) {
    let arguments = owner.inputs.iter().filter(|_| owner.role == Role::Operator);
    let values =
        arguments.map(|port| (&*port.name, Known { ty: Some(port.ty.clone()), constant: None }));
    Body { owner, values: values.collect(), found }.block(owner.statements(), 0);
    let ends = |body: &Vec<Statement>| {
        body.last().is_some_and(|last| matches!(last.kind, Kind::Output(_)))
    };
    let must_end = owner.role == Role::Operator && !owner.outputs.is_empty();
    if must_end && found.is_empty() && !owner.body.as_ref().is_none_or(ends) {
        found.push(
            error!("'dfg.operator' op {} must end with dfg.output", owner.name).at(owner.span),
        );
    }
}

impl<'a> Body<'a, '_> {
    fn block(&mut self, statements: &'a [Statement], depth: usize) {
        for statement in statements {
            let known = self.statement(statement, depth).unwrap_or_else(|error| {
                self.found.push(statement.blame(error));
                Known::default()
            });
            self.values.extend(statement.results.iter().map(|name| (&**name, known.clone())));
            self.block(&statement.body, depth + 1);
            for name in statement.body.iter().flat_map(|inner| &inner.results) {
                self.values.remove(&**name);
            }
        }
    }

    fn value(&self, name: &str) -> Result<&Known> {
        let Definition { role, name: owner, .. } = self.owner;
        self.values
            .get(name)
            .ok_or_else(|| error!("uses {name}, which the {role} {owner} does not define"))
    }

    fn expect(&self, name: &str, wanted: &Type) -> Result<()> {
        match &self.value(name)?.ty {
            Some(ty) if ty != wanted => bail!("needs {wanted}, but {name} is {ty}"),
            _ => Ok(()),
        }
    }

    /// Checks a statement, and says what is known of its results.
    fn statement(&self, statement: &Statement, depth: usize) -> Result<Known> {
        let (owner, mut known) = (self.owner, Known::default());
        match (&statement.kind, owner.role) {
            (Kind::Other { operands, words, types }, _) => {
                let uses = operands.iter().filter(|name| !statement.results.contains(name));
                uses.clone().try_for_each(|name| self.value(name).map(drop))?;
                if let Some(name) = statement.op.strip_prefix("arith.") {
                    if let Some(ty) = types.first().filter(|_| name != "select") {
                        uses.clone().try_for_each(|name| self.expect(name, ty))?;
                    }
                    known.ty = types.last().cloned();
                    known
                        .ty
                        .iter_mut()
                        .filter(|_| name.starts_with("cmp"))
                        .for_each(|ty| ty.scalar = Scalar::Int(1));
                    known.constant = words
                        .first()
                        .filter(|_| name == "constant")
                        .and_then(|word| word.parse().ok());
                }
            }
            (Kind::Output(values), Role::Operator) if depth == 0 => {
                let (given, wanted) = (values.len(), owner.outputs.len());
                ensure!(
                    given == wanted,
                    "gives {given} values, but {} has {wanted} results",
                    owner.name
                );
                for (index, (value, result)) in values.iter().zip(&owner.outputs).enumerate() {
                    ensure!(
                        value.ty == result.ty,
                        "gives {value} as result #{index}, which is {result}"
                    );
                    self.expect(&value.name, &value.ty)?;
                }
            }
            (Kind::Output(_), _) => bail!("must stand directly in an operator"),
            (_, Role::Operator) => {
                bail!("cannot stand in an operator, which holds only dfg.output")
            }
            (Kind::Channel { .. } | Kind::Instance { .. }, _) => bail!("must stand in a region"),
            (Kind::Loop { inputs, outputs }, _) => {
                ensure!(depth == 0, "must stand directly in a process");
                self.watched("input", inputs, &owner.inputs, End::Output)?;
                self.watched("output", outputs, &owner.outputs, End::Input)?;
            }
            (Kind::Pull(access), _) => {
                ensure!(statement.results.len() == 1, "has one result");
                known.ty = Some(self.access(access, End::Output)?);
            }
            (Kind::Push(value, access), _) => {
                self.expect(value, &self.access(access, End::Input)?)?
            }
        }
        Ok(known)
    }

    fn port(&self, used: &Port, end: End) -> Result<()> {
        let (name, verb) = (&used.name, if end == End::Input { "written" } else { "read" });
        let port = self.owner.ports().find(|port| port.name == *name);
        let port =
            port.ok_or_else(|| error!("uses {name}, which is no port of {}", self.owner.name))?;
        ensure!(port.end == Some(end), "needs a port that can be {verb}, but {name} is {port}");
        ensure!(
            (used.end, &used.ty) == (port.end, &port.ty),
            "gives {name} the type {used}, but it is {port}"
        );
        Ok(())
    }

    fn watched(&self, side: &str, listed: &[Port], all: &[Port], end: End) -> Result<()> {
        for (index, port) in listed.iter().enumerate() {
            self.port(port, end)?;
            ensure!(
                listed[..index].iter().all(|other| other.name != port.name),
                "lists {} twice",
                port.name
            );
        }
        let (some, all) = (listed.len(), all.len());
        ensure!(
            some == 0 || some == all,
            "lists {some} of the {all} {side} ports, and must list all or none"
        );
        Ok(())
    }

    /// Checks a pull or a push, and gives the type of what it moves.
    fn access(&self, Use { port, indices }: &Use, end: End) -> Result<Type> {
        self.port(port, end)?;
        let (name, rank) = (&port.name, port.ty.shape.len());
        let Some(indices) = indices else {
            ensure!(rank > 0, "moves a whole shape, but {name} carries the scalar {}", port.ty);
            return Ok(port.ty.clone());
        };
        ensure!(indices.len() == rank, "has {} indices, but {name} has rank {rank}", indices.len());
        for (index, &extent) in indices.iter().zip(&port.ty.shape) {
            self.expect(index, &Scalar::Index.into())?;
            if let Some(at) = self.value(index)?.constant {
                ensure!((0..extent as i64).contains(&at), "has the index {at} outside {}", port.ty);
            }
        }
        Ok(port.ty.element())
    }
}
