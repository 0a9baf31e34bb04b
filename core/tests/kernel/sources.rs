//! Sources of kernels, written and random. The GPU's tests run the same ones.

use fastrand::Rng;
use tilescope_core::kernel::Plan;
use tilescope_core::program::evaluate;

/// The plan of the last statement, or its error.
pub fn try_plan(source: &str) -> Result<Plan, String> {
    let evaluation = evaluate(source, None);
    match evaluation.rows.iter().find_map(|row| row.error()) {
        Some(error) => Err(error.to_string()),
        None => Ok(evaluation.kernels().last().expect("a kernel").plan.clone()),
    }
}

pub fn plan(source: &str) -> Plan {
    try_plan(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

pub fn gemm(types: [&str; 2], [m, n, k]: [i64; 3], keywords: &str) -> String {
    let [input, output] = types;
    format!(
        "gemm_kernel(gmem({input}, ({m},{k}):({k},1)), gmem({input}, ({n},{k}):({k},1)), \
         gmem({output}, ({m},{n}):({n},1)), {keywords})"
    )
}

pub fn transpose(element: &str, [m, n]: [i64; 2], keywords: &str) -> String {
    format!(
        "copy_kernel(gmem({element}, ({m},{n}):({n},1)), gmem({element}, ({m},{n}):(1,{m})), {keywords})"
    )
}

pub fn tiled_copy(bits: i64, element: &str, threads: &str, values: &str) -> String {
    format!(
        "make_tiled_copy_tv(make_copy_atom(UniversalCopy{bits}b(), {element}), {threads}, {values})"
    )
}

pub const F32: [&str; 2] = ["Float32", "Float32"];
pub const F16: [&str; 2] = ["Float16", "Float32"];

/// One kernel for each way of lowering.
pub fn written() -> Vec<String> {
    let mma = |atom: &str, rest: &str| format!("mma=make_tiled_mma({atom}, {rest})");
    let sm80 = "SM80_16x8x16_F32F16F16F32_TN";
    let halves = tiled_copy(128, "Float16", "(16,8):(8,1)", "(1,8):(1,1)");
    let ldmatrix = format!(
        "mma = make_tiled_mma({sm80}, (2,2,1), (32,32,16))\natom = make_copy_atom(SM75_U32x4_LDSM_N, Float16)\n\
         tile = smem(Float16, S<3,3,3> o 0 o (32,64,2):(64,1,2048))\n"
    );
    vec![
        transpose("Float32", [64, 96], ""),
        transpose("Float32", [37, 53], ""),
        transpose("Float16", [33, 47], ""),
        transpose("Int8", [64, 48], ""),
        transpose("Float32", [64, 64], "through=smem(Float32, S<5,0,5> o 0 o (32,32):(32,1))"),
        transpose("Float16", [32, 128], &format!("load={halves}, through=smem(Float16, S<3,3,3> o 0 o (32,64):(64,1))")),
        transpose("Float32", [24, 40], &format!(
            "load={}, store={}",
            tiled_copy(128, "Float32", "(3,5):(5,1)", "(1,4):(1,1)"),
            tiled_copy(64, "Float32", "(6,2):(1,6)", "(2,1):(1,1)")
        )),
        transpose("Float32", [16, 8], "load=make_tiled_copy(make_copy_atom(UniversalCopy32b(), Float32), ((8,2),4):((1,0),8), (8,4))"),
        "copy_kernel(gmem(Float32, 100:-1), gmem(Float32, 100:3))".into(),
        "copy_kernel(gmem(Int32, (12,40):(0,1)), gmem(Int32, ((3,4),(8,5)):((8,200),(1,32))))".into(),
        "copy_kernel(gmem(Float32, (64,64):(64,1))[None, 3], gmem(Float32, (64,64):(1,64))[None, 5])".into(),
        "copy_kernel(gmem(BFloat16, S<2,3,3> o 0 o (24,32):(32,1)), gmem(BFloat16, (24,32):(40,1)))".into(),
        gemm(F32, [70, 66, 40], ""),
        gemm(F32, [1, 1, 1], ""),
        gemm(F32, [33, 20, 19], "stages=0"),
        gemm(F32, [16, 16, 100], "tile=(16,16,8), stages=3"),
        gemm(F32, [16, 16, 16], "tile=(16,16,8), stages=4"),
        gemm(F32, [20, 12, 24], &(mma("UniversalFMA(Float32)", "(4,2,3)") + ", tile=(8,4,6), stages=1")),
        gemm(["Float16", "Float16"], [19, 21, 32], ""),
        gemm(["BFloat16", "BFloat16"], [16, 24, 40], ""),
        gemm(["Int8", "Int32"], [16, 24, 48], ""),
        gemm(F16, [40, 24, 40], &mma(sm80, "(2,2,1)")),
        gemm(F16, [16, 16, 64], &(mma(sm80, "(1,1,2)") + ", stages=0")),
        ldmatrix + &gemm(F16, [32, 32, 128], &format!(
            "mma=mma, load_a={halves}, smem_a=tile, smem_b=tile, \
             read_a=make_tiled_copy_A(atom, mma), read_b=make_tiled_copy_B(atom, mma)"
        )),
        gemm(F16, [32, 20, 32], &mma("rocdl.MFMA(16, 16, 16, Float16)", "(2,1,1)")),
        gemm(F32, [32, 32, 8], &mma("rocdl.MFMA(32, 32, 2, Float32)", "(1,1,1)")),
        gemm(F16, [16, 32, 32], &mma("rocdl.WMMA(16, 16, 16, Float16)", "(1,2,1)")),
        gemm(F16, [16, 8, 8], &mma("SM70_8x8x4_F32F16F16F32_TN", "(2,1,1)")),
        gemm(F16, [64, 16, 32], &mma("SM90_64x16x16_F32F16F16_SS", "(1,1,1)")),
        gemm(["Int8", "Int32"], [16, 8, 64], &mma("SM80_16x8x32_S32S8S8S32_TN", "(1,1,1)")),
    ]
}

/// GEMMs on cooperative matrices of one side and type, in both orders and with ragged edges.
pub fn cooperative(side: i64, element: &str, lanes: i64) -> Vec<String> {
    let mma = |grid| {
        format!("mma=make_tiled_mma(CooperativeMatrix({side}, {element}, lanes={lanes}), {grid})")
    };
    vec![
        gemm([element, "Float32"], [64, 64, 96], &mma("(2,2,1)")),
        gemm([element, "Float16"], [37, 50, 41], &(mma("(1,2,1)") + ", stages=1")),
        gemm([element, "Float32"], [16, 32, 64], &(mma("(1,1,2)") + ", tile=(16,32,32), stages=3")),
        format!(
            "gemm_kernel(gmem({element}, (48,40)), gmem({element}, (24,40)), gmem(Float32, (48,24)), {})",
            mma("(2,1,1)")
        ),
    ]
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn tuple(numbers: &[i64]) -> String {
    format!("({})", numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
}

/// The modes in a random order, with random padding between them.
fn layout(rng: &mut Rng, shape: &[i64], paddings: &[i64]) -> String {
    let (mut order, mut strides, mut stride): (Vec<usize>, _, _) =
        ((0..shape.len()).collect(), shape.to_vec(), 1);
    rng.shuffle(&mut order);
    for mode in order {
        strides[mode] = stride;
        stride = stride * shape[mode] + pick(rng, paddings);
    }
    format!("{}:{}", tuple(shape), tuple(&strides))
}

fn global(rng: &mut Rng, element: &str, shape: &[i64]) -> String {
    format!("gmem({element}, {})", layout(rng, shape, &[0, 0, 0, 0, 1, 2, 8]))
}

fn shared(rng: &mut Rng, element: &str, shape: &[i64]) -> String {
    let (bits, base) = (rng.i64(1..4), rng.i64(0..4));
    let swizzle = if rng.bool() {
        format!("S<{bits},{base},{}> o 0 o ", bits + rng.i64(0..3))
    } else {
        String::new()
    };
    format!("smem({element}, {swizzle}{})", layout(rng, shape, &[0, 0, 1, 4]))
}

fn divisor(rng: &mut Rng, of: i64, most: i64) -> i64 {
    let divisors: Vec<i64> = (1..=most).filter(|part| of % part == 0).collect();
    pick(rng, &divisors)
}

/// A tiled copy whose tile divides `tile`.
fn copy_within(rng: &mut Rng, (element, bits): (&str, i64), tile: &[i64]) -> String {
    let values: Vec<i64> = tile.iter().map(|&extent| divisor(rng, extent, 8)).collect();
    let threads: Vec<i64> =
        tile.iter().zip(&values).map(|(extent, values)| divisor(rng, extent / values, 6)).collect();
    let lanes = 1 << values.iter().product::<i64>().trailing_zeros();
    tiled_copy(
        (lanes * bits).min(128),
        element,
        &layout(rng, &threads, &[0]),
        &layout(rng, &values, &[0]),
    )
}

fn keywords(rng: &mut Rng, all: Vec<String>) -> String {
    all.into_iter().filter(|_| rng.bool()).collect::<Vec<_>>().join(", ")
}

pub fn random_copy(rng: &mut Rng) -> String {
    let element = pick(
        rng,
        &[
            ("Float32", 32),
            ("Float32", 32),
            ("Int32", 32),
            ("Float16", 16),
            ("Float16", 16),
            ("Uint8", 8),
        ],
    );
    let rank = rng.usize(1..5);
    let shape: Vec<i64> = (0..rank)
        .map(|_| pick(rng, &[1, 3, 4, 8, 12, 16, 17, 32, 40][..if rank > 2 { 5 } else { 9 }]))
        .collect();
    let tile: Vec<i64> = (0..rank.min(3))
        .map(|_| pick(rng, &[1, 4, 6, 8, 16][..if rank > 2 { 4 } else { 5 }]))
        .collect();
    let all = vec![
        format!("load={}", copy_within(rng, element, &tile)),
        format!("store={}", copy_within(rng, element, &tile)),
        format!("through={}", shared(rng, element.0, &tile)),
    ];
    format!(
        "copy_kernel({}, {}, {})",
        global(rng, element.0, &shape),
        global(rng, element.0, &shape),
        keywords(rng, all)
    )
}

pub fn random_gemm(rng: &mut Rng) -> String {
    let types = [
        ("Float32", 32, "Float32"),
        ("Float32", 32, "Float32"),
        ("Float16", 16, "Float16"),
        ("Float16", 16, "Float32"),
        ("Int32", 32, "Int32"),
        ("Uint32", 32, "Uint32"),
    ];
    let (input, bits, output) = pick(rng, &types);
    let [m, n, k] = [(); 3].map(|()| pick(rng, &[1, 5, 8, 12, 16, 18, 24, 33]));
    let tile = [(); 3].map(|()| pick(rng, &[4, 6, 8, 12, 16]));
    let threads = [divisor(rng, tile[0], 8), divisor(rng, tile[1], 8), pick(rng, &[1, 1, 1, 2])];
    let stages = rng.i64(0..4);
    let mut all =
        vec![format!("mma=make_tiled_mma(UniversalFMA({input}), {})", layout(rng, &threads, &[0]))];
    for (name, rows) in [("a", tile[0]), ("b", tile[1])].into_iter().filter(|_| stages > 0) {
        all.push(format!("load_{name}={}", copy_within(rng, (input, bits), &[rows, tile[2]])));
        all.push(format!("smem_{name}={}", shared(rng, input, &[rows, tile[2]])));
    }
    let (a, b, c) =
        (global(rng, input, &[m, k]), global(rng, input, &[n, k]), global(rng, output, &[m, n]));
    format!(
        "gemm_kernel({a}, {b}, {c}, tile={}, stages={stages}, {})",
        tuple(&tile),
        keywords(rng, all)
    )
}

/// `count` random kernels; `KERNEL_SEED` chooses others.
pub fn random(count: usize) -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(
        std::env::var("KERNEL_SEED").map_or(1, |seed| seed.parse().expect("a number")),
    );
    (0..count).map(move |i| if i % 2 == 0 { random_copy(&mut rng) } else { random_gemm(&mut rng) })
}
