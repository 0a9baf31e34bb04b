//! Operators, by precedence. Python's, C++'s and the layout notation's share one table.

use super::ast::{Expr, Form};
use super::lexer::Kind;
use super::reader::{Evidence, MAX_NESTING, Reader, too_deep};
use crate::diagnostic::{Result, error};

/// The marks that end an expression here instead of being operators.
#[derive(Clone, Copy, Default)]
pub(super) struct Stops {
    pub angle: bool,
    pub bar: bool,
    pub colon: bool,
}

const NOT: u8 = 3;
const COMPARISON: u8 = 7;
const COMPOSE: u8 = 8;
const LAYOUT: u8 = 9;
const UNARY: u8 = 16;

/// Spelling, operator and precedence; a longer spelling comes before its prefix.
const OPERATORS: &[(&str, &str, u8)] = &[
    ("||", "or", 1),
    ("&&", "and", 2),
    ("<<", "<<", 13),
    (">>", ">>", 13),
    ("==", "==", COMPARISON),
    ("!=", "!=", COMPARISON),
    ("<=", "<=", COMPARISON),
    (">=", ">=", COMPARISON),
    ("<", "<", COMPARISON),
    (">", ">", COMPARISON),
    (":", ":", LAYOUT),
    ("|", "|", 10),
    ("^", "^", 11),
    ("&", "&", 12),
    ("+", "+", 14),
    ("-", "-", 14),
    ("**", "**", 17),
    ("*", "*", 15),
    ("/", "/", 15),
    ("%", "%", 15),
];

impl<'a> Reader<'a> {
    pub(super) fn expression(&mut self, stops: Stops) -> Result<Expr<'a>> {
        self.nested(|reader| reader.choice(stops))
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Result<Expr<'a>>) -> Result<Expr<'a>> {
        if self.depth == MAX_NESTING {
            return Err(too_deep(self.peek().span));
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    /// `c ? a : b` and `a if c else b`.
    fn choice(&mut self, stops: Stops) -> Result<Expr<'a>> {
        let first = self.binary(0, stops)?;
        let start = first.span.start;
        let (condition, chosen) = if self.continues() && self.marks_at(self.place.at, "?") {
            self.bump();
            let chosen =
                self.after_operator(|reader| reader.expression(Stops { colon: true, ..stops }))?;
            if !(self.continues() && self.marks_at(self.place.at, ":")) {
                return Err(self.expected("`:`"));
            }
            self.bump();
            (first, chosen)
        } else if self.eat_word("if") {
            let condition = self.binary(0, stops)?;
            if !self.eat_word("else") {
                return Err(self.expected("`else`"));
            }
            (condition, first)
        } else {
            return Ok(first);
        };
        let other = self.after_operator(|reader| reader.expression(stops))?;
        self.node(start, Form::Choice(condition.into(), chosen.into(), other.into()))
    }

    /// Whether the next token may go on with this statement. C++ runs to its `;`.
    fn continues(&self) -> bool {
        self.goes_on() || self.marked_cpp()
    }

    /// Reads what an operator or `=` needs.
    pub(super) fn after_operator(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        if self.continues() { rule(self) } else { Err(self.expected("a value")) }
    }

    fn binary(&mut self, lowest: u8, stops: Stops) -> Result<Expr<'a>> {
        let mut left = self.unary(stops)?;
        let mut compared = false;
        while let Some((operator, tokens, precedence)) =
            self.operator(&left, stops).filter(|found| found.2 >= lowest)
        {
            let (start, at) = (left.span.start, self.peek().span.to(self.ahead(tokens - 1).span));
            if precedence == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err(error!("comparisons do not chain; join them with `and`").at(at));
            } else if operator == "//" {
                self.division = Some(at.start);
            }
            self.advance(tokens);
            if operator == ":" {
                left = self.layout(left, stops)?;
                continue;
            }
            let tighter = if operator == "**" { UNARY } else { precedence + 1 };
            let right = self
                .after_operator(|reader| reader.nested(|reader| reader.binary(tighter, stops)))?;
            let form = match (operator, &mut left.form) {
                ("o", Form::Compose(parts)) if parts.len() >= MAX_NESTING => {
                    return Err(too_deep(at));
                }
                ("o", Form::Compose(parts)) => {
                    Form::Compose(parts.drain(..).chain([right]).collect())
                }
                ("o", _) => Form::Compose(vec![left, right]),
                _ => Form::Binary(operator, at, left.into(), right.into()),
            };
            left = self.node(start, form)?;
        }
        Ok(left)
    }

    /// The stride of `shape:stride`. What follows a literal stride, as in `(4,8):(1,4)(5)` or `8:1 // note`,
    /// applies to the layout.
    fn layout(&mut self, shape: Expr<'a>, stops: Stops) -> Result<Expr<'a>> {
        let at = self.place.at;
        let after = match self.peek().kind {
            Kind::Mark(b'(') => self.after_brackets(at),
            Kind::Number => Some(at + 1),
            _ => None,
        };
        let applied = after.map(|after| self.token(after)).is_some_and(|next| match next.kind {
            Kind::Slashes => !next.glued,
            kind => matches!(kind, Kind::Mark(b'(' | b'.' | b'[')),
        });
        let stride = self.after_operator(|reader| match applied {
            true => reader.primary(),
            false => reader.nested(|reader| reader.binary(LAYOUT + 1, stops)),
        })?;
        let layout = self.node(shape.span.start, Form::Layout(shape.into(), stride.into()))?;
        if applied { self.postfix(layout) } else { Ok(layout) }
    }

    /// The operator at the cursor, how many tokens spell it, and its precedence.
    fn operator(&mut self, left: &Expr, stops: Stops) -> Option<(&'static str, usize, u8)> {
        if self.peek().kind == Kind::Slashes {
            if self.divides(left) {
                return (!self.assigns_at(self.place.at + 1)).then_some(("//", 1, 15));
            }
            self.skip_remark();
        }
        let at = self.place.at;
        match self.peek().kind {
            Kind::Name if self.goes_on() => match self.word() {
                "or" => Some(("or", 1, 1)),
                "and" => Some(("and", 1, 2)),
                "o" => Some(("o", 1, COMPOSE)),
                "is" if self.name_at(at + 1) == "not" => Some(("!=", 2, COMPARISON)),
                "is" => Some(("==", 1, COMPARISON)),
                _ => None,
            },
            Kind::Mark(b',' | b')' | b']' | b';') => None,
            Kind::Mark(_) if self.continues() => {
                let &(marks, operator, precedence) =
                    OPERATORS.iter().find(|entry| self.marks_at(at, entry.0))?;
                let stopped = match marks {
                    ">" | ">>" | ">=" => stops.angle,
                    "|" => stops.bar,
                    // `print_tensor` ends its heading with a colon.
                    ":" => {
                        stops.colon
                            || (self.ahead(1).indent.is_some()
                                && matches!(left.form, Form::Layout(..) | Form::Compose(_)))
                    }
                    // The `*` or `&` of a type, as in `cast<half_t*>`.
                    "*" | "&" => {
                        stops.angle && matches!(self.ahead(1).kind, Kind::Mark(b'>' | b','))
                    }
                    _ => false,
                };
                let assigns = precedence > LAYOUT && self.marks_at(at + marks.len(), "=");
                // C ranks its bit operators below comparisons.
                let lowered =
                    self.place.evidence == Evidence::Cpp && matches!(marks, "|" | "^" | "&");
                (!stopped && !assigns).then_some((
                    operator,
                    marks.len(),
                    precedence - if lowered { 6 } else { 0 },
                ))
            }
            _ => None,
        }
    }

    /// Whether the `//` at the cursor may divide `left`. Evaluation has the last word.
    fn divides(&self, left: &Expr) -> bool {
        let in_python = match self.place.evidence {
            // `n = m // 2;` is Python with a stray semicolon.
            Evidence::Python | Evidence::Semicolon => true,
            Evidence::Cpp if self.marked || self.token(self.start.at).kind == Kind::Define => false,
            // A mark may be yet to come, if the brackets close on a later line.
            Evidence::Cpp => {
                let line = self.tokens[self.place.at + 1..]
                    .iter()
                    .take_while(|token| token.indent.is_none());
                self.open.is_empty()
                    || line
                        .take(MAX_NESTING)
                        .any(|token| matches!(token.kind, Kind::Mark(b')' | b']')))
            }
        };
        in_python
            && !self.marks_at(self.place.at + 1, "==")
            && match &left.form {
                Form::Tuple(_)
                | Form::List(_)
                | Form::Tile(_)
                | Form::Layout(..)
                | Form::Compose(_) => false,
                Form::Call(callee, _) => !callee.last_name().is_some_and(|name| {
                    (name.starts_with("make_") && name != "make_int_tuple")
                        || name.ends_with("_divide")
                }),
                _ => true,
            }
    }

    fn unary(&mut self, stops: Stops) -> Result<Expr<'a>> {
        let token = self.peek();
        let (operator, precedence) = match token.kind {
            Kind::Mark(b'-') => ("-", UNARY),
            Kind::Mark(b'+') => ("+", UNARY),
            Kind::Mark(b'~') => ("~", UNARY),
            Kind::Mark(b'!') => ("not", UNARY),
            Kind::Name if self.word() == "not" => ("not", NOT),
            Kind::Mark(b'(') if let Some(after) = self.after_cast() => {
                let type_at = self.place.at + 1;
                self.mark(Evidence::Cpp);
                self.advance(after - self.place.at);
                let pointer = self.nested(|reader| reader.unary(stops))?;
                return self.cast(token.span.start, type_at, pointer);
            }
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        };
        self.bump();
        let mut operand =
            self.after_operator(|reader| reader.nested(|reader| reader.binary(precedence, stops)))?;
        let literal = match &mut operand.form {
            Form::Basis(scale, _) => &mut scale.form,
            form => form,
        };
        let form = match (operator, literal) {
            ("-", Form::Int(value)) => {
                *value = -*value;
                operand.form
            }
            ("+", _) => operand.form,
            _ => Form::Unary(operator, operand.into()),
        };
        self.node(token.span.start, form)
    }
}
