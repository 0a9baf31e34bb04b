//! Operations on tiled copies.

use super::{Slice, Thread, Whole, remark_on_share, thread};
use crate::algebra::{IntTuple, Layout, Tensor};
use crate::analysis::coverage;
use crate::diagnostic::Result;
use crate::hardware::{CopyAtom, Operand, Side};
use crate::ops::{Call, Library, Op, Trait, Value};
use crate::partition::{TiledCopy, TiledMma, make_layout_tv};

/// A source that goes on from a tiled copy `tc`.
macro_rules! with_copy {
    ($last:expr) => {
        concat!("tc = make_tiled_copy_tv(make_copy_atom(UniversalCopy64b(), Float32), (4,8):(8,1), (1,4):(4,1))\n", $last)
    };
}

macro_rules! for_operand {
    ($letter:literal, $operand:expr, $value:literal) => {
        Op::new(concat!("make_tiled_copy_", $letter), "atom|copy_atom, tiled_mma|mma", |call| {
            for_operand(call, $operand)
        })
        .help(concat!(
            "The copy that gives each thread the values of ",
            $letter,
            " that a tiled MMA wants."
        ))
        .example(
            concat!(
                "tm = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))\nmake_tiled_copy_",
                $letter,
                "(make_copy_atom(UniversalCopy32b(), Float16), tm).tile_mn"
            ),
            $value,
        )
    };
}

pub const OPS: &[Op] = &[
    Op::new("make_layout_tv", "thr_layout, val_layout", layout_tv)
        .help("The tile that threads cover with a block of values each, and its thread/value layout.")
        .example("make_layout_tv((4,8):(8,1), (1,4):(4,1))", "(!fly.int_tuple<(4,32)>, !fly.layout<((8,4),4):((16,1),4)>)"),
    Op::new("make_tiled_copy", "atom|copy_atom, layout_tv|layout_thr_val, tile|tile_mn|tiler_mn=", make_tiled_copy)
        .aliases(&["make_tiled_copy_impl"])
        .mlir("fly.make_tiled_copy")
        .help("A tiled copy from a thread/value layout and its tile; or, as in C++, from two layouts.")
        .example(
            "make_tiled_copy(make_copy_atom(UniversalCopy32b(), Float32), (8,4):(4,1), (4,8))",
            "!fly.tiled_copy<!fly.copy_atom<!fly.universal_copy<32>, 32>, !fly.layout<(8,4):(4,1)>, !fly.tile<[4|8]>>",
        ),
    Op::new("make_tiled_copy_tv", "atom, thr_layout, val_layout=", from_layouts)
        .help("A tiled copy from where the threads are and how each one's block of values is laid out.")
        .example(with_copy!("tc.tile_mn"), "!fly.tile<[4|32]>"),
    for_operand!("A", Operand::A, "!fly.tile<[32:1|16:1]>"),
    for_operand!("B", Operand::B, "!fly.tile<[16:1|16:1]>"),
    for_operand!("C", Operand::C, "!fly.tile<[32:1|16:1]>"),
    Op::new("make_tiled_copy_C_atom", "atom, tiled_mma|mma", |call| {
        Ok(TiledCopy::for_one_atom_of_c(call.get(0)?, &call.get::<Whole<TiledMma>>(1)?.0)?.into())
    })
    .help("The smallest copy of C: one atom's worth of each thread's values, for an epilogue.")
    .example(
        "make_tiled_copy_C_atom(make_copy_atom(SM90_U32x4_STSM_N, Float16), SM90_64x64x16_F16F16F16_SS).tile_mn",
        "!fly.tile<[(8,4,2):(1,16,8)|(4,2,2):(2,1,8)]>",
    ),
    Op::new("make_tiled_copy_S", "atom, tiled_copy", |call| like(call, Side::Src))
        .help("A copy by another atom, with the source layout of a tiled copy.")
        .example(with_copy!("make_tiled_copy_S(make_copy_atom(UniversalCopy32b(), Float32), tc).tile_mn"), "!fly.tile<[4|32]>"),
    Op::new("make_tiled_copy_D", "atom, tiled_copy", |call| like(call, Side::Dst))
        .help("A copy by another atom, with the destination layout of a tiled copy.")
        .example(with_copy!("make_tiled_copy_D(make_copy_atom(UniversalCopy32b(), Float32), tc).tile_mn"), "!fly.tile<[4|32]>"),
    Op::new("tile_mn", "tiled_copy", |call| Ok(copy(call, 0)?.tile.clone().into()))
        .members(&["tile_mn", "tiler_mn", "Tiler_MN"])
        .help("The tile that a tiled copy covers.")
        .example(with_copy!("tc.tiler_mn"), "!fly.tile<[4|32]>"),
    Op::new("layout_tv_tiled", "tiled_copy", |call| Ok(copy(call, 0)?.tv.clone().into()))
        .members(&["layout_tv_tiled", "TiledLayout_TV"])
        .help("From a tiled copy's (thread, value) to the column-major index in its tile.")
        .example(with_copy!("tc.layout_tv_tiled"), "!fly.layout<((8,4),4):((16,1),4)>"),
    Op::new("layout_src_tv_tiled", "tiled_copy", |call| Ok(copy(call, 0)?.tv_at(Side::Src)?.into()))
        .members(&["layout_src_tv_tiled", "get_layoutS_TV"])
        .help("The same for what each thread reads, with its values grouped by atom.")
        .example(with_copy!("tc.layout_src_tv_tiled"), "!fly.layout<((8,4),(2,2)):((16,1),(4,8))>"),
    Op::new("layout_dst_tv_tiled", "tiled_copy", |call| Ok(copy(call, 0)?.tv_at(Side::Dst)?.into()))
        .members(&["layout_dst_tv_tiled", "get_layoutD_TV"])
        .help("The same for what each thread writes.")
        .example(with_copy!("tc.layout_dst_tv_tiled"), "!fly.layout<((8,4),(2,2)):((16,1),(4,8))>"),
    Op::new("get_slice", "tiling, thread|thr_idx", get_slice)
        .members(&["get_slice", "thr_slice", "get_thread_slice"])
        .help("A tiled copy or MMA as one thread sees it; `?` stands for any thread.")
        .example(with_copy!("tc.get_slice(9).partition_S(make_identity_tensor((4,32))).iter"), "!fly.int_tuple<(1,4)>"),
    Op::new("tiled_copy_partition_src", "tiled_copy, tensor|src, thread=", |call| partition(call, Side::Src))
        .mlir("fly.tiled_copy.partition_src")
        .member("partition_S")
        .help("What a thread reads: ((value in an atom, atom), tiles along each mode).")
        .example(
            with_copy!("tiled_copy_partition_src(tc, gmem(Float32, (8,32):(32,1)), 1)"),
            "!fly.memref<f32, global, ((2,2),2,1):((1,2),128,0), align<16>>",
        ),
    Op::new("tiled_copy_partition_dst", "tiled_copy, tensor|dst, thread=", |call| partition(call, Side::Dst))
        .mlir("fly.tiled_copy.partition_dst")
        .member("partition_D")
        .help("What a thread writes, with the same modes.")
        .example(
            with_copy!("tc.get_slice(?).partition_D(smem(Float32, (4,64):(64,1)))"),
            "!fly.memref<f32, shared, ((2,2),1,2):((1,2),0,32), align<16>>",
        ),
    Op::new("tiled_copy_retile", "tiled_copy, fragment", retile)
        .mlir("fly.tiled_copy.retile")
        .members(&["retile", "retile_S", "retile_D"])
        .traits(&[Trait::NotComposed(1), Trait::Static(1)])
        .help("A fragment with the modes of the copy's partition, over the same registers.")
        .example(
            with_copy!("tc.retile(make_rmem_tensor((4,2,1), Float32))"),
            "!fly.memref<f32, register, ((2,2),2,1):((1,2),4,0)>",
        ),
];

fn copy(call: &Call, index: usize) -> Result<std::rc::Rc<TiledCopy>> {
    call.get(index).map(|Whole(copy)| copy)
}

fn layout_tv(call: &mut Call) -> Result<Value> {
    let (tile, tv) = make_layout_tv(&call.get(0)?, &call.get(1)?)?;
    remark_on_rank(call, &tile);
    Ok(vec![IntTuple::of(tile).into(), tv.into()].into())
}

fn remark_on_rank(call: &mut Call, tile: &[i64]) {
    if tile.len() == 1 && call.library == Library::Fly {
        call.note("FlyDSL makes the tile (values, threads), and then cannot partition a tensor of one mode");
    }
}

fn make_tiled_copy(call: &mut Call) -> Result<Value> {
    if matches!(call.value(2), None | Some(Value::Layout(_))) {
        return from_layouts(call);
    }
    let copy = TiledCopy::new(call.get(0)?, call.get(1)?, call.get(2)?)?;
    if let Ok(found) = copy.reference_map().and_then(|map| coverage(&map))
        && (found.unheld > 0 || found.outside > 0)
    {
        call.note(found.verdict);
    }
    Ok(copy.into())
}

fn from_layouts(call: &mut Call) -> Result<Value> {
    let (atom, values): (CopyAtom, _) = (call.get(0)?, call.opt(2)?.unwrap_or_else(Layout::unit));
    let (tile, tv) = make_layout_tv(&call.get(1)?, &values).map_err(|mut error| {
        error.operand = error.operand.map(|operand| operand + 1);
        error
    })?;
    remark_on_rank(call, &tile);
    Ok(TiledCopy::with_shape(atom, tv, &tile)?.into())
}

fn for_operand(call: &mut Call, operand: Operand) -> Result<Value> {
    let Whole::<TiledMma>(mma) = call.get(1)?;
    super::mma::remark_on_tv(call, &mma, operand);
    Ok(TiledCopy::for_operand(call.get(0)?, &mma, operand)?.into())
}

fn like(call: &Call, side: Side) -> Result<Value> {
    let model = copy(call, 1)?;
    Ok(TiledCopy::new(call.get(0)?, model.tv_at(side)?, model.tile.clone())?.into())
}

fn get_slice(call: &mut Call) -> Result<Value> {
    let (Thread(thread), blame) = (call.get(1)?, |error: crate::diagnostic::Error| error.blame(1));
    if let Ok(Whole::<TiledMma>(tiling)) = call.get(0) {
        tiling.check_thread(&thread).map_err(blame)?;
        return Ok(Slice { tiling, thread }.into());
    }
    let tiling = copy(call, 0).map_err(|_| call.mismatch(0, "a tiled copy or a tiled MMA"))?;
    tiling.check_thread(&thread).map_err(blame)?;
    Ok(Slice { tiling, thread }.into())
}

fn partition(call: &mut Call, side: Side) -> Result<Value> {
    let (copy, tensor, thread) = (copy(call, 0)?, call.get::<Tensor>(1)?, thread(call, 0, 2)?);
    copy.check_thread(&thread).map_err(|error| error.blame(2))?;
    remark_on_share(call, &tensor, &copy.tile_shape()?);
    Ok(copy.partition(side, &tensor, &thread).map_err(|error| error.blame(1))?.into())
}

fn retile(call: &mut Call) -> Result<Value> {
    let fragment: Tensor = call.get(1)?;
    Ok(fragment
        .with_layout(copy(call, 0)?.retile(&fragment.layout).map_err(|error| error.blame(1))?)
        .into())
}
