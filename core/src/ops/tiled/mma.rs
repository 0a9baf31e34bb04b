//! Operations on tiled MMAs.

use std::rc::Rc;

use super::{Whole, remark_on_share, thread};
use crate::algebra::{Dim, IntTuple, Iter, Layout, Pointer, Space, Tensor, libraries};
use crate::diagnostic::{Result, ensure};
use crate::hardware::Operand;
use crate::ops::atoms::new_mma_atom;
use crate::ops::{Call, Library, Op, Trait, Value};
use crate::partition::TiledMma;

/// A source that goes on from a tiled MMA `tm`.
macro_rules! with_mma {
    ($($last:expr),+) => {
        concat!("tm = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))\n", $($last),+)
    };
}

/// Expands to all entries, with those that exist once for each operand last.
macro_rules! with_operands {
    ([$($entry:expr,)*] $($x:literal $operand:ident $tv:literal $shape:literal $fragment:literal,)*) => {
        &[
            $($entry,)*
            $(Op::new(concat!("tv_layout_", $x, "_tiled"), "tiled_mma", |call| tv(call, Operand::$operand))
                .members(&[concat!("tv_layout_", $x, "_tiled"), concat!("get_layout", $x, "_TV")])
                .help(concat!("From a tiled MMA's (thread, value) to the column-major index in its tile of ", $x, "."))
                .example(with_mma!("tm.tv_layout_", $x, "_tiled"), concat!("!fly.layout<", $tv, ">")),)*
            $(Op::new(concat!("partition_", $x), "thr_mma, tensor, thread=", |call| partition(call, Operand::$operand, 0))
                .member(concat!("partition_", $x))
                .help(concat!("`tiled_mma_partition` of ", $x, "."))
                .example(with_mma!("tm.get_slice(5).partition_", $x, "(smem(Float16, (64,32))).shape"), concat!("!fly.int_tuple<", $shape, ">")),)*
            $(Op::new(concat!("partition_shape_", $x), "tiled_mma, shape", |call| partition_shape(call, Operand::$operand, 0))
                .member(concat!("partition_shape_", $x))
                .help(concat!("`tiled_mma_partition_shape` of ", $x, "."))
                .example(with_mma!("tm.partition_shape_", $x, "((64,32))"), concat!("!fly.int_tuple<", $shape, ">")),)*
            $(Op::new(concat!("partition_fragment_", $x), "tiled_mma, tensor, stages=", |call| fragment(call, Operand::$operand, 0, false))
                .member(concat!("partition_fragment_", $x))
                .help(concat!("`mma_make_fragment` of ", $x, ", from a tensor or a shape."))
                .example(with_mma!("partition_fragment_", $x, "(tm, (64,32))"), $fragment),)*
            $(Op::new(concat!("make_fragment_", $x), "tiled_mma, tensor, stages=", |call| fragment(call, Operand::$operand, 0, true))
                .member(concat!("make_fragment_", $x))
                .help(concat!("Registers for ", $x, ": from a whole tensor in FlyDSL, from a thread's partition in CuTe."))
                .example(with_mma!("tm.make_fragment_", $x, "(smem(Float16, (64,32)))"), $fragment),)*
        ]
    };
}

pub const OPS: &[Op] = with_operands!([
    Op::new("make_tiled_mma", "atom|op_or_atom|mma_atom, atom_layout|atom_layout_mnk=, permutation|permutation_mnk=", make_tiled_mma)
        .mlir("fly.make_tiled_mma")
        .help("Atoms laid out along M, N and K. `permutation` gives each axis's tile size or order.")
        .example(
            "make_tiled_mma(UniversalFMA(Float32), (4,8,1):(8,1,0))",
            "!fly.tiled_mma<!fly.mma_atom<!fly.universal_fma<1x1x1, (f32, f32) -> f32>>, !fly.layout<(4,8,1):(8,1,0)>>",
        ),
    Op::new("tile_size_mnk", "tiled_mma, mode|mode_idx=", tile_size)
        .aliases(&["tile_shape", "tile_size"])
        .members(&["tile_size_mnk", "get_tile_size"])
        .help("The M, N and K of a tiled MMA's tile, or one of them.")
        .example(with_mma!("tm.tile_size_mnk"), "!fly.int_tuple<(32,16,16)>"),
    Op::new("thr_layout_vmnk", "tiled_mma", |call| Ok(mma(call, 0)?.vmnk.clone().into()))
        .members(&["thr_layout_vmnk", "get_thr_layout_vmnk", "ThrLayoutVMNK"])
        .help("From (thread in an atom, the atom's place along M, N and K) to the thread.")
        .example(with_mma!("tm.thr_layout_vmnk"), "!fly.layout<(32,2,2,1):(1,32,64,0)>"),
    Op::new("get_atom_layout", "tiled_mma", |call| Ok(mma(call, 0)?.layout.clone().into()))
        .member("atom_layout")
        .help("From an atom's place along M, N and K to its number.")
        .example(with_mma!("tm.atom_layout.shape"), "!fly.int_tuple<(2,2,1)>"),
    Op::new("get_permutation", "tiled_mma", |call| Ok(mma(call, 0)?.permutation.clone().into()))
        .member("permutation_mnk")
        .help("The tile size or order of each of M, N and K; `*` is what the atoms cover.")
        .example(with_mma!("tm.permutation_mnk"), "!fly.tile<[*|*|*]>"),
    Op::new("tiled_mma_partition", "operand|operand_id, tiled_mma, tensor, thread|coord=", |call| partition(call, call.get(0)?, 1))
        .mlir("fly.tiled_mma.partition")
        .help("A thread's share of an operand: (value in an atom, repeats along rows, along columns).")
        .example(
            with_mma!("tiled_mma_partition(MmaOperand.C, tm, make_identity_tensor((32,32)), 37)"),
            "!fly.coord_tensor<(17,2), ((2,2),1,2):((1E1,8E0),0,16E1)>",
        ),
    Op::new("tiled_mma_partition_shape", "operand|operand_id, tiled_mma, shape", |call| partition_shape(call, call.get(0)?, 1))
        .mlir("fly.tiled_mma.partition_shape")
        .help("The shape of a thread's share of an operand of that shape.")
        .example(with_mma!("tiled_mma_partition_shape(MmaOperand.A, tm, (96,64))"), "!fly.int_tuple<((2,2,2),3,4)>"),
    Op::new("mma_make_fragment", "operand|operand_id, tiled_mma, tensor, stages=", |call| fragment(call, call.get(0)?, 1, false))
        .mlir("fly.mma.make_fragment")
        .traits(&[Trait::Memref(2)])
        .help("Registers for a thread's share of an operand, `stages` times over.")
        .example(
            with_mma!("mma_make_fragment(MmaOperand.C, tm, gmem(Float32, (32,16)), stages=2)"),
            "!fly.memref<f32, register, ((2,2),1,1,2):((1,2),0,0,4)>",
        ),
]
    "A" A "((4,8,2,2),((2,2,2),(1,1))):((64,1,16,0),((32,8,256),(0,0)))" "((2,2,2),2,2)"
        "!fly.memref<f16, register, ((2,2,2),2,2):((1,2,4),8,16)>",
    "B" B "((4,8,2,2),((2,2),(1,1))):((32,1,0,8),((16,128),(0,0)))" "((2,2),4,2)"
        "!fly.memref<f16, register, ((2,2),4,2):((1,2),4,16)>",
    "C" C "((4,8,2,2),((2,2),(1,1))):((64,1,16,256),((32,8),(0,0)))" "((2,2),2,2)"
        "!fly.memref<f32, register, ((2,2),2,2):((1,2),4,8)>",
);

fn mma(call: &Call, index: usize) -> Result<Rc<TiledMma>> {
    call.get(index).map(|Whole(mma)| mma)
}

/// Whether FlyDSL could have made this call, so that its faults and its meanings matter.
fn in_fly(call: &Call, mma: &TiledMma) -> bool {
    call.library == Library::Fly && mma.atom.instruction.fly_python.is_some()
}

/// A layout, or a shape that stands for its column-major layout.
fn tensor_or_shape(call: &Call, index: usize) -> Result<Tensor> {
    match call.value(index) {
        Some(Value::Tuple(shape)) => {
            Ok(Layout::compact(shape).map_err(|error| error.blame(index))?.into())
        }
        _ => call.get(index),
    }
}

fn make_tiled_mma(call: &mut Call) -> Result<Value> {
    let atom = new_mma_atom(call, 0)?;
    let layout = match call.value(1) {
        None | Some(Value::None) => Layout::flat([Dim::UNIT; 3]),
        Some(Value::Layout(layout)) => Layout::clone(layout),
        Some(Value::Tuple(_)) => tensor_or_shape(call, 1)?.layout.tidy(),
        Some(_) => return Err(call.mismatch(1, "a layout or a shape")),
    };
    Ok(TiledMma::new(atom, layout, call.opt(2)?)?.into())
}

fn tile_size(call: &mut Call) -> Result<Value> {
    let shape = IntTuple::of(mma(call, 0)?.shape);
    let path = call.opt::<Vec<usize>>(1)?.unwrap_or_default();
    Ok(path.into_iter().try_fold(shape, |shape, mode| shape.mode(mode))?.into())
}

/// Notes where FlyDSL's thread/value layout of the operand is wrong.
pub(super) fn remark_on_tv(call: &mut Call, mma: &TiledMma, operand: Operand) {
    if operand == Operand::C && mma.counts[1] > 1 && mma.counts[2] > 1 && in_fly(call, mma) {
        call.note("with atoms along both N and K, FlyDSL's layout runs off the tile; here those along K share their C");
    }
}

fn tv(call: &mut Call, operand: Operand) -> Result<Value> {
    let mma = mma(call, 0)?;
    remark_on_tv(call, &mma, operand);
    Ok(mma.tv(operand)?.into())
}

/// The tiled MMA is operand `first`, and the tensor and the thread follow.
fn partition(call: &mut Call, operand: Operand, first: usize) -> Result<Value> {
    let (mma, tensor, thread) =
        (mma(call, first)?, call.get::<Tensor>(first + 1)?, thread(call, first, first + 2)?);
    mma.check_thread(&thread).map_err(|error| error.blame(first + 2))?;
    remark_on_share(call, &tensor, &mma.tile(operand));
    let reason =
        || "its inferred type ignores the atom layout for a thread past the first atom".to_owned();
    let past_first_atom =
        mma.place(&thread)?[1..].iter().any(|at| at.as_static().is_some_and(|at| at > 0));
    let share = match past_first_atom && in_fly(call, &mma) && !libraries::correct(reason) {
        true => mma.partition_as_in_fly(operand, &tensor, &thread),
        false => mma.partition(operand, &tensor, &thread),
    };
    Ok(share.map_err(|error| error.blame(first + 1))?.into())
}

fn partition_shape(call: &Call, operand: Operand, first: usize) -> Result<Value> {
    let share = mma(call, first)?.share_layout(operand, &tensor_or_shape(call, first + 1)?.layout);
    Ok(share.map_err(|error| error.blame(first + 1))?.shape().into())
}

/// With `may_be_share`, an operand that CuTe would take for a thread's partition is one.
fn fragment(call: &mut Call, operand: Operand, first: usize, may_be_share: bool) -> Result<Value> {
    let (mma, given) = (mma(call, first)?, tensor_or_shape(call, first + 1)?.layout);
    let blame = |error: crate::diagnostic::Error| error.blame(first + 1);
    let one_atom = given.mode(0)?.size()? == mma.atom.tv(operand).mode(1)?.size()?;
    let is_share = may_be_share
        && given.rank() >= 3
        && one_atom
        && (!in_fly(call, &mma) || mma.atom.shape == [1; 3]);
    let share = if is_share { given } else { mma.share_layout(operand, &given).map_err(blame)? };
    let mut layout = share.fragment_like().map_err(blame)?;
    if let Some(stages) = call.opt::<i64>(first + 2)? {
        ensure!(stages > 0, "a fragment has at least one stage, not {stages}");
        layout =
            Layout::list(layout.modes().chain([Layout::leaf(Dim::new(stages, layout.cosize()?))]));
    }
    if mma.atom.registers(operand).is_none() {
        call.note(format!(
            "{} takes {operand} from memory, so a kernel holds descriptors, not these values",
            mma.atom.instruction.mnemonic
        ));
    }
    let registers = Pointer::new(mma.atom.element(operand), Space::Register);
    Ok(Tensor::from(layout).with_iter(Iter::Pointer(registers)).into())
}
