//! Gives an expression its value. Literals, names, calls and templates each have their own file.

use super::operators::Nature;
use super::rewrite::Proposal;
use super::scope::{Found, Scope};
use super::script::Memo;
use crate::algebra::{Axis, Int, Leaf};
use crate::diagnostic::{Error, Result, Span, budget, ensure, error};
use crate::hardware::Target;
use crate::ops::{Context, FromValue, Library, MAX_NODES, Value};
use crate::syntax::{Expr, Form, Language, Pattern, Statement, Symbols, is_triton_type};

/// What a node of an expression costs, in steps.
pub(super) const NODE_STEPS: u64 = 4;
/// What a mode of a large value costs, which bounds the memory that a script can fill.
const MODE_STEPS: u64 = 50;
const SMALL_VALUE: usize = 64;

/// All that a statement's value depends on beside its text and its variables.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub text: &'a str,
    pub target: Target,
    pub target_chosen: bool,
    pub language: Language,
    pub aliases: &'a [(&'a str, Vec<&'a str>)],
    /// The definitions of Triton's attributes.
    pub attributes: &'a str,
    pub prefix: &'a str,
}

pub(super) struct Interpreter<'a> {
    pub setting: Setting<'a>,
    pub scope: &'a Scope,
    /// The variables of comprehensions, innermost last.
    pub locals: Vec<(&'a str, Value)>,
    pub statement: Span,
    pub notes: Vec<String>,
    pub proposals: Vec<Proposal>,
    /// A swizzled layout whose text does not tell bytes from elements.
    pub unsure: Option<Found>,
    pub fleeting: bool,
    pub remark: Option<usize>,
    pub symbols: Symbols<'a>,
}

impl<'a> Interpreter<'a> {
    pub fn run(setting: Setting<'a>, scope: &'a Scope, statement: &'a Statement<'a>) -> Memo {
        let mut this = Self {
            setting,
            scope,
            locals: Vec::new(),
            statement: statement.span,
            notes: Vec::new(),
            proposals: Vec::new(),
            unsure: None,
            fleeting: statement.value.is_err(),
            remark: None,
            symbols: Symbols::new(setting.prefix),
        };
        let mut result = match (&statement.value, &statement.targets[..]) {
            (Err(error), _) => Err(error.clone()),
            (
                Ok(Expr { form: Form::Dynamic { divisibility, wide }, span, .. }),
                [Pattern::Name(_)],
            ) => this.found(Int::symbol(setting.prefix, *divisibility, *wide), *span),
            (Ok(expr), _) => this
                .eval(expr)
                .and_then(|found| this.found(found.value.clone(), expr.span).and(Ok(found))),
        };
        if let (Ok(found), Ok(expr)) = (&mut result, &statement.value) {
            found.nature = match setting.text[statement.span.start..].starts_with("#define") {
                true => found.nature.of_macro(expr, &setting.text[expr.span.range()], scope),
                false => found.nature.enclosed(),
            };
            this.explain_units(&found.value);
        }
        let Self { notes, proposals, remark, fleeting, .. } = this;
        Memo { start: statement.span.start, result, notes, proposals, remark, fleeting }
    }

    /// The library that a bare name belongs to.
    pub fn library(&self) -> Library {
        if self.setting.language == Language::Cpp { Library::Cute } else { Library::Fly }
    }

    pub fn context(&self, library: Library) -> Context {
        Context { target: self.setting.target, target_chosen: self.setting.target_chosen, library }
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) && self.notes.len() < 20 {
            self.notes.push(note);
        }
    }

    /// A value that no op made, within the limits on size.
    pub fn found(&self, value: impl Into<Value>, span: Span) -> Result<Found> {
        let value = value.into();
        let modes = value.check_size().map_err(|error| error.at(span))?;
        budget::spend(modes.saturating_sub(SMALL_VALUE) as u64 * MODE_STEPS)?;
        Ok(Found { value, span, library: self.library(), origin: None, nature: Nature::Unknown })
    }

    /// The value of `expr`, which must be a `T`.
    pub fn eval_as<T: FromValue>(&mut self, expr: &'a Expr<'a>) -> Result<T> {
        read(&self.eval(expr)?)
    }

    pub fn eval(&mut self, expr: &'a Expr<'a>) -> Result<Found> {
        budget::spend(NODE_STEPS)?;
        let span = expr.span;
        let found = match &expr.form {
            Form::Name(_) | Form::Member(..) => self.name(expr),
            Form::Call(callee, arguments) => self.call(callee, arguments, span),
            Form::Template(head, arguments) => self.template(head, arguments, span),
            Form::Index(head, index) => self.index(head, index, span),
            Form::Group(inner) => self.eval(inner),
            Form::Layout(shape, stride) => self.layout(shape, stride, span),
            Form::Compose(parts) => self.compose(parts, span),
            Form::Tile(modes) => self.tile(modes, span),
            Form::Printout(fields) => self.printout(fields, span),
            Form::Unary(operator, operand) => self.unary(operator, operand, span),
            Form::Binary(operator, at, left, right) => {
                self.binary(operator, *at, left, right, span)
            }
            Form::Choice(condition, chosen, other) => self
                .eval_as(condition)
                .and_then(|holds: bool| self.eval(if holds { chosen } else { other })),
            _ => self.plain(expr).and_then(|value| self.found(value, span)),
        };
        let found = found.map_err(|error| error.at(span))?;
        let nature = match &expr.form {
            Form::Name(_) => found.nature,
            Form::Tuple(_) => Nature::Sequence,
            Form::Index(_, index) if matches!(index.form, Form::Range(..)) => Nature::Sequence,
            Form::Type(_) => Nature::Arithmetic,
            _ => found.nature.enclosed(),
        };
        Ok(Found { span, nature, ..found })
    }

    /// The forms that call no op.
    fn plain(&mut self, expr: &'a Expr<'a>) -> Result<Value> {
        let values =
            |items: Vec<Found>| items.into_iter().map(|item| item.value).collect::<Vec<_>>();
        Ok(match &expr.form {
            Form::Int(int) => (*int).into(),
            Form::Text(text) => (*text).into(),
            Form::Keep => Value::None,
            Form::Dynamic { divisibility, wide } => self.symbols.fresh(*divisibility, *wide).into(),
            Form::Basis(scale, axes) => {
                Leaf::Basis(self.eval_as(scale)?, Axis::new(axes.iter().copied())?).into()
            }
            Form::Type(text) if is_triton_type(text) => self.triton_type(text)?,
            Form::Type(text) => self.read_type(text, expr.span.start)?,
            Form::Pointer { name, bits, .. } => {
                super::literal::printed_pointer(name, *bits)?.into()
            }
            Form::Tuple(items) => Value::tuple(values(self.items(items)?)),
            Form::List(items) => values(self.items(items)?).into(),
            Form::Each { item, name, items } => {
                let mut made = Vec::new();
                for value in self.eval(items)?.value.items() {
                    self.locals.push((name, value));
                    made.push(self.eval(item)?.value);
                    self.locals.pop();
                }
                made.into()
            }
            Form::Range(..) => {
                return Err(error!(
                    "a range of modes stands alone in its brackets, as in `shape[1:]`"
                ));
            }
            _ => return Err(error!("`*` spreads a tuple only among operands or items")),
        })
    }

    /// The type `text`, which starts at `offset` in the source.
    pub fn read_type(&mut self, text: &str, offset: usize) -> Result<Value> {
        budget::spend(text.len() as u64)?;
        self.symbols.read_type(text).map_err(|mut error| {
            error.span = error.span.map(|span| Span::new(span.start + offset, span.end + offset));
            error
        })
    }

    /// The values of `items`, with each `*tuple` spread out.
    pub fn items(&mut self, items: impl IntoIterator<Item = &'a Expr<'a>>) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        for item in items {
            if let Form::Spread(tuple) = &item.form {
                let tuple = self.eval(tuple)?;
                found.extend(tuple.value.items().into_iter().map(|value| Found {
                    value,
                    origin: None,
                    ..tuple
                }));
            } else {
                found.push(self.eval(item)?);
            }
            ensure!(found.len() <= MAX_NODES, "this has more items than the limit of {MAX_NODES}");
        }
        Ok(found)
    }

    fn index(&mut self, head: &'a Expr<'a>, index: &'a Expr<'a>, span: Span) -> Result<Found> {
        let head = self.eval(head)?;
        let Form::Range(first, end) = &index.form else {
            let index = self.eval(index)?;
            let nature = matches!(head.value, Value::Tuple(_)).then_some(head.nature);
            let found = self.invoke("[]", self.library_of(&head), vec![head, index], span)?;
            return Ok(Found { nature: nature.unwrap_or(found.nature), ..found });
        };
        let items = match &head.value {
            Value::Tuple(_) | Value::List(_) => head.value.items(),
            other => {
                return Err(error!("only a tuple takes a range; for {}, use take", other.noun())
                    .at(index.span));
            }
        };
        let count = items.len() as i64;
        let mut bound = |bound: &'a Option<Box<Expr<'a>>>, default: i64| {
            let bound = bound.as_ref().map_or(Ok(default), |bound| self.eval_as::<i64>(bound))?;
            Ok::<_, Error>((if bound < 0 { bound + count } else { bound }).clamp(0, count) as usize)
        };
        let (first, end) = (bound(first, 0)?, bound(end, count)?);
        self.found(Value::tuple(items[first..end.max(first)].to_vec()), span)
    }
}

/// A value as a `T`, or an error at its span.
pub(super) fn read<T: FromValue>(found: &Found) -> Result<T> {
    let mismatch = || error!("expected {}, but this is {}", T::NOUN, found.value.noun());
    T::from_value(&found.value)
        .and_then(|read| read.ok_or_else(mismatch))
        .map_err(|error| error.at(found.span))
}
