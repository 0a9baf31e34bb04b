//! The tilings that stand in for keywords that are left out. They are chosen for hardware: whole
//! sectors in global memory, 128-bit accesses, and no bank conflicts.

use super::array::{Array, ordered};
use crate::algebra::{Dim, Element, Layout, Space, Tensor, Tile, gcd};
use crate::diagnostic::Result;
use crate::hardware::CopyAtom;
use crate::hardware::fly::{self, CopyFamily};
use crate::partition::{TiledCopy, TiledMma};

pub const THREADS: i64 = 256;

/// The largest divisor of `extent` that is at most `most`.
pub fn divisor(extent: i64, most: i64) -> i64 {
    (1..=most.min(extent)).rev().find(|part| extent % part == 0).unwrap_or(1)
}

/// The least power of two that covers `extent`, but at most `most`.
pub fn cover(extent: i64, most: i64) -> i64 {
    ((extent as u64).next_power_of_two() as i64).min(most)
}

/// A universal copy in which a thread holds a `block`, and `threads` are numbered in `order`.
fn blocked(
    element: Element,
    lanes: i64,
    order: &[usize],
    threads: &[i64],
    block: &[i64],
) -> Result<TiledCopy> {
    let tile: Vec<i64> =
        threads.iter().zip(block).map(|(threads, block)| threads * block).collect();
    let stride = |mode: usize| tile[..mode].iter().product::<i64>();
    let leaves = |dim: &dyn Fn(usize) -> (i64, i64)| {
        Layout::from_dims(
            order
                .iter()
                .map(|&mode| dim(mode))
                .filter(|&(extent, _)| extent > 1)
                .map(|(extent, stride)| Dim::new(extent, stride)),
        )
    };
    let tv = Layout::list([
        leaves(&|mode| (threads[mode], stride(mode) * block[mode])),
        leaves(&|mode| (block[mode], stride(mode))),
    ]);
    let bits = i64::from(element.bits());
    TiledCopy::with_shape(
        CopyAtom::new(fly::vector_copy(CopyFamily::Universal, lanes * bits, &[])?, bits)?,
        tv,
        &tile,
    )
}

/// Up to `threads` threads that take neighbouring vectors of `array`, as wide as `lanes` and the
/// tile allow, and as many as divide the tile.
pub fn spread(array: &Array, tile: &[i64], lanes: i64, mut threads: i64) -> Result<TiledCopy> {
    let mut order = array.order();
    order.sort_by_key(|&mode| tile[mode] == 1);
    let (mut block, mut counts) = (vec![1; tile.len()], vec![1; tile.len()]);
    block[order[0]] = gcd(gcd(lanes, array.vector(order[0])?), tile[order[0]]);
    for &mode in &order {
        counts[mode] = divisor(tile[mode] / block[mode], threads);
        threads /= counts[mode];
    }
    blocked(array.element_type(), block[order[0]], &order, &counts, &block)
}

/// A copy in which each thread holds `vectors` vectors of an array that keeps its order.
pub fn streaming(src: &Array, dst: &Array, threads: i64, vectors: i64) -> Result<TiledCopy> {
    let order = src.order();
    let lanes = src.vector(order[0])?.min(dst.vector(order[0])?);
    let mut tile = vec![1; order.len()];
    for room in [threads * lanes, threads * lanes * vectors] {
        // Repeats go along the outer modes first, where a ragged edge wastes least.
        let first = usize::from(room > threads * lanes);
        for &mode in order[first..].iter().chain(&order[..first]) {
            let others = tile.iter().product::<i64>() / tile[mode];
            tile[mode] = cover(src.shape[mode], room / others);
        }
    }
    let copy = spread(src, &tile, lanes, threads)?;
    let tv = super::share::Share::of_copy(&copy, &tile)?.layout();
    TiledCopy::with_shape(copy.atom, tv, &tile)
}

/// A transpose in registers: a thread reads the rows of a block as vectors, and writes its columns
/// as vectors. `threads` lie along the source's contiguous mode, then along the destination's.
pub fn transposing_blocks(
    src: &Array,
    dst: &Array,
    threads: [i64; 2],
    block: [i64; 2],
) -> Result<TiledCopy> {
    let modes = [src.order()[0], dst.order()[0]];
    let (mut extents, mut counts) = (vec![1; src.shape.len()], vec![1; src.shape.len()]);
    for (i, mode) in modes.into_iter().enumerate() {
        extents[mode] = cover(src.shape[mode], block[i]);
        counts[mode] = cover((src.shape[mode] - 1) / extents[mode] + 1, threads[i]);
    }
    let lanes = src
        .vector(modes[0])?
        .min(extents[modes[0]])
        .max(dst.vector(modes[1])?.min(extents[modes[1]]));
    blocked(src.element_type(), lanes, &modes, &counts, &extents)
}

/// A square tile over the contiguous modes of both arrays.
pub fn square_tile(src: &Array, dst: &Array) -> Vec<i64> {
    let (order, mut tile) = (src.order(), vec![1; src.shape.len()]);
    let other =
        [dst.order()[0]].into_iter().chain(order.iter().copied()).find(|&mode| mode != order[0]);
    for mode in [order[0]].into_iter().chain(other) {
        tile[mode] = cover(src.shape[mode], if other.is_some() { 32 } else { 1024 });
    }
    tile
}

/// A shared tile in the order of `source`, with `padding` elements after each contiguous run.
pub fn padded_tile(source: &Array, tile: &[i64], padding: i64) -> Result<Tensor> {
    let mut order = source.order();
    order.sort_by_key(|&mode| tile.get(mode) == Some(&1));
    Ok(source.tensor_in(Space::Shared, ordered(tile, &order, padding)?))
}

/// A shared tile of a GEMM operand, in the order of the global one so that no store transposes.
/// Where K is contiguous, a vector of padding after each `run` rows, which one thread reads,
/// moves the next thread's rows to the next banks.
pub fn operand_tile(source: &Array, [rows, depth]: [i64; 2], run: i64) -> Result<Tensor> {
    if source.order()[0] == 0 {
        return padded_tile(source, &[rows, depth], 0);
    }
    let padding = gcd(depth, source.scalar.max_lanes().into());
    if run == 1 {
        return padded_tile(source, &[rows, depth], padding);
    }
    let rows = Layout::flat([Dim::new(run, depth), Dim::new(rows / run, run * depth + padding)]);
    Ok(source.tensor_in(Space::Shared, Layout::list([rows, Layout::leaf(Dim::new(depth, 1))])))
}

/// A shared tile for an instruction that reads rows of 16 bytes, with one such row of padding.
pub fn matrix_tile(source: &Array, tile: [i64; 2], order: [usize; 2]) -> Result<Tensor> {
    Ok(source.tensor_in(Space::Shared, ordered(&tile, &order, source.scalar.max_lanes().into())?))
}

/// Plain FMAs for a grid of `threads` along M and N, each with `values` of C in runs of four.
///
/// Lanes alternate between the two axes, so that in the reads of both A and B pairs of lanes share
/// an address, which NVIDIA serves at twice the rate.
pub fn fma_grid(
    a: &Array,
    b: &Array,
    c: &Array,
    threads: [i64; 2],
    values: [i64; 2],
) -> Result<TiledMma> {
    let fast = c.order()[0];
    let (along, across) = (threads[fast], threads[1 - fast]);
    let mut modes = if along % 8 == 0 && across % 4 == 0 {
        [vec![(2, 1), (4, 4), (along / 8, 32)], vec![(2, 2), (2, 16), (across / 4, 4 * along)]]
    } else {
        [vec![(along, 1)], vec![(across, along)]]
    };
    modes.rotate_left(fast);
    let mode = |dims: Vec<(i64, i64)>| {
        Layout::from_dims(
            dims.into_iter()
                .filter(|dim| dim.0 > 1)
                .map(|(extent, stride)| Dim::new(extent, stride)),
        )
    };
    let places = Layout::list(modes.into_iter().chain([Vec::new()]).map(mode));
    let order = |axis: usize| {
        let (count, run) = (threads[axis], gcd(values[axis], 4));
        mode(vec![(count, run), (run, 1), (values[axis] / run, count * run)])
    };
    let permutation =
        Tile::list([order(0), order(1), Layout::leaf(Dim::new(1, 1))].map(Tile::from));
    TiledMma::new(fly::universal_fma([a, b, c].map(Array::element_type)), places, Some(permutation))
}
