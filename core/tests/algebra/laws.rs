//! Each operation on random static layouts: an answer obeys the law, and a refusal is deserved.

use tilescope_core::algebra::*;

use crate::random::*;

#[test]
fn coalescing_keeps_the_function_and_leaves_nothing_to_merge() {
    seeded(2000, |rng| {
        let layout = layout(rng, 5);
        let result = coalesce(&layout);
        assert_eq!(table(&result), table(&layout), "{layout}");
        assert!(dims(&result).windows(2).all(|w| w[0].0 * w[0].1 != w[1].1), "{result}");
    });
}

#[test]
fn a_composition_is_found_exactly_when_a_layout_equals_it() {
    let mut outcomes = [0; 2];
    seeded(8000, |rng| {
        let (a, b) = (layout(rng, 4), layout(rng, 3));
        let wanted: Vec<_> = table(&b).into_iter().map(|index| at(&a, index)).collect();
        let along = |&(n, step): &(i64, i64)| (0..n).map(|i| at(&a, i * step)).collect::<Vec<_>>();
        let leaves: Vec<_> = dims(&b).iter().map(along).collect();
        let sums = leaves.iter().fold(vec![0], |sums: Vec<i64>, leaf| {
            leaf.iter().flat_map(|high| sums.iter().map(move |low| low + high)).collect()
        });
        let exists = sums == wanted && leaves.iter().all(|leaf| is_layout(leaf));
        match composition(&a, &b) {
            Ok(result) => assert_eq!(table(&result), wanted, "{a} o {b} = {result}"),
            Err(error) => assert!(!exists, "{a} o {b}: {error}"),
        }
        outcomes[usize::from(exists)] += 1;
    });
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}

/// Whether copies of `image`, each put at the first free offset, cover `0..bound` without overlap
/// and can go on until they end flush.
fn paves(image: &[i64], bound: i64) -> bool {
    let mut covered = std::collections::BTreeSet::new();
    for start in 0.. {
        if start >= bound && start == covered.len() as i64 {
            return true;
        }
        if !covered.contains(&start) && !image.iter().all(|offset| covered.insert(start + offset)) {
            return false;
        }
    }
    unreachable!()
}

#[test]
fn a_complement_paves_exactly_when_paving_is_possible() {
    seeded(3000, |rng| {
        let layout = layout(rng, 4);
        let image = table(&layout.filter_zeros());
        let bound = image.iter().max().unwrap() + rng.i64(1..100);
        let Ok(rest) = complement(&layout, Some(&bound.into())) else {
            return assert!(!paves(&image, bound), "{layout} within {bound}");
        };
        let starts = table(&rest);
        let all = sorted(starts.iter().flat_map(|s| image.iter().map(move |o| s + o)).collect());
        assert!(starts.is_sorted() && all.len() as i64 >= bound, "{layout}: {rest}");
        assert!(all.iter().copied().eq(0..all.len() as i64), "{layout}: {rest}");
    });
}

#[test]
fn inverses_undo_the_layout() {
    let mut inverted = 0;
    seeded(3000, |rng| {
        let layout = layout(rng, 4);
        let right = right_inverse(&layout).unwrap();
        assert!(table(&right).iter().map(|&i| at(&layout, i)).eq(0..size(&right)), "{layout}");
        if sorted(table(&layout)).into_iter().eq(0..size(&layout)) {
            assert_eq!(size(&right), size(&layout), "{layout}");
        }
        if let Ok(left) = left_inverse(&layout) {
            let offsets = table(&layout);
            let first = |offset| offsets.iter().position(|&other| other == offset).unwrap() as i64;
            assert!(offsets.iter().all(|&offset| at(&left, offset) == first(offset)), "{layout}");
            inverted += 1;
        }
    });
    assert!(inverted > 2000, "{inverted}");
}

#[test]
fn divides_regroup_the_same_elements() {
    let mut divided = 0;
    seeded(4000, |rng| {
        let whole = Layout::list([layout(rng, 2), layout(rng, 2)]);
        let tile = Tile::list([layout(rng, 2).filter().into(), layout(rng, 1).filter().into()]);
        let Ok(logical) = logical_divide(&whole, &tile) else { return };
        for ((mode, tiler), result) in whole.modes().zip(tile.leaves()).zip(logical.modes()) {
            let first_tile = table(&tiler.to_layout().unwrap()).into_iter().map(|i| at(&mode, i));
            assert!(first_tile.eq(table(&result.mode(0).unwrap())), "{whole} / {tile}");
            let reached = distinct(table(&result));
            assert!(table(&mode).iter().all(|offset| reached.contains(offset)), "{whole} / {tile}");
        }
        let parts = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|path| logical.get(path).unwrap());
        let flat = Layout::list(parts);
        assert_eq!(flat_divide(&whole, &tile).unwrap(), flat);
        assert_eq!(tiled_divide(&whole, &tile).unwrap(), flat.group(0..2).unwrap());
        let zipped = flat.group(2..4).unwrap().group(0..2).unwrap();
        assert_eq!(zipped_divide(&whole, &tile).unwrap(), zipped);
        divided += 1;
    });
    assert!(divided > 1000, "{divided}");
}

#[test]
fn products_place_disjoint_copies_in_the_tilers_order() {
    let mut multiplied = 0;
    seeded(3000, |rng| {
        let (block, pattern) = (layout(rng, 3), layout(rng, 2));
        let Ok(product) = logical_product(&block, &pattern) else { return };
        assert_eq!(table(&product.mode(0).unwrap()), table(&block));
        let (starts, places) = (table(&product.mode(1).unwrap()), table(&pattern));
        for (i, j) in (0..starts.len()).zip(1..starts.len()) {
            assert_eq!(starts[i].cmp(&starts[j]), places[i].cmp(&places[j]), "{block} x {pattern}");
        }
        let counts = [&product, &block, &pattern].map(|layout| distinct(table(layout)).len());
        assert_eq!(counts[0], counts[1] * counts[2], "{block} x {pattern} = {product}");
        let others = [
            zipped_product(&block, &pattern),
            tiled_product(&block, &pattern),
            flat_product(&block, &pattern),
            blocked_product(&block, &pattern),
            raked_product(&block, &pattern),
        ];
        for other in others {
            assert_eq!(sorted(table(&other.unwrap())), sorted(table(&product)));
        }
        multiplied += 1;
    });
    assert!(multiplied > 1500, "{multiplied}");
}

#[test]
fn tile_to_shape_fills_the_shape_without_overlap() {
    seeded(500, |rng| {
        let shape = tuple!(rng.i64(1..5), rng.i64(1..5));
        let block = Layout::ordered(&shape, &tuple!(rng.i64(0..2), rng.i64(0..2))).unwrap();
        let wanted = shape.combine(BinOp::Mul, &tuple!(rng.i64(1..4), rng.i64(1..4), 2)).unwrap();
        let order = tuple!(rng.i64(0..3), rng.i64(0..3), rng.i64(0..3));
        let result = tile_to_shape(&block, &wanted, Some(&order)).unwrap();
        assert_eq!(result.shape().product_each().unwrap(), wanted);
        assert!(sorted(table(&result)).into_iter().eq(0..size(&result)), "{result}");
    });
}

#[test]
fn a_recast_covers_the_same_bits() {
    let bits = |layout: &Layout, width: i64| {
        distinct(table(layout).iter().flat_map(|at| at * width..(at + 1) * width).collect())
    };
    let mut done = 0;
    seeded(3000, |rng| {
        let (layout, old, new) = (layout(rng, 3), pick(rng, &[1, 2, 4, 6]), pick(rng, &[1, 2, 4]));
        if let Ok(result) = recast(&layout, old, new) {
            assert_eq!(bits(&result, new), bits(&layout, old), "{layout} {old} to {new}: {result}");
            done += 1;
        }
    });
    assert!(done > 2000, "{done}");
}

#[test]
fn idx2crd_finds_a_coordinate_exactly_when_one_has_the_offset() {
    seeded(3000, |rng| {
        let layout = layout(rng, 4).filter_zeros();
        let offset = rng.i64(0..layout.cosize().unwrap().as_static().unwrap() + 2);
        match layout.idx2crd(&offset.into()) {
            Ok(coord) => assert_eq!(layout.crd2idx(&coord).unwrap(), offset.into(), "{layout}"),
            Err(_) => assert!(!table(&layout).contains(&offset), "{offset} in {layout}"),
        }
    });
}

#[test]
fn slices_and_compiled_maps_agree_with_the_swizzled_function() {
    seeded(1000, |rng| {
        let plain = Layout::list([layout(rng, 2), layout(rng, 2)]);
        let (bits, base) = (rng.i64(1..3), rng.i64(0..3));
        let swizzle = Swizzle::new(bits, base, bits).unwrap();
        let tensor = Tensor::swizzled(swizzle, plain.clone());
        let (rows, columns) = (size(&plain.mode(0).unwrap()), size(&plain.mode(1).unwrap()));
        let column = rng.i64(0..columns);
        let slice = tensor.slice(&tuple!(_, column)).unwrap();
        for row in 0..rows {
            let offset = at(&plain, row + rows * column);
            let wanted = offset ^ ((offset >> (base + bits)) % (1 << bits)) << base;
            assert_eq!(slice.compile().unwrap().at(row), wanted);
            assert_eq!(slice.offset_at(&row.into()).unwrap(), wanted.into());
        }
    });
}
