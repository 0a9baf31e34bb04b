//! The variables of a script.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::evaluation::Origin;
use super::operators::Nature;
use crate::diagnostic::{Result, Severity, Span, error};
use crate::ops::{Library, Value};
use crate::syntax::{Owner, Pattern};

/// A value, with where it came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Found {
    pub value: Value,
    pub span: Span,
    /// Whose meaning its methods and subscripts have.
    pub library: Library,
    pub origin: Option<Rc<Origin>>,
    pub nature: Nature,
}

#[derive(Default)]
pub(super) struct Scope {
    /// Each value, or how its statement failed.
    variables: FxHashMap<String, Result<Found, Severity>>,
    /// For the last part of each name, a hash of all that led to its value.
    versions: FxHashMap<String, u64>,
    /// For each name last bound in a struct, where that struct ends.
    members: FxHashMap<String, u64>,
    /// The variables that members hide, each with the offset at which it is back.
    hidden: Vec<(usize, String, Result<Found, Severity>)>,
    /// How many unknown names have been reported.
    pub unknowns: Cell<usize>,
}

impl Scope {
    pub fn has(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    pub fn len(&self) -> usize {
        self.variables.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    pub fn get(&self, name: &str, span: Span) -> Option<Result<Found>> {
        Some(match self.variables.get(name)? {
            Ok(found) => Ok(Found { span, ..found.clone() }),
            Err(severity) => {
                let mut error =
                    error!("`{name}` has no value, because the statement that defines it failed");
                error.severity = *severity;
                Err(error.at(span))
            }
        })
    }

    pub fn version(&self, word: &str) -> Option<u64> {
        self.versions.get(word).copied()
    }

    /// Binds `targets` to what the statement with `key` gave. If they do not fit it, all of them fail.
    pub fn bind(&mut self, targets: &[Pattern], result: Result<Found>, key: u64) -> Result<Found> {
        let result = result.and_then(|found| {
            targets.iter().try_for_each(|target| self.unpack(target, &found))?;
            Ok(found)
        });
        for name in targets.iter().flat_map(Pattern::names).filter(|name| *name != "_") {
            // The key covers the last version, since the statement holds this very word.
            self.versions.insert(name.rsplit('.').next().unwrap_or(name).into(), key);
            if let Err(error) = &result {
                self.variables.insert(name.into(), Err(error.severity));
            }
        }
        result
    }

    /// Before `name` is bound at `offset`: a member hides an outer variable only within its struct.
    pub fn declare(&mut self, name: &str, owner: Option<Owner>, offset: usize) {
        let Some(owner) = owner else {
            self.members.remove(name);
            return;
        };
        let end = self.members.insert(name.into(), owner.end as u64);
        let is_outer = end.is_none_or(|end| end > offset as u64 && end != owner.end as u64);
        if let Some(outer) = self.variables.get(name).filter(|_| is_outer) {
            self.hidden.push((owner.end, name.into(), outer.clone()));
        }
    }

    /// After the member `name` is bound: it also goes by `Owner::name`.
    pub fn qualify(&mut self, name: &str, owner: Owner) {
        if let Some(value) = self.variables.get(name).cloned() {
            self.variables.insert(format!("{}.{name}", owner.name), value);
        }
    }

    /// Brings back what the structs that end before `offset` hid.
    pub fn reach(&mut self, offset: usize) {
        while let Some((_, name, value)) = self.hidden.pop_if(|hidden| hidden.0 < offset) {
            self.members.remove(&name);
            self.versions
                .entry(name.clone())
                .and_modify(|version| *version = version.wrapping_add(1));
            self.variables.insert(name, value);
        }
    }

    fn unpack(&mut self, target: &Pattern, found: &Found) -> Result<()> {
        match target {
            Pattern::Name(name) if name == "_" => {}
            Pattern::Name(name) => drop(self.variables.insert(name.clone(), Ok(found.clone()))),
            Pattern::Tuple(parts, span) => {
                let items = found.value.items();
                if items.len() != parts.len() {
                    let (wanted, noun, given) = (parts.len(), found.value.noun(), items.len());
                    return Err(error!(
                        "cannot unpack {noun} with {given} parts into {wanted} names"
                    )
                    .at(*span));
                }
                for (part, value) in parts.iter().zip(items) {
                    self.unpack(part, &Found { value, origin: None, ..*found })?;
                }
            }
        }
        Ok(())
    }
}
