//! One entry of the table of operations.

use super::call::{Call, Library};
use super::traits::Trait;
use super::value::Value;
use crate::diagnostic::Result;

/// An operation: how it is written, what it accepts, how it folds, and how it is explained.
///
/// A call checks the arity, then the traits in order, then the op's own check, and last folds.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub name: &'static str,
    /// Other names in scripts.
    pub aliases: &'static [&'static str],
    /// `a, b=, *rest`: `=` marks an optional operand, and `b|c=` has two keywords.
    params: &'static str,
    pub mlir: Option<&'static str>,
    /// The names under which it follows a dot, with the receiver as first operand.
    pub members: &'static [&'static str],
    /// The one library whose op this is, where the other has its own of the same name.
    pub library: Option<Library>,
    pub traits: &'static [Trait],
    pub help: &'static str,
    /// A source, and the value of its last statement.
    pub example: (&'static str, &'static str),
    pub(super) check: Option<fn(&Call) -> Result<()>>,
    pub(super) fold: fn(&mut Call) -> Result<Value>,
    member: Option<&'static str>,
}

/// A parameter of an [`Op`].
#[derive(Clone, Copy, Debug)]
pub struct Param {
    keywords: &'static str,
    pub optional: bool,
    /// Whether it takes all further positional operands.
    pub variadic: bool,
}

impl Param {
    pub fn name(&self) -> &'static str {
        self.keywords().next().unwrap_or_default()
    }

    pub fn keywords(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keywords.split('|')
    }
}

impl Op {
    pub const fn new(
        name: &'static str,
        params: &'static str,
        fold: fn(&mut Call) -> Result<Value>,
    ) -> Self {
        Self {
            name,
            aliases: &[],
            params,
            mlir: None,
            members: &[],
            library: None,
            traits: &[],
            help: "",
            example: ("", ""),
            check: None,
            fold,
            member: None,
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn mlir(self, name: &'static str) -> Self {
        Self { mlir: Some(name), ..self }
    }

    pub const fn member(self, name: &'static str) -> Self {
        Self { member: Some(name), ..self }
    }

    pub const fn members(self, members: &'static [&'static str]) -> Self {
        Self { members, ..self }
    }

    pub const fn library(self, library: Library) -> Self {
        Self { library: Some(library), ..self }
    }

    pub const fn traits(self, traits: &'static [Trait]) -> Self {
        Self { traits, ..self }
    }

    pub const fn check(self, check: fn(&Call) -> Result<()>) -> Self {
        Self { check: Some(check), ..self }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub const fn example(self, source: &'static str, value: &'static str) -> Self {
        Self { example: (source, value), ..self }
    }

    /// Its name and aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }

    /// Every name under which it follows a dot.
    pub fn member_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.member.into_iter().chain(self.members.iter().copied())
    }

    pub fn params(&self) -> impl Iterator<Item = Param> + Clone + use<> {
        self.params.split(',').map(str::trim_ascii).filter(|text| !text.is_empty()).map(|text| {
            let variadic = text.starts_with('*');
            let optional = variadic || text.ends_with('=');
            Param {
                keywords: text.trim_start_matches('*').trim_end_matches('='),
                optional,
                variadic,
            }
        })
    }

    /// Such as `append(x, elem, n=)`.
    pub fn signature(&self) -> String {
        let written = self.params().map(|param| match param {
            Param { variadic: true, .. } => format!("*{}", param.name()),
            Param { optional: true, .. } => format!("{}=", param.name()),
            _ => param.name().to_owned(),
        });
        format!("{}({})", self.name, written.collect::<Vec<_>>().join(", "))
    }
}
