//! Operators, where the languages and the libraries give them different meanings.

use serde::{Deserialize, Serialize};

use super::interpreter::{Interpreter, NODE_STEPS, read};
use super::scope::{Found, Scope};
use crate::algebra::Int;
use crate::diagnostic::{Error, Result, Severity, Span, budget, error};
use crate::ops::{FromValue, Library, Value};
use crate::syntax::{Expr, Form, Language};

/// What operators must know of a value beyond the value itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Nature {
    Unknown,
    /// Python's tuple, which `+` joins.
    Sequence,
    /// FlyDSL's `IntTuple` or CuTe's arithmetic tuple, which `+` adds.
    Arithmetic,
    /// A macro without brackets, by the [`rank`] of its outermost operator. C pastes its text.
    Macro {
        rank: u8,
        regroups: bool,
    },
}

/// The ops that make tuples to compute with.
const ARITHMETIC: &[&str] = &[
    "make_int_tuple",
    "make_inttuple_iter",
    "ArithTuple",
    "get_iter",
    "add_offset",
    "+",
    "-",
    "neg",
];

/// How tightly an operator binds in C; 0 for `?:`.
fn rank(operator: &str) -> u8 {
    let levels =
        ["or", "and", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / % //", "unary"];
    levels
        .iter()
        .position(|level| level.split(' ').any(|known| known == operator))
        .map_or(0, |at| at as u8 + 1)
}

impl Nature {
    /// That of the result of `op`. All the CuTe DSL's tuples are Python's.
    pub fn of_result(op: &str, library: Library, language: Language) -> Self {
        let is_built = matches!(op, "make_shape" | "make_stride" | "make_coord");
        match (library, language) {
            _ if ARITHMETIC.contains(&op)
                || op.starts_with("int_tuple_") && !op.contains("product") =>
            {
                Self::Arithmetic
            }
            (Library::Cute, Language::Python) => Self::Sequence,
            _ if is_built => Self::Arithmetic,
            _ => Self::Unknown,
        }
    }

    /// That of the macro whose body is `expr`, spelled `text`, and whose value has this nature.
    pub fn of_macro(self, expr: &Expr, text: &str, scope: &Scope) -> Self {
        let divides = |word| {
            matches!(
                scope.get(word, expr.span),
                Some(Ok(Found { nature: Self::Macro { regroups: false, .. }, .. }))
            )
        };
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        match expr.form {
            Form::Binary(operator, ..) => Self::Macro {
                rank: rank(operator),
                regroups: !text.contains(['/', '%']) && !words.any(divides),
            },
            Form::Choice(..) => Self::Macro { rank: 0, regroups: false },
            _ => self,
        }
    }

    /// Once in brackets or in a variable, a macro is a value like any other.
    pub fn enclosed(self) -> Self {
        if matches!(self, Self::Macro { .. }) { Self::Unknown } else { self }
    }
}

impl<'a> Interpreter<'a> {
    /// Refuses a macro that `operator` would tear apart.
    fn whole(&self, operand: &Found, operator: &str, is_right: bool) -> Result<()> {
        let Nature::Macro { rank: own, regroups } = operand.nature else { return Ok(()) };
        let associates = operator == "+"
            || (regroups && matches!(operator, "*" | "&" | "|" | "^" | "and" | "or"));
        if own > rank(operator) || (own == rank(operator) && (!is_right || associates)) {
            return Ok(());
        }
        let name = &self.setting.text[operand.span.range()];
        Err(error!("C pastes the text of `{name}` here, so this operator would take only a part of it; put brackets around its definition").at(operand.span))
    }

    /// `a + b` where Python would join tuples; `None` where it adds.
    fn joined(&self, left: &Found, right: &Found, span: Span) -> Option<Result<Found>> {
        let nature = |found: &Found| match &found.value {
            Value::List(_) => Some(Nature::Sequence),
            Value::Tuple(tuple) if tuple.as_leaf().is_none() => Some(found.nature),
            _ => None,
        };
        match (nature(left), nature(right)) {
            (Some(Nature::Sequence), Some(Nature::Sequence)) => {
                let items = [left.value.items(), right.value.items()].concat();
                let value = if let Value::List(_) = left.value {
                    items.into()
                } else {
                    Value::tuple(items)
                };
                Some(self.found(value, span).map(|found| Found {
                    nature: Nature::Sequence,
                    library: left.library,
                    ..found
                }))
            }
            (Some(Nature::Arithmetic), _) | (_, Some(Nature::Arithmetic)) => None,
            (Some(Nature::Sequence), None) | (None, Some(Nature::Sequence)) => Some(Err(error!(
                "`+` joins a Python tuple only to another; one of one item is written `(n,)`"
            ))),
            (Some(Nature::Sequence), _) | (_, Some(Nature::Sequence)) => Some(Err(error!(
                "`+` could join these tuples or add them; write `(*a, *b)` or int_tuple_add(a, b)"
            ))),
            _ => None,
        }
    }

    pub fn unary(&mut self, operator: &str, operand: &'a Expr<'a>, span: Span) -> Result<Found> {
        let operand = self.eval(operand)?;
        self.whole(&operand, if operator == "-" { "*" } else { "unary" }, false)?;
        match operator {
            "not" => self.found(!read::<bool>(&operand)?, span),
            "~" => self.invoke("-", self.library(), vec![self.found(-1, span)?, operand], span),
            _ => self.invoke("neg", self.library(), vec![operand], span),
        }
    }

    pub fn binary(
        &mut self,
        operator: &str,
        at: Span,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Result<Found> {
        let left = self.eval(left)?;
        self.whole(&left, operator, false)?;
        if matches!(operator, "and" | "or") {
            return if read::<bool>(&left)? == (operator == "and") {
                let right = self.eval(right)?;
                self.whole(&right, operator, true).and(Ok(right))
            } else {
                Ok(left)
            };
        } else if operator == "//" {
            self.divides(&left, at)?;
        }
        let right = match self.eval(right) {
            // Among C++, words that mean nothing are a comment.
            Err(error)
                if operator == "//"
                    && self.setting.language == Language::Cpp
                    && error.severity == Severity::Error =>
            {
                return Err(self.comment(at));
            }
            right => right?,
        };
        self.whole(&right, operator, true)?;
        if operator == "+"
            && let Some(joined) = self.joined(&left, &right, span)
        {
            return joined;
        }
        let fixed = |found: &Found| Int::from_value(&found.value).ok()??.as_static();
        match (operator, self.setting.language, fixed(&left).zip(fixed(&right))) {
            ("//", ..) => self.divides(&right, at)?,
            ("/", Language::Python, Some((a, b)))
                if a.checked_rem(b).is_some_and(|rest| rest != 0) =>
            {
                let fix = crate::diagnostic::Fix::replace("Round down", at, "//");
                return Err(error!("{a} / {b} is not an integer; `//` rounds down").with_fix(fix));
            }
            // C's remainder has the sign of the dividend.
            ("%", Language::Cpp, Some((a, b))) if let Some(rest) = a.checked_rem(b) => {
                return self.found(rest, span);
            }
            _ => {}
        }
        let library = self.library_of(&left);
        // In arithmetic, a truth value counts as 0 or 1.
        let number = |found: Found| match found.value {
            Value::Bool(truth) => Found { value: i64::from(truth).into(), ..found },
            _ => found,
        };
        self.invoke(operator, library, vec![number(left), number(right)], span)
    }

    /// Stops, to have the statement read again, if `operand` shows the `//` to start a comment.
    fn divides(&mut self, operand: &Found, slashes: Span) -> Result<()> {
        Int::from_value(&operand.value)?.map(drop).ok_or_else(|| self.comment(slashes))
    }

    fn comment(&mut self, slashes: Span) -> Error {
        budget::spend((self.statement.end - self.statement.start) as u64 * NODE_STEPS)
            .err()
            .unwrap_or_else(|| {
                self.remark = Some(slashes.start);
                error!("`//` divides only integers")
            })
    }
}
