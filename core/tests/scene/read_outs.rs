use tilescope_core::scene::Tone;

use crate::{MMA, read_out, says, scene, scene_in, with_controls};

#[test]
fn a_cell_of_a_layout_shows_how_its_offset_arises() {
    let nested = scene("((2,4),8):((1,16),2)");
    says(&read_out(&nested, "(5,3)"), &["nested ((1,2),3)", "offset 39", "1·1 + 2·16 + 3·2 = 39"]);
    says(&read_out(&nested, "offset 39"), &["(5,3)"]);
    says(&nested.find("(8,0)").unwrap_err().message, &["(8,0) is outside", "8×8"]);
}

#[test]
fn every_coordinate_of_any_rank_has_its_own_cell() {
    for shape in [[1, 6, 5, 1], [3, 1, 4, 2], [1, 1, 3, 4], [2, 3, 4, 5]] {
        let [a, b, c, d] = shape;
        let scene = scene(&format!("make_layout(({a},{b},{c},{d}))"));
        for index in 0..a * b * c * d {
            let at = format!(
                "({},{},{},{})",
                index % a,
                index / a % b,
                index / a / b % c,
                index / a / b / c
            );
            says(&read_out(&scene, &at), &[&at, &format!("offset {index};")]);
        }
    }
}

#[test]
fn an_mma_lists_every_owner() {
    says(&read_out(&scene(MMA), "A(21,11)"), &["held by T53, T117", "value V5"]);
    let mfma = scene("amd_mma(\"v_mfma_f32_16x16x16_f16\")");
    says(&read_out(&mfma, "A(5,11)"), &["lane 37", "v1, bits 31:16"]);
}

#[test]
fn a_share_is_explained_mode_by_mode() {
    let source = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (3,4,2))";
    let scene =
        scene_in(source, &with_controls(source, &[("M", 96), ("N", 96), ("K", 64), ("Show", 1)]));
    says(scene.sentence(), &["48×32×32 tile on 768 threads"]);
    says(
        &scene.notes().concat(),
        &["A is ((2,2,2),2,2)", "C is ((2,2),2,3)", "3 repeats in N (96 ÷ 4 atoms of 8)"],
    );
}

#[test]
fn a_derivation_links_operands_to_the_result_and_has_steps() {
    let composed = scene("r = composition((6,2):(8,2), (4,3):(3,1))");
    says(&read_out(&composed, "r(1,1)"), &["offset 32", "A(4,0) = 32", "B(1,1) = 4"]);
    let source = "logical_divide(24:1, 4:2)";
    let steps: Vec<_> = (0..4)
        .map(|step| {
            scene_in(source, &with_controls(source, &[("Step", step)])).sentence().to_owned()
        })
        .collect();
    says(&steps.concat(), &["complement"]);
    assert!(steps.windows(2).take(2).all(|pair| pair[0] != pair[1]), "{steps:?}");
}

#[test]
fn a_stand_in_is_bound_and_evaluated_again() {
    let source = "m = (?{div=4},8):(8,1)";
    let label = scene(source).controls()[0].label.clone();
    says(
        scene_in(source, &with_controls(source, &[(&label, 13)])).sentence(),
        &["96 elements as 12×8"],
    );
}

#[test]
fn an_element_and_its_bank_name_each_other() {
    let source = format!(
        "banks(smem(Float16, (64,64):(64,1)), load=make_tiled_copy_A(make_copy_atom(SM75_U32x4_LDSM_N, Float16), {MMA}))"
    );
    let scene = scene(&source);
    assert_eq!(scene.tone(), Tone::Bad);
    says(&read_out(&scene, "(3,2)"), &["byte 388", "bank 1"]);
    says(&read_out(&scene, "bank 1"), &["8 words", "lanes 0-7"]);
}

#[test]
fn a_kernel_without_shared_memory_has_a_verdict_and_no_panel() {
    let scene = scene("banks(copy_kernel(gmem(Float32, (8,8)), gmem(Float32, (8,8))))");
    assert!(scene.is_blank() && scene.tone() == Tone::Good);
}

#[test]
fn a_subset_says_where_a_cell_is_at_each_level() {
    let scene = scene("tile(tile(space([48, 64]), [16, 32], [32, 32]), [1, 2], [4, 4], [4, 4])");
    says(&read_out(&scene, "(21,42)"), &["in the 32×32 (5,10)", "in the 4×4 (1,2)"]);
    says(&read_out(&scene, "(22,42)"), &["in the 4×4 no"]);
}
