//! Atoms: making them, reading their layouts, and checking their calls.

mod calls;
mod cute;
mod fly;
mod names;
mod types;

use std::fmt;
use std::rc::Rc;

pub(super) use calls::OPS as CALL_OPS;
pub(super) use cute::OPS as CUTE_OPS;
pub(super) use fly::OPS as FLY_OPS;
pub(super) use names::{constant, constant_names};
use serde::{Deserialize, Serialize};
pub use types::instruction_type;

use super::{Call, FromValue, Op, Value};
use crate::algebra::{Element, IntTuple};
use crate::diagnostic::{Result, ensure};
use crate::hardware::{CopyAtom, CopyOp, Instruction, MmaAtom, Operand, Side};

/// An MMA instruction that `make_mma_atom` has not wrapped yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MmaOp(pub MmaAtom);

impl fmt::Display for MmaOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.instruction.mlir)
    }
}

/// An op on the atom of the examples that is also a member.
macro_rules! accessor {
    ($name:literal, $fold:expr, $help:literal, $atom:expr, $value:literal) => {
        Op::new($name, "atom", $fold)
            .help($help)
            .example(concat!($atom, ".", $name), $value)
            .member($name)
    };
}
macro_rules! mfma {
    () => {
        "make_mma_atom(rocdl.MFMA(16, 16, 16, Float16))"
    };
}
macro_rules! scaled {
    () => {
        "make_mma_atom(SM120_16x8x32_TN_VS<float_e4m3_t, float_e4m3_t, float, float_ue8m0_t, 32>{})"
    };
}
macro_rules! ldmatrix {
    () => {
        "make_copy_atom(SM75_U32x4_LDSM_N, Float16)"
    };
}

pub const OPS: &[Op] = &[
    Op::new("make_mma_atom", "op|mma_op_type", |call| Ok(new_mma_atom(call, 0)?.into()))
        .help("The atom of an MMA instruction: FlyDSL's, a CuTe name, or `amd_mma(..)`.")
        .example(
            "make_mma_atom(SM80_16x8x16_F32F16F16F32_TN)",
            "!fly.mma_atom<!cute.SM80_16x8x16_F32F16F16F32_TN>",
        ),
    Op::new(
        "make_copy_atom",
        "op|copy_op_type, dtype|elem_type|copy_internal_type, num_bits_per_copy=",
        make_copy_atom,
    )
    .help("The atom of a copy instruction, for values of a type or of so many bits.")
    .example(
        "make_copy_atom(UniversalCopy128b(), Float16)",
        "!fly.copy_atom<!fly.universal_copy<128>, 16>",
    ),
    Op::new("atom_set_value", "atom, field=, value=", set_value)
        .mlir("fly.atom.set_value")
        .members(&["set_value", "set"])
        .help("Sets run-time state of an atom, such as a buffer's offset. No layout depends on it.")
        .example(
            "atom_set_value(make_copy_atom(rocdl.BufferCopy32b(), Float32), \"soffset\", 64)",
            "!fly.copy_atom<!fly_rocdl.cdna3.buffer_copy<32>, 32>",
        ),
    Op::new("get_mma_atom", "tiled_mma", |call| Ok(call.get::<MmaAtom>(0)?.into()))
        .mlir("fly.get_mma_atom")
        .member("mma_atom")
        .help("The atom of a tiled MMA.")
        .example(
            "make_tiled_mma(UniversalFMA(Float32), (8,8,1)).mma_atom",
            "!fly.mma_atom<!fly.universal_fma<1x1x1, (f32, f32) -> f32>>",
        ),
    Op::new("get_copy_atom", "tiled_copy", |call| Ok(call.get::<CopyAtom>(0)?.into()))
        .mlir("fly.get_copy_atom")
        .member("copy_atom")
        .help("The atom of a tiled copy.")
        .example(
            "make_tiled_copy_tv(make_copy_atom(UniversalCopy32b(), Float32), 8:1, 1:1).copy_atom",
            "!fly.copy_atom<!fly.universal_copy<32>, 32>",
        ),
    accessor!(
        "shape_mnk",
        |call| Ok(IntTuple::of(call.get::<MmaAtom>(0)?.shape).into()),
        "An MMA atom's M, N and K.",
        mfma!(),
        "!fly.int_tuple<(16,16,16)>"
    )
    .members(&["Shape_MNK", "AtomShape_MNK"]),
    accessor!(
        "thr_layout",
        thr_layout,
        "From an atom's thread to its lane.",
        mfma!(),
        "!fly.layout<64:1>"
    )
    .members(&["thr_id", "ThrID"]),
    accessor!(
        "layout_A_tv",
        |call| mma_tv(call, Operand::A),
        "From an MMA atom's (thread, value) to `m + M*k` in A.",
        mfma!(),
        "!fly.layout<((16,4),4):((1,64),16)>"
    )
    .members(&["tv_layout_A", "LayoutA_TV", "ALayout"]),
    accessor!(
        "layout_B_tv",
        |call| mma_tv(call, Operand::B),
        "From an MMA atom's (thread, value) to `n + N*k` in B.",
        mfma!(),
        "!fly.layout<((16,4),4):((1,64),16)>"
    )
    .members(&["tv_layout_B", "LayoutB_TV", "BLayout"]),
    accessor!(
        "layout_C_tv",
        |call| mma_tv(call, Operand::C),
        "From an MMA atom's (thread, value) to `m + M*n` in C.",
        mfma!(),
        "!fly.layout<((16,4),(4,1)):((16,4),(1,16))>"
    )
    .members(&["tv_layout_C", "LayoutC_TV", "CLayout"]),
    accessor!(
        "layout_SFA_tv",
        |call| scale_tv(call, 0),
        "Which thread of a block-scaled SM120 atom has the scale of each element of A.",
        scaled!(),
        "!fly.layout<((2,2,8),32):((8,0,1),16)>"
    )
    .members(&["SFALayout"]),
    accessor!(
        "layout_SFB_tv",
        |call| scale_tv(call, 1),
        "The same for B.",
        scaled!(),
        "!fly.layout<((4,8),32):((0,1),8)>"
    )
    .members(&["SFBLayout"]),
    accessor!(
        "layout_src_tv",
        |call| copy_tv(call, Some(Side::Src)),
        "Which values each thread of a copy atom reads.",
        ldmatrix!(),
        "!fly.layout<(32,8):(8,1)>"
    )
    .members(&["ValLayoutSrc"]),
    accessor!(
        "layout_dst_tv",
        |call| copy_tv(call, Some(Side::Dst)),
        "Which values each thread of a copy atom writes.",
        ldmatrix!(),
        "!fly.layout<(32,(2,4)):(2,(1,64))>"
    )
    .members(&["ValLayoutDst"]),
    accessor!(
        "layout_ref_tv",
        |call| copy_tv(call, None),
        "The one of those two that a tiled copy's layout describes.",
        ldmatrix!(),
        "!fly.layout<(32,(2,4)):(2,(1,64))>"
    )
    .members(&["ValLayoutRef"]),
    accessor!(
        "val_bits",
        |call| Ok(call.get::<CopyAtom>(0)?.value_bits.into()),
        "The width of a copy atom's values.",
        ldmatrix!(),
        "!fly.int_tuple<16>"
    ),
];

impl FromValue for MmaAtom {
    const NOUN: &str = "an MMA instruction or atom";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(match value {
            Value::MmaOp(op) => Some(op.0.clone()),
            Value::MmaAtom(atom) => Some(Self::clone(atom)),
            Value::TiledMma(mma) => Some(mma.atom.clone()),
            Value::ThrMma(slice) => Some(slice.tiling.atom.clone()),
            _ => None,
        })
    }
}

impl FromValue for CopyAtom {
    const NOUN: &str = "a copy atom, made by make_copy_atom(op, dtype)";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(match value {
            Value::CopyAtom(atom) => Some(Self::clone(atom)),
            Value::TiledCopy(copy) => Some(copy.atom.clone()),
            Value::ThrCopy(slice) => Some(slice.tiling.atom.clone()),
            _ => None,
        })
    }
}

impl FromValue for Operand {
    const NOUN: &str = "MmaOperand.A, B or C";

    fn from_value(value: &Value) -> Result<Option<Self>> {
        Ok(Rc::<str>::from_value(value)?.and_then(|name| Self::from_name(&name)))
    }
}

fn remark_on(call: &mut Call, instruction: &Instruction) {
    for note in instruction.absent_from(call.target).into_iter().chain(instruction.caveat.clone()) {
        call.note(note);
    }
}

/// The atom of an operand; an instruction that becomes one here gets its notes.
pub(super) fn new_mma_atom(call: &mut Call, index: usize) -> Result<MmaAtom> {
    let atom: MmaAtom = call.get(index)?;
    if let Some(Value::MmaOp(_)) = call.value(index) {
        remark_on(call, &atom.instruction);
    }
    Ok(atom)
}

fn make_copy_atom(call: &mut Call) -> Result<Value> {
    let mut op: CopyOp = Rc::unwrap_or_clone(call.get(0)?);
    let value_bits = match call.value(1) {
        Some(Value::Tuple(_)) => call.get(1)?,
        _ => call.get::<Element>(1)?.bits().into(),
    };
    if let Some(bits) = call.opt::<i64>(2)?.filter(|&bits| bits != 0) {
        op = op.resized(bits).map_err(|error| error.blame(2))?;
    }
    remark_on(call, &op.instruction);
    Ok(CopyAtom::new(op, value_bits).map_err(|error| error.blame(1))?.into())
}

fn set_value(call: &mut Call) -> Result<Value> {
    use Value::{CopyAtom, MmaAtom, ThrCopy, ThrMma, TiledCopy, TiledMma};
    match call.value(0) {
        Some(
            atom @ (CopyAtom(_) | MmaAtom(_) | TiledCopy(_) | TiledMma(_) | ThrCopy(_) | ThrMma(_)),
        ) => Ok(atom.clone()),
        _ => Err(call.mismatch(0, "an atom, a tiled copy or a tiled MMA")),
    }
}

fn thr_layout(call: &mut Call) -> Result<Value> {
    let lanes = call
        .get::<MmaAtom>(0)
        .map(|atom| atom.lanes)
        .or_else(|_| call.get::<CopyAtom>(0).map(|atom| atom.op.lanes));
    Ok(lanes.map_err(|_| call.mismatch(0, "an MMA or copy atom"))?.into())
}

fn mma_tv(call: &Call, operand: Operand) -> Result<Value> {
    let atom: MmaAtom = call.get(0)?;
    // FlyDSL's atoms stand for one block, so they have no layout where a block is too small.
    let elements: i64 = operand.axes().map(|axis| atom.shape[axis]).iter().product();
    let name = &atom.instruction.mnemonic;
    ensure!(
        atom.blocks == 1 || atom.instruction.fly_python.is_none() || elements >= 64,
        "{operand} has {elements} elements, fewer than the 64 lanes, because the instruction makes {} products at once; amd_mma(\"{name}\") has the layouts of all",
        atom.blocks
    );
    Ok(atom.tv(operand).clone().into())
}

fn scale_tv(call: &Call, input: usize) -> Result<Value> {
    let layouts = call.get::<MmaAtom>(0)?.scale_tv;
    Ok(layouts.ok_or_else(|| call.mismatch(0, "a block-scaled atom of SM120"))?[input]
        .clone()
        .into())
}

fn copy_tv(call: &Call, side: Option<Side>) -> Result<Value> {
    let atom: CopyAtom = call.get(0)?;
    Ok(atom.tv(side.unwrap_or(atom.op.reference)).clone().into())
}
