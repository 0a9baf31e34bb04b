//! Calling an operation: binding its operands, and reporting where the libraries go wrong.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::convert::FromValue;
use super::op::Op;
use super::value::Value;
use crate::algebra::libraries::{self, Remark};
use crate::algebra::{Int, Leaf};
use crate::diagnostic::{Error, Result, Severity, budget, error, nearest};
use crate::hardware::Target;

/// Whose meaning a call has, where the two differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Library {
    #[default]
    Fly,
    Cute,
}

impl Library {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fly => "FlyDSL",
            Self::Cute => "CuTe",
        }
    }
}

/// All that an op may depend on beside its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    pub target: Target,
    /// Whether the user chose the target, rather than an atom or the default.
    pub target_chosen: bool,
    pub library: Library,
}

/// A better value for an operand, which the program offers as a fix.
#[derive(Clone, Debug)]
pub struct Suggestion {
    pub label: String,
    /// Its place among the positional operands and then the keywords, as they were passed.
    pub operand: usize,
    pub value: Value,
}

/// What a successful call gives.
#[derive(Clone, Debug)]
pub struct Answer {
    pub value: Value,
    /// The operands in the order of the parameters, with `None` for those left out.
    pub operands: Vec<Value>,
    pub notes: Vec<String>,
    pub suggestions: Vec<Suggestion>,
    /// The library's answer, where that is wrong and `value` is right.
    pub library_answer: Option<String>,
}

/// An op's view of one call. Operands are numbered by their parameters.
pub struct Call<'a> {
    pub target: Target,
    pub target_chosen: bool,
    pub library: Library,
    op: &'a Op,
    /// Each operand with its place as passed; those of a `*rest` parameter come last.
    operands: Vec<Option<(usize, &'a Value)>>,
    notes: Vec<String>,
    suggestions: Vec<Suggestion>,
}

impl<'a> Call<'a> {
    /// The name of the op that is being called.
    pub fn name(&self) -> &'static str {
        self.op.name
    }

    /// The operand as passed, if it was.
    pub fn value(&self, index: usize) -> Option<&'a Value> {
        self.operands.get(index).copied().flatten().map(|(_, value)| value)
    }

    pub fn get<T: FromValue>(&self, index: usize) -> Result<T> {
        let read = self.value(index).map_or(Ok(None), T::from_value);
        read.map_err(|error| error.blame(index))?.ok_or_else(|| self.mismatch(index, T::NOUN))
    }

    /// An optional operand; `None` counts as left out.
    pub fn opt<T: FromValue>(&self, index: usize) -> Result<Option<T>> {
        match self.value(index) {
            None | Some(Value::None) => Ok(None),
            Some(_) => self.get(index).map(Some),
        }
    }

    /// The operands from `first` on, for a `*rest` parameter.
    pub fn rest<T: FromValue>(&self, first: usize) -> Result<Vec<T>> {
        let given = (first..self.operands.len()).filter(|&index| self.value(index).is_some());
        given.map(|index| self.get(index)).collect()
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Offers `value` in place of an operand.
    pub fn suggest(&mut self, label: impl Into<String>, index: usize, value: impl Into<Value>) {
        if let Some(operand) = self.place(index) {
            self.suggestions.push(Suggestion { label: label.into(), operand, value: value.into() });
        }
    }

    /// The one wording for an operand that is not what the op needs.
    pub fn mismatch(&self, index: usize, wanted: &str) -> Error {
        let name = self.op.params().take(index + 1).last().map_or("operand", |param| param.name());
        let found = match self.value(index) {
            None => "is missing".to_owned(),
            Some(Value::None) => "is None".to_owned(),
            Some(value) => format!("is {}, {}", value.noun(), abridged(&value.to_string())),
        };
        error!("{}: `{name}` must be {wanted}, but {found}", self.op.name).blame(index)
    }

    fn place(&self, index: usize) -> Option<usize> {
        self.operands.get(index).copied().flatten().map(|(place, _)| place)
    }

    fn run(&mut self) -> Result<Value> {
        self.op.traits.iter().try_for_each(|condition| condition.check(self))?;
        self.op.check.map_or(Ok(()), |check| check(self))?;
        let value = (self.op.fold)(self)?;
        value.check_size()?;
        Ok(value)
    }
}

fn abridged(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{}..", &text[..end]),
        None => text.to_owned(),
    }
}

impl Op {
    /// Checks and folds a call. An error's `operand` counts the positional operands and then the
    /// keywords, as they were passed.
    pub fn call(
        &self,
        context: Context,
        positional: &[Value],
        keywords: &[(&str, Value)],
    ) -> Result<Answer> {
        budget::spend(30)?;
        let Context { target, target_chosen, library } = context;
        let operands = self.bind(positional, keywords)?;
        let (notes, suggestions) = (Vec::new(), Vec::new());
        let mut call =
            Call { target, target_chosen, library, op: self, operands, notes, suggestions };

        let (result, remarks) = libraries::observe(|| call.run());
        let (mut notes, suggestions) = (take(&mut call.notes), take(&mut call.suggestions));
        let (mut library_answer, mut fault) = (None, None);
        for remark in remarks {
            match remark {
                Remark::Note(note) => notes.push(note),
                Remark::Corrected { why, cute_too } if cute_too || library == Library::Fly => {
                    fault = fault.or(Some(why))
                }
                Remark::Corrected { .. } => {}
            }
        }
        let settled = !result.as_ref().is_err_and(|error| error.severity == Severity::OverBudget);
        if fault.is_some() && settled {
            library_answer = libraries::imitate(|| call.run()).ok().map(|value| value.to_string());
        }
        let library = library.name();
        match result {
            Ok(value) => {
                library_answer = library_answer.filter(|theirs| *theirs != value.to_string());
                if let Some((theirs, why)) = library_answer.as_ref().zip(fault) {
                    notes.push(format!("{library} gives {}, which is wrong: {why}", bare(theirs)));
                }
                if context.library == Library::Fly && exceeds_32_bits(&value) {
                    notes.push("this does not fit in 32 bits, so FlyDSL would wrap it".into());
                }
                let operand = |index| call.value(index).cloned().unwrap_or(Value::None);
                let operands = (0..call.operands.len()).map(operand).collect();
                Ok(Answer { value, operands, notes, suggestions, library_answer })
            }
            Err(mut error) => {
                error.operand = error.operand.and_then(|index| call.place(index));
                if let Some(theirs) = &library_answer {
                    error.message += &format!(". {library} silently gives {}", bare(theirs));
                }
                error.library_answer = library_answer;
                Err(error)
            }
        }
    }

    fn bind<'a>(
        &self,
        positional: &'a [Value],
        keywords: &'a [(&str, Value)],
    ) -> Result<Vec<Option<(usize, &'a Value)>>> {
        let params: smallvec::SmallVec<[_; 8]> = self.params().collect();
        let usage =
            |what: String| error!("{} {what}; it is written {}", self.name, self.signature());
        let (given, most) = (positional.len(), params.len());
        if given > most && !params.last().is_some_and(|param| param.variadic) {
            let plural = if most == 1 { "" } else { "s" };
            return Err(usage(format!("takes {most} operand{plural}, not {given}")).blame(most));
        }
        let mut operands: Vec<_> = positional.iter().enumerate().map(Some).collect();
        operands.resize(given.max(most), None);
        for (place, (keyword, value)) in (given..).zip(keywords) {
            let named = params.iter().position(|param| param.keywords().any(|k| k == *keyword));
            let Some(index) = named else {
                let near = nearest(keyword, params.iter().flat_map(|param| param.keywords()));
                let hint =
                    near.map(|name| format!(" (did you mean `{name}`?)")).unwrap_or_default();
                return Err(usage(format!("has no operand `{keyword}`{hint}")).blame(place));
            };
            if operands[index].replace((place, value)).is_some() {
                return Err(usage(format!("is given `{keyword}` twice")).blame(place));
            }
        }
        match params.iter().zip(&operands).find(|(param, given)| !param.optional && given.is_none())
        {
            Some((missing, _)) => Err(usage(format!("needs `{}`", missing.name()))),
            None => Ok(operands),
        }
    }
}

/// A layout or tuple without its type's brackets.
fn bare(text: &str) -> &str {
    let prefixes = ["!fly.layout<", "!fly.int_tuple<", "!fly.composed_layout<"];
    let inside = |prefix| text.strip_prefix(prefix)?.strip_suffix('>');
    prefixes.into_iter().find_map(inside).unwrap_or(text)
}

fn exceeds_32_bits(value: &Value) -> bool {
    let wide = |int: &Int| int.as_static().is_some_and(|n| i32::try_from(n).is_err());
    let layout = match value {
        Value::Tuple(tuple) => return tuple.leaves().filter_map(Leaf::scale).any(wide),
        Value::Layout(layout) => layout,
        Value::Tensor(tensor) => &tensor.layout,
        _ => return false,
    };
    layout.leaves().any(|dim| wide(&dim.extent) || wide(&dim.stride))
}
