//! Tiles: a tiler for each mode of a layout.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::int::{Bindings, Int};
use super::layout::{Dim, Layout};
use super::nest::{Builder, Nest, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, ensure, error};

/// What acts on one mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TileMode {
    /// Leaves the mode alone.
    Keep,
    /// Short for `n:1`.
    Extent(Int),
    Layout(Rc<Layout>),
}

/// `[4|8:2|*]`. A tile that is a lone leaf acts on the whole layout.
pub type Tile = Nest<TileMode>;

/// The second operand of a composition, a divide or a product.
#[derive(Clone, Copy, Debug)]
pub enum Tiler<'a> {
    Layout(&'a Layout),
    Tile(Part<'a, TileMode>),
}

impl<'a> From<&'a Layout> for Tiler<'a> {
    fn from(layout: &'a Layout) -> Self {
        Self::Layout(layout)
    }
}

impl<'a> From<&'a Tile> for Tiler<'a> {
    fn from(tile: &'a Tile) -> Self {
        Self::Tile(tile.part())
    }
}

impl From<Layout> for Tile {
    fn from(layout: Layout) -> Self {
        Self::leaf(TileMode::Layout(Rc::new(layout)))
    }
}

impl TileMode {
    /// The layout that acts on the mode, if any does.
    pub fn to_layout(&self) -> Option<Layout> {
        match self {
            Self::Keep => None,
            Self::Extent(extent) => Some(Layout::leaf(Dim::new(extent.clone(), 1))),
            Self::Layout(layout) => Some(Layout::clone(layout)),
        }
    }
}

impl Tile {
    /// A shape as a tiler: each extent acts on its own mode.
    pub fn from_shape(shape: &IntTuple) -> Result<Self> {
        shape.try_map(|leaf| {
            if leaf.is_keep() {
                return Ok(TileMode::Keep);
            }
            let extent = leaf.int()?;
            let positive = extent.as_static().is_none_or(|n| n > 0);
            ensure!(positive, "a tile's extent must be positive, but {shape} has {extent}");
            Ok(TileMode::Extent(extent.clone()))
        })
    }

    /// The size of each tiler, with `*` where there is none.
    pub fn sizes(&self) -> Result<IntTuple> {
        self.try_map(|mode| mode.to_layout().map_or(Ok(Leaf::Keep), |l| l.size().map(Leaf::Int)))
    }

    /// The shape that it is short for; fails if a mode is a layout or `*`.
    pub fn extents(&self) -> Result<IntTuple> {
        self.try_map(|mode| match mode {
            TileMode::Extent(extent) => Ok(Leaf::Int(extent.clone())),
            _ => Err(error!("expected a layout or a tile of extents, but found {self}")),
        })
    }

    pub fn is_static(&self) -> bool {
        self.leaves().filter_map(TileMode::to_layout).all(|layout| layout.is_static())
    }

    pub fn bind(&self, bindings: Bindings) -> Result<Self> {
        self.try_map(|mode| match mode.to_layout().map(|l| l.bind(bindings)).transpose()? {
            Some(bound) if matches!(mode, TileMode::Extent(_)) => {
                bound.size().map(TileMode::Extent)
            }
            Some(bound) => Ok(TileMode::Layout(Rc::new(bound))),
            None => Ok(TileMode::Keep),
        })
    }
}

/// Writes the result of an operation on one mode and one layout.
pub(super) type Operation = fn(&mut Builder<Dim>, Part<Dim>, Part<Dim>) -> Result<()>;

impl Tiler<'_> {
    /// Applies `operation` mode by mode. Modes without a tiler stay as they are.
    pub(super) fn apply(self, layout: &Layout, operation: Operation) -> Result<Layout> {
        let mut out = Builder::new();
        match self {
            Self::Layout(tiler) => operation(&mut out, layout.part(), tiler.part())?,
            Self::Tile(tile) => by_mode(&mut out, layout.part(), tile, operation)?,
        }
        Ok(out.finish())
    }

    /// Regroups a result whose tiled modes are pairs into `(all firsts, all seconds)`. A mode
    /// without a tiler goes whole to the seconds.
    pub(super) fn unzip(self, pairs: Layout) -> Layout {
        let Self::Tile(tile) = self else { return pairs };
        let mut out = Builder::new();
        let both = out.open();
        if !firsts(&mut out, pairs.part(), tile) {
            out.leaf(Dim::UNIT);
        }
        seconds(&mut out, pairs.part(), tile);
        out.close(both);
        out.finish()
    }
}

fn by_mode(
    out: &mut Builder<Dim>,
    layout: Part<Dim>,
    tile: Part<TileMode>,
    operation: Operation,
) -> Result<()> {
    match tile.as_leaf() {
        Some(TileMode::Keep) => out.part(layout),
        Some(TileMode::Layout(tiler)) => operation(out, layout, tiler.part())?,
        Some(TileMode::Extent(extent)) => {
            operation(out, layout, Layout::leaf(Dim::new(extent.clone(), 1)).part())?;
        }
        None => {
            let (list, mut tilers) = (out.open(), tile.modes());
            for (index, mode) in layout.modes().enumerate() {
                match tilers.next() {
                    Some(tiler) => by_mode(out, mode, tiler, operation)
                        .map_err(|error| error.within(format_args!("mode {index}")))?,
                    None => out.part(mode),
                }
            }
            ensure!(
                tilers.next().is_none(),
                "the tile {tile} has {} modes, but {layout} has only {}",
                tile.rank(),
                layout.rank()
            );
            out.close(list);
        }
    }
    Ok(())
}

/// Writes the first of each pair, and says whether there was any.
fn firsts(out: &mut Builder<Dim>, pairs: Part<Dim>, tile: Part<TileMode>) -> bool {
    match tile.as_leaf() {
        Some(TileMode::Keep) => return false,
        Some(_) => pairs.modes().take(1).for_each(|first| out.part(first)),
        None => {
            let list = out.open();
            for (mode, tile) in pairs.modes().zip(tile.modes()) {
                firsts(out, mode, tile);
            }
            if out.is_empty(&list) {
                out.discard(list);
                return false;
            }
            out.close(list);
        }
    }
    true
}

fn seconds(out: &mut Builder<Dim>, pairs: Part<Dim>, tile: Part<TileMode>) {
    match tile.as_leaf() {
        Some(TileMode::Keep) => out.part(pairs),
        Some(_) => pairs.modes().skip(1).for_each(|second| out.part(second)),
        None => {
            let (list, mut tilers) = (out.open(), tile.modes());
            for mode in pairs.modes() {
                match tilers.next() {
                    Some(tile) => seconds(out, mode, tile),
                    None => out.part(mode),
                }
            }
            out.close(list);
        }
    }
}

impl fmt::Display for Part<'_, TileMode> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, ["[", "|", "]"], &|mode, f| match mode {
            TileMode::Keep => f.write_str("*"),
            TileMode::Extent(extent) => write!(f, "{extent}"),
            TileMode::Layout(layout) => write!(f, "{layout}"),
        })
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.part().fmt(f)
    }
}
