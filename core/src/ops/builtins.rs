//! What Python, C++ and the CuTe DSL have built in, as far as layout code uses it.

use std::rc::Rc;

use super::{Call, MAX_NODES, Op, Value};
use crate::algebra::{
    Axis, BinOp, Element, Int, IntTuple, Iter, Leaf, Pointer, Space, Swizzle, Tensor,
};
use crate::diagnostic::{Result, ensure, error};

/// In bytes: what the widest swizzle of a shared tile asks for.
const SHARED_ALIGN: i64 = 1024;

pub const OPS: &[Op] = &[
    Op::new("min", "*ints", |call| extreme(call, BinOp::Min))
        .help("The smallest of some ints, or of a tuple's.")
        .example("min(8, 4)", "!fly.int_tuple<4>"),
    Op::new("max", "*ints", |call| extreme(call, BinOp::Max))
        .help("The largest of some ints, or of a tuple's.")
        .example("max((8, 4))", "!fly.int_tuple<8>"),
    Op::new("gcd", "a, b", |call| Ok(crate::algebra::gcd(call.get(0)?, call.get(1)?).into()))
        .help("The greatest common divisor of two static ints.")
        .example("math.gcd(12, 8)", "!fly.int_tuple<4>"),
    Op::new("log2", "power", log2)
        .aliases(&["log_2"])
        .help("The exponent of a power of two.")
        .example("int(math.log2(64))", "!fly.int_tuple<6>"),
    Op::new("len", "tuple", |call| Ok((call.get::<Value>(0)?.items().len() as i64).into()))
        .check(|call| match call.value(0) {
            Some(Value::Tuple(_) | Value::List(_)) => Ok(()),
            _ => Err(call.mismatch(0, "a tuple or a list")),
        })
        .help("The number of items in a tuple or a list.")
        .example("len((4, (2, 3)))", "!fly.int_tuple<2>"),
    Op::new("range", "start, stop=, step=", range)
        .aliases(&["range_constexpr"])
        .help("A list of ints as in Python, for a comprehension.")
        .example("[16 * lane for lane in range(4)][3]", "!fly.int_tuple<48>"),
    Op::new("sizeof", "dtype", |call| Ok(i64::from(call.get::<Element>(0)?.bytes()).into()))
        .help("The bytes in one element.")
        .example("sizeof(half_t)", "!fly.int_tuple<2>"),
    Op::new("E", "*axes", |call| basis(call, Int::ONE, 0))
        .help("The unit step along an axis of a coordinate, outermost index first.")
        .example("2 * E<1,0>{}", "!fly.int_tuple<2E1E0>"),
    Op::new("ScaledBasis", "value, *axes", |call| basis(call, call.get(0)?, 1))
        .help("So many steps along an axis of a coordinate.")
        .example("cute.ScaledBasis(2, [1])", "!fly.int_tuple<2E1>"),
    Op::new("make_inttuple_iter", "*coord", |call| {
        Ok(IntTuple::list(call.rest(0)?).unwrapped().into())
    })
    .aliases(&["counting_iter"])
    .help("A coordinate, as the base of a coordinate tensor.")
    .example("make_inttuple_iter(1, 2)", "!fly.int_tuple<(1,2)>"),
    Op::new("ArithTuple", "*modes", |call| Ok(IntTuple::list(call.rest(0)?).into()))
        .aliases(&["make_arithmetic_tuple"])
        .help("A base coordinate, as CuTe C++ prints it.")
        .example(
            "ArithTuple(1,2) o (4,8):(_1@0,_1@1)",
            "!fly.coord_tensor<(1,2), (4,8):(1E0,1E1)>",
        ),
    Op::new("SmemAllocator", "", |_| {
        Ok(Pointer::new(Element::I8, Space::Shared).aligned(SHARED_ALIGN).into())
    })
    .help("The CuTe DSL's shared memory. Each tensor taken from it counts as starting at 0.")
    .example("cutlass.utils.SmemAllocator()", "!fly.ptr<i8, shared, align<1024>>"),
    Op::new(
        "allocate_tensor",
        "pointer, element_type, layout, byte_alignment=, swizzle=",
        |call| shared_tensor(call, Some(call.get(1)?), 2, 4),
    )
    .member("allocate_tensor")
    .help("A tensor in shared memory; `swizzle` acts on bytes.")
    .example(
        "smem.allocate_tensor(Float32, 8:1, 16)",
        "!fly.memref<f32, shared, 8:1, align<1024>>",
    ),
    Op::new("get_tensor", "pointer, layout, swizzle=, dtype=", |call| {
        shared_tensor(call, call.opt(3)?, 1, 2)
    })
    .member("get_tensor")
    .help("A tensor over a field of the DSL's shared storage; `swizzle` acts on bytes.")
    .example(
        "storage.sA.get_tensor((8,64):(64,1), swizzle=S<3,4,3>)",
        "!fly.memref<f16, shared, (8,64):(64,1), align<1024>, S<3,4,3>>",
    ),
];

fn shared_tensor(
    call: &Call,
    element: Option<Element>,
    layout: usize,
    swizzle: usize,
) -> Result<Value> {
    let element = element.unwrap_or(call.get::<Rc<Pointer>>(0)?.element);
    let swizzle = call.opt::<Swizzle>(swizzle)?.filter(|swizzle| swizzle.bits > 0);
    let pointer = Pointer { swizzle, ..Pointer::new(element, Space::Shared).aligned(SHARED_ALIGN) };
    let layout: Tensor = call.get(layout)?;
    ensure!(
        layout.iter == Iter::Bare && !layout.layout.has_basis(),
        "memory needs a layout of offsets, not {layout}"
    );
    Ok(layout.with_iter(Iter::Pointer(pointer)).into())
}

fn extreme(call: &Call, op: BinOp) -> Result<Value> {
    let mut ints = call.rest::<Vec<Int>>(0)?.into_iter().flatten();
    let first = ints.next().ok_or_else(|| call.mismatch(0, "at least one int"))?;
    Ok(ints.try_fold(first, |best, int| Int::binary(op, &best, &int))?.into())
}

fn log2(call: &mut Call) -> Result<Value> {
    match call.get::<i64>(0)? {
        power @ 1.. if power.count_ones() == 1 => Ok(i64::from(power.ilog2()).into()),
        _ => Err(call.mismatch(0, "a power of two")),
    }
}

fn range(call: &mut Call) -> Result<Value> {
    let (start, stop): (i64, i64) = match call.opt(1)? {
        Some(stop) => (call.get(0)?, stop),
        None => (0, call.get(0)?),
    };
    let step: i64 = call.opt(2)?.unwrap_or(1);
    let count = stop.checked_sub(start).and_then(|length| BinOp::CeilDiv.fold(length, step));
    let count =
        count.ok_or_else(|| error!("a range from {start} to {stop} cannot step by {step}"))?;
    ensure!(count < MAX_NODES as i64, "a range of {count} ints is past the limit of {MAX_NODES}");
    Ok((0..count).map(|index| Value::from(start + index * step)).collect::<Vec<_>>().into())
}

fn basis(call: &Call, scale: Int, first: usize) -> Result<Value> {
    let axis = Axis::new(call.rest::<Vec<usize>>(first)?.into_iter().flatten())?;
    Ok(Leaf::along(scale, axis).into())
}
