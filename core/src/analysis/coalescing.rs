//! How much of the global memory that an access fetches it uses.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::traffic::{MAX_VECTOR_BITS, Spot, Traffic, counted, width};
use super::vector::{ABSENT, Offsets, alignment};
use crate::algebra::{self, Dim, Layout, Space, Tensor, gcd};
use crate::diagnostic::{Result, bail, budget, error};
use crate::hardware::{Direction, Target, Transfer};
use crate::partition::ThreadMap;

/// A larger tensor is examined only as far as its pattern takes to repeat.
const WHOLE: i64 = 1 << 14;

/// What one access fetches, in sectors or cache lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fetch {
    /// Summed over all instructions of all waves.
    pub touched: i64,
    /// The fewest that could hold each instruction's bytes, summed likewise.
    pub needed: i64,
    /// The instruction that wastes most, with what it touches and needs.
    pub worst: Spot,
    pub worst_touched: i64,
    pub worst_needed: i64,
    /// The widest legal vector, which may be wider than the atom's.
    pub widest_bits: i64,
    /// What keeps the vector narrower than the atom asks.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoalescingReport {
    /// Its tensor is the corner of the given one that was examined.
    pub traffic: Traffic,
    /// Whether that is less than the whole, whose rest repeats it.
    pub clipped: bool,
    /// One for each access.
    pub fetches: Vec<Fetch>,
    /// The instruction that wastes most.
    pub worst: Spot,
    pub verdict: String,
}

/// Counts each instruction at the atom's width, or at the widest legal one if that is less. The
/// buffer is taken to start on a boundary of the target's [`memory_unit`](Target::memory_unit).
pub fn coalescing(
    tensor: &Tensor,
    accesses: &[(Direction, ThreadMap)],
    target: Target,
) -> Result<CoalescingReport> {
    if let Some(Space::Shared | Space::Register) = tensor.pointer().map(|pointer| pointer.space) {
        return Err(
            error!("this tensor is not in global memory: use gmem(..), or ask banks(..)").blame(0)
        );
    }
    let corner =
        corner(&Traffic::new(tensor, accesses, target)?.refusing(Direction::Store, "global")?)?;
    let mut traffic = Traffic::new(&corner, accesses, target)?;
    let (offsets, bits, mut fetches) = (corner.compile()?, traffic.element_bits, Vec::new());
    let aligned_bits = tensor.pointer().map_or(bits, |pointer| pointer.align.saturating_mul(8));
    for index in 0..traffic.accesses.len() {
        let access = &traffic.accesses[index];
        if matches!(access.map.transfer, Transfer::Matrices { .. }) {
            bail!("{} reaches only shared memory", access.title());
        }
        let offsets = traffic.offsets(access, &offsets)?;
        let obstacle = |vector: i64| match offsets.obstacle(vector) {
            Some(obstacle) => Some(offsets.explain(obstacle, vector, &corner)),
            None => (vector > 1 && alignment(alignment(vector) * bits) > aligned_bits)
                .then(|| format!("the pointer is aligned to only {}", width(aligned_bits))),
        };
        let legal = |bits: i64| {
            offsets.candidates(bits).rev().find(|&vector| obstacle(vector).is_none()).unwrap_or(1)
        };
        let wanted = access
            .prescribed(bits)
            .or_else(|| offsets.candidates(access.bound()).next_back())
            .unwrap_or(1);
        let (vector, obstacle) = match obstacle(wanted) {
            None => (wanted, None),
            Some(first) => {
                let vector = legal(wanted * bits);
                (vector, Some(obstacle((2 * vector).min(alignment(wanted))).unwrap_or(first)))
            }
        };
        let widest_bits = legal(MAX_VECTOR_BITS).max(vector) * bits;
        fetches.push(Fetch { widest_bits, obstacle, ..fetch(&traffic, index, &offsets, vector)? });
        traffic.accesses[index].vector = vector;
    }
    let waste =
        |fetch: &&Fetch| (fetch.worst_touched - fetch.worst_needed, fetch.obstacle.is_some());
    let worst = fetches.iter().rev().max_by_key(waste).map(|fetch| fetch.worst).unwrap_or_default();
    let verdict = describe(&traffic, &fetches[worst.access]);
    Ok(CoalescingReport {
        clipped: corner.layout != tensor.layout,
        traffic,
        fetches,
        worst,
        verdict,
    })
}

/// The tensor, with each strided mode cut where its tiles start to fall on memory units as before.
fn corner(traffic: &Traffic) -> Result<Tensor> {
    let (tensor, unit) = (&traffic.tensor, 8 * traffic.target.memory_unit().1);
    if tensor.compile()?.size() <= WHOLE
        || !tensor.stages.is_empty()
        || !tensor.swizzles().is_empty()
    {
        return Ok(tensor.clone());
    }
    let clip = |(axis, mode): (usize, Layout)| {
        let cut = || {
            let (extent, stride) = algebra::coalesce(&mode).as_leaf()?.as_static()?;
            let mut tiles = traffic.accesses.iter().map(|access| access.map.tile()[axis]);
            let tile =
                tiles.try_fold(1, |all: i64, tile| all.checked_mul(tile / gcd(all, tile)))?;
            let step = (tile % unit) * (stride % unit) * traffic.element_bits;
            let kept = tile.checked_mul(unit / gcd(unit, step))?.checked_add(extent % tile)?;
            (kept < extent).then(|| Layout::leaf(Dim::new(kept, stride)))
        };
        cut().unwrap_or(mode)
    };
    let layout = Layout::list(tensor.layout.modes().enumerate().map(clip));
    Ok(if layout.size()? == tensor.layout.size()? {
        tensor.clone()
    } else {
        tensor.with_layout(layout)
    })
}

fn fetch(traffic: &Traffic, access: usize, offsets: &Offsets, vector: i64) -> Result<Fetch> {
    let (bits, unit) = (traffic.element_bits, 8 * traffic.target.memory_unit().1);
    let instructions = traffic.accesses[access].map.values() / vector;
    let mut starts = offsets.starts(vector, traffic.wave_size());
    budget::spend(2 * starts.len() as u64)?;
    let worst = Spot { access, ..Spot::default() };
    let mut fetch = Fetch {
        touched: 0,
        needed: 0,
        worst,
        worst_touched: 0,
        worst_needed: 0,
        widest_bits: 0,
        obstacle: None,
    };
    for (row, starts) in (0..).zip(starts.chunks_mut(traffic.wave_size() as usize)) {
        starts.sort_unstable();
        // The bits used and the units touched, each counted once: both run up to `end`.
        let (mut used, mut touched, mut end) = (0, 0, None::<i64>);
        for start in starts.iter().filter(|&&start| start != ABSENT).map(|start| start * bits) {
            let (first, last) =
                (start.div_euclid(unit), (start + vector * bits - 1).div_euclid(unit));
            used += start + vector * bits - end.map_or(start, |end| end.max(start));
            touched +=
                last + 1 - end.map_or(first, |end| first.max((end - 1).div_euclid(unit) + 1));
            end = Some(start + vector * bits);
        }
        let needed = (used + unit - 1) / unit;
        (fetch.touched, fetch.needed) = (fetch.touched + touched, fetch.needed + needed);
        if fetch.worst_touched == 0 || touched - needed > fetch.worst_touched - fetch.worst_needed {
            fetch.worst =
                Spot { wave: row / instructions, instruction: row % instructions, ..worst };
            (fetch.worst_touched, fetch.worst_needed) = (touched, needed);
        }
    }
    Ok(fetch)
}

fn describe(traffic: &Traffic, fetch: &Fetch) -> String {
    let (unit, access) = (traffic.target.memory_unit().0, &traffic.accesses[fetch.worst.access]);
    let within =
        if traffic.accesses.len() > 1 { format!(" in {}", access.name) } else { String::new() };
    let (touched, needed) = (counted(fetch.worst_touched, unit), fetch.worst_needed);
    let count = match fetch.touched == fetch.needed {
        true => format!("Coalesced{within}: an instruction touches {touched} and needs {needed}"),
        false => format!(
            "Not coalesced{within}: an instruction touches {touched} where {needed} would do"
        ),
    };
    let widest = width(fetch.widest_bits);
    match &fetch.obstacle {
        Some(obstacle) => {
            format!("{count}; the widest legal vector is {widest}, because {obstacle}")
        }
        None => format!("{count}; the widest legal vector is {widest}"),
    }
}

impl fmt::Display for CoalescingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verdict)
    }
}
