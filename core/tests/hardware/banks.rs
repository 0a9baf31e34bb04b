use std::rc::Rc;

use tilescope_core::analysis::{BankReport, wavefronts};
use tilescope_core::diagnostic::budget;
use tilescope_core::hardware::Direction::{Load, Store};
use tilescope_core::hardware::Target::{Gfx942, Gfx950, Gfx1100, Gfx1201, Sm90};
use tilescope_core::hardware::{Confidence, SharedOp, Target};
use tilescope_core::ops::FromValue;
use tilescope_core::program::Session;

use crate::{refuses, row_on, shown, value_on};

/// 8 lanes, each with 16 bytes of its own row.
pub const ROWS: &str =
    "make_tiled_copy_tv(make_copy_atom(UniversalCopy128b(), Float16), (8,1):(1,0), (1,8):(0,1))";
pub const LDMATRIX: &str = "make_tiled_copy_A(make_copy_atom(SM75_U32x4_LDSM_N, Float16), make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1)))";
/// Lane `l` has 8 values of row `l % 16`, from column `8 * (l / 16)`.
pub const MFMA_ROWS: &str =
    "make_tiled_copy_tv(make_copy_atom(UniversalCopy128b(), Float16), (16,4):(1,16), (1,8):(0,1))";

pub fn report(source: &str, target: Target) -> Rc<BankReport> {
    FromValue::from_value(&value_on(source, Some(target))).unwrap().unwrap()
}

fn ways(tile: &str, access: &str, target: Target) -> i64 {
    report(&format!("banks(smem({tile}), {access})"), target).total.ways
}

#[test]
fn rows_of_a_row_major_tile() {
    let cases = [
        ("(8,32):(32,1)", 4),
        ("S<2,3,3> o 0 o (8,32):(32,1)", 1),
        ("(8,64):(64,1)", 8),
        ("S<3,3,3> o 0 o (8,64):(64,1)", 1),
        ("S<3,4,3> o 0 o (8,64):(64,1)", 2),
        ("(8,128):(128,1)", 8),
        ("S<3,3,3> o 0 o (8,128):(128,1)", 2),
        ("S<3,3,4> o 0 o (8,128):(128,1)", 1),
    ];
    for (layout, expected) in cases {
        assert_eq!(
            ways(&format!("Float16, {layout}"), &format!("load={ROWS}"), Sm90),
            expected,
            "{layout}"
        );
    }
    assert_eq!(ways("Float16, (32,8):(8,1)", "load=(32,8):(1,32)", Sm90), 1);
}

#[test]
fn padding_on_both_vendors() {
    for (pitch, expected) in [(128, 8), (129, 4), (132, 1)] {
        assert_eq!(
            ways(&format!("Float32, (128,8):(1,{pitch})"), "store=((8,4),1):((128,1),0)", Sm90),
            expected
        );
    }
    for target in [Gfx942, Gfx950] {
        for (pitch, expected) in [(64, 4), (72, 2), (80, 1)] {
            assert_eq!(
                ways(
                    &format!("Float16, (16,32):({pitch},1)"),
                    &format!("load={MFMA_ROWS}"),
                    target
                ),
                expected
            );
        }
    }
}

#[test]
fn amd_lane_groups() {
    type Address = fn(i64) -> i64;
    // The worst phase's passes and the total, on CDNA3, CDNA4, RDNA3 and RDNA4.
    let cases: [(_, i64, Address, _); 7] = [
        (Load, 4, |l| 4 * l, [(1, 2), (1, 1), (1, 1), (1, 1)]),
        (Load, 4, |l| 128 * l, [(32, 64), (32, 32), (32, 32), (32, 32)]),
        (Load, 16, |l| 16 * l, [(1, 8), (1, 4), (1, 4), (1, 4)]),
        (Load, 16, |l| 128 * (l % 16) + 16 * (l / 16), [(4, 32), (4, 16), (4, 16), (8, 32)]),
        (Load, 16, |l| 144 * (l % 16) + 16 * (l / 16), [(2, 16), (2, 8), (2, 8), (1, 4)]),
        (
            Load,
            16,
            |l| 128 * (l % 16) + 16 * ((l / 16) ^ (l % 8)),
            [(1, 8), (1, 4), (1, 4), (1, 4)],
        ),
        (Store, 8, |l| 128 * l, [(16, 64), (16, 64), (16, 32), (16, 32)]),
    ];
    for (direction, bytes, address, counts) in cases {
        for (target, (worst, total)) in [Gfx942, Gfx950, Gfx1100, Gfx1201].into_iter().zip(counts) {
            let op = SharedOp { direction, bytes, matrices: None };
            let addresses: Vec<_> = (0..target.wave_size()).map(address).collect();
            assert_eq!(wavefronts(target, op, &addresses), Ok(total), "{target} {addresses:?}");
            // A phase on its own: the other lanes ask for what its first lane does.
            let alone = |phase: &tilescope_core::hardware::LaneSet| {
                let first = addresses[phase.iter().next().unwrap()];
                let only = |lane: usize| if phase.contains(lane) { addresses[lane] } else { first };
                wavefronts(target, op, &(0..addresses.len()).map(only).collect::<Vec<_>>()).unwrap()
            };
            let phases = target.bank_rule(op).phases;
            assert_eq!(phases.iter().map(alone).max().unwrap() - (phases.len() as i64 - 1), worst);
        }
    }
}

#[test]
fn only_loads_pair_up() {
    let count =
        |layout: &str, rest: &str| shown(&format!("wavefronts({layout}, bytes=16, {rest})"));
    assert_eq!(count("32:0", "op=\"ld\""), "!fly.int_tuple<2>");
    assert_eq!(count("32:0", "op=\"st\""), "!fly.int_tuple<4>");
    assert_eq!(count("32:0", "op=\"ldmatrix\", matrices=4"), "!fly.int_tuple<4>");
    assert_eq!(count("(2,2,8):(16,0,32)", "op=\"ld\""), "!fly.int_tuple<2>");
    assert_eq!(count("(4,2,4):(16,0,64)", "op=\"ld\""), "!fly.int_tuple<4>");
    assert_eq!(count("32:128", "op=\"ldmatrix\", matrices=1"), "!fly.int_tuple<8>");
    refuses("wavefronts([0, 6], bytes=4)", "not a multiple of 4 bytes");
}

#[test]
fn the_verdict_names_the_cause_and_apply_mends_it() {
    let source =
        format!("read = {LDMATRIX}\ntile = smem(Float16, (64,64):(64,1))\nbanks(tile, load=read)");
    let found = report(&source, Sm90);
    assert_eq!(
        found.verdict,
        "8-way conflict: these 8 rows are 128 bytes apart, so all use banks 0-3"
    );
    assert_eq!((found.total.wavefronts, found.total.ideal), (1024, 128));
    let phase = &found.phases(found.total.worst).unwrap()[found.total.worst.phase];
    assert_eq!(
        phase.lanes.iter().map(|lane| lane.byte()).collect::<Vec<_>>(),
        [0, 128, 256, 384, 512, 640, 768, 896]
    );
    assert_eq!(found.weakest_rule().unwrap().confidence, Confidence::Measured);

    let fix = &row_on(&source, None).fixes[0];
    assert_eq!(fix.label, "Apply S<3,3,3>");
    assert_eq!(report(&fix.apply(&source).unwrap(), Sm90).total.ways, 1);
}

#[test]
fn anything_with_owners_can_be_the_access() {
    let mma = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))";
    let operand =
        report(&format!("banks(smem(Float16, (32,64):(64,1)), load=({mma}, MmaOperand.A))"), Sm90);
    assert_eq!((operand.total.ways, operand.traffic.accesses[0].vector), (8, 2));
    assert_eq!(ways("Float32, (32,16):(24,1)", &format!("store={mma}"), Sm90), 1);
    // A lane takes 32 4-bit values at once, and rows of 128 bytes all start in bank 0.
    assert_eq!(ways("Int4, (32,256):(256,1)", "load=((32,16):(1,32), (32,16))", Sm90), 8);
    assert_eq!(ways("Int4, 32:1", "load=32:1", Sm90), 1);
    let both = report(
        &format!(
            "banks(smem(Float16, (32,64):(64,1)), load=[{LDMATRIX}, {ROWS}], store=(32,8):(32,0))"
        ),
        Sm90,
    );
    assert!(both.verdict.starts_with("8-way conflict in load 1:"), "{}", both.verdict);
}

#[test]
fn an_access_that_cannot_run_is_an_error() {
    let banks = |tile: &str, access: &str| format!("banks({tile}, {access})");
    let (load, tile) = (format!("load={LDMATRIX}"), "smem(Float16, (64,64):(64,1))");
    refuses(&banks("smem(Float16, (64,64):(65,1))", &load), "mode 0 has a stride of 65 elements");
    refuses(&banks("smem(Float16, (64,64):(1,64))", &load), "a stride of 64 elements apart");
    refuses(
        &banks("smem(Float16, S<3,2,3> o 0 o (64,64):(64,1))", &load),
        "keeps only runs of 8 bytes",
    );
    refuses(&banks("smem(Float32, (64,64):(64,1))", &load), "16-bit values");
    refuses(&banks("gmem(Float16, (64,64):(64,1))", &load), "global memory");
    refuses(&banks(tile, &format!("store={LDMATRIX}")), "cannot store");
    refuses(
        &banks(tile, "load=(SM90_64x64x16_F32F16F16_SS, MmaOperand.B)"),
        "from memory by itself",
    );
    refuses(&banks("smem(Float16, (65536,65536):(65536,1))", &load), "more than the 4194304");
}

#[test]
fn a_triton_layout_is_an_access_and_a_tile() {
    let blocked = "#ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [2, 1], order = [1, 0]}>";
    let ways = |phases: i64| {
        let shared = format!(
            "#ttg.swizzled_shared<{{vec = 8, perPhase = 1, maxPhase = {phases}, order = [1, 0]}}>"
        );
        let tile = format!("!ttg.memdesc<64x64xf16, {shared}, #ttg.shared_memory>");
        report(&format!("banks({tile}, load=tensor<64x64xf16, {blocked}>)"), Sm90).total.ways
    };
    assert_eq!([1, 4, 8].map(ways), [8, 2, 1]);
}

#[test]
fn a_kernel_is_judged_by_its_worst_buffer() {
    let transpose = |through: &str| {
        let tensors = "gmem(Float32, (256,256):(256,1)), gmem(Float32, (256,256):(1,256))";
        let copy = |order| {
            format!("make_tiled_copy_tv(make_copy_atom(UniversalCopy32b(), Float32), {order})")
        };
        let (load, store) =
            (copy("(8,32):(32,1), (4,1):(1,0)"), copy("(32,8):(1,32), (1,4):(0,1)"));
        let kernel = format!(
            "copy_kernel({tensors}, load={load}, store={store}, through=smem(Float32, {through}))"
        );
        report(&format!("banks({kernel})"), Sm90).total.ways
    };
    assert_eq!([transpose("(32,32):(32,1)"), transpose("(32,32):(33,1)")], [32, 1]);
    let direct = report("a = gmem(Float32, 1024)\nbanks(copy_kernel(a, a))", Sm90);
    assert_eq!((direct.total.ways, direct.total.wavefronts), (1, 0));
}

#[test]
fn the_first_screen_needs_no_worker() {
    let source = format!("banks(smem(Float16, (64,64):(64,1)), load={LDMATRIX})");
    assert!(!Session::default().evaluate(&source, None, budget::KEYSTROKE).is_pending());
}

#[test]
fn a_slice_is_counted_but_not_rewritten() {
    let stage =
        format!("banks(smem(Float16, (64,64,3):(64,1,4096))[None, None, ?], load={LDMATRIX})");
    assert_eq!(report(&stage, Sm90).total.ways, 8);
    assert!(row_on(&stage, None).fixes.is_empty());
}
