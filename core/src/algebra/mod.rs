//! Ints, tuples, layouts and tensors, and the operations on them, each with its law.
//!
//! Results have FlyDSL's form, and every type prints in FlyDSL's notation.

mod axis;
mod coalesce;
mod complement;
mod composition;
mod composition_law;
mod construct;
mod coordinate;
mod divide;
mod element;
mod index_map;
mod int;
mod inverse;
mod layout;
pub mod libraries;
mod linear;
mod modes;
mod nest;
mod pointer;
mod product;
mod recast;
mod simplify;
mod staged;
mod subset;
mod swizzle;
mod tensor;
mod tile;
mod tuple;

pub use axis::Axis;
pub use coalesce::{coalesce, coalesce_by};
pub use complement::complement;
pub use composition::{composition, composition_as_cute};
pub use divide::{flat_divide, logical_divide, tiled_divide, zipped_divide};
pub use element::Element;
pub use index_map::IndexMap;
pub use int::{BinOp, Bindings, Dynamic, Expr, Int, Symbol, gcd};
pub use inverse::{left_inverse, right_inverse};
pub use layout::{Dim, Layout};
pub use linear::{Bases, Inputs, LinearLayout};
pub use nest::{Builder, Nest, Part};
pub use pointer::{Pointer, Space};
pub use product::{
    blocked_product, flat_product, logical_product, product_starts, raked_product, tile_to_shape,
    tiled_product, zipped_product,
};
pub use recast::{downcast, recast, upcast};
pub use staged::max_common_layout;
pub use subset::{Stretch, Subset};
pub use swizzle::Swizzle;
pub use tensor::{Inner, Iter, Stage, Tensor};
pub use tile::{Tile, TileMode, Tiler};
pub use tuple::{IntTuple, Leaf};

pub use crate::{layout, tuple};
