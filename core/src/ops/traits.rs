//! Conditions on operands that many operations share, each with one wording.

use super::call::Call;
use super::value::Value;
use crate::algebra::Iter;
use crate::diagnostic::Result;

/// A condition that is checked before an op's own. Numbers are positions of parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// It has no dynamic int.
    Static(usize),
    /// It is a memref or a coordinate tensor.
    Tensor(usize),
    Memref(usize),
    Composed(usize),
    /// It is a plain or composed layout.
    NoTensor(usize),
    /// Its layout, if it has one, is not composed.
    NotComposed(usize),
    /// Both are int tuples, or neither is.
    SameKind(usize, usize),
}

impl Trait {
    pub(super) fn check(self, call: &Call) -> Result<()> {
        let tensor = |index| match call.value(index) {
            Some(Value::Tensor(tensor)) => Some(tensor),
            _ => None,
        };
        let has_iter = |index| tensor(index).is_some_and(|tensor| tensor.iter != Iter::Bare);
        let is_tuple = |index| matches!(call.value(index), Some(Value::Tuple(_) | Value::List(_)));
        let (index, holds, wanted) = match self {
            Self::Static(i) => (i, call.value(i).is_none_or(is_static), "static"),
            Self::Tensor(i) => (i, has_iter(i), "a memref or a coordinate tensor"),
            Self::Memref(i) => (i, tensor(i).is_some_and(|t| t.pointer().is_some()), "a memref"),
            Self::Composed(i) => (i, tensor(i).is_some() && !has_iter(i), "a composed layout"),
            Self::NoTensor(i) => (i, !has_iter(i), "a plain or composed layout"),
            Self::NotComposed(i) => {
                (i, tensor(i).is_none_or(|t| t.stages.is_empty()), "free of composed layouts")
            }
            Self::SameKind(a, b) => {
                let wanted = if is_tuple(a) { "an int tuple" } else { "a layout" };
                (b, call.value(b).is_none() || is_tuple(a) == is_tuple(b), wanted)
            }
        };
        if holds { Ok(()) } else { Err(call.mismatch(index, wanted)) }
    }
}

pub(super) fn is_static(value: &Value) -> bool {
    match value {
        Value::Tuple(tuple) => tuple.is_static(),
        Value::Layout(layout) => layout.is_static(),
        Value::Tensor(tensor) => tensor.is_static(),
        Value::Tile(tile) => tile.is_static(),
        Value::List(items) => items.iter().all(is_static),
        Value::Scalar(scalar) => scalar.int.as_ref().is_some_and(|int| int.as_static().is_some()),
        _ => true,
    }
}
