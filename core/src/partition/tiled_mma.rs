//! An MMA atom repeated over waves along M, N and K.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ThreadMap, check_thread, compact, line, numbering_size, padded, share, size, split};
use crate::algebra::{self, Int, IntTuple, Layout, Tensor, Tile, TileMode};
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::{LaneSet, MmaAtom, Operand, Vendor};

const AXES: [&str; 3] = ["M", "N", "K"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TiledMma {
    pub atom: MmaAtom,
    /// From an atom's place along (M, N, K) to its number.
    pub layout: Layout,
    /// For each axis, the tile's size, or the order in which the atoms take its positions.
    pub permutation: Tile,
    /// The atoms along M, N and K.
    pub counts: [i64; 3],
    /// The tile's M, N and K.
    pub shape: [i64; 3],
    /// From (thread in an atom, the atom's place along M, N and K) to the thread.
    pub vmnk: Layout,
    /// `permutation`, with each `*` and int made a layout.
    orders: [Layout; 3],
}

/// An operand's layout, divided among the threads.
struct Division {
    /// Where each thread of an atom starts.
    lanes: Layout,
    /// Where each atom starts, along the operand's rows and columns.
    atoms: [Layout; 2],
    /// A thread's share: (value in an atom, repeats along rows, along columns, further modes..).
    modes: Vec<Layout>,
}

fn keep_all() -> Tile {
    Tile::flat([TileMode::Keep, TileMode::Keep, TileMode::Keep])
}

impl TiledMma {
    pub fn new(atom: MmaAtom, layout: Layout, permutation: Option<Tile>) -> Result<Self> {
        let atoms = numbering_size(&layout, "atom").map_err(|error| error.blame(1))?;
        if layout.rank() > 3 {
            return Err(error!(
                "atoms are placed along M, N and K, but {layout} has {} modes",
                layout.rank()
            )
            .blame(1));
        }
        let places = padded(&layout, 3);
        let counts = super::extents(&places)?;
        let permutation = permutation.unwrap_or_else(keep_all);
        let wanted = super::tile_modes(&permutation).map_err(|error| error.blame(2))?;
        if wanted.len() > 3 {
            return Err(error!(
                "a permutation has modes for M, N and K, but {permutation} has more"
            )
            .blame(2));
        }
        let (mut orders, mut shape) = ([(); 3].map(|()| line(1, 0)), [0; 3]);
        for axis in 0..3 {
            let (name, side, count) = (AXES[axis], atom.shape[axis], counts[axis]);
            let covered = size(&compact(&[side, count])?)?;
            orders[axis] = wanted.get(axis).cloned().flatten().unwrap_or_else(|| line(covered, 1));
            shape[axis] = numbering_size(&orders[axis], &format!("{name} permutation"))
                .map_err(|error| error.blame(2))?;
            if shape[axis] % covered != 0 {
                let extent = shape[axis];
                return Err(error!(
                    "the tile's {name} is {extent}, which is not a multiple of the {covered} that {count} atoms of {side} cover"
                )
                .blame(2));
            }
        }
        ensure!(
            atom.blocks == 1 || atoms == 1 && shape == atom.shape,
            "{} makes {} independent products at once, so it cannot be tiled into one",
            atom.instruction.mnemonic,
            atom.blocks
        );
        let product = algebra::logical_product(&atom.lanes, &places)?;
        let vmnk = Layout::list(std::iter::once(product.mode(0)?).chain(product.mode(1)?.modes()));
        Ok(Self {
            atom,
            layout,
            permutation,
            counts: [counts[0], counts[1], counts[2]],
            shape,
            vmnk,
            orders,
        })
    }

    /// The tiled MMA whose printout shows this `ThrLayoutVMNK`.
    pub fn from_vmnk(atom: MmaAtom, vmnk: &Layout, permutation: Option<Tile>) -> Result<Self> {
        let starts = algebra::complement(&atom.lanes, Some(&vmnk.cosize()?))?;
        let places = Layout::list(vmnk.modes().skip(1));
        Self::new(
            atom,
            algebra::composition(&algebra::left_inverse(&starts)?, &places)?,
            permutation,
        )
    }

    /// One atom on its own.
    pub fn single(atom: MmaAtom) -> Result<Self> {
        Self::new(atom, Layout::list([(); 3].map(|()| line(1, 0))), None)
    }

    /// The operand's rows and columns.
    pub fn tile(&self, operand: Operand) -> [i64; 2] {
        let [rows, columns] = operand.axes().map(|axis| self.shape[axis]);
        [rows, columns * self.atom.blocks]
    }

    pub fn threads(&self) -> Result<i64> {
        size(&self.vmnk)
    }

    /// `vmnk`, then a mode for the lanes that SM70's quad pairs leave unused.
    fn all_lanes(&self) -> Result<Layout> {
        Ok(Layout::list([self.vmnk.clone(), algebra::complement(&self.vmnk, None)?]))
    }

    /// The atom's layout for every one of its lanes; those that hold nothing repeat the others.
    fn atom_tv(&self, operand: Operand) -> Result<Layout> {
        let tv = self.atom.tv(operand);
        Ok(match size(&self.atom.lanes)? / size(&tv.mode(0)?)? {
            1 => tv.clone(),
            copies => Layout::list([Layout::list([tv.mode(0)?, line(copies, 0)]), tv.mode(1)?]),
        })
    }

    fn divide(&self, operand: Operand, layout: &Layout) -> Result<Division> {
        ensure!(
            layout.rank() >= 2,
            "operand {operand} has rows and columns, but {layout} has one mode"
        );
        let mut modes: Vec<_> = layout.modes().collect();
        let (mut block, mut atoms) = (Vec::new(), [line(1, 0), line(1, 0)]);
        for (index, axis) in operand.axes().into_iter().enumerate() {
            let mut divide = || -> Result<()> {
                let order = match self.atom.blocks {
                    1 => self.orders[axis].clone(),
                    _ => line(self.tile(operand)[index], 1),
                };
                let ordered = algebra::logical_divide(&modes[index], &order)?;
                let (inside, rest) = split(&ordered, self.atom.tile(operand)[index])?;
                block.push(inside);
                (atoms[index], modes[index]) = split(&rest, self.counts[axis])?;
                Ok(())
            };
            divide().map_err(|error| error.within(format!("mode {index} ({})", AXES[axis])))?;
        }
        let tv = algebra::composition(&Layout::list(block), &self.atom_tv(operand)?)?;
        modes.insert(0, tv.mode(1)?);
        Ok(Division { lanes: tv.mode(0)?, atoms, modes })
    }

    /// A thread's index in its atom, and that atom's place along M, N and K.
    pub fn place(&self, thread: &Int) -> Result<[Int; 4]> {
        let mut place = [(); 4].map(|()| Int::from(0));
        for (at, mode) in place.iter_mut().zip(self.vmnk.modes()) {
            let mut weight = Int::from(1);
            for dim in mode.leaves().filter(|dim| !dim.extent.is(1)) {
                *at = at.plus(&thread.over(&dim.stride)?.modulo(&dim.extent)?.times(&weight)?)?;
                weight = weight.times(&dim.extent)?;
            }
        }
        Ok(place)
    }

    /// Refuses a static index that is no thread's.
    pub fn check_thread(&self, thread: &Int) -> Result<()> {
        check_thread(thread, size(&self.all_lanes()?)?)
    }

    /// The modes of any thread's share of `layout`.
    pub fn share_layout(&self, operand: Operand, layout: &Layout) -> Result<Layout> {
        Ok(Layout::list(self.divide(operand, layout)?.modes))
    }

    /// A thread's share of `tensor`: (value in an atom, repeats along rows, along columns, ..).
    pub fn partition(&self, operand: Operand, tensor: &Tensor, thread: &Int) -> Result<Tensor> {
        self.check_thread(thread)?;
        let (place, [row, column]) = (self.place(thread)?, operand.axes());
        let at = IntTuple::list([0, row + 1, column + 1].map(|mode| place[mode].clone().into()));
        self.share_at(operand, tensor, &at)
    }

    /// What FlyDSL infers for [`Self::partition`]: it counts atoms along the operand's own two
    /// axes, whatever the atom layout says.
    pub fn partition_as_in_fly(
        &self,
        operand: Operand,
        tensor: &Tensor,
        thread: &Int,
    ) -> Result<Tensor> {
        self.share_at(operand, tensor, &thread.clone().into())
    }

    /// The share at (thread in an atom, atom along rows, atom along columns).
    fn share_at(&self, operand: Operand, tensor: &Tensor, at: &IntTuple) -> Result<Tensor> {
        let Division { lanes, atoms: [rows, columns], modes } =
            self.divide(operand, &tensor.layout)?;
        share(tensor, &Layout::list([lanes, rows, columns]).crd2idx(at)?, modes)
    }

    /// Each thread's start in the operand's tile, and the modes of its share.
    fn divide_tile(&self, operand: Operand) -> Result<(Layout, Vec<Layout>)> {
        let Division { lanes, atoms, modes } =
            self.divide(operand, &compact(&self.tile(operand))?)?;
        let all_lanes = self.all_lanes()?;
        let mut starts = vec![lanes];
        starts.extend(self.counts.map(|count| line(count, 0)));
        starts.push(line(size(&all_lanes.mode(1)?)?, 0));
        for (axis, atoms) in operand.axes().into_iter().zip(atoms) {
            starts[axis + 1] = atoms;
        }
        Ok((
            algebra::composition(&Layout::list(starts), &algebra::right_inverse(&all_lanes)?)?,
            modes,
        ))
    }

    /// From (thread, (value in an atom, (repeats along rows, along columns))) to the column-major
    /// index in the operand's tile.
    pub fn tv(&self, operand: Operand) -> Result<Layout> {
        let (threads, mut modes) = self.divide_tile(operand)?;
        let values = modes.remove(0);
        Ok(Layout::list([threads, Layout::list([values, Layout::list(modes)])]))
    }

    /// Who holds each element of the operand's tile.
    pub fn thread_map(&self, operand: Operand) -> Result<ThreadMap> {
        let (threads, modes) = self.divide_tile(operand)?;
        let mut map = ThreadMap::with_repeats(threads, modes, &self.tile(operand))?;
        let (atom, lanes) = (&self.atom, size(&self.atom.lanes)?);
        let used = size(&atom.tv(operand).mode(0)?)?;
        if used < lanes || size(&self.vmnk)? < map.threads() {
            for thread in 0..64 {
                let place = self.place(&thread.into())?.map(|at| at.as_static().unwrap_or(0));
                let back = self.vmnk.crd2idx(&IntTuple::list(place.map(IntTuple::from)))?;
                if place[0] >= used || thread < map.threads() && back != thread.into() {
                    map.idle = LaneSet(map.idle.0 | 1 << thread);
                }
            }
        }
        map.wave =
            atom.instruction.vendor().map(|vendor| if vendor == Vendor::Amd { lanes } else { 32 });
        map.atom_values = size(&atom.tv(operand).mode(1)?)?;
        map.value_bits = Some(i64::from(atom.element(operand).bits()));
        map.registers = atom.registers(operand);
        map.replicates = true;
        map.instruction = Some(atom.instruction.mnemonic.clone());
        Ok(map)
    }
}

impl fmt::Display for TiledMma {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!fly.tiled_mma<{}, !fly.layout<{}>", self.atom, self.layout)?;
        if self.permutation != keep_all() {
            write!(f, ", !fly.tile<{}>", self.permutation)?;
        }
        f.write_str(">")
    }
}
