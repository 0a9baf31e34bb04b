//! Finds the indices at which a layout has an offset, without enumerating the layout.

use crate::algebra::Layout;

/// The branches that one search may try. A layout whose modes do not overlap needs one for each.
const EFFORT: u32 = 600;

pub(super) struct Preimage {
    /// From the largest stride down.
    digits: Vec<Digit>,
    /// The lowest offset, which negative strides put below 0.
    low: i64,
}

struct Digit {
    extent: i64,
    stride: i64,
    /// What one step adds to the index.
    weight: i64,
    /// The most that the digits after this one can add.
    reach: i64,
}

impl Preimage {
    /// For a layout that [compiles](Layout::compile).
    pub fn new(layout: &Layout) -> Self {
        let (mut digits, mut weight, mut low) = (Vec::new(), 1_i64, 0_i64);
        for (extent, stride) in
            layout.leaves().filter_map(|dim| dim.as_static()).filter(|dim| dim.0 > 1)
        {
            digits.push(Digit { extent, stride, weight, reach: 0 });
            low = low.saturating_add(stride.min(0).saturating_mul(extent - 1));
            weight = weight.saturating_mul(extent);
        }
        digits.sort_by_key(|digit| std::cmp::Reverse(digit.stride.unsigned_abs()));
        let mut reach = 0_i64;
        for digit in digits.iter_mut().rev() {
            digit.reach = reach;
            reach = reach
                .saturating_add(digit.stride.saturating_abs().saturating_mul(digit.extent - 1));
        }
        Self { digits, low }
    }

    pub fn first(&self, offset: i64) -> Option<i64> {
        let mut first = None;
        self.search(0, offset.checked_sub(self.low)?, 0, &mut { EFFORT }, &mut |index| {
            first.replace(index).is_some()
        });
        first
    }

    /// As many indices as the effort finds: some hundreds.
    pub fn all(&self, offset: i64) -> Vec<i64> {
        let mut all = Vec::new();
        self.search(0, offset.saturating_sub(self.low), 0, &mut { EFFORT }, &mut |index| {
            all.push(index);
            true
        });
        all
    }

    /// Calls `found` for as long as it gives true, and says whether to go on.
    fn search(
        &self,
        depth: usize,
        rest: i64,
        index: i64,
        effort: &mut u32,
        found: &mut dyn FnMut(i64) -> bool,
    ) -> bool {
        let Some(digit) = self.digits.get(depth) else { return rest != 0 || found(index) };
        let stride = digit.stride.saturating_abs();
        let (first, last) = match stride {
            _ if rest < 0 => return true,
            0 => (0, digit.extent - 1),
            _ if rest <= digit.reach => (0, rest / stride),
            _ => ((rest - digit.reach - 1) / stride + 1, rest / stride),
        };
        (first..=last.min(digit.extent - 1)).all(|steps| {
            *effort = effort.saturating_sub(1);
            let at = if digit.stride < 0 { digit.extent - 1 - steps } else { steps };
            *effort > 0
                && self.search(
                    depth + 1,
                    rest - steps * stride,
                    index + at * digit.weight,
                    effort,
                    found,
                )
        })
    }
}
