//! The tokens of MLIR text.

use crate::diagnostic::{Error, Span, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `%name` or `%name#1`
    Value,
    /// `@name`
    Symbol,
    /// `^name`
    Block,
    /// A keyword, number, type or attribute, with any `<..>` that follows it.
    Word,
    Text,
    /// `{a = 1}` or `<{a = 1}>`
    Dictionary,
    Arrow,
    /// One character of punctuation.
    Mark(u8),
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    start: u32,
    end: u32,
}

impl Token {
    pub fn span(self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }

    pub fn is(self, mark: u8) -> bool {
        self.kind == Kind::Mark(mark)
    }
}

const NAME: u8 = 1;
/// Matters while looking for a closing bracket.
const NESTING: u8 = 2;

static CLASS: [u8; 256] = {
    let (mut class, mut byte) = ([0; 256], 0);
    while byte < 256 {
        class[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | 128.. => NAME,
            b'<' | b'>' | b'(' | b')' | b'{' | b'}' | b'"' | b'\n' => NESTING,
            _ => 0,
        };
        byte += 1;
    }
    class
};

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Where the code before the last token ends, not counting blanks and comments.
    code_end: usize,
    /// The line of the next token, from 1.
    pub line: usize,
    /// Brackets that never close.
    pub errors: Vec<(usize, Error)>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, code_end: 0, line: 1, errors: Vec::new() }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn skip(&mut self, mut wanted: impl FnMut(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
    }

    fn name(&mut self) {
        self.skip(|byte| CLASS[usize::from(byte)] == NAME);
    }

    /// What follows, without leading white space.
    pub fn ahead(&self) -> &'a str {
        self.text[self.at..].trim_ascii_start()
    }

    /// Whether the next line begins with results, as only a new op does.
    pub fn before_results(&self) -> bool {
        let head = self.ahead().bytes().take(80);
        let mut rest = head.skip_while(|&b| CLASS[usize::from(b)] == NAME || b"%-:, ".contains(&b));
        self.ahead().starts_with('%') && rest.next() == Some(b'=')
    }

    pub fn code_end(&self) -> usize {
        self.code_end
    }

    pub fn next(&mut self) -> Token {
        self.code_end = self.at;
        loop {
            self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            let (start, first) = (self.at, self.byte(self.at));
            if start == self.text.len() {
                return Token { kind: Kind::End, start: start as u32, end: start as u32 };
            }
            self.at += 1;
            let kind = match (first, self.byte(self.at)) {
                (b'\n', _) => {
                    self.line += 1;
                    Kind::Newline
                }
                (b'/', b'/') => {
                    self.skip(|byte| byte != b'\n');
                    continue;
                }
                (b'-', b'>') => {
                    self.at += 1;
                    Kind::Arrow
                }
                (b'%' | b'@' | b'^', _) => self.sigil(first),
                (b'"', _) => {
                    self.string();
                    Kind::Text
                }
                (b'<', b'{') => self.bracketed(b'<', b'>', Kind::Dictionary),
                (b'{', _) if self.opens_dictionary() => {
                    self.bracketed(b'{', b'}', Kind::Dictionary)
                }
                (b'!' | b'#', _) | (b'-' | b'+', b'0'..=b'9') => self.word(start),
                _ if CLASS[usize::from(first)] == NAME => self.word(start),
                _ => Kind::Mark(first),
            };
            if self.byte(self.at) == b'(' && &self.text.as_bytes()[start..self.at] == b"loc" {
                self.at += 1;
                self.bracketed(b'(', b')', kind);
                self.code_end = self.at;
                continue;
            }
            return Token { kind, start: start as u32, end: self.at as u32 };
        }
    }

    fn sigil(&mut self, sigil: u8) -> Kind {
        if sigil == b'@' && self.byte(self.at) == b'"' {
            self.at += 1;
            self.string();
        }
        self.skip(|byte| CLASS[usize::from(byte)] == NAME || matches!(byte, b'#' | b'-'));
        match sigil {
            b'%' => Kind::Value,
            b'@' => Kind::Symbol,
            _ => Kind::Block,
        }
    }

    fn word(&mut self, start: usize) -> Kind {
        self.name();
        let number = matches!(self.byte(start), b'0'..=b'9' | b'-' | b'+');
        match (self.byte(self.at - 1), self.byte(self.at)) {
            (b'e' | b'E', b'-' | b'+') if number => {
                self.at += 1;
                self.name();
                Kind::Word
            }
            (_, b'<') => {
                self.at += 1;
                self.bracketed(b'<', b'>', Kind::Word)
            }
            _ => Kind::Word,
        }
    }

    /// Skips to the end of a string, or of its line.
    fn string(&mut self) {
        let mut escaped = false;
        self.skip(|byte| {
            let inside = byte != b'\n' && (escaped || byte != b'"');
            escaped = !escaped && byte == b'\\';
            inside
        });
        self.at += usize::from(self.byte(self.at) == b'"');
    }

    /// A dictionary begins `name =`, `name,` or `name}`; a region begins with an op.
    fn opens_dictionary(&self) -> bool {
        let ahead = self.ahead();
        let key =
            ahead.bytes().take_while(|&b| CLASS[usize::from(b)] == NAME || b"\"-".contains(&b));
        let (key, rest) = ahead.split_at(key.count());
        let terminator = ["return", "yield", "dfg.output"].iter().any(|op| key.ends_with(op));
        !key.is_empty() && !terminator && rest.trim_ascii_start().starts_with(['=', ',', '}'])
    }

    /// Skips past the bracket that closes the one just read.
    fn bracketed(&mut self, open: u8, close: u8, kind: Kind) -> Kind {
        let (start, line, mut depth) = (self.at - 1, self.line, 1);
        while depth > 0 {
            self.skip(|byte| CLASS[usize::from(byte)] != NESTING);
            let byte = self.byte(self.at);
            if self.at == self.text.len() || (byte == b'\n' && self.ends_brackets()) {
                let unclosed = error!("this `{}` is never closed", char::from(open));
                self.errors.push((line, unclosed.at(Span::new(start, start + 1))));
                break;
            }
            self.at += 1;
            match byte {
                b'"' => self.string(),
                b'\n' => self.line += 1,
                b'>' if self.byte(self.at - 2) == b'-' || self.byte(self.at) == b'=' => {}
                _ if byte == open => depth += 1,
                _ if byte == close => depth -= 1,
                _ => {}
            }
        }
        kind
    }

    /// No type or attribute runs on past a blank line, or into a line that begins with a value.
    fn ends_brackets(&self) -> bool {
        let next = self.text[self.at + 1..].trim_start_matches([' ', '\t', '\r']);
        next.starts_with(['%', '\n'])
    }
}
