use tilescope_core::analysis::coverage;
use tilescope_core::hardware::catalogue::{self, Filter, Kind};
use tilescope_core::hardware::{CopyAtom, MmaAtom, Operand, Side, Target, Transfer, Vendor};
use tilescope_core::ops::{FromValue, Value};
use tilescope_core::partition::{ThreadMap, TiledMma};
use tilescope_core::program::evaluate;

use crate::{notes, read, refuses, row_on, shown, value_on};

fn catalogued(kind: Kind) -> Vec<(Value, Option<Target>)> {
    let entries = catalogue::search(&Filter { kind: Some(kind), ..Filter::default() });
    let evaluated = |entry: catalogue::Entry| {
        let target = entry.targets.last().copied();
        (value_on(&entry.source, target), target)
    };
    entries.into_iter().map(evaluated).collect()
}

#[test]
fn every_mma_holds_each_element_equally_often_and_reads_back() {
    let atoms = catalogued(Kind::Mma);
    assert!(atoms.len() > 350);
    for (value, target) in atoms {
        let atom = MmaAtom::from_value(&value).unwrap().unwrap();
        let single = TiledMma::single(atom.clone()).unwrap();
        for operand in Operand::ALL {
            let found = coverage(&single.thread_map(operand).unwrap()).unwrap();
            assert!(found.is_exact(), "{value} {operand}: {found}");
        }
        assert_eq!(value_on(&value.to_string(), target).to_string(), value.to_string());
        let names = &atom.instruction;
        let cpp = names.cute_cpp.as_ref().map(|name| format!("{name}{{}}"));
        for text in [&names.fly_python, &names.cute_dsl, &cpp].into_iter().flatten() {
            let again = MmaAtom::from_value(&value_on(text, target)).unwrap().unwrap();
            let facts =
                |atom: &MmaAtom| Operand::ALL.map(|x| (atom.tv(x).clone(), atom.element(x)));
            assert_eq!(facts(&again), facts(&atom), "{text}");
        }
    }
}

#[test]
fn every_copy_moves_the_same_values_at_both_ends_and_reads_back() {
    for (value, target) in catalogued(Kind::Copy) {
        let atom = CopyAtom::from_value(&value).unwrap().unwrap();
        for side in [Side::Src, Side::Dst] {
            let map = ThreadMap::new(atom.tv(side), &[atom.threads * atom.values]).unwrap();
            let found = coverage(&map).unwrap();
            assert_eq!((found.unheld, found.outside), (0, 0), "{value}");
            assert!(found.repeated == 0 || matches!(atom.op.transfer, Transfer::Matrices { .. }));
        }
        assert_eq!(value_on(&value.to_string(), target).to_string(), value.to_string());
    }
    assert_eq!(catalogued(Kind::Smem).len(), 9);
}

#[test]
fn layouts_are_the_vendors() {
    let cases = [
        ("SM80_16x8x16_F32F16F16F32_TN.layout_A_tv", "((4,8),(2,2,2)):((32,1),(16,8,128))"),
        ("SM80_16x8x64_S32U4S4S32_TN_SATURATE.layout_B_tv", "((4,8),(8,2)):((64,1),(8,256))"),
        ("SM70_8x8x4_F32F16F16F32_NT.thr_layout", "(4,2):(1,16)"),
        ("SM90_64x72x16_F32BF16BF16_SS.layout_C_tv", "((4,8,4),(2,2,9)):((128,1,16),(64,8,512))"),
        ("SM90_64x136x8_F32TF32TF32_RS_TN.layout_A_tv", "((4,8,4),(2,2)):((64,1,16),(8,256))"),
        ("amd_mma(\"v_mfma_f64_16x16x4_f64\").layout_C_tv", "((16,4),4):((16,1),4)"),
        (
            "amd_mma(\"v_mfma_f32_32x32x4bf16_1k\").layout_C_tv",
            "((32,2),(4,4,2)):((32,4),(1,8,1024))",
        ),
        ("rocdl.MFMA(32, 32, 8, Float16).layout_B_tv", "((32,2),4):((1,128),32)"),
        (
            "make_copy_atom(SM75_U16x8_LDSM_T, Float16).layout_dst_tv",
            "((4,8),(1,2,4)):((16,1),(1,8,64))",
        ),
        (
            "make_copy_atom(rocdl.cdna4.LDSReadTrans6_96b(), 6).layout_dst_tv",
            "(16,(1,16)):(1,(1,16))",
        ),
    ];
    for (source, layout) in cases {
        assert_eq!(shown(source), format!("!fly.layout<{layout}>"), "{source}");
    }
}

#[test]
fn flydsl_types_print_and_read_back() {
    let cases = [
        (
            "rocdl.cdna4.MFMA_Scale(32, 32, 64, Float4E2M1FN, Float8E5M2, opsel_b=3)",
            "!fly_rocdl.cdna4.mfma_scale<32x32x64, (f4E2M1FN, f8E5M2) -> f32, opselA = 0, opselB = 3>",
        ),
        (
            "rocdl.WMMA(16, 16, 16, Uint8, Int32, sign_b=True)",
            "!fly_rocdl.gfx120x.wmma<16x16x16, (i8, i8) -> i32, signA = false, signB = true, clamp = false>",
        ),
        ("rocdl.BufferCopy128b(2)", "!fly_rocdl.cdna3.buffer_copy<128, cache = 2>"),
        ("UniversalAtomicMax(Float32, \"agent\")", "!fly.universal_atomic<max, f32, \"agent\">"),
        (
            "rocdl.cdna5.TDM(3, 2, pad_interval=64, pad_amount=8)",
            "!fly_rocdl.gfx1250.tdm<rank = 3, warps = 2, pad = 64, 8, cache = 0, barrier = false, timeout = false>",
        ),
    ];
    for (source, text) in cases {
        assert_eq!((shown(source), shown(text)), (text.to_owned(), text.to_owned()));
    }
}

#[test]
fn an_element_has_a_lane_a_register_and_bits() {
    let of = |atom: &str, at: &str| notes(&format!("owners({atom}, MmaOperand.{at})"));
    assert_eq!(
        of("amd_mma(\"v_mfma_f32_16x16x16_f16\")", "A, (5,11)"),
        "T37 is wave 0, lane 37, and has it in v1, bits 31:16"
    );
    assert!(of("SM80_8x8x4_F64F64F64F64_TN", "C, (0,1)").ends_with("r[3:2], bits 63:0"));
    let rdna3 = "owners(amd_mma(\"v_wmma_f16_16x16x16_f16\"), MmaOperand.C, (2,0))";
    assert!(row_on(rdna3, Some(Target::Gfx1100)).notes[0].ends_with("v1, bits 15:0"));
    // Volta's atom skips lanes, and half of this wave holds no A.
    assert_eq!(shown("owners(SM70_8x8x4_F16F16F16F16_TN, MmaOperand.A, (5,2))"), "T17 V2");
    let half = "owners(amd_mma(\"v_wmma_i32_16x16x16_iu4\", wave=64), MmaOperand.A, (1,9))";
    assert_eq!(value_on(half, Some(Target::Gfx1201)).to_string(), "T17 V1");
}

#[test]
fn the_first_vendor_atom_sets_the_target() {
    let cases = [
        ("rocdl.MFMA(16, 16, 4, Float32)\nSM80_8x8x4_F64F64F64F64_TN", Target::Gfx942),
        ("SM89_16x8x32_F32E4M3E4M3F32_TN", Target::Sm89),
        ("amd_mma(\"v_mfma_f32_16x16x16f16\")", Target::Gfx90a),
        ("rocdl.cdna4.LDSReadTrans8_64b()", Target::Gfx950),
        ("UniversalFMA(Float32)", Target::Sm90),
    ];
    for (source, target) in cases {
        assert_eq!(evaluate(source, None).target, target, "{source}");
    }
    let foreign = row_on("make_mma_atom(SM90_64x8x16_F16F16F16_SS)", Some(Target::Sm80));
    assert!(foreign.notes[0].ends_with("runs on sm90, but the target is sm80"));
    assert_eq!("sm_90a".parse(), Ok(Target::Sm90));
}

#[test]
fn what_no_chip_has_is_refused_by_name() {
    refuses("amd_mma(\"v_wmma_f32_16x16x16_f16\")", "differ between gfx1100 and gfx1201");
    refuses("amd_mma(\"v_mfma_f32_16x16x16_fp16\")", "did you mean `v_mfma_f32_16x16x16_f16`");
    refuses("amd_mma(\"v_mfma_f32_16x16x4_f32\", wave=32)", "not 32");
    refuses("rocdl.MFMA(16, 32, 8, Float16)", "no 16x32x8 instruction");
    refuses("rocdl.MFMA(4, 4, 4, Float16).layout_C_tv", "v_mfma_f32_4x4x4_16b_f16");
    refuses("rocdl.WMMA(16, 16, 16, Float16, sign_a=True)", "for integer inputs");
    refuses("SM80_16x8x16_F32F16F16F32_NT", "did you mean `SM80_16x8x16_F32F16F16F32_TN`");
    refuses("SM90_64x12x16_F32F16F16_SS", "multiple of 8");
    refuses("make_copy_atom(UniversalCopy16b(), Float32)", "whole number of 32-bit values");
}

#[test]
fn flydsls_faults_are_mended_with_a_note() {
    let source = "make_mma_atom(rocdl.cdna5.WMMAScale(32, 16, 128, Float4E2M1FN))";
    assert!(notes(source).contains("overlaps itself"));
    let map = TiledMma::single(read(source)).unwrap().thread_map(Operand::C).unwrap();
    assert_eq!(map.even_copies(), Some(1));
}

#[test]
fn a_universal_copy_checks_its_operands() {
    let call = |op: &str, src: &str, dst: &str| {
        format!("{op}(make_copy_atom(UniversalCopy128b(), Float32), gmem({src}), smem({dst}))")
    };
    let four = "Float32, 4:1";
    assert_eq!(shown(&call("copy_atom_call", "Float32, (2,2):(1,2)", four)), "None");
    refuses(&call("copy_atom_call", four, "Int32, 4:1"), "element types differ");
    refuses(&call("copy_atom_call", "Float32, 8:1", four), "covers 256 bits");
    refuses(&call("copy_atom_call", four, "Float32, 4:2"), "only 32 contiguous bits");
    refuses(&call("copy_atom_call", "Float32, (2,2):(1,8)", four), "single static leaf");
    refuses(&call("copy", "Float32, (4,2):(1,8)", four), "8 elements, but the destination 4");
    refuses(&call("copy", four, "Float32, S<1,0,1> o 0 o 4:1"), "only 32 contiguous bits");
}

#[test]
fn a_gemm_checks_its_fragments() {
    let gemm = |b: &str| {
        format!(
            "tm = make_tiled_mma(rocdl.MFMA(16, 16, 16, Float16), (2,2,1))
c = tm.make_fragment_C(gmem(Float32, (64,64)))
gemm(tm, c, tm.make_fragment_A(gmem(Float16, (64,32))), tm.make_fragment_B(gmem(Float16, {b})), c)"
        )
    };
    assert_eq!(shown(&gemm("(64,32)")), "None");
    refuses(&gemm("(64,64)"), "along K: 2 and 4");
    refuses(&gemm("(32,32)"), "along N: 1 and 2");
}

#[test]
fn the_catalogue_filters() {
    let names = |filter: Filter| {
        catalogue::search(&filter).into_iter().map(|entry| entry.name).collect::<Vec<_>>()
    };
    let text = |text: &str| Filter { text: text.to_owned(), ..Filter::default() };
    assert_eq!(names(text("CDNA3 xf32 32x32")), ["v_mfma_f32_32x32x4_xf32"]);
    assert_eq!(names(text("m64n40k16 bf16 _rs")), ["SM90_64x40x16_F32BF16BF16_RS"]);
    let volta =
        Filter { vendor: Some(Vendor::Nvidia), target: Some(Target::Sm70), ..Filter::default() };
    assert_eq!(names(volta).len(), 8);
    assert!(
        names(Filter { vendor: Some(Vendor::Amd), shape: Some([16, 8, 16]), ..Filter::default() })
            .is_empty()
    );
}

#[test]
fn cute_templates_pick_instructions() {
    let cases = [
        (
            "GMMA::rs_op_selector<half_t, half_t, float, Shape<_128,_96,_64>>();",
            "!cute.SM90_64x96x16_F32F16F16_RS<K, K>",
        ),
        ("UniversalCopy<uint_bit_t<96>>{}", "!fly.universal_copy<96>"),
        ("UniversalCopy<AlignedArray<float, 4>>{}", "!fly.universal_copy<128>"),
    ];
    for (source, text) in cases {
        assert_eq!(shown(source), text);
    }
}

#[test]
fn the_32x32x4_mfma_on_bf16_is_flydsls_single_block() {
    assert_eq!(read::<MmaAtom>("rocdl.MFMA(32, 32, 4, BFloat16)").blocks, 1);
    assert_eq!(read::<MmaAtom>("rocdl.MFMA(32, 32, 4, Float16)").blocks, 2);
}
