//! Builds a linear layout from the inside out: each step repeats the tile so far.

use super::MAX_BITS;
use crate::algebra::Bases;
use crate::diagnostic::{Result, ensure};

/// The index that gets new bits. Shared layouts count their offsets as registers.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Register,
    Lane,
    Warp,
}

pub(super) struct Tiling {
    /// The extents that the bases span so far.
    pub tile: Vec<i64>,
    bases: [Bases; 3],
}

pub(super) fn log2(count: i64, what: &str) -> Result<usize> {
    ensure!(count > 0 && count.count_ones() == 1, "{what} must be a power of two, not {count}");
    Ok(count.ilog2() as usize)
}

impl Tiling {
    pub fn new(rank: usize) -> Self {
        Self { tile: vec![1; rank], bases: Default::default() }
    }

    /// Adds bases that count in tiles, and grows the tile to span them.
    pub fn repeat(&mut self, inputs: &[(Input, Bases)]) -> Result<()> {
        let unit = self.tile.clone();
        for (input, basis) in
            inputs.iter().flat_map(|(i, bases)| bases.iter().map(move |b| (*i, b)))
        {
            let scaled: Vec<i64> =
                basis.iter().zip(&unit).map(|(at, by)| at.saturating_mul(*by)).collect();
            self.push(input, scaled)?;
        }
        Ok(())
    }

    /// Adds one basis as it is, and grows the tile to span it.
    pub fn push(&mut self, input: Input, basis: Vec<i64>) -> Result<()> {
        let fits = self.bases[input as usize].len() < MAX_BITS
            && basis.iter().all(|at| *at < 1 << MAX_BITS);
        ensure!(fits, "a layout may have at most {MAX_BITS} bases");
        for (extent, &at) in self.tile.iter_mut().zip(&basis) {
            *extent = (*extent).max((at as u64 + 1).next_power_of_two() as i64);
        }
        self.bases[input as usize].push(basis);
        Ok(())
    }

    /// `count` values of `input` lay the tile side by side along `dim`.
    pub fn step(&mut self, input: Input, dim: usize, count: i64) -> Result<()> {
        (0..log2(count, "each count in a layout")?).try_for_each(|_| {
            let mut basis = vec![0; self.tile.len()];
            basis[dim] = self.tile[dim];
            self.push(input, basis)
        })
    }

    /// `count` values of `input` all hold the same elements.
    pub fn copies(&mut self, input: Input, count: i64) -> Result<()> {
        let bits = log2(count, "each count in a layout")?;
        (0..bits).try_for_each(|_| self.push(input, vec![0; self.tile.len()]))
    }

    /// [`Self::step`] along each of `order`, but [`Self::copies`] along `shared`.
    pub fn steps(
        &mut self,
        input: Input,
        counts: &[i64],
        order: &[usize],
        shared: Option<usize>,
    ) -> Result<()> {
        order.iter().try_for_each(|&dim| match shared == Some(dim) {
            true => self.copies(input, counts[dim]),
            false => self.step(input, dim, counts[dim]),
        })
    }

    /// More registers, until the tile is `extent` long along `dim`.
    pub fn fill(&mut self, dim: usize, extent: i64) -> Result<()> {
        self.step(Input::Register, dim, (extent / self.tile[dim]).max(1))
    }

    /// Fits the tile to `shape`: registers repeat it in `order`, and what sticks out becomes a copy.
    pub fn fit(&mut self, shape: &[i64], order: &[usize]) -> Result<()> {
        order.iter().try_for_each(|&dim| self.fill(dim, shape[dim]))?;
        for basis in self.bases.iter_mut().flatten() {
            basis.iter_mut().zip(shape).for_each(|(at, extent)| *at %= extent);
        }
        Ok(())
    }

    pub fn take(&mut self, input: Input) -> Bases {
        std::mem::take(&mut self.bases[input as usize])
    }
}

/// One block's share of `shape`, and the blocks' bases in elements.
pub(super) fn split_cluster(shape: &[i64], mut blocks: Bases) -> (Vec<i64>, Bases) {
    let mut share = shape.to_vec();
    for (dim, extent) in share.iter_mut().enumerate() {
        let spanned = blocks.iter().map(|basis| basis[dim] % *extent).max().unwrap_or(0);
        let whole = *extent;
        *extent /= (spanned as u64 + 1).next_power_of_two() as i64;
        blocks.iter_mut().for_each(|basis| basis[dim] = basis[dim] % whole * *extent);
    }
    (share, blocks)
}
