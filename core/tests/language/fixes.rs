use crate::{last_row, rows};

/// `source` after the first fix of its first error.
fn mended(source: &str) -> String {
    let rows = rows(source);
    rows.iter().find_map(|row| row.error()).unwrap().fixes[0].apply(source).unwrap()
}

#[test]
fn an_unknown_name_is_defined_in_the_statements_language() {
    for (source, expected) in [
        ("  a = make_layout(M)", "  M = 128\n  a = make_layout(M)"),
        ("auto t = threadIdx.x;", "threadIdx.x = 0;\nauto t = threadIdx.x;"),
        ("auto n = tid % 32;", "auto tid = 0;\nauto n = tid % 32;"),
        ("int n = Traits::kBlock;", "auto kBlock = 128;\nint n = Traits::kBlock;"),
        ("t = fx.thread_idx.x", "fx.thread_idx.x = 0\nt = fx.thread_idx.x"),
        ("t, _, _ = cute.arch.thread_idx()", "t, _, _ = (0, 0, 0)"),
        ("mA.shape", "mA = gmem(Float16, (256,256):(256,1))\nmA.shape"),
        ("fx.coalesec(4:1)", "fx.coalesce(4:1)"),
        ("7 / 2", "7 // 2"),
    ] {
        assert_eq!(mended(source), expected);
        last_row(expected);
    }
}

#[test]
fn apply_rewrites_the_definition_in_its_own_spelling() {
    let read = "read = make_tiled_copy_A(make_copy_atom(SM75_U32x4_LDSM_N, Float16), make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN))";
    for (tile, expected) in [
        ("t = smem(Float16, (64,64):(64,1))", "t = smem(Float16, S<3,3,3> o 0 o (64,64):(64,1))"),
        (
            "t = smem(Float16, S<1,3,3> o 0 o (64,64):(64,1))",
            "t = smem(Float16, S<3,3,3> o 0 o (64,64):(64,1))",
        ),
        (
            "a = (64,64):(64,1)\ns = smem(Float16, a)\nt = s",
            "a = (64,64):(64,1)\ns = smem(Float16, S<3,3,3> o 0 o a)\nt = s",
        ),
        (
            "t = cute.make_tensor(smem_a, cute.make_layout((64, 64), stride=(64, 1)))",
            "t = cute.make_tensor(smem_a, cute.make_composed_layout(cute.make_swizzle(3, 3, 3), 0, cute.make_layout((64, 64), stride=(64, 1))))",
        ),
        (
            "t = fx.make_view(fx.get_dyn_shared(fx.Float16), fx.make_layout((64, 64), (64, 1)))",
            "t = fx.make_view(fx.get_dyn_shared(fx.Float16), fx.make_composed_layout(fx.static(fx.SwizzleType.get(3, 3, 3)), fx.make_layout((64, 64), (64, 1))))",
        ),
        (
            "Tensor t = make_tensor(make_smem_ptr(p), Layout<Shape<_64,_64>, LayoutRight>{});",
            "Tensor t = make_tensor(make_smem_ptr(p), composition(Swizzle<3,3,3>{}, Layout<Shape<_64,_64>, LayoutRight>{}));",
        ),
        (
            "t = !fly.memref<f16, shared, (64,64):(64,1), align<128>>",
            "t = !fly.memref<f16, shared, S<3,3,3> o 0 o (64,64):(64,1), align<128>>",
        ),
        (
            "t = smem_ptr[16b](0x0) o (_64,_64):(_64,_1)",
            "t = smem(Float16, S<3,3,3> o 0 o (64,64):(64,1), align=256)",
        ),
    ] {
        let program = |tile: &str| format!("{read}\n{tile}\nbanks(t, load=read)");
        let source = program(tile);
        assert_eq!(last_row(&source).fixes[0].apply(&source).unwrap(), program(expected));
        let after = last_row(&program(expected));
        assert!(after.json().contains("\"ways\":1") && after.fixes.is_empty(), "{expected}");
    }
}
