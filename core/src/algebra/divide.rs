//! The four divides: a layout split into a tile and the rest.

use super::complement::Paving;
use super::composition::compose;
use super::layout::{Dim, Layout};
use super::nest::{Builder, Part};
use super::tile::Tiler;
use crate::diagnostic::Result;

fn divide(out: &mut Builder<Dim>, layout: Part<Dim>, tiler: Part<Dim>) -> Result<()> {
    let mut both = Builder::new();
    let pair = both.open();
    both.part(tiler);
    Paving::new(tiler)?.write(&mut both, &layout.size()?)?;
    both.close(pair);
    compose(out, layout, both.finish().part())
}

/// Law: `layout o (tiler, complement(tiler, size(layout)))`, mode by mode for a tile.
///
/// A ragged divide rounds the rest up.
pub fn logical_divide<'a>(layout: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    tiler.into().apply(layout, divide)
}

/// [`logical_divide`] as `((tiles..), (rests..))`.
pub fn zipped_divide<'a>(layout: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    let tiler = tiler.into();
    Ok(tiler.unzip(tiler.apply(layout, divide)?))
}

/// [`logical_divide`] as `((tiles..), rests..)`.
pub fn tiled_divide<'a>(layout: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    Ok(spread(&zipped_divide(layout, tiler)?, 1))
}

/// [`logical_divide`] as `(tiles.., rests..)`.
pub fn flat_divide<'a>(layout: &Layout, tiler: impl Into<Tiler<'a>>) -> Result<Layout> {
    Ok(spread(&zipped_divide(layout, tiler)?, 0))
}

/// Removes the brackets of each mode from `first` on.
pub(super) fn spread(zipped: &Layout, first: usize) -> Layout {
    let mut out = Builder::new();
    let list = out.open();
    for (index, mode) in zipped.part().modes().enumerate() {
        match index < first {
            true => out.part(mode),
            false => mode.modes().for_each(|inner| out.part(inner)),
        }
    }
    out.close(list);
    out.finish()
}
