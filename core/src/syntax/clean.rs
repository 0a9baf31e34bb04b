//! Undoes what PDFs, blogs, chats and interactive prompts do to code.

use std::borrow::Cow;

use crate::diagnostic::Span;

/// `text` in plain ASCII punctuation, without fences and prompts.
///
/// Every byte keeps its offset, so a span in the result is a span in `text` once [`snap`]ped.
pub fn clean(text: &str) -> Cow<'_, str> {
    let decorated = |line: &str| decoration(line) > 0;
    let is_plain = text.is_ascii()
        && !['`', '\r', '\t', '\x1b'].into_iter().any(|letter| text.contains(letter));
    if is_plain && !text.lines().any(decorated) {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let mut end = plain.len() + letter.len_utf8();
        match letter {
            '\r' if letters.peek() != Some(&'\n') => plain.push('\n'),
            // A terminal's colour code.
            '\x1b' if letters.next_if_eq(&'[').is_some() => {
                end += 1 + std::iter::from_fn(|| {
                    letters.next_if(|&part| part.is_ascii_digit() || part == ';')
                })
                .count();
                end += usize::from(letters.next_if(char::is_ascii_alphabetic).is_some());
            }
            '\t' | '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push(' '),
            '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{fe63}' => {
                plain.push_str(if matches!(letters.peek(), Some('>' | '=')) { "  -" } else { "-" });
            }
            '\u{201c}' | '\u{201e}' => plain.push_str("  \""),
            '\u{2018}' => plain.push_str("  '"),
            '\u{201d}' => plain.push('"'),
            '\u{2019}' => plain.push('\''),
            '×' | '∗' | '·' => plain.push('*'),
            '∘' | '◦' | '○' => plain.push_str(" o"),
            '⟨' | '〈' => plain.push('<'),
            '⟩' | '〉' => plain.push('>'),
            '∶' => plain.push(':'),
            '≤' => plain.push_str("<="),
            '≥' => plain.push_str(">="),
            '\u{ff01}'..='\u{ff5e}' => plain.extend(char::from_u32(u32::from(letter) - 0xfee0)),
            '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => {}
            _ if !letter.is_ascii() && letter.is_whitespace() => {}
            _ => plain.push(letter),
        }
        plain.extend(std::iter::repeat_n(' ', end - plain.len()));
    }
    let mut cleaned = String::with_capacity(text.len());
    for line in plain.split_inclusive('\n') {
        let (blanked, kept) = line.split_at(decoration(line));
        cleaned.extend(std::iter::repeat_n(' ', blanked.len()));
        cleaned.extend(kept.chars().map(|letter| if letter == '`' { ' ' } else { letter }));
    }
    Cow::Owned(cleaned)
}

/// How many bytes at the start of `line` are a Markdown fence or an interpreter's prompt.
fn decoration(line: &str) -> usize {
    let line = line.trim_end();
    let code = line.trim_start();
    let rest = match code.as_bytes() {
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] if !code.contains(['(', '=']) => "",
        [b'>', b'>', b'>'] | [b'>', b'>', b'>', b' ', ..] => &code[3..],
        [b'.', b'.', b'.'] | [b'.', b'.', b'.', b' ', ..] => &code[3..],
        [b'.', b'.', b'.', b':', ..] => &code[4..],
        [b'I', b'n', b' ', b'[', ..] | [b'O', b'u', b't', b'[', ..] => {
            match code[4..].split_once("]:") {
                Some((count, rest)) if count.bytes().all(|byte| byte.is_ascii_digit()) => rest,
                _ => return 0,
            }
        }
        _ => return 0,
    };
    line.len() - rest.len()
}

/// Widens a span made in `clean(text)` to whole characters of `text`.
pub fn snap(span: Span, text: &str) -> Span {
    Span::new(text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end))
}
