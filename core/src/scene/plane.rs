//! A static layout or tensor on a grid: the offset in each cell.

use super::fold::Fold;
use super::palette::Ink;
use super::panel::{Panel, Shape};
use super::preimage::Preimage;
use super::subject::Answer;
use super::words::{digits, joined};
use crate::algebra::{IndexMap, IntTuple, Space, Swizzle, Tensor};
use crate::diagnostic::Result;
use crate::hardware::{Direction, SharedOp, Target, WORD_BYTES};

pub(super) struct Plane {
    pub tensor: Tensor,
    pub fold: Fold,
    /// `None` where a cell holds a coordinate.
    offsets: Option<IndexMap>,
    /// For a cell that holds a coordinate, its parts.
    parts: Vec<IndexMap>,
    preimage: Preimage,
    /// The lowest and highest offset, as far as the colours go.
    range: [i64; 2],
    /// The banks, for a tensor in shared memory.
    pub banks: Option<i64>,
}

impl Plane {
    pub fn new(tensor: Tensor, target: Target) -> Result<Self> {
        let (layout, fold) = (&tensor.layout, Fold::of(&tensor.layout)?);
        let gives_offsets = tensor.crd2idx(&0.into())?.int().is_ok() && !layout.has_basis();
        let offsets = gives_offsets.then(|| tensor.compile()).transpose()?;
        let parts = match layout.has_basis() {
            true => layout
                .axes()
                .into_iter()
                .map(|axis| layout.project(axis).compile())
                .collect::<Result<_>>()?,
            false => vec![layout.compile()?],
        };
        let load = SharedOp { direction: Direction::Load, bytes: 16, matrices: None };
        let shared = tensor.pointer().is_some_and(|pointer| pointer.space == Space::Shared);
        let banks = shared.then(|| target.bank_rule(load).banks);
        let mut plane = Self {
            preimage: Preimage::new(layout),
            tensor,
            fold,
            offsets,
            parts,
            range: [0, 0],
            banks,
        };
        // The extremes of a plain layout are where each leaf is at one of its ends.
        let (mut corners, mut weight) = ([0, 0], 1);
        for (extent, stride) in plane.tensor.layout.leaves().filter_map(|dim| dim.as_static()) {
            corners[usize::from(stride > 0)] += (extent - 1) * weight;
            weight *= extent;
        }
        let probes = (0..weight.min(256)).map(|probe| probe * (weight / 256).max(1)).chain(corners);
        let levels = probes.map(|index| plane.level(index));
        plane.range = levels
            .fold([i64::MAX, i64::MIN], |[low, high], level| [low.min(level), high.max(level)]);
        Ok(plane)
    }

    pub fn panel(&self, name: impl Into<String>) -> Panel {
        let widest = match self.offsets {
            Some(_) => digits(self.range[0]).max(digits(self.range[1])),
            None => self.text(self.fold.size() - 1).len(),
        };
        self.fold.panel(name).caption(self.tensor.without_iter().to_string()).label(widest, 1)
    }

    pub fn offset(&self, index: i64) -> Option<i64> {
        self.offsets.as_ref().map(|offsets| offsets.at(index))
    }

    pub fn offset_in(&self, cell: [i64; 2]) -> Option<i64> {
        self.offset(self.fold.index(cell)?)
    }

    fn level(&self, index: i64) -> i64 {
        let sum = || self.parts.iter().fold(0_i64, |sum, part| sum.saturating_add(part.at(index)));
        self.offset(index).unwrap_or_else(sum)
    }

    /// The colour of an offset, on a ramp from this tensor's lowest to its highest.
    pub fn ink_of(&self, offset: i64) -> Ink {
        Ink::ramp(offset, self.range[0], self.range[1])
    }

    pub fn ink(&self, cell: [i64; 2]) -> Ink {
        self.fold.index(cell).map_or(Ink::Paper, |index| self.ink_of(self.level(index)))
    }

    /// The offset or coordinate of an element.
    pub fn text(&self, index: i64) -> String {
        match self.offset(index) {
            Some(offset) => offset.to_string(),
            None => self.tensor.crd2idx(&index.into()).map(|at| at.to_string()).unwrap_or_default(),
        }
    }

    pub fn label(&self, cell: [i64; 2]) -> String {
        self.fold.index(cell).map(|index| self.text(index)).unwrap_or_default()
    }

    fn bit(&self, cell: [i64; 2]) -> Option<i64> {
        self.offset_in(cell)?.checked_mul(self.tensor.element()?.bits().into())
    }

    pub fn bank(&self, cell: [i64; 2]) -> Option<i64> {
        Some(self.bit(cell)?.div_euclid(8 * WORD_BYTES).rem_euclid(self.banks?))
    }

    /// A hue for each eighth of the banks, and a shade for each bank in it.
    pub fn bank_ink(&self, cell: [i64; 2]) -> Ink {
        let run = self.banks.unwrap_or(8) / 8;
        self.bank(cell).map_or(Ink::Paper, |bank| Ink::member(bank / run, bank % run + 1, run + 3))
    }

    /// The offset that the plain layout has to give for the tensor to give `offset`.
    fn unswizzled(&self, offset: i64) -> Option<i64> {
        // Applying a swizzle over and over comes back to the start.
        let undo = |offset: i64, swizzle: &Swizzle| {
            let orbit = std::iter::successors(Some(offset), |&x| Some(swizzle.apply(x)));
            orbit.take(64).find(|&x| swizzle.apply(x) == offset).unwrap_or(offset)
        };
        let (offsets, swizzles) = (self.offsets.as_ref()?, self.tensor.swizzles());
        let back = |offset: i64| swizzles.iter().rev().fold(offset, undo);
        let base = self
            .tensor
            .pointer()
            .filter(|_| !self.tensor.stages.is_empty())
            .and_then(|p| p.offset.as_static());
        let shifted = |offset: i64| back(offset.wrapping_sub(base.unwrap_or(0)));
        let linear = shifted(offset).wrapping_sub(shifted(offsets.finish(0)));
        (offsets.finish(linear) == offset).then_some(linear)
    }

    /// The cells that hold an offset.
    pub fn cells_with(&self, offset: i64) -> Vec<[i64; 2]> {
        let indices = self.unswizzled(offset).map(|linear| self.preimage.all(linear));
        indices.into_iter().flatten().filter_map(|index| self.fold.cell_at(index)).collect()
    }

    pub fn rings(&self, offset: Option<i64>) -> Vec<Shape> {
        offset
            .into_iter()
            .flat_map(|offset| self.cells_with(offset))
            .map(|cell| Shape::ring(cell, false))
            .collect()
    }

    /// Says where a cell's element is in memory.
    pub fn describe(&self, cell: [i64; 2], answer: &mut Answer) {
        let Some(index) = self.fold.index(cell) else { return };
        answer.offset = self.offset(index);
        answer.say(if answer.offset.is_some() { "offset" } else { "holds" }, self.text(index));
        match self.bit(cell) {
            Some(bit) if bit % 8 == 0 => answer.say("byte", bit >> 3),
            Some(bit) => answer.say("byte", format!("{}, bit {}", bit >> 3, bit & 7)),
            None => {}
        }
        self.bank(cell).inspect(|&bank| answer.say_bank(bank));
    }

    /// As [`Self::describe`], with the steps from the coordinate to the offset.
    pub fn explain(&self, cell: [i64; 2], answer: &mut Answer) {
        let (layout, Some(index)) = (&self.tensor.layout, self.fold.index(cell)) else { return };
        let natural = layout.natural_coord(&index.into()).unwrap_or_else(|_| IntTuple::from(index));
        if layout.depth() > 1 {
            answer.say("nested", &natural);
        }
        if self.fold.sizes().len() > 1 {
            answer.say("index", index);
        }
        self.describe(cell, answer);
        if let Some(offsets) =
            self.offsets.as_ref().filter(|_| (2..=8).contains(&layout.leaves().count()))
        {
            let terms = natural
                .leaves()
                .zip(layout.leaves())
                .map(|(at, dim)| format!("{at}·{}", dim.stride));
            answer
                .say("layout", format!("{} = {}", joined(terms, " + "), offsets.linear_at(index)));
        }
    }
}
