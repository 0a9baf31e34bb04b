//! One lexer for every spelling. It never fails: what it cannot read becomes a `Stray` token.

use super::content::{is_triton_type, printed_class};
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    Text,
    /// A whole MLIR type, `!fly.layout<..>`, or FlyDSL's print of one, `Layout<8:1>`.
    Type,
    /// One character. The parser joins `<<` and its like, since `>>` may close two templates.
    Mark(u8),
    /// A `//` that may be floor division.
    Slashes,
    /// A `//` that turned out to start a comment.
    Remark,
    Define,
    /// A string, comment or type that is never closed.
    Open,
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub line: usize,
    /// The indentation, if this is the first token of its line.
    pub indent: Option<usize>,
    /// Whether it touches the token before.
    pub glued: bool,
}

/// The tokens, the last of which is `End`, and the comments. In a `dump`, `#` starts no comment.
pub(super) fn lex(text: &str, dump: bool) -> (Vec<Token>, Vec<Span>) {
    let (mut tokens, mut comments) = (Vec::<Token>::new(), Vec::new());
    let (mut at, mut line, mut line_start) = (0, 1, Some(0));
    while let Some(&byte) = text.as_bytes().get(at) {
        let rest = &text[at..];
        if byte == b'\n' {
            (at, line, line_start) = (at + 1, line + 1, Some(at + 1));
            continue;
        } else if byte.is_ascii_whitespace() {
            at += 1;
            continue;
        }
        let after_operand = !dump
            && line_start.is_none()
            && tokens.last().is_some_and(|last| {
                matches!(
                    last.kind,
                    Kind::Name | Kind::Number | Kind::Mark(b')' | b']' | b'}' | b'?')
                )
            });
        let (kind, length) = match byte {
            b'\\' if rest[1..].trim_start_matches([' ', '\r']).starts_with('\n') => {
                (None, line_length(rest) + 1)
            }
            b'#' if defines_constant(rest) => (Some(Kind::Define), "#define".len()),
            b'#' if !dump => (None, line_length(rest)),
            b'/' if rest.starts_with("//") && after_operand && !is_prose(&rest[2..]) => {
                (Some(Kind::Slashes), 2)
            }
            b'/' if rest.starts_with("//") => (None, line_length(rest)),
            b'/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(end) => (None, end + 4),
                None => (Some(Kind::Open), rest.len()),
            },
            _ => {
                let (kind, length) = token(rest);
                (Some(kind), length)
            }
        };
        let span = Span::new(at, at + length);
        match kind {
            Some(kind) => {
                let glued = tokens.last().is_some_and(|last| last.span.end == at);
                let is_printed = kind == Kind::Text
                    && byte == b'f'
                    && matches!(&tokens[..], [.., name, open]
    if open.kind == Kind::Mark(b'(') && matches!(&text[name.span.range()], "print" | "printf"));
                tokens.push(Token {
                    kind,
                    span,
                    line,
                    indent: line_start.take().map(|start| at - start),
                    glued,
                });
                if is_printed {
                    super::fields::split(text, &mut tokens);
                }
            }
            None => comments.push(span),
        }
        line += rest[..length].bytes().filter(|&byte| byte == b'\n').count();
        at = span.end;
    }
    tokens.push(Token {
        kind: Kind::End,
        span: Span::new(at, at),
        line: line + 1,
        indent: Some(0),
        glued: false,
    });
    (tokens, comments)
}

pub(super) fn line_length(rest: &str) -> usize {
    rest.find('\n').unwrap_or(rest.len())
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_length(rest: &str) -> usize {
    rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())
}

fn token(rest: &str) -> (Kind, usize) {
    match rest.as_bytes() {
        [b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
        [b'"' | b'\'', ..] => string(rest, 0),
        [b'f' | b'r', b'"' | b'\'', ..] => string(rest, 1),
        [b't', ..] if is_triton_type(rest) => angled(rest, "tensor".len()),
        [b'A'..=b'Z', ..] if let Some(class) = printed_class(rest) => angled(rest, class.len()),
        [b'!', ..] if let Some(found) = mlir_type(rest) => found,
        [byte, ..] if byte.is_ascii_punctuation() && *byte != b'_' => (Kind::Mark(*byte), 1),
        _ => match word_length(rest) {
            0 => (Kind::Stray, rest.ceil_char_boundary(1)),
            length => (Kind::Name, length),
        },
    }
}

/// Digits with whatever clings to them: `0x1f`, `2E1E0`, `1'000`, `0.5f`.
fn number_length(rest: &str) -> usize {
    let mut length = word_length(rest);
    while let [b'.' | b'\'', b'0'..=b'9', ..] = rest.as_bytes()[length..] {
        length += 1 + word_length(&rest[length + 1..]);
    }
    length
}

fn string(rest: &str, prefix: usize) -> (Kind, usize) {
    let bytes = rest.as_bytes();
    let quote = bytes[prefix];
    if bytes[prefix..].starts_with(&[quote; 3]) {
        let (opening, body) = rest[prefix..].split_at(3);
        return body
            .find(opening)
            .map_or((Kind::Open, line_length(rest)), |end| (Kind::Text, prefix + end + 6));
    }
    let mut at = prefix + 1;
    loop {
        match bytes.get(at) {
            None | Some(b'\n') => return (Kind::Open, line_length(rest)),
            Some(b'\\') => at += 2,
            Some(&byte) if byte == quote => return (Kind::Text, at + 1),
            Some(_) => at += 1,
        }
    }
}

/// `!dialect.name<..>`
fn mlir_type(rest: &str) -> Option<(Kind, usize)> {
    let name =
        1 + rest[1..].find(|letter| !is_word(letter) && letter != '.').unwrap_or(rest.len() - 1);
    let bytes = rest.as_bytes();
    if !rest[..name].contains('.') {
        return None;
    } else if bytes.get(name) != Some(&b'<') {
        return rest.starts_with("!fly").then_some((Kind::Type, name));
    }
    Some(angled(rest, name))
}

/// A type whose `<` is at `name`. It goes on to another line only after a comma or a `<`.
fn angled(rest: &str, name: usize) -> (Kind, usize) {
    let bytes = rest.as_bytes();
    let (mut depth, mut last) = (0, b'!');
    for (at, &byte) in bytes.iter().enumerate().skip(name) {
        match byte {
            b'<' => depth += 1,
            b'>' if last != b'-' && depth == 1 => return (Kind::Type, at + 1),
            b'>' if last != b'-' => depth -= 1,
            b'\n'
                if !matches!(last, b',' | b'<')
                    || !matches!(bytes.get(at + 1), Some(b' ' | b'\t')) =>
            {
                return (Kind::Open, at);
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            last = byte;
        }
    }
    (Kind::Open, rest.len())
}

/// `#define BLOCK_M 128`, as opposed to a macro with parameters or a comment.
fn defines_constant(rest: &str) -> bool {
    let Some(definition) = rest.strip_prefix("#define ") else { return false };
    let definition = definition[..line_length(definition)].trim();
    let (name, body) = definition.split_at(word_length(definition));
    name.contains(char::is_uppercase)
        && body.starts_with([' ', '\t'])
        && body.trim_start().starts_with(|letter: char| {
            letter.is_ascii_digit() || letter.is_uppercase() || letter == '('
        })
}

/// Whether what follows `//` cannot be a divisor: it starts oddly, or two words stand side by side.
fn is_prose(rest: &str) -> bool {
    let end = rest
        .bytes()
        .zip(rest.bytes().skip(1).chain([0]))
        .position(|pair| matches!(pair, (b'\n' | b'#' | b'"' | b';', _) | (b'/', b'/' | b'*')));
    let code = rest[..end.unwrap_or(rest.len())].trim_start();
    let joins =
        |word: &str| matches!(word, "if" | "else" | "and" | "or" | "not" | "for" | "in" | "o");
    let pieces = code.split_ascii_whitespace();
    !code.starts_with(|letter| is_word(letter) || "(-+~?=".contains(letter))
        || pieces.clone().zip(pieces.skip(1)).any(|(left, right)| {
            let apart = left.ends_with(|letter| is_word(letter) || letter == ')')
                && right.starts_with(is_word);
            apart && !joins(left) && !joins(right)
        })
}

/// Every name, string and type of a cleaned text outside its comments; a dotted name is one list.
pub fn words(text: &str) -> Vec<Vec<&str>> {
    let (mut paths, mut joined) = (Vec::<Vec<&str>>::new(), false);
    let mut importing = false;
    for token in lex(text, false).0 {
        let word = &text[token.span.range()];
        if token.indent.is_some() {
            importing = matches!(word, "import" | "from");
        }
        match (token.kind, paths.last_mut()) {
            _ if importing => {}
            (Kind::Name, Some(path)) if joined => path.push(word),
            (Kind::Name, _) => paths.push(vec![word]),
            (Kind::Type, _) => {
                paths.extend(word.match_indices('!').map(|(at, _)| vec![&word[at..]]))
            }
            (Kind::Text, _) => paths.push(vec![word.trim_matches(['"', '\''])]),
            _ => {}
        }
        joined = matches!(token.kind, Kind::Mark(b'.' | b':'));
    }
    paths
}
