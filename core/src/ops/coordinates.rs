//! Operations that measure a layout, or go between its coordinates and offsets.

use super::{Call, Op, Value, extractors, memory, modes};
use crate::algebra::{Int, IntTuple, Iter, Layout, Leaf, Tensor, libraries};
use crate::diagnostic::Result;

pub const OPS: &[Op] = &[
    Op::new("size", "x, mode=", size)
        .mlir("fly.size")
        .member("size")
        .help("The number of coordinates, of the whole or of one mode.")
        .example("size((4,(2,3)):(1,(4,8)))", "!fly.int_tuple<24>"),
    Op::new("cosize", "x, mode=", |call| Ok(extractors::mode(call)?.layout.cosize()?.into()))
        .mlir("fly.cosize")
        .help("The length of the range of offsets that the plain layout spans.")
        .example("cosize((4,8):(9,1))", "!fly.int_tuple<35>"),
    Op::new("coshape", "x, mode=", |call| Ok(extractors::mode(call)?.layout.coshape()?.into()))
        .mlir("fly.coshape")
        .help("The cosize along each axis of a layout with basis strides.")
        .example("coshape((4,8):(1E0,2E1))", "!fly.int_tuple<(4,15)>"),
    Op::new("coprofile", "x, mode=", coprofile)
        .mlir("fly.coprofile")
        .help("Zeros, nested as the layout's results are.")
        .example("coprofile((4,8):(1E0,1E1))", "!fly.int_tuple<(0,0)>"),
    Op::new("crd2idx", "coord, layout, stride=", crd2idx)
        .mlir("fly.crd2idx")
        .help("The offset at a coordinate; an int may stand for a whole mode.")
        .example("crd2idx((2,3), (4,8):(8,1))", "!fly.int_tuple<19>"),
    Op::new("()", "x, *coord", apply)
        .help("`x(coord)` is the offset there, or a slice if the coordinate has a None.")
        .example("x = (4,8):(8,1)\nx(2, 3)", "!fly.int_tuple<19>"),
    Op::new("idx2crd", "index|idx, layout|shape, stride=", idx2crd)
        .mlir("fly.idx2crd")
        .help("The coordinate that has this offset; for a shape, that has this index.")
        .example("idx2crd(7, (4,8):(1,5))", "!fly.int_tuple<(2,1)>"),
    Op::new("get_flat_coord", "index, layout", flat_coord)
        .mlir("fly.get_flat_coord")
        .member("get_flat_coord")
        .help("As idx2crd, with one int for each top-level mode.")
        .example("get_flat_coord(7, ((2,2),8):((1,2),4))", "!fly.int_tuple<(3,1)>"),
    Op::new("get_1d_coord", "index, layout", one_d_coord)
        .mlir("fly.get_1d_coord")
        .member("get_1d_coord")
        .help("As idx2crd, as one colexicographic index.")
        .example("get_1d_coord(19, (4,8):(8,1))", "!fly.int_tuple<14>"),
    Op::new("get_hier_coord", "layout, index", |call| Ok(locate(call)?.1.into()))
        .member("get_hier_coord")
        .help("CuTe's name for idx2crd on a layout.")
        .example("get_hier_coord((4,8):(8,1), 19)", "!fly.int_tuple<(2,3)>"),
];

fn size(call: &mut Call) -> Result<Value> {
    if let Some(threads) = call.value(0).and_then(Value::threads) {
        return Ok(threads?.into());
    }
    Ok(extractors::shape_of(call)?.product()?.into())
}

fn coprofile(call: &mut Call) -> Result<Value> {
    Ok(extractors::mode(call)?.layout.coshape()?.map(|_| Leaf::Int(Int::ZERO)).into())
}

/// Operand 1 as a layout, where CuTe lets it be a shape, with or without a stride.
fn of_shape(call: &Call) -> Result<Layout> {
    let shape = call.get(1)?;
    call.opt(2)?.map_or_else(|| Layout::compact(&shape), |stride| Layout::new(&shape, &stride))
}

fn offset(call: &Call, function: usize, coord: &IntTuple) -> Result<Value> {
    Ok(match call.value(function) {
        Some(Value::Swizzle(swizzle)) => {
            let idle = || "it ignores a negative shift".into();
            match swizzle.shift >= 0 || libraries::correct(idle) {
                true => swizzle.apply_int(coord.int()?)?.into(),
                false => coord.clone().into(),
            }
        }
        Some(Value::Tuple(_)) if function == 1 => of_shape(call)?.crd2idx(coord)?.into(),
        _ => call.get::<Tensor>(function)?.without_iter().crd2idx(coord)?.into(),
    })
}

fn crd2idx(call: &mut Call) -> Result<Value> {
    offset(call, 1, &call.get(0)?)
}

pub(super) fn apply(call: &mut Call) -> Result<Value> {
    let coord = IntTuple::list(call.rest(1)?).unwrapped();
    if coord.leaves().any(Leaf::is_keep) {
        return modes::slice(call, &call.get(0)?, &coord);
    }
    match call.value(0) {
        Some(Value::Tensor(tensor)) if tensor.iter != Iter::Bare => {
            memory::load(call, tensor, &coord)
        }
        _ => offset(call, 0, &coord),
    }
}

fn idx2crd(call: &mut Call) -> Result<Value> {
    match (call.value(1), call.value(2)) {
        (Some(Value::Tuple(_)), None) => Ok(of_shape(call)?.natural_coord(&call.get(0)?)?.into()),
        (Some(Value::Tuple(_)), Some(_)) => Ok(of_shape(call)?.idx2crd(&call.get(0)?)?.into()),
        _ => Ok(locate(call)?.1.into()),
    }
}

/// The layout, and its coordinate at the offset. As a method, the layout comes first.
fn locate(call: &Call) -> Result<(Layout, IntTuple)> {
    let at = usize::from(matches!(call.value(0), Some(Value::Layout(_))));
    let layout: Layout = call.get(1 - at)?;
    let coord = layout.idx2crd(&call.get(at)?)?;
    Ok((layout, coord))
}

fn flat_coord(call: &mut Call) -> Result<Value> {
    let (layout, coord) = locate(call)?;
    Ok(layout.flat_coord(&coord)?.into())
}

fn one_d_coord(call: &mut Call) -> Result<Value> {
    let (layout, coord) = locate(call)?;
    Ok(Layout::compact(&layout.shape())?.crd2idx(&coord)?.into())
}
