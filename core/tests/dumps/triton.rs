use serde_json::json;
use tilescope_core::algebra::{Inputs, LinearLayout};
use tilescope_core::ops::Value;

use crate::{data, errors, has_one_error, rows};

const DUMP: &str = include_str!("../../../examples/40-paste/50-triton.ttgir");

fn layout(text: &str) -> LinearLayout {
    tilescope_core::syntax::triton::read_type(text).unwrap()
}

fn blocked(fields: &str) -> String {
    format!(
        "#ttg.blocked<{{{fields}, threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}}>"
    )
}

#[test]
fn a_dump_lists_each_distinct_type_once() {
    assert_eq!(errors(DUMP), [""; 0]);
    let shown: Vec<_> =
        rows(DUMP).iter().map(|row| (row.line, row.name.clone().unwrap_or_default())).collect();
    assert_eq!(
        shown,
        [(8, "%tile".into()), (9, "%buffer".into()), (10, "%zero".into()), (11, "%a".into())]
    );
}

#[test]
fn a_large_tensor_adds_registers_and_a_small_one_makes_copies() {
    let attribute = blocked("sizePerThread = [1, 2]");
    assert_eq!(
        data(&format!("tensor<32x4xf32, {attribute}>"))["bases"],
        json!({
            "register": [[0, 1], [16, 0]],
            "lane": [[0, 2], [0, 0], [1, 0], [2, 0], [4, 0]],
            "warp": [[8, 0]],
            "block": [],
        })
    );
}

/// The owners of each element by Triton's attribute and by the instruction's own atom.
#[test]
fn matrix_layouts_agree_with_the_atoms() {
    let nvidia = "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [1, 1], instrShape = [16, 8]}>";
    let mfma = "#ttg.amd_mfma<{version = 3, warpsPerCTA = [1, 1], instrShape = [32, 32, 8], isTransposed = false}>";
    let wmma = "#ttg.amd_wmma<{version = 1, isTranspose = false, warpsPerCTA = [1, 1]}>";
    let dot =
        |parent, width| format!("#ttg.dot_op<{{opIdx = 0, parent = {parent}, kWidth = {width}}}>");
    for (shape, attribute, atom, field) in [
        ("16x8", nvidia.into(), "SM80_16x8x16_F32F16F16F32_TN", "C"),
        ("16x16", dot(nvidia, 2), "SM80_16x8x16_F32F16F16F32_TN", "A"),
        ("32x32", mfma.into(), "rocdl.MFMA(32, 32, 8, Float16)", "C"),
        ("32x8", dot(mfma, 4), "rocdl.MFMA(32, 32, 8, Float16)", "A"),
        ("16x16", wmma.into(), "rocdl.WMMA(16, 16, 16, Float16)", "C"),
    ] {
        let triton = layout(&format!("tensor<{shape}xf16, {attribute}>"))
            .to_cute()
            .unwrap()
            .compile()
            .unwrap();
        let source = format!("make_mma_atom({atom}).layout_{field}_tv");
        let row = tilescope_core::program::evaluate(&source, "gfx1100".parse().ok()).rows.remove(0);
        let Some(Value::Layout(tv)) = row.value() else { panic!("{source}: {:?}", row.error()) };
        let own = tv.compile().unwrap();
        assert!(
            own.size() == triton.size() && (0..own.size()).all(|i| own.at(i) == triton.at(i)),
            "{source}"
        );
    }
}

#[test]
fn a_shared_layout_is_the_inverse_of_its_cute_layout() {
    for attribute in [
        "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>",
        "#ttg.swizzled_shared<{vec = 2, perPhase = 4, maxPhase = 4, order = [0, 1]}>",
        "#ttg.nvmma_shared<{swizzlingByteWidth = 64, transposed = true, elementBitWidth = 16}>",
    ] {
        let shared =
            layout(&format!("!ttg.memdesc<3x64x64xf16, {attribute}, #ttg.shared_memory, mutable>"));
        let (Inputs::Shared { offset: bases }, cute) =
            (&shared.inputs, shared.to_cute().unwrap().compile().unwrap())
        else {
            panic!("{attribute}")
        };
        for offset in 0..4096 {
            let set = bases.iter().zip(0..).filter(|(_, bit)| offset >> bit & 1 == 1);
            assert_eq!(
                cute.at(set.fold(0, |index, (basis, _)| index ^ (basis[0] + 64 * basis[1]))),
                offset
            );
        }
    }
    let classic = "!ttg.memdesc<8x64xf16, #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>>";
    assert_eq!(layout(classic).to_cute().unwrap().to_string(), "S<3,3,3> o 0 o (8,64):(64,1)");
}

#[test]
fn bases_that_overlap_have_no_cute_layout() {
    assert!(
        layout(
            "tensor<4xf32, #ttg.linear<{register = [[1]], lane = [[3]], warp = [], block = []}>>"
        )
        .to_cute()
        .is_none()
    );
}

#[test]
fn an_attribute_alone_is_shown_over_its_own_tile() {
    let row = rows(&format!("#b = {}", blocked("sizePerThread = [1, 2]"))).remove(0);
    assert!(row.value().unwrap().to_string().starts_with("tensor<16x8xf16"));
}

#[test]
fn what_cannot_be_read_is_named() {
    let sound = blocked("sizePerThread = [1, 2]");
    for (source, cause) in [
        (
            "tensor<8x8xf32, #ttng.tensor_memory_encoding<blockM = 128>>".into(),
            "#ttng.tensor_memory_encoding is not supported",
        ),
        ("tensor<8x8xf32, #blocked7>".into(), "#blocked7 is not defined"),
        (format!("tensor<24x8xf32, {sound}>"), "a power of two, not 24"),
        (format!("tensor<8xf32, {sound}>"), "rank 1, but its layout has 2"),
        (format!("#b = {sound} junk\ntensor<8x8xf32, #b>"), "`junk`"),
        (format!("tensor<8x8xf32, {}>", blocked("sizePerThread = [1]")), "needs 2 entries"),
        (
            "tensor<4xf32, #ttg.linear<{register = [[2]], lane = [[2]]}>>".into(),
            "do not reach every element",
        ),
    ] {
        has_one_error(&source, cause);
    }
}

const NVMMA: &str =
    "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>";

#[test]
fn a_shape_is_integers() {
    let memdesc = |shaped: &str| format!("!ttg.memdesc<{shaped}, {NVMMA}, #smem>");
    for shaped in ["f16", "Mx64xf16", "64xNxf16"] {
        has_one_error(&memdesc(shaped), &format!("this type has `{shaped}`"));
    }
    assert_eq!(data(&memdesc("128×64×f16")), data(&memdesc("128x64xf16")));
    let tensor =
        |shaped: &str| data(&format!("tensor<{shaped}, {}>", blocked("sizePerThread = [1, 2]")));
    assert_eq!(tensor("16×8×f16"), tensor("16x8xf16"));
}

#[test]
fn a_view_has_the_layout_of_its_allocation() {
    let swizzled = "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>";
    for (attribute, view, whole) in [(swizzled, "64x16", "64x64"), (NVMMA, "128x32", "3x128x64")] {
        let window = format!("!ttg.memdesc<{view}xf16, {attribute}, #smem, mutable, {whole}>");
        assert_eq!(data(&window), data(&format!("!ttg.memdesc<{whole}xf16, {attribute}, #smem>")));
        assert!(rows(&window)[0].notes[0].contains("window"));
    }
    has_one_error(
        &format!("!ttg.memdesc<64x64xf16, {swizzled}, #smem, 64x16>"),
        "larger than its allocation",
    );
}

#[test]
fn an_array_of_barriers_has_one_for_each_stage() {
    let flat =
        "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #smem, mutable";
    for (shape, allocation) in [("3", ""), ("3x1", ""), ("1", ", 3"), ("1", ", 3x1")] {
        assert_eq!(
            data(&format!("!ttg.memdesc<{shape}xi64, {flat}{allocation}>"))["bases"]["offset"],
            json!([])
        );
    }
}

#[test]
fn a_linear_layout_drops_registers_outside_the_tensor_and_repeats_in_their_order() {
    let attribute = "#ttg.linear<{register = [[1, 0], [2, 0]], lane = [[0, 1], [4, 0]], warp = [], block = []}>";
    let bases = |shape: &str| data(&format!("tensor<{shape}xf32, {attribute}>"))["bases"].clone();
    assert_eq!(
        bases("2x2"),
        json!({"register": [[1, 0]], "lane": [[0, 1], [0, 0]], "warp": [], "block": []})
    );
    assert_eq!(bases("16x4")["register"], json!([[1, 0], [2, 0], [8, 0], [0, 2]]));
}

#[test]
fn a_matrix_layout_implies_its_target_in_a_script_as_in_a_dump() {
    for (attribute, target) in [
        ("amd_mfma<{version = 3}>", "gfx942"),
        ("amd_mfma<{version=4}>", "gfx950"),
        ("amd_wmma<{version = 1}>", "gfx1100"),
        ("nvidia_mma<{versionMajor = 2, versionMinor = 0}>", "sm80"),
    ] {
        for statement in ["", "n = 1"] {
            let source = format!("#mma = #ttg.{attribute}\n{statement}");
            assert_eq!(tilescope_core::program::evaluate(&source, None).target.name(), target);
        }
    }
}
