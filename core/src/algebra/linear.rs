//! Layouts that are linear over F2, as Triton's are: each bit of an index stands for a
//! coordinate, and the bits combine by XOR.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::coalesce::coalesce;
use super::element::Element;
use super::layout::{Dim, Layout};
use super::swizzle::Swizzle;
use super::tensor::{Inner, Tensor};

/// The coordinate of each bit of one index, lowest bit first.
pub type Bases = Vec<Vec<i64>>;

/// The indices that a [`LinearLayout`] maps to coordinates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inputs {
    /// Which element each register of each thread holds.
    Distributed { register: Bases, lane: Bases, warp: Bases },
    /// Which element lies at each offset of shared memory.
    Shared { offset: Bases },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinearLayout {
    /// The type as Triton writes it, with its aliases spelled out.
    pub text: String,
    /// Powers of two.
    pub shape: Vec<i64>,
    pub element: Option<Element>,
    pub inputs: Inputs,
    /// The blocks of a cluster.
    pub block: Bases,
}

impl LinearLayout {
    /// Each index's name and bases, in Triton's order.
    pub fn bases(&self) -> Vec<(&'static str, &Bases)> {
        let mut bases = match &self.inputs {
            Inputs::Distributed { register, lane, warp } => {
                vec![("register", register), ("lane", lane), ("warp", warp)]
            }
            Inputs::Shared { offset } => vec![("offset", offset)],
        };
        bases.push(("block", &self.block));
        bases
    }

    /// The bases of a thread's number: lanes, then warps, then blocks. Empty for shared memory.
    pub fn thread_bases(&self) -> Bases {
        match &self.inputs {
            Inputs::Distributed { lane, warp, .. } => [&lane[..], warp, &self.block].concat(),
            Inputs::Shared { .. } => Vec::new(),
        }
    }

    /// The same function as a CuTe layout, where there is one: from (thread, value) to the
    /// column-major index, or for shared memory from a coordinate to its offset.
    pub fn to_cute(&self) -> Option<Tensor> {
        match &self.inputs {
            Inputs::Distributed { register, .. } => {
                let (threads, values) =
                    (self.indices(&self.thread_bases()), self.indices(register));
                let all = threads.iter().chain(&values);
                // XOR is a sum only where no two bases share a bit.
                all.copied()
                    .try_fold(0, |seen, index| (seen & index == 0).then_some(seen | index))?;
                Some(Layout::list([strided(&threads), strided(&values)]).into())
            }
            Inputs::Shared { offset } => {
                self.swizzled(&self.indices(&[&offset[..], &self.block].concat()))
            }
        }
    }

    /// Whether every element has an owner, or an offset.
    pub fn is_onto(&self) -> bool {
        let all = self.bases().into_iter().flat_map(|(_, bases)| self.indices(bases));
        preimages(&all.collect::<Vec<_>>(), self.bits()).is_some()
    }

    fn bits(&self) -> u32 {
        self.shape.iter().map(|extent| extent.ilog2()).sum()
    }

    fn indices(&self, bases: &Bases) -> Vec<i64> {
        let index = |basis: &Vec<i64>| {
            basis.iter().zip(&self.shape).rev().fold(0, |index, (at, extent)| index * extent + at)
        };
        bases.iter().map(index).collect()
    }

    /// Each bit of a coordinate goes to one offset bit of its own, its highest, and may flip
    /// lower ones; flips at one distance from neighbouring bits make one swizzle.
    fn swizzled(&self, indices: &[i64]) -> Option<Tensor> {
        let offsets = preimages(indices, self.bits())?;
        let strides: Vec<i64> = offsets.iter().map(|offset| 1 << offset.ilog2()).collect();
        let mut rest = &strides[..];
        let modes =
            self.shape.iter().filter_map(|extent| rest.split_off(..extent.ilog2() as usize));
        let mut tensor = Tensor::from(Layout::list(modes.map(strided)));

        let mut flips = Vec::new();
        for offset in &offsets {
            let top = offset.ilog2();
            flips.extend((0..top).filter(|bit| offset >> bit & 1 == 1).map(|bit| (top - bit, bit)));
        }
        flips.sort_unstable();
        for run in flips.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1) {
            let swizzle = Swizzle::new(run.len() as i64, run[0].1.into(), run[0].0.into()).ok()?;
            tensor = Tensor::composed(Inner::Swizzle(swizzle), 0.into(), &tensor).ok()?;
        }
        let map = tensor.compile().ok()?;
        let own_bits =
            strides.iter().fold(0, |all, stride| all | stride).count_ones() == self.bits();
        let agrees = offsets.iter().zip(0..).all(|(&offset, bit)| map.at(1 << bit) == offset);
        (own_bits && agrees).then_some(tensor)
    }
}

fn strided(strides: &[i64]) -> Layout {
    coalesce(&Layout::from_dims(strides.iter().map(|&stride| Dim::new(2, stride))))
}

/// For each of `bits` output bits, the set of `images` whose XOR is that bit (Gauss-Jordan).
fn preimages(images: &[i64], bits: u32) -> Option<Vec<i64>> {
    let mut rows: Vec<(i64, i64)> =
        images.iter().zip(0..).map(|(&to, bit)| (to, 1 << bit)).collect();
    for bit in 0..bits as usize {
        let found = (bit..rows.len()).find(|&row| rows[row].0 >> bit & 1 == 1)?;
        rows.swap(bit, found);
        let pivot = rows[bit];
        for (index, row) in rows.iter_mut().enumerate() {
            if index != bit && row.0 >> bit & 1 == 1 {
                *row = (row.0 ^ pivot.0, row.1 ^ pivot.1);
            }
        }
    }
    Some(rows[..bits as usize].iter().map(|row| row.1).collect())
}

impl fmt::Display for LinearLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
