//! Reads `print(f"a = {a}")` as `print("a = ", a)`.

use super::lexer::{Kind, Token, lex};
use crate::diagnostic::Span;

/// Replaces the last token, an f-string, with its texts and fields. The braces become commas.
pub(super) fn split(text: &str, tokens: &mut Vec<Token>) {
    let Some(whole) = tokens.last().copied() else { return };
    if text[whole.span.range()].contains('\n') {
        return;
    }
    let piece = |kind, start, end| Token {
        kind,
        span: Span::new(start, end),
        indent: None,
        glued: true,
        ..whole
    };
    let (mut at, end) = (whole.span.start, whole.span.end);
    while let Some(open) = text[at..end].find('{').map(|found| at + found) {
        if text[open..].starts_with("{{") {
            at = open + 2;
            continue;
        }
        let Some(close) = text[open..end].find('}').map(|found| open + found) else { return };
        let (start, mut depth) = (open + 1, 0);
        at = close + 1;
        // A format follows `:` or `!`.
        let field = text[start..close]
            .split(|letter| {
                depth +=
                    i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
                depth == 0 && matches!(letter, ':' | '!')
            })
            .next()
            .unwrap_or_default()
            .trim_end_matches([' ', '=']);
        if field.is_empty() {
            continue;
        }
        tokens.last_mut().into_iter().for_each(|before| before.span.end = open);
        tokens.push(piece(Kind::Mark(b','), open, start));
        for token in lex(field, false).0.iter().filter(|token| token.kind != Kind::End) {
            let moved = piece(token.kind, start + token.span.start, start + token.span.end);
            tokens.push(Token { glued: token.glued, ..moved });
        }
        tokens.extend([piece(Kind::Mark(b','), close, at), piece(Kind::Text, at, end)]);
    }
}
