//! Statements: Python's assignments, C++'s declarations, and the labelled lines of a printout.

use super::ast::{Argument, Expr, Form, Pattern};
use super::expression::Stops;
use super::lexer::Kind;
use super::reader::{Evidence, Reader};
use crate::algebra::Element;
use crate::diagnostic::{Result, Span, error};

const SPECIFIERS: &[&str] = &[
    "static",
    "constexpr",
    "const",
    "inline",
    "extern",
    "volatile",
    "typename",
    "unsigned",
    "signed",
    "__shared__",
    "__device__",
    "__constant__",
    "__restrict__",
    "CUTE_STATIC",
    "CUTE_INLINE_CONSTANT",
];
const CONTROL: &[&str] = &["if", "elif", "else", "for", "while", "with", "switch", "do", "try"];
const ASSIGNMENTS: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];

impl<'a> Reader<'a> {
    /// One statement with its `;`. What it binds goes into `targets` even if the rest is unreadable.
    pub(super) fn statement(&mut self, targets: &mut Vec<Pattern>) -> Result<Expr<'a>> {
        let (first, word) = (self.peek(), self.word());
        let value = if std::mem::take(&mut self.place.declaring) {
            self.marked = true;
            self.declarator(None, targets)?
        } else if first.kind == Kind::Define {
            self.bump();
            targets.push(Pattern::Name(self.name()?.0.into()));
            self.place.evidence = Evidence::Cpp;
            self.value()?
        } else if CONTROL.contains(&word) {
            let error = error!(
                "`{word}` is not followed here: the statements under it are read once, as they stand"
            );
            return Err(error.at(first.span));
        } else if word == "using" {
            self.mark(Evidence::Cpp);
            self.bump();
            targets.push(Pattern::Name(self.name()?.0.into()));
            self.expect("=")?;
            self.value()?
        } else if word == "typedef" {
            self.mark(Evidence::Cpp);
            self.bump();
            let value = self.value()?;
            targets.push(Pattern::Name(self.name()?.0.into()));
            value
        } else if word == "return" {
            self.bump();
            self.after_operator(Self::values)?
        } else if word == "assert" {
            self.assertion()?
        } else if word == "cout" || (word == "std" && self.name_at(self.place.at + 3) == "cout") {
            self.stream()?
        } else if let Some((type_at, name_at)) = self.declaration(self.place.at) {
            self.mark(Evidence::Cpp);
            self.declarator(Some((type_at, name_at)), targets)?
        } else {
            self.assignment(targets)?
        };
        if matches!(value.form, Form::Compose(_) | Form::Layout(..)) && self.eat(":") {
            self.skip_data();
        } else if self.eat(";") {
            if !self.goes_on() && !self.marked && self.place.evidence == Evidence::Python {
                self.place.evidence = Evidence::Semicolon;
            }
        } else if self.goes_on() && !self.place.declaring && !self.sees("}") {
            return Err(self.expected("the end of the statement"));
        }
        Ok(value)
    }

    fn value(&mut self) -> Result<Expr<'a>> {
        self.after_operator(|reader| reader.expression(Stops::default()))
    }

    /// `a` or `a, b`. A comma at the very end is left over from a paste, and makes no tuple.
    fn values(&mut self) -> Result<Expr<'a>> {
        let mut items = vec![self.expression(Stops::default())?];
        let mut unpacks = false;
        while self.eat(",") {
            unpacks = self.sees("=");
            if self.goes_on() && !unpacks && !self.sees(";") {
                items.push(self.expression(Stops::default())?);
            }
        }
        if items.len() == 1 && !unpacks {
            Ok(items.remove(0))
        } else {
            self.node(items[0].span.start, Form::Tuple(items))
        }
    }

    fn assignment(&mut self, targets: &mut Vec<Pattern>) -> Result<Expr<'a>> {
        if let Some((name, value_at)) = self.label() {
            targets.push(Pattern::Name(name));
            self.advance(value_at - self.place.at);
            return self.after_operator(Self::values);
        }
        let mut value = self.values()?;
        let at = self.place.at;
        let compound = match self.peek().kind {
            Kind::Slashes => Some(&"//"),
            _ => ASSIGNMENTS
                .iter()
                .find(|marks| self.sees(marks) && self.marks_at(at + marks.len(), "=")),
        };
        if let Some(operator) = compound {
            targets.push(pattern(&value)?);
            let span = self.peek().span;
            self.advance(if *operator == "//" { 2 } else { operator.len() + 1 });
            let right = self.value()?;
            return self
                .node(value.span.start, Form::Binary(operator, span, value.into(), right.into()));
        }
        while self.eat("=") {
            targets.push(pattern(&value)?);
            value = self.after_operator(Self::values)?;
        }
        Ok(value)
    }

    /// The name and the start of the value in `a: int = 4` or in a printed `tile A : (4,8):(1,4)`.
    fn label(&self) -> Option<(String, usize)> {
        let start = self.place.at;
        let line = self.tokens[start + 1..].iter().take_while(|token| token.indent.is_none());
        let words = line
            .clone()
            .take_while(|token| matches!(token.kind, Kind::Name | Kind::Mark(b'.')))
            .count();
        let colon = start + 1 + words;
        if self.peek().kind != Kind::Name
            || !self.marks_at(colon, ":")
            || self.marks_at(colon, "::")
        {
            return None;
        }
        let name =
            self.text[self.peek().span.start..self.token(colon).span.start].split_whitespace();
        let name = name.collect::<Vec<_>>().join("_");
        // No expression starts with two names side by side.
        let is_phrase = words == 1 && !matches!(self.name_at(start), "not" | "lambda" | "case");
        let (mut depth, mut printed) = (0, is_phrase || self.title_at(colon + 1).is_some());
        for (at, token) in (start + 1..).zip(line).skip(words + 1) {
            match token.kind {
                Kind::Mark(b'(' | b'[' | b'{') => depth += 1,
                Kind::Mark(b')' | b']' | b'}') => depth -= 1,
                Kind::Mark(b'=')
                    if depth == 0 && self.assigns_at(at) && !self.assigns_at(at - 1) =>
                {
                    return Some((name, at + 1));
                }
                Kind::Mark(b':') | Kind::Type if depth == 0 => {
                    printed |= !self.token(colon + 1).glued
                }
                Kind::Mark(b';') | Kind::Slashes => break,
                _ => {}
            }
        }
        printed.then_some((name, colon + 1))
    }

    /// Where the type and the name of a C++ declaration start, if one is at token `start`.
    pub(super) fn declaration(&self, start: usize) -> Option<(usize, usize)> {
        let mut at = start;
        loop {
            at = match self.name_at(at) {
                "alignas" | "__align__" => self.after_brackets(at + 1)?,
                "" if self.marks_at(at, "[[") => self.after_brackets(at)?,
                // `unsigned n` has no other type.
                "unsigned" if self.token(at + 2).kind != Kind::Name => break,
                word if SPECIFIERS.contains(&word)
                    || (word == "long" && self.token(at + 2).kind == Kind::Name) =>
                {
                    at + 1
                }
                _ => break,
            };
        }
        let specified = at > start + usize::from(self.name_at(start) == "typename");
        let (type_at, sure) = (at, specified || self.name_at(at) == "auto");
        loop {
            at = match self.name_at(at) {
                "" | "not" => return None,
                "decltype" => self.after_brackets(at + 1)?,
                _ if self.marks_at(at + 1, "<") => self.after_template(at + 1)?,
                _ => at + 1,
            };
            if !self.marks_at(at, "::") {
                break;
            }
            at += 2;
        }
        let after_type = at;
        while SPECIFIERS.contains(&self.name_at(at))
            || matches!(self.token(at).kind, Kind::Mark(b'*' | b'&'))
        {
            at += 1;
        }
        let named = self.token(at).kind == Kind::Name && self.token(at).indent.is_none();
        let named = named && !matches!(self.name_at(at), "o" | "if" | "and" | "or" | "is");
        // `Sw<3,4,3>_smem_ptr[16b](..)` is a printed pointer.
        let named = named && !(self.token(at).glued && self.name_at(at).starts_with('_'));
        let follows =
            matches!(self.token(at + 1).kind, Kind::Mark(b';' | b',' | b'(' | b'{' | b'['));
        // `a * b;` is a product, unless a known type, a specifier or the spacing says otherwise.
        let points = at > after_type
            && matches!(self.token(at + 1).kind, Kind::Mark(b';' | b',' | b')'))
            && self.is_pointer(type_at, at)
            && (at > after_type + 1
                || start != self.place.at
                || self.is_element(after_type - 1)
                || (self.token(after_type).glued && !self.token(at).glued));
        let declares =
            named && (self.assigns_at(at + 1) || (follows && at == after_type) || points);
        (sure || declares).then_some((type_at, at))
    }

    fn is_element(&self, index: usize) -> bool {
        Element::from_name(self.name_at(index)).is_some()
    }

    /// One name of a declaration with its value. Without an initialiser, the value is the type's.
    fn declarator(
        &mut self,
        places: Option<(usize, usize)>,
        targets: &mut Vec<Pattern>,
    ) -> Result<Expr<'a>> {
        let shared = places.is_some_and(|(_, name)| {
            (self.place.at..name).any(|at| self.name_at(at) == "__shared__")
        });
        if let Some((_, name_at)) = places {
            self.place.at = name_at - 1;
            self.bump();
        }
        let target = match self.peek().kind {
            Kind::Mark(b'[') if self.goes_on() => self.primary()?,
            Kind::Name if self.goes_on() || places.is_none() => {
                let (name, span) = self.name()?;
                self.node(span.start, Form::Name(name))?
            }
            _ => return Err(self.expected("a name")),
        };
        targets.push(pattern(&target)?);
        let start = target.span.start;
        let pointee = places
            .filter(|&(type_at, name_at)| self.is_pointer(type_at, name_at))
            .map(|places| places.0);
        let is_null =
            self.sees("=") && matches!(self.spelled(&self.ahead(1)), "nullptr" | "NULL" | "0");
        let value = if let Some(type_at) =
            pointee.filter(|_| is_null || self.sees(";") || self.sees(","))
        {
            self.advance(if is_null { 2 } else { 0 });
            let pointer = self.fresh_pointer(type_at, target.last_name().unwrap_or_default())?;
            // `float *a, *b;`
            while self.sees(",")
                && self.marks_at(self.place.at + 1, "*")
                && self.ahead(2).kind == Kind::Name
            {
                self.parameters.insert(0, (type_at, self.place.at + 2));
                self.advance(3);
            }
            pointer
        } else if self.marks_at(self.place.at, "=") {
            self.bump();
            let value = self.value()?;
            match pointee.filter(|&type_at| self.is_element(type_at)) {
                Some(type_at) => self.cast(start, type_at, value)?,
                None => value,
            }
        } else {
            let is_array = self.sees("[");
            let given = self.postfix(target.clone())?;
            let type_name = places.map_or("auto", |(type_at, _)| self.name_at(type_at));
            let is_number =
                matches!(type_name, "auto" | "int" | "unsigned" | "long" | "size_t" | "bool")
                    || (type_name.contains("int") && type_name.ends_with("_t"));
            match (given.form, places) {
                (_, Some((type_at, _))) if is_array => {
                    let element = self.type_at(type_at)?;
                    let maker =
                        self.node(start, Form::Name(if shared { "smem_ptr" } else { "rmem_ptr" }))?;
                    self.node(start, Form::Template(maker.into(), vec![element]))?
                }
                (Form::Call(_, mut arguments), _) if is_number && arguments.len() == 1 => {
                    arguments.remove(0).value
                }
                (Form::Call(_, arguments), Some((type_at, _))) if !is_number => {
                    let head = self.type_at(type_at)?;
                    self.node(head.span.start, Form::Call(head.into(), arguments))?
                }
                (_, Some((type_at, _))) if !is_number => self.type_at(type_at)?,
                _ => return Err(error!("this declaration gives no value").at(target.span)),
            }
        };
        self.place.declaring =
            self.eat(",") && self.peek().kind == Kind::Name && self.assigns_at(self.place.at + 1);
        Ok(value)
    }

    /// The type that starts at an earlier token.
    pub(super) fn type_at(&mut self, index: usize) -> Result<Expr<'a>> {
        let (resume, end) = (std::mem::replace(&mut self.place.at, index), self.end);
        let named = self.primary().and_then(|head| self.postfix(head));
        (self.place.at, self.end) = (resume, end);
        named
    }

    /// `assert condition, "message"`, read as C++'s call.
    fn assertion(&mut self) -> Result<Expr<'a>> {
        let start = self.bump().span.start;
        let head = self.node(start, Form::Name("static_assert"))?;
        let value = self.value()?;
        if self.eat(",") {
            self.value()?;
        }
        self.node(start, Form::Call(head.into(), vec![Argument { keyword: None, value }]))
    }

    /// `std::cout << "label" << a << std::endl`, read as `print("label", a)`.
    fn stream(&mut self) -> Result<Expr<'a>> {
        self.mark(Evidence::Cpp);
        let mut stream = self.expression(Stops::default())?;
        let (start, mut arguments) = (stream.span.start, Vec::new());
        while let Form::Binary("<<", _, left, value) = stream.form {
            if value.last_name() != Some("endl") {
                arguments.insert(0, Argument { keyword: None, value: *value });
            }
            stream = *left;
        }
        let head =
            Expr { form: Form::Name("print"), span: Span::new(start, stream.span.end), height: 1 };
        self.node(start, Form::Call(head.into(), arguments))
    }
}

fn pattern(target: &Expr) -> Result<Pattern> {
    match &target.form {
        Form::Tuple(parts) | Form::List(parts) => {
            Ok(Pattern::Tuple(parts.iter().map(pattern).collect::<Result<_>>()?, target.span))
        }
        Form::Group(inner) => pattern(inner),
        _ => match target.path() {
            Some(path) => Ok(Pattern::Name(path.join("."))),
            None => {
                Err(error!("only a name, or a tuple of names, can be assigned to").at(target.span))
            }
        },
    }
}
