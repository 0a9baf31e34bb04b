//! Subsets of an index space: the strided box that a block, a warp or a thread works on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::coalesce::coalesce;
use super::int::Int;
use super::layout::{Dim, Layout};
use super::nest::Nest;
use super::tensor::{Inner, Stage, Tensor};
use super::tuple::Leaf;
use crate::diagnostic::{Result, bail, budget, ensure};

/// How many of the enclosing subsets are remembered, for drawing.
const MAX_ENCLOSING: usize = 8;

/// One dimension of a subset: its index `i` is index `offset + i * stride` of what it lies in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub offset: Int,
    pub size: Int,
    pub stride: Int,
}

/// A tile or a point, composed all the way down to its root space.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subset {
    pub root: Vec<Int>,
    pub dims: Vec<Stretch>,
    /// The tiles that it was cut from, outermost first and without the root.
    pub enclosing: Vec<Vec<Stretch>>,
    pub is_point: bool,
}

impl Stretch {
    /// Checks that it lies within `0..extent`, as far as the static entries tell.
    fn check(&self, extent: &Int) -> Result<()> {
        let Self { offset, size, stride } = self;
        for (what, int) in [("offset", offset), ("size", size), ("stride", stride)] {
            ensure!(int.as_static().is_none_or(|n| n >= 0), "the {what} {int} is negative");
        }
        let Some(extent) = extent.as_static() else { return Ok(()) };
        let first = offset.as_static().unwrap_or(0);
        let (last, sum) = match (size.as_static(), stride.as_static()) {
            (Some(size @ 2..), Some(stride)) => {
                let last = i128::from(first) + i128::from(stride) * i128::from(size - 1);
                (last, format!("{offset} + {stride}*({size} - 1) = "))
            }
            (Some(1..), Some(_)) => (first.into(), String::new()),
            _ if offset.as_static().is_some() => (first.into(), String::new()),
            _ => return Ok(()),
        };
        ensure!(
            last < extent.into(),
            "out of bounds: it reaches index {sum}{last}, and its superset has only {extent}"
        );
        Ok(())
    }

    /// `inner`, which counts this stretch's indices, counted in what this one lies in.
    fn compose(&self, inner: &Self) -> Result<Self> {
        let offset = self.offset.plus(&self.stride.times(&inner.offset)?)?;
        Ok(Self { offset, size: inner.size.clone(), stride: self.stride.times(&inner.stride)? })
    }

    fn ints(&self) -> [&Int; 3] {
        [&self.offset, &self.size, &self.stride]
    }
}

impl Subset {
    pub fn space(sizes: Vec<Int>) -> Result<Self> {
        let whole =
            |size: &Int| Stretch { offset: Int::ZERO, size: size.clone(), stride: Int::ONE };
        if let Some(size) = sizes.iter().find(|size| matches!(size, Int::Static(..0))) {
            bail!("the size {size} is negative");
        }
        let dims = sizes.iter().map(whole).collect();
        Ok(Self { root: sizes, dims, enclosing: Vec::new(), is_point: false })
    }

    /// Law: index `i` of the result is index `offset + i * stride` of this tile.
    pub fn tile(&self, offsets: &[Int], sizes: &[Int], strides: &[Int]) -> Result<Self> {
        ensure!(!self.is_point, "a point has no subsets");
        let rank = self.dims.len();
        for (what, list) in [("offsets", offsets), ("sizes", sizes), ("strides", strides)] {
            ensure!(list.len() == rank, "{} {what} are given for {rank} dimensions", list.len());
        }
        let dim = |(index, outer): (usize, &Stretch)| {
            let [offset, size, stride] = [offsets, sizes, strides].map(|list| list[index].clone());
            let inner = Stretch { offset, size, stride };
            let composed = inner.check(&outer.size).and_then(|()| outer.compose(&inner));
            composed.map_err(|error| error.within(format_args!("dimension {index}")))
        };
        let dims = self.dims.iter().enumerate().map(dim).collect::<Result<_>>()?;
        let mut enclosing = self.enclosing.clone();
        if *self != Self::space(self.root.clone())? {
            enclosing.push(self.dims.clone());
        }
        enclosing.drain(..enclosing.len().saturating_sub(MAX_ENCLOSING));
        Ok(Self { root: self.root.clone(), dims, enclosing, is_point: false })
    }

    pub fn point(&self, indices: &[Int]) -> Result<Self> {
        let (given, rank) = (indices.len(), self.dims.len());
        ensure!(self.is_point || given == rank, "{given} indices are given for {rank} dimensions");
        let mut point = self.tile(indices, &vec![Int::ONE; rank], &vec![Int::ZERO; rank])?;
        point.dims.iter_mut().for_each(|dim| dim.stride = Int::ONE);
        Ok(Self { is_point: true, ..point })
    }

    /// Law: dimension `i` of the result, and of its root, is dimension `kept[i]`.
    pub fn drop_dims(&self, kept: &[i64]) -> Result<Self> {
        let mut seen = vec![false; self.dims.len()];
        for &dim in kept {
            let Some(seen) = usize::try_from(dim).ok().and_then(|dim| seen.get_mut(dim)) else {
                bail!("there is no dimension {dim} among {}", self.dims.len());
            };
            ensure!(!std::mem::replace(seen, true), "dimension {dim} is listed twice");
        }
        fn pick<T: Clone>(all: &[T], kept: &[i64]) -> Vec<T> {
            kept.iter().map(|&dim| all[dim as usize].clone()).collect()
        }
        Ok(Self {
            root: pick(&self.root, kept),
            dims: pick(&self.dims, kept),
            enclosing: self.enclosing.iter().map(|outer| pick(outer, kept)).collect(),
            is_point: self.is_point,
        })
    }

    /// [`Self::drop_dims`] that drops none.
    pub fn transpose_dims(&self, permutation: &[i64]) -> Result<Self> {
        let (given, rank) = (permutation.len(), self.dims.len());
        ensure!(given == rank, "a permutation of {given} dimensions is given for {rank}");
        self.drop_dims(permutation)
    }

    /// Law: `result(i..) == tensor(offset + i * stride..)`, mode by mode.
    pub fn materialize(&self, tensor: &Tensor) -> Result<Tensor> {
        let (layout, rank) = (&tensor.layout, self.dims.len());
        ensure!(
            layout.rank() == rank,
            "the tensor has rank {}, but the subset {rank}",
            layout.rank()
        );
        let (mut modes, mut linear) = (Vec::new(), true);
        for (index, ((mode, root), dim)) in
            layout.modes().zip(&self.root).zip(&self.dims).enumerate()
        {
            let size = mode.size()?;
            let differ = size.as_static().zip(root.as_static()).is_some_and(|(a, b)| a != b);
            ensure!(
                !differ,
                "mode {index} of the tensor has size {size}, but the space has {root}"
            );
            ensure!(!dim.size.is(0), "dimension {index} is empty, and a tensor cannot be");
            let part = part_of(&mode, dim)?;
            linear &= part.is_some();
            modes.extend(part);
        }
        let start = Nest::flat(self.dims.iter().map(|dim| Leaf::Int(dim.offset.clone())));
        if linear {
            return tensor.cut(&start, Nest::list(modes));
        }
        // No layout steps through nested modes from this start, so go by the tensor's own index.
        let by_index = Layout::compact(&layout.shape().product_each()?)?;
        let steps = by_index.leaves().zip(&self.dims).map(|(unit, dim)| {
            Ok(Layout::leaf(Dim::new(dim.size.clone(), unit.stride.times(&dim.stride)?)))
        });
        let mut view = tensor.with_layout(Nest::list(steps.collect::<Result<Vec<_>>>()?));
        let inner = Inner::Layout(Tensor::from(layout.clone()).into());
        view.stages.insert(0, Stage { offset: by_index.crd2idx(&start)?, inner, on_bytes: None });
        Ok(view)
    }

    /// Where it lies in its root, with each dynamic entry as its formula.
    pub fn describe(&self) -> String {
        let list =
            |ints: Vec<&Int>| ints.into_iter().map(Int::formula).collect::<Vec<_>>().join(", ");
        let [offsets, sizes, strides] =
            [0, 1, 2].map(|field| list(self.dims.iter().map(|dim| dim.ints()[field]).collect()));
        let place = format!("root [{}]  offsets [{offsets}]", list(self.root.iter().collect()));
        if self.is_point { place } else { format!("{place}  sizes [{sizes}]  strides [{strides}]") }
    }
}

/// The layout of `mode(offset + i * stride) - mode(offset)`, if composition finds one.
fn part_of(mode: &Layout, dim: &Stretch) -> Result<Option<Layout>> {
    let steps = Layout::leaf(Dim::new(dim.size.clone(), dim.stride.clone()));
    let composed = super::libraries::observe(|| super::composition(mode, &steps)).0;
    if coalesce(mode).as_leaf().is_some() {
        return composed.map(Some);
    }
    let (Ok(part), Some(offset), Some(stride)) =
        (composed, dim.offset.as_static(), dim.stride.as_static())
    else {
        return Ok(None);
    };
    let (Ok(whole), Ok(map)) = (mode.compile(), part.compile()) else { return Ok(None) };
    budget::spend(map.size() as u64)?;
    let moved = |i: i64| whole.at(offset).wrapping_add(map.at(i));
    let exact =
        (0..map.size()).all(|i| whole.at(offset.wrapping_add(i.wrapping_mul(stride))) == moved(i));
    Ok(exact.then_some(part))
}

/// Its `gml_st` type.
impl fmt::Display for Subset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_point {
            return f.write_str("!gml_st.point");
        }
        let size = |dim: &Stretch| dim.size.as_static().map_or("?".into(), |size| size.to_string());
        write!(f, "!gml_st.tile<{}>", self.dims.iter().map(size).collect::<Vec<_>>().join("x"))
    }
}
