//! Plans compute what they claim, whatever their tiling, and their code is what a person would write.

use tilescope_core::hardware::Target;
use tilescope_core::kernel::{Features, Pass, Plan, Problem};

use crate::sources::{self, F16, F32, gemm, plan, tiled_copy, transpose};

fn wgsl(source: &str, shader_f16: bool) -> String {
    plan(source).kernel(Features { shader_f16 }).unwrap().wgsl().unwrap()
}

#[test]
fn every_written_kernel_is_right() {
    for source in sources::written() {
        plan(&source)
            .interpret(Features::default())
            .unwrap_or_else(|error| panic!("{error}\n{source}"));
    }
}

#[test]
fn each_pass_preserves_the_result_of_random_kernels() {
    for (i, source) in sources::random(120).enumerate() {
        let plan = plan(&source);
        let problem = Problem::new(&plan, i as u64).unwrap();
        let mut kernel = plan.lower(Features { shader_f16: i % 4 < 2 }).unwrap();
        let mut expected = problem.buffers.clone();
        kernel.interpret(&mut expected).unwrap_or_else(|error| panic!("{error}\n{source}"));
        assert_eq!(
            problem.check(expected.last().unwrap().bytes().into()).unwrap().fault,
            None,
            "{source}"
        );
        for pass in Pass::ALL {
            let mut found = problem.buffers.clone();
            let ran = pass.run(&mut kernel).and_then(|()| kernel.interpret(&mut found));
            ran.unwrap_or_else(|error| panic!("{pass:?}: {error}\n{source}"));
            assert!(found == expected, "{pass:?} changed the result of\n{source}");
        }
        plan.conflict_ways(Target::default()).unwrap_or_else(|error| panic!("{error}\n{source}"));
    }
}

#[test]
fn a_swizzled_transpose_reads_like_a_persons() {
    let load = tiled_copy(128, "Float32", "(8,8):(8,1)", "(4,4):(4,1)");
    let store = tiled_copy(128, "Float32", "(8,8):(1,8)", "(4,4):(4,1)");
    let keywords =
        format!("load={load}, store={store}, through=smem(Float32, S<3,2,5> o 0 o (32,32):(32,1))");
    assert_eq!(
        wgsl(&transpose("Float32", [256, 256], &keywords), false),
        include_str!("transpose.wgsl")
    );
}

#[test]
fn buffers_are_declared_at_the_widest_unit_that_every_write_covers() {
    let load = tiled_copy(128, "Float32", "(32,8):(8,1)", "(1,4):(1,1)");
    let text = wgsl(
        &transpose(
            "Float32",
            [64, 64],
            &format!("load={load}, through=smem(Float32, (32,32):(1,32))"),
        ),
        false,
    );
    assert!(
        text.contains("src: array<vec4<f32>>") && text.contains("through: array<f32, 1024>"),
        "{text}"
    );

    let odd = transpose("Float16", [33, 47], "");
    assert!(wgsl(&odd, false).contains("dst: array<atomic<u32>>"));
    assert!(wgsl(&odd, true).contains("dst: array<f16>"));
    assert!(wgsl(&transpose("Float16", [64, 64], ""), false).contains("dst: array<vec4<u32>>"));
}

#[test]
fn stages_are_real_buffers() {
    let bytes = |stages: i64| {
        let plan = plan(&gemm(F32, [128, 128, 128], &format!("stages={stages}")));
        assert_eq!(plan.kernel(Features::default()).unwrap().shared_bytes(), plan.shared_bytes());
        plan.shared_bytes()
    };
    assert_eq!([bytes(0), bytes(2), bytes(3)], [0, 2 * bytes(1), 3 * bytes(1)]);
    assert!(bytes(1) >= 2 * 64 * 16 * 4);
}

#[test]
fn more_workgroups_than_one_axis_holds_are_folded() {
    let load = tiled_copy(32, "Float32", "1:1", "1:1");
    let plan =
        plan(&format!("copy_kernel(gmem(Float32, 70001:1), gmem(Float32, 70001:2), load={load})"));
    assert_eq!(plan.kernel(Features::default()).unwrap().workgroups, [35001, 2, 1]);
    plan.interpret(Features::default()).unwrap();
}

#[test]
fn the_defaults_have_no_bank_conflicts_and_use_whole_vectors() {
    for side in [256, 4096] {
        for orders in 0..8 {
            let [a, b, c] = [1, 2, 4].map(|bit| {
                if orders & bit == 0 { format!("({side},1)") } else { format!("(1,{side})") }
            });
            let matrix = |stride| format!("gmem(Float32, ({side},{side}):{stride})");
            let source = format!("gemm_kernel({}, {}, {})", matrix(a), matrix(b), matrix(c));
            let plan = plan(&source);
            assert_eq!(plan.conflict_ways(Target::default()).unwrap(), Some(1), "{source}");
            assert!(
                plan.kernel(Features::default())
                    .unwrap()
                    .buffers
                    .iter()
                    .all(|buffer| buffer.unit == 4),
                "{source}"
            );
        }
    }
    assert_eq!(
        plan(&transpose("Float32", [999, 1001], "")).conflict_ways(Target::default()).unwrap(),
        Some(1)
    );
}

#[test]
fn variants_of_a_transpose_have_the_textbook_conflicts() {
    let variants = plan(&transpose("Float32", [64, 64], "")).variants(Target::default()).unwrap();
    let ways: Vec<_> = variants
        .iter()
        .map(|(label, plan)| (*label, plan.conflict_ways(Target::default()).unwrap()))
        .collect();
    assert_eq!(ways, [("naive", Some(32)), ("padded", Some(1)), ("swizzled", Some(1))]);
}

#[test]
fn variants_and_other_sizes_of_any_kernel_are_right() {
    for source in sources::random(24) {
        let plan = plan(&source);
        let variants =
            plan.variants(Target::default()).unwrap_or_else(|error| panic!("{error}\n{source}"));
        let sizes = plan
            .sweep()
            .into_iter()
            .take(1)
            .map(|shape| ("resized", plan.resized(&shape).unwrap()));
        for (label, other) in variants.into_iter().chain(sizes) {
            other
                .interpret(Features::default())
                .unwrap_or_else(|error| panic!("{label}: {error}\n{source}"));
        }
    }
}

#[test]
fn a_hardware_atom_is_labelled_emulated() {
    let plan: Plan =
        plan(&gemm(F16, [64, 64, 64], "mma=make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))"));
    assert!(
        plan.to_string().ends_with("emulated>") && plan.notes().unwrap()[0].contains("no forecast")
    );
}

#[test]
fn a_cooperative_matrix_is_a_real_atom() {
    for (side, element, lanes) in
        [(16, "Float16", 32), (16, "Float16", 8), (8, "Float16", 64), (8, "Float32", 8)]
    {
        for source in sources::cooperative(side, element, lanes) {
            let plan = plan(&source);
            plan.interpret(Features::default()).unwrap_or_else(|error| panic!("{error}\n{source}"));
            plan.conflict_ways(Target::default()).unwrap();
            assert!(
                !plan.is_emulated() && wgsl(&source, false).contains("coopMultiplyAdd("),
                "{source}"
            );
        }
    }
}

#[test]
fn the_default_tile_suits_the_instruction_that_reads_it() {
    for atom in ["SM75_U32x4_LDSM_N", "SM75_U16x8_LDSM_T"] {
        let keywords =
            format!("mma=m, read_a=make_tiled_copy_A(make_copy_atom({atom}, Float16), m)");
        let source = format!(
            "m = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (1,1,1))\n{}",
            gemm(F16, [32, 32, 32], &keywords)
        );
        plan(&source).conflict_ways(Target::default()).unwrap();
        plan(&source).interpret(Features::default()).unwrap();
    }
}

#[test]
fn a_block_that_spans_its_tile_is_still_transposed_as_vectors() {
    assert_eq!(plan(&transpose("Float16", [8, 8], "")).notes().unwrap(), [""; 0]);
}

#[test]
fn an_atom_wider_than_the_layout_allows_is_noted() {
    let load = tiled_copy(128, "Float32", "(32,8):(8,1)", "(1,4):(1,1)");
    let notes = plan(&transpose("Float32", [64, 64], &format!("load={load}"))).notes().unwrap();
    assert!(
        notes.len() == 1
            && notes[0].starts_with("dst is written 32 bits at a time, not the atom's 128"),
        "{notes:?}"
    );
}
