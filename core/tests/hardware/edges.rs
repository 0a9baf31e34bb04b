//! Ragged edges, views, and accesses that a bank rule was not made for.

use tilescope_core::hardware::Target;

use crate::{notes, refuses, row_on, shown};

const ROWS: &str =
    "make_tiled_copy_tv(make_copy_atom(UniversalCopy128b(), Float16), (8,1):(1,0), (1,8):(0,1))";

#[test]
fn padding_is_found_for_rows_that_end_inside_a_vector() {
    for pitch in [60, 64] {
        let found = shown(&format!("find_swizzle(smem(Float16, (8,60):({pitch},1)), load={ROWS})"));
        assert!(found.contains("(8,60):(72,1)"), "{found}");
    }
}

#[test]
fn a_free_vector_ends_at_the_edge() {
    assert_eq!(
        shown("coalescing(gmem(Float32, (4,1):(8,1)), load=((4,4):(1,4), (4,4)))"),
        "Not coalesced: an instruction touches 4 sectors where 1 would do; the widest legal vector is 4 bytes, \
         because T0's value (0,1) is past the edge"
    );
    assert!(
        shown("banks(smem(Float32, (32,1):(4,1)), load=((32,4):(1,32), (32,4)))")
            .starts_with("4-way")
    );
}

#[test]
fn a_view_gets_the_swizzle_of_its_whole_buffer() {
    let source = format!(
        "t = smem(Float16, (8,128):(128,1))\nfind_swizzle(local_tile(t, (8,64), (0,1)), load={ROWS})"
    );
    assert!(shown(&source).contains("S<3,3,4> o 64 o (8,64):(128,1)"), "{}", shown(&source));
    assert!(notes(&source).contains("at no cost in memory"));
}

#[test]
fn a_negative_stride_keeps_its_place_in_the_order() {
    assert!(
        notes(&format!("banks(smem(Float16, (8,64):(-64,1)), load={ROWS})"))
            .contains("Conflict-free: S<3,3,3>")
    );
}

#[test]
fn only_lanes_in_one_column_are_called_rows() {
    let write =
        "make_tiled_copy_tv(make_copy_atom(UniversalCopy32b(), Float32), (4,8):(8,1), (1,1):(1,1))";
    assert!(
        shown(&format!("banks(smem(Float32, (128,8):(1,129)), store={write})"))
            .contains("these 4 addresses")
    );
}

#[test]
fn a_rule_that_was_not_made_for_the_access_is_assumed() {
    let wave64 = "load=(make_tiled_mma(amd_mma(\"v_wmma_f32_16x16x16_f16\", wave=64), (1,1,1)), MmaOperand.A)";
    let transposing = "load=make_tiled_copy_tv(make_copy_atom(rocdl.cdna4.LDSReadTrans16_64b(), Float16), (16,4):(1,16), (1,4):(1,1))";
    for (source, target) in [
        ("wavefronts(32:16, op=\"ldmatrix\")".to_owned(), Target::Gfx942),
        (format!("banks(smem(Float16, (16,16):(16,1)), {wave64})"), Target::Gfx1100),
        (format!("banks(smem(Float16, (16,16):(1,16)), {transposing})"), Target::Gfx950),
        ("wavefronts(64:16, bytes=12)".to_owned(), Target::Gfx950),
    ] {
        let row = row_on(&source, Some(target));
        assert!(
            row.notes.concat().contains(" is assumed"),
            "{source}: {:?} {:?}",
            row.notes,
            row.error()
        );
    }
}

#[test]
fn cp_async_goes_one_way() {
    let copy = "make_tiled_copy_tv(make_copy_atom(SM80_CP_ASYNC_CACHEALWAYS<uint128_t>{}, Float16), (8,1):(1,0), (1,8):(0,1))";
    refuses(
        &format!("c = {copy}\nbanks(smem(Float16, (8,64):(64,1)), load=c)"),
        "is no load of shared memory",
    );
    refuses(
        &format!("c = {copy}\ncoalescing(gmem(Float16, (8,64):(64,1)), store=c)"),
        "is no store of global memory",
    );
}

#[test]
fn a_staged_transpose_gets_the_textbook_fix() {
    let kernel = "copy_kernel(gmem(Float32, (64,64):(64,1)), gmem(Float32, (64,64):(1,64)), through=smem(Float32, (32,32):(32,1)))";
    assert!(notes(&format!("banks({kernel})")).contains("Conflict-free: S<5,0,5>"));
}
