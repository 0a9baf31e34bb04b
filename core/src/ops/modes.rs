//! Operations that pick and regroup the modes of a tuple, a layout or a tensor.

use std::ops::Range;

use super::{Call, Library, MAX_NODES, Op, Trait, Value, coordinates, extractors};
use crate::algebra::{IntTuple, Iter, Layout, Leaf, Nest, Tensor, Tile, libraries};
use crate::diagnostic::{Result, ensure, error};

pub const OPS: &[Op] = &[
    Op::new("get_", "x, mode", get)
        .aliases(&["get"])
        .mlir("fly.get")
        .help("The mode at an index, or at a path of indices.")
        .example("get_((4,(2,3)):(1,(4,8)), [1,0])", "!fly.layout<2:4>"),
    Op::new("[]", "x, *index", subscript)
        .help("`x[i]` is a mode of a tuple or a layout; `tensor[coord]` slices or loads.")
        .example("x = (4,8):(8,1)\nx[1]", "!fly.layout<8:1>"),
    Op::new("take", "x, begin, end", take)
        .mlir("fly.take")
        .help("Modes `begin..end`; an end of -1 is the rank.")
        .example("take((2,3,4):(1,2,6), 1, 3)", "!fly.layout<(3,4):(2,6)>"),
    Op::new("select", "x, indices|mode", select)
        .mlir("fly.select")
        .help("The modes at these indices, in this order.")
        .example("select((2,3,4):(1,2,6), [2,0])", "!fly.layout<(4,2):(6,1)>"),
    Op::new("group", "x, begin, end=", group)
        .aliases(&["group_modes"])
        .mlir("fly.group")
        .help("Gathers modes `begin..end` into one.")
        .example("group((2,3,4):(1,2,6), 0, 2)", "!fly.layout<((2,3),4):((1,2),6)>"),
    Op::new("flatten", "x", flatten)
        .help("All leaves as top-level modes.")
        .example("flatten((4,(2,3)):(1,(4,8)))", "!fly.layout<(4,2,3):(1,4,8)>"),
    Op::new("append", "x, elem=, n|up_to_rank=", |call| extend(call, true, 2))
        .mlir("fly.append")
        .traits(&[Trait::SameKind(0, 1)])
        .help("Adds a mode at the end, or as many as bring the rank to `n`.")
        .example("append(4:1, 8:4)", "!fly.layout<(4,8):(1,4)>"),
    Op::new("prepend", "x, elem=, n|up_to_rank=", |call| extend(call, false, 2))
        .mlir("fly.prepend")
        .traits(&[Trait::SameKind(0, 1)])
        .help("Adds a mode at the front, or as many as bring the rank to `n`.")
        .example("prepend((4,8), 1, n=4)", "!fly.int_tuple<(1,1,4,8)>"),
    Op::new("append_ones", "x, up_to_rank=", |call| extend(call, true, 1))
        .help("Adds a mode of size 1 at the end, or as many as bring it to that rank.")
        .example("cute.append_ones(4:1, up_to_rank=3)", "!fly.layout<(4,1,1):(1,0,0)>"),
    Op::new("prepend_ones", "x, up_to_rank=", |call| extend(call, false, 1))
        .help("Adds such modes at the front.")
        .example("cute.prepend_ones(4:1)", "!fly.layout<(1,4):(0,1)>"),
    Op::new("replace", "x, elem, n", replace)
        .traits(&[Trait::SameKind(0, 1)])
        .help("Puts `elem` in place of mode `n`.")
        .example("replace<1>((4,8):(1,4), 2:16);", "!fly.layout<(4,2):(1,16)>"),
    Op::new("zip", "x, *more", zip)
        .help("Mode `i` gathers mode `i` of each operand, or of each mode of a lone one.")
        .example("zip(((2,3),(4,5)):((1,2),(6,24)))", "!fly.layout<((2,4),(3,5)):((1,6),(2,24))>"),
    Op::new("slice", "x, coord", |call| sift(call, true))
        .aliases(&["slice_"])
        .mlir("fly.slice")
        .help("Keeps the modes where the coordinate is None, and fixes the others.")
        .example("slice((4,8):(8,1), (2,None))", "!fly.layout<8:1>"),
    Op::new("dice", "x, coord|dicer", |call| sift(call, false))
        .mlir("fly.dice")
        .help("Keeps the modes where the coordinate is not None.")
        .example("dice((4,8):(8,1), (2,None))", "!fly.layout<4:8>"),
    Op::new("rank", "x, mode=", |call| Ok((extractors::shape_of(call)?.rank() as i64).into()))
        .member("rank")
        .help("The number of top-level modes.")
        .example("rank((4,(2,3)))", "!fly.int_tuple<2>"),
    Op::new("depth", "x, mode=", |call| Ok((extractors::shape_of(call)?.depth() as i64).into()))
        .member("depth")
        .help("How deeply the modes nest; 0 for a leaf.")
        .example("depth((4,(2,3)))", "!fly.int_tuple<2>"),
];

/// Applies one rule to operand 0, whichever kind of nest it is.
macro_rules! regroup {
    ($call:expr, |$nest:ident| $rule:expr) => {
        Ok(match $call.value(0) {
            Some(Value::Tuple(_) | Value::Scalar(_)) => {
                let $nest: IntTuple = $call.get(0)?;
                Value::from($rule)
            }
            Some(Value::Tile(_) | Value::List(_)) => {
                let $nest: Tile = $call.get(0)?;
                Value::from($rule)
            }
            _ => {
                let tensor: Tensor = $call.get(0)?;
                let $nest = &tensor.layout;
                tensor.with_layout($rule).into()
            }
        })
    };
}

/// FlyDSL takes the brackets off a lone mode, and CuTe leaves them.
pub(super) fn lone<T>(call: &Call, modes: Nest<T>) -> Nest<T> {
    if call.library == Library::Fly { modes.unwrapped() } else { modes }
}

/// [`lone`], with a note where the two libraries' ranks differ.
fn picked<T: Clone>(call: &mut Call, modes: Nest<T>) -> Nest<T> {
    let rank = modes.clone().unwrapped().rank();
    if rank != modes.rank() {
        call.note(format!("FlyDSL unwraps this lone mode to rank {rank}, and CuTe keeps rank 1"));
    }
    lone(call, modes)
}

fn get(call: &mut Call) -> Result<Value> {
    let path: Vec<usize> = call.get(1)?;
    if let Some(Value::Tensor(tensor)) = call.value(0)
        && let Iter::Coord(base) = &tensor.iter
        && base.as_leaf().is_none()
        && !libraries::correct(|| "it cuts the base but keeps the strides' axes".into())
    {
        let iter = Iter::Coord(base.get(path.iter().copied())?.into());
        return Ok(tensor.with_layout(tensor.layout.get(path)?).with_iter(iter).into());
    }
    regroup!(call, |nest| nest.get(path).map_err(|error| error.blame(1))?)
}

fn subscript(call: &mut Call) -> Result<Value> {
    let rank = match call.value(0) {
        Some(Value::Tensor(tensor)) if tensor.iter != Iter::Bare => {
            return coordinates::apply(call);
        }
        Some(Value::List(items)) => items.len(),
        _ => extractors::shape_of_value(call)?.rank(),
    };
    ensure!(call.value(2).is_none(), "only a tensor takes a coordinate; write x[i][j] for a mode");
    let index: i64 = call.get(1)?;
    let from_front = usize::try_from(if index < 0 { index + rank as i64 } else { index });
    let index = from_front
        .ok()
        .filter(|&index| index < rank)
        .ok_or_else(|| error!("there is no mode {index}: the rank is {rank}").blame(1))?;
    match call.value(0) {
        Some(Value::List(items)) => Ok(items[index].clone()),
        _ => regroup!(call, |nest| nest.mode(index)?),
    }
}

fn range(call: &Call, rank: usize) -> Result<Range<usize>> {
    match call.opt::<i64>(2)? {
        None | Some(-1) => Ok(call.get(1)?..rank),
        Some(_) => Ok(call.get(1)?..call.get(2)?),
    }
}

fn take(call: &mut Call) -> Result<Value> {
    regroup!(call, |nest| {
        let modes = nest.take(range(call, nest.rank())?)?;
        picked(call, modes)
    })
}

fn select(call: &mut Call) -> Result<Value> {
    let indices: Vec<usize> = call.get(1)?;
    regroup!(call, |nest| picked(call, nest.select(indices).map_err(|error| error.blame(1))?))
}

fn group(call: &mut Call) -> Result<Value> {
    regroup!(call, |nest| nest.group(range(call, nest.rank())?)?)
}

fn flatten(call: &mut Call) -> Result<Value> {
    regroup!(call, |nest| nest.flatten())
}

fn replace(call: &mut Call) -> Result<Value> {
    fn put<T: Clone>(nest: &Nest<T>, new: &Nest<T>, at: usize) -> Result<Nest<T>> {
        nest.mode(at)?;
        let modes = nest
            .modes()
            .enumerate()
            .map(|(index, old)| if index == at { new.clone() } else { old });
        Ok(if nest.as_leaf().is_some() { new.clone() } else { Nest::list(modes) })
    }
    if let Some(Value::Tuple(_) | Value::List(_)) = call.value(0) {
        return Ok(put::<Leaf>(&call.get(0)?, &call.get(1)?, call.get(2)?)?.into());
    }
    let tensor: Tensor = call.get(0)?;
    Ok(tensor.with_layout(put(&tensor.layout, &call.get(1)?, call.get(2)?)?).into())
}

fn zip(call: &mut Call) -> Result<Value> {
    let transposed = |rows: IntTuple| {
        let rank = rows.mode(0)?.rank();
        ensure!(rows.modes().all(|row| row.rank() == rank), "the modes of {rows} differ in rank");
        let column =
            |at| Ok(Nest::list(rows.modes().map(|row| row.mode(at)).collect::<Result<Vec<_>>>()?));
        Ok(Nest::list((0..rank).map(column).collect::<Result<Vec<_>>>()?))
    };
    if let Some(Value::Tuple(_) | Value::List(_)) = call.value(0) {
        return Ok(transposed(Nest::list(call.rest(0)?).unwrapped())?.into());
    }
    let tensor: Tensor = match call.value(1) {
        Some(_) => Layout::list(call.rest(0)?).into(),
        None => call.get(0)?,
    };
    let (shape, stride) = (transposed(tensor.layout.shape())?, transposed(tensor.layout.stride())?);
    Ok(tensor.with_layout(Layout::new(&shape, &stride)?).into())
}

/// The rank to reach is operand `rank_at`, and the mode to add is any operand before that.
fn extend(call: &mut Call, at_end: bool, rank_at: usize) -> Result<Value> {
    fn add<T: Clone>(
        nest: &Nest<T>,
        mode: &Nest<T>,
        n: Option<usize>,
        at_end: bool,
    ) -> Result<Nest<T>> {
        let rank = nest.rank();
        let n = n.unwrap_or(rank + 1);
        ensure!(n >= rank, "the rank is {rank} already, which is more than {n}");
        let fits = (n - rank).saturating_mul(mode.node_count()) <= MAX_NODES;
        ensure!(fits, "a rank of {n} is past the limit of {MAX_NODES} modes");
        let added = std::iter::repeat_n(mode.clone(), n - rank);
        Ok(match at_end {
            true => Nest::list(nest.modes().chain(added)),
            false => Nest::list(added.chain(nest.modes())),
        })
    }
    let (n, given) = (call.opt(rank_at)?, call.value(1).filter(|_| rank_at > 1));
    if let Some(Value::Tuple(_) | Value::List(_)) = call.value(0) {
        let mode = given.map_or(Ok(1.into()), |_| call.get::<IntTuple>(1))?;
        return Ok(add(&call.get(0)?, &mode, n, at_end)?.into());
    }
    let (tensor, mode) = (
        call.get::<Tensor>(0)?,
        given.map_or(Ok(None), |_| call.opt(1))?.unwrap_or_else(Layout::unit),
    );
    Ok(tensor.with_layout(add(&tensor.layout, &mode, n, at_end)?).into())
}

/// Slices or dices. CuTe's C++ puts the coordinate first.
fn sift(call: &mut Call, stars: bool) -> Result<Value> {
    let starred = |i| call.get::<IntTuple>(i).is_ok_and(|c| c.leaves().any(Leaf::is_keep));
    let swapped = matches!(call.value(1), Some(Value::Layout(_) | Value::Tensor(_)))
        || (starred(0) && !starred(1));
    if swapped {
        call.library = Library::Cute;
    }
    let (x, at) = if swapped { (1, 0) } else { (0, 1) };
    let coord: IntTuple = call.get(at)?;
    match call.value(x) {
        Some(Value::Tuple(tuple)) => {
            Ok(kept(call, tuple, &coord, stars).map_err(|e| e.blame(at))?.into())
        }
        Some(Value::Tile(tile)) => {
            Ok(kept(call, tile, &coord, stars).map_err(|e| e.blame(at))?.into())
        }
        _ if stars => slice(call, &call.get(x)?, &coord).map_err(|error| error.blame(at)),
        _ => {
            Ok(kept(call, &call.get::<Layout>(x)?, &coord, false).map_err(|e| e.blame(at))?.into())
        }
    }
}

fn kept<T: Clone>(call: &Call, nest: &Nest<T>, coord: &IntTuple, stars: bool) -> Result<Nest<T>> {
    let modes = nest.sift_flat(coord, stars)?;
    ensure!(modes.rank() > 0, "{coord} keeps no mode; crd2idx gives the offset at a coordinate");
    Ok(if coord.as_leaf().is_some() { modes } else { lone(call, modes) })
}

pub(super) fn slice(call: &mut Call, tensor: &Tensor, coord: &IntTuple) -> Result<Value> {
    let layout = kept(call, &tensor.layout, coord, true)?;

    let modes = tensor.layout.sift_flat(coord, true)?;
    let (other, theirs) = match call.library {
        Library::Cute if coord.as_leaf().is_none() => (Library::Fly, modes.unwrapped()),
        _ => (Library::Cute, modes),
    };
    if theirs.rank() != layout.rank() {
        call.note(format!("{}'s slice has another rank: {theirs}", other.name()));
    }
    Ok(tensor.cut(coord, layout)?.into())
}
