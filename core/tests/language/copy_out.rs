//! Printing and then reading gives the same value, in every spelling.

use fastrand::Rng;
use tilescope_core::hardware::catalogue::{self, Filter};
use tilescope_core::ops::Value;
use tilescope_core::program::evaluate;
use tilescope_core::syntax::{Spelling, read_type, spell};

use crate::last_row;

fn value(source: &str) -> Value {
    last_row(source).value().unwrap().clone()
}

#[track_caller]
fn reads_back(value: &Value, spellings: &[Spelling]) {
    let printed = value.to_string();
    assert_eq!(read_type(&printed, "t").unwrap().to_string(), printed);
    for &spelling in spellings {
        let text = spell(value, spelling).unwrap();
        assert_eq!(self::value(&text).to_string(), printed, "{text}");
    }
}

fn int(random: &mut Rng, least: i64) -> String {
    match random.u8(..16) {
        0 => random.choice(["?", "?{i64}", "?{div=8}", "?{i64 div=3}"]).unwrap().into(),
        1..8 => (1 << random.u8(..8)).to_string(),
        _ => random.i64(least..40).to_string(),
    }
}

/// A shape and a stride that are nested alike.
fn nests(random: &mut Rng, depth: u8, basis: bool) -> (String, String) {
    if depth == 0 || random.u8(..3) == 0 {
        let axis = if basis { random.choice(["E0", "E1", "E2E0", "E2E1"]).unwrap() } else { "" };
        return (int(random, 1), int(random, if basis { 1 } else { -20 }) + axis);
    }
    let (shape, stride): (Vec<_>, Vec<_>) =
        (0..random.u8(1..4)).map(|_| nests(random, depth - 1, basis)).unzip();
    (format!("({})", shape.join(",")), format!("({})", stride.join(",")))
}

fn layout(random: &mut Rng, basis: bool) -> String {
    let (shape, stride) = nests(random, 3, basis);
    format!("{shape}:{stride}")
}

fn swizzle(random: &mut Rng) -> String {
    format!("S<{},{},{}>", random.u8(1..4), random.u8(..5), random.choice([-4, 3, 4, 5]).unwrap())
}

fn composed(random: &mut Rng) -> String {
    let inner = if random.bool() { swizzle(random) } else { layout(random, false) };
    let outer =
        if random.u8(..4) == 0 { format!("[{}]", composed(random)) } else { layout(random, false) };
    format!("{inner} o {} o {outer}", if random.bool() { "0".into() } else { int(random, 0) })
}

#[test]
fn layouts_and_swizzles_read_back() {
    let mut random = Rng::with_seed(4);
    let random = &mut random;
    for _ in 0..300 {
        for text in [
            format!("!fly.layout<{}>", layout(random, false)),
            format!("!fly.layout<{}>", layout(random, true)),
            format!("!fly.swizzle<{}>", swizzle(random)),
            format!("!fly.composed_layout<{}>", composed(random)),
            format!("!fly.int_tuple<{}>", nests(random, 3, false).1),
            format!("!fly.coord_tensor<({},4), {}>", int(random, 0), layout(random, true)),
        ] {
            let value = value(&text);
            assert_eq!(value.to_string(), text);
            reads_back(&value, &Spelling::ALL);
            reads_back(&value, &[Spelling::Notation]);
        }
        let tile =
            format!("[{}|*|[{}|{}]]", layout(random, false), int(random, 1), layout(random, false));
        reads_back(
            &value(&tile),
            &[Spelling::Notation, Spelling::Fly, Spelling::Cpp, Spelling::Mlir],
        );
        let memref = format!(
            "!fly.memref<bf16, shared, {}, align<64>, {}>",
            composed(random),
            swizzle(random)
        );
        reads_back(&value(&memref), &[Spelling::Notation, Spelling::Mlir]);
    }
}

#[test]
fn every_instruction_reads_back() {
    let mut faults = Vec::new();
    for entry in catalogue::search(&Filter::default()) {
        let on_target = |source: &str| {
            let row = evaluate(source, entry.targets.first().copied()).rows.pop().unwrap();
            row.value().cloned().ok_or_else(|| crate::shown(&row))
        };
        let value = on_target(&entry.source).unwrap();
        for spelling in Spelling::ALL {
            let text = spell(&value, spelling).unwrap();
            let read = on_target(&text).map(|read| read.to_string());
            // The DSL has one name for the instruction that CuTe C++ lists under both SM75 and SM80.
            let alike = |text: String| text.replace("SM75_16x8x8_F", "SM80_16x8x8_F");
            if read.clone().map(alike) != Ok(alike(value.to_string())) {
                faults.push(format!("{value}\n  as {text}\n  is {read:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{} do not:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn tilings_read_back() {
    let mut random = Rng::with_seed(5);
    let atoms = [
        ("SM80_16x8x16_F32F16F16F32_TN", "SM75_U32x2_LDSM_N"),
        ("SM70_8x8x4_F32F16F16F32_NT", "UniversalCopy16b()"),
        ("rocdl.MFMA(16, 16, 16, Float16)", "rocdl.BufferCopy64b()"),
        ("UniversalFMA(Float32)", "DefaultCopy"),
    ];
    for _ in 0..60 {
        let ((mma, copy), [m, n]) =
            (random.choice(atoms).unwrap(), [(); 2].map(|()| 2 << random.u8(..2)));
        let places =
            random.choice([format!("({m},{n},1)"), format!("({m},{n},1):({n},1,0)")]).unwrap();
        let permutation =
            random.choice(["", ", (64, None, 32)", ", ((16,4):(4,1), 64, None)"]).unwrap();
        let mma = format!("make_tiled_mma({mma}, {places}{permutation})");
        reads_back(&value(&mma), &Spelling::ALL);
        reads_back(
            &value(&format!("make_tiled_copy_A(make_copy_atom({copy}, Float16), {mma})")),
            &Spelling::ALL,
        );
        let vector =
            random.choice(["UniversalCopy128b()", "SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>"]).unwrap();
        reads_back(
            &value(&format!(
                "make_tiled_copy_tv(make_copy_atom({vector}, Float32), ({m},8):(8,1), (1,4):(4,1))"
            )),
            &Spelling::ALL,
        );
    }
}

#[test]
fn the_text_is_each_librarys_own() {
    let spelled =
        |source: &str| Spelling::ALL.map(|spelling| spell(&value(source), spelling).unwrap());
    assert_eq!(
        spelled("S<3,3,3> o 0 o (8,72):(72,1)"),
        [
            "fx.make_composed_layout(fx.static(fx.SwizzleType.get(3, 3, 3)), 0, fx.make_layout((8, 72), (72, 1)))",
            "cute.make_composed_layout(cute.make_swizzle(3, 3, 3), 0, cute.make_layout((8, 72), stride=(72, 1)))",
            "composition(Swizzle<3,3,3>{}, Layout<Shape<_8,Int<72>>, Stride<Int<72>,_1>>{})",
            "!fly.composed_layout<S<3,3,3> o 0 o (8,72):(72,1)>",
        ]
    );
    assert_eq!(
        spelled("M = ?\n(M,4):(1,M)")[2],
        "auto n1 = ?;  // known at run time\nmake_layout(make_shape(n1, _4{}), make_stride(_1{}, n1))"
    );
    assert!(
        spelled("make_mma_atom(SM80_16x8x8_F32F16F16F32_TN)")[0]
            .starts_with("# FlyDSL Python has no name for mma.")
    );
    // A swizzle on the pointer's bytes becomes one on the layout's elements.
    assert_eq!(
        spelled("Sw<3,4,3>_smem_ptr[16b](0x0) o _64:_1")[2],
        "composition(Swizzle<3,3,3>{}, Layout<_64, _1>{})"
    );
}
