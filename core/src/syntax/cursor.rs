//! What surrounds the editor's cursor. It goes by tokens alone, since the text there is half typed.

use super::clean::{clean, snap};
use super::lexer::{Kind, Token, lex};
use crate::diagnostic::Span;

/// How far before the cursor a call may start, in bytes.
const REACH: usize = 4000;

/// The innermost call whose brackets hold the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenCall {
    pub callee: Word,
    /// How many operands come before the cursor's.
    pub place: usize,
    /// The keyword of the cursor's operand.
    pub keyword: Option<String>,
    /// The keywords of the operands before it.
    pub keywords: Vec<String>,
}

/// A name, which is empty where one is yet to be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    pub span: Span,
    /// The names before it in `a.b.word`; `None` after a dot that follows a bracket.
    pub qualifiers: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    /// `None` in a comment, a string or a number.
    pub word: Option<Word>,
    pub call: Option<OpenCall>,
    /// Whether an operand starts at the word, so that it may be a keyword.
    pub starts_operand: bool,
}

impl Cursor {
    pub fn new(source: &str, offset: usize) -> Self {
        let offset = source.floor_char_boundary(offset);
        let start = source[..source.floor_char_boundary(offset.saturating_sub(REACH))]
            .rfind('\n')
            .map_or(0, |end| end + 1);
        let window = &source[start..offset + super::lexer::line_length(&source[offset..])];
        let (text, offset) = (clean(window), offset - start);
        let (tokens, comments) = lex(&text, false);
        let place = |span: Span| {
            let span = snap(span, window);
            Span::new(span.start + start, span.end + start)
        };
        let word_at = |index: usize, span: Span| Word {
            text: text[span.range()].into(),
            span: place(span),
            qualifiers: qualifiers(&text, &tokens[..index]),
        };
        let before =
            tokens.partition_point(|token| token.span.end <= offset && token.kind != Kind::End);
        let touched = (before.saturating_sub(1)..=before).rev().find(|&index| {
            let token = tokens[index];
            let is_inside = token.span.start < offset || token.kind == Kind::Name;
            !matches!(token.kind, Kind::Mark(_) | Kind::End | Kind::Slashes)
                && is_inside
                && (token.span.start..=token.span.end).contains(&offset)
        });
        let index = touched.unwrap_or(before);
        let word = match touched.map(|index| tokens[index]) {
            _ if comments.iter().any(|comment| comment.start < offset && offset <= comment.end) => {
                None
            }
            Some(token) => (token.kind == Kind::Name).then(|| word_at(index, token.span)),
            None => Some(word_at(index, Span::new(offset, offset))),
        };
        let call = open_bracket(&tokens[..index]).map(|(bracket, starts)| {
            let keyword = |&at: &usize| {
                let is_keyword = at + 1 < index
                    && tokens[at].kind == Kind::Name
                    && tokens[at + 1].kind == Kind::Mark(b'=');
                is_keyword.then(|| text[tokens[at].span.range()].to_owned())
            };
            OpenCall {
                callee: word_at(bracket - 1, tokens[bracket - 1].span),
                place: starts.len() - 1,
                keyword: starts.last().and_then(keyword),
                keywords: starts.iter().filter_map(keyword).collect(),
            }
        });
        let starts_operand = index > 0 && matches!(tokens[index - 1].kind, Kind::Mark(b'(' | b','));
        Self { word, call, starts_operand }
    }
}

fn qualifiers(text: &str, mut before: &[Token]) -> Option<Vec<String>> {
    let mut names = Vec::new();
    loop {
        before = match before {
            [rest @ .., Token { kind: Kind::Mark(b'.'), .. }]
            | [
                rest @ ..,
                Token { kind: Kind::Mark(b':'), .. },
                Token { kind: Kind::Mark(b':'), .. },
            ] => rest,
            _ => return Some(names),
        };
        let (name, rest) = before.split_last().filter(|(name, _)| name.kind == Kind::Name)?;
        names.insert(0, text[name.span.range()].to_owned());
        before = rest;
    }
}

/// The `(` of the innermost open call, and the first token of each of its operands.
fn open_bracket(before: &[Token]) -> Option<(usize, Vec<usize>)> {
    let (mut starts, mut depth) = (Vec::new(), 0_usize);
    for (index, token) in before.iter().enumerate().rev() {
        match (token.kind, depth) {
            (Kind::Mark(b')' | b']' | b'}'), _) => depth += 1,
            (Kind::Mark(b'(' | b'[' | b'{'), 1..) => depth -= 1,
            (Kind::Mark(b'('), 0)
                if token.indent.is_none() && before[index - 1].kind == Kind::Name =>
            {
                starts.insert(0, index + 1);
                return Some((index, starts));
            }
            // The commas so far were those of a tuple, a list or a template.
            (Kind::Mark(b'(' | b'[' | b'{'), 0) => starts.clear(),
            (Kind::Mark(b'<'), 0) if token.glued => {
                let closed =
                    before[index..].iter().position(|token| token.kind == Kind::Mark(b'>'));
                starts.retain(|&start| closed.is_some_and(|closed| start > index + closed));
            }
            (Kind::Mark(b','), 0) => starts.insert(0, index + 1),
            _ => {}
        }
        // A line that is not indented starts the statement.
        if token.indent == Some(0) && depth == 0 {
            break;
        }
    }
    None
}
