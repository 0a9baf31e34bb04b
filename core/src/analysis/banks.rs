//! Bank conflicts of whole accesses to a tile in shared memory.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::traffic::{Access, Lane, Spot, Traffic, counted, width};
use super::vector::{ABSENT, Obstacle};
use super::wavefronts::{count, phases};
use crate::algebra::{Space, Tensor, gcd};
use crate::diagnostic::{Result, bail, budget, error};
use crate::hardware::{BankRule, Confidence, Direction, LaneSet, Target, Transfer, WORD_BYTES};
use crate::partition::ThreadMap;

/// What an access, or several together, cost over all waves and instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// The most passes in any one phase: 1 when nothing conflicts.
    pub ways: i64,
    pub wavefronts: i64,
    /// The wavefronts if nothing conflicted.
    pub ideal: i64,
    /// The first phase that takes `ways` passes.
    pub worst: Spot,
}

impl Cost {
    fn add(&mut self, other: Self) {
        if other.ways > self.ways {
            (self.ways, self.worst) = (other.ways, other.worst);
        }
        self.wavefronts += other.wavefronts;
        self.ideal += other.ideal;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BankReport {
    pub traffic: Traffic,
    /// The rule and the cost of each access.
    pub rules: Vec<BankRule>,
    pub costs: Vec<Cost>,
    pub total: Cost,
    /// One sentence: the worst conflict and its cause.
    pub verdict: String,
}

/// The lanes that are served together.
#[derive(Clone, Debug, PartialEq)]
pub struct Phase {
    pub lanes: Vec<Lane>,
    pub passes: i64,
    /// For each bank, the distinct words asked of it: one for each pass that it takes.
    pub banks: Vec<Vec<Word>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// The byte address over 4.
    pub index: i64,
    pub lanes: LaneSet,
}

/// Counts every instruction of every wave. An atom whose vectors `tensor` splits is an error.
pub fn banks(
    tensor: &Tensor,
    accesses: &[(Direction, ThreadMap)],
    target: Target,
) -> Result<BankReport> {
    let mut traffic = shared_traffic(tensor, accesses, target)?;
    let (offsets, bits, wave) = (tensor.compile()?, traffic.element_bits, traffic.wave_size());
    let (mut rules, mut costs, mut total) = (Vec::new(), Vec::new(), Cost::default());
    for index in 0..traffic.accesses.len() {
        let access = &traffic.accesses[index];
        let offsets = traffic.offsets(access, &offsets)?;
        let vector = access.prescribed(bits).unwrap_or_else(|| offsets.widest(access.bound()));
        // An atom moves its whole vector, even where that runs into the padding past an edge.
        if let Some(obstacle @ (Obstacle::Apart(_) | Obstacle::Misaligned(_))) =
            offsets.obstacle(vector)
        {
            let cause = offsets.explain(obstacle, vector, tensor);
            bail!("{} moves {} a lane, but {cause}", access.title(), width(vector * bits));
        }
        let mut addresses = offsets.starts(vector, wave);
        budget::spend(addresses.len() as u64)?;
        addresses.iter_mut().filter(|start| **start != ABSENT).for_each(|start| *start *= bits);
        traffic.accesses[index].vector = vector;

        let access = &traffic.accesses[index];
        let (rule, mut cost, instructions) =
            (rule_for(&traffic, access), Cost::default(), access.instructions());
        for (row, addresses) in (0..).zip(addresses.chunks(wave as usize)) {
            let passes = count(&rule, addresses, vector * bits);
            let worst = Spot {
                access: index,
                wave: row / instructions,
                instruction: row % instructions,
                phase: passes.worst_phase,
            };
            cost.add(Cost {
                ways: passes.ways,
                wavefronts: passes.total,
                ideal: passes.phases,
                worst,
            });
        }
        total.add(cost);
        rules.push(rule);
        costs.push(cost);
    }
    let mut report = BankReport { traffic, rules, costs, total, verdict: String::new() };
    report.verdict = report.describe()?;
    Ok(report)
}

pub(super) fn shared_traffic(
    tensor: &Tensor,
    accesses: &[(Direction, ThreadMap)],
    target: Target,
) -> Result<Traffic> {
    match tensor.pointer().map(|pointer| pointer.space) {
        Some(Space::Global | Space::BufferDesc) => {
            Err(error!("this tensor is in global memory, which has no banks: use smem(..), or ask coalescing(..)").blame(0))
        }
        Some(Space::Register) => Err(error!("this tensor is in registers, which have no shared-memory banks").blame(0)),
        _ => Traffic::new(tensor, accesses, target)?.refusing(Direction::Load, "shared"),
    }
}

pub(super) fn rule_for(traffic: &Traffic, access: &Access) -> BankRule {
    let mut rule = traffic.target.bank_rule(traffic.op(access));
    let name = access.title();
    let (own, wave) = (access.map.wave_size(traffic.target), traffic.wave_size());
    let is_special = access.is_async() || name.contains("LDS") || name.contains("_tr");
    let assumed = match access.map.transfer {
        _ if own != wave => format!(
            "assumed for {own} lanes that belong together, which it serves {wave} at a time"
        ),
        transfer if is_special || matches!(transfer, Transfer::Atomic(_)) => {
            format!("assumed for {name} to be that of a plain {}", access.direction)
        }
        _ => return rule,
    };
    (rule.confidence, rule.basis) = (Confidence::Assumed, assumed);
    rule
}

impl BankReport {
    /// The report for work that never touches shared memory.
    pub fn without_accesses(tensor: Tensor, target: Target) -> Self {
        let element_bits = tensor.element().map_or(8, |element| element.bits().into());
        Self {
            traffic: Traffic { tensor, element_bits, target, accesses: Vec::new() },
            rules: Vec::new(),
            costs: Vec::new(),
            total: Cost { ways: 1, ..Cost::default() },
            verdict: "No conflict: nothing passes through shared memory".to_owned(),
        }
    }

    /// The rule that is least sure among the accesses'.
    pub fn weakest_rule(&self) -> Option<&BankRule> {
        self.rules.iter().rev().max_by_key(|rule| rule.confidence)
    }

    /// The phases of one instruction of one wave, those without an active lane included.
    pub fn phases(&self, spot: Spot) -> Result<Vec<Phase>> {
        let lanes = self.traffic.lanes(spot)?;
        let (rule, mut addresses) =
            (&self.rules[spot.access], vec![ABSENT; self.traffic.wave_size() as usize]);
        lanes.iter().for_each(|lane| addresses[lane.lane] = lane.bit);
        let phase = |set: &LaneSet| {
            let lanes: Vec<_> =
                lanes.iter().filter(|lane| set.contains(lane.lane)).cloned().collect();
            let mut banks = vec![Vec::<Word>::new(); rule.banks as usize];
            for (lane, index) in
                lanes.iter().flat_map(|lane| lane.units(WORD_BYTES).map(|index| (lane.lane, index)))
            {
                let bank = &mut banks[index.rem_euclid(rule.banks) as usize];
                match bank.iter_mut().find(|word| word.index == index) {
                    Some(word) => word.lanes.0 |= 1 << lane,
                    None => bank.push(Word { index, lanes: LaneSet(1 << lane) }),
                }
            }
            Phase { lanes, passes: banks.iter().map(Vec::len).max().unwrap_or(0) as i64, banks }
        };
        Ok(phases(rule, &addresses).iter().map(phase).collect())
    }

    fn describe(&self) -> Result<String> {
        let Cost { ways, wavefronts, worst, .. } = self.total;
        if ways == 0 {
            bail!("no lane's values lie inside the tensor");
        } else if ways == 1 {
            return Ok(format!(
                "No conflict: every phase takes one pass, {} in all",
                counted(wavefronts, "wavefront")
            ));
        }
        let phase = self.phases(worst)?.swap_remove(worst.phase);
        let bank = phase.banks.iter().position(|words| words.len() as i64 == ways).unwrap_or(0);
        let mut words = phase.banks[bank].clone();
        words.sort_by_key(|word| word.index);
        let of_word = |word: &Word| phase.lanes.iter().find(|lane| word.lanes.contains(lane.lane));
        let lanes: Vec<_> = words.iter().filter_map(of_word).collect();

        let distinct = |axis: usize| {
            let mut seen: Vec<_> =
                lanes.iter().filter_map(|lane| lane.coordinate.get(axis)).collect();
            seen.sort_unstable();
            seen.dedup();
            let across = |lane: &&Lane| lane.coordinate.get(1 - axis).copied();
            let in_line = lanes.iter().all(|lane| across(lane) == across(&lanes[0]));
            seen.len() == lanes.len() && in_line && lanes[0].coordinate.len() > 1
        };
        let things = ["rows", "columns"].into_iter().zip(0..).find(|&(_, axis)| distinct(axis));
        let things = things.map_or("addresses", |(things, _)| things);
        let gaps: Vec<_> =
            words.windows(2).map(|pair| (pair[1].index - pair[0].index) * WORD_BYTES).collect();
        let step = gaps.iter().fold(0, |step, &gap| gcd(step, gap));
        let multiples = if gaps.iter().all(|&gap| gap == step) { "" } else { "multiples of " };
        let banks = match (lanes[0].bits / 32).max(1) as usize {
            run if run > 1 && run.is_power_of_two() => format!("banks {bank}-{}", bank + run - 1),
            _ => format!("bank {bank}"),
        };
        let within = match &self.traffic.accesses[..] {
            [_] => String::new(),
            accesses => format!(" in {}", accesses[worst.access].name),
        };
        let all = if ways == 2 { "both" } else { "all" };
        Ok(format!(
            "{ways}-way conflict{within}: these {ways} {things} are {multiples}{step} bytes apart, so {all} use {banks}"
        ))
    }
}

impl fmt::Display for BankReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verdict)
    }
}
