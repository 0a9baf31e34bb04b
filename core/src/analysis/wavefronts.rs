//! The passes that shared memory takes to serve one instruction.

use super::vector::{ABSENT, alignment};
use crate::diagnostic::{Result, ensure};
use crate::hardware::{BankRule, LaneSet, SharedOp, Target, Vendor};

/// What one instruction costs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Passes {
    /// The most in any phase, and that phase.
    pub ways: i64,
    pub worst_phase: usize,
    pub total: i64,
    /// The phases with an active lane: the total when nothing conflicts.
    pub phases: i64,
}

/// The phases in which `rule` serves lanes with these addresses.
pub(super) fn phases<'a>(rule: &'a BankRule, addresses: &[i64]) -> &'a [LaneSet] {
    let paired =
        |step: usize| (0..addresses.len()).all(|lane| addresses[lane] == addresses[lane ^ step]);
    rule.paired_phases.as_ref().filter(|_| paired(1) || paired(2)).unwrap_or(&rule.phases)
}

/// Counts one instruction in which lane `l` moves `bits` from bit `addresses[l]`, or is `ABSENT`.
pub(super) fn count(rule: &BankRule, addresses: &[i64], bits: i64) -> Passes {
    // Aligned vectors of a power of two either share all their banks or none.
    let span = if bits.count_ones() == 1 { 0 } else { bits - 1 };
    let (mut passes, mut first, mut later) = (Passes::default(), [0_i64; 64], Vec::new());
    for (phase, lanes) in phases(rule, addresses).iter().enumerate() {
        let mut used = 0_u64;
        later.clear();
        for address in lanes.iter().map(|lane| addresses[lane]).filter(|&address| address != ABSENT)
        {
            for word in address >> 5..((address + span) >> 5) + 1 {
                let bank = (word & (rule.banks - 1)) as usize;
                if used >> bank & 1 == 0 {
                    (used, first[bank]) = (used | 1 << bank, word);
                } else if first[bank] != word {
                    later.push(word);
                }
            }
        }
        let ways = i64::from(used != 0) + most_in_a_bank(&mut later, rule.banks);
        if ways > passes.ways {
            (passes.ways, passes.worst_phase) = (ways, phase);
        }
        passes.total += ways;
        passes.phases += i64::from(used != 0);
    }
    passes
}

fn most_in_a_bank(words: &mut Vec<i64>, banks: i64) -> i64 {
    if words.is_empty() {
        return 0;
    }
    words.sort_unstable();
    words.dedup();
    let mut counts = [0_u8; 64];
    words.iter().for_each(|word| counts[(word & (banks - 1)) as usize] += 1);
    counts.into_iter().max().unwrap_or(0).into()
}

/// The passes that one instruction takes when lane `l` accesses byte `addresses[l]`. Lanes past the
/// end of the list are inactive.
pub fn wavefronts(target: Target, op: SharedOp, addresses: &[i64]) -> Result<i64> {
    let (lanes, bytes) = (target.wave_size(), op.bytes);
    ensure!(
        [1, 2, 4, 8, 16].contains(&bytes) || bytes == 12 && target.vendor() == Vendor::Amd,
        "a lane moves 1, 2, 4, 8 or 16 bytes, or on AMD 12, not {bytes}"
    );
    ensure!(
        (1..=lanes).contains(&(addresses.len() as i64)),
        "a {} of {target} has {lanes} lanes, but there are {} addresses",
        target.wave_word(),
        addresses.len()
    );
    let mut used = addresses.len();
    if let Some(matrices) = op.matrices {
        ensure!(
            [1, 2, 4].contains(&matrices),
            "ldmatrix and stmatrix move 1, 2 or 4 matrices, not {matrices}"
        );
        ensure!(bytes == 16, "a row of a matrix has 16 bytes, not {bytes}");
        ensure!(
            used >= 8 * matrices as usize,
            "{matrices} matrices need {} addresses, not {used}",
            8 * matrices
        );
        used = 8 * matrices as usize;
    }
    let mut bits = vec![ABSENT; lanes as usize];
    for (lane, &address) in addresses[..used].iter().enumerate() {
        ensure!(
            (0..1 << 48).contains(&address),
            "lane {lane}'s address, {address}, is not from 0 to 2^48"
        );
        ensure!(
            address % alignment(bytes) == 0,
            "lane {lane}'s address, {address}, is not a multiple of {} bytes",
            alignment(bytes)
        );
        bits[lane] = 8 * address;
    }
    Ok(count(&target.bank_rule(op), &bits, 8 * bytes).total)
}
