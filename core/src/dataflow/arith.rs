//! MLIR's `arith` dialect, on one element at a time.

use std::cmp::Ordering;

use super::number::{Scalar, float};
use crate::algebra::BinOp;
use crate::diagnostic::{Result, bail, ensure, error};

/// `name` without `arith.`, on operands of type `from` with a result of type `to`.
pub(super) fn apply(
    name: &str,
    predicate: &str,
    from: Scalar,
    to: Scalar,
    operands: &[i64],
) -> Result<i64> {
    match (name, operands) {
        ("select", &[condition, yes, no]) => Ok(if condition != 0 { yes } else { no }),
        ("cmpi" | "cmpf", &[a, b]) => Ok(-i64::from(compare(predicate, from, a, b)?)),
        (_, &[a]) => convert(name, from, to, a),
        (_, &[a, b]) if from.is_float() => Ok(to.round(floats(name, float(a), float(b))?)),
        (_, &[a, b]) => Ok(to.wrap(ints(name, from, a, b)?)),
        _ => Err(unknown(name)),
    }
}

fn unknown(name: &str) -> crate::diagnostic::Error {
    error!("arith.{name} cannot be run on these operands")
}

fn ints(name: &str, ty: Scalar, a: i64, b: i64) -> Result<i64> {
    let (x, y) = (ty.unsigned(a), ty.unsigned(b));
    ensure!(b != 0 || !(name.contains("div") || name.contains("rem")), "it divides by zero");
    ensure!(!name.starts_with("sh") || y < ty.bits().into(), "it shifts an {ty} by {y} bits");
    Ok(match name {
        "addi" => a.wrapping_add(b),
        "subi" => a.wrapping_sub(b),
        "muli" => a.wrapping_mul(b),
        "divsi" => a.wrapping_div(b),
        "remsi" => a.wrapping_rem(b),
        "floordivsi" => BinOp::Div.fold(a, b).unwrap_or(a),
        "ceildivsi" => BinOp::CeilDiv.fold(a, b).unwrap_or(a),
        "divui" => (x / y) as i64,
        "remui" => (x % y) as i64,
        "ceildivui" => x.div_ceil(y) as i64,
        "andi" => a & b,
        "ori" => a | b,
        "xori" => a ^ b,
        "shli" => a << y,
        "shrsi" => a >> y,
        "shrui" => (x >> y) as i64,
        "minsi" => a.min(b),
        "maxsi" => a.max(b),
        "minui" => x.min(y) as i64,
        "maxui" => x.max(y) as i64,
        _ => return Err(unknown(name)),
    })
}

fn floats(name: &str, a: f64, b: f64) -> Result<f64> {
    Ok(match name {
        "addf" => a + b,
        "subf" => a - b,
        "mulf" => a * b,
        "divf" => a / b,
        "remf" => a % b,
        "minimumf" | "maximumf" | "minf" | "maxf" if a.is_nan() || b.is_nan() => f64::NAN,
        "minimumf" | "minf" | "minnumf" => a.min(b),
        "maximumf" | "maxf" | "maxnumf" => a.max(b),
        _ => return Err(unknown(name)),
    })
}

fn convert(name: &str, from: Scalar, to: Scalar, a: i64) -> Result<i64> {
    Ok(match (name, from.is_float(), to.is_float()) {
        ("extsi" | "trunci" | "index_cast", false, false) => to.wrap(a),
        ("extui" | "index_castui", false, false) => to.wrap(from.unsigned(a) as i64),
        ("sitofp", false, true) => to.round(a as f64),
        ("uitofp", false, true) => to.round(from.unsigned(a) as f64),
        ("fptosi" | "fptoui", true, false) => {
            // Out of range, the result is poison.
            let (whole, count) = (float(a).trunc(), (1u128 << to.bits()) as f64);
            let least = if name == "fptosi" { -count / 2.0 } else { 0.0 };
            ensure!((least..least + count).contains(&whole), "{:?} does not fit in {to}", float(a));
            to.wrap(if whole < 0.0 { whole as i64 } else { whole as u64 as i64 })
        }
        ("extf" | "truncf", true, true) => to.round(float(a)),
        ("negf", true, true) => to.round(-float(a)),
        ("bitcast", ..) if from.bits() == to.bits() => from_bits(to, to_bits(from, a)),
        _ => return Err(unknown(name)),
    })
}

fn to_bits(ty: Scalar, number: i64) -> u64 {
    match ty {
        Scalar::F16 => half::f16::from_f64(float(number)).to_bits().into(),
        Scalar::BF16 => half::bf16::from_f64(float(number)).to_bits().into(),
        Scalar::F32 => (float(number) as f32).to_bits().into(),
        _ => ty.unsigned(number),
    }
}

/// The number with this bit pattern, as a hexadecimal constant gives it.
pub(super) fn from_bits(ty: Scalar, bits: u64) -> i64 {
    match ty {
        Scalar::F16 => ty.round(half::f16::from_bits(bits as u16).into()),
        Scalar::BF16 => ty.round(half::bf16::from_bits(bits as u16).into()),
        Scalar::F32 => ty.round(f32::from_bits(bits as u32).into()),
        _ => ty.wrap(bits as i64),
    }
}

/// A predicate is a relation, after a letter that says how to order: signed, unsigned, or for
/// floats whether a NaN makes it false (`o`) or true (`u`).
fn compare(predicate: &str, ty: Scalar, a: i64, b: i64) -> Result<bool> {
    let order = match ty.is_float() {
        true => float(a).partial_cmp(&float(b)),
        false if predicate.starts_with('u') => Some(ty.unsigned(a).cmp(&ty.unsigned(b))),
        false => Some(a.cmp(&b)),
    };
    let holds: fn(Ordering) -> bool = match predicate.trim_start_matches(['s', 'u', 'o']) {
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        "rd" => |_| true,
        "no" => |_| false,
        "true" | "false" => return Ok(predicate == "true"),
        _ => bail!("`{predicate}` is not a comparison"),
    };
    Ok(order.map_or(predicate.starts_with('u'), holds))
}
