//! Known answers, and the words of refusals and notes.

use tilescope_core::program::{Outcome, evaluate};

/// The last statement's value or error, then its notes.
fn said(source: &str) -> String {
    let row = evaluate(source, None).rows.pop().unwrap();
    let first = match &row.outcome {
        Outcome::Value(value) => value.to_string(),
        Outcome::Error(error) => format!("error: {error}"),
        Outcome::Pending => "pending".into(),
    };
    [first].into_iter().chain(row.notes).collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn all_say(cases: &[(&str, &[&str])]) {
    for (source, parts) in cases {
        let said = said(source);
        assert!(parts.iter().all(|part| said.contains(part)), "{source}\n{said}");
    }
}

#[test]
fn an_unlawful_answer_is_an_error_with_that_answer_and_a_witness() {
    all_say(&[
        (
            "composition((6,2):(1,7), (3,2):(2,3))",
            &["error", "at (2,1) it gives 7, but A(B) is 8", "FlyDSL silently gives (3,2):(2,3)"],
        ),
        (
            "composition((4,6,8):(2,3,5), 6:3)",
            &["error", "at 2 it gives 3, but A(B) is 7", "(2,3):(6,3)"],
        ),
        ("composition((4,8):(8,1), 5:3)", &["error", "0, 24, 17, 10, 3"]),
        ("tiled_divide((32,64):(64,1), 12:1)", &["error", "silently gives (12,3,57):(64,768,1)"]),
        ("logical_divide((8,(6,2)):(100,(1,7)), (2, 4:1))", &["error: mode 1:"]),
        ("complement((2,2):(1,3))", &["error", "offset 2 stays uncovered"]),
        ("complement((4,2):(1,2))", &["error", "cannot pave"]),
        ("left_inverse((4,4):(1,2))", &["error", "indices 2 and 4 both have offset 2"]),
        ("recast_layout(3:1, 16, 32)", &["error", "runs of 3 elements"]),
        ("tile_to_shape((8,8):(1,8), (12,8))", &["error", "mode 0", "8 does not divide 12"]),
        (
            "decomposition(smem(Float16, S<3,3,3> o 0 o 128:1))",
            &["error", "at 64 the offset is 72"],
        ),
        ("idx2crd(4, (4,8):(1,5))", &["error", "no coordinate"]),
    ]);
}

#[test]
fn where_the_libraries_are_wrong_the_right_answer_comes_with_a_note() {
    all_say(&[
        ("coalesce((2,4):(1E0,2E1))", &["<(2,4):(1E0,2E1)>", "FlyDSL gives 8:1E0"]),
        ("make_layout_like((6,6):(0,1))", &["<(6,6):(0,1)>", "FlyDSL gives (6,6):(1,1)"]),
        ("idx2crd(7, (4,8):(1,5))", &["<(2,1)>", "FlyDSL gives (3,1)"]),
        ("recast_layout(4:2, 32, 16)", &["<((2,4)):((1,4))>", "FlyDSL gives 4:4"]),
        ("crd2idx(26, S<2,0,-3>)", &["<10>", "FlyDSL gives 26"]),
        ("size((65536,65536):(1,65536))", &["<4294967296>", "32 bits"]),
        ("get_(make_identity_tensor((4,8)), 1)", &["<(0,0), 8:1E1>", "keeps the strides' axes"]),
        (
            "right_inverse(S<1,0,1> o 0 o (2,2):(2,1))",
            &["<(2,2):(2,1) o 0 o [S<1,0,1> o 0 o 4:1]>"],
        ),
    ]);
}

#[test]
fn what_the_libraries_cannot_do_is_answered() {
    all_say(&[
        ("composition((4,8):(8,1), 3:5)", &["<3:9>"]),
        (
            "zipped_divide((64,50,80):(16000,160,1), (32,None,None))",
            &["<((32),(2,50,80)):((16000),(512000,160,1))>"],
        ),
        ("composition((4,8):(8,1), (2,4):(1E1,1E0))", &["<(2,4):(1,8)>"]),
        ("logical_product((2,2):(1,2), (3,4))", &["<((2,3),(2,(2,2))):((1,2),(2,(1,4)))>"]),
        ("coalesce(S<1,1,1> o 0 o [S<2,1,2> o 4 o (2,4):(1,2)])", &["o [S<2,1,2> o 4 o 8:1]>"]),
        ("max_common_vector(S<3,3,3> o 0 o (64,8):(1,64), 512:1)", &["<8>"]),
    ]);
}

#[test]
fn a_pointers_swizzle_acts_on_bytes_and_a_layouts_on_elements() {
    let on_bytes =
        "make_view(apply_swizzle(get_dyn_shared(Float32), S<3,4,3>), (32,8):(1,32))[0, 1]";
    all_say(&[
        (on_bytes, &["element 36"]),
        ("crd2idx((0,1), S<3,4,3> o 0 o (32,8):(1,32))", &["<32>"]),
    ]);
}

#[test]
fn huge_operands_are_settled_by_structure() {
    all_say(&[
        ("logical_divide((1048576,1048576):(1048576,1), 4096:512)", &["<((2048,2),"]),
        (
            "composition((1000003,1000003):(1,2000000), (600000,2):(1,600000))",
            &["error", "A(B) is"],
        ),
        ("size((4294967296,4294967296):(1,1))", &["error", "does not fit in 64 bits"]),
    ]);
}

#[test]
fn arity_and_trait_failures_have_one_wording() {
    all_say(&[
        ("coalesce()", &["coalesce needs `x`; it is written coalesce(x, profile=)"]),
        ("left_inverse(4:1, 2)", &["left_inverse takes 1 operand, not 2"]),
        ("make_layout(4, strid=1)", &["no operand `strid` (did you mean `stride`?)"]),
        (
            "get_iter(4:1)",
            &["get_iter: `tensor` must be a memref or a coordinate tensor, but is a layout"],
        ),
        ("append(4:1, 2)", &["append: `elem` must be a layout, but is an int"]),
    ]);
}
