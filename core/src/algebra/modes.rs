//! Picking and regrouping modes, alike for tuples and layouts.

use std::ops::Range;

use super::nest::{Nest, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, budget, ensure};

impl<T: Clone> Nest<T> {
    /// The mode at the end of `path`.
    pub fn get(&self, path: impl IntoIterator<Item = usize>) -> Result<Self> {
        Ok(path.into_iter().try_fold(self.part(), Part::mode)?.to_nest())
    }

    /// The tuple of the modes at `indices`.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Result<Self> {
        let mut modes = Vec::new();
        for index in indices {
            budget::spend(self.node_count() as u64)?;
            modes.push(self.mode(index)?);
        }
        Ok(Self::list(modes))
    }

    /// The tuple of the modes in `range`.
    pub fn take(&self, range: Range<usize>) -> Result<Self> {
        let (Range { start, end }, rank) = (range, self.rank());
        ensure!(end <= rank, "modes {start}..{end} run past the rank, {rank}");
        ensure!(start < end, "modes {start}..{end} are none at all");
        Ok(Self::list(self.modes().take(end).skip(start)))
    }

    /// The modes in `range` gathered into one.
    pub fn group(&self, range: Range<usize>) -> Result<Self> {
        let gathered = self.take(range.clone())?;
        if self.as_leaf().is_some() {
            return Ok(self.clone());
        }
        let (before, after) = (self.modes().take(range.start), self.modes().skip(range.end));
        Ok(Self::list(before.chain([gathered]).chain(after)))
    }

    /// The modes of mode `index` in its place: the inverse of [`Self::group`].
    pub fn ungroup(&self, index: usize) -> Result<Self> {
        let inner = self.mode(index)?;
        let (before, after) = (self.modes().take(index), self.modes().skip(index + 1));
        Ok(Self::list(before.chain(inner.modes()).chain(after)))
    }

    /// All leaves in one tuple; a leaf stays a leaf.
    #[must_use]
    pub fn flatten(&self) -> Self {
        match self.as_leaf() {
            Some(_) => self.clone(),
            None => Self::flat(self.leaves().cloned()),
        }
    }

    #[must_use]
    pub fn append(&self, mode: &Self) -> Self {
        Self::list(self.modes().chain([mode.clone()]))
    }

    #[must_use]
    pub fn prepend(&self, mode: &Self) -> Self {
        Self::list([mode.clone()].into_iter().chain(self.modes()))
    }

    /// A tuple of at least `rank` modes, filled up with `filler`.
    #[must_use]
    pub fn padded(&self, rank: usize, filler: &Self) -> Self {
        let missing = rank.saturating_sub(self.rank());
        Self::list(self.modes().chain(std::iter::repeat_n(filler.clone(), missing)))
    }

    /// The modes where `coord` has a `*`. As in FlyDSL, a lone mode loses its brackets.
    pub fn slice(&self, coord: &IntTuple) -> Result<Self> {
        Ok(self.sift_flat(coord, true)?.unwrapped())
    }

    /// The tuple of the modes where `coord` has a `*`, or else of those where it has none.
    pub fn sift_flat(&self, coord: &IntTuple, stars: bool) -> Result<Self> {
        let kept = self.pair_with(coord)?.into_iter().filter(|(_, at)| at.is_keep() == stars);
        let modes = Self::list(kept.map(|(mode, _)| mode.to_nest()));
        Ok(if coord.as_leaf().is_some() { modes.unwrapped() } else { modes })
    }

    /// Each leaf of `guide` with the mode it stands for. The guide may be nested less deeply.
    pub fn pair_with<'a>(&'a self, guide: &'a IntTuple) -> Result<Vec<(Part<'a, T>, &'a Leaf)>> {
        fn walk<'a, T>(
            nest: Part<'a, T>,
            guide: Part<'a, Leaf>,
            pairs: &mut Vec<(Part<'a, T>, &'a Leaf)>,
        ) -> Result<()> {
            if let Some(leaf) = guide.as_leaf() {
                pairs.push((nest, leaf));
                return Ok(());
            }
            let (wanted, given) = (nest.rank(), guide.rank());
            ensure!(wanted == given, "{guide} has rank {given}, but the shape has rank {wanted}");
            nest.modes().zip(guide.modes()).enumerate().try_for_each(|(index, (mode, guide))| {
                walk(mode, guide, pairs).map_err(|error| error.within(format_args!("mode {index}")))
            })
        }
        let mut pairs = Vec::new();
        walk(self.part(), guide.part(), &mut pairs)?;
        Ok(pairs)
    }
}
