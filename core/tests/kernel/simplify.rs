//! The simplifier keeps values, bounds them truly, and finds the forms that kernels need.

use fastrand::Rng;
use tilescope_core::algebra::{BinOp, Int, Swizzle, layout};

fn random(rng: &mut Rng, depth: u32) -> Int {
    let constant =
        |rng: &mut Rng| Int::from([1, 2, 3, 4, 6, 7, 8, 12, 16, 24, 32, 56, 64][rng.usize(..13)]);
    if depth == 0 {
        return match rng.u8(..5) {
            0 => Int::index("a", 4),
            1 => Int::index("b", 24),
            2 => Int::stepped("c", 5, 8),
            3 => Int::symbol("d", 6, false),
            _ => constant(rng),
        };
    }
    use BinOp::{Add, And, Div, Max, Min, Mod, Mul, Shl, Shr, Sub, Xor};
    let op = [Add, Add, Add, Sub, Mul, Mul, Div, Div, Mod, Mod, Min, Max, And, Xor, Shl, Shr]
        [rng.usize(..16)];
    let left = random(rng, depth - 1);
    let right = match op {
        Mul | Div | Mod | And => constant(rng),
        Shl | Shr => rng.i64(0..4).into(),
        _ => {
            let depth = rng.u32(..depth);
            random(rng, depth)
        }
    };
    Int::binary(op, &left, &right).unwrap()
}

#[test]
fn simplifying_keeps_every_value() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..6000 {
        let depth = rng.u32(1..7);
        let int = random(&mut rng, depth);
        let (simple, range, alignment) = (int.simplified(), int.range(), int.alignment(48));
        for _ in 0..12 {
            let values = [rng.i64(0..4), rng.i64(0..24), 8 * rng.i64(0..5), 6 * rng.i64(-9..9)];
            let at = |int: &Int| {
                int.bind(&|symbol| Some(values["abcd".find(&*symbol.name)?].into()))
                    .unwrap()
                    .as_static()
                    .unwrap()
            };
            let (value, formula) = (at(&int), int.formula());
            assert_eq!(at(&simple), value, "{formula} became {} at {values:?}", simple.formula());
            assert!(
                range.is_none_or(|(low, high)| (low..=high).contains(&value)),
                "{formula} is {value}, outside {range:?}"
            );
            assert_eq!(value % alignment, 0, "{formula}");
        }
    }
}

#[test]
fn layouts_and_swizzles_come_apart_by_their_digits() {
    let (row, column, lane) =
        (Int::index("row", 64), Int::index("column", 8), Int::index("lane", 8));
    let sum = |terms: &[(&Int, i64)]| {
        terms
            .iter()
            .fold(Int::ZERO, |sum, (int, by)| sum.plus(&int.times(&(*by).into()).unwrap()).unwrap())
    };
    let offset = sum(&[(&row, 64), (&column, 8), (&lane, 1)]);
    let simple = |int: Int| int.simplified().formula();
    assert_eq!(
        simple(layout!(64, 64; 72, 1).at(&offset).unwrap()),
        "column * 576 + lane * 72 + row"
    );
    assert_eq!(simple(layout!(4, 8, 2; 1, 4, 32).at(&row).unwrap()), "row");
    assert_eq!(
        simple(Swizzle::new(3, 3, 3).unwrap().apply_int(&offset).unwrap()),
        "row * 64 + (column ^ (row % 8)) * 8 + lane"
    );
    assert_eq!(
        simple(sum(&[(&Int::stepped("k", 9, 16), 1), (&lane, 1)]).over(&8.into()).unwrap()),
        "k / 8"
    );
}
