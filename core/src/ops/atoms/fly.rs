//! FlyDSL's constructors of instructions, and AMD's instructions by name.

use std::rc::Rc;

use super::MmaOp;
use crate::algebra::Element;
use crate::diagnostic::{Result, error};
use crate::hardware::amd_mma;
use crate::hardware::fly::{self, CopyFamily, MmaFamily};
use crate::ops::{Call, Op, Value};

/// `name(bit_size)`, whose aliases have the size in their names.
macro_rules! vectors {
    ($module:literal $name:literal, $params:literal, $type:literal, $help:literal $(, $bits:literal)*) => {
        [
            Op::new($name, concat!("bit_size", $params), vector)
                .help($help)
                .example(concat!($module, $name, "(32)"), concat!($type, "<32>")),
            $(Op::new(concat!($name, $bits, "b"), $params, vector)
                .help(concat!("`", $name, "(", $bits, ")`."))
                .example(concat!($module, $name, $bits, "b()"), concat!($type, "<", $bits, ">")),)*
        ]
    };
}

macro_rules! atomics {
    ($module:literal $name:literal, $params:literal, $type:literal, $help:literal $(, $kind:literal $word:literal)*) => {
        [
            Op::new($name, concat!("atomic_op, val_type", $params), atomic)
                .help($help)
                .example(concat!($module, $name, "(AtomicOp.Add, Int32)"), concat!($type, "<add, i32>")),
            $(Op::new(concat!($name, $kind), concat!("val_type", $params), atomic)
                .help(concat!("`", $name, "(AtomicOp.", $kind, ", val_type)`."))
                .example(concat!($module, $name, $kind, "(Int32)"), concat!($type, "<", $word, ", i32>")),)*
        ]
    };
}

macro_rules! transposes {
    ($($width:literal $bits:literal),*) => {
        [$(Op::new(concat!("LDSReadTrans", $width, "_", $bits, "b"), "", |_| Ok(fly::lds_read_transpose($width, $bits)?.into()))
            .help(concat!("`LDSReadTrans(", $width, ", ", $bits, ")`."))
            .example(
                concat!("rocdl.cdna4.LDSReadTrans", $width, "_", $bits, "b()"),
                concat!("!fly_rocdl.cdna4.lds_read_trans<trans = ", $width, "b, ", $bits, ">"),
            ),)*]
    };
}

const MMAS: &[Op] = &[
    Op::new("UniversalFMA", "dtype|abacc_dtype, a=, b=", universal_fma)
        .aliases(&["MmaUniversalOp"])
        .help("One thread's multiply-add; `a` and `b` are the inputs' types where they differ.")
        .example("UniversalFMA(Float32)", "!fly.universal_fma<1x1x1, (f32, f32) -> f32>"),
    Op::new("MFMA", "m, n, k, elem_ty_ab, elem_ty_acc=", |call| mma(call, MmaFamily::Mfma, 4, None))
        .help("A matrix instruction of CDNA.")
        .example("rocdl.MFMA(32, 32, 8, Float16)", "!fly_rocdl.cdna3.mfma<32x32x8, (f16, f16) -> f32>"),
    Op::new("WMMA", "m, n, k, elem_ty_ab, elem_ty_acc=, elem_ty_b=, sign_a=, sign_b=, clamp=, mod_c=", |call| {
        mma(call, MmaFamily::Wmma(call.target), 4, Some(5))
    })
    .help("A matrix instruction of gfx1100, gfx1201 or gfx1250, whichever is the target.")
    .example(
        "rocdl.WMMA(16, 16, 16, Float16)",
        "!fly_rocdl.gfx120x.wmma<16x16x16, (f16, f16) -> f32, signA = false, signB = false, clamp = false>",
    ),
    Op::new("MFMA_Scale", "m, n, k, elem_ty_a, elem_ty_b=, elem_ty_acc=, opsel_a=, opsel_b=", |call| {
        mma(call, MmaFamily::MfmaScale, 5, Some(4))
    })
    .aliases(&["MFMAScale"])
    .help("CDNA4's matrix instruction for scaled 8-, 6- and 4-bit floats.")
    .example(
        "rocdl.cdna4.MFMA_Scale(16, 16, 128, Float4E2M1FN)",
        "!fly_rocdl.cdna4.mfma_scale<16x16x128, (f4E2M1FN, f4E2M1FN) -> f32, opselA = 0, opselB = 0>",
    ),
    Op::new(
        "WMMAScale",
        "m, n, k, elem_ty_a, elem_ty_b=, elem_ty_acc=, opsel_a=, opsel_b=, mod_c=, reuse_a=, reuse_b=, block_size=",
        |call| mma(call, MmaFamily::WmmaScale, 5, Some(4)),
    )
    .help("gfx1250's matrix instruction for scaled 8-, 6- and 4-bit floats.")
    .example("rocdl.cdna5.WMMAScale(32, 16, 128, Float4E2M1FN).shape_mnk", "!fly.int_tuple<(32,16,128)>"),
    Op::new("amd_mma", "name, wave=, a=, b=", by_name)
        .help("One of AMD's dense matrix instructions; `a` and `b` pick types where the name leaves a choice.")
        .example("amd_mma(\"v_mfma_f32_4x4x4_16b_f16\").layout_C_tv", "!fly.layout<(64,4):(4,1)>"),
];

const OTHER_COPIES: &[Op] = &[
    Op::new("BufferAtomicPkAdd", "val_type", |call| Ok(fly::atomic(true, "Add", call.get(0)?, 2, "")?.into()))
        .help("An atomic add of two packed values through a buffer descriptor.")
        .example("rocdl.BufferAtomicPkAdd(Float16)", "!fly_rocdl.cdna3.buffer_atomic<add, vector<2xf16>>"),
    Op::new("LDSReadTrans", "trans_granularity, bit_size", |call| {
        Ok(fly::lds_read_transpose(call.get(0)?, call.get(1)?)?.into())
    })
    .help("CDNA4's read of shared memory that transposes values of that width among 16 lanes.")
    .example("rocdl.cdna4.LDSReadTrans(16, 64)", "!fly_rocdl.cdna4.lds_read_trans<trans = 16b, 64>"),
    Op::new("TDM", "rank, num_warps, pad_interval=, pad_amount=, cache_modifier=, atomic_barrier=, early_timeout=", |call| {
        Ok(fly::tdm(call.get(0)?, call.get(1)?, &options(call, 2)?)?.into())
    })
    .help("A copy by gfx1250's tensor data mover.")
    .example(
        "rocdl.cdna5.TDM(2, 4)",
        "!fly_rocdl.gfx1250.tdm<rank = 2, warps = 4, pad = 0, 0, cache = 0, barrier = false, timeout = false>",
    ),
];

const PARTS: &[&[Op]] = &[
    MMAS,
    &vectors!("" "UniversalCopy", "", "!fly.universal_copy", "A load or store of adjacent bits by one thread.", 8, 16, 32, 64, 128),
    &vectors!("rocdl." "BufferCopy", ", cache_modifier=", "!fly_rocdl.cdna3.buffer_copy", "A load or store through a buffer descriptor.", 8, 16, 32, 64, 128),
    &vectors!("rocdl." "BufferCopyLDS", "", "!fly_rocdl.cdna3.buffer_copy_lds", "A load through a buffer descriptor, straight into shared memory.", 32, 128),
    &vectors!("rocdl.cdna4." "BufferLoadAsyncLDS", "", "!fly_rocdl.cdna4.buffer_load_async_lds", "An asynchronous load through a buffer descriptor into shared memory.", 32, 96, 128),
    &vectors!("rocdl.cdna4." "GlobalLoadAsyncLDS", "", "!fly_rocdl.cdna4.global_load_async_lds", "An asynchronous load from global into shared memory.", 32, 96, 128),
    &atomics!("" "UniversalAtomic", ", syncscope=", "!fly.universal_atomic", "An atomic update of one value.",
        "Add" "add", "Max" "max", "Min" "min", "And" "and", "Or" "or", "Inc" "inc", "Dec" "dec"),
    &atomics!("rocdl." "BufferAtomic", "", "!fly_rocdl.cdna3.buffer_atomic", "An atomic update through a buffer descriptor.",
        "Add" "add", "Max" "max", "Min" "min"),
    OTHER_COPIES,
    &transposes!(4 64, 6 96, 8 64, 16 64),
];

const COUNT: usize = {
    let (mut count, mut part) = (0, 0);
    while part < PARTS.len() {
        (count, part) = (count + PARTS[part].len(), part + 1);
    }
    count
};

/// [`PARTS`], joined.
pub const OPS: &[Op] = &{
    let (mut ops, mut done, mut part) = ([MMAS[0]; COUNT], 0, 0);
    while part < PARTS.len() {
        let (_, rest) = ops.split_at_mut(done);
        rest.split_at_mut(PARTS[part].len()).0.copy_from_slice(PARTS[part]);
        (done, part) = (done + PARTS[part].len(), part + 1);
    }
    ops
};

/// The operands from `first` on that were given, under their parameters' names.
fn options(call: &Call, first: usize) -> Result<Vec<(&'static str, i64)>> {
    let op = crate::ops::find(call.name(), call.library);
    let params = op.into_iter().flat_map(Op::params).enumerate().skip(first);
    params
        .filter_map(|(index, param)| {
            Some(call.opt(index).transpose()?.map(|value| (param.name(), value)))
        })
        .collect()
}

fn universal_fma(call: &mut Call) -> Result<Value> {
    let c = call.get(0)?;
    let a = call.opt(1)?.unwrap_or(c);
    Ok(MmaOp(fly::universal_fma([a, call.opt(2)?.unwrap_or(a), c])).into())
}

/// `sum` and `b` are the places of those types among the operands.
fn mma(call: &Call, family: MmaFamily, sum: usize, b: Option<usize>) -> Result<Value> {
    let shape = [call.get(0)?, call.get(1)?, call.get(2)?];
    let a = call.get(3)?;
    let b = b.map_or(Ok(None), |b| call.opt(b))?.unwrap_or(a);
    // MLIR's integers have no sign.
    let signless = |element| match element {
        Element::U4 => Element::I4,
        Element::U8 => Element::I8,
        Element::U32 => Element::I32,
        other => other,
    };
    let types = [a, b, call.opt(sum)?.unwrap_or(Element::F32)].map(signless);
    Ok(MmaOp(family.atom(shape, types, &options(call, 6)?, call.target)?).into())
}

fn by_name(call: &mut Call) -> Result<Value> {
    let name: Rc<str> = call.get(0)?;
    let target = (call.target, call.target_chosen);
    Ok(MmaOp(amd_mma(&name, call.opt(1)?, [call.opt(2)?, call.opt(3)?], target)?).into())
}

fn vector(call: &mut Call) -> Result<Value> {
    let name = call.name();
    let stem = name.trim_end_matches(|letter: char| letter == 'b' || letter.is_ascii_digit());
    let family = CopyFamily::ALL.into_iter().find(|family| family.names().0.ends_with(stem));
    let family = family.ok_or_else(|| error!("{name} is not a copy instruction"))?;
    let (bits, first_option) = match name[stem.len()..].trim_end_matches('b').parse() {
        Ok(bits) => (bits, 0),
        Err(_) => (call.get(0)?, 1),
    };
    Ok(fly::vector_copy(family, bits, &options(call, first_option)?)?.into())
}

fn atomic(call: &mut Call) -> Result<Value> {
    let (family, kind) = call.name().split_once("Atomic").unwrap_or_default();
    let (kind, first): (Rc<str>, _) =
        if kind.is_empty() { (call.get(0)?, 1) } else { (kind.into(), 0) };
    let scope = call.opt::<Rc<str>>(first + 1)?.unwrap_or_default();
    Ok(fly::atomic(family == "Buffer", &kind, call.get(first)?, 1, &scope)?.into())
}
