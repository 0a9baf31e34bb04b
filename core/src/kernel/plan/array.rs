//! A user's tensor, checked for use in a kernel.

use serde::{Deserialize, Serialize};

use super::fragment::LANE;
use super::window::is_vector;
use super::{coordinate_text, dimensions};
use crate::algebra::{Dim, Element, Inner, Int, IntTuple, Iter, Layout, Pointer, Space, Tensor};
use crate::diagnostic::{Result, bail, budget, ensure, error};
use crate::kernel::ir::{Scalar, bytes_of};
use crate::partition::{coordinate_in, extents};

/// WGSL indexes with 32 bits, and a ragged tile reaches past the end.
const MAX_ELEMENTS: i64 = 1 << 30;
const MAX_RANK: usize = 8;

/// A static tensor in its own buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Array {
    /// Its keyword, and its name in the kernel.
    pub name: String,
    pub tensor: Tensor,
    /// What its bits are moved as.
    pub scalar: Scalar,
    pub shape: Vec<i64>,
    /// The elements of its buffer, padding included.
    pub len: u32,
    /// Added to each offset, so that a negative stride stays inside the buffer.
    shift: i64,
}

impl Array {
    pub fn global(name: &str, tensor: &Tensor) -> Result<Self> {
        let space = tensor.pointer().map(|pointer| pointer.space);
        ensure!(
            matches!(space, Some(Space::Global | Space::BufferDesc | Space::Generic)),
            "{name} must be a tensor in global memory, such as gmem(Float32, layout)"
        );
        Self::new(name, tensor)
    }

    /// A tile through which elements of `source` are staged.
    pub fn shared(name: &str, tensor: &Tensor, source: &Self) -> Result<Self> {
        let space = tensor.pointer().map(|pointer| pointer.space);
        ensure!(
            space == Some(Space::Shared),
            "{name} must be a tensor in shared memory, such as smem(Float32, layout)"
        );
        let array = Self::new(name, tensor)?;
        array.check_element(source)?;
        array.check_writable()?;
        Ok(array)
    }

    fn new(name: &str, tensor: &Tensor) -> Result<Self> {
        ensure!(
            tensor.is_static(),
            "a kernel needs static sizes, strides and offsets, but {name} has a run-time value"
        );
        let element = tensor.element().unwrap_or(Element::F32);
        let scalar = match (element, element.bits()) {
            (Element::F32 | Element::TF32, _) => Scalar::F32,
            (Element::F16, _) => Scalar::F16,
            (Element::I32, _) => Scalar::I32,
            (Element::I8, _) => Scalar::I8,
            (_, 32) => Scalar::U32,
            (_, 16) => Scalar::BF16,
            (_, 8) => Scalar::U8,
            (_, bits) => bail!(
                "a kernel's elements have 8, 16 or 32 bits, but {name} holds {element}, which has {bits}"
            ),
        };
        let (shape, size) = (extents(&tensor.layout)?.to_vec(), tensor.layout.static_size()?);
        ensure!(
            (1..=MAX_RANK).contains(&shape.len()),
            "a kernel's tensors have 1 to {MAX_RANK} modes, but {name} has {}",
            shape.len()
        );
        ensure!(
            (1..=MAX_ELEMENTS).contains(&size),
            "{name} has {size} elements, and a kernel takes 1 to {MAX_ELEMENTS}"
        );
        let tensor = Tensor { parent: None, ..tensor.clone() };
        let mut array = Self { name: name.into(), tensor, scalar, shape, len: 0, shift: 0 };
        let (low, high) = (array.offset(&array.coordinates())?.range()).ok_or_else(|| {
            error!("the offsets of {name} must not be negative where they are swizzled")
        })?;
        array.shift = low.saturating_neg().max(0);
        let len = high.saturating_add(array.shift).saturating_add(1);
        ensure!(
            len <= MAX_ELEMENTS,
            "{name} spans {len} elements, more than the limit of {MAX_ELEMENTS}"
        );
        array.len = len as u32;
        Ok(array)
    }

    /// A GEMM's shared tile, without the third mode that its stages may be.
    pub(super) fn first_stage(&self) -> Result<Tensor> {
        match self.shape.len() {
            2 => Ok(self.tensor.clone()),
            _ => self.tensor.slice(&IntTuple::list([IntTuple::keep(), IntTuple::keep(), 0.into()])),
        }
    }

    pub fn element_type(&self) -> Element {
        self.tensor.element().unwrap_or(Element::F32)
    }

    pub fn size(&self) -> i64 {
        self.shape.iter().product()
    }

    pub fn bytes(&self) -> u64 {
        bytes_of(self.scalar, self.len)
    }

    /// The element at a column-major index, as in `c(3, 5)`.
    pub fn element(&self, index: i64) -> String {
        format!("{}{}", self.name, coordinate_text(&coordinate_in(&self.shape, index)))
    }

    /// From a column-major index to a place in the buffer.
    pub fn places(&self) -> Result<impl Fn(i64) -> usize + use<>> {
        let (map, shift) = (self.tensor.compile()?, self.shift);
        Ok(move |index| (map.at(index) + shift) as usize)
    }

    /// The place in the buffer of a coordinate, of which any further modes are ignored.
    pub(super) fn offset(&self, coordinate: &[Int]) -> Result<Int> {
        let mut offset = Int::ZERO;
        for (mode, at) in self.tensor.layout.modes().zip(coordinate) {
            offset = offset.plus(&mode.at(at)?)?;
        }
        self.tensor.finish(offset.simplified().into())?.int()?.plus(&self.shift.into())
    }

    fn coordinates(&self) -> Vec<Int> {
        self.shape
            .iter()
            .enumerate()
            .map(|(mode, &extent)| Int::index(format!("c{mode}"), extent))
            .collect()
    }

    /// The modes, from the one whose neighbours are nearest in memory.
    pub fn order(&self) -> Vec<usize> {
        let step = |mode: Layout| {
            let first = mode.leaves().filter_map(Dim::as_static).find(|&(extent, _)| extent > 1);
            first
                .map(|(_, stride)| stride.unsigned_abs())
                .filter(|&stride| stride > 0)
                .unwrap_or(u64::MAX)
        };
        let mut steps: Vec<(u64, usize)> = self.tensor.layout.modes().map(step).zip(0..).collect();
        steps.sort_unstable();
        steps.into_iter().map(|(_, mode)| mode).collect()
    }

    /// The widest aligned vector along `mode`, in elements.
    pub(super) fn vector(&self, mode: usize) -> Result<i64> {
        let mut lanes = i64::from(self.scalar.max_lanes());
        while lanes > 1 {
            if self.shape.get(mode).is_some_and(|extent| extent % lanes == 0) {
                let mut coordinate = self.coordinates();
                let run = Int::index("run", self.shape[mode] / lanes).times(&lanes.into())?;
                coordinate[mode] = run.plus(&Int::index(LANE, lanes))?;
                if is_vector(&self.offset(&coordinate)?, lanes)? {
                    break;
                }
            }
            lanes /= 2;
        }
        Ok(lanes)
    }

    pub(super) fn check_element(&self, source: &Self) -> Result<()> {
        let (own, other) = (self.element_type(), source.element_type());
        ensure!(
            own == other,
            "{} holds {own} but {} holds {other}, and a copy does not convert",
            self.name,
            source.name
        );
        Ok(())
    }

    /// No two elements of what is written may share an offset.
    pub(super) fn check_writable(&self) -> Result<()> {
        let mut dims: Vec<(u64, usize)> = (self.tensor.layout.leaves().filter_map(Dim::as_static))
            .filter(|&(extent, _)| extent > 1)
            .map(|(extent, stride)| (stride.unsigned_abs(), extent as usize))
            .collect();
        dims.sort_unstable();
        let nested = dims.iter().try_fold(0, |reach, &(stride, extent)| {
            (stride > reach).then(|| reach + stride * (extent as u64 - 1))
        });
        if nested.is_some()
            && self.tensor.stages.iter().all(|stage| matches!(stage.inner, Inner::Swizzle(_)))
        {
            return Ok(());
        }
        let (place, enough) = (self.places()?, self.size().min(i64::from(self.len) + 1));
        budget::spend(2 * enough as u64 + u64::from(self.len) / 64)?;
        let mut seen = vec![0_u64; self.len.div_ceil(64) as usize];
        for index in 0..enough {
            let at = place(index);
            if seen[at / 64] >> (at % 64) & 1 == 1 {
                let first = self.element((0..index).find(|&other| place(other) == at).unwrap_or(0));
                bail!(
                    "{first} and {} are both at offset {at}, so writing one would lose the other",
                    self.element(index)
                );
            }
            seen[at / 64] |= 1 << (at % 64);
        }
        Ok(())
    }

    /// A compact tensor of another shape, whose modes are in the same order.
    pub(super) fn resized(&self, shape: &[i64]) -> Result<Tensor> {
        ensure!(
            shape.len() == self.shape.len(),
            "{} cannot take the shape {}",
            self.name,
            dimensions(shape)
        );
        Ok(self.tensor_in(Space::Global, ordered(shape, &self.order(), 0)?))
    }

    /// A tensor of this element type, aligned for any vector.
    pub(super) fn tensor_in(&self, space: Space, layout: Layout) -> Tensor {
        view(self.element_type(), space, layout)
    }
}

pub(in crate::kernel) fn view(element: Element, space: Space, layout: Layout) -> Tensor {
    Tensor::from(layout).with_iter(Iter::Pointer(Pointer::new(element, space).aligned(16)))
}

/// The layout of `shape` whose modes are in `order`, with `padding` after each run of the first.
pub fn ordered(shape: &[i64], order: &[usize], mut padding: i64) -> Result<Layout> {
    let (mut strides, mut stride) = (vec![0; shape.len()], Int::ONE);
    for &mode in order.iter().filter(|&&mode| mode < shape.len()) {
        strides[mode] = stride.require_static("a stride")?;
        stride = stride.times(&shape[mode].into())?.plus(&std::mem::take(&mut padding).into())?;
    }
    Layout::new(&IntTuple::of(shape.iter().copied()), &IntTuple::of(strides))
}
