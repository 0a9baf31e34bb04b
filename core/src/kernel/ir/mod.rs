//! The typed loop IR.
//!
//! Indices are [`Int`]s, the expressions that layouts evaluate to, so they bring the bit operations
//! of swizzles and the ranges of their variables. Every other value has a [`Type`].

mod matrix;
mod print;
mod types;
mod verify;

pub use matrix::{MatrixOp, MatrixShape, Patch};
pub(super) use print::{Lines, index_text};
pub use types::{Buffer, BufferId, Memory, Scalar, Type, bytes_of};

use crate::algebra::Int;
use crate::diagnostic::Result;

/// A thread's number in its workgroup, once loops are bound.
pub const THREAD: &str = "thread";
/// A workgroup's place in the launch, once loops are bound.
pub const BLOCK: [&str; 3] = ["block.x", "block.y", "block.z"];

/// A program for a grid of workgroups.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub name: String,
    /// Global buffers come first, in the order of their bindings.
    pub buffers: Vec<Buffer>,
    pub body: Vec<Stmt>,
    pub workgroups: [u32; 3],
    pub threads: u32,
    /// Whether halves are WGSL's `f16`, and not bits in a word.
    pub shader_f16: bool,
    /// Present if it uses cooperative matrices.
    pub matrices: Option<MatrixShape>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// Names an index for the rest of its scope.
    Let(String, Int),
    /// Brings a buffer that is not global into scope.
    Alloc(BufferId),
    Store {
        buffer: BufferId,
        index: Expr,
        value: Expr,
    },
    /// Waits for the workgroup, and makes its writes to shared memory visible.
    Barrier,
    Matrix(MatrixOp),
    For(Loop),
    If(Expr, Vec<Stmt>),
    /// A named stage. It opens no scope.
    Block(String, Vec<Stmt>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub axis: Axis,
    pub kind: LoopKind,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    Serial,
    Unrolled,
    Vectorised,
    /// Bound to workgroups.
    Blocks,
    /// Bound to the threads of a workgroup.
    Threads,
}

/// A variable that takes the values `0, step, ..` below `end`.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub name: String,
    pub end: i64,
    pub step: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// Has type `u32`.
    Index(Int),
    Zero(Scalar),
    Binary(Operator, Box<[Expr; 2]>),
    /// `[condition, then, otherwise]`. Both arms are evaluated, so it guards no load.
    Select(Box<[Expr; 3]>),
    Cast(Scalar, Box<Expr>),
    /// Has as many lanes as its index, which is an `Index` or a `Ramp`.
    Load(BufferId, Box<Expr>),
    /// Lane `i` is `base + i * stride`.
    Ramp {
        base: Int,
        stride: i64,
        lanes: u32,
    },
    Broadcast(Box<Expr>, u32),
    Call(Intrinsic, Vec<Expr>),
    /// `[initial, term]`: the initial value plus the sum of the term over the axis.
    Reduce(Axis, LoopKind, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Mul,
    Less,
    And,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `a * b + c` on floats.
    Fma,
}

impl Kernel {
    pub fn new(name: &str) -> Self {
        let (buffers, body) = (Vec::new(), Vec::new());
        Self {
            name: name.into(),
            buffers,
            body,
            workgroups: [1; 3],
            threads: 1,
            shader_f16: false,
            matrices: None,
        }
    }

    pub fn declare(&mut self, name: &str, memory: Memory, scalar: Scalar, len: u32) -> BufferId {
        self.buffers.push(Buffer {
            name: name.into(),
            memory,
            scalar,
            len,
            unit: 1,
            atomic: false,
        });
        BufferId(self.buffers.len() - 1)
    }

    pub fn buffer(&self, id: BufferId) -> &Buffer {
        &self.buffers[id.0]
    }

    /// The global buffers, in the order of their bindings.
    pub fn bindings(&self) -> impl Iterator<Item = &Buffer> {
        self.buffers.iter().filter(|buffer| buffer.memory.is_global())
    }

    pub fn shared_bytes(&self) -> u64 {
        self.buffers
            .iter()
            .filter(|buffer| buffer.memory == Memory::Shared)
            .map(Buffer::bytes)
            .sum()
    }

    /// The type of an expression that has been verified.
    pub fn type_of(&self, expr: &Expr) -> Type {
        match expr {
            Expr::Index(_) => Scalar::U32.lanes(1),
            Expr::Ramp { lanes, .. } => Scalar::U32.lanes(*lanes),
            Expr::Zero(scalar) => scalar.lanes(1),
            Expr::Binary(Operator::Less, _) => Scalar::Bool.lanes(1),
            Expr::Binary(_, operands) | Expr::Reduce(_, _, operands) => self.type_of(&operands[0]),
            Expr::Select(operands) => self.type_of(&operands[1]),
            Expr::Call(_, operands) => self.type_of(&operands[0]),
            Expr::Cast(scalar, value) => scalar.lanes(self.type_of(value).lanes),
            Expr::Load(buffer, index) => {
                self.buffer(*buffer).scalar.lanes(self.type_of(index).lanes)
            }
            Expr::Broadcast(value, lanes) => self.type_of(value).scalar.lanes(*lanes),
        }
    }
}

impl Axis {
    pub fn new(name: impl Into<String>, end: i64) -> Self {
        Self { name: name.into(), end, step: 1 }
    }

    pub fn count(&self) -> i64 {
        (self.end + self.step - 1) / self.step
    }

    pub fn values(&self) -> impl Iterator<Item = i64> + use<> {
        let step = self.step;
        (0..self.count()).map(move |i| i * step)
    }

    /// The variable, with its range and divisibility.
    pub fn variable(&self) -> Int {
        Int::stepped(&self.name, self.count(), self.step)
    }

    pub fn repeat(self, kind: LoopKind, body: Vec<Stmt>) -> Stmt {
        Stmt::For(Loop { axis: self, kind, body })
    }
}

impl Stmt {
    pub fn store(buffer: BufferId, index: Int, value: Expr) -> Self {
        Self::Store { buffer, index: Expr::Index(index), value }
    }

    pub fn body_mut(&mut self) -> Option<&mut Vec<Self>> {
        match self {
            Self::For(Loop { body, .. }) | Self::If(_, body) | Self::Block(_, body) => Some(body),
            _ => None,
        }
    }

    /// Rewrites every index in the statement.
    pub fn map_indices(&mut self, change: &mut dyn FnMut(&Int) -> Result<Int>) -> Result<()> {
        match self {
            Self::Let(_, index) => *index = change(index)?,
            Self::Store { index, value, .. } => {
                index.map_indices(change)?;
                value.map_indices(change)?;
            }
            Self::If(condition, _) => condition.map_indices(change)?,
            Self::Matrix(MatrixOp::Load(_, patch) | MatrixOp::Store(_, patch)) => {
                patch.base = change(&patch.base)?
            }
            _ => {}
        }
        self.body_mut().into_iter().flatten().try_for_each(|inner| inner.map_indices(change))
    }
}

impl Expr {
    pub fn load(buffer: BufferId, index: Int) -> Self {
        Self::Load(buffer, Box::new(Self::Index(index)))
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    pub fn less(index: Int, bound: i64) -> Self {
        Self::binary(Operator::Less, Self::Index(index), Self::Index(Int::Static(bound)))
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Index(_) | Self::Zero(_) | Self::Ramp { .. } => &[],
            Self::Cast(_, one) | Self::Load(_, one) | Self::Broadcast(one, _) => {
                std::slice::from_ref(one)
            }
            Self::Binary(_, two) | Self::Reduce(_, _, two) => &two[..],
            Self::Select(three) => &three[..],
            Self::Call(_, many) => many,
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Index(_) | Self::Zero(_) | Self::Ramp { .. } => &mut [],
            Self::Cast(_, one) | Self::Load(_, one) | Self::Broadcast(one, _) => {
                std::slice::from_mut(one)
            }
            Self::Binary(_, two) | Self::Reduce(_, _, two) => &mut two[..],
            Self::Select(three) => &mut three[..],
            Self::Call(_, many) => many,
        }
    }

    /// Rewrites every index in the expression.
    pub fn map_indices(&mut self, change: &mut dyn FnMut(&Int) -> Result<Int>) -> Result<()> {
        if let Self::Index(index) | Self::Ramp { base: index, .. } = self {
            *index = change(index)?;
        }
        self.operands_mut().iter_mut().try_for_each(|operand| operand.map_indices(change))
    }

    /// The base, stride and lanes of an `Index` or a `Ramp`.
    pub fn as_ramp(&self) -> Option<(&Int, i64, u32)> {
        match self {
            Self::Index(index) => Some((index, 1, 1)),
            Self::Ramp { base, stride, lanes } => Some((base, *stride, *lanes)),
            _ => None,
        }
    }

    /// The length of the contiguous, aligned runs that an access by this index falls into.
    pub fn run(&self) -> u32 {
        match self.as_ramp() {
            Some((base, 1, lanes)) if lanes > 1 => base.alignment(lanes.into()) as u32,
            _ => 1,
        }
    }
}
