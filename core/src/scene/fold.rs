//! Lays the coordinates of any rank on rows and columns.
//!
//! Mode 0 runs down and mode 1 across. Further modes repeat that picture, across and down in turn.
//! A lone mode runs across, and wraps when it is long.

use super::panel::{Axis, Kind, Panel, Tier};
use crate::algebra::{Layout, Nest, Part};
use crate::diagnostic::{Result, ensure};
use crate::partition::{Coord, coordinate_in};

/// The longest lone mode that stays on one row.
const ONE_ROW: i64 = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fold {
    shape: Nest<i64>,
    sizes: Coord,
    digits: Vec<Digit>,
}

/// A mode, or half of a wrapped one, as a digit of a cell's row or column.
#[derive(Clone, Debug, PartialEq)]
struct Digit {
    mode: usize,
    /// 0 for the row, 1 for the column.
    side: usize,
    extent: i64,
    /// The cells from one value of the digit to the next.
    period: i64,
    /// What one step adds to the mode's coordinate.
    weight: i64,
}

impl Fold {
    pub fn of(layout: &Layout) -> Result<Self> {
        let size = layout.static_size()?;
        let mut shape = layout.try_map(|dim| dim.extent.require_static("an extent"))?;
        ensure!(
            size > 0 && shape.leaves().all(|&extent| extent > 0),
            "{layout} has no elements to draw"
        );
        while shape.rank() == 1 && shape.as_leaf().is_none() {
            shape = shape.mode(0)?;
        }
        Ok(Self::new(if shape.rank() == 0 { Nest::leaf(1) } else { shape }))
    }

    /// For positive extents whose product fits 64 bits.
    pub fn flat(extents: &[i64]) -> Self {
        Self::new(Nest::flat(extents.iter().copied()))
    }

    fn new(shape: Nest<i64>) -> Self {
        let sizes: Coord = shape.part().modes().map(|mode| mode.leaves().product()).collect();
        let mut digits = Vec::new();
        if let [size] = sizes[..] {
            let width = if size <= ONE_ROW {
                size
            } else {
                ((size as u64).isqrt().next_power_of_two() as i64).max(16)
            };
            digits.push(Digit { mode: 0, side: 1, extent: width, period: 1, weight: 1 });
            digits.push(Digit {
                mode: 0,
                side: 0,
                extent: (size - 1) / width + 1,
                period: 1,
                weight: width,
            });
        } else {
            let mut periods = [1, 1];
            for (mode, &extent) in sizes.iter().enumerate() {
                let side = match mode {
                    0 | 1 => mode,
                    // A mode of extent 1 leaves its side to the next.
                    _ if periods[0] == 1 => 0,
                    _ => 1 - mode % 2,
                };
                digits.push(Digit { mode, side, extent, period: periods[side], weight: 1 });
                periods[side] *= extent;
            }
        }
        Self { shape, sizes, digits }
    }

    /// The same with rows and columns exchanged.
    pub fn transposed(mut self) -> Self {
        self.digits.iter_mut().for_each(|digit| digit.side = 1 - digit.side);
        self
    }

    /// The size of each top-level mode.
    pub fn sizes(&self) -> &[i64] {
        &self.sizes
    }

    pub fn size(&self) -> i64 {
        self.sizes.iter().product()
    }

    /// The coordinate, where there are two modes and so nothing to divide.
    #[inline]
    fn as_matrix(&self, cell: [i64; 2]) -> Option<[i64; 2]> {
        match &self.digits[..] {
            [first, second] if second.mode == 1 => Some([cell[first.side], cell[second.side]]),
            _ => None,
        }
    }

    /// `None` past the end of a wrapped mode.
    pub fn coordinate(&self, cell: [i64; 2]) -> Option<Coord> {
        if let Some([first, second]) = self.as_matrix(cell) {
            return Some(Coord::from_slice(&[first, second]));
        }
        let mut coordinate = Coord::from_elem(0, self.sizes.len());
        for digit in &self.digits {
            coordinate[digit.mode] += cell[digit.side] / digit.period % digit.extent * digit.weight;
        }
        (coordinate[0] < self.sizes[0]).then_some(coordinate)
    }

    /// A cell's colexicographic index.
    #[inline]
    pub fn index(&self, cell: [i64; 2]) -> Option<i64> {
        if let Some([first, second]) = self.as_matrix(cell) {
            return Some(first + second * self.digits[0].extent);
        }
        Some(
            self.coordinate(cell)?
                .iter()
                .zip(&self.sizes)
                .rev()
                .fold(0, |index, (at, size)| index * size + at),
        )
    }

    /// The row and column of a coordinate, if it is inside the shape.
    pub fn cell(&self, coordinate: &[i64]) -> Option<[i64; 2]> {
        let inside = coordinate.iter().zip(&self.sizes).all(|(at, &size)| (0..size).contains(at));
        (inside && coordinate.len() == self.sizes.len()).then(|| {
            let mut cell = [0, 0];
            for digit in &self.digits {
                cell[digit.side] +=
                    coordinate[digit.mode] / digit.weight % digit.extent * digit.period;
            }
            cell
        })
    }

    pub fn cell_at(&self, index: i64) -> Option<[i64; 2]> {
        self.cell(&coordinate_in(&self.sizes, index))
    }

    /// A grid with this fold's coordinates on its axes and its nested modes as heavier lines.
    pub fn panel(&self, name: impl Into<String>) -> Panel {
        let mut axes = [Axis::bare(1), Axis::bare(1)];
        for digit in &self.digits {
            axes[digit.side].extent *= digit.extent;
        }
        for digit in &self.digits {
            let axis = &mut axes[digit.side];
            let prefix = if digit.mode < 2 || digit.period == 1 {
                String::new()
            } else {
                format!("mode {}: ", digit.mode)
            };
            if digit.extent > 1 || digit.mode < 2 && digit.weight == 1 && axis.extent == 1 {
                axis.tiers.push(Tier {
                    step: digit.weight,
                    prefix,
                    ..Tier::new(digit.period, digit.extent)
                });
            }
            if digit.mode >= 2 && digit.period == 1 && digit.extent > 1 {
                axis.title = format!("mode {}", digit.mode);
            } else if digit.mode >= 2 {
                axis.divide(digit.period, 3);
            }
            if let Some(mode) =
                self.shape.part().modes().nth(digit.mode).filter(|_| self.sizes.len() > 1)
            {
                divide(axis, mode, digit.period, 2);
            }
        }
        let [rows, columns] = axes;
        Panel { fold: Some(self.clone()), ..Panel::new(Kind::Grid, name, rows, columns) }
    }
}

/// Draws a line wherever a part of `mode` starts again; deeper parts get lighter lines.
fn divide(axis: &mut Axis, mode: Part<i64>, mut period: i64, weight: u8) {
    if mode.as_leaf().is_some() {
        return;
    }
    for (position, part) in mode.modes().enumerate() {
        if position > 0 && part.leaves().any(|&extent| extent > 1) {
            axis.divide(period, if position + 1 == mode.rank() { weight } else { 1 });
        }
        divide(axis, part, period, 1);
        period *= part.leaves().product::<i64>();
    }
}
