//! Arithmetic on ints and int tuples, and the operators.

use std::cmp::Ordering;

use super::{Call, Op, Value, memory};
use crate::algebra::{BinOp, Int, IntTuple};
use crate::diagnostic::{Result, ensure, error};

pub const OPS: &[Op] = &[
    Op::new("int_tuple_add", "a, b", |call| combine(call, BinOp::Add))
        .mlir("fly.int_tuple_add")
        .help("Adds leaf by leaf; a mode without a partner passes through.")
        .example("int_tuple_add((1,2,3), (10,20))", "!fly.int_tuple<(11,22,3)>"),
    Op::new("int_tuple_sub", "a, b", |call| combine(call, BinOp::Sub))
        .mlir("fly.int_tuple_sub")
        .help("Subtracts leaf by leaf.")
        .example("int_tuple_sub((5,6), (1,2))", "!fly.int_tuple<(4,4)>"),
    Op::new("int_tuple_mul", "a, b", |call| combine(call, BinOp::Mul))
        .mlir("fly.int_tuple_mul")
        .help("Multiplies leaf by leaf. An int does not broadcast: it meets only the first leaf.")
        .example("int_tuple_mul((2,5), 3)", "!fly.int_tuple<(6,5)>"),
    Op::new("int_tuple_div", "a, b", |call| combine(call, BinOp::Div))
        .mlir("fly.int_tuple_div")
        .help("Divides leaf by leaf, rounding towards 0.")
        .example("int_tuple_div((8,7), (2,2))", "!fly.int_tuple<(4,3)>"),
    Op::new("int_tuple_mod", "a, b", |call| combine(call, BinOp::Mod))
        .mlir("fly.int_tuple_mod")
        .help("The remainder, leaf by leaf.")
        .example("int_tuple_mod((8,7), (2,2))", "!fly.int_tuple<(0,1)>"),
    Op::new("int_tuple_product", "tuple", |call| Ok(first(call)?.product()?.into()))
        .aliases(&["product"])
        .mlir("fly.int_tuple_product")
        .help("The product of all leaves.")
        .example("int_tuple_product((2,(3,4)))", "!fly.int_tuple<24>"),
    Op::new("int_tuple_product_each", "tuple", |call| Ok(first(call)?.product_each()?.into()))
        .aliases(&["product_each"])
        .mlir("fly.int_tuple_product_each")
        .help("The product of each mode.")
        .example("int_tuple_product_each((2,(3,4)))", "!fly.int_tuple<(2,12)>"),
    Op::new("int_tuple_product_like", "tuple, guide", |call| pair(call, IntTuple::product_like))
        .aliases(&["product_like"])
        .mlir("fly.int_tuple_product_like")
        .help("The product of each mode that a leaf of the guide stands for.")
        .example("int_tuple_product_like(((2,8),(4,4)), ((1,1),1))", "!fly.int_tuple<((2,8),16)>"),
    Op::new("shape_div", "shape, divisor", |call| pair(call, IntTuple::shape_div))
        .mlir("fly.shape_div")
        .help("Divides a shape; an int is used up from left to right, and extents must nest.")
        .example("shape_div((4,6), 8)", "!fly.int_tuple<(1,3)>"),
    Op::new("ceil_div", "shape, divisor", |call| pair(call, IntTuple::ceil_div))
        .mlir("fly.ceil_div")
        .help("Divides a shape, rounding up; an int is used up from left to right.")
        .example("ceil_div((100,64), (32,32))", "!fly.int_tuple<(4,2)>"),
    Op::new("round_up", "a, multiple", round_up)
        .help("The next multiple.")
        .example("round_up(100, 32)", "!fly.int_tuple<128>"),
    Op::new("+", "a, b", plus)
        .help("Adds ints or tuples, or moves a pointer.")
        .example("?{div=8} + 4", "!fly.int_tuple<?{div=4}>"),
    Op::new("-", "a, b", |call| combine(call, BinOp::Sub))
        .help("Subtracts ints or tuples.")
        .example("8 - 3", "!fly.int_tuple<5>"),
    Op::new("neg", "a", |call| Ok(IntTuple::from(0).combine(BinOp::Sub, &first(call)?)?.into()))
        .help("Negates; written `-a`.")
        .example("-(2 + 3)", "!fly.int_tuple<-5>"),
    Op::new("*", "a, b", times)
        .help("Multiplies ints, or an int and a basis.")
        .example("?{div=8} * 4", "!fly.int_tuple<?{div=32}>"),
    Op::new("//", "a, b", |call| ints(call, BinOp::Div))
        .help("Divides, rounding down.")
        .example("7 // 2", "!fly.int_tuple<3>"),
    Op::new("/", "a, b", |call| combine(call, BinOp::Div))
        .help("Divides as C++ does, rounding towards 0.")
        .example("constexpr int n = -7 / 2;", "!fly.int_tuple<-3>"),
    Op::new("%", "a, b", |call| ints(call, BinOp::Mod))
        .help("The remainder of `//`.")
        .example("7 % 4", "!fly.int_tuple<3>"),
    Op::new("**", "a, b", power).help("The power.").example("2 ** 10", "!fly.int_tuple<1024>"),
    Op::new("<<", "a, b", |call| ints(call, BinOp::Shl))
        .help("Shifts left.")
        .example("1 << 4", "!fly.int_tuple<16>"),
    Op::new(">>", "a, b", |call| ints(call, BinOp::Shr))
        .help("Shifts right.")
        .example("20 >> 2", "!fly.int_tuple<5>"),
    Op::new("&", "a, b", |call| ints(call, BinOp::And))
        .help("Bitwise and.")
        .example("12 & 6", "!fly.int_tuple<4>"),
    Op::new("|", "a, b", |call| ints(call, BinOp::Or))
        .help("Bitwise or.")
        .example("12 | 6", "!fly.int_tuple<14>"),
    Op::new("^", "a, b", |call| ints(call, BinOp::Xor))
        .help("Bitwise exclusive or.")
        .example("12 ^ 6", "!fly.int_tuple<10>"),
    Op::new("==", "a, b", |call| Ok(equal(call)?.into()))
        .help("Whether two values are written alike.")
        .example("(4,8) == (4,8)", "True"),
    Op::new("!=", "a, b", |call| Ok((!equal(call)?).into()))
        .help("Whether two values are written differently.")
        .example("4 != 4", "False"),
    Op::new("<", "a, b", |call| compare(call, Ordering::is_lt))
        .help("Less than, for static ints.")
        .example("3 < 4", "True"),
    Op::new("<=", "a, b", |call| compare(call, Ordering::is_le))
        .help("At most, for static ints.")
        .example("4 <= 4", "True"),
    Op::new(">", "a, b", |call| compare(call, Ordering::is_gt))
        .help("Greater than, for static ints.")
        .example("3 > 4", "False"),
    Op::new(">=", "a, b", |call| compare(call, Ordering::is_ge))
        .help("At least, for static ints.")
        .example("3 >= 4", "False"),
];

fn first(call: &Call) -> Result<IntTuple> {
    call.get(0)
}

fn pair(call: &Call, op: fn(&IntTuple, &IntTuple) -> Result<IntTuple>) -> Result<Value> {
    Ok(op(&first(call)?, &call.get(1)?)?.into())
}

fn combine(call: &Call, op: BinOp) -> Result<Value> {
    Ok(first(call)?.combine(op, &call.get(1)?)?.into())
}

fn ints(call: &Call, op: BinOp) -> Result<Value> {
    Ok(Int::binary(op, &call.get(0)?, &call.get(1)?)?.into())
}

fn plus(call: &mut Call) -> Result<Value> {
    match call.value(0) {
        Some(Value::Pointer(_)) => memory::add_offset(call),
        _ => combine(call, BinOp::Add),
    }
}

/// Python would repeat a tuple and FlyDSL scale its first leaf, so neither is guessed at.
fn times(call: &mut Call) -> Result<Value> {
    match (0..2).find(|&i| call.get::<IntTuple>(i).is_ok_and(|tuple| tuple.as_leaf().is_none())) {
        Some(index) => Err(call.mismatch(index, "an int (int_tuple_mul takes tuples)")),
        None => combine(call, BinOp::Mul),
    }
}

fn round_up(call: &mut Call) -> Result<Value> {
    let multiple = call.get(1)?;
    Ok(call.get::<Int>(0)?.ceil_over(&multiple)?.times(&multiple)?.into())
}

fn power(call: &mut Call) -> Result<Value> {
    let (base, exponent): (i64, i64) = (call.get(0)?, call.get(1)?);
    ensure!(exponent >= 0, "{base} ** {exponent} is not an int");
    let power = u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent));
    Ok(power.ok_or_else(|| error!("{base} ** {exponent} does not fit in 64 bits"))?.into())
}

fn equal(call: &Call) -> Result<bool> {
    let (a, b) = (call.get::<Value>(0)?.to_string(), call.get::<Value>(1)?.to_string());
    ensure!(!a.contains('?') && !b.contains('?'), "dynamic values compare only at run time");
    Ok(a == b)
}

fn compare(call: &Call, holds: fn(Ordering) -> bool) -> Result<Value> {
    Ok(holds(call.get::<i64>(0)?.cmp(&call.get(1)?)).into())
}
