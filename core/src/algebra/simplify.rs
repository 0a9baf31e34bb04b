//! Simplifies an index by the ranges of its symbols.
//!
//! The normal form is a sum of factors with constant coefficients. A layout takes an index apart
//! with `/` and `%`, and a swizzle with shifts and masks; those distribute over a sum exactly when
//! the ranges show that no carry crosses the cut.

use std::rc::Rc;

use super::int::{BinOp, Expr, Int, Symbol, gcd};

/// The least and the greatest value.
type Bounds = Option<(i64, i64)>;

impl Int {
    /// A symbol that takes the `count` values `0, step, 2 * step, ..`.
    pub fn stepped(name: &str, count: i64, step: i64) -> Self {
        let mut symbol = Self::index(name, (count - 1) * step + 1);
        if let Self::Dynamic(dynamic) = &mut symbol {
            Rc::make_mut(dynamic).divisibility = step;
        }
        symbol
    }

    pub fn as_symbol(&self) -> Option<&Symbol> {
        match self.expr()? {
            Expr::Symbol(symbol) => Some(symbol),
            Expr::Binary(..) => None,
        }
    }

    pub fn as_binary(&self) -> Option<(BinOp, &Self, &Self)> {
        match self.expr()? {
            Expr::Symbol(_) => None,
            Expr::Binary(op, left, right) => Some((*op, left, right)),
        }
    }

    /// Whether the symbol `name` occurs in it.
    pub fn mentions(&self, name: &str) -> bool {
        match self.expr() {
            None => false,
            Some(Expr::Symbol(symbol)) => *symbol.name == *name,
            Some(Expr::Binary(_, left, right)) => left.mentions(name) || right.mentions(name),
        }
    }

    /// An int that is equal to this one wherever each symbol is in its range.
    #[must_use]
    pub fn simplified(&self) -> Self {
        Sum::of(self).and_then(|sum| sum.to_int()).unwrap_or_else(|| self.clone())
    }

    /// Bounds on the value, both inclusive, if its symbols have ranges.
    pub fn range(&self) -> Option<(i64, i64)> {
        Sum::of(self)?.bounds()
    }

    /// The simplified int as factors with their coefficients, and a constant.
    pub fn terms(&self) -> Option<(Vec<(Self, i64)>, i64)> {
        let Sum { terms, constant } = Sum::of(self)?;
        Some((terms.into_iter().map(|term| (term.factor, term.coefficient)).collect(), constant))
    }

    /// The greatest divisor of `most` that is known to divide the value.
    pub fn alignment(&self, most: i64) -> i64 {
        Sum::of(self).map_or(1, |sum| gcd(sum.divisor(), most))
    }
}

#[derive(Clone)]
struct Term {
    /// Neither a sum nor a multiple of a constant.
    factor: Int,
    coefficient: i64,
    bounds: Bounds,
}

impl Term {
    /// A number that divides the term. Only a symbol, or its exact quotient, adds to the coefficient.
    fn divisor(&self) -> i64 {
        let of_factor = match self.factor.as_binary() {
            None => self.factor.divisibility(),
            Some((BinOp::Div, symbol, Int::Static(by)))
                if symbol.as_symbol().is_some() && symbol.divisibility() % by == 0 =>
            {
                symbol.divisibility() / by
            }
            Some(_) => 1,
        };
        self.coefficient.checked_mul(of_factor).unwrap_or(self.coefficient)
    }

    /// The factor as the digit `whole / low % size`; a top digit has no size.
    fn digit(&self) -> (&Int, i64, Option<i64>) {
        let (quotient, size) = match self.factor.as_binary() {
            Some((BinOp::Mod, quotient, Int::Static(size @ 1..))) => (quotient, Some(*size)),
            _ => (&self.factor, None),
        };
        match quotient.as_binary() {
            Some((BinOp::Div, whole, Int::Static(low @ 1..))) => (whole, *low, size),
            _ => (quotient, 1, size),
        }
    }
}

/// Every method gives `None` on overflow.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<Term>,
    constant: i64,
}

impl Sum {
    fn constant(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }

    fn factor(factor: Int, bounds: Bounds) -> Self {
        match (factor, bounds) {
            (Int::Static(value), _) => Self::constant(value),
            (_, Some((low, high))) if low == high => Self::constant(low),
            (factor, _) => {
                Self { terms: vec![Term { factor, coefficient: 1, bounds }], constant: 0 }
            }
        }
    }

    fn opaque(op: BinOp, left: &Self, right: &Self, bounds: Bounds) -> Option<Self> {
        Some(Self::factor(Int::binary(op, &left.to_int()?, &right.to_int()?).ok()?, bounds))
    }

    fn of(int: &Int) -> Option<Self> {
        let Some((op, left, right)) = int.as_binary() else {
            let range = int.as_symbol().and_then(|symbol| symbol.range.as_ref());
            return Some(Self::factor(
                int.clone(),
                range.map(|range| (range.start, range.end - 1)),
            ));
        };
        let (left, right) = (Self::of(left)?, Self::of(right)?);
        match (op, left.as_constant(), right.as_constant()) {
            (_, Some(a), Some(b)) => op.fold(a, b).map(Self::constant),
            (BinOp::Add, ..) => left.plus(right),
            (BinOp::Sub, ..) => left.plus(right.times(-1)?),
            (BinOp::Mul, _, Some(by)) => left.times(by),
            (BinOp::Mul, Some(by), _) => right.times(by),
            (BinOp::Shl, _, Some(by @ 0..63)) => left.times(1 << by),
            (BinOp::Shr, _, Some(by @ 0..63)) => left.over(1 << by),
            (BinOp::Div, _, Some(by @ 1..)) => left.over(by),
            (BinOp::Mod, _, Some(by @ 1..)) => left.modulo(by),
            (BinOp::And, _, Some(0)) => Some(Self::default()),
            (BinOp::And, _, Some(mask @ 1..0x4000_0000_0000_0000))
                if ((mask >> mask.trailing_zeros()) + 1).count_ones() == 1 =>
            {
                let low = 1 << mask.trailing_zeros();
                left.over(low)?.modulo(mask / low + 1)?.times(low)
            }
            (BinOp::Xor, ..) => left.xor(right),
            (BinOp::Min | BinOp::Max, ..) => left.extreme(op, right),
            _ => Self::opaque(op, &left, &right, None),
        }
    }

    fn to_int(&self) -> Option<Int> {
        let mut terms: Vec<(&Int, i64)> =
            self.terms.iter().map(|term| (&term.factor, term.coefficient)).collect();
        let one = Int::ONE;
        // Positive parts come first, so that unsigned arithmetic stays in range.
        terms.sort_by_key(|&(_, coefficient)| std::cmp::Reverse(coefficient));
        terms.insert(
            terms.partition_point(|&(_, coefficient)| coefficient > 0),
            (&one, self.constant),
        );
        terms.into_iter().try_fold(Int::ZERO, |sum, (factor, coefficient)| {
            let size = factor.times(&coefficient.checked_abs()?.into()).ok()?;
            if coefficient < 0 { sum.minus(&size) } else { sum.plus(&size) }.ok()
        })
    }

    fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn lone_term(&self) -> Option<&Term> {
        self.terms
            .first()
            .filter(|term| self.terms.len() == 1 && term.coefficient == 1 && self.constant == 0)
    }

    fn bounds(&self) -> Bounds {
        self.terms.iter().try_fold((self.constant, self.constant), |(low, high), term| {
            let (a, b) = term.bounds?;
            let (a, b) = (a.checked_mul(term.coefficient)?, b.checked_mul(term.coefficient)?);
            Some((low.checked_add(a.min(b))?, high.checked_add(a.max(b))?))
        })
    }

    fn divisor(&self) -> i64 {
        self.terms.iter().fold(gcd(self.constant, 0), |divisor, term| gcd(divisor, term.divisor()))
    }

    fn times(mut self, by: i64) -> Option<Self> {
        for term in &mut self.terms {
            term.coefficient = term.coefficient.checked_mul(by)?;
        }
        self.terms.retain(|term| term.coefficient != 0);
        self.constant = self.constant.checked_mul(by)?;
        Some(self)
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant)?;
        for term in other.terms {
            if let Some(at) = self.terms.iter().position(|old| old.factor == term.factor) {
                self.terms[at].coefficient =
                    self.terms[at].coefficient.checked_add(term.coefficient)?;
                self.terms.retain(|term| term.coefficient != 0);
            } else if let Some((at, joined)) =
                self.terms.iter().enumerate().find_map(|(at, old)| {
                    Some((at, join(old, &term).or_else(|| join(&term, old))?))
                })
            {
                self.terms.remove(at);
                self = self.plus(joined)?;
            } else {
                self.terms.push(term);
            }
        }
        Some(self)
    }

    /// `(quotient, rest)` with `self == quotient * by + rest`; the rest keeps the terms that `by`
    /// does not divide.
    fn split(&self, by: i64) -> Option<(Self, Self)> {
        let (mut quotient, mut rest) = (
            Self::constant(self.constant.div_euclid(by)),
            Self::constant(self.constant.rem_euclid(by)),
        );
        for term in &self.terms {
            if term.coefficient % by == 0 {
                quotient.terms.push(Term { coefficient: term.coefficient / by, ..term.clone() });
            } else if term.divisor() % by == 0 {
                let ((symbol, low, _), common) = (term.digit(), gcd(term.coefficient, by));
                let more = by / common;
                let factor = symbol.over(&(low * more).into()).ok()?;
                let bounds =
                    term.bounds.map(|(low, high)| (low.div_euclid(more), high.div_euclid(more)));
                quotient.terms.push(Term {
                    factor,
                    coefficient: term.coefficient / common,
                    bounds,
                });
            } else {
                rest.terms.push(term.clone());
            }
        }
        Some((quotient, rest))
    }

    /// The exact quotient and remainder, if the rest of a split stays between two multiples.
    fn cut(&self, by: i64) -> Option<(Self, Self)> {
        let (quotient, rest) = self.split(by)?;
        let (low, high) = rest.bounds()?;
        let carry = Some(low.div_euclid(by)).filter(|&carry| carry == high.div_euclid(by))?;
        Some((
            quotient.plus(Self::constant(carry))?,
            rest.plus(Self::constant(carry.checked_mul(-by)?))?,
        ))
    }

    /// A cut by the largest proper divisor of `by` that allows one.
    fn partial_cut(&self, by: i64) -> Option<(i64, Self, Self)> {
        let divisors = self
            .terms
            .iter()
            .map(|term| gcd(term.divisor(), by))
            .filter(|&part| 1 < part && part < by);
        let cuts = divisors
            .filter_map(|part| self.cut(part).map(|(quotient, rest)| (part, quotient, rest)));
        cuts.max_by_key(|cut| cut.0)
    }

    /// Moves the multiples of `by` out of a division only where what remains cannot be negative.
    fn reduce(self, by: i64) -> Option<(Self, Self)> {
        let (quotient, rest) = self.split(by)?;
        Some(if rest.bounds().is_some_and(|(low, _)| low < 0) {
            (Self::default(), self)
        } else {
            (quotient, rest)
        })
    }

    fn over(self, by: i64) -> Option<Self> {
        if let Some((quotient, _)) = self.cut(by) {
            return Some(quotient);
        }
        let (quotient, rest) = self.reduce(by)?;
        let bounds = rest.bounds().map(|(low, high)| (low.div_euclid(by), high.div_euclid(by)));
        quotient.plus(match rest.lone_term().map(Term::digit) {
            // A cut of a symbol is a quotient of it again, so this case comes first.
            Some((whole, low, None)) if whole.as_symbol().is_some() => {
                Self::factor(whole.over(&low.checked_mul(by)?.into()).ok()?, bounds)
            }
            Some((whole, low @ 2.., None)) => Self::of(whole)?.over(low.checked_mul(by)?)?,
            Some((whole, low, Some(size))) if size % by == 0 => {
                Self::of(whole)?.over(low.checked_mul(by)?)?.modulo(size / by)?
            }
            _ => match rest.partial_cut(by) {
                Some((part, high, _)) => high.over(by / part)?,
                None => Self::opaque(BinOp::Div, &rest, &Self::constant(by), bounds)?,
            },
        })
    }

    fn modulo(self, by: i64) -> Option<Self> {
        if let Some((_, rest)) = self.cut(by) {
            return Some(rest);
        }
        let (_, rest) = self.reduce(by)?;
        if let Some((part, high, low)) = rest.partial_cut(by) {
            return high.modulo(by / part)?.times(part)?.plus(low);
        }
        match rest.lone_term().map(Term::digit) {
            Some((whole, low, Some(size))) if size % by == 0 => {
                Self::of(whole)?.over(low)?.modulo(by)
            }
            _ => Self::opaque(BinOp::Mod, &rest, &Self::constant(by), Some((0, by - 1))),
        }
    }

    /// The bits of `self` above and below those that `mask` can have pass through.
    fn xor(self, mask: Self) -> Option<Self> {
        let (Some((0.., most)), Some((0.., mask_most))) = (self.bounds(), mask.bounds()) else {
            return Self::opaque(BinOp::Xor, &self, &mask, None);
        };
        if most == 0 || mask_most == 0 {
            return self.plus(mask);
        }
        let (low, top) =
            (1_i64 << mask.divisor().trailing_zeros(), 2_i64.checked_pow(mask_most.ilog2() + 1)?);
        if most >= top
            && let Some((above, rest)) = self.cut(top)
        {
            return above.times(top)?.plus(rest.xor(mask)?);
        }
        for part in (1..=low.ilog2()).rev().map(|bits| 1 << bits) {
            if let Some((rest, below)) = self.cut(part) {
                return rest.xor(mask.over(part)?)?.times(part)?.plus(below);
            }
        }
        Self::opaque(BinOp::Xor, &self, &mask, Some((0, most | (top - 1))))
    }

    fn extreme(self, op: BinOp, other: Self) -> Option<Self> {
        match (self.clone().plus(other.clone().times(-1)?)?.bounds(), op) {
            (Some((_, ..=0)), BinOp::Min) | (Some((0.., _)), BinOp::Max) => Some(self),
            (Some((_, ..=0) | (0.., _)), _) => Some(other),
            _ => {
                let bounds = self
                    .bounds()
                    .zip(other.bounds())
                    .and_then(|(a, b)| op.fold(a.0, b.0).zip(op.fold(a.1, b.1)));
                Self::opaque(op, &self, &other, bounds)
            }
        }
    }
}

/// Two adjacent digits of one number, each with its weight, as one digit.
fn join(lower: &Term, upper: &Term) -> Option<Sum> {
    let ((whole, low, size), (other, high, more)) = (lower.digit(), upper.digit());
    let size = size?;
    if low.checked_mul(size)? != high
        || lower.coefficient.checked_mul(size)? != upper.coefficient
        || whole != other
    {
        return None;
    }
    let quotient = Sum::of(whole)?.over(low)?;
    match more {
        Some(more) => quotient.modulo(size.checked_mul(more)?)?,
        None => quotient,
    }
    .times(lower.coefficient)
}
