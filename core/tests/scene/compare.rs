use tilescope_core::scene::ViewState;

use crate::{says, scene_in};

fn verdict(a: &str, b: &str) -> String {
    let view = ViewState { pinned: Some(0), ..ViewState::default() };
    scene_in(&format!("a = {a}\nb = {b}"), &view).sentence().to_owned()
}

#[test]
fn layouts_are_compared_as_functions() {
    assert_eq!(verdict("((2,4),8):((1,2),8)", "(8,8):(1,8)"), "a and b are the same function");
    says(
        &verdict("(4,4):(1,4)", "(4,4):(4,1)"),
        &["differ in 12 of 16 cells", "at (1,0), a has 1 and b has 4"],
    );
    says(&verdict("(65536,65536):(1,65536)", "4294967296:1"), &["the same function of the index"]);
    says(&verdict("(4,4):(1,?)", "(4,4):(1,4)"), &["With these stand-ins"]);
}

#[test]
fn swizzles_are_compared_over_the_longer_period() {
    says(&verdict("S<3,3,3>", "S<2,3,3>"), &["differ in 256 of 512 cells"]);
    says(&verdict("S<0,3,3>", "S<0,4,4>"), &["the same function"]);
}

#[test]
fn tilings_are_the_same_only_if_every_operand_is() {
    let mma =
        |n: &str| format!("make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (1,1,1), (16,{n},16))");
    says(&verdict(&mma("16"), &mma("(2,4,2):(1,4,2)")), &["In B, a and b differ"]);
    assert_eq!(
        verdict(&mma("16"), &mma("(8,2):(1,8)")),
        "In A, B and C, a and b are the same function"
    );
    let atom = |name: &str| format!("make_copy_atom(SM75_{name}, Float16)");
    says(&verdict(&atom("U32x4_LDSM_N"), &atom("U16x8_LDSM_T")), &["a and b differ"]);
}
