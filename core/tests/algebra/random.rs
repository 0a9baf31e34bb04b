//! Random layouts, and their values by brute force.

use fastrand::Rng;
use tilescope_core::algebra::{Dim, Layout};

/// Runs `case` with each of `count` seeds.
pub fn seeded(count: u64, mut case: impl FnMut(&mut Rng)) {
    (0..count).for_each(|seed| case(&mut Rng::with_seed(seed)));
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Compact, spaced, padded, broadcast or arbitrary, with some modes nested.
pub fn layout(rng: &mut Rng, most_leaves: usize) -> Layout {
    let count = rng.usize(1..=most_leaves);
    let mut dims: Vec<_> = (0..count).map(|_| (pick(rng, &[1, 2, 2, 3, 4, 4, 6]), 0)).collect();
    let mut order: Vec<_> = (0..count).collect();
    rng.shuffle(&mut order);
    let (style, mut next) = (rng.u8(..8), 1);
    for leaf in order {
        dims[leaf].1 = match style {
            0 => next * pick(rng, &[1, 2, 3]),
            1 => next + pick(rng, &[0, 1]),
            2 if rng.bool() => 0,
            3 => rng.i64(0..12),
            _ => next,
        };
        next = next.max(dims[leaf].0 * dims[leaf].1);
    }
    let flat = Layout::from_dims(dims.into_iter().map(|(extent, stride)| Dim::new(extent, stride)));
    if count > 2 && rng.bool() { flat.group(0..2).unwrap() } else { flat }
}

pub fn dims(layout: &Layout) -> Vec<(i64, i64)> {
    layout.leaves().map(|dim| dim.as_static().unwrap()).collect()
}

/// The layout at `index`, with no bound on its last leaf.
pub fn at(layout: &Layout, mut index: i64) -> i64 {
    let dims = dims(layout);
    let mut offset = 0;
    for &(extent, stride) in &dims[..dims.len() - 1] {
        offset += index % extent * stride;
        index /= extent;
    }
    offset + index * dims[dims.len() - 1].1
}

pub fn size(layout: &Layout) -> i64 {
    dims(layout).iter().map(|dim| dim.0).product()
}

pub fn table(layout: &Layout) -> Vec<i64> {
    (0..size(layout)).map(|index| at(layout, index)).collect()
}

pub fn sorted(mut values: Vec<i64>) -> Vec<i64> {
    values.sort_unstable();
    values
}

pub fn distinct(values: Vec<i64>) -> Vec<i64> {
    let mut values = sorted(values);
    values.dedup();
    values
}

/// Whether some layout has these values: tries every first extent.
pub fn is_layout(values: &[i64]) -> bool {
    let splits = |extent: usize| {
        let rest: Vec<_> = values.iter().copied().step_by(extent).collect();
        let sum = |i: usize| (i % extent) as i64 * values[1] + rest[i / extent];
        (0..values.len()).all(|i| values[i] == sum(i)) && is_layout(&rest)
    };
    values == [0] || (2..=values.len()).any(|n| values.len().is_multiple_of(n) && splits(n))
}
