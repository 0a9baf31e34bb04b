//! Operations that build tuples, tiles, swizzles and layouts.

use super::{Call, Op, Trait, Value};
use crate::algebra::{Inner, IntTuple, Layout, Nest, Swizzle, Tensor, Tile};
use crate::diagnostic::Result;

pub const OPS: &[Op] = &[
    Op::new("make_shape", "*modes", gather)
        .help("A shape with these modes.")
        .example("make_shape(4, (2,3))", "!fly.int_tuple<(4,(2,3))>"),
    Op::new("make_stride", "*modes", gather)
        .help("A stride with these modes.")
        .example("make_stride(1, 4)", "!fly.int_tuple<(1,4)>"),
    Op::new("make_coord", "*modes", gather)
        .aliases(&["make_step", "make_tuple"])
        .help("A coordinate with these modes; None keeps a mode in a slice.")
        .example("make_coord(None, 3)", "!fly.int_tuple<(*,3)>"),
    Op::new("make_int_tuple", "tuple", |call| Ok(call.get::<IntTuple>(0)?.into()))
        .aliases(&["IntTupleType.get"])
        .help("A Python tuple as an int tuple.")
        .example("make_int_tuple((4, 8))", "!fly.int_tuple<(4,8)>"),
    Op::new("make_tile", "*modes", |call| Ok(Nest::list(call.rest::<Tile>(0)?).into()))
        .help("A tiler that acts mode by mode: each is an extent, a layout, a tile or None.")
        .example("make_tile(16, 4:2, None)", "!fly.tile<[16|4:2|*]>"),
    Op::new("make_layout", "shape, stride=, *modes", make_layout)
        .aliases(&["LayoutType.get"])
        .mlir("fly.make_layout")
        .help("The layout of a shape and a stride (default: column-major), or of several layouts.")
        .example("make_layout((4,8), (8,1))", "!fly.layout<(4,8):(8,1)>"),
    Op::new("make_layout_like", "layout|ref", |call| {
        Ok(call.get::<Tensor>(0)?.layout.like()?.into())
    })
    .mlir("fly.make_layout_like")
    .help("The compact layout whose leaves are in the order of these strides.")
    .example("make_layout_like((4,8):(100,2))", "!fly.layout<(4,8):(8,1)>"),
    Op::new("make_ordered_layout", "shape, order", make_ordered_layout)
        .mlir("fly.make_ordered_layout")
        .help("The compact layout whose modes are in this order; the smallest is contiguous.")
        .example("make_ordered_layout((4,8), (1,0))", "!fly.layout<(4,8):(8,1)>"),
    Op::new("make_identity_layout", "shape", |call| Ok(Layout::identity(&call.get(0)?)?.into()))
        .mlir("fly.make_identity_layout")
        .help("The layout that maps each coordinate to itself.")
        .example("make_identity_layout((4,8))", "!fly.layout<(4,8):(1E0,1E1)>"),
    Op::new("make_swizzle", "bits|b|mask, base|m, shift|s", make_swizzle)
        .aliases(&["Swizzle", "SwizzleType.get"])
        .help(
            "XORs `bits` bits of an offset, from bit `base` up, with those `shift` places higher.",
        )
        .example("make_swizzle(3, 3, 3)", "!fly.swizzle<S<3,3,3>>"),
    Op::new("static", "value", |call| call.get(0))
        .help("A static type as a value, which here it is already.")
        .example("static(S<3,3,3>)", "!fly.swizzle<S<3,3,3>>"),
    Op::new("make_composed_layout", "inner, offset, outer=", make_composed_layout)
        .mlir("fly.make_composed_layout")
        .traits(&[Trait::NoTensor(0), Trait::NoTensor(1), Trait::NoTensor(2)])
        .help("`inner(offset + outer(c))`; with two operands the offset is 0.")
        .example(
            "make_composed_layout(S<3,3,3>, (8,64):(64,1))",
            "!fly.composed_layout<S<3,3,3> o 0 o (8,64):(64,1)>",
        ),
];

fn gather(call: &mut Call) -> Result<Value> {
    let modes = IntTuple::list(call.rest(0)?);
    // FlyDSL's Python passes a lone run-time value on as it is.
    Ok(if modes.is_static() { modes } else { super::modes::lone(call, modes) }.into())
}

fn make_layout(call: &mut Call) -> Result<Value> {
    if let Some(Value::Layout(_)) = call.value(0) {
        return Ok(Layout::list(call.rest(0)?).into());
    }
    if call.value(2).is_some() {
        return Err(call.mismatch(0, "a layout where there are more than two operands"));
    }
    let shape = call.get(0)?;
    let layout = match call.value(1) {
        None | Some(Value::None) => Layout::compact(&shape),
        Some(Value::Text(order)) if &**order == "LayoutLeft" => Layout::compact(&shape),
        Some(Value::Text(order)) if &**order == "LayoutRight" => Layout::row_major(&shape),
        Some(_) => Layout::new(&shape, &call.get(1)?),
    };
    Ok(layout?.into())
}

fn make_ordered_layout(call: &mut Call) -> Result<Value> {
    match call.value(1) {
        Some(Value::Text(_)) => make_layout(call),
        _ => Ok(Layout::ordered(&call.get(0)?, &call.get(1)?)?.into()),
    }
}

fn make_swizzle(call: &mut Call) -> Result<Value> {
    Ok(Swizzle::new(call.get(0)?, call.get(1)?, call.get(2)?)?.into())
}

fn make_composed_layout(call: &mut Call) -> Result<Value> {
    let inner = match call.value(0) {
        Some(Value::Swizzle(swizzle)) => Inner::Swizzle(*swizzle),
        _ => Inner::Layout(call.get::<Tensor>(0)?.into()),
    };
    let (offset, outer) = match call.value(2) {
        Some(_) => (call.get(1)?, call.get(2)?),
        None => (0.into(), call.get(1)?),
    };
    Ok(Tensor::composed(inner, offset, &outer)?.into())
}
