//! Atoms tiled over threads, and the share of a tensor that each thread gets.

mod function;
mod retile;
mod thread_map;
mod tiled_copy;
mod tiled_mma;

pub use thread_map::{Coord, Owner, ThreadMap, coordinate_in};
pub use tiled_copy::{TiledCopy, make_layout_tv};
pub use tiled_mma::TiledMma;

use crate::algebra::{self, Dim, Int, IntTuple, Layout, Tensor, Tile};
use crate::diagnostic::{Result, ensure, error};

/// The size of each top-level mode of a static layout: the shape that a [`ThreadMap`] covers.
pub fn extents(layout: &Layout) -> Result<Coord> {
    layout.modes().map(|mode| size(&mode)).collect()
}

fn size(layout: &Layout) -> Result<i64> {
    layout.size()?.as_static().ok_or_else(|| error!("the size of {layout} must be static"))
}

fn line(extent: i64, stride: i64) -> Layout {
    Layout::leaf(Dim::new(extent, stride))
}

fn pair(layout: &Layout) -> Result<(Layout, Layout)> {
    Ok((layout.mode(0)?, layout.mode(1)?))
}

/// The column-major layout of a flat shape.
fn compact(extents: &[i64]) -> Result<Layout> {
    Layout::compact(&IntTuple::of(extents.iter().copied()))
}

/// `layout`'s modes, and then `1:0` up to `rank`.
fn padded(layout: &Layout, rank: usize) -> Layout {
    Layout::list(layout.modes().chain(std::iter::repeat_with(Layout::unit)).take(rank))
}

/// A mode's first `count` positions, and the repeats of those.
fn split(mode: &Layout, count: i64) -> Result<(Layout, Layout)> {
    pair(&algebra::logical_divide(mode, &line(count, 1))?)
}

/// The layout of each mode of a tile, or `None` for a `*`. A nested mode is a shape.
fn tile_modes(tile: &Tile) -> Result<Vec<Option<Layout>>> {
    ensure!(tile.is_static(), "the tile must be static, but {tile} is not");
    let layout = |mode: Tile| match mode.as_leaf() {
        Some(leaf) => Ok(leaf.to_layout()),
        None => Layout::compact(&mode.sizes()?).map(Some),
    };
    tile.modes().map(layout).collect()
}

/// The size of a layout that gives each position its own number, from 0 up without a gap.
fn numbering_size(layout: &Layout, what: &str) -> Result<i64> {
    ensure!(layout.is_static(), "the {what} layout must be static, but {layout} is not");
    let (count, reached) = (size(layout)?, size(&algebra::right_inverse(layout)?)?);
    ensure!(
        reached == count,
        "the {what} layout must give each of 0 to {} once, but {layout} does not",
        count - 1
    );
    Ok(count)
}

fn check_thread(thread: &Int, threads: i64) -> Result<()> {
    if let Some(thread) = thread.as_static() {
        ensure!(
            (0..threads).contains(&thread),
            "there is no thread {thread}: they run from 0 to {}",
            threads - 1
        );
    }
    Ok(())
}

/// The part of `tensor` that starts at `offset` and has these modes.
fn share(tensor: &Tensor, offset: &IntTuple, modes: Vec<Layout>) -> Result<Tensor> {
    Ok(tensor.advance(offset)?.with_layout(Layout::list(modes)))
}
