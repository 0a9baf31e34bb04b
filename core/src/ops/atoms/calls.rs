//! The ops that execute atoms. They give no value; what matters is whether their operands fit.

use crate::algebra::{self, Dim, Layout, Tensor};
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::{CopyAtom, MmaAtom, Operand};
use crate::ops::{Call, Op, Value};

macro_rules! copying {
    ($op:literal) => {
        concat!(
            $op,
            "(make_copy_atom(UniversalCopy64b(), Float32), gmem(Float32, 2:1), smem(Float32, 2:1))"
        )
    };
}
macro_rules! multiplying {
    ($op:literal) => {
        concat!(
            "r = make_rmem_tensor(1, Float32)\n",
            $op,
            "(make_mma_atom(UniversalFMA(Float32)), r, r, r, r)"
        )
    };
}

fn nothing(_: &mut Call) -> Result<Value> {
    Ok(Value::None)
}

pub const OPS: &[Op] = &[
    Op::new("copy_atom_call", "atom, src, dst, pred=", nothing)
        .mlir("fly.copy_atom_call")
        .check(|call| check_copy(call, true))
        .help("One copy instruction. A universal copy's operands must be just its bits, side by side.")
        .example(copying!("copy_atom_call"), "None"),
    Op::new("copy_atom_call_ssa", "atom, src, dst=, pred=", nothing)
        .mlir("fly.copy_atom_call_ssa")
        .check(|call| check_copy(call, true))
        .help("As `copy_atom_call`, where either end may be a vector.")
        .example(copying!("copy_atom_call_ssa"), "None"),
    Op::new("copy", "atom, src, dst=, pred=", nothing)
        .mlir("fly.copy")
        .check(|call| check_copy(call, false))
        .help("Copies one thread's partition to another, atom by atom.")
        .example(copying!("copy"), "None"),
    Op::new("mma_atom_call", "atom, d, a, b, c, *scales", nothing)
        .mlir("fly.mma_atom_call")
        .check(check_gemm)
        .help("One MMA instruction: `d = a * b + c`.")
        .example(multiplying!("mma_atom_call"), "None"),
    Op::new("gemm", "mma, d, a, b, c=, traversal_order|traversalOrder=, traversal_layout=, *scales", nothing)
        .mlir("fly.gemm")
        .check(check_gemm)
        .help("Multiplies one thread's fragments, atom by atom: (V,M,N) = (V,M,K) * (V,N,K) + (V,M,N).")
        .example(multiplying!("gemm"), "None"),
];

fn memref<'a>(call: &Call<'a>, index: usize) -> Option<&'a Tensor> {
    match call.value(index)? {
        Value::Tensor(tensor) if tensor.pointer().is_some() => Some(tensor),
        _ => None,
    }
}

fn static_size(layout: &Layout) -> Option<i64> {
    layout.size().ok()?.as_static()
}

/// `single` says that the operands are for one instruction.
fn check_copy(call: &Call, single: bool) -> Result<()> {
    // CuTe's `copy(src, dst)` picks its own atom.
    let first = usize::from(single || call.value(2).is_some());
    let atom = (first == 1).then(|| call.get::<CopyAtom>(0)).transpose()?;
    let ends = [first, first + 1];
    for index in ends.into_iter().filter(|_| !call.name().ends_with("ssa")) {
        if !matches!(call.value(index), Some(Value::Tensor(_))) {
            return Err(call.mismatch(index, "a tensor"));
        }
    }
    let bits = atom.as_ref().and_then(|atom| atom.op.universal_bits());
    if let [Some(src), Some(dst)] = ends.map(|index| memref(call, index)) {
        if let Some((from, to)) = src.element().zip(dst.element()).filter(|(from, to)| from != to) {
            return Err(error!(
                "the element types differ: the source has {from}, and the destination {to}"
            )
            .blame(ends[1]));
        }
        let sizes = static_size(&src.layout).zip(static_size(&dst.layout));
        if let Some((from, to)) =
            sizes.filter(|(from, to)| from != to && !single && (bits.is_some() || first == 0))
        {
            return Err(
                error!("the source has {from} elements, but the destination {to}").blame(ends[1])
            );
        }
    }
    for (index, end) in ends.into_iter().zip(["source", "destination"]) {
        if let Some((bits, tensor)) = bits.zip(memref(call, index)) {
            check_vector(tensor, bits, single)
                .map_err(|error| error.within(format_args!("the {end}")).blame(index))?;
        }
    }
    Ok(())
}

/// A universal copy of `bits` needs the tensor's first elements, or with `single` all, to be one run.
fn check_vector(tensor: &Tensor, bits: i64, single: bool) -> Result<()> {
    let (element_bits, layout) =
        (tensor.element().map_or(1, |element| element.bits().into()), &tensor.layout);
    let simplest = algebra::coalesce(layout);
    let run = simplest.leaves().next().and_then(Dim::as_static);
    if single {
        let (count, _) = run.filter(|_| simplest.as_leaf().is_some()).ok_or_else(|| {
            error!("{layout} must coalesce to a single static leaf for a universal copy, but it gives {simplest}")
        })?;
        let covered = count.saturating_mul(element_bits);
        ensure!(covered == bits, "{layout} covers {covered} bits, but the atom copies {bits}");
    }
    let Some((count, stride)) = run else { return Ok(()) };
    let kept = tensor
        .swizzles()
        .into_iter()
        .filter(|swizzle| swizzle.bits > 0)
        .map(|swizzle| 1 << swizzle.base);
    let contiguous =
        kept.fold(if stride == 1 { count } else { 1 }, i64::min).saturating_mul(element_bits);
    ensure!(
        contiguous >= bits,
        "{} has only {contiguous} contiguous bits, but the atom copies {bits} at once",
        tensor.without_iter()
    );
    Ok(())
}

fn check_gemm(call: &Call) -> Result<()> {
    let atom: MmaAtom = call.get(0)?;
    // CuTe's `gemm(mma, a, b, c)` accumulates in place. With scales, the places are not fixed.
    let places = if call.value(4).is_some() { [2, 3, 4, 1] } else { [1, 2, 3, 3] };
    let [Some(a), Some(b), Some(c), Some(d)] = places.map(|index| memref(call, index)) else {
        let stray = places
            .into_iter()
            .find(|&index| !matches!(call.value(index), Some(Value::Tensor(_) | Value::List(_))));
        return stray.map_or(Ok(()), |index| Err(call.mismatch(index, "a fragment")));
    };
    if (5..8).any(|index| memref(call, index).is_some()) {
        return Ok(());
    }
    let ranks = [a, b, c, d].map(|tensor| tensor.layout.rank());
    let whole = call.name() != "gemm" || ranks == [1; 4];
    ensure!(
        whole || ranks == [2, 2, 3, 3] || ranks == [3; 4],
        "A and B are (V,M,K) and (V,N,K), or both lack K, and C and D are (V,M,N), but their ranks are {ranks:?}"
    );
    for ((tensor, index), operand) in
        [a, b, c, d].into_iter().zip(places).zip([Operand::A, Operand::B, Operand::C, Operand::C])
    {
        let values =
            if whole { static_size(&tensor.layout) } else { static_size(&tensor.layout.mode(0)?) };
        let wanted = static_size(&atom.tv(operand).mode(1)?);
        // Narrow values may come packed in wider ones, and an operand in memory as a descriptor.
        let plain =
            atom.registers(operand).is_some() && tensor.element() == Some(atom.element(operand));
        if let Some((values, wanted)) =
            values.zip(wanted).filter(|(values, wanted)| plain && values != wanted)
        {
            return Err(error!(
                "the atom takes {wanted} values of {operand} from a thread, but this has {values}"
            )
            .blame(index));
        }
    }
    let extent =
        |tensor: &Tensor, mode| static_size(&tensor.layout.mode(mode).ok().filter(|_| !whole)?);
    for (axis, modes) in [
        ("M", [(a, 1), (c, 1), (d, 1)]),
        ("N", [(b, 1), (c, 2), (d, 2)]),
        ("K", [(a, 2), (b, 2), (b, 2)]),
    ] {
        let extents: Vec<_> =
            modes.into_iter().filter_map(|(tensor, mode)| extent(tensor, mode)).collect();
        if let Some(other) = extents.iter().find(|&extent| *extent != extents[0]) {
            return Err(error!(
                "the fragments disagree on the repeats along {axis}: {} and {other}",
                extents[0]
            ));
        }
    }
    Ok(())
}
