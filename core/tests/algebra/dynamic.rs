//! A dynamic result, with values put back in, obeys the law that the static one does.

use fastrand::Rng;
use tilescope_core::algebra::*;
use tilescope_core::diagnostic::Result;

use crate::random::*;

/// Turns ints into symbols that are named after their values.
fn forget(rng: &mut Rng, int: &Int) -> Int {
    let value = int.as_static().unwrap();
    let divisor = gcd(value, pick(rng, &[1, 2, 4]));
    if value > 0 && rng.bool() {
        Int::symbol(value.to_string(), divisor, rng.bool())
    } else {
        int.clone()
    }
}

fn recall(symbol: &Symbol) -> Option<Int> {
    Some(Int::Static(symbol.name.parse().unwrap()))
}

/// Powers of two with a gap after every leaf, so that the conditions that are assumed do hold.
fn gapped(rng: &mut Rng) -> Layout {
    let mut stride = 1;
    Layout::flat((0..rng.usize(2..4)).map(|_| {
        let dim = Dim::new(pick(rng, &[2, 4, 8]), stride);
        stride *= 16;
        dim
    }))
}

fn check(rng: &mut Rng, exact: &Layout, strides: bool, op: impl Fn(&Layout) -> Result<Layout>) {
    let vague = exact.map(|dim| {
        let stride = if strides { forget(rng, &dim.stride) } else { dim.stride.clone() };
        Dim::new(forget(rng, &dim.extent), stride)
    });
    let result = op(&vague).unwrap();
    let bound = result.bind(&recall).unwrap();
    assert_eq!(table(&bound), table(&op(exact).unwrap()), "{vague} gives {result}");
    for (claimed, real) in result.leaves().zip(dims(&bound)) {
        assert_eq!(real.0 % claimed.extent.divisibility(), 0, "{result} is {bound}");
        assert_eq!(real.1 % claimed.stride.divisibility().max(1), 0, "{result} is {bound}");
    }
}

#[test]
fn dynamic_results_equal_the_static_ones_at_sampled_values() {
    seeded(500, |rng| {
        let a = gapped(rng);
        let tiler = layout!(pick(rng, &[2, 4]); 1);
        let strided = layout!(pick(rng, &[2, 4]); pick(rng, &[1, 2, 8]));
        let tile = Tile::from_shape(&tuple!(2, 2)).unwrap();
        check(rng, &a, true, |a| Ok(coalesce(a)));
        check(rng, &a, true, |a| composition(a, &strided));
        check(rng, &strided, true, |b| composition(&a, b));
        check(rng, &a, true, |a| logical_divide(a, &tiler));
        check(rng, &a, true, |a| zipped_divide(a, &tile));
        check(rng, &a, false, |a| complement(a, Some(&4096.into())));
        check(rng, &a, false, left_inverse);
        check(rng, &a, true, |pattern| blocked_product(&tiler, pattern));
    });
}

#[test]
fn a_dynamic_offset_leads_back_to_its_coordinate_in_a_padded_layout() {
    let padded = layout!(4, 8; 1, 5);
    let coord = padded.idx2crd(&Int::symbol("7", 1, false)).unwrap();
    assert_eq!(coord.bind(&recall).unwrap(), tuple!(2, 1));
}

#[test]
fn an_expression_cannot_grow_without_limit() {
    let doubled = (0..64).try_fold(Int::symbol("n", 1, false), |n, _| n.plus(&n));
    assert!(doubled.unwrap_err().message.contains("grown past the limit"));
}
