//! The six products: a block repeated in the pattern of another layout.

use super::complement::Paving;
use super::composition::compose;
use super::divide::spread;
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::{Builder, Nest, Part};
use super::tile::Tiler;
use super::tuple::IntTuple;
use crate::diagnostic::{Result, bail, ensure};

/// Where the copies of `block` start, in the order of their offsets: enough for `pattern`.
pub fn product_starts(block: Part<Dim>, pattern: Part<Dim>) -> Result<Layout> {
    let mut starts = Builder::new();
    Paving::new(block)?.write_copies(&mut starts, &pattern.to_nest().cosize()?)?;
    Ok(starts.finish())
}

fn multiply(out: &mut Builder<Dim>, block: Part<Dim>, pattern: Part<Dim>) -> Result<()> {
    let pair = out.open();
    out.tidy(block);
    compose(out, product_starts(block, pattern)?.part(), pattern)
        .map_err(|error| error.within(format_args!("placing the copies of {block}")))?;
    out.close(pair);
    Ok(())
}

/// Law: `(block, complement(block, size(block) * cosize(tiler)) o tiler)`, mode by mode for a tile.
pub fn logical_product<'a>(block: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    tiler.into().apply(block, multiply)
}

/// [`logical_product`] as `((blocks..), (copies..))`.
pub fn zipped_product<'a>(block: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    let tiler = tiler.into();
    let pairs = tiler.apply(block, multiply)?;
    Ok(tiler.unzip(pairs))
}

/// [`logical_product`] as `((blocks..), copies..)`.
pub fn tiled_product<'a>(block: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    Ok(spread(&zipped_product(block, tiler)?, 1))
}

/// [`logical_product`] as `(blocks.., copies..)`.
pub fn flat_product<'a>(block: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    Ok(spread(&zipped_product(block, tiler)?, 0))
}

/// Mode `i` is `(block[i], copies[i])`: each copy stays in one piece.
pub fn blocked_product(block: &Layout, tiler: &Layout) -> Result<Layout> {
    interleave(block, tiler, |block, copies| [block, copies])
}

/// Mode `i` is `(copies[i], block[i])`: the copies are dealt out like cards.
pub fn raked_product(block: &Layout, tiler: &Layout) -> Result<Layout> {
    interleave(block, tiler, |block, copies| [copies, block])
}

fn interleave(
    block: &Layout,
    tiler: &Layout,
    order: fn(Layout, Layout) -> [Layout; 2],
) -> Result<Layout> {
    // One spare mode keeps a lone mode from losing its brackets.
    let rank = block.rank().max(tiler.rank());
    let pad = |layout: &Layout| layout.padded(rank.max(2), &Layout::unit());
    let product = logical_product(&pad(block), &pad(tiler))?;
    let (block, copies) = (product.mode(0)?, product.mode(1)?);
    let pairs = block.modes().zip(copies.modes()).take(rank);
    Ok(Nest::list(pairs.map(|(block, copies)| Nest::list(order(block, copies)))))
}

/// Repeats `block` until it has `shape`, along the modes in `order` (default: leftmost first).
pub fn tile_to_shape(block: &Layout, shape: &IntTuple, order: Option<&IntTuple>) -> Result<Layout> {
    let rank = shape.rank();
    ensure!(block.rank() <= rank, "the block {block} has more modes than the shape {shape}");
    let block = block.padded(rank, &Layout::unit());
    let mut repeats = Vec::new();
    for (index, (mode, wanted)) in block.modes().zip(shape.modes()).enumerate() {
        let (size, wanted) = (mode.size()?, wanted.product()?);
        if let Some(1..) = wanted.modulo(&size)?.as_static()
            && libraries::correct(|| format!("mode {index} comes out larger than {wanted}"))
        {
            bail!("mode {index}: the block's extent {size} does not divide {wanted}");
        }
        repeats.push(wanted.ceil_over(&size)?.into());
    }
    let pattern = Layout::ordered(&Nest::list(repeats), order.unwrap_or(&0.into()))?;
    blocked_product(&block, &pattern)
}
