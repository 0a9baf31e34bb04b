//! The operations of the layout algebra.

use std::rc::Rc;

use super::modes::lone;
use super::{Call, Library, Op, Trait, Value};
use crate::algebra::{self, Inner, Layout, Nest, Tensor, Tile, Tiler};
use crate::diagnostic::Result;

/// Folds an op of a layout or a tensor and a tiler.
macro_rules! tiled {
    ($function:ident) => {
        |call| by_tiler(call, |layout, tiler| algebra::$function(layout, tiler))
    };
}

pub const OPS: &[Op] = &[
    Op::new("coalesce", "x, profile|target_profile|pattern=", coalesce)
        .mlir("fly.coalesce")
        .help("The same function with the fewest leaves; mode by mode with a profile.")
        .example("coalesce((2,(1,6)):(1,(6,2)))", "!fly.layout<12:1>"),
    Op::new("filter_zeros", "x", |call| transform(call, &|layout| Ok(layout.filter_zeros())))
        .help("Sets the extent to 1 wherever the stride is 0.")
        .example("filter_zeros((4,8):(0,1))", "!fly.layout<(1,8):(0,1)>"),
    Op::new("filter", "x", |call| transform(call, &|layout| Ok(layout.filter())))
        .help("Drops the leaves of stride 0, and coalesces.")
        .example("filter((2,4,3):(1,0,2))", "!fly.layout<6:1>"),
    Op::new("composition", "a|lhs|layout, b|rhs|tiler, *more", composition)
        .mlir("fly.composition")
        .member("compose")
        .help("The layout of `a(b(c))`, mode by mode for a tile.")
        .example("composition((6,2):(8,2), (4,3):(3,1))", "!fly.layout<((2,2),3):((24,2),8)>"),
    Op::new("with_shape", "x, *shape", with_shape)
        .member("with_shape")
        .help("The same elements in the same order, under another shape.")
        .example("with_shape(32:2, (4,8))", "!fly.layout<(4,8):(2,8)>"),
    Op::new("complement", "layout, bound|cotarget|codomain_size=", complement)
        .mlir("fly.complement")
        .help("Where copies of the layout must start to pave `0..bound`.")
        .example("complement(4:2, 24)", "!fly.layout<(2,3):(1,8)>"),
    Op::new("right_inverse", "layout", |call| invert(call, algebra::right_inverse))
        .mlir("fly.right_inverse")
        .traits(&[Trait::NoTensor(0)])
        .help("The largest layout with `layout(result(i)) == i`.")
        .example("right_inverse((4,8):(8,1))", "!fly.layout<(8,4):(4,1)>"),
    Op::new("left_inverse", "layout", |call| invert(call, algebra::left_inverse))
        .mlir("fly.left_inverse")
        .traits(&[Trait::NoTensor(0)])
        .help("A layout with `result(layout(i)) == i`.")
        .example("left_inverse(4:2)", "!fly.layout<(2,4):(0,1)>"),
    Op::new("max_common_layout", "a, b", |call| Ok(common(call)?.into()))
        .help("The indices at which both are at offsets 0, 1, 2 and so on.")
        .example("max_common_layout((8,4):(1,8), (8,4):(1,9))", "!fly.layout<8:1>"),
    Op::new("max_common_vector", "a, b", |call| Ok(common(call)?.size()?.into()))
        .help("How many elements are contiguous in both.")
        .example("max_common_vector((8,4):(1,8), (8,4):(1,9))", "!fly.int_tuple<8>"),
    Op::new("logical_divide", "x|target, tiler|divisor", tiled!(logical_divide))
        .mlir("fly.logical_divide")
        .help("Splits into (tile, rest), mode by mode for a tile.")
        .example("logical_divide(24:1, 4:2)", "!fly.layout<(4,(2,3)):(2,(1,8))>"),
    Op::new("zipped_divide", "x|target, tiler|divisor", tiled!(zipped_divide))
        .mlir("fly.zipped_divide")
        .help("Splits into ((tiles), (rests)).")
        .example("zipped_divide((8,8):(1,8), (2,4))", "!fly.layout<((2,4),(4,2)):((1,8),(2,32))>"),
    Op::new("tiled_divide", "x|target, tiler|divisor", tiled!(tiled_divide))
        .mlir("fly.tiled_divide")
        .help("Splits into ((tiles), rests..).")
        .example("tiled_divide((8,8):(1,8), (2,4))", "!fly.layout<((2,4),4,2):((1,8),2,32)>"),
    Op::new("flat_divide", "x|target, tiler|divisor", tiled!(flat_divide))
        .mlir("fly.flat_divide")
        .help("Splits into (tiles.., rests..).")
        .example("flat_divide((8,8):(1,8), (2,4))", "!fly.layout<(2,4,4,2):(1,8,2,32)>"),
    Op::new("logical_product", "block, tiler", tiled!(logical_product))
        .mlir("fly.logical_product")
        .traits(&[Trait::NoTensor(0)])
        .help("Repeats the block in the tiler's pattern: (block, copies).")
        .example("logical_product(4:2, 4:1)", "!fly.layout<(4,(2,2)):(2,(1,8))>"),
    Op::new("zipped_product", "block, tiler", tiled!(zipped_product))
        .mlir("fly.zipped_product")
        .traits(&[Trait::NoTensor(0)])
        .help("The product as ((block), (copies)).")
        .example("zipped_product(4:1, (2,3):(1,2))", "!fly.layout<(4,(2,3)):(1,(4,8))>"),
    Op::new("tiled_product", "block, tiler", tiled!(tiled_product))
        .mlir("fly.tiled_product")
        .traits(&[Trait::NoTensor(0)])
        .help("The product as ((block), copies..).")
        .example("tiled_product(4:1, (2,3):(1,2))", "!fly.layout<(4,2,3):(1,4,8)>"),
    Op::new("flat_product", "block, tiler", tiled!(flat_product))
        .mlir("fly.flat_product")
        .traits(&[Trait::NoTensor(0)])
        .help("The product as (block.., copies..).")
        .example("flat_product((2,2):(1,2), 3:1)", "!fly.layout<(2,2,3):(1,2,4)>"),
    Op::new("blocked_product", "block, tiler", |call| interleave(call, algebra::blocked_product))
        .mlir("fly.blocked_product")
        .traits(&[Trait::NoTensor(0)])
        .help("The product with each copy in one piece: mode i is (block, copies).")
        .example(
            "blocked_product((2,2):(1,2), (3,4):(1,3))",
            "!fly.layout<((2,3),(2,4)):((1,4),(2,12))>",
        ),
    Op::new("raked_product", "block, tiler", |call| interleave(call, algebra::raked_product))
        .mlir("fly.raked_product")
        .traits(&[Trait::NoTensor(0)])
        .help("The product with the copies interleaved: mode i is (copies, block).")
        .example(
            "raked_product((2,2):(1,2), (3,4):(1,3))",
            "!fly.layout<((3,2),(4,2)):((4,1),(12,2))>",
        ),
    Op::new("tile_to_shape", "block|atom, shape|trg_shape, order|ord_shape=", tile_to_shape)
        .mlir("fly.tile_to_shape")
        .traits(&[Trait::NoTensor(0)])
        .help("Repeats the block up to a shape, along the modes in `order`.")
        .example(
            "tile_to_shape((2,2):(1,2), (4,6), (1,0))",
            "!fly.layout<((2,2),(2,3)):((1,12),(2,4))>",
        ),
    Op::new("recast_layout", "layout, old_type_bits, new_type_bits", |call| {
        recast(call, [0, 1, 2])
    })
    .mlir("fly.recast_layout")
    .traits(&[Trait::NoTensor(0)])
    .help("The same bits, counted in elements of another width.")
    .example("recast_layout((8,4):(1,8), 16, 32)", "!fly.layout<(4,4):(1,4)>"),
    Op::new("recast_layout", "new_type_bits, old_type_bits, src_layout", |call| {
        recast(call, [2, 1, 0])
    })
    .library(Library::Cute)
    .traits(&[Trait::NoTensor(2)])
    .help("CuTe DSL's order of operands for recast_layout.")
    .example("cute.recast_layout(32, 16, (8,4):(1,8))", "!fly.layout<(4,4):(1,4)>"),
    Op::new("upcast", "layout, factor", |call| rescale(call, 1, call.get(1)?))
        .traits(&[Trait::NoTensor(0)])
        .help("Counts in elements so many times as wide.")
        .example("upcast((8,4):(1,8), 2)", "!fly.layout<(4,4):(1,4)>"),
    Op::new("downcast", "layout, factor", |call| rescale(call, call.get(1)?, 1))
        .traits(&[Trait::NoTensor(0)])
        .help("Counts in elements so many times as narrow.")
        .example("downcast((8,4):(1,8), 2)", "!fly.layout<(16,4):(1,16)>"),
];

/// Replaces the plain layout of operand 0, and keeps what wraps it.
fn transform(call: &Call, change: &dyn Fn(&Layout) -> Result<Layout>) -> Result<Value> {
    match call.value(0) {
        Some(Value::Layout(layout)) => Ok(change(layout)?.into()),
        Some(Value::Tensor(tensor)) => Ok(tensor.with_layout(change(&tensor.layout)?).into()),
        _ => Err(call.mismatch(0, "a layout or a tensor")),
    }
}

fn by_tiler(call: &Call, op: fn(&Layout, Tiler) -> Result<Layout>) -> Result<Value> {
    let tile: Tile = call.get(1)?;
    transform(call, &|layout| op(layout, (&tile).into()))
}

fn coalesce(call: &mut Call) -> Result<Value> {
    let profile = call.opt(1)?.unwrap_or_else(|| 1.into());
    transform(call, &|layout| algebra::coalesce_by(layout, &profile))
}

fn composition(call: &mut Call) -> Result<Value> {
    if let Some(Value::Swizzle(swizzle)) = call.value(0) {
        let (offset, outer) = match call.value(2) {
            Some(_) => (call.get(1)?, call.get(2)?),
            None => (0.into(), call.get(1)?),
        };
        return Ok(Tensor::composed(Inner::Swizzle(*swizzle), offset, &outer)?.into());
    }
    if let (Some(Value::Tensor(_)), None) = (call.value(1), call.value(2)) {
        let (a, b) = (call.get::<Tensor>(0)?, call.get(1)?);
        let composed = Tensor::composed(Inner::Layout(a.without_iter().into()), 0.into(), &b)?;
        return Ok(composed.with_iter(a.iter).into());
    }
    let (a, tile) = (call.get::<Tensor>(0)?, Nest::list(call.rest::<Tile>(1)?).unwrapped());
    let kept = algebra::composition(&a.layout, &tile)?;
    let short = tile.as_leaf().is_none() && tile.rank() < a.layout.rank();
    let layout = match call.library {
        Library::Fly if short => {
            call.note(format!(
                "CuTe drops the modes beyond the tile: {}",
                kept.take(0..tile.rank())?
            ));
            kept
        }
        Library::Fly => kept,
        Library::Cute => {
            if short {
                call.note(format!("FlyDSL keeps the modes beyond the tile: {kept}"));
            }
            algebra::composition_as_cute(&a.layout, &tile)?
        }
    };
    Ok(a.with_layout(layout).into())
}

fn with_shape(call: &mut Call) -> Result<Value> {
    let shape = Layout::compact(&Nest::list(call.rest(1)?).unwrapped())?;
    transform(call, &|layout| algebra::composition(layout, &shape))
}

fn complement(call: &mut Call) -> Result<Value> {
    let bound = call.opt::<algebra::IntTuple>(1)?.map(|shape| shape.product()).transpose()?;
    Ok(algebra::complement(&*call.get::<Rc<Layout>>(0)?, bound.as_ref())?.into())
}

fn invert(call: &Call, inverse: fn(&Layout) -> Result<Layout>) -> Result<Value> {
    Ok(call.get::<Tensor>(0)?.inverse(inverse)?.into())
}

fn common(call: &Call) -> Result<Layout> {
    algebra::max_common_layout(&call.get(0)?, &call.get(1)?)
}

fn interleave(call: &Call, product: fn(&Layout, &Layout) -> Result<Layout>) -> Result<Value> {
    let tiler = match call.value(1) {
        Some(Value::Layout(layout)) => Layout::clone(layout),
        _ => Layout::compact(&call.get::<Tile>(1)?.extents()?)?,
    };
    transform(call, &|block| Ok(lone(call, product(block, &tiler)?)))
}

fn tile_to_shape(call: &mut Call) -> Result<Value> {
    let shape: algebra::IntTuple = call.get(1)?;
    let order = match call.value(2) {
        Some(Value::Text(order)) if &**order == "LayoutLeft" => None,
        Some(Value::Text(order)) if &**order == "LayoutRight" => {
            Some(Nest::of((0..shape.rank() as i64).rev()))
        }
        _ => call.opt(2)?,
    };
    transform(call, &|block| Ok(lone(call, algebra::tile_to_shape(block, &shape, order.as_ref())?)))
}

/// `places` says where the layout, the old width and the new one are; the types can overrule it.
fn recast(call: &Call, mut places: [usize; 3]) -> Result<Value> {
    if call.get::<Tensor>(places[2]).is_ok() {
        places.reverse();
    }
    let bits = |index| match call.value(index) {
        Some(Value::Element(element)) => Ok(i64::from(element.bits())),
        _ => call.get(index),
    };
    Ok(call.get::<Tensor>(places[0])?.recast(bits(places[1])?, bits(places[2])?)?.into())
}

fn rescale(call: &Call, old: i64, new: i64) -> Result<Value> {
    match call.value(0) {
        Some(Value::Swizzle(swizzle)) => Ok(swizzle.recast(old, new)?.into()),
        _ => Ok(call.get::<Tensor>(0)?.recast(old, new)?.into()),
    }
}
