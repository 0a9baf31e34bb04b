//! Accesses to one tensor, cut into instructions: what the bank and sector counts both start from.

use serde::{Deserialize, Serialize};

use super::vector::Offsets;
use crate::algebra::{IndexMap, Tensor};
use crate::diagnostic::{Result, bail, ensure, error};
use crate::hardware::{Direction, SharedOp, Target, Transfer};
use crate::partition::{Coord, Owner, ThreadMap, extents};

/// The widest access of one lane, on every target.
pub(super) const MAX_VECTOR_BITS: i64 = 128;

/// One load or store of a whole tensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// "the load", "store 2" and the like.
    pub name: String,
    pub direction: Direction,
    /// Over the tensor's shape.
    pub map: ThreadMap,
    /// The values that a lane moves in one instruction.
    pub vector: i64,
}

impl Access {
    /// The instructions that each wave executes.
    pub fn instructions(&self) -> i64 {
        self.map.values() / self.vector
    }

    /// The vector that the atom prescribes, cut to what a lane can move; `None` if it is free.
    pub(super) fn prescribed(&self, bits: i64) -> Option<i64> {
        let fits = |values: &i64| self.map.atom_values % values == 0;
        let widest = (MAX_VECTOR_BITS / bits).clamp(1, self.map.atom_values);
        (!matches!(self.map.transfer, Transfer::Widest(_)))
            .then(|| (1..=widest).rev().find(fits).unwrap_or(1))
    }

    /// The bits that bound a free vector.
    pub(super) fn bound(&self) -> i64 {
        if let Transfer::Widest(bits) = self.map.transfer { bits } else { MAX_VECTOR_BITS }
    }

    pub(super) fn title(&self) -> &str {
        match self.map.transfer {
            Transfer::Widest(_) => &self.name,
            _ => self.map.instruction.as_ref().unwrap_or(&self.name),
        }
    }

    pub(super) fn is_async(&self) -> bool {
        self.title().starts_with("cp.async")
    }
}

/// One instruction of one wave, and for shared memory one of its phases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub access: usize,
    pub wave: i64,
    pub instruction: i64,
    pub phase: usize,
}

/// One lane's part in an instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    pub lane: usize,
    /// The thread, and the first of its values.
    pub owner: Owner,
    pub coordinate: Coord,
    /// The first bit, from the start of the buffer.
    pub bit: i64,
    pub bits: i64,
}

impl Lane {
    pub fn byte(&self) -> i64 {
        self.bit >> 3
    }

    /// The blocks of `bytes` that it touches: words, sectors or cache lines.
    pub fn units(&self, bytes: i64) -> std::ops::RangeInclusive<i64> {
        self.bit.div_euclid(8 * bytes)..=(self.bit + self.bits - 1).div_euclid(8 * bytes)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    /// Static, and with an element type.
    pub tensor: Tensor,
    pub element_bits: i64,
    pub target: Target,
    pub accesses: Vec<Access>,
}

impl Traffic {
    /// The accesses, still with vectors of one value.
    pub(super) fn new(
        tensor: &Tensor,
        requests: &[(Direction, ThreadMap)],
        target: Target,
    ) -> Result<Self> {
        let Some(element) = tensor.element() else {
            return Err(error!(
                "this needs a tensor with an element type, such as smem(Float16, layout)"
            )
            .blame(0));
        };
        ensure!(
            !requests.is_empty(),
            "there is nothing to count: give an access as load= or store="
        );
        let (shape, element_bits) =
            (extents(&tensor.layout).map_err(|error| error.blame(0))?, element.bits().into());
        ensure!(
            element_bits <= MAX_VECTOR_BITS,
            "no instruction moves a whole {element}: a lane takes up to 16 bytes"
        );
        let mut accesses = Vec::new();
        for (index, (direction, map)) in requests.iter().enumerate() {
            let alike = |requests: &[(Direction, _)]| {
                requests.iter().filter(|other| other.0 == *direction).count()
            };
            let name = match alike(requests) {
                1 => format!("the {direction}"),
                _ => format!("{direction} {}", alike(&requests[..=index])),
            };
            let instruction = map.instruction.as_deref().unwrap_or_default();
            match (map.transfer, map.value_bits) {
                (Transfer::Unaddressed, _) => {
                    bail!("{name}: no lane gives an address in {instruction}")
                }
                (Transfer::Matrices { direction: only, .. }, _) if only != *direction => {
                    bail!("{instruction} cannot {direction}: give it as {only}=")
                }
                (Transfer::Widest(_), _) | (_, None) => {}
                (_, Some(bits)) => ensure!(
                    bits == element_bits,
                    "{name} moves {bits}-bit values, but the tensor's {element} has {element_bits} bits"
                ),
            }
            let map = map.over(&shape).map_err(|error| error.within(&name))?;
            accesses.push(Access { name, direction: *direction, map, vector: 1 });
        }
        Ok(Self { tensor: tensor.clone(), element_bits, target, accesses })
    }

    /// `cp.async` goes only from global to shared memory, so one direction is wrong in each.
    pub(super) fn refusing(self, wrong: Direction, memory: &str) -> Result<Self> {
        for access in self.accesses.iter().filter(|access| access.direction == wrong) {
            let name = access.title();
            ensure!(
                !access.is_async(),
                "{name} is no {wrong} of {memory} memory: it loads from global memory and stores to shared"
            );
        }
        Ok(self)
    }

    pub fn wave_size(&self) -> i64 {
        self.target.wave_size()
    }

    pub fn waves(&self, access: &Access) -> i64 {
        (access.map.threads() - 1) / self.wave_size() + 1
    }

    /// The instruction that a lane's vector needs.
    pub fn op(&self, access: &Access) -> SharedOp {
        let bytes = match access.vector * self.element_bits {
            96 => 12,
            bits => (bits as u64).div_ceil(8).next_power_of_two() as i64,
        };
        let matrices = if let Transfer::Matrices { count, .. } = access.map.transfer {
            Some(count)
        } else {
            None
        };
        SharedOp { direction: access.direction, bytes, matrices }
    }

    /// The instruction in which a value is moved.
    pub fn spot_of(&self, access: usize, owner: Owner) -> Spot {
        let vector = self.accesses.get(access).map_or(1, |access| access.vector);
        Spot {
            access,
            wave: owner.thread / self.wave_size(),
            instruction: owner.value / vector,
            phase: 0,
        }
    }

    /// The lanes that take part in one instruction.
    pub fn lanes(&self, spot: Spot) -> Result<Vec<Lane>> {
        let access = self
            .accesses
            .get(spot.access)
            .ok_or_else(|| error!("there is no access {}", spot.access))?;
        let (offsets, map) = (self.tensor.compile()?, &access.map);
        let lane = |lane: i64| {
            let thread = spot.wave.checked_mul(self.wave_size())?.checked_add(lane)?;
            let owner = Owner { thread, value: spot.instruction.checked_mul(access.vector)? };
            let bit = offsets.at(map.index(owner)?) * self.element_bits;
            let bits = access.vector * self.element_bits;
            Some(Lane { lane: lane as usize, owner, coordinate: map.coordinate(owner)?, bit, bits })
        };
        Ok((0..self.wave_size()).filter_map(lane).collect())
    }

    /// Where each value of an access lies in a tensor of this shape.
    pub(super) fn offsets<'a>(&self, access: &'a Access, tensor: &IndexMap) -> Result<Offsets<'a>> {
        Offsets::new(&access.map, tensor, self.element_bits)
    }
}

/// `1 byte`, `16 bytes` or `4 bits`.
pub(super) fn width(bits: i64) -> String {
    if bits % 8 == 0 { counted(bits / 8, "byte") } else { counted(bits, "bit") }
}

pub(crate) fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A coordinate as users write it.
pub(crate) fn place(coordinate: &[i64]) -> String {
    crate::algebra::IntTuple::of(coordinate.iter().copied()).to_string()
}
