//! From coordinates to offsets and back.

use super::int::Int;
use super::layout::{Dim, Layout};
use super::libraries;
use super::nest::{Nest, Part};
use super::tuple::{IntTuple, Leaf};
use crate::diagnostic::{Result, budget, ensure, error};

/// Calls `visit` with each leaf's digit of `index`, leftmost fastest. The last has no bound.
fn digits(
    mode: Part<Dim>,
    index: &Int,
    visit: &mut dyn FnMut(&Dim, &Int) -> Result<()>,
) -> Result<()> {
    if let Some(dim) = mode.as_leaf() {
        return visit(dim, index);
    }
    let (mut rest, mut modes) = (index.clone(), mode.modes().peekable());
    while let Some(mode) = modes.next() {
        if modes.peek().is_none() {
            return digits(mode, &rest, visit);
        }
        let size = mode.size()?;
        digits(mode, &rest.modulo(&size)?, visit)?;
        rest = rest.over(&size)?;
    }
    Ok(())
}

impl Layout {
    /// The offset at `coord`, or a coordinate where the strides are bases.
    ///
    /// An int may stand for a whole mode, and `*` counts as 0.
    pub fn crd2idx(&self, coord: &IntTuple) -> Result<IntTuple> {
        let (mut offset, mut along_axes) = (Int::ZERO, Vec::new());
        for (mode, index) in self.pair_with(coord)? {
            if index.is_keep() {
                continue;
            }
            digits(mode, index.int()?, &mut |dim, digit| {
                let term = digit.times(&dim.stride)?;
                match dim.axis.is_none() {
                    true => offset = offset.plus(&term)?,
                    false => along_axes.push(Nest::leaf(Leaf::Basis(term, dim.axis))),
                }
                Ok(())
            })?;
        }
        along_axes.iter().try_fold(offset.into(), |sum: IntTuple, term| sum.plus(term))
    }

    /// The offset of element `index`, counted colexicographically.
    pub fn at(&self, index: &Int) -> Result<Int> {
        self.flatten().crd2idx(&index.clone().into())?.int().cloned()
    }

    /// `coord` with an int for every leaf of the shape.
    pub fn natural_coord(&self, coord: &IntTuple) -> Result<IntTuple> {
        let mut found = Vec::new();
        for (mode, index) in self.pair_with(coord)? {
            digits(mode, index.int()?, &mut |_, digit| {
                found.push(digit.clone());
                Ok(())
            })?;
        }
        Ok(self.shaped(found))
    }

    /// The coordinate whose offset is `offset`: `layout(idx2crd(offset)) == offset`.
    pub fn idx2crd(&self, offset: &Int) -> Result<IntTuple> {
        let naive = self.wrapping_coord(offset)?;
        let Some(dims) = self.leaves().map(Dim::as_static).collect::<Option<Vec<_>>>() else {
            return Ok(naive);
        };
        let mut order: Vec<usize> = (0..dims.len()).filter(|&leaf| dims[leaf].0 > 1).collect();
        order.sort_by_key(|&leaf| std::cmp::Reverse(dims[leaf].1.unsigned_abs()));
        let wrong = || "it divides and takes remainders, which needs strides that nest".to_owned();
        let mut found = vec![Int::ZERO; dims.len()];
        if let Some(target) = offset.as_static() {
            let reached = self.crd2idx(&naive)?;
            if reached.int()?.is(target)
                || !libraries::correct(|| format!("that is the coordinate of {reached}"))
            {
                return Ok(naive);
            }
            let hit = search(&dims, &order, target.into(), &mut found)?;
            ensure!(hit, "no coordinate of {self} has the offset {offset}");
        } else {
            let span = |leaf: usize| i128::from(dims[leaf].0) * i128::from(dims[leaf].1);
            let nests = |pair: &[usize]| i128::from(dims[pair[0]].1) % span(pair[1]) == 0;
            if order.windows(2).all(nests) || !libraries::correct(wrong) {
                return Ok(naive);
            }
            let mut rest = offset.clone();
            for leaf in order {
                found[leaf] = rest.over(&dims[leaf].1.into())?;
                rest = rest.modulo(&dims[leaf].1.into())?;
            }
        }
        Ok(self.shaped(found))
    }

    /// `offset / stride % extent` at each leaf: how a thread finds its place in a thread layout,
    /// where an offset past the layout wraps around.
    pub fn wrapping_coord(&self, offset: &Int) -> Result<IntTuple> {
        ensure!(!self.has_basis(), "{self} yields coordinates, so no offset leads back into it");
        self.try_map(|dim| {
            if dim.extent.is(1) {
                return Ok(Leaf::Int(Int::ZERO));
            }
            if dim.stride.is(0) {
                return Err(error!("all of {dim} has one offset, so it has no one coordinate"));
            }
            Ok(Leaf::Int(offset.over(&dim.stride)?.modulo(&dim.extent)?))
        })
    }

    /// A natural coordinate with each top-level mode as one int.
    pub fn flat_coord(&self, natural: &IntTuple) -> Result<IntTuple> {
        let index = |(mode, coord): (Self, IntTuple)| Self::compact(&mode.shape())?.crd2idx(&coord);
        let modes = self.modes().zip(natural.modes()).map(index).collect::<Result<Vec<_>>>()?;
        Ok(if self.as_leaf().is_some() { natural.clone() } else { Nest::list(modes) })
    }

    fn shaped(&self, digits: Vec<Int>) -> IntTuple {
        let mut digits = digits.into_iter();
        self.map(|_| Leaf::Int(digits.next().unwrap_or(Int::ZERO)))
    }
}

/// Finds digits for the leaves in `order` that sum to `target`, trying only those that leave a
/// remainder within reach of the smaller strides.
fn search(dims: &[(i64, i64)], order: &[usize], target: i128, found: &mut [Int]) -> Result<bool> {
    let Some((&leaf, smaller)) = order.split_first() else { return Ok(target == 0) };
    let reaches = smaller.iter().map(|&i| i128::from(dims[i].0 - 1) * i128::from(dims[i].1));
    let low = reaches.clone().fold(0, |sum: i128, reach| sum.saturating_add(reach.min(0)));
    let high = reaches.fold(0, |sum: i128, reach| sum.saturating_add(reach.max(0)));
    let (extent, stride) = (i128::from(dims[leaf].0), i128::from(dims[leaf].1));
    let (a, b) = (target.saturating_sub(high) / stride, target.saturating_sub(low) / stride);
    for digit in a.min(b).max(0)..=a.max(b).min(extent - 1) {
        budget::spend(order.len() as u64 * 4)?;
        if search(dims, smaller, target - digit * stride, found)? {
            found[leaf] = Int::Static(digit as i64);
            return Ok(true);
        }
    }
    Ok(false)
}
