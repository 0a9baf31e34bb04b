//! C's `#if`, `#ifdef`, `#elif` and `#else`: blanks the branches that a compiler would not see.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::interpreter::{Interpreter, Setting, read};
use super::scope::Scope;
use crate::diagnostic::{Span, budget};
use crate::hardware::{Target, Vendor};
use crate::syntax::{Language, Reader};

/// How deeply macros may refer to one another in a condition, and how long it may grow.
const MAX_DEPTH: usize = 16;
const MAX_CONDITION: usize = 4096;

/// Each note with the offset of its directive.
pub(super) type Notes = Vec<(usize, String)>;

struct Macros<'a> {
    text: &'a str,
    target: Target,
    /// Each name with its body, or with none after `#undef`.
    defined: FxHashMap<&'a str, Vec<Span>>,
    offset: usize,
    notes: Notes,
}

/// `text` without the branches that are not taken. Every byte keeps its offset.
pub(super) fn select(text: &str, target: Target) -> (Cow<'_, str>, Notes) {
    // In Python, `# if` and `# else` are comments.
    let has = |word: &str, spaced: bool| {
        text.lines().filter_map(|line| directive(line, spaced)).any(|found| found.0 == word)
    };
    if !text.contains("if") || !(has("endif", true) || has("else", false) || has("elif", false)) {
        return (text.into(), Vec::new());
    }
    let spaced = text.lines().any(|line| {
        directive(line, true).is_some_and(|found| found.0 == "endif")
            && directive(line, false).is_none()
    });
    let mut macros =
        Macros { text, target, defined: FxHashMap::default(), offset: 0, notes: Vec::new() };
    // For each open `#if`: whether this branch is taken, and whether none that follows can be.
    let mut open: Vec<(bool, bool)> = Vec::new();
    let mut kept = String::with_capacity(text.len());
    while kept.len() < text.len() {
        let rest = &text[kept.len()..];
        let end = rest
            .match_indices('\n')
            .find(|(at, _)| !rest[..*at].trim_end_matches([' ', '\r']).ends_with('\\'));
        let line = &rest[..end.map_or(rest.len(), |(at, _)| at + 1)];
        let mut visible = open.last().is_none_or(|branch| branch.0);
        macros.offset = kept.len();
        match directive(line, spaced) {
            Some((word @ ("if" | "ifdef" | "ifndef"), condition)) => {
                let taken = visible && macros.holds(word, condition);
                open.push((taken, taken || !visible));
                visible = false;
            }
            Some((word @ ("elif" | "elifdef" | "elifndef" | "else"), condition)) => {
                let settled = open.pop().map(|branch| branch.1).unwrap_or_else(|| {
                    macros.note(format!("`#{word}` has no `#if`, so the branch before it counts"));
                    true
                });
                let taken = !settled && (word == "else" || macros.holds(word, condition));
                open.push((taken, taken || settled));
                visible = false;
            }
            Some(("endif", _)) => drop(open.pop()),
            Some((word @ ("define" | "undef"), definition)) if visible => {
                let (name, body) = split_word(definition);
                let start = body.as_ptr().addr() - text.as_ptr().addr();
                let span = Span::new(start, start + body.len());
                macros.defined.insert(name, if word == "define" { vec![span] } else { Vec::new() });
            }
            _ => {}
        }
        if visible {
            kept.push_str(line);
        } else {
            kept.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
    }
    (kept.into(), macros.notes)
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter| !is_word(letter)).unwrap_or(text.len()))
}

/// The word after a line's `#`, and the rest without its comment.
fn directive(line: &str, spaced: bool) -> Option<(&str, &str)> {
    let after = line.trim_start().strip_prefix('#')?;
    let (word, rest) = split_word(if spaced { after.trim_start() } else { after });
    let rest = rest.split("//").next()?.split("/*").next()?.trim();
    // Python that is commented out ends with a colon.
    let is_comment = rest.ends_with(':') || (word == "else" && rest.contains(char::is_lowercase));
    (!word.is_empty() && !is_comment).then_some((word, rest))
}

impl Macros<'_> {
    fn note(&mut self, note: String) {
        if self.notes.last().is_none_or(|last| last.1 != note) {
            self.notes.push((self.offset, note));
        }
    }

    /// The body of the macro `name`, or `None` with a note if the script does not settle it.
    fn body(&mut self, name: &str) -> Option<String> {
        if let Some(bodies) = self.defined.get(name) {
            return bodies.first().map(|body| self.text[body.range()].into());
        }
        let (is_nvidia, chip) = (self.target.vendor() == Vendor::Nvidia, self.target.name());
        match name {
            "__CUDA_ARCH__" => is_nvidia.then(|| format!("{}0", &chip["sm".len()..])),
            "__CUDACC__" => is_nvidia.then(|| "1".into()),
            "__HIPCC__" | "__HIP_DEVICE_COMPILE__" => (!is_nvidia).then(|| "1".into()),
            "__cplusplus" => Some("201703".into()),
            "true" => Some("1".into()),
            "false" => None,
            _ if name.starts_with("__gfx") => (name.trim_matches('_') == chip).then(|| "1".into()),
            _ => {
                // An include guard defines its name on the next line.
                let next =
                    self.text[self.offset..].lines().nth(1).and_then(|line| directive(line, true));
                if next.is_none_or(|(word, rest)| word != "define" || split_word(rest).0 != name) {
                    self.note(format!("the macro `{name}` is not defined above, so `#if` takes it as undefined, or 0"));
                }
                None
            }
        }
    }

    /// Writes `text` with a number for each name.
    fn expand(&mut self, mut text: &str, out: &mut String, depth: usize) -> Option<()> {
        while let Some(start) = text.find(is_word) {
            (depth < MAX_DEPTH && out.len() < MAX_CONDITION).then_some(())?;
            out.push_str(&text[..start]);
            out.push(' ');
            let word;
            (word, text) = split_word(&text[start..]);
            if word.starts_with(|letter: char| letter.is_ascii_digit()) {
                out.push_str(word);
            } else if word == "defined" {
                let bracketed = text.trim_start().strip_prefix('(');
                let (name, rest) = split_word(bracketed.unwrap_or(text).trim_start());
                text =
                    if bracketed.is_some() { rest.trim_start().strip_prefix(')')? } else { rest };
                out.push(if self.body(name).is_some() { '1' } else { '0' });
            } else if let Some(body) = self.body(word) {
                self.expand(&body, out, depth + 1)?;
            } else {
                out.push('0');
                if text.starts_with('(') {
                    text = text.split_once(')')?.1;
                }
            }
        }
        out.push_str(text);
        Some(())
    }

    fn holds(&mut self, word: &str, condition: &str) -> bool {
        if word.ends_with("def") {
            return self.body(split_word(condition).0).is_some() != word.ends_with("ndef");
        }
        let mut text = String::from("bool holds = (");
        let value = self
            .expand(condition, &mut text, 0)
            .and_then(|()| evaluate(&(text + ");"), self.target));
        value.unwrap_or_else(|| {
            self.note(format!(
                "`#{word} {}` cannot be evaluated, so it counts as 0",
                &condition[..condition.floor_char_boundary(80)]
            ));
            false
        })
    }
}

fn evaluate(text: &str, target: Target) -> Option<bool> {
    let statement = Reader::new(text).next()?;
    let language = Language::Cpp;
    let setting = Setting {
        text,
        target,
        target_chosen: false,
        language,
        aliases: &[],
        attributes: "",
        prefix: "",
    };
    // With a budget of its own, the branch taken does not depend on what was spent before.
    let memo = budget::with(budget::KEYSTROKE, || {
        Interpreter::run(setting, &Scope::default(), &statement)
    });
    read(&memo.result.ok()?).ok()
}
