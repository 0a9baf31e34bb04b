//! A layout with all that wraps it: composed layouts, memrefs and coordinate tensors.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::element::Element;
use super::int::{Bindings, Int, Symbol};
use super::layout::Layout;
use super::pointer::Pointer;
use super::swizzle::Swizzle;
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, ensure};

/// The most functions that one composed layout may chain.
const MAX_STAGES: usize = 16;

/// What a tensor's offsets are added to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Iter {
    /// Nothing: a plain or composed layout.
    Bare,
    Pointer(Pointer),
    Coord(Rc<IntTuple>),
}

/// The function on the left of a composed layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Inner {
    Swizzle(Swizzle),
    /// A plain or composed layout.
    Layout(Rc<Tensor>),
}

/// One step of a composed layout: `x` becomes `inner(offset + x)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stage {
    pub offset: IntTuple,
    pub inner: Inner,
    /// The element's bits, where the source wrote this swizzle on bytes. `inner` is on elements.
    pub on_bytes: Option<u32>,
}

/// A coordinate passes through `layout`, then each of `stages`, and is added to `iter`.
///
/// The algebra changes only `layout`, so one type serves every wrapping.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tensor {
    pub iter: Iter,
    pub stages: Vec<Stage>,
    pub layout: Layout,
    /// The whole tensor that this one is a view of.
    pub parent: Option<Rc<Tensor>>,
}

impl From<Layout> for Tensor {
    fn from(layout: Layout) -> Self {
        Self { iter: Iter::Bare, stages: Vec::new(), layout, parent: None }
    }
}

impl Inner {
    pub fn apply(&self, offset: &IntTuple) -> Result<IntTuple> {
        match self {
            Self::Swizzle(swizzle) => Ok(swizzle.apply_int(offset.int()?)?.into()),
            Self::Layout(layout) => layout.crd2idx(offset),
        }
    }
}

impl Tensor {
    /// `inner o offset o outer`
    pub fn composed(inner: Inner, offset: IntTuple, outer: &Self) -> Result<Self> {
        ensure!(outer.iter == Iter::Bare, "only a layout can be composed, and this is a tensor");
        let mut composed = outer.without_iter();
        composed.stages.push(Stage { offset, inner, on_bytes: None });
        let count = composed.stage_count();
        ensure!(count <= MAX_STAGES, "a composed layout chains at most {MAX_STAGES} functions");
        Ok(composed)
    }

    /// `swizzle o 0 o layout`
    pub fn swizzled(swizzle: Swizzle, layout: Layout) -> Self {
        let stage = Stage { offset: 0.into(), inner: Inner::Swizzle(swizzle), on_bytes: None };
        Self { stages: vec![stage], ..layout.into() }
    }

    fn stage_count(&self) -> usize {
        let nested = |stage: &Stage| match &stage.inner {
            Inner::Swizzle(_) => 1,
            Inner::Layout(inner) => 1 + inner.stage_count(),
        };
        self.stages.iter().map(nested).sum()
    }

    /// The same plain or composed layout over `iter`.
    #[must_use]
    pub fn with_iter(&self, iter: Iter) -> Self {
        Self { iter, stages: self.stages.clone(), layout: self.layout.clone(), parent: None }
    }

    /// The plain or composed layout alone.
    #[must_use]
    pub fn without_iter(&self) -> Self {
        self.with_iter(Iter::Bare)
    }

    /// Another view of the same elements, which remembers the whole.
    #[must_use]
    pub fn with_layout(&self, layout: Layout) -> Self {
        let whole = || (self.iter != Iter::Bare).then(|| Rc::new(self.clone()));
        let parent = self.parent.clone().or_else(whole);
        Self { iter: self.iter.clone(), stages: self.stages.clone(), layout, parent }
    }

    /// Whether nothing wraps the layout.
    pub fn is_plain(&self) -> bool {
        self.iter == Iter::Bare && self.stages.is_empty()
    }

    pub fn pointer(&self) -> Option<&Pointer> {
        match &self.iter {
            Iter::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    pub fn element(&self) -> Option<Element> {
        self.pointer().map(|pointer| pointer.element)
    }

    /// The swizzles that an offset passes through, in order; all act on elements.
    pub fn swizzles(&self) -> Vec<Swizzle> {
        let of_stage = |stage: &Stage| match &stage.inner {
            Inner::Swizzle(swizzle) => vec![*swizzle],
            Inner::Layout(inner) => inner.swizzles(),
        };
        let of_pointer = self.pointer().and_then(|pointer| pointer.element_swizzle().ok()?);
        self.stages.iter().flat_map(of_stage).chain(of_pointer).collect()
    }

    /// Adds `offset` to every offset of `layout`. It goes into the first stage, else into the
    /// iterator; a plain layout has no room for it.
    pub fn advance(&self, offset: &IntTuple) -> Result<Self> {
        let mut moved = self.with_layout(self.layout.clone());
        match (moved.stages.first_mut(), &mut moved.iter) {
            (Some(stage), _) => stage.offset = stage.offset.plus(offset)?,
            (None, Iter::Pointer(pointer)) => *pointer = pointer.advance(offset.int()?)?,
            (None, Iter::Coord(base)) => *base = base.plus(offset)?.into(),
            (None, Iter::Bare) => {}
        }
        Ok(moved)
    }

    /// Fixes the modes where `coord` has an int, and keeps those where it has a `*`.
    pub fn slice(&self, coord: &IntTuple) -> Result<Self> {
        self.cut(coord, self.layout.slice(coord)?)
    }

    /// The view with `layout` that starts at `coord`.
    pub fn cut(&self, coord: &IntTuple, layout: Layout) -> Result<Self> {
        Ok(Self { layout, ..self.advance(&self.layout.crd2idx(coord)?)? })
    }

    /// What is at `coord`: a coordinate, or an offset in elements from the start of the buffer.
    pub fn crd2idx(&self, coord: &IntTuple) -> Result<IntTuple> {
        self.finish(self.layout.crd2idx(coord)?)
    }

    /// The offset of element `index`, counted colexicographically, with all swizzles applied.
    pub fn offset_at(&self, index: &Int) -> Result<Int> {
        self.finish(self.layout.at(index)?.into())?.int().cloned()
    }

    /// Carries an offset of `layout` through the stages and the iterator.
    pub fn finish(&self, mut offset: IntTuple) -> Result<IntTuple> {
        for stage in &self.stages {
            offset = stage.inner.apply(&stage.offset.plus(&offset)?)?;
        }
        match &self.iter {
            Iter::Bare => Ok(offset),
            Iter::Coord(base) => base.plus(&offset),
            Iter::Pointer(pointer) => {
                let offset = pointer.offset.plus(offset.int()?)?;
                let swizzled = pointer.element_swizzle()?.map(|swizzle| swizzle.apply_int(&offset));
                Ok(swizzled.unwrap_or(Ok(offset))?.into())
            }
        }
    }

    /// Calls `visit` with every int in it.
    pub fn visit_ints(&self, visit: &mut dyn FnMut(&Int)) {
        self.layout.leaves().flat_map(|dim| [&dim.extent, &dim.stride]).for_each(&mut *visit);
        for stage in &self.stages {
            stage.offset.leaves().filter_map(Leaf::scale).for_each(&mut *visit);
            if let Inner::Layout(inner) = &stage.inner {
                inner.visit_ints(visit);
            }
        }
        match &self.iter {
            Iter::Bare => {}
            Iter::Pointer(pointer) => visit(&pointer.offset),
            Iter::Coord(base) => base.leaves().filter_map(Leaf::scale).for_each(visit),
        }
    }

    pub fn is_static(&self) -> bool {
        let mut all = true;
        self.visit_ints(&mut |int| all &= int.as_static().is_some());
        all
    }

    /// The run-time inputs of it and its parent, each with its divisibility.
    pub fn symbols(&self) -> Vec<(Symbol, i64)> {
        let mut found = self.parent.as_ref().map(|parent| parent.symbols()).unwrap_or_default();
        self.visit_ints(&mut |int| int.collect_symbols(&mut found));
        found
    }

    pub fn bind(&self, bindings: Bindings) -> Result<Self> {
        let mut bound = Self { layout: self.layout.bind(bindings)?, ..self.clone() };
        for stage in &mut bound.stages {
            stage.offset = stage.offset.bind(bindings)?;
            if let Inner::Layout(inner) = &mut stage.inner {
                *inner = inner.bind(bindings)?.into();
            }
        }
        match &mut bound.iter {
            Iter::Bare => {}
            Iter::Pointer(pointer) => pointer.offset = pointer.offset.bind(bindings)?,
            Iter::Coord(base) => *base = base.bind(bindings)?.into(),
        }
        if let Some(parent) = &mut bound.parent {
            *parent = parent.bind(bindings)?.into();
        }
        Ok(bound)
    }

    /// The name of its Fly type.
    pub fn type_name(&self) -> &'static str {
        match self.iter {
            Iter::Bare if self.stages.is_empty() => "layout",
            Iter::Bare => "composed_layout",
            Iter::Pointer(_) => "memref",
            Iter::Coord(_) => "coord_tensor",
        }
    }
}

/// A layout under some stages, as FlyDSL writes it.
struct Composed<'a>(&'a [Stage], &'a Layout);

impl fmt::Display for Composed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((last, before)) = self.0.split_last() else { return self.1.fmt(f) };
        match &last.inner {
            Inner::Swizzle(swizzle) => swizzle.fmt(f)?,
            Inner::Layout(layout) => layout.fmt(f)?,
        }
        match before {
            [] => write!(f, " o {} o {}", last.offset, self.1),
            _ => write!(f, " o {} o [{}]", last.offset, Composed(before, self.1)),
        }
    }
}

/// The fields of its Fly type.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = Composed(&self.stages, &self.layout);
        match &self.iter {
            Iter::Bare => layout.fmt(f),
            Iter::Pointer(pointer) => pointer.write(f, Some(&layout)),
            Iter::Coord(base) => write!(f, "{base}, {layout}"),
        }
    }
}
