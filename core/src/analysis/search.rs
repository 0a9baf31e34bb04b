//! The search for a layout of shared memory that serves all its accesses without conflict.
//!
//! Every candidate is a function of the offsets in the tile's compact layout, so those are listed
//! once. A candidate is dropped at the first phase that shows it to be no better than the best.

use serde::{Deserialize, Serialize};

use super::banks::{BankReport, banks, rule_for, shared_traffic};
use super::traffic::counted;
use super::vector::{ABSENT, Obstacle, alignment, present};
use super::wavefronts::count;
use crate::algebra::{Dim, Iter, Layout, Pointer, Swizzle, Tensor};
use crate::diagnostic::{Result, Severity, bail, budget, ensure};
use crate::hardware::{BankRule, Direction, Target};
use crate::partition::ThreadMap;

/// The lane addresses that one search may evaluate.
const MAX_LANES: u64 = 20_000_000;

/// The kinds of layout to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Candidates {
    All,
    Swizzles,
    Paddings,
    /// Swizzles of the layout as it is, for a view whose buffer holds more than it.
    InPlace,
}

/// What is done to the compact layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Compact,
    Swizzle(Swizzle),
    /// `by` unused elements after each `pitch`.
    Padding {
        pitch: i64,
        by: i64,
    },
}

impl Change {
    fn apply(self, offset: i64) -> i64 {
        match self {
            Self::Compact => offset,
            Self::Swizzle(swizzle) => swizzle.apply(offset),
            Self::Padding { pitch, by } => offset + offset / pitch * by,
        }
    }

    /// The elements that a compact layout of `size` spans once it is changed.
    fn span(self, size: i64) -> i64 {
        // A swizzle permutes within blocks, so only a last block that is not full can grow.
        let block =
            if let Self::Swizzle(swizzle) = self { 1 << (swizzle.base + swizzle.bits) } else { 1 };
        ((size - 1) / block * block..size).map(|offset| self.apply(offset) + 1).max().unwrap_or(0)
    }

    /// An imperative for a button.
    pub fn label(self) -> String {
        match self {
            Self::Compact => "Use the plain layout".to_owned(),
            Self::Swizzle(swizzle) => format!("Apply {swizzle}"),
            Self::Padding { pitch, by } => format!("Pad {pitch} to {}", pitch + by),
        }
    }
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    ConflictFree,
    /// Every candidate conflicts.
    Exhausted,
    Limit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cure {
    /// The count for the best tensor, which is `report.traffic.tensor`.
    pub report: BankReport,
    /// `None` if nothing beats the tensor as it was given.
    pub change: Option<Change>,
    pub ending: Ending,
    /// What the best tensor takes beyond the bytes of its elements.
    pub extra_bytes: i64,
    pub verdict: String,
}

/// One access to the compact layout.
struct Pattern {
    starts: Vec<i64>,
    /// How much of each vector is inside the tile.
    lengths: Vec<i64>,
    vector: i64,
    rule: BankRule,
}

struct Search {
    patterns: Vec<Pattern>,
    bits: i64,
    wave: usize,
    lanes_left: u64,
}

impl Search {
    /// The ways and the passes lost to conflicts, if both are below `bound`'s.
    fn score(&mut self, change: Change, bound: (i64, i64)) -> Result<Option<(i64, i64)>> {
        let (mut ways, mut lost, mut addresses) = (0, 0, [ABSENT; 64]);
        for Pattern { starts, lengths, vector, rule } in &self.patterns {
            let alignment = alignment(*vector);
            for (starts, lengths) in starts.chunks(self.wave).zip(lengths.chunks(self.wave)) {
                budget::spend(2 * self.wave as u64)?;
                self.lanes_left = self.lanes_left.saturating_sub(self.wave as u64);
                for ((address, &start), &length) in addresses.iter_mut().zip(starts).zip(lengths) {
                    if start == ABSENT {
                        *address = ABSENT;
                        continue;
                    }
                    let moved = change.apply(start);
                    // No candidate parts an aligned block, so a vector is whole if its blocks follow.
                    let follows = |step: i64| change.apply(start + step) == moved + step;
                    let whole =
                        follows(length - 1) && (*vector == alignment || (1..length).all(follows));
                    if moved & (alignment - 1) != 0 || !whole {
                        return Ok(None);
                    }
                    *address = moved * self.bits;
                }
                let passes = count(rule, &addresses[..self.wave], vector * self.bits);
                (ways, lost) = (ways.max(passes.ways), lost + passes.total - passes.phases);
                if ways >= bound.0 || lost >= bound.1 {
                    return Ok(None);
                }
            }
        }
        Ok(Some((ways, lost)))
    }

    /// The first of `changes` with the fewest ways and then the fewest passes, and whether all were tried.
    fn best(&mut self, changes: &[Change]) -> Result<(Option<Change>, bool)> {
        let (mut best, mut score) = (None, (i64::MAX, i64::MAX));
        for fewer_ways in [true, false] {
            for &change in changes {
                if score.1 == 0 || self.lanes_left == 0 {
                    return Ok((best, score.1 == 0));
                }
                let bound = if fewer_ways {
                    (score.0, i64::MAX)
                } else {
                    (score.0.saturating_add(1), score.1)
                };
                if let Some(better) = self.score(change, bound)? {
                    (best, score) = (Some(change), better);
                }
            }
        }
        Ok((best, true))
    }

    /// The candidates, cheapest first: swizzles by their bits, then paddings by their bytes.
    fn changes(&self, compact: &Layout, size: i64, candidates: Candidates) -> Result<Vec<Change>> {
        let vector =
            self.patterns.iter().map(|pattern| alignment(pattern.vector)).max().unwrap_or(1);
        let row = self.patterns.iter().map(|pattern| pattern.rule.banks).max().unwrap_or(32) * 32
            / self.bits;
        let ceil_log = |n: i64| i64::from((n.max(1) as u64).next_power_of_two().ilog2());
        let (lowest, highest, top) =
            (ceil_log(vector.max(32 / self.bits)), ceil_log(row), ceil_log(size));
        let mut changes = vec![Change::Compact];
        for bits in (1..=highest - lowest).filter(|_| candidates != Candidates::Paddings) {
            for base in lowest..=highest - bits {
                for shift in bits..=top - base - bits {
                    changes.push(Change::Swizzle(Swizzle::new(bits, base, shift)?));
                }
            }
        }
        let mut paddings = Vec::new();
        for (extent, pitch) in compact
            .leaves()
            .filter_map(Dim::as_static)
            .filter(|_| matches!(candidates, Candidates::All | Candidates::Paddings))
        {
            // Less than a word helps only where the pitch is no whole number of words.
            let useful = |by: &i64| {
                extent > 1
                    && pitch > 1
                    && (pitch + by) % vector == 0
                    && (pitch + by) * self.bits % 32 == 0
            };
            paddings
                .extend((1..=row).filter(useful).map(|by| ((size / pitch - 1) * by, pitch, by)));
        }
        paddings.sort_unstable();
        changes.extend(paddings.into_iter().map(|(_, pitch, by)| Change::Padding { pitch, by }));
        Ok(changes)
    }
}

/// The bytes from a tensor's lowest element to the end of its highest, and whether any two coincide.
fn footprint(tensor: &Tensor, bits: i64) -> Result<(i64, bool)> {
    let map = tensor.compile()?;
    ensure!(
        map.size() <= 1 << 22,
        "the search takes tiles of up to 2^22 elements, and this has {}",
        map.size()
    );
    let dense = tensor.stages.is_empty()
        && tensor.swizzles().is_empty()
        && tensor.layout == tensor.layout.like()?;
    let (span, overlaps) = if dense {
        (map.size(), false)
    } else {
        budget::spend(6 * map.size() as u64)?;
        let mut offsets: Vec<_> = (0..map.size()).map(|index| map.at(index)).collect();
        offsets.sort_unstable();
        let span = offsets[offsets.len() - 1].saturating_sub(offsets[0]).saturating_add(1);
        (span, offsets.windows(2).any(|pair| pair[0] == pair[1]))
    };
    Ok((span.saturating_mul(bits).saturating_add(7) / 8, overlaps))
}

/// The tensor that serves `accesses` with the fewest passes and then in the fewest bytes. It is
/// one-to-one, has the shape and the order of modes of `tensor`, and keeps every vector whole.
pub fn find_swizzle(
    tensor: &Tensor,
    accesses: &[(Direction, ThreadMap)],
    target: Target,
    candidates: Candidates,
) -> Result<Cure> {
    let given = banks(tensor, accesses, target);
    improve(tensor, given, accesses, target, candidates)
}

impl BankReport {
    /// [`find_swizzle`] for the accesses that were counted.
    pub fn cure(&self, candidates: Candidates) -> Result<Cure> {
        let traffic = &self.traffic;
        let accesses: Vec<_> =
            traffic.accesses.iter().map(|access| (access.direction, access.map.clone())).collect();
        improve(&traffic.tensor, Ok(self.clone()), &accesses, traffic.target, candidates)
    }
}

fn improve(
    tensor: &Tensor,
    given: Result<BankReport>,
    accesses: &[(Direction, ThreadMap)],
    target: Target,
    candidates: Candidates,
) -> Result<Cure> {
    if let Some(error) = given.as_ref().err().filter(|error| error.severity == Severity::OverBudget)
    {
        return Err(error.clone());
    }
    let mut traffic = shared_traffic(tensor, accesses, target)?;
    let (bits, in_place) = (traffic.element_bits, candidates == Candidates::InPlace);
    let plain = plain(tensor, in_place)?;
    let (compact, offsets) = (&plain.layout, plain.compile()?);
    let (given_bytes, overlaps) = footprint(tensor, bits)?;
    let broadcasts = compact.leaves().any(|dim| dim.stride.is(0) && !dim.extent.is(1));
    ensure!(
        !overlaps && !broadcasts,
        "{} puts several elements in one place, so it cannot be rearranged",
        tensor.layout
    );
    let least_bytes = if in_place { given_bytes } else { (offsets.size() * bits + 7) / 8 };

    let mut search = Search {
        patterns: Vec::new(),
        bits,
        wave: traffic.wave_size() as usize,
        lanes_left: MAX_LANES,
    };
    for index in 0..traffic.accesses.len() {
        let access = &traffic.accesses[index];
        let offsets = traffic.offsets(access, &offsets)?;
        let had = given.as_ref().map_or(1, |given| given.traffic.accesses[index].vector);
        let vector =
            access.prescribed(bits).unwrap_or_else(|| offsets.widest(access.bound()).max(had));
        if let Some(obstacle @ Obstacle::Apart(_)) = offsets.obstacle(vector) {
            let cause = offsets.explain(obstacle, vector, &plain);
            bail!(
                "{} needs adjacent values, which no swizzle or padding gives it: {cause}",
                access.title()
            );
        }
        let starts = offsets.starts(vector, traffic.wave_size());
        let lengths = offsets.by_lane(vector, traffic.wave_size(), present);
        traffic.accesses[index].vector = vector;
        search.patterns.push(Pattern {
            starts,
            lengths,
            vector,
            rule: rule_for(&traffic, &traffic.accesses[index]),
        });
    }
    let changes = search.changes(
        compact,
        offsets.at(offsets.size() - 1).max(offsets.size() - 1) + 1,
        candidates,
    )?;
    let (change, complete) = search.best(&changes)?;

    let mut best = given.map(|report| (report, given_bytes, None));
    if let Some(change) = change {
        let report = banks(&changed(&plain, change), accesses, target)?;
        let bytes =
            if in_place { given_bytes } else { (change.span(offsets.size()) * bits + 7) / 8 };
        let rank = |report: &BankReport, bytes| (report.total.ways, report.total.wavefronts, bytes);
        if best
            .as_ref()
            .ok()
            .is_none_or(|(given, given_bytes, _)| rank(&report, bytes) < rank(given, *given_bytes))
        {
            best = Ok((report, bytes, Some(change)));
        }
    }
    let (report, bytes, change) = best?;
    let ending = match (report.total.ways, complete) {
        (1, _) => Ending::ConflictFree,
        (_, true) => Ending::Exhausted,
        (_, false) => Ending::Limit,
    };
    let mut cure =
        Cure { report, change, ending, extra_bytes: bytes - least_bytes, verdict: String::new() };
    cure.verdict = cure.describe(changes.len(), given_bytes - bytes);
    Ok(cure)
}

/// `tensor` with no swizzle: compact with its modes in their order, or else where it lies in its buffer.
fn plain(tensor: &Tensor, in_place: bool) -> Result<Tensor> {
    let Some(pointer) = tensor.pointer() else { bail!("this needs a tensor with an element type") };
    let mut start = Pointer::new(pointer.element, pointer.space).aligned(pointer.align);
    let layout = if in_place {
        let mut offsets = tensor.stages.iter().map(|stage| stage.offset.int());
        start.offset = offsets.try_fold(pointer.offset.clone(), |sum, offset| sum.plus(offset?))?;
        tensor.layout.clone()
    } else {
        let rising = |dim: &Dim| {
            Dim::new(dim.extent.clone(), dim.stride.as_static().map_or(1, i64::saturating_abs))
        };
        tensor.layout.map(rising).like()?
    };
    Ok(Tensor::from(layout).with_iter(Iter::Pointer(start)))
}

fn changed(plain: &Tensor, change: Change) -> Tensor {
    match change {
        Change::Compact => plain.clone(),
        Change::Swizzle(swizzle) => {
            // The swizzle acts on offsets from the start of the buffer.
            let mut swizzled =
                Tensor::swizzled(swizzle, plain.layout.clone()).with_iter(plain.iter.clone());
            if let Iter::Pointer(pointer) = &mut swizzled.iter {
                swizzled.stages[0].offset = std::mem::replace(&mut pointer.offset, 0.into()).into();
            }
            swizzled
        }
        Change::Padding { .. } => plain.with_layout(plain.layout.map(|dim| {
            Dim::new(dim.extent.clone(), change.apply(dim.stride.as_static().unwrap_or(0)))
        })),
    }
}

impl Cure {
    fn describe(&self, candidates: usize, saved_bytes: i64) -> String {
        let subject = match self.change {
            None => "the tile as it is".to_owned(),
            Some(Change::Compact) => "the plain layout".to_owned(),
            Some(Change::Swizzle(swizzle)) => swizzle.to_string(),
            Some(Change::Padding { pitch, by }) => {
                format!("padding each {pitch} elements to {}", pitch + by)
            }
        };
        let price = match (self.extra_bytes, saved_bytes) {
            (0, 1..) => format!("in {} less", counted(saved_bytes, "byte")),
            (0, _) => "at no cost in memory".to_owned(),
            (extra, _) => format!("at a cost of {}", counted(extra, "byte")),
        };
        let rest = format!("{subject}, with {}-way conflicts, {price}", self.report.total.ways);
        match self.ending {
            Ending::ConflictFree => format!("Conflict-free: {subject}, {price}"),
            Ending::Exhausted => format!(
                "None of the {candidates} candidate layouts is conflict-free; the best is {rest}"
            ),
            Ending::Limit => format!(
                "The search stopped at its limit of {MAX_LANES} addresses; the best so far is {rest}"
            ),
        }
    }
}
