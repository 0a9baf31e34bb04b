//! Who holds which element: the one form that every access takes for analyses and pictures.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::function::Function;
use super::size;
use crate::algebra::Layout;
use crate::diagnostic::{Result, budget, ensure, error};
use crate::hardware::{LaneSet, Register, Registers, Target, Transfer};

/// A position in a tile, or a tile's extents: one number for each top-level mode.
pub type Coord = SmallVec<[i64; 4]>;

/// A thread, and an index among that thread's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub thread: i64,
    pub value: i64,
}

/// From (thread, value) to a coordinate and back, at a cost that no tile's size changes.
///
/// A pattern covers one [`tile`](Self::tile), and is repeated over a [`shape`](Self::shape).
/// A value is an index into the thread's partition of a tensor of that shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadMap {
    function: Function,
    tile: Coord,
    shape: Coord,
    /// Tiles along each axis of the shape.
    repeats: Coord,
    /// For each axis, how many of a thread's values in the tile are numbered before its repeats.
    repeats_after: Coord,
    threads: i64,
    tile_values: i64,
    /// Threads, modulo 64, that hold nothing although the function gives them an index.
    pub(super) idle: LaneSet,
    /// The lanes of a wave, where the access fixes them.
    pub(super) wave: Option<i64>,
    /// How a thread's values reach memory.
    pub transfer: Transfer,
    /// The values of one thread that one atom takes.
    pub atom_values: i64,
    /// The width of a value, where the access fixes it.
    pub value_bits: Option<i64>,
    pub registers: Option<Registers>,
    /// Whether several owners of an element are meant, as for an MMA's operand.
    pub replicates: bool,
    /// The instruction's mnemonic, if there is one.
    pub instruction: Option<String>,
}

/// The most (thread, value) pairs that [`ThreadMap::table`] lists.
const MAX_TABLE: i64 = 1 << 22;

fn product(extents: &[i64]) -> Result<i64> {
    let product = extents.iter().try_fold(1_i64, |product, &extent| product.checked_mul(extent));
    product.ok_or_else(|| error!("the product of {extents:?} does not fit in 64 bits"))
}

impl ThreadMap {
    /// In [`Self::table`], a value that lies outside the shape or belongs to an idle thread.
    pub const NOWHERE: u32 = u32::MAX;

    /// A bare layout from (thread, value) to the column-major index in `tile`. With one mode,
    /// each thread has one value.
    pub fn new(tv: &Layout, tile: &[i64]) -> Result<Self> {
        ensure!(tv.rank() <= 2, "a thread/value layout has two modes, but {tv} has {}", tv.rank());
        let tv = match tv.rank() {
            2 => tv.clone(),
            _ => Layout::list([tv.clone(), Layout::unit()]),
        };
        ensure!(tv.is_static(), "a thread/value layout must be static, but {tv} is not");
        let (threads, values) = (size(&tv.mode(0)?)?, size(&tv.mode(1)?)?);
        product(&[threads, values])?;
        Self::of(Function::strided(tv)?, tile, threads, values)
    }

    /// An F2-linear layout: each bit of the thread and of the value, lowest first, stands for a
    /// coordinate in `tile`, and those combine by XOR. `wave` threads make a wave.
    pub fn linear(
        tile: &[i64],
        threads: &[Vec<i64>],
        values: &[Vec<i64>],
        wave: i64,
    ) -> Result<Self> {
        ensure!(threads.len() + values.len() < 62, "a linear layout may have at most 61 bases");
        ensure!(
            tile.iter().all(|extent| extent.count_ones() == 1),
            "a linear layout needs extents that are powers of two, unlike {tile:?}"
        );
        product(tile)?;
        let indices = |bases: &[Vec<i64>]| -> Result<Vec<i64>> {
            let index = |basis: &Vec<i64>| {
                index_in(tile, basis)
                    .ok_or_else(|| error!("the basis {basis:?} lies outside {tile:?}"))
            };
            bases.iter().map(index).collect()
        };
        let function = Function::linear(&indices(threads)?, &indices(values)?);
        let map = Self::of(function, tile, 1 << threads.len(), 1 << values.len())?;
        Ok(Self { wave: Some(wave), replicates: true, ..map })
    }

    /// A thread's share has `modes`: values, then repeats within the tile along each axis. Those
    /// repeats and the tiles along the same axis are numbered together.
    pub(super) fn with_repeats(threads: Layout, modes: Vec<Layout>, tile: &[i64]) -> Result<Self> {
        let values = Layout::list(modes);
        let sizes = super::extents(&values)?;
        let map = Self::new(&Layout::list([threads, values]), tile)?;
        Ok(Self {
            repeats_after: (2..=sizes.len()).map(|end| sizes[..end].iter().product()).collect(),
            ..map
        })
    }

    fn of(function: Function, tile: &[i64], threads: i64, tile_values: i64) -> Result<Self> {
        ensure!(
            !tile.is_empty() && tile.iter().all(|&extent| extent > 0),
            "a tile needs positive extents, unlike {tile:?}"
        );
        product(tile)?;
        Ok(Self {
            function,
            tile: tile.into(),
            shape: tile.into(),
            repeats: smallvec![1; tile.len()],
            repeats_after: smallvec![tile_values; tile.len()],
            threads,
            tile_values,
            idle: LaneSet::default(),
            wave: None,
            transfer: Transfer::Widest(128),
            atom_values: 1,
            value_bits: None,
            registers: None,
            replicates: false,
            instruction: None,
        })
    }

    /// The same pattern repeated over `shape`, which may have more modes and ragged edges.
    pub fn over(&self, shape: &[i64]) -> Result<Self> {
        ensure!(
            !shape.is_empty() && self.tile.iter().skip(shape.len()).all(|&extent| extent == 1),
            "the tile {:?} has more modes than the tensor's shape {shape:?}",
            self.tile
        );
        ensure!(shape.iter().all(|&extent| extent > 0), "the shape {shape:?} has no elements");
        let mut map = self.clone();
        map.shape = shape.into();
        map.tile.resize(shape.len(), 1);
        map.repeats_after.resize(shape.len(), self.tile_values);
        map.repeats =
            shape.iter().zip(&map.tile).map(|(extent, tile)| (extent - 1) / tile + 1).collect();
        let tiles = product(&map.repeats)?;
        product(&[tiles, self.threads, self.tile_values])?;
        product(&[tiles, product(&map.tile)?])?;
        Ok(map)
    }

    /// The extents of one repeat of the pattern.
    pub fn tile(&self) -> &[i64] {
        &self.tile
    }

    /// The extents of all that is covered: the tile's, unless made by [`Self::over`].
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// Tiles along each axis.
    pub fn repeats(&self) -> &[i64] {
        &self.repeats
    }

    pub fn threads(&self) -> i64 {
        self.threads
    }

    /// The values of one thread over the whole shape.
    pub fn values(&self) -> i64 {
        self.tile_values * self.repeats.iter().product::<i64>()
    }

    /// From (thread, value) to the column-major index in one tile; `None` for a linear layout.
    pub fn layout(&self) -> Option<&Layout> {
        match &self.function {
            Function::Strided { layout, .. } => Some(layout),
            Function::Linear { .. } => None,
        }
    }

    /// The lanes of a wave: the instruction's own, else the target's.
    pub fn wave_size(&self, target: Target) -> i64 {
        self.wave.unwrap_or(target.wave_size())
    }

    /// Where a value lies in its thread's fragment, if it is in registers of a known width.
    pub fn register(&self, value: i64) -> Option<Register> {
        self.registers.map(|registers| registers.locate(value))
    }

    /// Whether the thread takes no part, as the lanes whose address `ldmatrix.x1` ignores.
    pub fn is_idle(&self, thread: i64) -> bool {
        self.idle.contains((thread % 64) as usize)
    }

    /// The threads that are not idle.
    pub fn active_threads(&self) -> i64 {
        let idle = |lane: usize| (self.threads - lane as i64 + 63) / 64;
        self.threads - self.idle.iter().map(idle).sum::<i64>()
    }

    /// The owners that each element of the tile has, where structure shows that all have equally
    /// many and that no value lies outside the tile.
    pub fn even_copies(&self) -> Option<i64> {
        let (copies, bound) = self.function.copies_and_bound()?;
        let cells: i64 = self.tile.iter().product();
        let exact = bound <= cells && self.threads * self.tile_values / copies == cells;
        (exact && self.idle == LaneSet::default()).then_some(copies)
    }

    /// What a thread holds as one of its values; it may lie outside the shape. `None` if there is
    /// no such thread or value, or the thread is idle.
    pub fn coordinate(&self, owner: Owner) -> Option<Coord> {
        let exists =
            (0..self.threads).contains(&owner.thread) && (0..self.values()).contains(&owner.value);
        (exists && !self.is_idle(owner.thread)).then(|| {
            let (value, origin) = self.split(owner.value);
            let inside = coordinate_in(&self.tile, self.function.index(Owner { value, ..owner }));
            inside
                .iter()
                .zip(origin)
                .map(|(inside, origin)| inside.saturating_add(origin))
                .collect()
        })
    }

    /// The column-major index in the shape of what a thread holds, if it lies inside.
    pub fn index(&self, owner: Owner) -> Option<i64> {
        let coordinate = self.coordinate(owner)?;
        let inside = self.function.index(Owner { value: self.split(owner.value).0, ..owner });
        index_in(&self.shape, &coordinate).filter(|_| inside < self.tile.iter().product())
    }

    /// The lowest owner of an element. It does not allocate.
    pub fn first_owner(&self, coordinate: &[i64]) -> Option<Owner> {
        let owner = self.function.first(self.index_in_tile(coordinate)?)?;
        if self.is_idle(owner.thread) {
            return self.owners(coordinate).ok()?.first().copied();
        }
        Some(self.join(owner, coordinate))
    }

    /// Every owner of an element, lowest first; none outside the shape.
    pub fn owners(&self, coordinate: &[i64]) -> Result<Vec<Owner>> {
        let Some(index) = self.index_in_tile(coordinate) else { return Ok(Vec::new()) };
        let mut owners = self.function.all(index)?;
        owners.retain(|owner| !self.is_idle(owner.thread));
        owners.sort_unstable();
        Ok(owners.into_iter().map(|owner| self.join(owner, coordinate)).collect())
    }

    /// At `thread * values + value`, the column-major index in the shape, or [`Self::NOWHERE`].
    pub fn table(&self) -> Result<Vec<u32>> {
        let (values, cells) = (self.values(), self.shape.iter().product::<i64>());
        let count = self.threads * values;
        ensure!(
            count <= MAX_TABLE,
            "this access has {count} values, more than the {MAX_TABLE} that an analysis takes"
        );
        ensure!(
            cells < Self::NOWHERE.into(),
            "an analysis takes fewer than 2^32 elements, and this has {cells}"
        );
        budget::spend(
            (count / 2 + 2 * self.threads * self.tile_values + 4 * (values + self.threads)) as u64,
        )?;
        let weighted = |coordinate: &[i64]| {
            coordinate
                .iter()
                .zip(&self.shape)
                .rev()
                .fold(0, |index, (at, extent)| index * extent + at)
        };
        let places: Vec<_> = (0..values)
            .map(|value| self.split(value))
            .map(|(local, origin)| (local as usize, weighted(&origin), origin))
            .collect();
        let by_value: Vec<_> = (0..self.tile_values)
            .map(|value| self.function.index(Owner { thread: 0, value }))
            .collect();
        let ragged = self.shape.iter().zip(&self.tile).any(|(extent, tile)| extent % tile != 0);
        let fits = |a: &[i64], b: &[i64]| {
            a.iter().zip(b).zip(&self.shape).all(|((a, b), extent)| a + b < *extent)
        };
        let (mut table, mut held) = (Vec::with_capacity(count as usize), Vec::new());
        let tile_size: i64 = self.tile.iter().product();
        for thread in 0..self.threads {
            let by_thread = self.function.index(Owner { thread, value: 0 });
            held.clear();
            held.extend(by_value.iter().map(|&by_value| {
                let index = self.function.combine(by_thread, by_value);
                let inside = (index < tile_size && !self.is_idle(thread))
                    .then(|| coordinate_in(&self.tile, index))?;
                Some((index_in(&self.shape, &inside)?, inside))
            }));
            table.extend(places.iter().map(|(local, start, origin)| match &held[*local] {
                Some((index, inside)) if !ragged || fits(inside, origin) => (start + index) as u32,
                _ => Self::NOWHERE,
            }));
        }
        Ok(table)
    }

    fn index_in_tile(&self, coordinate: &[i64]) -> Option<i64> {
        index_in(&self.shape, coordinate)?;
        Some(
            coordinate
                .iter()
                .zip(&self.tile)
                .rev()
                .fold(0, |index, (at, tile)| index * tile + at % tile),
        )
    }

    /// A value's index in its tile, and that tile's first coordinate.
    fn split(&self, mut value: i64) -> (i64, Coord) {
        let (mut local, mut done, mut origin) = (0, 1, Coord::new());
        for ((&after, &repeats), tile) in
            self.repeats_after.iter().zip(&self.repeats).zip(&self.tile)
        {
            local += value % (after / done) * done;
            value /= after / done;
            origin.push(value % repeats * tile);
            (value, done) = (value / repeats, after);
        }
        (local + value * done, origin)
    }

    /// Undoes [`Self::split`] for the tile that holds `coordinate`.
    fn join(&self, owner: Owner, coordinate: &[i64]) -> Owner {
        let (mut value, mut tiles) = (owner.value, 1);
        for (axis, &repeats) in self.repeats.iter().enumerate().filter(|&(_, &repeats)| repeats > 1)
        {
            let before = self.repeats_after[axis] * tiles;
            value = value % before
                + before * (coordinate[axis] / self.tile[axis] + repeats * (value / before));
            tiles *= repeats;
        }
        Owner { value, ..owner }
    }
}

/// The column-major index of a coordinate, if it is inside `shape`.
fn index_in(shape: &[i64], coordinate: &[i64]) -> Option<i64> {
    let mut pairs = coordinate.iter().zip(shape).rev();
    let index = pairs.try_fold(0, |index, (&at, &extent)| {
        (0..extent).contains(&at).then(|| index * extent + at)
    });
    index.filter(|_| shape.len() == coordinate.len())
}

/// The coordinate of a column-major index; the last mode has no bound.
pub fn coordinate_in(shape: &[i64], mut index: i64) -> Coord {
    let mut coordinate = Coord::new();
    for extent in &shape[..shape.len() - 1] {
        coordinate.push(index % extent);
        index /= extent;
    }
    coordinate.push(index);
    coordinate
}
