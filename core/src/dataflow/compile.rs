//! A verified process or operator as a list of instructions, so that it can pause at any of them.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::arith;
use super::design::{Definition, Kind, Role, Statement, Type, Use};
use super::number::{Scalar, Token};
use crate::diagnostic::{Error, Result, Span, error};

/// Numbers name registers, except a `port` and a jump's target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Instruction {
    Constant {
        into: usize,
        token: Token,
    },
    Arith {
        into: usize,
        name: String,
        predicate: String,
        types: [Scalar; 2],
        operands: Vec<usize>,
    },
    /// One element of a tensor or a memref.
    Extract {
        into: usize,
        from: usize,
        ty: Type,
        indices: Vec<usize>,
    },
    /// Goes on at `closed` if the channel is empty for good. Without indices it moves a whole shape.
    Pull {
        into: usize,
        port: usize,
        indices: Option<Vec<usize>>,
        closed: usize,
    },
    Push {
        from: usize,
        port: usize,
        indices: Option<Vec<usize>>,
    },
    Jump(usize),
    /// Something that verifies but cannot be run.
    Fail(Error),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Program {
    pub instructions: Vec<(Instruction, Span)>,
    pub registers: usize,
}

/// Where a failed pull outside any loop goes: past the end.
const END: usize = u32::MAX as usize;

struct Compiler<'a> {
    owner: &'a Definition,
    registers: FxHashMap<&'a str, usize>,
    instructions: Vec<(Instruction, Span)>,
}

impl Program {
    pub fn new(owner: &Definition) -> Self {
        let mut compiler =
            Compiler { owner, registers: FxHashMap::default(), instructions: Vec::new() };
        if owner.body.is_none() {
            let external = error!("{} is external, so it cannot be run", owner.name);
            compiler.instructions.push((Instruction::Fail(external), owner.span));
        } else if owner.role == Role::Operator {
            for (port, input) in owner.inputs.iter().enumerate() {
                let into = compiler.register(&input.name);
                compiler.instructions.push((
                    Instruction::Pull { into, port, indices: None, closed: END },
                    input.span,
                ));
            }
            compiler.block(owner.statements());
            compiler.instructions.push((Instruction::Jump(0), owner.span));
        } else {
            compiler.block(owner.statements());
        }
        Self { instructions: compiler.instructions, registers: compiler.registers.len() }
    }

    /// Pulls a token from each of `inputs`, and pushes the last one on.
    pub fn relay(inputs: usize) -> Self {
        let pulls =
            (0..inputs).map(|port| Instruction::Pull { into: 0, port, indices: None, closed: END });
        let rest = [Instruction::Push { from: 0, port: 0, indices: None }, Instruction::Jump(0)];
        Self {
            instructions: pulls.chain(rest).map(|it| (it, Span::default())).collect(),
            registers: 1,
        }
    }
}

impl<'a> Compiler<'a> {
    fn register(&mut self, name: &'a str) -> usize {
        let next = self.registers.len();
        *self.registers.entry(name).or_insert(next)
    }

    fn all(&mut self, names: &'a [String]) -> Vec<usize> {
        names.iter().map(|name| self.register(name)).collect()
    }

    /// The port's place among its side's, and the registers of the indices.
    fn access(&mut self, access: &'a Use) -> (usize, Option<Vec<usize>>) {
        let sides = [&self.owner.inputs, &self.owner.outputs];
        let port = sides
            .iter()
            .find_map(|side| side.iter().position(|port| port.name == access.port.name));
        (port.unwrap_or_default(), access.indices.as_ref().map(|indices| self.all(indices)))
    }

    fn block(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            let into = self.register(statement.results.first().map_or("", String::as_str));
            let instruction = match &statement.kind {
                Kind::Pull(access) => {
                    let (port, indices) = self.access(access);
                    Instruction::Pull { into, port, indices, closed: END }
                }
                Kind::Push(value, access) => {
                    let (port, indices) = self.access(access);
                    Instruction::Push { from: self.register(value), port, indices }
                }
                Kind::Output(values) => {
                    for (port, value) in values.iter().enumerate() {
                        let from = self.register(&value.name);
                        self.instructions.push((
                            Instruction::Push { from, port, indices: None },
                            statement.span,
                        ));
                    }
                    continue;
                }
                Kind::Loop { .. } => self.repeat(&statement.body),
                _ => self
                    .other(statement, into)
                    .unwrap_or_else(|error| Instruction::Fail(statement.error(error))),
            };
            self.instructions.push((instruction, statement.span));
        }
    }

    /// Compiles a loop's body, and gives the jump that ends it. A failed pull lands after that.
    fn repeat(&mut self, body: &'a [Statement]) -> Instruction {
        let start = self.instructions.len();
        self.block(body);
        let after = self.instructions.len() + 1;
        for (instruction, _) in &mut self.instructions[start..] {
            if let Instruction::Pull { closed, .. } = instruction {
                *closed = after;
            }
        }
        Instruction::Jump(start)
    }

    fn other(&mut self, statement: &'a Statement, into: usize) -> Result<Instruction> {
        let refusal =
            || error!("cannot be run: only arith ops, tensor.extract and memref.load can");
        let Kind::Other { operands, words, types } = &statement.kind else { return Err(refusal()) };
        let (operands, word) = (self.all(operands), words.first().map_or("", String::as_str));
        let truth = Type::from(Scalar::Int(1));
        let (first, last) = (types.first().unwrap_or(&truth), types.last().unwrap_or(&truth));
        Ok(match (statement.op.split_once('.'), &operands[..]) {
            (Some(("arith", "constant")), _) => {
                Instruction::Constant { into, token: constant(word, last)? }
            }
            (Some(("arith", name)), _) if statement.results.len() == 1 && !types.is_empty() => {
                let types = [first.scalar, last.scalar];
                Instruction::Arith {
                    into,
                    name: name.into(),
                    predicate: word.into(),
                    types,
                    operands,
                }
            }
            (Some(("arith", _)), _) if statement.results.len() > 1 => {
                return Err(error!(
                    "cannot be run: it has several results, and only arith ops with one can"
                ));
            }
            (Some(("tensor", "extract") | ("memref", "load")), [from, indices @ ..]) => {
                Instruction::Extract {
                    into,
                    from: *from,
                    ty: first.clone(),
                    indices: indices.into(),
                }
            }
            _ => return Err(refusal()),
        })
    }
}

/// `3`, `1.5`, `true`, `0x7F800000`, `dense<2>` or `dense<[1, 2]>`.
fn constant(word: &str, ty: &Type) -> Result<Token> {
    let text = word.strip_prefix("dense<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(word);
    let unreadable = || error!("has the value `{word}`, which cannot be read");
    let number = match text.strip_prefix("0x") {
        Some(hex) => {
            arith::from_bits(ty.scalar, u64::from_str_radix(hex, 16).map_err(|_| unreadable())?)
        }
        None if ty.scalar.is_float() && !text.starts_with('[') => {
            ty.scalar.round(text.parse().map_err(|_| unreadable())?)
        }
        None => match serde_json::from_str(text).map_err(|_| unreadable())? {
            list @ serde_json::Value::Array(_) => return ty.token(&list),
            splat => ty.element().token(&splat)?[0],
        },
    };
    Ok(Token::from_elem(number, ty.elements()))
}
