//! A copy atom repeated over the threads and values of a tile.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Coord, ThreadMap, TiledMma, check_thread, compact, extents, line, numbering_size, padded, pair,
    share, size, split,
};
use crate::algebra::{self, Int, IntTuple, Layout, Tensor, Tile};
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::{CopyAtom, LaneSet, Operand, Registers, Side, Transfer};

/// The tile that `threads` cover when each holds a block laid out as `values`, and the layout from
/// (thread, value) to the column-major index in it. Both operands map a position to an index.
pub fn make_layout_tv(threads: &Layout, values: &Layout) -> Result<(Coord, Layout)> {
    let mut counts = [0; 2];
    for (operand, (layout, what)) in
        [(threads, "thread"), (values, "value")].into_iter().enumerate()
    {
        counts[operand] = numbering_size(layout, what).map_err(|error| error.blame(operand))?;
    }
    let rank = threads.rank().max(values.rank());
    let (threads, values) = (padded(threads, rank), padded(values, rank));
    let raked = algebra::raked_product(&threads, &values)?;
    let tv = algebra::composition(&algebra::right_inverse(&raked)?, &compact(&counts)?)?;
    let sizes = extents(&threads)?.into_iter().zip(extents(&values)?);
    Ok((sizes.map(|(threads, values)| threads * values).collect(), tv))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TiledCopy {
    pub atom: CopyAtom,
    /// From (thread, value) at the atom's reference end to the column-major index in the tile.
    pub tv: Layout,
    pub tile: Tile,
    /// Whether it feeds an MMA, whose threads are meant to share elements.
    replicates: bool,
}

impl TiledCopy {
    pub fn new(atom: CopyAtom, tv: Layout, tile: Tile) -> Result<Self> {
        let blame = |operand| move |error: crate::diagnostic::Error| error.blame(operand);
        let copy = Self { atom, tv, tile, replicates: false };
        let shape = copy.tile_shape().map_err(blame(2))?;
        if copy.tv.rank() != 2 {
            return Err(error!(
                "a thread/value layout has two modes, but {} has {}",
                copy.tv,
                copy.tv.rank()
            )
            .blame(1));
        }
        let (map, atom) = (ThreadMap::new(&copy.tv, &shape).map_err(blame(1))?, &copy.atom);
        let name = &atom.op.instruction.mnemonic;
        ensure!(
            map.threads() % atom.threads == 0,
            "{name} takes {} threads at a time, but the layout has {}",
            atom.threads,
            map.threads()
        );
        ensure!(
            map.values() % atom.values == 0,
            "{name} moves {} values for each thread, but a thread has {} in this tile: take a narrower atom or more values",
            atom.values,
            map.values()
        );
        Ok(copy)
    }

    /// As [`Self::new`], for a tile of these extents.
    pub fn with_shape(atom: CopyAtom, tv: Layout, shape: &[i64]) -> Result<Self> {
        Self::new(atom, tv, Tile::from_shape(&IntTuple::of(shape.iter().copied()))?)
    }

    /// The copy that gives each thread the values that `mma` wants of an operand.
    pub fn for_operand(atom: CopyAtom, mma: &TiledMma, operand: Operand) -> Result<Self> {
        let tile = Tile::list(mma.tile(operand).map(|extent| line(extent, 1).into()));
        Ok(Self { replicates: true, ..Self::new(atom, mma.tv(operand)?, tile)? })
    }

    /// The smallest copy of C: each thread's first values, as many as one atom moves.
    pub fn for_one_atom_of_c(atom: CopyAtom, mma: &TiledMma) -> Result<Self> {
        let ([rows, columns], (threads, values)) =
            (mma.tile(Operand::C), pair(&mma.tv(Operand::C)?)?);
        let (held, moved) = (size(&values)?, atom.values);
        ensure!(
            held % moved == 0,
            "the atom moves {moved} values for each thread, but a thread has {held} of C"
        );
        let tv = Layout::list([threads, split(&values, moved)?.0]);
        // The tile is just the rows and the columns that those values lie in.
        let along = |strides: [i64; 2]| {
            let axis = Layout::list([line(rows, strides[0]), line(columns, strides[1])]);
            algebra::composition(&axis, &tv).map(|positions| positions.filter())
        };
        let tile = Tile::list([along([1, 0])?.into(), along([0, 1])?.into()]);
        let inside =
            algebra::left_inverse(&algebra::composition(&compact(&[rows, columns])?, &tile)?)?;
        Ok(Self { replicates: true, ..Self::new(atom, algebra::composition(&inside, &tv)?, tile)? })
    }

    fn tile_modes(&self) -> Result<Vec<Layout>> {
        let modes = super::tile_modes(&self.tile)?.into_iter().collect::<Option<Vec<_>>>();
        modes.ok_or_else(|| error!("a copy's tile needs a size in each mode, unlike {}", self.tile))
    }

    /// The size of each mode of the tile.
    pub fn tile_shape(&self) -> Result<Coord> {
        extents(&Layout::list(self.tile_modes()?))
    }

    pub fn threads(&self) -> Result<i64> {
        size(&self.tv.mode(0)?)
    }

    /// Refuses a static index that is no thread's.
    pub fn check_thread(&self, thread: &Int) -> Result<()> {
        check_thread(thread, self.threads()?)
    }

    /// [`Self::tv`] over the tile's own positions.
    pub fn reference_map(&self) -> Result<ThreadMap> {
        ThreadMap::new(&self.tv, &self.tile_shape()?)
    }

    /// From (thread, (value in an atom, atom)) at one end to the column-major index in the tile.
    pub fn tv_at(&self, side: Side) -> Result<Layout> {
        let (mut threads, more_threads) = split(&self.tv.mode(0)?, self.atom.threads)?;
        let (mut values, more_values) = split(&self.tv.mode(1)?, self.atom.values)?;
        let reference = self.atom.tv(self.atom.op.reference);
        if self.atom.tv(side) != reference {
            let to_reference =
                algebra::composition(&algebra::right_inverse(reference)?, self.atom.tv(side))?;
            let atom = algebra::composition(&Layout::list([threads, values]), &to_reference)?;
            (threads, values) = pair(&atom)?;
        }
        let threads = algebra::coalesce(&Layout::list([threads, more_threads]));
        Ok(Layout::list([
            threads,
            Layout::list([algebra::coalesce(&values), algebra::coalesce(&more_values)]),
        ]))
    }

    /// Where each thread starts in `layout`, and the modes of a thread's share.
    fn divide(&self, side: Side, layout: &Layout) -> Result<(Layout, Vec<Layout>)> {
        let tile = self.tile_modes()?;
        ensure!(
            layout.rank() >= tile.len(),
            "the tile {} has {} modes, but {layout} has only {}",
            self.tile,
            tile.len(),
            layout.rank()
        );
        let (mut inside, mut modes) = (Vec::new(), layout.modes().collect::<Vec<_>>());
        for (axis, (mode, tile)) in modes.iter_mut().zip(tile).enumerate() {
            let divided = algebra::logical_divide(mode, &tile);
            let (first, rest) =
                pair(&divided.map_err(|error| error.within(format!("mode {axis}")))?)?;
            inside.push(first);
            *mode = rest;
        }
        let tv = algebra::composition(&Layout::list(inside), &self.tv_at(side)?)?;
        modes.insert(0, tv.mode(1)?);
        Ok((tv.mode(0)?, modes))
    }

    /// A thread's share of `tensor`: ((value in an atom, atom), tiles along each mode..).
    pub fn partition(&self, side: Side, tensor: &Tensor, thread: &Int) -> Result<Tensor> {
        self.check_thread(thread)?;
        let (threads, modes) = self.divide(side, &tensor.layout)?;
        share(tensor, &threads.crd2idx(&thread.clone().into())?, modes)
    }

    /// Who reads (`Src`) or writes (`Dst`) each element of the tile.
    pub fn thread_map(&self, side: Side) -> Result<ThreadMap> {
        let modes = self.tile_modes()?;
        let in_order = modes.iter().all(|mode| size(mode).is_ok_and(|size| *mode == line(size, 1)));
        let mut map = match (in_order, self.atom.threads) {
            (true, 1) => self.reference_map()?,
            (true, _) => ThreadMap::new(&self.tv_at(side)?, &self.tile_shape()?)?,
            (false, _) => self.scattered_map(side, &modes)?,
        };
        let op = &self.atom.op;
        if let Transfer::Matrices { count, direction } = op.transfer {
            map.wave = Some(32);
            if side == direction.into() {
                map.idle = LaneSet((0xffff_ffff_u64 >> (8 * count) << (8 * count)) * (1 | 1 << 32));
            }
        }
        let (vendor, bits) = (op.instruction.vendor(), self.atom.value_bits);
        let addresses = self.atom.threads > 1 && side != op.reference;
        map.registers = (!addresses).then_some(Registers { vendor, bits, slot_bits: bits });
        map.transfer = op.transfer;
        map.atom_values = size(&self.atom.tv(side).mode(1)?)?;
        map.value_bits = Some(bits);
        map.replicates = self.replicates;
        map.instruction = Some(op.instruction.mnemonic.clone());
        Ok(map)
    }

    /// A tile with strides repeats itself to fill its gaps; the map covers the span of those repeats.
    fn scattered_map(&self, side: Side, tile: &[Layout]) -> Result<ThreadMap> {
        let filled =
            |mode: &Layout| size(&Layout::list([mode.clone(), algebra::complement(mode, None)?]));
        let span = tile.iter().map(filled).collect::<Result<Coord>>()?;
        let (threads, modes) = self.divide(side, &compact(&span)?)?;
        ThreadMap::with_repeats(threads, modes, &span)
    }
}

impl fmt::Display for TiledCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "!fly.tiled_copy<{}, !fly.layout<{}>, !fly.tile<{}>>",
            self.atom, self.tv, self.tile
        )
    }
}
