//! CuTe's shorthands for the part of a tensor that a block or a thread works on.

use super::{Call, Op, Value};
use crate::algebra::{IntTuple, Layout, Nest, Tensor, Tile, zipped_divide};
use crate::diagnostic::Result;

pub const OPS: &[Op] = &[
    Op::new("local_tile", "tensor|input, tiler, coord, proj=", local_tile)
        .aliases(&["inner_partition"])
        .help(
            "The tile at a coordinate; None keeps all tiles along a mode, and `proj` drops modes.",
        )
        .example(
            "local_tile(make_identity_tensor((8,8)), (4,4), (1,0))",
            "!fly.coord_tensor<(4,0), (4,4):(1E0,1E1)>",
        ),
    Op::new("local_partition", "tensor|target, threads|tiler, index, proj=", local_partition)
        .help("One thread's elements, when the thread layout is repeated over the tensor.")
        .example(
            "local_partition(make_identity_tensor((8,8)), (2,4):(4,1), 5)",
            "!fly.coord_tensor<(1,1), (4,2):(2E0,4E1)>",
        ),
    Op::new("outer_partition", "tensor, tiler, coord", outer_partition)
        .help("The element at one coordinate of every tile.")
        .example(
            "outer_partition(make_identity_tensor((8,8)), (2,4), (1,1))",
            "!fly.coord_tensor<(1,1), (4,2):(2E0,4E1)>",
        ),
    Op::new("domain_offset", "coord, tensor", domain_offset)
        .help("The same layout, starting at a coordinate.")
        .example(
            "domain_offset((1,2), make_identity_tensor((8,8)))",
            "!fly.coord_tensor<(1,2), (8,8):(1E0,1E1)>",
        ),
];

/// Keeps the modes that the projection in operand 3 keeps.
fn project<T: Clone>(call: &Call, nest: Nest<T>) -> Result<Nest<T>> {
    match call.opt::<IntTuple>(3)?.filter(|proj| proj.as_leaf().is_none()) {
        Some(proj) => nest.sift_flat(&proj, false).map_err(|error| error.blame(3)),
        None => Ok(nest),
    }
}

/// Divides operand 0, fixes mode `fixed` of (tile, rest) at `coord`, and keeps the other's modes.
fn partition(call: &Call, tiler: &Tile, coord: &IntTuple, fixed: usize) -> Result<Value> {
    let tensor: Tensor = call.get(0)?;
    let zipped = zipped_divide(&tensor.layout, tiler)?;
    let rank = |mode| zipped.part().mode(mode).map(|mode| mode.rank());
    let stars = Nest::list((0..rank(1 - fixed)?).map(|_| IntTuple::keep()));
    let coord = match coord.as_leaf() {
        Some(_) => coord.clone(),
        None => coord.padded(rank(fixed)?, &IntTuple::keep()),
    };
    let coord = Nest::list(if fixed == 0 { [coord, stars] } else { [stars, coord] });
    let layout = zipped.sift_flat(&coord, true).map_err(|error| error.blame(2))?;
    Ok(tensor.with_layout(zipped).cut(&coord, layout)?.into())
}

fn local_tile(call: &mut Call) -> Result<Value> {
    partition(call, &project(call, call.get(1)?)?, &project(call, call.get(2)?)?, 1)
}

fn outer_partition(call: &mut Call) -> Result<Value> {
    partition(call, &call.get(1)?, &call.get(2)?, 0)
}

fn local_partition(call: &mut Call) -> Result<Value> {
    let threads: Layout = match call.value(1) {
        Some(Value::Tuple(shape)) => Layout::compact(shape)?,
        _ => call.get(1)?,
    };
    let threads = project(call, threads)?;
    let coord = threads.flat_coord(&threads.wrapping_coord(&call.get(2)?)?)?;
    partition(call, &Tile::from_shape(&threads.shape().product_each()?)?, &coord, 0)
}

fn domain_offset(call: &mut Call) -> Result<Value> {
    let tensor: Tensor = call.get(1)?;
    Ok(tensor.cut(&call.get(0)?, tensor.layout.clone())?.into())
}
