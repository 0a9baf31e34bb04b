//! The CuTe DSL's constructors of instructions and of shared-memory atoms.

use std::rc::Rc;

use super::MmaOp;
use super::names::{byte_swizzled, parameters};
use crate::algebra::{Element, Tensor};
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::Direction;
use crate::hardware::nvidia::{self, Feed};
use crate::ops::{Call, Op, Value};

/// The modules `warp`, `warpgroup` and `tcgen05` give one name different parameters, so operands
/// are told by their kinds.
macro_rules! mma {
    ($name:literal, $types:literal) => {
        Op::new(
            $name,
            concat!(
                $types,
                "shape_mnk|instruction_shape=, cta_group=, a_src=, a_major_mode=, b_major_mode="
            ),
            mma,
        )
    };
}

pub const OPS: &[Op] = &[
    mma!("MmaF16BF16Op", "ab_dtype, acc_dtype, ")
        .help("The 16-bit MMA of `warp` (M = 16), `warpgroup` or, with a `CtaGroup`, `tcgen05`.")
        .example("cute.nvgpu.warp.MmaF16BF16Op(Float16, Float32, (16,8,8))", "!cute.SM80_16x8x8_F32F16F16F32_TN"),
    mma!("MmaFP8Op", "ab_dtype|a_dtype, b_dtype=, acc_dtype=, ")
        .aliases(&["MmaF8Op", "MmaF8F6F4Op"])
        .help("The MMA of 8-bit floats, in any of those modules.")
        .example(
            "cute.nvgpu.warp.MmaFP8Op(Float8E4M3FN, Float32, (16,8,32))",
            "!cute.SM89_16x8x32_F32E4M3E4M3F32_TN",
        ),
    mma!("MmaI8Op", "ab_dtype|a_dtype, b_dtype=, acc_dtype=, ")
        .help("The MMA of 8-bit integers, in any of those modules.")
        .example("cute.nvgpu.warpgroup.MmaI8Op(Int8, Int8, Int32, (64,8,32))", "!cute.SM90_64x8x32_S32S8S8_SS_TN"),
    mma!("MmaTF32Op", "")
        .help("The MMA of TF32, in any of those modules.")
        .example("cute.nvgpu.warp.MmaTF32Op((16,8,8))", "!cute.SM80_16x8x8_F32TF32TF32F32_TN"),
    Op::new("CopyUniversalOp", "", |_| Ok(nvidia::widest_copy(128)?.into()))
        .help("A plain load or store: of the atom's `num_bits_per_copy`, or else as wide as is legal.")
        .example(
            "cute.make_copy_atom(cute.nvgpu.CopyUniversalOp(), Float16, num_bits_per_copy=64)",
            "!fly.copy_atom<!fly.universal_copy<64>, 16>",
        ),
    Op::new("CopyG2SOp", "cache_mode=", cp_async)
        .help("`cp.async`, of 128 bits or of the atom's `num_bits_per_copy`.")
        .example("cute.nvgpu.cpasync.CopyG2SOp()", "!cute.SM80_CP_ASYNC_CACHEALWAYS<uint128_t>"),
    Op::new("LdMatrix8x8x16bOp", "transpose=, num_matrices=", |call| matrices(call, Direction::Load, 16))
        .help("`ldmatrix` of 1, 2 or 4 matrices.")
        .example("cute.nvgpu.warp.LdMatrix8x8x16bOp(True, 4)", "!cute.SM75_U16x8_LDSM_T"),
    Op::new("StMatrix8x8x16bOp", "transpose=, num_matrices=", |call| matrices(call, Direction::Store, 16))
        .help("`stmatrix` of 1, 2 or 4 matrices.")
        .example("cute.nvgpu.warp.StMatrix8x8x16bOp(False, 2)", "!cute.SM90_U32x2_STSM_N"),
    Op::new("LdMatrix16x16x8bOp", "transpose=, num_matrices=", |call| matrices(call, Direction::Load, 8))
        .help("SM100's transposing `ldmatrix` of bytes.")
        .example("cute.nvgpu.warp.LdMatrix16x16x8bOp(num_matrices=2)", "!cute.SM100_U8x16_LDSM_T"),
    Op::new("StMatrix16x8x8bOp", "transpose=, num_matrices=", |call| matrices(call, Direction::Store, 8))
        .help("SM100's transposing `stmatrix` of bytes.")
        .example("cute.nvgpu.warp.StMatrix16x8x8bOp(num_matrices=4)", "!cute.SM100_U8x16_STSM_T"),
    Op::new("make_smem_layout_atom", "kind, element_type, on_bytes=", smem_atom)
        .help("A shared-memory atom as the DSL evaluates it, or with `on_bytes=True` as a kernel uses it.")
        .example(
            "make_smem_layout_atom(SmemLayoutAtomKind.K_SW128, Float16, on_bytes=True)",
            "!fly.composed_layout<S<3,3,3> o 0 o (8,64):(64,1)>",
        ),
];

fn mma(call: &mut Call) -> Result<Value> {
    let operands: Vec<Value> = call.rest::<Value>(0)?.iter().flat_map(Value::items).collect();
    let mut given = parameters(&operands)?;
    let (name, integer) = (call.name(), call.name() == "MmaI8Op");
    let &[m, n, k] = &given.ints[..] else { return Err(error!("{name} needs a shape (M, N, K)")) };
    let types = match given.elements[..] {
        [] => [Element::TF32, Element::TF32, Element::F32],
        [ab] => [ab, ab, if integer { Element::I32 } else { Element::F32 }],
        [ab, c] => [ab, ab, c],
        [a, b, c, ..] => [a, b, c],
    };
    let feed =
        Feed { a_nearby: given.has("RMEM") || given.has("TMEM"), mn_major: given.mn_major() };
    let atom = if given.has("ONE") || given.has("TWO") {
        let kind = match name {
            "MmaF16BF16Op" => "F16BF16",
            "MmaTF32Op" => "TF32",
            "MmaI8Op" => "S8",
            _ => "F8F6F4",
        };
        (given.elements, given.ints) = (types.to_vec(), vec![m, n]);
        let atom = nvidia::umma(kind, 1 + i64::from(given.has("TWO")), &given, feed)?;
        ensure!(atom.shape[2] == k, "this instruction's K is {}, not {k}", atom.shape[2]);
        atom
    } else if m >= 64 {
        nvidia::wgmma([m, n, k], types, feed)?
    } else {
        nvidia::mma_sync([m, n, k], types)?
    };
    Ok(MmaOp(atom).into())
}

fn cp_async(call: &mut Call) -> Result<Value> {
    let global = call.opt::<Rc<str>>(0)?.is_some_and(|mode| &*mode == "GLOBAL");
    Ok(nvidia::cp_async(nvidia::CP_ASYNC[usize::from(global)], 128)?.into())
}

fn matrices(call: &Call, direction: Direction, bits: i64) -> Result<Value> {
    let transposed = call.opt(0)?.unwrap_or(bits == 8);
    ensure!(transposed || bits == 16, "{} always transposes", call.name());
    Ok(nvidia::matrix_copy(direction, call.opt(1)?.unwrap_or(1), transposed.then_some(bits))?
        .into())
}

fn smem_atom(call: &mut Call) -> Result<Value> {
    let (kind, element): (Rc<str>, Element) = (call.get(0)?, call.get(1)?);
    let (swizzle, layout) = nvidia::smem_atom(&kind, element)?;
    let in_memory = byte_swizzled(swizzle, layout.clone(), element)?;
    if call.opt(2)? == Some(true) {
        return Ok(in_memory.into());
    }
    if let Some(on_elements) =
        in_memory.swizzles().into_iter().find(|&other| swizzle.bits > 0 && other != swizzle)
    {
        call.note(format!(
            "the DSL evaluates {swizzle} on elements, as here; a kernel moves it to the pointer, where it acts on bytes \
             and is {on_elements} on {element}: pass on_bytes=True for that"
        ));
    }
    Ok(Tensor::swizzled(swizzle, layout).into())
}
