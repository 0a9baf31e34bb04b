//! What cannot be a kernel gets an error that names the cause.

use crate::sources::{F16, F32, gemm, tiled_copy, transpose, try_plan};

#[test]
fn each_refusal_names_its_cause() {
    let copy = |from: &str, to: &str| format!("copy_kernel(gmem({from}), gmem({to}))");
    let square = |keywords: &str| transpose("Float32", [64, 64], keywords);
    let bare = |tv: &str, tile: &str| {
        square(&format!(
            "load=make_tiled_copy(make_copy_atom(UniversalCopy32b(), Float32), {tv}, {tile})"
        ))
    };
    let small = |keywords: &str| gemm(F32, [64, 64, 64], keywords);
    let rows = tiled_copy(32, "Float32", "(8,8):(8,1)", "(1,1):(1,1)");
    let matrices = |types, keywords: &str| {
        gemm(
            types,
            [32, 32, 32],
            &format!("mma=make_tiled_mma(CooperativeMatrix(16, Float16), (2,2,1)), {keywords}"),
        )
    };
    let ldmatrix = format!(
        "m = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (1,1,1))\n{}",
        gemm(
            F16,
            [32, 32, 32],
            "mma=m, smem_a=smem(Float16, (16,16):(1,16)), read_a=make_tiled_copy_A(make_copy_atom(SM75_U32x4_LDSM_N, Float16), m)"
        )
    );
    let cases = [
        (ldmatrix, "read_a: ldmatrix.x4 moves 16 bytes a lane, but"),
        (
            square(
                "store=make_tiled_copy_tv(make_copy_atom(UniversalAtomicAdd(Float32), Float32), (8,8):(8,1), (1,1):(1,1))",
            ),
            "store: UniversalAtomicAdd",
        ),
        (matrices(F32, ""), "takes f16, but a holds f32"),
        (matrices(F16, "stages=0"), "stages cannot be 0"),
        (
            matrices(F16, "smem_a=smem(Float16, S<2,3,3> o 0 o (32,32):(32,1))"),
            "scatters its 16x16 elements in smem_a",
        ),
        (
            matrices(F16, "smem_b=smem(Float16, (32,32):(36,1))"),
            "in smem_b its strides are 36 and 1",
        ),
        (copy("Float32, (4,8)", "Float32, (8,4)"), "src is 4x8 but dst is 8x4"),
        (copy("Float32, 8:1", "Float16, 8:1"), "dst holds f16 but src holds f32"),
        (copy("Float64, 8:1", "Float64, 8:1"), "8, 16 or 32 bits"),
        (
            copy("Float32, (4,8)", "Float32, (4,8):(1,3)"),
            "dst(3,0) and dst(0,1) are both at offset 3",
        ),
        (copy("Float32, ?:1", "Float32, 8:1"), "run-time value"),
        (copy("Float32, (65536,65536)", "Float32, (65536,65536)"), "4294967296 elements"),
        (copy("Float32, 8:1000000000", "Float32, 8:1"), "spans 7000000001 elements"),
        ("copy_kernel(8:1, 8:1)".into(), "src must be a tensor in global memory"),
        (square("through=gmem(Float32, (32,32))"), "through must be a tensor in shared memory"),
        (square("through=smem(Float32, (32,32):(31,1))"), "both at offset"),
        (square("through=smem(Float32, (512,512))"), "1048576 bytes of workgroup memory"),
        (
            square(&format!("load={rows}, through=smem(Float32, (12,8))")),
            "load: its 8x8 tile does not divide the workgroup's 12x8 tile",
        ),
        (
            square(&format!("load={}", tiled_copy(32, "Float16", "(8,8):(8,1)", "(1,2):(1,1)"))),
            "moves 16-bit values",
        ),
        (
            square(&format!("load={}", tiled_copy(32, "Float32", "(64,32):(1,64)", "(1,1):(1,1)"))),
            "at most 1024 threads",
        ),
        (bare("(8,2):(1,16)", "(8,4)"), "no thread holds element (0,1) of its 8x4 tile"),
        (bare("(4,3):(2,1)", "(9,)"), "threads 0 and 1 would both write element (2)"),
        (bare("(8,4):(1,8)", "(8,3)"), "values outside its 8x3 tile"),
        (
            "gemm_kernel(gmem(Float32, (8,4)), gmem(Float32, (4,8)), gmem(Float32, (8,8)))".into(),
            "their K must agree",
        ),
        (gemm(["Int32", "Float32"], [8, 8, 8], ""), "cannot mix floats and integers"),
        (small("stages=9"), "stages must be from 0 to 8"),
        (small("tile=(64,64)"), "tile must be (M, N, K)"),
        (small("tile=(0,64,8)"), "unlike 0x8"),
        (
            small("tile=(64,64,8), smem_a=smem(Float32, (64,16))"),
            "smem_a is 64x16, but must be the tile's 64x8",
        ),
        (small("stages=0, smem_a=smem(Float32, (64,16))"), "stages=0 uses no shared memory"),
        (
            small("mma=make_tiled_mma(UniversalFMA(Float32), (1,1,1)), tile=(64,64,8)"),
            "4096 values",
        ),
        (small(&format!("read_a={rows}")), "does not put it there"),
        (
            gemm(
                F16,
                [64, 64, 64],
                "mma=make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1)), tile=(48,32,16)",
            ),
            "32x16 tile does not divide",
        ),
    ];
    let misses: Vec<String> = (cases.iter())
        .filter_map(|(source, cause)| match try_plan(source) {
            Err(error) if error.contains(cause) => None,
            other => Some(format!(
                "{source}\n  wanted {cause}\n  got {:?}",
                other.map(|plan| plan.to_string())
            )),
        })
        .collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
