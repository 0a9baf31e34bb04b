//! Settles a composition that structure alone did not prove: finds the one layout that could
//! equal `A(B(c))`, and proves it or shows a coordinate where the law fails.

use super::coalesce::merged;
use super::composition::Images;
use super::int::Int;
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::{Nest, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Error, Result, Severity, budget, ensure, error};

/// How many coordinates are tried in order for a witness, before the far corners.
const EARLY_COORDINATES: i64 = 512;

/// The lawful images of B's leaves. `answer` is the libraries', where they give one.
#[cold]
pub(super) fn settle(
    a: Part<Dim>,
    digits: &[Dim],
    b: Part<Dim>,
    answer: Option<Images>,
) -> Result<Images> {
    if !digits.iter().chain(b.leaves()).all(|dim| dim.as_static().is_some()) {
        libraries::note(|| {
            format!("{b} crosses leaves of {a}: the result holds only where they are contiguous")
        });
        return answer.ok_or_else(|| {
            error!("no layout equals A(B) for A = {a} and B = {b}: their extents do not divide")
        });
    }
    let problem = Problem::new(a, digits, b);
    let lawful = problem.solve().map_err(|error| match error.severity {
        Severity::OverBudget => error.within(format_args!("{a} o {b} could not be shown lawful")),
        _ => error,
    })?;
    let Some(answer) = answer else {
        libraries::correct(|| "it refuses although a layout exists".into());
        return lawful.map_err(|why| problem.refusal(&why));
    };
    let same = |found: &Images| {
        found.iter().zip(answer.iter()).all(|(x, y)| merged(x.iter()) == merged(y.iter()))
    };
    if lawful.as_ref().is_ok_and(same) {
        return Ok(answer);
    }
    let theirs = answer.to_layout(b);
    let witness = problem.witness(&theirs)?;
    if !libraries::correct_both(|| witness.clone().unwrap_or_else(|| "it is not A(B)".into())) {
        return Ok(answer);
    }
    lawful.map_err(|why| {
        problem.refusal(&witness.map_or(why, |w| format!("the libraries take {theirs}; {w}")))
    })
}

/// A value of A: a sum for each axis.
type Sums = Vec<i128>;

struct Problem<'a> {
    a: Part<'a, Dim>,
    b: Part<'a, Dim>,
    /// Extent, stride and slot in [`Sums`] of each digit of A.
    digits: Vec<(i128, i128, usize)>,
    axes: Vec<super::axis::Axis>,
}

impl<'a> Problem<'a> {
    fn new(a: Part<'a, Dim>, digits: &[Dim], b: Part<'a, Dim>) -> Self {
        let axes = a.to_nest().axes();
        let digits = digits.iter().filter_map(|dim| {
            let (extent, stride) = dim.as_static()?;
            let slot = axes.iter().position(|&axis| axis == dim.axis).unwrap_or(0);
            Some((extent.into(), stride.into(), slot))
        });
        Self { a, b, digits: digits.collect(), axes }
    }

    fn refusal(&self, why: &str) -> Error {
        error!("no layout equals A(B) for A = {} and B = {}: {why}", self.a, self.b)
    }

    /// The digits of `index`, of which the last has no bound.
    fn split(&self, mut index: i128) -> impl Iterator<Item = i128> {
        self.digits.iter().enumerate().map(move |(place, &(extent, ..))| {
            let digit = if place + 1 == self.digits.len() { index } else { index % extent };
            index /= extent;
            digit
        })
    }

    fn value(&self, index: i128) -> Result<Sums> {
        budget::spend(8 + 4 * self.digits.len() as u64)?;
        let mut sums = vec![0; self.axes.len().max(1)];
        for (digit, &(_, stride, slot)) in self.split(index).zip(&self.digits) {
            sums[slot] += digit * stride;
        }
        Ok(sums)
    }

    /// The images, or why there are none.
    fn solve(&self) -> Result<Result<Images, String>> {
        self.b.to_nest().cosize()?;
        self.b.size()?;
        let (mut images, mut runs) = (Images::default(), Vec::new());
        for (extent, stride) in self.b.leaves().filter_map(Dim::as_static) {
            let (mut count, mut step) = (i128::from(extent), i128::from(stride));
            while count > 1 {
                let (run, first) = (self.run(count, step)?, self.value(step)?);
                let Some(dim) = self.dim(run, &first)?.filter(|_| count % run == 0) else {
                    return Ok(Err(self.uneven(extent, stride)?));
                };
                images.push(dim);
                runs.push((run, step, first));
                (count, step) = (count / run, step * run);
            }
            images.end();
        }
        Ok(self.carry(&runs)?.map_or(Ok(images), Err))
    }

    /// How many multiples of `step`, at most `count`, A maps to evenly spaced values.
    fn run(&self, count: i128, step: i128) -> Result<i128> {
        let bounded = self.split(step).zip(&self.digits[..self.digits.len() - 1]);
        let carries = bounded.filter(|&(digit, _)| digit > 0).map(|(d, &(n, ..))| (n + d - 1) / d);
        let (mut run, first) = (carries.min().unwrap_or(count).min(count), self.value(step)?);
        let scaled = |by: i128| first.iter().map(move |sum| sum.saturating_mul(by));
        while run < count && self.value(run * step)?.into_iter().eq(scaled(run)) {
            run += 1;
        }
        Ok(run)
    }

    /// The leaf that steps by `sums`, unless that moves along several axes at once.
    fn dim(&self, extent: i128, sums: &Sums) -> Result<Option<Dim>> {
        let mut moved = sums.iter().zip(&self.axes).filter(|(sum, _)| **sum != 0);
        let (stride, axis) = moved.next().map_or((0, Default::default()), |(s, a)| (*s, *a));
        ensure!(i64::try_from(stride).is_ok(), "the stride {stride} does not fit in 64 bits");
        let (extent, stride) = (Int::Static(extent as i64), Int::Static(stride as i64));
        Ok(moved.next().is_none().then_some(Dim { extent, stride, axis }))
    }

    fn uneven(&self, extent: i64, stride: i64) -> Result<String> {
        let a = self.a.to_nest();
        let values = (0..extent.min(12)).map(|i| Ok(a.crd2idx(&(i * stride).into())?.to_string()));
        let values = values.collect::<Result<Vec<_>>>()?.join(", ");
        let more = if extent > 12 { ", .." } else { "" };
        Ok(format!("along {extent}:{stride} it takes the values {values}{more}, as no layout does"))
    }

    /// Looks for a coordinate where A is not the sum of its values along each run.
    fn carry(&self, runs: &[(i128, i128, Sums)]) -> Result<Option<String>> {
        let mut filled = vec![0; self.digits.len() - 1];
        for (run, step, _) in runs {
            filled.iter_mut().zip(self.split(*step)).for_each(|(sum, d)| *sum += (run - 1) * d);
        }
        if filled.iter().zip(&self.digits).all(|(sum, digit)| *sum < digit.0) {
            return Ok(None);
        }
        // The far corner carries the most, so count down from there.
        for element in (0..runs.iter().map(|run| run.0).product()).rev() {
            budget::spend(4 * runs.len() as u64)?;
            let (mut rest, mut index, mut sums) = (element, 0, self.value(0)?);
            for (run, step, first) in runs {
                index += rest % run * step;
                for (sum, by) in sums.iter_mut().zip(first) {
                    *sum = sum.saturating_add(rest % run * by);
                }
                rest /= run;
            }
            if sums != self.value(index)? {
                let coord = self.coordinate(element as i64)?;
                let value = self.a.to_nest().crd2idx(&(index as i64).into())?;
                return Ok(Some(format!(
                    "at {coord} it is {value}, which is not the sum of its steps along each mode"
                )));
            }
        }
        Ok(None)
    }

    fn coordinate(&self, element: i64) -> Result<IntTuple> {
        self.b.to_nest().natural_coord(&element.into())
    }

    /// A coordinate where `theirs` is not `A(B)`, in words.
    fn witness(&self, theirs: &Layout) -> Result<Option<String>> {
        let (a, b) = (self.a.to_nest(), self.b.to_nest());
        let size = b.static_size()?;
        let corners = theirs.leaves().scan(1, |below: &mut i64, dim| {
            *below = below.saturating_mul(dim.extent.as_static()?);
            Some([*below - 1, *below])
        });
        let far = corners.flatten().filter(|&element| element < size);
        // Axes at 0 may be missing from a coordinate, so compare by their difference.
        let differ = |x: &IntTuple, y: &IntTuple| -> Result<bool> {
            let gap: Nest<Leaf> = x.combine(super::int::BinOp::Sub, y)?;
            Ok(gap.leaves().filter_map(Leaf::scale).any(|int| !int.is(0)))
        };
        for element in (0..size.min(EARLY_COORDINATES)).chain(far) {
            budget::spend(8 * (a.node_count() + theirs.node_count()) as u64)?;
            let wanted = a.crd2idx(&b.crd2idx(&element.into())?)?;
            let given = theirs.crd2idx(&element.into())?;
            if differ(&given, &wanted)? {
                let coord = self.coordinate(element)?;
                return Ok(Some(format!("at {coord} it gives {given}, but A(B) is {wanted}")));
            }
        }
        Ok(None)
    }
}
