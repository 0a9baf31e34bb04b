//! Plans to set beside a plan: other sizes, and other layouts of its shared memory.

use super::array::Array;
use super::{CopyOptions, GemmOptions, Plan, SharedTile, defaults};
use crate::algebra::Tensor;
use crate::analysis::{self, BankReport, Candidates};
use crate::diagnostic::Result;
use crate::hardware::{Direction, Operand, Target};
use crate::partition::ThreadMap;

impl SharedTile {
    pub fn accesses(&self) -> [(Direction, ThreadMap); 2] {
        [(Direction::Store, self.store.clone()), (Direction::Load, self.load.clone())]
    }

    pub fn banks(&self, target: Target) -> Result<BankReport> {
        analysis::banks(&self.tensor, &self.accesses(), target)
    }
}

impl Plan {
    /// The same tiling on other global tensors.
    fn on(&self, tensors: &[Tensor]) -> Result<Self> {
        match self {
            Self::Copy(copy) => Self::copy(&tensors[0], &tensors[1], copy.options()),
            Self::Gemm(gemm) => Self::gemm(&tensors[0], &tensors[1], &tensors[2], gemm.options()),
        }
    }

    pub fn on_tensors_of(&self, other: &Self) -> Result<Self> {
        self.on(&other.arrays().into_iter().map(|array| array.tensor.clone()).collect::<Vec<_>>())
    }

    /// The same tiling on compact tensors of another [`shape`](Self::shape).
    pub fn resized(&self, shape: &[i64]) -> Result<Self> {
        let resize = |(array, operand): (&Array, Operand)| match self {
            Self::Copy(_) => array.resized(shape),
            Self::Gemm(_) => array.resized(&operand.axes().map(|axis| shape[axis])),
        };
        self.on(&self
            .arrays()
            .into_iter()
            .zip(Operand::ALL)
            .map(resize)
            .collect::<Result<Vec<_>>>()?)
    }

    /// The shape with each extent halved, but not below one tile.
    fn half_of(&self, shape: &[i64]) -> Option<Vec<i64>> {
        let half: Vec<i64> = shape
            .iter()
            .zip(self.tile())
            .map(|(&extent, &tile)| (extent / 2).max(tile.min(extent)))
            .collect();
        (half != shape).then_some(half)
    }

    /// `None` for a problem of one tile.
    pub fn halved(&self) -> Result<Option<Self>> {
        self.half_of(&self.shape()).map(|shape| self.resized(&shape)).transpose()
    }

    /// Shapes in this one's proportions, from an eighth of each extent to eight times it.
    pub fn sweep(&self) -> Vec<Vec<i64>> {
        let mut shapes: Vec<Vec<i64>> =
            std::iter::successors(Some(self.shape()), |shape| self.half_of(shape))
                .take(4)
                .collect();
        shapes.reverse();
        shapes.extend([2, 4, 8].map(|factor| {
            self.shape()
                .iter()
                .map(|&extent| if extent > 1 { extent * factor } else { 1 })
                .collect()
        }));
        shapes
    }

    /// The worst bank conflict on `target`, where 1 is none; `None` if nothing is staged.
    pub fn conflict_ways(&self, target: Target) -> Result<Option<i64>> {
        self.shared_tiles()?
            .iter()
            .try_fold(None, |worst, tile| Ok(worst.max(Some(tile.banks(target)?.total.ways))))
    }

    /// The other ways to stage the same work: not at all, in plain tiles, and in the best padded
    /// and the best swizzled ones for `target`. A variant that repeats an earlier one is left out.
    pub fn variants(&self, target: Target) -> Result<Vec<(&'static str, Self)>> {
        let staged = if self.stages() == 0 { self.with_staging()? } else { self.clone() };
        let plain = |array: &Array| {
            defaults::padded_tile(
                array,
                &array.shape[..array.shape.len().min(staged.tile_rank())],
                0,
            )
        };
        let naive = staged
            .with_shared(staged.shared_arrays().into_iter().map(plain).collect::<Result<_>>()?)?;
        let mut variants = vec![("naive", naive.clone())];
        for (label, candidates) in
            [("padded", Candidates::Paddings), ("swizzled", Candidates::Swizzles)]
        {
            let cure = |tile: &SharedTile| {
                Ok(analysis::find_swizzle(&tile.tensor, &tile.accesses(), target, candidates)?
                    .report
                    .traffic
                    .tensor)
            };
            let variant = naive
                .with_shared(naive.shared_tiles()?.iter().map(cure).collect::<Result<_>>()?)?;
            if variant != naive {
                variants.push((label, variant));
            }
        }
        if self.stages() > 0 {
            variants.extend(self.with_shared(Vec::new()).ok().map(|direct| ("no staging", direct)));
        }
        Ok(variants)
    }

    fn tile_rank(&self) -> usize {
        self.arrays()[0].shape.len()
    }

    fn shared_arrays(&self) -> Vec<&Array> {
        match self {
            Self::Copy(copy) => copy.through.iter().collect(),
            Self::Gemm(gemm) => gemm.staging.iter().map(|staging| &staging.smem).collect(),
        }
    }

    /// The usual staged kernel for a plan that has no shared memory.
    fn with_staging(&self) -> Result<Self> {
        match self {
            Self::Copy(copy) => {
                let (src, dst, tile) =
                    (&copy.src, &copy.dst, defaults::square_tile(&copy.src, &copy.dst));
                let [load, store] =
                    [src, dst].map(|array| defaults::spread(array, &tile, 1, defaults::THREADS));
                let through = Some(defaults::padded_tile(src, &tile, 0)?);
                Self::copy(
                    &src.tensor,
                    &dst.tensor,
                    CopyOptions { load: Some(load?), store: Some(store?), through },
                )
            }
            Self::Gemm(gemm) => Self::gemm(
                &gemm.a.tensor,
                &gemm.b.tensor,
                &gemm.c.tensor,
                GemmOptions { stages: Some(1), ..gemm.options() },
            ),
        }
    }

    /// The same threads with other shared tiles, or with none.
    fn with_shared(&self, tiles: Vec<Tensor>) -> Result<Self> {
        match self {
            Self::Copy(copy) => {
                let store = (!tiles.is_empty()).then(|| copy.store.clone());
                Self::copy(
                    &copy.src.tensor,
                    &copy.dst.tensor,
                    CopyOptions { store, through: tiles.first().cloned(), ..copy.options() },
                )
            }
            Self::Gemm(gemm) => {
                let options = match &tiles[..] {
                    [a, b] => {
                        GemmOptions { smem: [Some(a.clone()), Some(b.clone())], ..gemm.options() }
                    }
                    _ => GemmOptions {
                        mma: Some(gemm.mma.clone()),
                        tile: Some(gemm.tile),
                        stages: Some(0),
                        ..GemmOptions::default()
                    },
                };
                Self::gemm(&gemm.a.tensor, &gemm.b.tensor, &gemm.c.tensor, options)
            }
        }
    }
}
