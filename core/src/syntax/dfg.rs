//! Reads the `dfg` ops of a module into a dataflow design.

use super::mlir::{self, Attribute, Module, Operation, Token};
use crate::dataflow::{Definition, Design, End, Kind, Port, Role, Statement, Type, Use};
use crate::diagnostic::{Error, Result, bail, ensure, error};

const PLACEMENTS: [&str; 3] = ["emithls", "mdc", "cgra"];

/// The design, and the faults of whatever could not be read into it.
pub fn read(module: &Module) -> (Design, Vec<Error>) {
    let mut reader = Reader::default();
    module.top().for_each(|op| reader.outside(op, true));
    (reader.design, reader.errors)
}

#[derive(Default)]
struct Reader {
    design: Design,
    errors: Vec<Error>,
}

fn role(op: Operation) -> Option<Role> {
    let roles = [Role::Process, Role::Operator, Role::Region];
    roles.into_iter().find(|role| op.name().strip_prefix("dfg.") == Some(&role.to_string()))
}

impl Reader {
    /// An op that is in no definition.
    fn outside(&mut self, op: Operation, at_module_level: bool) {
        if let Some(role) = role(op) {
            match self.definition(op, role, at_module_level) {
                Ok(definition) => self.design.definitions.push(definition),
                Err(error) => self.errors.push(op.blame(error)),
            }
        } else if op.name().starts_with("dfg.") {
            self.errors.push(op.error("must stand in a process, an operator or a region"));
        } else {
            let is_module = matches!(op.name(), "module" | "builtin.module");
            op.children().for_each(|child| self.outside(child, is_module));
        }
    }

    fn definition(
        &mut self,
        op: Operation,
        role: Role,
        at_module_level: bool,
    ) -> Result<Definition> {
        ensure!(!op.is_generic(), "is read in its custom form only");
        let attributes = Attribute::Dictionary(op.attributes()?);
        let multiplicity = attributes.get("multiplicity").map_or(Some(Vec::new()), Attribute::ints);
        Ok(Definition {
            role,
            name: symbol(op)?,
            span: op.span(),
            extent: op.extent(),
            inputs: declared(op, "inputs")?,
            outputs: declared(op, "outputs")?,
            multiplicity: multiplicity
                .ok_or_else(|| error!("needs integers as its multiplicity"))?,
            is_root: attributes.get("laksa.root").is_some(),
            at_module_level,
            body: op.has_region().then(|| self.block(op)),
        })
    }

    fn block(&mut self, parent: Operation) -> Vec<Statement> {
        let mut statements = Vec::new();
        for op in parent.children() {
            if role(op).is_some() {
                self.outside(op, false);
                continue;
            }
            let mut results = op.results().into_vec();
            // A block's arguments and a loop's counters count among the results.
            let binds = |pair: &&[Token]| {
                pair[0].kind == mlir::Kind::Value
                    && (pair[1].is(b'=') || op.name().starts_with('^'))
            };
            results.extend(
                op.tokens().windows(2).filter(binds).map(|pair| op.text(pair[0]).to_owned()),
            );
            match kind(op) {
                Ok(kind) => {
                    let (span, extent, body) = (op.span(), op.extent(), self.block(op));
                    statements.push(Statement {
                        op: op.name().into(),
                        span,
                        extent,
                        results,
                        kind,
                        body,
                    });
                }
                Err(error) => self.errors.push(op.blame(error)),
            }
        }
        statements
    }
}

fn symbol(op: Operation) -> Result<String> {
    let name = op.names(op.tokens(), mlir::Kind::Symbol).next();
    name.map(Into::into).ok_or_else(|| error!("lacks its `@name`"))
}

/// A port's or a value's type. Only a value's may be a tensor or a memref.
fn ty(op: Operation, written: Token) -> Result<(Option<End>, Type)> {
    let text = op.module.expand(written.span())?;
    let (end, inner) = match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
        Some(("!dfg.input", inner)) => (Some(End::Input), inner),
        Some(("!dfg.output", inner)) => (Some(End::Output), inner),
        Some(("tensor" | "memref" | "vector", inner)) => (None, inner),
        _ => (None, &*text),
    };
    Ok((end, Type::read(inner).map_err(|error| error.at(written.span()))?))
}

fn port(op: Operation, name: Token, written: Token) -> Result<Port> {
    let (end, ty) = ty(op, written)?;
    Ok(Port { name: op.text(name).into(), end, ty, span: name.span() })
}

fn values(tokens: &[Token]) -> Vec<Token> {
    tokens.iter().copied().filter(|token| token.kind == mlir::Kind::Value).collect()
}

/// The ports of `keyword(%name: type, ..)`.
fn declared(op: Operation, keyword: &str) -> Result<Vec<Port>> {
    let tokens = op.clause(keyword).unwrap_or_default();
    let ports = op
        .arguments(tokens)
        .map(|(name, written)| port(op, name, written))
        .collect::<Result<Vec<_>>>()?;
    ensure!(ports.len() == values(tokens).len(), "must give each of its {keyword} a type");
    Ok(ports)
}

fn typed(op: Operation, names: &[Token], types: &[Token], what: &str) -> Result<Vec<Port>> {
    ensure!(
        names.len() == types.len(),
        "has {} {what}, but {} types for them",
        names.len(),
        types.len()
    );
    names.iter().zip(types).map(|(&name, &written)| port(op, name, written)).collect()
}

fn kind(op: Operation) -> Result<Kind> {
    let (head, signature) = (op.split_at_types().0, op.signature());
    let (named, types) = (values(head), signature.all().collect::<Vec<_>>());
    let Some(name) = op.name().strip_prefix("dfg.") else {
        let operands = op.operands().map(Into::into).collect();
        let words = op.names(head, mlir::Kind::Word).map(Into::into).collect();
        let types = types.iter().filter_map(|&written| Some(ty(op, written).ok()?.1)).collect();
        return Ok(Kind::Other { operands, words, types });
    };
    ensure!(!op.is_generic(), "is read in its custom form only");
    // The port is the operand at `at`, its indices follow, and its type comes last.
    let access = |at: usize, whole: bool| {
        let (Some(&name), Some(&written)) =
            (named.get(at), types.iter().rfind(|&&t| op.text(t).starts_with('!')))
        else {
            bail!("needs a port, and the port's type after a `:`");
        };
        let indices: Vec<_> = named[at + 1..].iter().map(|&index| op.text(index).into()).collect();
        ensure!(!whole || indices.is_empty(), "moves a whole shape, so it takes no indices");
        Ok(Use { port: port(op, name, written)?, indices: (!whole).then_some(indices) })
    };
    Ok(match name {
        "pull" | "pull_as_tensor" | "pull_as_memref" => Kind::Pull(access(0, name != "pull")?),
        "push" | "push_tensor" | "push_memref" => {
            ensure!(
                op.names(op.tokens(), mlir::Kind::Word).any(|word| word == "to"),
                "is written `%value to %port`"
            );
            let access = access(1, name != "push")?;
            Kind::Push(op.text(named[0]).into(), access)
        }
        "loop" => Kind::Loop { inputs: declared(op, "inputs")?, outputs: declared(op, "outputs")? },
        "output" => Kind::Output(typed(op, &named, &types, "values")?),
        "channel" => channel(op, head, &types)?,
        "instantiate" | "embed" => {
            let attributes = Attribute::Dictionary(op.attributes()?);
            if let Some(place) = attributes.get("offloaded").and_then(Attribute::word) {
                ensure!(
                    PLACEMENTS.contains(&place),
                    "is offloaded to {}, not {place}",
                    PLACEMENTS.join(", ")
                );
            }
            let side = |keyword, types| {
                typed(op, &values(op.clause(keyword).unwrap_or_default()), types, keyword)
            };
            let (inputs, outputs) =
                (side("inputs", &signature.operands)?, side("outputs", &signature.results)?);
            Kind::Instance { callee: symbol(op)?, inputs, outputs }
        }
        _ => bail!("is not an op of the dfg dialect"),
    })
}

fn channel(op: Operation, head: &[Token], types: &[Token]) -> Result<Kind> {
    let capacity = match op.groups(head, b'(').first().copied().unwrap_or_default() {
        [] => Some(0),
        [size] => op.text(*size).parse().ok(),
        _ => None,
    };
    let capacity = capacity.ok_or_else(|| error!("takes one integer as its size, or none"))?;
    let [written] = *types else { bail!("needs the type of its tokens after a `:`") };
    let ty =
        Type::read(&op.module.expand(written.span())?).map_err(|error| error.at(written.span()))?;
    Ok(Kind::Channel { capacity, ty })
}
