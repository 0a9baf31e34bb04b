//! Int tuples (shapes, strides and coordinates) and their arithmetic.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::int::{BinOp, Bindings, Int};
use super::nest::{Nest, Part};
use crate::diagnostic::{Result, bail, ensure, error};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Leaf {
    Int(Int),
    /// So many steps along an axis, such as `2E1`.
    Basis(Int, Axis),
    /// `*`, `_` or `None`: the mode that a slice keeps.
    Keep,
}

pub type IntTuple = Nest<Leaf>;

impl Leaf {
    pub fn along(scale: Int, axis: Axis) -> Self {
        if axis.is_none() { Self::Int(scale) } else { Self::Basis(scale, axis) }
    }

    pub fn int(&self) -> Result<&Int> {
        match self {
            Self::Int(int) => Ok(int),
            _ => Err(error!("expected an int, but found {self}")),
        }
    }

    /// The int of a plain leaf or of a basis.
    pub fn scale(&self) -> Option<&Int> {
        match self {
            Self::Int(int) | Self::Basis(int, _) => Some(int),
            Self::Keep => None,
        }
    }

    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    /// The coordinate that a basis stands for: `2E1` is `(0,2)`.
    pub fn to_coordinate(&self) -> IntTuple {
        let Self::Basis(scale, axis) = self else { return Nest::leaf(self.clone()) };
        axis.path().rev().fold(scale.clone().into(), |inner, index| {
            Nest::list(std::iter::repeat_n(0.into(), index).chain([inner]))
        })
    }
}

impl From<Int> for IntTuple {
    fn from(int: Int) -> Self {
        Self::leaf(Leaf::Int(int))
    }
}

impl From<i64> for IntTuple {
    fn from(value: i64) -> Self {
        Int::Static(value).into()
    }
}

impl Part<'_, Leaf> {
    /// The product of all leaves.
    pub fn product(self) -> Result<Int> {
        self.leaves().try_fold(Int::ONE, |product, leaf| product.times(leaf.int()?))
    }
}

impl IntTuple {
    /// `*`
    pub fn keep() -> Self {
        Self::leaf(Leaf::Keep)
    }

    /// The flat tuple of `values`.
    pub fn of(values: impl IntoIterator<Item = i64>) -> Self {
        Self::flat(values.into_iter().map(|value| Leaf::Int(value.into())))
    }

    /// The int of a lone leaf.
    pub fn int(&self) -> Result<&Int> {
        self.as_leaf().ok_or_else(|| error!("expected an int, but found the tuple {self}"))?.int()
    }

    pub fn is_static(&self) -> bool {
        self.leaves().filter_map(Leaf::scale).all(|int| int.as_static().is_some())
    }

    /// All leaves, which must be static ints.
    pub fn static_leaves(&self) -> Result<Vec<i64>> {
        self.leaves().map(|leaf| leaf.int()?.require_static("each entry")).collect()
    }

    pub fn bind(&self, bindings: Bindings) -> Result<Self> {
        self.try_map(|leaf| match leaf {
            Leaf::Int(int) => Ok(Leaf::Int(int.bind(bindings)?)),
            Leaf::Basis(int, axis) => Ok(Leaf::Basis(int.bind(bindings)?, *axis)),
            Leaf::Keep => Ok(Leaf::Keep),
        })
    }

    pub fn product(&self) -> Result<Int> {
        self.part().product()
    }

    /// The product of each mode.
    pub fn product_each(&self) -> Result<Self> {
        match self.as_leaf() {
            Some(_) => Ok(self.clone()),
            None => self.product_like(&Self::of(self.part().modes().map(|_| 1))),
        }
    }

    /// The product of each mode that a leaf of `guide` stands for.
    pub fn product_like(&self, guide: &Self) -> Result<Self> {
        let mut modes = self.pair_with(guide)?.into_iter();
        guide.try_map(|_| modes.next().map_or(Ok(Int::ONE), |(m, _)| m.product()).map(Leaf::Int))
    }

    pub fn plus(&self, other: &Self) -> Result<Self> {
        self.combine(BinOp::Add, other)
    }

    /// Applies `op` leaf by leaf. Nothing broadcasts: a mode without a partner passes through.
    pub fn combine(&self, op: BinOp, other: &Self) -> Result<Self> {
        let additive = matches!(op, BinOp::Add | BinOp::Sub);
        match (self.as_leaf(), other.as_leaf()) {
            (Some(Leaf::Int(a)), Some(Leaf::Int(b))) => return Ok(truncating(op, a, b)?.into()),
            (Some(Leaf::Int(Int::Static(0))), Some(Leaf::Basis(..))) if op == BinOp::Add => {
                return Ok(other.clone());
            }
            (Some(Leaf::Basis(..)), Some(Leaf::Int(Int::Static(0)))) if additive => {
                return Ok(self.clone());
            }
            (Some(Leaf::Keep), _) | (_, Some(Leaf::Keep)) => bail!("* is not a number"),
            (Some(a @ Leaf::Basis(..)), _) if additive => {
                return a.to_coordinate().combine(op, other);
            }
            (_, Some(b @ Leaf::Basis(..))) if additive => {
                return self.combine(op, &b.to_coordinate());
            }
            (Some(Leaf::Basis(a, axis)), Some(Leaf::Int(b))) => {
                return Ok(Self::leaf(Leaf::Basis(Int::binary(op, a, b)?, *axis)));
            }
            (Some(Leaf::Int(_)), Some(_)) if op == BinOp::Mul => return other.combine(op, self),
            (Some(a), Some(b)) => bail!("{a} {} {b} has no meaning", op.symbol()),
            _ => {}
        }
        let (mut left, mut right, mut modes) = (self.modes(), other.modes(), Vec::new());
        loop {
            modes.push(match (left.next(), right.next()) {
                (Some(a), Some(b)) => a.combine(op, &b)?,
                (None, Some(b)) if op == BinOp::Sub => Self::from(0).combine(op, &b)?,
                (Some(alone), None) | (None, Some(alone)) => alone,
                (None, None) => return Ok(Self::list(modes)),
            });
        }
    }

    /// Divides, rounding up. An int divisor is used up from left to right.
    pub fn ceil_div(&self, divisor: &Self) -> Result<Self> {
        divide(self.part(), divisor.part(), Int::ceil_over)
    }

    /// As [`Self::ceil_div`], but of each two extents one must divide the other.
    pub fn shape_div(&self, divisor: &Self) -> Result<Self> {
        divide(self.part(), divisor.part(), |a, b| {
            let quotient = a.ceil_over(b)?;
            if a.as_static().and(b.as_static()).is_some() {
                let nested = a.modulo(b)?.is(0) || b.modulo(a)?.is(0);
                ensure!(nested, "neither of the extents {a} and {b} divides the other");
            }
            Ok(quotient)
        })
    }
}

/// [`Int::binary`], but a static quotient rounds towards 0, as FlyDSL's and CuTe's C++ does.
fn truncating(op: BinOp, a: &Int, b: &Int) -> Result<Int> {
    match (op, a.as_static().zip(b.as_static())) {
        (BinOp::Div, Some((x, y))) if x ^ y < 0 => a.ceil_over(b),
        (BinOp::Mod, Some((x, y))) if x ^ y < 0 => a.minus(&a.ceil_over(b)?.times(b)?),
        _ => Int::binary(op, a, b),
    }
}

type Quotient = fn(&Int, &Int) -> Result<Int>;

fn divide(shape: Part<Leaf>, divisor: Part<Leaf>, quotient: Quotient) -> Result<IntTuple> {
    if let Some(extent) = shape.as_leaf() {
        return Ok(quotient(extent.int()?, &divisor.product()?)?.into());
    }
    let mut modes = Vec::new();
    if let Some(rest) = divisor.as_leaf() {
        let mut rest = rest.int()?.clone();
        for mode in shape.modes() {
            modes.push(divide(mode, IntTuple::from(rest.clone()).part(), quotient)?);
            rest = quotient(&rest, &mode.product()?)?;
        }
    } else {
        ensure!(divisor.rank() <= shape.rank(), "{divisor} has more modes than {shape}");
        let mut divisors = divisor.modes();
        for (index, mode) in shape.modes().enumerate() {
            modes.push(match divisors.next() {
                Some(divisor) => divide(mode, divisor, quotient)
                    .map_err(|error| error.within(format_args!("mode {index}")))?,
                None => mode.to_nest(),
            });
        }
    }
    Ok(Nest::list(modes))
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Basis(int, axis) => write!(f, "{int}{axis}"),
            Self::Keep => f.write_str("*"),
        }
    }
}

impl fmt::Display for Part<'_, Leaf> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, ["(", ",", ")"], &|leaf, f| write!(f, "{leaf}"))
    }
}

impl fmt::Display for IntTuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.part().fmt(f)
    }
}

/// An int tuple from `i64` expressions: `tuple!((4, 8), n, _)`, where `_` is `*`.
///
/// Brackets nest, so `(a)` is a tuple of one mode. One entry with no comma is a leaf.
#[macro_export]
macro_rules! tuple {
    (@modes [$($done:expr),*]) => { $crate::algebra::IntTuple::list([$($done),*]) };
    (@modes [$($done:expr),*] _ $(, $($rest:tt)*)?) => {
        $crate::tuple!(@modes [$($done,)* $crate::algebra::IntTuple::keep()] $($($rest)*)?)
    };
    (@modes [$($done:expr),*] ($($inner:tt)*) $(, $($rest:tt)*)?) => {
        $crate::tuple!(@modes [$($done,)* $crate::tuple!(@modes [] $($inner)*)] $($($rest)*)?)
    };
    (@modes [$($done:expr),*] $leaf:expr $(, $($rest:tt)*)?) => {
        $crate::tuple!(@modes [$($done,)* $crate::algebra::IntTuple::from($leaf)] $($($rest)*)?)
    };
    ($($entries:tt)*) => { $crate::tuple!(@modes [] $($entries)*).unwrapped() };
}
