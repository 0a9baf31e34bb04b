//! MLIR attributes, as plain trees.

use crate::diagnostic::{Result, ensure, error};

const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Int(i64),
    /// A keyword, string, symbol, float or type. An entry with no value is `true`.
    Word(String),
    /// `[..]`, `array<i32: ..>` or `dense<..>`
    List(Vec<Attribute>),
    Dictionary(Vec<(String, Attribute)>),
    /// `#name<{..}>`, such as `#ttg.blocked<{..}>`; the name is without its `#`.
    Dialect(String, Vec<(String, Attribute)>),
}

impl Attribute {
    pub fn read(text: &str) -> Result<Self> {
        Self::read_first(text, &[])
    }

    /// The attribute at the start of `text`, which must end there or go on with one of `ends`.
    pub fn read_first(text: &str, ends: &[char]) -> Result<Self> {
        let mut rest = text;
        let (attribute, rest) = (attribute(&mut rest, 0)?, rest.trim_start());
        let stray = rest.split([' ', ',', '>']).next().unwrap_or(rest);
        ensure!(
            rest.is_empty() || rest.starts_with(ends),
            "`{stray}` follows the end of an attribute"
        );
        Ok(attribute)
    }

    /// The entries of a dictionary or of a dialect's attribute.
    pub fn into_entries(self) -> Vec<(String, Self)> {
        match self {
            Self::Dictionary(entries) | Self::Dialect(_, entries) => entries,
            _ => Vec::new(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let (Self::Dictionary(entries) | Self::Dialect(_, entries)) = self else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn int(&self) -> Option<i64> {
        if let Self::Int(int) = self { Some(*int) } else { None }
    }

    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    /// Each item of a list, read by `item`.
    pub fn list<T>(&self, item: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        if let Self::List(items) = self { items.iter().map(item).collect() } else { None }
    }

    pub fn ints(&self) -> Option<Vec<i64>> {
        self.list(Self::int)
    }
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.trim_start().strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Takes text up to one of `stops`, outside any brackets and strings.
fn until<'a>(rest: &mut &'a str, stops: &str) -> &'a str {
    let (mut depth, mut quoted, mut before) = (0, false, ' ');
    let end = rest.find(|c: char| {
        let arrow = std::mem::replace(&mut before, c) == '-' && c == '>';
        quoted ^= c == '"';
        let stop = !quoted && !arrow && depth == 0 && stops.contains(c);
        if !quoted && !arrow {
            depth += i32::from("<([{".contains(c)) - i32::from(">)]}".contains(c));
        }
        stop
    });
    let (taken, after) = rest.split_at(end.unwrap_or(rest.len()));
    *rest = after;
    taken.trim()
}

/// Reads items up to `close`, with commas between.
fn items<T>(rest: &mut &str, close: &str, item: impl Fn(&mut &str) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !eat(rest, close) {
        items.push(item(rest)?);
        let ends = rest.trim_start().starts_with(close);
        ensure!(eat(rest, ",") || ends, "an attribute lacks a `,` or its closing `{close}`");
    }
    Ok(items)
}

fn entries(rest: &mut &str, depth: usize) -> Result<Vec<(String, Attribute)>> {
    items(rest, "}", |rest| {
        let key = until(rest, "=,}").trim_matches('"').to_owned();
        let unit = || Ok(Attribute::Word("true".into()));
        Ok((key, if eat(rest, "=") { attribute(rest, depth + 1) } else { unit() }?))
    })
}

fn attribute(rest: &mut &str, depth: usize) -> Result<Attribute> {
    ensure!(depth <= MAX_DEPTH, "attributes are nested deeper than the limit of {MAX_DEPTH}");
    let item = |rest: &mut &str| attribute(rest, depth + 1);
    let value = if eat(rest, "[") {
        Attribute::List(items(rest, "]", item)?)
    } else if eat(rest, "<{") {
        let entries = entries(rest, depth)?;
        eat(rest, ">");
        Attribute::Dictionary(entries)
    } else if eat(rest, "{") {
        Attribute::Dictionary(entries(rest, depth)?)
    } else if eat(rest, "array<") {
        until(rest, ":>");
        eat(rest, ":");
        Attribute::List(items(rest, ">", item)?)
    } else if eat(rest, "dense<") {
        Attribute::List(items(rest, ">", item)?)
    } else {
        let mut ahead = *rest;
        let name = until(&mut ahead, "<,]}>");
        if eat(&mut ahead, "<") && eat(&mut ahead, "{") {
            let entries = entries(&mut ahead, depth)?;
            eat(&mut ahead, ">").then_some(()).ok_or_else(|| error!("{name} lacks its `>`"))?;
            *rest = ahead;
            Attribute::Dialect(name.trim_start_matches('#').into(), entries)
        } else {
            let word = until(rest, ":,]}>");
            ensure!(!word.is_empty(), "an attribute lacks its value");
            word.parse()
                .map_or_else(|_| Attribute::Word(word.trim_matches('"').into()), Attribute::Int)
        }
    };
    if eat(rest, ":") {
        until(rest, ",]}>");
    }
    Ok(value)
}
