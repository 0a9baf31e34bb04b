//! One op of a module, and the parts of it that dialects share.

use std::ops::Range;

use smallvec::SmallVec;

use super::attribute::Attribute;
use super::lexer::{Kind, Token};
use super::reader::{Module, Node};
use crate::diagnostic::{Error, Result, Span, error};

#[derive(Clone, Copy)]
pub struct Operation<'m> {
    pub module: &'m Module<'m>,
    pub(super) index: usize,
}

#[derive(Clone)]
pub(super) struct Children<'m> {
    pub module: &'m Module<'m>,
    pub nodes: Range<usize>,
}

impl<'m> Iterator for Children<'m> {
    type Item = Operation<'m>;

    fn next(&mut self) -> Option<Operation<'m>> {
        let op = Operation { module: self.module, index: self.nodes.next()? };
        self.nodes.start = op.node().end;
        Some(op)
    }
}

/// The types after an op's `:`. Without `->` or `to`, all count as results.
#[derive(Default)]
pub struct Signature {
    pub operands: SmallVec<[Token; 4]>,
    pub results: SmallVec<[Token; 4]>,
}

impl Signature {
    /// The operands' types, then the results'.
    pub fn all(&self) -> impl Iterator<Item = Token> + use<> {
        self.operands.clone().into_iter().chain(self.results.clone())
    }
}

impl<'m> Operation<'m> {
    fn node(self) -> &'m Node {
        &self.module.nodes[self.index]
    }

    fn all_tokens(self) -> &'m [Token] {
        &self.module.tokens[self.node().tokens.clone()]
    }

    pub fn line(self) -> usize {
        self.node().line
    }

    /// The op up to its first region.
    pub fn span(self) -> Span {
        self.node().span
    }

    pub fn text(self, token: Token) -> &'m str {
        &self.module.text[token.span().range()]
    }

    /// Such as `fly.slice`, without the generic form's quotes. A block's label counts as an op.
    pub fn name(self) -> &'m str {
        let name = self.all_tokens().get(self.node().name);
        name.map_or("", |&name| self.text(name).trim_matches('"'))
    }

    /// The name, and all that follows it outside regions.
    pub fn name_and_tokens(self) -> &'m [Token] {
        &self.all_tokens()[self.node().name..]
    }

    /// What follows the name, outside regions.
    pub fn tokens(self) -> &'m [Token] {
        self.name_and_tokens().get(1..).unwrap_or_default()
    }

    /// An error in MLIR's wording, which points at this op.
    pub fn error(self, message: impl std::fmt::Display) -> Error {
        self.blame(error!("{message}"))
    }

    /// `error` in the wording of [`Self::error`].
    pub fn blame(self, error: Error) -> Error {
        error.of_op(self.name(), self.span())
    }

    /// The op with its regions and its location.
    pub fn extent(self) -> Span {
        Span::new(self.span().start, self.node().extent_end)
    }

    pub fn is_generic(self) -> bool {
        self.name_and_tokens().first().is_some_and(|name| name.kind == Kind::Text)
    }

    /// The names of its results as later ops use them: `%c:2` gives `%c#0` and `%c#1`.
    pub fn results(self) -> SmallVec<[String; 1]> {
        let (mut names, head) = (SmallVec::new(), &self.all_tokens()[..self.node().name]);
        for group in head.split(|token| token.is(b',') || token.is(b'=')) {
            match *group {
                [name] => names.push(self.text(name).to_owned()),
                [name, _, count] => {
                    // Each result needs a type, so a larger count cannot be meant.
                    let count = self.text(count).parse().unwrap_or(0).min(self.tokens().len() + 2);
                    names.extend((0..count).map(|index| format!("{}#{index}", self.text(name))));
                }
                _ => {}
            }
        }
        names
    }

    /// The tokens before and after the `:` that starts its types.
    pub fn split_at_types(self) -> (&'m [Token], &'m [Token]) {
        let (tokens, mut depth) = (self.tokens(), 0);
        let colon = tokens.iter().position(|&token| {
            depth += nesting(token);
            depth == 0 && token.is(b':')
        });
        colon.map_or((tokens, &[]), |at| (&tokens[..at], &tokens[at + 1..]))
    }

    /// The values before its types.
    pub fn operands(self) -> impl Iterator<Item = &'m str> {
        self.names(self.split_at_types().0, Kind::Value)
    }

    /// The text of each of `tokens` that is of this kind.
    pub fn names(self, tokens: &'m [Token], kind: Kind) -> impl Iterator<Item = &'m str> {
        tokens.iter().filter(move |token| token.kind == kind).map(move |&token| self.text(token))
    }

    pub fn signature(self) -> Signature {
        let mut signature = Signature::default();
        for &token in self.split_at_types().1 {
            match token.kind {
                Kind::Word if self.text(token) != "to" => signature.results.push(token),
                Kind::Word | Kind::Arrow => signature.operands.append(&mut signature.results),
                _ => {}
            }
        }
        signature
    }

    /// Each `%name: type` among `tokens`.
    pub fn arguments(self, tokens: &'m [Token]) -> impl Iterator<Item = (Token, Token)> {
        let typed =
            |w: &&[Token]| w[0].kind == Kind::Value && w[1].is(b':') && w[2].kind == Kind::Word;
        tokens.windows(3).filter(typed).map(|window| (window[0], window[2]))
    }

    /// What each pair of brackets that `open` starts holds, outside other brackets.
    pub fn groups(self, tokens: &'m [Token], open: u8) -> Vec<&'m [Token]> {
        let (mut groups, mut depth, mut start) = (Vec::new(), 0, None);
        for (at, &token) in tokens.iter().enumerate() {
            start = start.or((depth == 0 && token.is(open)).then_some(at + 1));
            depth += nesting(token);
            groups.extend(start.take_if(|_| depth == 0).map(|start| &tokens[start..at]));
        }
        groups
    }

    /// What `keyword(..)` holds.
    pub fn clause(self, keyword: &str) -> Option<&'m [Token]> {
        let at = self.tokens().iter().position(|&token| self.text(token) == keyword)?;
        self.groups(&self.tokens()[at + 1..], b'(').first().copied()
    }

    /// The entries of its dictionaries, and any `name = value` among its operands.
    pub fn attributes(self) -> Result<Vec<(String, Attribute)>> {
        let (mut entries, tokens) = (Vec::new(), self.tokens());
        for (at, &token) in tokens.iter().enumerate() {
            let read = |token: Token| {
                Attribute::read(&self.module.expand(token.span())?).map_err(|e| e.at(token.span()))
            };
            match tokens[at..] {
                _ if token.kind == Kind::Dictionary => entries.extend(read(token)?.into_entries()),
                [_, equals, value, ..] if token.kind == Kind::Word && equals.is(b'=') => {
                    entries.push((self.text(token).to_owned(), read(value)?));
                }
                _ => {}
            }
        }
        Ok(entries)
    }

    pub fn has_region(self) -> bool {
        self.node().has_region
    }

    /// The ops directly in its regions.
    pub fn children(self) -> impl Iterator<Item = Operation<'m>> + Clone {
        Children { module: self.module, nodes: self.index + 1..self.node().end }
    }

    /// The ops in its regions, at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Operation<'m>> {
        (self.index + 1..self.node().end).map(move |index| Self { index, ..self })
    }
}

fn nesting(token: Token) -> i32 {
    match token.kind {
        Kind::Mark(b'(' | b'[') => 1,
        Kind::Mark(b')' | b']') => -1,
        _ => 0,
    }
}
