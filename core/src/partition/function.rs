//! The function from (thread, value) to an index in a tile, in a form that is cheap to invert.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Owner;
use crate::algebra::{Layout, gcd};
use crate::diagnostic::{Result, budget, ensure, error};

/// One leaf of a thread/value layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Digit {
    extent: i64,
    stride: i64,
    /// What a step adds to the thread or to the value.
    step: Owner,
    /// The greatest index that the digits after this one make.
    reach: i64,
    /// What divides every index that this digit and the later ones make.
    grain: i64,
}

impl Digit {
    /// The steps after which the later digits may make the rest of `index`.
    fn choices(&self, index: i64) -> Range<i64> {
        match self.stride {
            _ if index % self.grain.max(1) != 0 => 0..0,
            0 => 0..if index > self.reach { 0 } else { self.extent },
            stride => {
                let least = ((index - self.reach).max(0) as u64).div_ceil(stride as u64) as i64;
                least..(index / stride).min(self.extent - 1) + 1
            }
        }
    }
}

/// The lowest owner that `ranked` gives `index`, if it is found within `tries`.
fn lowest(ranked: &[Digit], index: i64, tries: &mut u32) -> Option<Owner> {
    let Some((digit, later)) = ranked.split_first() else {
        return (index == 0).then(Owner::default);
    };
    for steps in digit.choices(index).take(if digit.stride == 0 { 1 } else { usize::MAX }) {
        *tries = tries.checked_sub(1)?;
        if let Some(owner) = lowest(later, index - steps * digit.stride, tries) {
            return Some(owner.plus(digit.step, steps));
        }
    }
    None
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Function {
    /// A layout.
    Strided {
        layout: Rc<Layout>,
        /// Its leaves by falling stride.
        digits: Vec<Digit>,
        /// Where leaves overlap, the same by falling weight in the owner.
        ranked: Option<Vec<Digit>>,
    },
    /// Each bit of the thread and of the value stands for an index, and those combine by XOR.
    Linear {
        bases: Vec<(i64, Owner)>,
        /// A basis of the image with distinct top bits, falling, each with its lowest owner.
        image: Vec<(i64, Owner)>,
        /// A basis of the owners of index 0.
        kernel: Vec<Owner>,
    },
}

impl Owner {
    fn plus(self, step: Self, times: i64) -> Self {
        Self { thread: self.thread + step.thread * times, value: self.value + step.value * times }
    }

    fn xor(self, other: Self) -> Self {
        Self { thread: self.thread ^ other.thread, value: self.value ^ other.value }
    }

    /// The quotient by a step that is all thread or all value.
    fn steps(self, step: Self) -> i64 {
        if step.thread == 0 { self.value / step.value } else { self.thread / step.thread }
    }
}

impl Function {
    /// `layout` has two modes, and a size that fits an int.
    pub fn strided(layout: Layout) -> Result<Self> {
        let mut digits = Vec::new();
        for (mode, mut step) in
            [Owner { thread: 1, value: 0 }, Owner { thread: 0, value: 1 }].into_iter().enumerate()
        {
            for dim in layout.mode(mode)?.leaves() {
                let (Some(extent), Some(stride)) = (dim.extent.as_static(), dim.stride.as_static())
                else {
                    return Err(error!(
                        "a thread/value layout must be static, but {layout} is not"
                    ));
                };
                ensure!(
                    extent > 0 && (extent == 1 || stride >= 0 && dim.axis.is_none()),
                    "a thread/value layout needs positive extents and plain strides of 0 or more, unlike {layout}"
                );
                if extent > 1 {
                    digits.push(Digit { extent, stride, step, reach: 0, grain: 0 });
                }
                step = Owner::default().plus(step, extent);
            }
        }
        let with_reaches = |mut digits: Vec<Digit>| -> Result<Vec<Digit>> {
            let (mut reach, mut grain) = (0_i64, 0);
            for digit in digits.iter_mut().rev() {
                grain = gcd(grain, digit.stride);
                (digit.reach, digit.grain) = (reach, grain);
                reach = (digit
                    .stride
                    .checked_mul(digit.extent - 1)
                    .and_then(|span| span.checked_add(reach)))
                .ok_or_else(|| error!("the indices of {layout} do not fit in 64 bits"))?;
            }
            Ok(digits)
        };
        digits.sort_by_key(|digit| -digit.stride);
        let digits = with_reaches(digits)?;
        let overlaps = digits.iter().any(|digit| digit.stride != 0 && digit.stride <= digit.reach);
        let ranked = overlaps.then(|| {
            let mut ranked = digits.clone();
            ranked.sort_by_key(|digit| std::cmp::Reverse(digit.step));
            with_reaches(ranked)
        });
        Ok(Self::Strided { ranked: ranked.transpose()?, layout: layout.into(), digits })
    }

    pub fn linear(threads: &[i64], values: &[i64]) -> Self {
        let by_value = values
            .iter()
            .enumerate()
            .map(|(bit, &index)| (index, Owner { thread: 0, value: 1 << bit }));
        let by_thread = threads
            .iter()
            .enumerate()
            .map(|(bit, &index)| (index, Owner { thread: 1 << bit, value: 0 }));
        let bases: Vec<_> = by_value.chain(by_thread).collect();
        let (mut image, mut kernel) = (Vec::new(), Vec::new());
        for &(index, owner) in &bases {
            match eliminate(&image, index, owner) {
                (0, owner) => kernel.push(owner),
                reduced => {
                    image.insert(image.partition_point(|&(other, _)| other > reduced.0), reduced)
                }
            }
        }
        Self::Linear { bases, image, kernel }
    }

    pub fn index(&self, owner: Owner) -> i64 {
        match self {
            Self::Strided { digits, .. } => digits
                .iter()
                .map(|digit| owner.steps(digit.step) % digit.extent * digit.stride)
                .sum(),
            Self::Linear { bases, .. } => bases
                .iter()
                .fold(0, |index, &(basis, bit)| index ^ ((owner.steps(bit) & 1) * basis)),
        }
    }

    /// `index(thread, value)` from `index(thread, 0)` and `index(0, value)`.
    pub fn combine(&self, by_thread: i64, by_value: i64) -> i64 {
        match self {
            Self::Strided { .. } => by_thread + by_value,
            Self::Linear { .. } => by_thread ^ by_value,
        }
    }

    /// How many owners each index that is reached has, where that is the same for all, and a
    /// bound that no index reaches.
    pub fn copies_and_bound(&self) -> Option<(i64, i64)> {
        match self {
            Self::Strided { ranked: Some(_), .. } => None,
            Self::Strided { digits, .. } => Some((
                digits.iter().filter(|digit| digit.stride == 0).map(|digit| digit.extent).product(),
                digits
                    .first()
                    .map_or(0, |top| top.stride * (top.extent - 1) + top.reach)
                    .saturating_add(1),
            )),
            Self::Linear { bases, kernel, .. } => {
                Some((1 << kernel.len(), bases.iter().fold(0, |all, &(basis, _)| all | basis) + 1))
            }
        }
    }

    /// The lowest owner of `index`.
    pub fn first(&self, mut index: i64) -> Option<Owner> {
        match self {
            Self::Strided { ranked: Some(ranked), .. } => lowest(ranked, index, &mut { MAX_TRIES }),
            Self::Strided { digits, .. } => {
                let mut owner = Owner::default();
                for digit in digits.iter().take_while(|digit| digit.stride > 0) {
                    let steps = index / digit.stride;
                    if steps >= digit.extent {
                        return None;
                    }
                    index -= steps * digit.stride;
                    owner = owner.plus(digit.step, steps);
                }
                (index == 0).then_some(owner)
            }
            Self::Linear { image, .. } => {
                let (rest, owner) = eliminate(image, index, Owner::default());
                (rest == 0).then_some(owner)
            }
        }
    }

    /// Every owner of `index`, in any order.
    pub fn all(&self, index: i64) -> Result<Vec<Owner>> {
        let within_limit = |count: usize, more: i64| {
            let count = (count as i64).saturating_add(more);
            ensure!(
                count <= MAX_OWNERS,
                "an element has more owners than the limit of {MAX_OWNERS}"
            );
            budget::spend(more as u64)
        };
        match self {
            Self::Strided { digits, .. } => {
                let mut partial = vec![(index, Owner::default())];
                for digit in digits {
                    let mut next = Vec::new();
                    for (rest, owner) in partial {
                        let choices = digit.choices(rest);
                        within_limit(next.len(), (choices.end - choices.start).max(0))?;
                        next.extend(
                            choices.map(|n| (rest - n * digit.stride, owner.plus(digit.step, n))),
                        );
                    }
                    partial = next;
                }
                Ok(partial
                    .into_iter()
                    .filter(|&(rest, _)| rest == 0)
                    .map(|(_, owner)| owner)
                    .collect())
            }
            Self::Linear { kernel, .. } => {
                let mut owners = Vec::from_iter(self.first(index));
                for &zero in kernel {
                    within_limit(owners.len(), owners.len() as i64)?;
                    owners.extend(owners.clone().into_iter().map(|owner| owner.xor(zero)));
                }
                Ok(owners)
            }
        }
    }
}

const MAX_OWNERS: i64 = 65_536;
/// Inverting overlapping leaves is a knapsack problem, and a picture does it for every cell.
const MAX_TRIES: u32 = 1024;

/// Clears from `index` each top bit that a vector of `image` has.
fn eliminate(image: &[(i64, Owner)], index: i64, owner: Owner) -> (i64, Owner) {
    image.iter().fold((index, owner), |(index, owner), &(basis, its_owner)| {
        if index ^ basis < index { (index ^ basis, owner.xor(its_owner)) } else { (index, owner) }
    })
}
