//! Syntax colours, from the same tokens and comments that evaluation sees.

use super::clean::{clean, snap};
use super::content::is_dump;
use super::lexer::{Kind, Token, lex};
use super::reader::Reader;
use crate::diagnostic::Span;

/// How a piece of source is coloured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenClass {
    Comment,
    Keyword,
    Number,
    Text,
    /// A name that is called.
    Function,
    /// An element type, an instruction, a template or an MLIR type.
    Type,
    Name,
    Punctuation,
}

impl TokenClass {
    /// The class in lower case, for style sheets.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::Keyword => "keyword",
            Self::Number => "number",
            Self::Text => "text",
            Self::Function => "function",
            Self::Type => "type",
            Self::Name => "name",
            Self::Punctuation => "punctuation",
        }
    }
}

const KEYWORDS: &[&str] = &[
    "False",
    "None",
    "True",
    "and",
    "as",
    "assert",
    "auto",
    "bool",
    "class",
    "const",
    "constexpr",
    "decltype",
    "def",
    "elif",
    "else",
    "false",
    "for",
    "from",
    "if",
    "import",
    "in",
    "int",
    "is",
    "module",
    "namespace",
    "not",
    "o",
    "or",
    "return",
    "static",
    "struct",
    "template",
    "true",
    "typedef",
    "typename",
    "using",
    "void",
    "while",
];

/// The coloured pieces of `text`, in order and without overlap. What lies between them is plain.
pub fn highlight(text: &str) -> Vec<(Span, TokenClass)> {
    let cleaned = clean(text);
    let (tokens, mut comments) = if is_dump(&cleaned) {
        lex(&cleaned, true)
    } else {
        let mut reader = Reader::new(&cleaned);
        reader.by_ref().for_each(drop);
        (reader.tokens, reader.comments)
    };
    comments.sort_unstable_by_key(|comment| comment.start);
    let mut comments = comments.into_iter().peekable();
    let mut pieces: Vec<(Span, TokenClass)> = Vec::with_capacity(tokens.len());
    let mut add = |span: Span, class: TokenClass| {
        let span = snap(span, text);
        match pieces.last_mut() {
            Some((last, _)) if span.start < last.end => {}
            Some((last, same)) if span.start == last.end && *same == class => last.end = span.end,
            _ => pieces.push((span, class)),
        }
    };
    for (index, token) in tokens.iter().enumerate() {
        while let Some(comment) = comments.next_if(|comment| comment.start <= token.span.start) {
            add(comment, TokenClass::Comment);
        }
        if let Some(next) = tokens.get(index + 1) {
            add(token.span, class(token.kind, &cleaned[token.span.range()], next));
        }
    }
    pieces
}

fn class(kind: Kind, word: &str, next: &Token) -> TokenClass {
    match kind {
        Kind::Number | Kind::Mark(b'?') => TokenClass::Number,
        Kind::Open if word.starts_with('/') => TokenClass::Comment,
        Kind::Type => TokenClass::Type,
        Kind::Open if word.starts_with(['!', 't']) || word.starts_with(char::is_uppercase) => {
            TokenClass::Type
        }
        Kind::Text | Kind::Open => TokenClass::Text,
        Kind::Define => TokenClass::Keyword,
        Kind::Name if KEYWORDS.contains(&word) => TokenClass::Keyword,
        Kind::Name
            if word.strip_prefix('_').is_some_and(|digits| digits.parse::<u64>().is_ok()) =>
        {
            TokenClass::Number
        }
        Kind::Name => {
            let mut letters = word.chars();
            let is_type = letters.next().is_some_and(char::is_uppercase)
                && letters.next().is_some_and(char::is_lowercase);
            let is_type = is_type
                || word.ends_with("_t")
                || word.starts_with("SM")
                || word.starts_with("BFloat");
            match next.kind {
                _ if is_type => TokenClass::Type,
                Kind::Mark(b'<' | b'{') if next.glued && word.starts_with(char::is_uppercase) => {
                    TokenClass::Type
                }
                Kind::Mark(b'(' | b'<') if next.glued => TokenClass::Function,
                _ => TokenClass::Name,
            }
        }
        _ => TokenClass::Punctuation,
    }
}
