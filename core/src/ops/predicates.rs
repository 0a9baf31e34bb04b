//! Questions about tuples and shapes, and promises about run-time ints.

use std::rc::Rc;

use super::extractors::shape_at;
use super::{Call, Library, Op, Scalar, Value, traits};
use crate::algebra::{Element, Int, IntTuple, gcd};
use crate::diagnostic::{Result, ensure};

pub const OPS: &[Op] = &[
    Op::new("is_static", "x", |call| Ok(traits::is_static(&call.get(0)?).into()))
        .member("is_static")
        .help("Whether it holds no run-time int.")
        .example("is_static((4,?))", "False"),
    Op::new("congruent", "a, b", |call| {
        Ok(shape_at(call, 0)?.is_congruent(&shape_at(call, 1)?).into())
    })
    .aliases(&["is_congruent"])
    .help("Whether two shapes are nested alike.")
    .example("congruent((4,(2,3)), (1,(4,8)))", "True"),
    Op::new("compatible", "a, b", |call| {
        Ok(compatible(&shape_at(call, 0)?, &shape_at(call, 1)?)?.into())
    })
    .help("Whether the sizes agree, and every coordinate of `a` is one of `b`.")
    .example("compatible((4,6), (4,(2,3)))", "True"),
    Op::new("elem_less", "a|lhs, b|rhs", |call| each_leaf(call, i64::lt))
        .help("Whether each leaf is less than its partner; an `i1` if only the run can tell.")
        .example("elem_less((3,8), (4,8))", "False"),
    Op::new("equal", "a|lhs, b|rhs", |call| each_leaf(call, i64::eq))
        .help("Whether each leaf equals its partner; an `i1` if only the run can tell.")
        .example("equal((4,?), (4,8))", "i1"),
    Op::new("assume", "result_type, dst, src", |call| call.get(0))
        .help("A value of the type that FlyDSL is told to assume.")
        .example("fx.assume(!fly.int_tuple<?{div=8}>, ?, ?)", "!fly.int_tuple<?{div=8}>"),
    Op::new("assume", "src, divby=", assume)
        .library(Library::Cute)
        .help("The same int, known to be a multiple of `divby`.")
        .example("cute.assume(?, divby=8)", "!fly.int_tuple<?{div=8}>"),
];

fn compatible(a: &IntTuple, b: &IntTuple) -> Result<bool> {
    if a.as_leaf().is_some() {
        let size = |shape: &IntTuple| shape.product()?.require_static("a size to compare");
        return Ok(size(a)? == size(b)?);
    }
    let alike = b.as_leaf().is_none() && a.rank() == b.rank();
    a.modes().zip(b.modes()).try_fold(alike, |all, (a, b)| Ok(all && compatible(&a, &b)?))
}

fn each_leaf(call: &Call, holds: fn(&i64, &i64) -> bool) -> Result<Value> {
    let (a, b): (IntTuple, IntTuple) = (call.get(0)?, call.get(1)?);
    ensure!(a.is_congruent(&b), "{a} and {b} are nested differently");
    let mut answer = true.into();
    for (a, b) in a.leaves().zip(b.leaves()) {
        match a.int()?.as_static().zip(b.int()?.as_static()) {
            Some((a, b)) if holds(&a, &b) => {}
            Some(_) => return Ok(false.into()),
            None => answer = Scalar { element: Element::I1, int: None }.into(),
        }
    }
    Ok(answer)
}

fn assume(call: &mut Call) -> Result<Value> {
    let (mut int, by): (Int, i64) = (call.get(0)?, call.opt(1)?.unwrap_or(1));
    ensure!(by > 0, "`divby` must be positive, not {by}");
    match &mut int {
        Int::Static(n) => ensure!(*n % by == 0, "{n} is not a multiple of {by}"),
        Int::Dynamic(dynamic) => {
            let known = &mut Rc::make_mut(dynamic).divisibility;
            *known = (*known / gcd(*known, by)).checked_mul(by).unwrap_or(by);
        }
    }
    Ok(int.into())
}
