//! The IR as text.

use std::fmt::{self, Write};

use super::{Axis, Expr, Intrinsic, Kernel, LoopKind, MatrixOp, Memory, Operator, Patch, Stmt};
use crate::algebra::{BinOp, Int};

/// Indented lines of a program.
#[derive(Default)]
pub struct Lines {
    pub text: String,
    depth: usize,
}

impl Lines {
    pub fn push(&mut self, line: impl fmt::Display) {
        // Writing to a `String` cannot fail.
        let _ = writeln!(self.text, "{:1$}{line}", "", 2 * self.depth);
    }

    pub fn open(&mut self, head: impl fmt::Display) {
        self.push(format_args!("{head} {{"));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.push("}");
    }
}

/// An index in WGSL's syntax, which wants brackets wherever bit operations mix with others.
pub fn index_text(index: &Int) -> String {
    infix(index).0
}

const BITS: u8 = 0;
const SUM: u8 = 1;
const PRODUCT: u8 = 2;
const ATOM: u8 = 3;

fn infix(index: &Int) -> (String, u8) {
    let Some((op, left, right)) = index.as_binary() else {
        let name = index.as_symbol().map(|symbol| symbol.name.to_string());
        return (name.unwrap_or_else(|| index.to_string()), ATOM);
    };
    let sign = op.symbol();
    let level = match op {
        BinOp::Add | BinOp::Sub => SUM,
        BinOp::Mul | BinOp::Div | BinOp::Mod => PRODUCT,
        BinOp::Xor | BinOp::And | BinOp::Or | BinOp::Shl | BinOp::Shr => BITS,
        BinOp::Min | BinOp::Max | BinOp::CeilDiv => {
            return (format!("{sign}({}, {})", index_text(left), index_text(right)), ATOM);
        }
    };
    let operand = |index, least| match infix(index) {
        (text, level) if level >= least => text,
        (text, _) => format!("({text})"),
    };
    let (first, second) = if level == SUM { (SUM, PRODUCT) } else { (ATOM, ATOM) };
    (format!("{} {sign} {}", operand(left, first), operand(right, second)), level)
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Less => "<",
            Self::And => "&&",
        })
    }
}

impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fma => f.write_str("fma"),
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in 0..{}", self.name, self.end)?;
        if self.step > 1 { write!(f, " step {}", self.step) } else { Ok(()) }
    }
}

impl fmt::Display for LoopKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Serial => "serial",
            Self::Unrolled => "unrolled",
            Self::Vectorised => "vectorised",
            Self::Blocks => "bound to workgroups",
            Self::Threads => "bound to threads",
        })
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = (self.bindings())
            .map(|buffer| {
                let access = if buffer.memory == Memory::Input { "in" } else { "out" };
                format!("{access} {}: {}[{}]", buffer.name, buffer.scalar, buffer.len)
            })
            .collect();
        let mut lines = Lines::default();
        lines.open(format_args!("kernel {}({})", self.name, parameters.join(", ")));
        self.body.iter().for_each(|stmt| self.print(stmt, &mut lines));
        lines.close();
        f.write_str(&lines.text)
    }
}

impl Kernel {
    fn print(&self, stmt: &Stmt, lines: &mut Lines) {
        let (head, body) = match stmt {
            Stmt::Let(name, index) => {
                return lines.push(format_args!("let {name} = {}", index_text(index)));
            }
            Stmt::Alloc(id) => {
                let buffer = self.buffer(*id);
                let memory = match buffer.memory {
                    Memory::Shared => "shared",
                    Memory::Matrix(_) => "matrix",
                    _ => "register",
                };
                return lines.push(format_args!(
                    "alloc {memory} {}: {}[{}]",
                    buffer.name, buffer.scalar, buffer.len
                ));
            }
            Stmt::Store { buffer, index, value } => {
                let name = &self.buffer(*buffer).name;
                return lines.push(format_args!(
                    "{name}[{}] = {}",
                    self.text(index),
                    self.text(value)
                ));
            }
            Stmt::Barrier => return lines.push("barrier()"),
            Stmt::Matrix(op) => return lines.push(self.matrix_text(op)),
            Stmt::For(inner) => (format!("for {} {}", inner.axis, inner.kind), &inner.body),
            Stmt::If(condition, body) => (format!("if {}", self.text(condition)), body),
            Stmt::Block(name, body) => (format!("block \"{name}\""), body),
        };
        lines.open(head);
        body.iter().for_each(|stmt| self.print(stmt, lines));
        lines.close();
    }

    pub(super) fn matrix_text(&self, op: &MatrixOp) -> String {
        let name = |id| &self.buffer(id).name;
        let place = |Patch { buffer, base, strides: [down, across] }: &Patch| {
            format!("{}[patch({}, {down}, {across})]", name(*buffer), index_text(base))
        };
        match op {
            MatrixOp::Load(matrix, patch) => format!("{} = {}", name(*matrix), place(patch)),
            &MatrixOp::MultiplyAdd([a, b, c]) => {
                format!("{} += {} * {}", name(c), name(a), name(b))
            }
            MatrixOp::Store(matrix, patch) => format!("{} = {}", place(patch), name(*matrix)),
        }
    }

    pub(in crate::kernel) fn text(&self, expr: &Expr) -> String {
        let operands: Vec<String> =
            expr.operands().iter().map(|operand| self.text(operand)).collect();
        let list = operands.join(", ");
        match expr {
            Expr::Index(index) => index_text(index),
            Expr::Zero(scalar) => format!("{scalar}(0)"),
            Expr::Binary(Operator::Add, _) => format!("({})", operands.join(" + ")),
            Expr::Binary(operator, _) => operands.join(&format!(" {operator} ")),
            Expr::Select(_) => format!("select({list})"),
            Expr::Cast(scalar, _) => format!("{scalar}({list})"),
            Expr::Load(buffer, _) => format!("{}[{list}]", self.buffer(*buffer).name),
            Expr::Ramp { base, stride, lanes } => {
                format!("ramp({}, {stride}, {lanes})", index_text(base))
            }
            Expr::Broadcast(_, lanes) => format!("broadcast({list}, {lanes})"),
            Expr::Call(intrinsic, _) => format!("{intrinsic}({list})"),
            Expr::Reduce(axis, kind, _) => format!("reduce({axis} {kind}, {list})"),
        }
    }
}
