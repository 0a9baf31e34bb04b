//! Layouts: functions from coordinates to offsets, given by a shape and a stride.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::int::{Bindings, Int};
use super::nest::{Builder, Nest, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, bail, ensure};

/// A leaf of a layout: `extent` steps of `stride` along `axis`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dim {
    pub extent: Int,
    pub stride: Int,
    pub axis: Axis,
}

/// Shape and stride in one nest, so that they cannot be nested differently.
pub type Layout = Nest<Dim>;

impl Dim {
    /// `1:0`
    pub const UNIT: Self = Self { extent: Int::ONE, stride: Int::ZERO, axis: Axis::NONE };

    pub fn new(extent: impl Into<Int>, stride: impl Into<Int>) -> Self {
        Self { extent: extent.into(), stride: stride.into(), axis: Axis::NONE }
    }

    /// Extent and stride, where both are static.
    #[inline]
    pub fn as_static(&self) -> Option<(i64, i64)> {
        self.extent.as_static().zip(self.stride.as_static())
    }

    /// The stride with its axis.
    pub fn step(&self) -> Leaf {
        Leaf::along(self.stride.clone(), self.axis)
    }
}

impl Part<'_, Dim> {
    pub fn size(self) -> Result<Int> {
        Int::product(self.leaves().map(|dim| &dim.extent))
    }
}

impl Layout {
    pub fn new(shape: &IntTuple, stride: &IntTuple) -> Result<Self> {
        ensure!(
            shape.is_congruent(stride),
            "the shape {shape} and the stride {stride} are nested differently"
        );
        let mut steps = stride.leaves();
        shape.try_map(|extent| {
            let extent = match extent {
                Leaf::Int(extent) if extent.as_static().is_none_or(|n| n > 0) => extent.clone(),
                _ => bail!("an extent must be a positive int, but the shape {shape} has {extent}"),
            };
            match steps.next() {
                Some(Leaf::Int(stride)) => Ok(Dim::new(extent, stride.clone())),
                Some(Leaf::Basis(by, axis)) => Ok(Dim { extent, stride: by.clone(), axis: *axis }),
                _ => bail!("the stride {stride} has a *, where an int or a basis must be"),
            }
        })
    }

    /// `1:0`
    pub fn unit() -> Self {
        Self::leaf(Dim::UNIT)
    }

    /// The flat layout of `dims`, where one is a leaf and none is `1:0`.
    pub fn from_dims(dims: impl IntoIterator<Item = Dim>) -> Self {
        let mut out = Builder::new();
        out.dims(dims);
        out.finish()
    }

    pub fn shape(&self) -> IntTuple {
        self.map(|dim| Leaf::Int(dim.extent.clone()))
    }

    pub fn stride(&self) -> IntTuple {
        self.map(Dim::step)
    }

    /// The number of coordinates.
    pub fn size(&self) -> Result<Int> {
        self.part().size()
    }

    /// The size, which must be static.
    pub fn static_size(&self) -> Result<i64> {
        self.size()?.require_static("the layout's size")
    }

    /// The extent of the codomain along each axis.
    pub fn coshape(&self) -> Result<IntTuple> {
        let mut last = IntTuple::from(0);
        for dim in self.leaves() {
            let reach = Leaf::along(Self::reach(dim)?, dim.axis);
            last = last.plus(&reach.to_coordinate())?;
        }
        last.try_map(|leaf| Ok(Leaf::Int(leaf.int()?.plus(&Int::ONE)?)))
    }

    /// The length of the range of offsets that the layout spans.
    pub fn cosize(&self) -> Result<Int> {
        if self.has_basis() {
            return self.coshape()?.product();
        }
        self.leaves().try_fold(Int::ONE, |sum, dim| sum.plus(&Self::reach(dim)?))
    }

    #[inline]
    fn reach(dim: &Dim) -> Result<Int> {
        let reach = dim.extent.minus(&Int::ONE)?.times(&dim.stride)?;
        match dim.stride {
            Int::Static(..0) => Int::ZERO.minus(&reach),
            _ => Ok(reach),
        }
    }

    pub fn is_static(&self) -> bool {
        self.leaves().all(|dim| dim.as_static().is_some())
    }

    /// Whether it yields coordinates rather than offsets.
    pub fn has_basis(&self) -> bool {
        self.leaves().any(|dim| !dim.axis.is_none())
    }

    /// The axes that its strides step along, in order of appearance.
    pub fn axes(&self) -> Vec<Axis> {
        let mut axes = Vec::new();
        for dim in self.leaves().filter(|dim| !dim.stride.is(0)) {
            if !axes.contains(&dim.axis) {
                axes.push(dim.axis);
            }
        }
        axes
    }

    /// The plain layout that gives one entry of the coordinates that this one yields.
    #[must_use]
    pub fn project(&self, axis: Axis) -> Self {
        let stride = |dim: &Dim| if dim.axis == axis { dim.stride.clone() } else { Int::ZERO };
        self.map(|dim| Dim::new(dim.extent.clone(), stride(dim)))
    }

    pub fn bind(&self, bindings: Bindings) -> Result<Self> {
        Self::new(&self.shape().bind(bindings)?, &self.stride().bind(bindings)?)
    }

    /// The form of FlyDSL's results: no tuple of one mode, and stride 0 at each extent 1.
    #[must_use]
    pub fn tidy(&self) -> Self {
        let mut out = Builder::new();
        out.tidy(self.part());
        out.finish()
    }
}

impl Builder<Dim> {
    /// Writes what [`Layout::from_dims`] gives.
    #[inline]
    pub(super) fn dims(&mut self, dims: impl IntoIterator<Item = Dim>) {
        let mut dims = dims.into_iter();
        let first = dims.next().unwrap_or(Dim::UNIT);
        let Some(second) = dims.next() else { return self.leaf(first) };
        let list = self.open();
        self.leaf(first);
        self.leaf(second);
        dims.for_each(|dim| self.leaf(dim));
        self.close(list);
    }

    /// Writes what [`Layout::tidy`] gives.
    pub(super) fn tidy(&mut self, layout: Part<Dim>) {
        match layout.as_leaf() {
            Some(dim) => self.leaf(if dim.extent.is(1) { Dim::UNIT } else { dim.clone() }),
            None => {
                let list = self.open();
                layout.modes().for_each(|mode| self.tidy(mode));
                self.close_unwrapped(list);
            }
        }
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}{}", self.extent, self.stride, self.axis)
    }
}

impl fmt::Display for Part<'_, Dim> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, ["(", ",", ")"], &|dim, f| write!(f, "{}", dim.extent))?;
        f.write_str(":")?;
        self.write(f, ["(", ",", ")"], &|dim, f| write!(f, "{}{}", dim.stride, dim.axis))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.part().fmt(f)
    }
}

/// A layout from `i64` expressions: `layout!((4, 8), 2; (1, 4), 32)`. See [`crate::tuple!`].
///
/// Panics unless shape and stride are nested alike and every extent is positive, so it is for
/// layouts that the code knows, not for a user's numbers.
#[macro_export]
macro_rules! layout {
    (@shape [$($shape:tt)*] ; $($stride:tt)*) => {
        $crate::algebra::Layout::new(&$crate::tuple!($($shape)*), &$crate::tuple!($($stride)*))
            .expect("a well-formed layout")
    };
    (@shape [$($shape:tt)*] $next:tt $($rest:tt)*) => {
        $crate::layout!(@shape [$($shape)* $next] $($rest)*)
    };
    ($($tokens:tt)*) => { $crate::layout!(@shape [] $($tokens)*) };
}
