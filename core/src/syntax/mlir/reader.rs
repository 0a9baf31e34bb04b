//! From tokens to the tree of ops. An op ends with its line, unless the next line continues it.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Token};
use super::operation::{Children, Operation};
use crate::diagnostic::{Error, Result, Span, budget, ensure, error};

const MAX_REGION_DEPTH: usize = 64;
const MAX_ALIAS_DEPTH: usize = 64;
/// The longest type, in bytes, once its aliases are spelled out.
const MAX_EXPANSION: usize = 1 << 16;

pub(super) struct Node {
    pub line: usize,
    pub span: Span,
    /// The results and `=`, the name, and the rest.
    pub tokens: Range<usize>,
    /// The name's place in `tokens`.
    pub name: usize,
    /// Where the ops in its regions end; they follow it directly.
    pub end: usize,
    pub has_region: bool,
    /// Where its text ends, after its regions and its location.
    pub extent_end: usize,
}

/// All that was read from one text. It may hold several modules, or a fragment of one.
pub struct Module<'a> {
    pub text: &'a str,
    pub(super) tokens: Vec<Token>,
    pub(super) nodes: Vec<Node>,
    /// Each `#name = ..` or `!name = ..` but locations: the line, the name and the definition.
    pub aliases: Vec<(usize, Span, Span)>,
    definitions: FxHashMap<&'a str, Vec<Span>>,
    /// Faults of the text itself, each with its line.
    pub errors: Vec<(usize, Error)>,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    token: Token,
    /// The tokens of the ops that are still being read.
    pending: Vec<Token>,
    module: Module<'a>,
}

impl<'a> Module<'a> {
    /// Never fails: what cannot be read is in `errors`. The text must be shorter than 4 GiB.
    pub fn read(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        let (tokens, nodes, aliases, definitions, errors) = Default::default();
        let module = Self { text, tokens, nodes, aliases, definitions, errors };
        let mut reader = Reader { token: lexer.next(), lexer, pending: Vec::new(), module };
        while reader.token.kind != Kind::End {
            reader.ops(0);
            reader.advance();
        }
        reader.module.errors.append(&mut reader.lexer.errors);
        reader.module
    }

    /// The ops outside any region.
    pub fn top(&self) -> impl Iterator<Item = Operation<'_>> + Clone {
        Children { module: self, nodes: 0..self.nodes.len() }
    }

    /// Every op, in the order of the text.
    pub fn ops(&self) -> impl Iterator<Item = Operation<'_>> + Clone {
        (0..self.nodes.len()).map(|index| Operation { module: self, index })
    }

    /// The text at `span` with its aliases spelled out. Where several dumps define an alias, the
    /// last definition before the span counts.
    pub fn expand(&self, span: Span) -> Result<Cow<'a, str>> {
        let text = &self.text[span.range()];
        if self.definitions.is_empty() {
            return Ok(text.into());
        }
        let mut expanded = String::new();
        let spelled = self.spell(text, span.start, &mut expanded, &mut Vec::new());
        budget::spend(expanded.len() as u64 / 4).and(spelled).map_err(|error| error.at(span))?;
        Ok(expanded.into())
    }

    /// `within` holds the aliases that are being spelled out.
    fn spell(
        &self,
        mut text: &'a str,
        place: usize,
        out: &mut String,
        within: &mut Vec<&'a str>,
    ) -> Result<()> {
        while let Some(sigil) = text.find(['#', '!']) {
            let is_name = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
            let rest = text[sigil + 1..].trim_start_matches(is_name);
            let name = &text[sigil..text.len() - rest.len()];
            out.push_str(&text[..sigil]);
            match self.definitions.get(name) {
                Some(spans) => {
                    ensure!(!within.contains(&name), "the alias {name} is defined through itself");
                    ensure!(
                        within.len() < MAX_ALIAS_DEPTH,
                        "aliases are nested deeper than the limit of {MAX_ALIAS_DEPTH}"
                    );
                    let before = spans.partition_point(|span| span.start <= place);
                    let span = spans[before.saturating_sub(1)];
                    within.push(name);
                    self.spell(&self.text[span.range()], place, out, within)?;
                    within.pop();
                }
                None => out.push_str(name),
            }
            ensure!(
                out.len() <= MAX_EXPANSION,
                "this is longer than {MAX_EXPANSION} bytes in full"
            );
            text = rest;
        }
        out.push_str(text);
        Ok(())
    }
}

impl Reader<'_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// Reads ops up to a `}` or the end.
    fn ops(&mut self, depth: usize) {
        loop {
            match self.token.kind {
                Kind::End | Kind::Mark(b'}') => return,
                Kind::Newline => drop(self.advance()),
                _ => self.op(depth),
            }
        }
    }

    fn op(&mut self, depth: usize) {
        let (index, mark, line) = (self.module.nodes.len(), self.pending.len(), self.lexer.line);
        let (mut span, mut brackets, mut has_region) = (self.token.span(), 0usize, false);
        let (tokens, name, end) = (0..0, 0, 0);
        self.module.nodes.push(Node { line, span, tokens, name, end, has_region, extent_end: 0 });
        loop {
            match self.token.kind {
                Kind::End | Kind::Mark(b'}') => break,
                Kind::Newline if !self.continues(brackets, mark) => break,
                Kind::Newline => drop(self.advance()),
                Kind::Mark(b'{') => {
                    has_region = true;
                    self.region(depth + 1);
                }
                kind => {
                    match kind {
                        Kind::Mark(b'(' | b'[') => brackets += 1,
                        Kind::Mark(b')' | b']') => brackets = brackets.saturating_sub(1),
                        _ => {}
                    }
                    span.end = if has_region { span.end } else { self.token.span().end };
                    let token = self.advance();
                    self.pending.push(token);
                }
            }
        }
        if !has_region && self.is_alias(line, mark) {
            self.module.nodes.pop();
            return self.pending.truncate(mark);
        }
        let own = &self.pending[mark..];
        let results = own.first().is_some_and(|first| first.kind == Kind::Value);
        let name = own.iter().position(|token| results && token.is(b'=')).map_or(0, |at| at + 1);
        let start = self.module.tokens.len();
        self.module.tokens.extend(self.pending.drain(mark..));
        let (tokens, end) = (start..self.module.tokens.len(), self.module.nodes.len());
        self.module.nodes[index] =
            Node { line, span, tokens, name, end, has_region, extent_end: self.lexer.code_end() };
    }

    fn region(&mut self, depth: usize) {
        let (line, open) = (self.lexer.line, self.advance().span());
        if depth > MAX_REGION_DEPTH {
            let deep = error!("regions are nested deeper than the limit of {MAX_REGION_DEPTH}");
            self.module.errors.push((line, deep.at(open)));
            while self.advance().kind != Kind::End {}
            return;
        }
        self.ops(depth);
        self.advance();
    }

    /// Whether the line that ends here leaves its op unfinished.
    fn continues(&self, brackets: usize, mark: usize) -> bool {
        let Some(&last) = self.pending[mark..].last() else { return false };
        if self.pending[mark].kind == Kind::Block {
            return brackets > 0;
        }
        let ahead = self.lexer.ahead();
        let open =
            brackets > 0 || matches!(last.kind, Kind::Arrow | Kind::Mark(b',' | b':' | b'='));
        if open {
            let loop_carried = brackets > 0 && matches!(last.kind, Kind::Mark(b',' | b'('));
            let new_line = self.lexer.before_results() || ahead.starts_with('#');
            return !self.is_location_alias(mark) && (loop_carried || !new_line);
        }
        [":", "->", "to ", "inputs", "outputs", "attributes"]
            .iter()
            .any(|start| ahead.starts_with(start))
    }

    /// Whether the op so far begins `#name =` or `!name =`.
    fn is_alias_line(&self, mark: usize) -> bool {
        matches!(self.pending[mark..], [name, equals, ..]
            if equals.is(b'=') && self.module.text[name.span().range()].starts_with(['#', '!']))
    }

    /// A location is no token, so its alias ends at the `=`.
    fn is_location_alias(&self, mark: usize) -> bool {
        self.is_alias_line(mark) && self.pending.len() == mark + 2
    }

    /// Records the op so far as an alias, if it is one.
    fn is_alias(&mut self, line: usize, mark: usize) -> bool {
        let is_alias = self.is_alias_line(mark);
        if let (true, [name, _, definition @ ..]) = (is_alias, &self.pending[mark..])
            && let Some((first, last)) = definition.first().zip(definition.last())
        {
            let (name, definition) = (name.span(), first.span().to(last.span()));
            self.module.aliases.push((line, name, definition));
            let text = self.module.text;
            self.module.definitions.entry(&text[name.range()]).or_default().push(definition);
        }
        is_alias
    }
}
