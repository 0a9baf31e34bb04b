//! The kinds of picture, and which one a value gets.
//!
//! A kind fills in a [`Sheet`] with its sentence, controls and panels, and gives a [`Subject`].

mod bank_strip;
mod compare;
mod derivation;
mod graph;
mod inside;
mod layout;
mod mma;
mod partition;
mod sector_strip;
mod subset;
mod swizzle;
mod tensors;
mod tilings;
mod timeline;
mod traffic;

use traffic::Report;

use super::panel::Shape;
use super::sheet::Sheet;
use super::subject::{Answer, Focus, Spot, Subject};
use crate::algebra::{Axis, Dim, Layout, Tensor};
use crate::diagnostic::Result;
use crate::hardware::Target;
use crate::ops::Value;
use crate::program::{Origin, Row};

/// The name of a panel whose statement binds none.
const UNNAMED: &str = "L";

#[derive(Clone, Copy)]
struct Context<'a> {
    /// What the statement binds.
    name: &'a str,
    target: Target,
    /// The op that made the value.
    origin: Option<&'a Origin>,
}

/// Whether a value has a picture of its own, unlike an int or a pointer.
pub fn has_picture(value: &Value) -> bool {
    match value {
        Value::None | Value::Bool(_) | Value::Text(_) | Value::Tuple(_) | Value::Element(_) => {
            false
        }
        Value::Pointer(_) | Value::Scalar(_) | Value::Vector(_) => false,
        Value::List(items) => items.iter().any(has_picture),
        _ => true,
    }
}

pub(super) fn choose(
    sheet: &mut Sheet,
    target: Target,
    row: &Row,
    value: &Value,
    pinned: Option<&Row>,
) -> Result<Box<dyn Subject>> {
    let name = row.name.as_deref().and_then(|names| names.rsplit(", ").next());
    let context = Context { name: name.unwrap_or(UNNAMED), target, origin: row.origin.as_ref() };
    if let Some((other, pinned)) =
        pinned.and_then(|row| Some((row, row.value()?))).filter(|_| has_picture(value))
    {
        let title = |row: &Row| row.name.clone().unwrap_or_else(|| format!("line {}", row.line));
        return compare::compare(sheet, context, [title(other), title(row)], [pinned, value]);
    }
    if has_picture(value) {
        return picture(sheet, context, value);
    }
    // A number such as a size or an offset is shown with what it was taken from.
    let operand =
        row.origin.iter().flat_map(|origin| &origin.operands).find(|operand| has_picture(operand));
    let subject = match operand {
        Some(operand) => picture(sheet, Context { name: UNNAMED, target, origin: None }, operand)?,
        None => Box::new(Blank),
    };
    let text = if let Value::Tuple(tuple) = value { tuple.to_string() } else { value.to_string() };
    let about = if operand.is_some() {
        format!("Its operand: {}", sheet.sentence)
    } else {
        format!("There is no picture of {}.", value.noun())
    };
    sheet.notes.insert(0, about);
    (sheet.sentence, sheet.tone) =
        (name.map_or(text.clone(), |name| format!("{name} = {text}")), super::Tone::Plain);
    Ok(subject)
}

fn picture(sheet: &mut Sheet, context: Context, value: &Value) -> Result<Box<dyn Subject>> {
    if let Some(subject) = tilings::choose(sheet, context, value)? {
        return Ok(subject);
    }
    match value {
        Value::Layout(layout) => tensors::choose(sheet, context, &Tensor::from((**layout).clone())),
        Value::Tensor(tensor) => tensors::choose(sheet, context, tensor),
        Value::Swizzle(swizzle) => {
            swizzle::swizzled(sheet, context, swizzle::over_its_period(*swizzle), *swizzle)
        }
        Value::Tile(tile) => {
            // What the tile picks out of a large enough tensor is each mode's layout along its own axis.
            let modes = tile.leaves().map(|mode| mode.to_layout().unwrap_or_else(Layout::unit));
            let along = |(index, mode): (usize, Layout)| {
                let axis = Axis::new([index])?;
                Ok(mode.map(|dim| Dim { axis, ..dim.clone() }))
            };
            let modes = modes.enumerate().map(along).collect::<Result<Vec<_>>>()?;
            tensors::choose(sheet, context, &Layout::list(modes).into())
        }
        Value::Subset(set) => subset::subset(sheet, set),
        Value::Graph(graph) => graph::graph(sheet, graph),
        Value::Banks(report) => {
            traffic::accesses(sheet, context, Report::Banks(report.clone()), None)
        }
        Value::Coalescing(report) => {
            traffic::accesses(sheet, context, Report::Sectors(report.clone()), None)
        }
        Value::List(items) if let Some(last) = items.iter().rfind(|item| has_picture(item)) => {
            picture(sheet, Context { origin: None, ..context }, last)
        }
        _ => Err(crate::diagnostic::error!("there is no picture of {}", value.noun())),
    }
}

/// No panels, so nothing to answer.
pub(super) struct Blank;

impl Subject for Blank {
    fn shapes(&self, _: usize, _: Focus) -> Vec<Shape> {
        Vec::new()
    }

    fn describe(&self, _: Spot, _: &mut Answer) {}
}
