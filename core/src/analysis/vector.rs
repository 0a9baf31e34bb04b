//! The widest vector that an access can use, and what stands in the way of a wider one.
//!
//! A vector is a run of a thread's values that are adjacent in memory and start on a multiple of
//! the run's length (for 96 bits, of the greatest power of two that divides it).

use super::traffic::{place, width};
use crate::algebra::{IndexMap, Tensor};
use crate::diagnostic::{Result, budget, ensure};
use crate::partition::{Owner, ThreadMap};

/// The offset of a value that is not accessed.
pub(super) const ABSENT: i64 = i64::MIN;

/// The elements that the start of a vector is a multiple of.
pub(super) fn alignment(vector: i64) -> i64 {
    1 << vector.trailing_zeros()
}

/// How many values of a vector are inside the tensor.
pub(super) fn present(run: &[i64]) -> i64 {
    run.iter().take_while(|&&offset| offset != ABSENT).count() as i64
}

/// Why some values make no vector.
#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    /// This value does not follow the one before it.
    Apart(Owner),
    /// The vector that starts with this value is not aligned.
    Misaligned(Owner),
    /// This value is past the edge, though its vector starts inside.
    Ragged(Owner),
}

/// The offset in elements of each value of each thread.
pub(super) struct Offsets<'a> {
    map: &'a ThreadMap,
    bits: i64,
    all: Vec<i64>,
}

impl<'a> Offsets<'a> {
    pub fn new(map: &'a ThreadMap, tensor: &IndexMap, bits: i64) -> Result<Self> {
        let table = map.table()?;
        budget::spend(table.len() as u64)?;
        let at = |&index: &u32| {
            if index == ThreadMap::NOWHERE { ABSENT } else { tensor.at(index.into()) }
        };
        let all: Vec<_> = table.iter().map(at).collect();
        ensure!(
            all.iter().all(|&offset| offset == ABSENT || offset.unsigned_abs() < 1 << 48),
            "an analysis takes offsets below 2^48"
        );
        Ok(Self { map, bits, all })
    }

    /// The first value that keeps runs of `vector` from being adjacent, or else aligned, or else inside.
    pub fn obstacle(&self, vector: i64) -> Option<Obstacle> {
        let (values, mask, mut misaligned) = (self.map.values(), alignment(vector) - 1, None);
        let mut ragged = None;
        let owner =
            |index: usize| Owner { thread: index as i64 / values, value: index as i64 % values };
        for (index, run) in self.all.chunks_exact(vector as usize).enumerate() {
            let start = index * run.len();
            let follows = |pair: &[i64]| pair[1] == ABSENT || pair[1] == pair[0] + 1;
            if let Some(gap) = run.windows(2).position(|pair| !follows(pair)) {
                return Some(Obstacle::Apart(owner(start + gap + 1)));
            }
            if run[0] != ABSENT && run[0] & mask != 0 {
                misaligned.get_or_insert(start);
            }
            if run[0] != ABSENT && run[run.len() - 1] == ABSENT {
                ragged.get_or_insert(start + present(run) as usize);
            }
        }
        let ragged = ragged.map(|index| Obstacle::Ragged(owner(index)));
        misaligned.map(|start| Obstacle::Misaligned(owner(start))).or(ragged)
    }

    /// The powers of two, rising from 1, that divide a thread's values and fit in `bits`.
    pub fn candidates(&self, bits: i64) -> impl DoubleEndedIterator<Item = i64> + use<> {
        let most = (bits / self.bits).max(1).ilog2().min(self.map.values().trailing_zeros());
        (0..=most).map(|power| 1 << power)
    }

    /// The longest legal vector of at most `bits`.
    pub fn widest(&self, bits: i64) -> i64 {
        self.candidates(bits).rev().find(|&vector| self.obstacle(vector).is_none()).unwrap_or(1)
    }

    /// The first offset of each lane's vector, in rows of one instruction of one wave: all the
    /// instructions of wave 0, then those of wave 1.
    pub fn starts(&self, vector: i64, wave: i64) -> Vec<i64> {
        self.by_lane(vector, wave, |run| run[0])
    }

    /// Something of each lane's vector, in the order of [`Self::starts`].
    pub fn by_lane(&self, vector: i64, wave: i64, of_run: impl Fn(&[i64]) -> i64) -> Vec<i64> {
        let (values, wave) = (self.map.values() as usize, wave as usize);
        let mut starts = Vec::with_capacity(self.all.len() / vector as usize);
        for threads in self.all.chunks(values * wave) {
            for value in (0..values).step_by(vector as usize) {
                let run = |lane| threads.get(lane * values + value..)?.get(..vector as usize);
                starts.extend((0..wave).map(|lane| run(lane).map_or(ABSENT, &of_run)));
            }
        }
        starts
    }

    fn at(&self, owner: Owner) -> i64 {
        self.all[(owner.thread * self.map.values() + owner.value) as usize]
    }

    /// The obstacle in words, with the stride or swizzle of `tensor` that causes it.
    pub fn explain(&self, obstacle: Obstacle, vector: i64, tensor: &Tensor) -> String {
        let coordinate = |owner| self.map.coordinate(owner).unwrap_or_default();
        let alignment = alignment(vector);
        let swizzle = tensor
            .swizzles()
            .into_iter()
            .find(|swizzle| swizzle.bits > 0 && 1 << swizzle.base < vector);
        let by_swizzle = swizzle.map(|swizzle| {
            format!(
                "{swizzle} keeps only runs of {} together",
                width((1 << swizzle.base) * self.bits)
            )
        });
        match obstacle {
            Obstacle::Apart(second) => {
                let first = Owner { value: second.value - 1, ..second };
                let (from, to) = (place(&coordinate(first)), place(&coordinate(second)));
                let fact = match self.at(first) {
                    ABSENT => format!(
                        "T{}'s value {to} follows {from}, which is out of bounds",
                        first.thread
                    ),
                    offset => {
                        let stride = self.at(second) - offset;
                        format!(
                            "T{}'s values {from} and {to} are a stride of {stride} elements apart",
                            first.thread
                        )
                    }
                };
                by_swizzle.map_or(fact.clone(), |cause| format!("{fact}, as {cause}"))
            }
            Obstacle::Ragged(owner) => {
                format!("T{}'s value {} is past the edge", owner.thread, place(&coordinate(owner)))
            }
            Obstacle::Misaligned(owner) => {
                let strides = tensor.layout.modes().enumerate().flat_map(|(axis, mode)| {
                    let dims: Vec<_> = mode.leaves().filter_map(|dim| dim.as_static()).collect();
                    dims.into_iter().map(move |(extent, stride)| (axis, extent, stride))
                });
                let odd = strides.filter(|&(_, extent, stride)| {
                    extent > 1 && stride.abs() > alignment && stride % alignment != 0
                });
                let by_stride =
                    odd.min_by_key(|&(.., stride)| stride.abs()).map(|(axis, _, stride)| {
                        format!("mode {axis} has a stride of {stride} elements")
                    });
                format!(
                    "T{}'s vector at {} starts {} into the buffer, which is not a multiple of {}{}",
                    owner.thread,
                    place(&coordinate(owner)),
                    width(self.at(owner) * self.bits),
                    width(alignment * self.bits),
                    by_stride
                        .or(by_swizzle)
                        .map_or_else(String::new, |cause| format!(", as {cause}"))
                )
            }
        }
    }
}
