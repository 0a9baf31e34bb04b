//! Operations that take a value apart.

use super::{Call, Op, Scalar, Trait, Value};
use crate::algebra::{Element, Inner, IntTuple, Iter, Leaf, Pointer, Stage, Swizzle, Tensor, Tile};
use crate::diagnostic::{Result, error};

pub const OPS: &[Op] = &[
    Op::new("get_shape", "x, mode=", shape)
        .aliases(&["shape"])
        .mlir("fly.get_shape")
        .member("shape")
        .help("The shape of a layout or a tensor.")
        .example("get_shape((4,8):(8,1))", "!fly.int_tuple<(4,8)>"),
    Op::new("get_stride", "x, mode=", |call| Ok(mode(call)?.layout.stride().into()))
        .aliases(&["stride"])
        .mlir("fly.get_stride")
        .member("stride")
        .traits(&[Trait::NotComposed(0)])
        .help("The stride of a layout or a tensor.")
        .example("get_stride((4,8):(8,1))", "!fly.int_tuple<(8,1)>"),
    Op::new("get_layout", "tensor, mode=", |call| Ok(mode(call)?.without_iter().into()))
        .aliases(&["layout"])
        .mlir("fly.get_layout")
        .member("layout")
        .help("The plain or composed layout of a tensor.")
        .example("get_layout(gmem(Float32, 8:2))", "!fly.layout<8:2>"),
    Op::new("get_iter", "tensor", iter)
        .mlir("fly.get_iter")
        .members(&["iter", "iterator", "data"])
        .traits(&[Trait::Tensor(0)])
        .help("A memref's pointer, or a coordinate tensor's base.")
        .example("get_iter(!fly.memref<f32, global, 8:1>)", "!fly.ptr<f32, global>"),
    Op::new("element_type", "x", |call| Ok(pointer(call)?.element.into()))
        .members(&["element_type", "dtype"])
        .help("The element type of a pointer or a memref.")
        .example("element_type(gmem(Float16, 8:1))", "f16"),
    Op::new("sizeof_bits", "dtype", sizeof_bits)
        .member("width")
        .help("The bits in one element.")
        .example("sizeof_bits(Float16)", "!fly.int_tuple<16>"),
    Op::new("composed_get_inner", "composed", inner)
        .mlir("fly.composed_get_inner")
        .members(&["inner", "layout_a"])
        .traits(&[Trait::Composed(0)])
        .help("The function on the left of a composed layout.")
        .example("composed_get_inner(S<3,3,3> o 0 o 64:1)", "!fly.swizzle<S<3,3,3>>"),
    Op::new("composed_get_offset", "composed", |call| Ok(split(call)?.0.offset.into()))
        .mlir("fly.composed_get_offset")
        .member("offset")
        .traits(&[Trait::Composed(0)])
        .help("The offset in the middle of a composed layout.")
        .example("composed_get_offset(S<3,3,3> o 8 o 64:1)", "!fly.int_tuple<8>"),
    Op::new("composed_get_outer", "composed", |call| Ok(split(call)?.1.into()))
        .mlir("fly.composed_get_outer")
        .members(&["outer", "layout_b"])
        .traits(&[Trait::Composed(0)])
        .help("The layout on the right of a composed layout.")
        .example("composed_get_outer(S<3,3,3> o 0 o 64:1)", "!fly.layout<64:1>"),
    Op::new("get_swizzle_portion", "x", swizzle_portion)
        .help("The swizzle of a layout, on elements; one that moves nothing where there is none.")
        .example("get_swizzle_portion(S<3,3,3> o 0 o 64:1)", "!fly.swizzle<S<3,3,3>>"),
    Op::new("get_nonswizzle_portion", "x", |call| Ok(call.get::<Tensor>(0)?.layout.into()))
        .help("The plain layout under any swizzle.")
        .example("get_nonswizzle_portion(S<3,3,3> o 0 o 64:1)", "!fly.layout<64:1>"),
    Op::new("get_scalar", "tuple", scalar)
        .mlir("fly.get_scalar")
        .help("The one leaf of a tuple, as a run-time int.")
        .example("get_scalar((?{i64},))", "i64"),
    Op::new("get_leaves", "tuple, dynamic_only|dynamicOnly=", leaves)
        .mlir("fly.get_leaves")
        .help("The leaves of a tuple, as run-time ints.")
        .example("get_leaves((4, ?, ?{i64}), dynamic_only=True)", "(i32, i64)"),
];

/// Operand 0, or its mode at the path in operand 1.
pub(super) fn mode(call: &Call) -> Result<Tensor> {
    let tensor: Tensor = call.get(0)?;
    match call.opt::<Vec<usize>>(1)? {
        Some(path) => Ok(tensor.with_layout(tensor.layout.get(path).map_err(|e| e.blame(1))?)),
        None => Ok(tensor),
    }
}

/// The shape of operand 0, which may be a shape itself.
pub(super) fn shape_of_value(call: &Call) -> Result<IntTuple> {
    shape_at(call, 0)
}

pub(super) fn shape_at(call: &Call, index: usize) -> Result<IntTuple> {
    Ok(match call.value(index) {
        Some(Value::Layout(layout)) => layout.shape(),
        Some(Value::Tensor(tensor)) => tensor.layout.shape(),
        Some(Value::Tile(tile)) => tile.sizes()?,
        Some(Value::List(_)) => call.get::<Tile>(index)?.sizes()?,
        Some(Value::Tuple(_) | Value::Scalar(_)) => call.get(index)?,
        _ => return Err(call.mismatch(index, "a shape, a layout or a tensor")),
    })
}

/// [`shape_of_value`] at the path in operand 1.
pub(super) fn shape_of(call: &Call) -> Result<IntTuple> {
    let path = call.opt::<Vec<usize>>(1)?.unwrap_or_default();
    shape_of_value(call)?.get(path).map_err(|error| error.blame(1))
}

fn shape(call: &mut Call) -> Result<Value> {
    Ok(shape_of(call)?.into())
}

fn iter(call: &mut Call) -> Result<Value> {
    Ok(match call.get::<Tensor>(0)?.iter {
        Iter::Pointer(pointer) => pointer.into(),
        Iter::Coord(base) => Value::Tuple(base),
        Iter::Bare => Value::None,
    })
}

fn pointer(call: &Call) -> Result<Pointer> {
    let pointer = match call.value(0) {
        Some(Value::Pointer(pointer)) => Some(&**pointer),
        Some(Value::Tensor(tensor)) => tensor.pointer(),
        _ => None,
    };
    pointer.cloned().ok_or_else(|| call.mismatch(0, "a pointer or a memref"))
}

fn sizeof_bits(call: &mut Call) -> Result<Value> {
    Ok(i64::from(call.get::<Element>(0)?.bits()).into())
}

/// The last stage of a composed layout, and what is left without it.
fn split(call: &Call) -> Result<(Stage, Tensor)> {
    let mut composed: Tensor = call.get(0)?;
    let stage = composed.stages.pop().ok_or_else(|| call.mismatch(0, "a composed layout"))?;
    Ok((stage, composed))
}

fn inner(call: &mut Call) -> Result<Value> {
    Ok(match split(call)?.0.inner {
        Inner::Swizzle(swizzle) => swizzle.into(),
        Inner::Layout(layout) => Tensor::clone(&layout).into(),
    })
}

fn swizzle_portion(call: &mut Call) -> Result<Value> {
    match call.get::<Tensor>(0)?.swizzles()[..] {
        [] => Ok(Swizzle::new(0, 4, 3)?.into()),
        [swizzle] => Ok(swizzle.into()),
        _ => Err(call.mismatch(0, "a layout with at most one swizzle")),
    }
}

fn scalar(call: &mut Call) -> Result<Value> {
    let tuple: IntTuple = call.get(0)?;
    match tuple.leaves().collect::<Vec<_>>()[..] {
        [leaf] => run_time(leaf),
        ref leaves => Err(error!("{tuple} has {} leaves, not one", leaves.len()).blame(0)),
    }
}

fn run_time(leaf: &Leaf) -> Result<Value> {
    Ok(Scalar::from(leaf.scale().map_or_else(|| leaf.int(), Ok)?).into())
}

fn leaves(call: &mut Call) -> Result<Value> {
    let (tuple, dynamic_only) = (call.get::<IntTuple>(0)?, call.opt(1)?.unwrap_or(false));
    let dynamic = |leaf: &Leaf| leaf.scale().is_some_and(|int| int.as_static().is_none());
    let wanted = tuple.leaves().filter(|leaf| !dynamic_only || dynamic(leaf));
    Ok(wanted.map(run_time).collect::<Result<Vec<_>>>()?.into())
}
