//! The one index expression: a checked i64, or an expression over symbols known at run time.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, ensure, error};

/// The most operations in one dynamic int, written out as a tree.
const MAX_EXPRESSION_SIZE: u32 = 1 << 16;
const MAX_EXPRESSION_DEPTH: u16 = 200;

/// An extent, stride, coordinate or offset.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Int {
    Static(i64),
    Dynamic(Rc<Dynamic>),
}

/// A run-time int. Its type, which prints as `?`, is the divisibility and the width.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dynamic {
    size: u32,
    depth: u16,
    /// A positive number known to divide the value.
    pub divisibility: i64,
    /// Whether it has 64 bits rather than 32.
    pub wide: bool,
    pub expr: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Symbol(Symbol),
    Binary(BinOp, Int, Int),
}

/// An input known only at run time. Symbols of one name are one input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Rc<str>,
    /// The values it can take, where those are known.
    pub range: Option<Range<i64>>,
}

/// Gives a symbol's value, or `None` to leave it unknown.
pub type Bindings<'a> = &'a dyn Fn(&Symbol) -> Option<Int>;

/// `Div` and `Mod` round towards minus infinity, as Python's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    CeilDiv,
    Min,
    Max,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

impl BinOp {
    /// The exact result; `None` on overflow or division by zero.
    #[inline]
    pub fn fold(self, a: i64, b: i64) -> Option<i64> {
        let inexact = |same_sign| a.checked_rem(b).map(|r| r != 0 && (r ^ b >= 0) == same_sign);
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => Some(a.checked_div(b)? - i64::from(inexact(false)?)),
            Self::Mod => Some(a.checked_rem(b)? + if inexact(false)? { b } else { 0 }),
            Self::CeilDiv => Some(a.checked_div(b)? + i64::from(inexact(true)?)),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Shl => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
            Self::Shr => a.checked_shr(b.try_into().ok()?),
        }
    }

    /// The operator, or the function's name.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "ceil_div", "min", "max", "&", "|", "^", "<<", ">>"]
            [self as usize]
    }

    fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Mod | Self::CeilDiv)
    }

    /// What FlyDSL knows to divide the result. Every division forgets it all.
    fn divisibility(self, a: &Int, b: &Int) -> i64 {
        let (x, y) = (a.divisibility(), b.divisibility());
        let low_bit = |n: i64| n & n.wrapping_neg();
        let known = match self {
            Self::Mul => x.checked_mul(y).unwrap_or(x.max(y)),
            Self::Add | Self::Sub | Self::Mod | Self::Min | Self::Max => gcd(x, y),
            Self::And => low_bit(x).max(low_bit(y)),
            Self::Or | Self::Xor => low_bit(x | y),
            Self::Shl => b.as_static().and_then(|by| self.fold(x, by)).unwrap_or(x),
            Self::Div | Self::CeilDiv | Self::Shr => 1,
        };
        known.max(1)
    }
}

/// The greatest common divisor, which is never negative; `gcd(0, n)` is `|n|`.
pub fn gcd(a: i64, b: i64) -> i64 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    i64::try_from(a).unwrap_or(1 << 62)
}

macro_rules! operators {
    ($($name:ident $op:ident),*) => {$(
        #[inline]
        pub fn $name(&self, other: &Self) -> Result<Self> {
            Self::binary(BinOp::$op, self, other)
        }
    )*};
}

impl Int {
    pub const ZERO: Self = Self::Static(0);
    pub const ONE: Self = Self::Static(1);

    pub fn symbol(name: impl Into<Rc<str>>, divisibility: i64, wide: bool) -> Self {
        Self::input(Symbol { name: name.into(), range: None }, divisibility.max(1), wide)
    }

    /// A symbol that ranges over `0..extent`.
    pub fn index(name: impl Into<Rc<str>>, extent: i64) -> Self {
        Self::input(Symbol { name: name.into(), range: Some(0..extent) }, 1, false)
    }

    fn input(symbol: Symbol, divisibility: i64, wide: bool) -> Self {
        let expr = Expr::Symbol(symbol);
        Self::Dynamic(Rc::new(Dynamic { size: 1, depth: 0, divisibility, wide, expr }))
    }

    #[inline]
    pub fn as_static(&self) -> Option<i64> {
        match self {
            Self::Static(n) => Some(*n),
            Self::Dynamic(_) => None,
        }
    }

    /// The value, or an error that says `what` had to be static.
    pub fn require_static(&self, what: &str) -> Result<i64> {
        self.as_static().ok_or_else(|| error!("{what} must be static, but is {self}"))
    }

    /// Whether this is the static `value`.
    #[inline]
    pub fn is(&self, value: i64) -> bool {
        self.as_static() == Some(value)
    }

    /// The operators and operands in its formula.
    pub(crate) fn node_count(&self) -> u32 {
        match self {
            Self::Static(_) => 1,
            Self::Dynamic(dynamic) => dynamic.size,
        }
    }

    /// The expression of a dynamic int.
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Static(_) => None,
            Self::Dynamic(dynamic) => Some(&dynamic.expr),
        }
    }

    /// A number known to divide this one; 0 for the static 0, which everything divides.
    pub fn divisibility(&self) -> i64 {
        match self {
            Self::Static(n) => gcd(*n, 0),
            Self::Dynamic(dynamic) => dynamic.divisibility,
        }
    }

    pub fn is_wide(&self) -> bool {
        matches!(self, Self::Dynamic(dynamic) if dynamic.wide)
    }

    operators!(plus Add, minus Sub, times Mul, over Div, modulo Mod, ceil_over CeilDiv);
    operators!(min Min, max Max, and And, or Or, xor Xor, shl Shl, shr Shr);

    /// Applies `op`, folding what is static.
    #[inline(always)]
    pub fn binary(op: BinOp, a: &Self, b: &Self) -> Result<Self> {
        if let (Self::Static(a), Self::Static(b)) = (a, b)
            && let Some(result) = op.fold(*a, *b)
        {
            return Ok(Self::Static(result));
        }
        Self::symbolic(op, a, b)
    }

    #[inline(never)]
    fn symbolic(op: BinOp, a: &Self, b: &Self) -> Result<Self> {
        use BinOp::{Add, And, CeilDiv, Div, Mod, Mul, Or, Shl, Shr, Sub, Xor};
        ensure!(!(op.divides() && b.is(0)), "cannot divide {a} by zero");
        match (op, a.as_static(), b.as_static()) {
            (Shl | Shr, _, Some(..0 | 64..)) => Err(error!("cannot shift by {b} bits")),
            (_, Some(_), Some(_)) => Err(error!("{a} {} {b} does not fit in 64 bits", op.symbol())),
            (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul, _, Some(1)) => Ok(a.clone()),
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => Ok(b.clone()),
            (Mul | And | Div | Mod | CeilDiv | Shl | Shr, Some(0), _)
            | (Mul | And, _, Some(0))
            | (Mod, _, Some(1)) => Ok(Self::ZERO),
            (CeilDiv, Some(1), _) => Ok(Self::ONE),
            (Div | CeilDiv, _, Some(1)) => Ok(a.without_divisibility()),
            _ => Self::node(op, a, b),
        }
    }

    fn node(op: BinOp, a: &Self, b: &Self) -> Result<Self> {
        let measure = |int: &Self| match int {
            Self::Static(_) => (1, 0),
            Self::Dynamic(dynamic) => (dynamic.size, dynamic.depth),
        };
        let (x, y) = (measure(a), measure(b));
        let (size, depth) = (x.0 + y.0 + 1, x.1.max(y.1) + 1);
        ensure!(
            size <= MAX_EXPRESSION_SIZE && depth <= MAX_EXPRESSION_DEPTH,
            "a dynamic int has grown past the limit of {MAX_EXPRESSION_SIZE} operations, \
             {MAX_EXPRESSION_DEPTH} deep"
        );
        Ok(Self::Dynamic(Rc::new(Dynamic {
            size,
            depth,
            divisibility: op.divisibility(a, b),
            wide: a.is_wide() || b.is_wide(),
            expr: Expr::Binary(op, a.clone(), b.clone()),
        })))
    }

    fn without_divisibility(&self) -> Self {
        match self {
            Self::Dynamic(dynamic) if dynamic.divisibility != 1 => {
                Self::Dynamic(Rc::new(Dynamic { divisibility: 1, ..Dynamic::clone(dynamic) }))
            }
            _ => self.clone(),
        }
    }

    /// Evaluates again with values for some symbols.
    pub fn bind(&self, bindings: Bindings) -> Result<Self> {
        match self.expr() {
            None => Ok(self.clone()),
            Some(Expr::Symbol(symbol)) => Ok(bindings(symbol).unwrap_or_else(|| self.clone())),
            Some(Expr::Binary(op, a, b)) => {
                Self::binary(*op, &a.bind(bindings)?, &b.bind(bindings)?)
            }
        }
    }

    /// Adds the symbols that `found` lacks, each with the largest divisibility claimed for it.
    pub fn collect_symbols(&self, found: &mut Vec<(Symbol, i64)>) {
        match self.expr() {
            None => {}
            Some(Expr::Symbol(symbol)) => match found.iter_mut().find(|(s, _)| s == symbol) {
                Some((_, known)) => *known = self.divisibility().max(*known),
                None => found.push((symbol.clone(), self.divisibility())),
            },
            Some(Expr::Binary(_, a, b)) => {
                a.collect_symbols(found);
                b.collect_symbols(found);
            }
        }
    }

    /// The expression over its symbols, such as `row + 2 * lane`.
    pub fn formula(&self) -> String {
        let Some(expr) = self.expr() else { return self.to_string() };
        let (op, a, b) = match expr {
            Expr::Symbol(symbol) => return symbol.name.to_string(),
            Expr::Binary(op, a, b) => (*op, a, b),
        };
        if matches!(op, BinOp::CeilDiv | BinOp::Min | BinOp::Max) {
            return format!("{}({}, {})", op.symbol(), a.formula(), b.formula());
        }
        let operand = |int: &Self| match (op, int.expr()) {
            (BinOp::Add, Some(Expr::Binary(BinOp::Add | BinOp::Mul, ..))) => int.formula(),
            (_, Some(Expr::Binary(..))) => format!("({})", int.formula()),
            _ => int.formula(),
        };
        format!("{} {} {}", operand(a), op.symbol(), operand(b))
    }

    /// The product of `factors`.
    pub fn product<'a>(factors: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        factors.into_iter().try_fold(Self::ONE, |product, factor| product.times(factor))
    }
}

impl From<i64> for Int {
    fn from(value: i64) -> Self {
        Self::Static(value)
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Static(n) => n.fmt(f),
            Self::Dynamic(dynamic) => match (dynamic.wide, dynamic.divisibility) {
                (false, 1) => f.write_str("?"),
                (true, 1) => f.write_str("?{i64}"),
                (false, by) => write!(f, "?{{div={by}}}"),
                (true, by) => write!(f, "?{{i64 div={by}}}"),
            },
        }
    }
}
