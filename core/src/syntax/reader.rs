//! The cursor over tokens that the statement and expression rules share, and recovery from errors.

use super::ast::{Expr, Form, Language, Owner, Statement};
use super::content::defines_attribute;
use super::lexer::{Kind, Token, lex, line_length};
use crate::diagnostic::{Error, Result, Span, error};

/// How deeply an expression may nest, counting brackets, calls and chained operators.
pub const MAX_NESTING: usize = 100;
/// How many lines the search for a bad statement's closing bracket covers.
const RECOVERY_LINES: usize = 200;

/// The evidence for a statement's language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    Python,
    /// Only a closing `;` says C++.
    Semicolon,
    Cpp,
}

/// What a statement inherits from those before it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub at: usize,
    pub evidence: Evidence,
    /// Within `int a = 1, b = 2;`, after a comma.
    pub declaring: bool,
}

/// Reads a cleaned script one statement at a time. A bad statement fails alone.
pub struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token>,
    pub(super) comments: Vec<Span>,
    pub(super) place: Place,
    pub(super) start: Place,
    /// Whether the statement itself, not one before it, shows its language.
    pub(super) marked: bool,
    /// The end of the last token taken.
    pub(super) end: usize,
    /// The brackets open now.
    pub(super) open: Vec<Span>,
    pub(super) depth: usize,
    /// The last `//` of this statement that was taken as a division.
    pub(super) division: Option<usize>,
    pub(super) notes: Vec<String>,
    /// `import a.b as c`, as `(c, a, b)`.
    pub(super) aliases: Vec<(&'a str, Vec<&'a str>)>,
    /// The structs and namespaces around the cursor, innermost last.
    pub(super) owners: Vec<Owner<'a>>,
    /// The parameters yet to be read, last first: where each starts, and where its name is.
    pub(super) parameters: Vec<(usize, usize)>,
    /// Where to go on after them.
    resume: Option<usize>,
}

impl<'a> Iterator for Reader<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        loop {
            if let Some((start, name_at)) = self.parameters.pop() {
                self.resume.get_or_insert(self.place.at);
                self.place.at = start;
                self.start = self.place;
                let mut targets = Vec::new();
                let value = self.parameter(name_at, &mut targets);
                return Some(Statement { is_parameter: true, ..self.finished(targets, value) });
            }
            self.place.at = self.resume.take().unwrap_or(self.place.at);
            let here = self.peek().span.start;
            self.owners.retain(|owner| owner.end > here);
            if self.place.declaring || !self.pass_over() {
                break;
            }
        }
        self.start = self.place;
        (self.peek().kind != Kind::End).then(|| self.read())
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        let (tokens, comments) = lex(text, false);
        let place = Place { at: 0, evidence: Evidence::Python, declaring: false };
        let (open, notes, aliases) = (Vec::new(), Vec::new(), Vec::new());
        let (marked, end, depth, division) = (false, 0, 0, None);
        Self {
            text,
            tokens,
            comments,
            place,
            start: place,
            marked,
            end,
            open,
            depth,
            division,
            notes,
            aliases,
            owners: Vec::new(),
            parameters: Vec::new(),
            resume: None,
        }
    }

    /// Reads the last statement again, now that the `//` at `offset` is known to start a comment.
    pub fn reread(&mut self, offset: usize) -> Statement<'a> {
        self.make_remark(offset);
        self.read()
    }

    /// The names, strings and types of the last statement.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        let tokens = self.tokens[self.start.at..self.place.at].iter();
        tokens
            .filter(|token| matches!(token.kind, Kind::Name | Kind::Text | Kind::Type))
            .map(|token| self.spelled(token))
    }

    /// The lines that define Triton's attributes, such as `#blocked = #ttg.blocked<..>`.
    pub fn attributes(&self) -> String {
        let lines = self.comments.iter().map(|comment| &self.text[comment.range()]);
        lines.filter(|line| defines_attribute(line)).flat_map(|line| [line, "\n"]).collect()
    }

    /// What the module names imported so far stand for.
    pub fn aliases(&self) -> &[(&'a str, Vec<&'a str>)] {
        &self.aliases
    }

    fn make_remark(&mut self, offset: usize) {
        let index = self.tokens.partition_point(|token| token.span.start < offset);
        self.tokens[index].kind = Kind::Remark;
    }

    fn read(&mut self) -> Statement<'a> {
        let mut targets = Vec::new();
        let mut value = self.attempt(&mut targets);
        // A divisor that is not merely unfinished, but unreadable, was a comment.
        let unreadable = value.is_err() && self.peek().indent.is_none();
        if let Some(offset) = self.division.filter(|_| unreadable) {
            self.make_remark(offset);
            value = self.attempt(&mut targets);
        }
        let value = value.map_err(|error| self.recover(error));
        self.finished(targets, value)
    }

    fn finished(&mut self, targets: Vec<super::Pattern>, value: Result<Expr<'a>>) -> Statement<'a> {
        let (first, owner) = (self.tokens[self.start.at], self.owners.last().copied());
        let language =
            if self.place.evidence == Evidence::Python { Language::Python } else { Language::Cpp };
        let (span, notes) =
            (Span::new(first.span.start, self.end), std::mem::take(&mut self.notes));
        Statement {
            span,
            line: first.line,
            language,
            targets,
            value,
            notes,
            owner,
            is_parameter: false,
        }
    }

    fn attempt(&mut self, targets: &mut Vec<super::Pattern>) -> Result<Expr<'a>> {
        (self.place, self.marked, self.depth, self.division) = (self.start, false, 0, None);
        self.open.clear();
        self.notes.clear();
        targets.clear();
        self.statement(targets)
    }

    /// Moves past the statement that `error` spoils, and blames an open bracket if that is the cause.
    fn recover(&mut self, error: Error) -> Error {
        let stopped = self.place.at;
        let end = self
            .end_of_statement(true)
            .or_else(|| self.end_of_statement(false))
            .unwrap_or(self.start.at + 1);
        (self.place.at, self.place.declaring) = (end, false);
        self.end = self.tokens[end - 1].span.end;
        match self.open.iter().rfind(|bracket| bracket.start < self.end) {
            Some(&bracket) if stopped >= end => {
                error!("this `{}` is never closed", &self.text[bracket.range()]).at(bracket)
            }
            _ if stopped > end => {
                error!("this statement is unfinished").at(self.tokens[end - 1].span)
            }
            _ => error,
        }
    }

    /// Where the statement ends: where its brackets close if `balanced`, else where its indented lines do.
    fn end_of_statement(&self, balanced: bool) -> Option<usize> {
        let first = self.tokens[self.start.at];
        let indent = first.indent.unwrap_or(usize::MAX);
        let mut depth = 0_usize;
        for (index, pair) in self.tokens.windows(2).enumerate().skip(self.start.at) {
            let (token, next) = (pair[0], pair[1]);
            match token.kind {
                Kind::Mark(b'{')
                    if depth == 0
                        && !token.glued
                        && !self.marks_at(index.saturating_sub(1), "=") =>
                {
                    return Some(index + 1);
                }
                Kind::Mark(b';') if depth == 0 => return Some(index + 1),
                Kind::Mark(b'(' | b'[' | b'{') => depth += 1,
                Kind::Mark(b')' | b']' | b'}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            let Some(next_indent) = next.indent else { continue };
            let leads_on =
                matches!(token.kind, Kind::Mark(b',' | b'(' | b'[' | b'{' | b'<' | b'='));
            let closes = matches!(next.kind, Kind::Mark(b')' | b']' | b'>'));
            let goes_on = match depth {
                0 => leads_on && next_indent > indent,
                _ if balanced => {
                    (leads_on || closes || next_indent > indent)
                        && next.line < first.line + RECOVERY_LINES
                }
                _ => closes || next_indent > indent,
            };
            if !goes_on || next.kind == Kind::End {
                return (depth == 0 || !balanced).then_some(index + 1);
            }
        }
        None
    }

    pub(super) fn spelled(&self, token: &Token) -> &'a str {
        &self.text[token.span.range()]
    }

    pub(super) fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> Token {
        self.tokens[self.place.at]
    }

    pub(super) fn ahead(&self, count: usize) -> Token {
        self.token(self.place.at + count)
    }

    /// The name at token `index`, or "".
    pub(super) fn name_at(&self, index: usize) -> &'a str {
        let token = self.token(index);
        if token.kind == Kind::Name { self.spelled(&token) } else { "" }
    }

    pub(super) fn word(&self) -> &'a str {
        self.name_at(self.place.at)
    }

    /// Whether the characters of `marks` stand side by side from token `index`.
    pub(super) fn marks_at(&self, index: usize, marks: &str) -> bool {
        marks.bytes().enumerate().all(|(count, byte)| {
            let token = self.token(index + count);
            token.kind == Kind::Mark(byte) && (count == 0 || token.glued)
        })
    }

    pub(super) fn assigns_at(&self, index: usize) -> bool {
        self.marks_at(index, "=") && !self.marks_at(index, "==")
    }

    /// Whether the next token belongs to this statement, as far as line breaks tell.
    pub(super) fn goes_on(&self) -> bool {
        let next = self.peek();
        next.kind != Kind::End && (next.indent.is_none() || !self.open.is_empty())
    }

    pub(super) fn sees(&self, marks: &str) -> bool {
        self.goes_on() && self.marks_at(self.place.at, marks)
    }

    pub(super) fn bump(&mut self) -> Token {
        let token = self.peek();
        if token.kind != Kind::End {
            self.place.at += 1;
            self.end = token.span.end;
        }
        if self.peek().kind == Kind::Remark {
            self.skip_remark();
        }
        token
    }

    pub(super) fn advance(&mut self, count: usize) {
        for _ in 0..count {
            self.bump();
        }
    }

    /// Takes the `//` at the cursor and the rest of its line as a comment.
    pub(super) fn skip_remark(&mut self) {
        let (slashes, divisor, after) = (self.peek(), self.ahead(1), self.ahead(2));
        let digits = self.spelled(&divisor);
        if after.indent.is_some() && digits.parse::<i64>().is_ok() {
            self.notes.push(format!(
                "`// {digits}` is a comment here: `//` divides only integers, and not in a C++ statement"
            ));
        }
        let start = slashes.span.start;
        self.comments.push(Span::new(start, start + line_length(&self.text[start..])));
        while self.peek().line == slashes.line {
            self.place.at += 1;
        }
    }

    pub(super) fn eat(&mut self, marks: &str) -> bool {
        let seen = self.sees(marks);
        if seen {
            self.advance(marks.len());
        }
        seen
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let seen = self.goes_on() && self.word() == word;
        if seen {
            self.bump();
        }
        seen
    }

    pub(super) fn expect(&mut self, marks: &str) -> Result<()> {
        if self.eat(marks) { Ok(()) } else { Err(self.expected(&format!("`{marks}`"))) }
    }

    pub(super) fn name(&mut self) -> Result<(&'a str, Span)> {
        match self.word() {
            "" => Err(self.expected("a name")),
            name => Ok((name, self.bump().span)),
        }
    }

    pub(super) fn expected(&self, wanted: &str) -> Error {
        let token = self.peek();
        if !self.goes_on() && self.place.at > self.start.at {
            let last = self.tokens[self.place.at - 1];
            return error!("expected {wanted} after `{}`", self.excerpt(&last)).at(last.span);
        }
        let found = self.excerpt(&token);
        let error = match (token.kind, found.chars().next()) {
            (Kind::Open, Some('!' | 't' | 'A'..='Z')) => error!("this type's `<` is never closed"),
            (Kind::Open, Some('/')) => error!("this comment is never closed"),
            (Kind::Open, _) => error!("this string is never closed"),
            (Kind::Stray, Some(letter)) => {
                error!("cannot read the character U+{:04X} {letter:?}", u32::from(letter))
            }
            _ => error!("expected {wanted}, found `{found}`"),
        };
        error.at(token.span)
    }

    fn excerpt(&self, token: &Token) -> &'a str {
        let text = self.spelled(token);
        &text[..text.floor_char_boundary(40)]
    }

    pub(super) fn mark(&mut self, evidence: Evidence) {
        (self.place.evidence, self.marked) = (evidence, true);
    }

    pub(super) fn marked_cpp(&self) -> bool {
        self.marked && self.place.evidence == Evidence::Cpp
    }

    /// A node that reaches from `start` to the last token taken.
    pub(super) fn node(&self, start: usize, form: Form<'a>) -> Result<Expr<'a>> {
        let (mut height, span) = (1, Span::new(start, self.end));
        form.for_each_child(&mut |child| height = height.max(child.height + 1));
        if height > MAX_NESTING { Err(too_deep(span)) } else { Ok(Expr { form, span, height }) }
    }

    /// The token after the bracket that closes the one at `index`, if that comes soon enough.
    pub(super) fn after_brackets(&self, index: usize) -> Option<usize> {
        let last_line = self.token(index).line + RECOVERY_LINES;
        let mut depth = 0_usize;
        for (index, token) in self.tokens.iter().enumerate().skip(index).take(RECOVERY_LINES * 20) {
            match token.kind {
                _ if token.line > last_line => break,
                Kind::Mark(b'(' | b'[' | b'{') => depth += 1,
                Kind::Mark(b')' | b']' | b'}') if depth <= 1 => return Some(index + 1),
                Kind::Mark(b')' | b']' | b'}') => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

pub(super) fn too_deep(span: Span) -> Error {
    error!("this expression nests more than {MAX_NESTING} deep; name a part of it").at(span)
}
