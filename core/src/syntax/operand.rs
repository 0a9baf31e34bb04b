//! Literals, names and brackets, and the calls, members and templates that follow them.

use super::ast::{Argument, Expr, Form};
use super::expression::Stops;
use super::lexer::Kind;
use super::reader::{Evidence, Reader};
use crate::diagnostic::{Result, error};

/// Names after which `<` always opens a template, however it is spaced and even if it is never closed.
const TEMPLATES: &[&str] = &[
    "Int",
    "Shape",
    "Stride",
    "Step",
    "Coord",
    "Tile",
    "Layout",
    "Swizzle",
    "Sw",
    "ComposedLayout",
    "Copy_Atom",
    "MMA_Atom",
    "TiledMMA",
    "TiledCopy",
    "conditional_t",
    "conditional",
];
/// How many tokens the search for a template's `>` covers.
const TEMPLATE_TOKENS: usize = 400;

impl<'a> Reader<'a> {
    pub(super) fn primary(&mut self) -> Result<Expr<'a>> {
        let token = self.peek();
        let (start, text) = (token.span.start, self.spelled(&token));
        let form = match token.kind {
            Kind::Name => return self.named(),
            Kind::Number => return self.number(text),
            Kind::Mark(b'?') => return self.dynamic(),
            Kind::Mark(b'(') => {
                let (mut items, commas) = self.bracketed(")", Self::item)?;
                if commas || items.len() != 1 {
                    Form::Tuple(items)
                } else {
                    Form::Group(items.remove(0).into())
                }
            }
            Kind::Mark(b'[') => self.list_or_tile()?,
            Kind::Mark(b'*') => {
                self.bump();
                Form::Keep
            }
            Kind::Text => {
                self.bump();
                let quoted = text.trim_start_matches(['f', 'r']);
                Form::Text(quoted.trim_matches(quoted.chars().next().unwrap_or('"')))
            }
            Kind::Type => {
                self.bump();
                Form::Type(text)
            }
            Kind::Mark(b':') if self.marks_at(self.place.at, "::") => {
                self.advance(2);
                return self.named();
            }
            _ => return Err(self.expected("a value")),
        };
        self.node(start, form)
    }

    fn named(&mut self) -> Result<Expr<'a>> {
        while matches!(self.word(), "typename" | "const" | "unsigned")
            && self.ahead(1).kind == Kind::Name
        {
            self.bump();
        }
        if let Some(printed) = self.printed() {
            return printed;
        }
        let word = self.word();
        let is_digits = |text: &str| text.starts_with(|letter: char| letter.is_ascii_digit());
        // CuTe's static integers: `_4`, `_m1`, and `_-1` in print.
        let negative = match word.strip_prefix('_') {
            Some(digits) if is_digits(digits) && digits.parse::<u64>().is_ok() => {
                return self.number(digits);
            }
            Some("")
                if self.marks_at(self.place.at + 1, "-") && self.ahead(2).kind == Kind::Number =>
            {
                self.advance(2);
                self.spelled(&self.peek())
            }
            _ => {
                word.strip_prefix("_m").filter(|digits| digits.parse::<u64>().is_ok()).unwrap_or("")
            }
        };
        if !negative.is_empty() {
            let start = self.peek().span.start;
            let value = self.integer(negative)?;
            let scale = self.node(start, Form::Int(-value))?;
            return self.basis(scale, "");
        }
        if matches!(word, "auto" | "using" | "constexpr" | "lambda" | "for" | "if" | "else" | "def")
        {
            return Err(self.expected("a value"));
        }
        let (name, span) = self.name()?;
        if matches!(name, "fx" | "flydsl" | "cute" | "cutlass" | "rocdl") && self.sees(".") {
            self.mark(Evidence::Python);
        }
        self.node(span.start, Form::Name(name))
    }

    /// Takes the token at the cursor as the integer `text`.
    pub(super) fn integer(&mut self, text: &str) -> Result<i64> {
        let plain = text.replace(['_', '\''], "");
        let (digits, radix) = match plain.as_bytes() {
            [b'0', b'x' | b'X', _, ..] => (&plain[2..], 16),
            [b'0', b'b' | b'B', _, ..] => (&plain[2..], 2),
            [b'0', b'o', _, ..] => (&plain[2..], 8),
            [b'0', b'0'..=b'9', ..] => (&plain[1..], 8),
            _ => (&plain[..], 10),
        };
        let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']);
        let span = self.peek().span;
        let value = i64::from_str_radix(digits, radix).map_err(|fault| match fault.kind() {
            std::num::IntErrorKind::PosOverflow => {
                error!("this integer does not fit in 64 bits").at(span)
            }
            _ => error!("`{}` is not an integer", &text[..text.floor_char_boundary(40)]).at(span),
        })?;
        self.bump();
        Ok(value)
    }

    fn number(&mut self, text: &'a str) -> Result<Expr<'a>> {
        let start = self.peek().span.start;
        let (digits, axes) = text
            .split_at(text.find('E').filter(|_| !text.contains(['x', 'X'])).unwrap_or(text.len()));
        let value = self.integer(digits)?;
        let scale = self.node(start, Form::Int(value))?;
        self.basis(scale, axes)
    }

    /// `?`, `?{i64}`, `?{div=8}` or `?{i64 div=8}`.
    fn dynamic(&mut self) -> Result<Expr<'a>> {
        let start = self.bump().span.start;
        let (mut divisibility, mut wide) = (1, false);
        if self.eat("{") {
            wide = self.eat_word("i64");
            self.eat_word("i32");
            self.eat(",");
            if self.eat_word("div") {
                self.expect("=")?;
                self.eat("-");
                if self.peek().kind != Kind::Number {
                    return Err(self.expected("a divisor"));
                }
                divisibility = self.integer(self.spelled(&self.peek()))?;
            }
            self.expect("}")?;
        }
        let scale = self.node(start, Form::Dynamic { divisibility, wide })?;
        let axes =
            if self.peek().glued && self.word().starts_with('E') { self.name()?.0 } else { "" };
        self.basis(scale, axes)
    }

    /// `scale` along FlyDSL's `axes` (`E1E0`), or along CuTe's (`@0@1`) if they follow.
    fn basis(&mut self, scale: Expr<'a>, axes: &str) -> Result<Expr<'a>> {
        let mut path: Vec<&str> = axes.split('E').skip(1).collect();
        while self.sees("@") && self.ahead(1).kind == Kind::Number {
            path.push(self.spelled(&self.ahead(1)));
            self.advance(2);
        }
        if path.is_empty() {
            return Ok(scale);
        } else if axes.is_empty() {
            path.reverse();
        }
        let path = path.into_iter().map(str::parse).collect::<Result<_, _>>();
        let path = path
            .map_err(|_| error!("a basis stride is written like `2E1` or `2@1`").at(scale.span))?;
        self.node(scale.span.start, Form::Basis(scale.into(), path))
    }

    /// Items from the bracket at the cursor to `close`, and whether there was a comma.
    fn bracketed<T>(
        &mut self,
        close: &str,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        self.open.push(self.peek().span);
        self.bump();
        self.rest_of_brackets(Vec::new(), close, item)
    }

    fn rest_of_brackets<T>(
        &mut self,
        mut items: Vec<T>,
        close: &str,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let mut commas = false;
        while !self.eat(close) {
            if !items.is_empty() {
                if !self.eat(",") {
                    return Err(self.expected(&format!("`,` or `{close}`")));
                }
                commas = true;
                if self.eat(close) {
                    break;
                }
            }
            items.push(item(self)?);
        }
        self.open.pop();
        Ok((items, commas))
    }

    fn item(&mut self) -> Result<Expr<'a>> {
        self.item_before(Stops::default())
    }

    fn item_before(&mut self, stops: Stops) -> Result<Expr<'a>> {
        if self.sees("*") && matches!(self.ahead(1).kind, Kind::Name | Kind::Mark(b'(' | b'[')) {
            let start = self.bump().span.start;
            let items = self.expression(stops)?;
            return self.node(start, Form::Spread(items.into()));
        }
        self.expression(stops)
    }

    fn argument(&mut self) -> Result<Argument<'a>> {
        let mut keyword = None;
        if self.peek().kind == Kind::Name && self.assigns_at(self.place.at + 1) {
            keyword = Some(self.name()?);
            self.bump();
        }
        Ok(Argument { keyword, value: self.item()? })
    }

    fn template_argument(&mut self) -> Result<Expr<'a>> {
        let argument = self.expression(Stops { angle: true, ..Stops::default() })?;
        while self.eat_word("const") || self.eat("*") || self.eat("&") {}
        Ok(argument)
    }

    fn index(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span.start;
        let bound =
            |reader: &mut Self| match reader.sees(":") || reader.sees(",") || reader.sees("]") {
                true => Ok(None),
                false => reader
                    .expression(Stops { colon: true, ..Stops::default() })
                    .map(Box::new)
                    .map(Some),
            };
        let first = bound(self)?;
        if !self.eat(":") {
            return first.map(|index| *index).ok_or_else(|| self.expected("an index"));
        }
        let form = match (first, bound(self)?) {
            (None, None) => Form::Keep,
            (first, last) => Form::Range(first, last),
        };
        self.node(start, form)
    }

    /// `[4]` and `[a, b]` are lists; `[a|b]`, `[4:1]` and `[*]` are tiles.
    fn list_or_tile(&mut self) -> Result<Form<'a>> {
        if self.marks_at(self.place.at + 1, "]") {
            self.advance(2);
            return Ok(Form::List(Vec::new()));
        }
        let bar = Stops { bar: true, ..Stops::default() };
        self.open.push(self.peek().span);
        self.bump();
        let first = self.item_before(bar)?;
        let is_mode =
            matches!(first.form, Form::Layout(..) | Form::Keep | Form::Tile(_) | Form::Compose(_));
        let form = if self.eat_word("for") {
            let (name, _) = self.name()?;
            if !self.eat_word("in") {
                return Err(self.expected("`in`"));
            }
            Form::Each { item: first.into(), name, items: self.item()?.into() }
        } else if self.sees("|") || (is_mode && self.sees("]")) {
            let mut modes = vec![first];
            while self.eat("|") {
                modes.push(self.expression(bar)?);
            }
            Form::Tile(modes)
        } else {
            return Ok(Form::List(self.rest_of_brackets(vec![first], "]", Self::item)?.0));
        };
        self.expect("]")?;
        self.open.pop();
        Ok(form)
    }

    pub(super) fn postfix(&mut self, mut head: Expr<'a>) -> Result<Expr<'a>> {
        loop {
            let (start, at) = (head.span.start, self.place.at);
            let form = match self.peek().kind {
                // A chain of methods may go on in the next line.
                Kind::Mark(b'.') if self.ahead(1).kind == Kind::Name || self.goes_on() => {
                    self.member(head, 1)?
                }
                _ if !self.goes_on() => return Ok(head),
                Kind::Mark(b':') if self.marks_at(at, "::") && self.ahead(2).kind == Kind::Name => {
                    self.mark(Evidence::Cpp);
                    self.member(head, 2)?
                }
                Kind::Mark(b'-') if self.marks_at(at, "->") => self.member(head, 2)?,
                Kind::Mark(b'(') => Form::Call(head.into(), self.bracketed(")", Self::argument)?.0),
                Kind::Mark(b'{') if self.marks_at(at + 1, "}") => {
                    self.mark(Evidence::Cpp);
                    self.advance(2);
                    head.span.end = self.end;
                    continue;
                }
                Kind::Mark(b'{') if self.peek().glued => {
                    self.mark(Evidence::Cpp);
                    Form::Call(head.into(), self.bracketed("}", Self::argument)?.0)
                }
                Kind::Mark(b'[') => {
                    let inside = self.peek().span.start;
                    let (mut indices, commas) = self.bracketed("]", Self::index)?;
                    let index = match indices.len() {
                        1 if !commas => indices.remove(0),
                        _ => self.node(inside, Form::Tuple(indices))?,
                    };
                    Form::Index(head.into(), index.into())
                }
                Kind::Mark(b'<') if self.opens_template(at) => self.template(head)?,
                // `Sw<3,4,3>_smem_ptr[16b](0x..)`
                Kind::Name if self.peek().glued && matches!(head.form, Form::Template(..)) => {
                    match self.printed() {
                        Some(pointer) => Form::Compose(vec![head, pointer?]),
                        None => return Ok(head),
                    }
                }
                _ => return Ok(head),
            };
            head = self.node(start, form)?;
        }
    }

    fn template(&mut self, head: Expr<'a>) -> Result<Form<'a>> {
        Ok(Form::Template(head.into(), self.bracketed(">", Self::template_argument)?.0))
    }

    /// The rest of `raw_ptr(0x..: f16, gmem)`, from after the colon.
    pub(super) fn pointer_fields(&mut self) -> Result<Vec<Expr<'a>>> {
        Ok(self.rest_of_brackets(Vec::new(), ")", Self::item)?.0)
    }

    fn member(&mut self, head: Expr<'a>, marks: usize) -> Result<Form<'a>> {
        self.advance(marks);
        if self.ahead(1).kind == Kind::Name {
            self.eat_word("template");
        }
        if !self.goes_on() {
            return Err(self.expected("a name"));
        }
        let (name, span) = self.name()?;
        Ok(Form::Member(head.into(), name, span))
    }

    /// Whether the `<` at `index` follows a name and is not spaced like a comparison.
    fn may_open_template(&self, index: usize) -> bool {
        let tight = self.token(index).glued
            || self.token(index + 1).glued
            || self.name_at(index - 1) == "template";
        let operator = self.marks_at(index, "<<") || self.marks_at(index, "<=");
        self.token(index - 1).kind == Kind::Name
            && !operator
            && (tight || TEMPLATES.contains(&self.name_at(index - 1)))
    }

    fn opens_template(&self, index: usize) -> bool {
        self.may_open_template(index)
            && (TEMPLATES.contains(&self.name_at(index - 1))
                || self.after_template(index).is_some())
    }

    /// The token after the `>` that closes the `<` at `index`.
    pub(super) fn after_template(&self, index: usize) -> Option<usize> {
        let (mut angles, mut brackets) = (1_usize, 0_usize);
        for at in index + 1..index + TEMPLATE_TOKENS {
            let token = self.token(at);
            let breaks = token.indent.is_some()
                && brackets == 0
                && !matches!(token.kind, Kind::Mark(b'>' | b','));
            match token.kind {
                Kind::End | Kind::Mark(b';') => break,
                _ if breaks && !matches!(self.token(at - 1).kind, Kind::Mark(b',' | b'<')) => break,
                Kind::Mark(b'(' | b'[' | b'{') => brackets += 1,
                Kind::Mark(b')' | b']' | b'}') => brackets = brackets.checked_sub(1)?,
                _ if brackets > 0 => {}
                Kind::Name if matches!(self.name_at(at), "and" | "or" | "if" | "else") => break,
                Kind::Mark(b'&') if angles == 1 && self.marks_at(at, "&&") => break,
                Kind::Mark(b'<') if self.may_open_template(at) => angles += 1,
                Kind::Mark(b'>') if angles == 1 => return Some(at + 1),
                Kind::Mark(b'>') => angles -= 1,
                _ => {}
            }
        }
        None
    }
}
