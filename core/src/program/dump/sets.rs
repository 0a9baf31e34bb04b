//! Verifies and composes the `gml_st` ops of a module.

use rustc_hash::FxHashMap;

use super::{Row, alike, failure, outcome};
use crate::algebra::{Int, Layout, Leaf, Nest, Subset, Tensor};
use crate::diagnostic::{Result, ensure, error};
use crate::ops::{self, Context, Value};
use crate::program::Origin;
use crate::syntax::mlir::{Kind, Module, Operation, Token};

/// Each set by its name.
type Sets = FxHashMap<String, Subset>;

pub(super) fn check(module: &Module, context: Context, rows: &mut Vec<Row>) {
    let mut sets = Sets::default();
    for op in module.ops() {
        if op.name().ends_with(".func") {
            sets.clear();
        }
        let Some(name) = op.name().starts_with("gml_st.").then(|| op.results().pop()).flatten()
        else {
            continue;
        };
        let row = match evaluate(op, context, &sets) {
            Ok(Some(row)) => row,
            Ok(None) => continue,
            Err(error) => failure(op.line(), op.blame(error)),
        };
        match row.value() {
            Some(Value::Subset(set)) => drop(sets.insert(name.clone(), Subset::clone(set))),
            _ => drop(sets.remove(&name)),
        }
        rows.push(Row { name: Some(name), ..row });
    }
}

/// The entries of `8x?`, with the dynamic ones named after `name`.
fn sizes<'a>(entries: impl Iterator<Item = &'a str>, name: &str) -> Result<Vec<Int>> {
    let size = |(index, entry): (usize, &str)| match entry.trim() {
        "?" => Ok(Int::symbol(format!("{name}.{index}"), 1, false)),
        entry => entry.parse::<i64>().map(Int::from).map_err(|_| error!("`{entry}` is not a size")),
    };
    entries.enumerate().filter(|(_, entry)| !entry.is_empty()).map(size).collect()
}

/// The operand's set. One that no op here made, such as an argument, is the root of its chain.
fn superset(sets: &Sets, name: &str, written: &str, least_rank: usize) -> Result<Subset> {
    if let Some(set) = sets.get(name) {
        ensure!(
            alike(&set.to_string(), written),
            "{name} is {set}, but {written} is written for it"
        );
        return Ok(set.clone());
    }
    if written == "!gml_st.point" {
        // A point's type has no rank, so it has whatever dimensions the op lists.
        let unknown = |part| sizes(std::iter::repeat_n("?", least_rank), &format!("{name}{part}"));
        return Subset::space(unknown(".root")?)?.point(&unknown("")?);
    }
    let shape = written.strip_prefix("!gml_st.tile<").and_then(|rest| rest.strip_suffix('>'));
    let shape = shape.ok_or_else(|| error!("needs a tile or a point, but {name} is {written}"))?;
    Subset::space(sizes(shape.split('x'), name)?)
}

fn list(op: Operation, tokens: &[Token]) -> Result<Value> {
    let entry = |token: &Token| match (token.kind, op.text(*token)) {
        (Kind::Value, name) => Ok(Int::symbol(name, 1, false).into()),
        (_, text) => text.parse::<i64>().map(Value::from).map_err(|_| {
            error!("a list holds integers and index values, not `{text}`").at(token.span())
        }),
    };
    Ok(tokens.iter().filter(|token| !token.is(b',')).map(entry).collect::<Result<Vec<_>>>()?.into())
}

fn evaluate(op: Operation, context: Context, sets: &Sets) -> Result<Option<Row>> {
    let types = op.signature().all().map(|token| Ok(op.module.expand(token.span())?.into_owned()));
    let types = types.collect::<Result<Vec<_>>>()?;
    let entry = ops::find_mlir(op.name());
    if entry.is_none() && op.name() != "gml_st.materialize" {
        return Ok(None);
    }
    ensure!(!op.is_generic(), "is read in its custom form only");
    let (first, written) =
        types.first().zip(types.last()).ok_or_else(|| error!("lacks its types"))?;
    let Some(entry) = entry else { return materialize(op, sets, &types).map(Some) };

    let lists = op.groups(op.split_at_types().0, b'[');
    let mut operands = lists.iter().map(|tokens| list(op, tokens)).collect::<Result<Vec<_>>>()?;
    if entry.name != "space" {
        let name = op.operands().next().ok_or_else(|| error!("lacks its superset"))?;
        let listed = lists.iter().copied().flatten().filter_map(|&t| op.text(t).parse::<u8>().ok());
        let rank = listed.max().map_or(0, |last| usize::from(last) + 1);
        operands.insert(0, superset(sets, name, first, rank)?.into());
    }
    let wanted = entry.params().count();
    ensure!(operands.len() == wanted, "is written {} with {wanted} parts", entry.signature());
    let answer = entry.call(context, &operands, &[])?;
    let inferred = answer.value.to_string();
    ensure!(alike(&inferred, written), "has the result type {inferred}, but {written} is written");
    let origin = Some(Origin { op: entry.name.into(), operands });
    let row = Row::new(op.line(), op.span(), None, outcome(Ok(answer.value)));
    Ok(Some(Row { notes: answer.notes, origin, ..row }))
}

/// A builtin tensor has no layout, so this gives the view of its row-major one.
fn materialize(op: Operation, sets: &Sets, types: &[String]) -> Result<Row> {
    let (&[source, set], [source_type, set_type, ..]) =
        (&op.operands().collect::<Vec<_>>()[..], types)
    else {
        return Err(error!("is written `%source[%set] : source type[set type]`"));
    };
    let shaped = source_type.split_once('<').and_then(|(_, rest)| rest.rsplit_once('x'));
    let shape = sizes(shaped.map_or("", |(shape, _)| shape).split('x'), source)?;
    let mut subset = superset(sets, set, set_type, shape.len())?;
    if !sets.contains_key(set) && subset.root.len() == shape.len() {
        subset.root.clone_from(&shape);
    }
    let value = if shape.is_empty() || subset.dims.iter().any(|dim| dim.size.is(0)) {
        ensure!(shape.len() == subset.dims.len(), "{source} and {set} differ in rank");
        subset.into()
    } else {
        let layout = Layout::row_major(&Nest::flat(shape.into_iter().map(Leaf::Int)))?;
        let whole =
            Tensor::from(layout).with_iter(crate::algebra::Iter::Coord(Nest::from(0).into()));
        subset.materialize(&whole)?.into()
    };
    Ok(Row::new(op.line(), op.span(), None, outcome(Ok(value))))
}
