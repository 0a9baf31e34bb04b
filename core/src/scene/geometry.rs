//! Points and rectangles. Index 0 runs across and index 1 down.

pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub at: Point,
    pub size: Point,
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { at: [x, y], size: [width, height] }
    }

    /// A block of cells, in a panel's own units.
    pub(crate) fn cells(row: i64, column: i64, rows: i64, columns: i64) -> Self {
        Self::new(column as f64, row as f64, columns as f64, rows as f64)
    }

    pub fn end(&self) -> Point {
        both(|d| self.at[d] + self.size[d])
    }

    pub fn center(&self) -> Point {
        both(|d| self.at[d] + self.size[d] / 2.0)
    }

    pub fn contains(&self, point: Point) -> bool {
        (0..2).all(|d| (self.at[d]..self.end()[d]).contains(&point[d]))
    }

    pub(crate) fn grown(&self, by: f64) -> Self {
        Self { at: both(|d| self.at[d] - by), size: both(|d| self.size[d] + 2.0 * by) }
    }

    /// The rectangle that the two make, if `next` starts along a whole side of this one.
    pub(crate) fn joined(&self, next: &Self) -> Option<Self> {
        let aligned = |d: usize| (self.at[d], self.size[d]) == (next.at[d], next.size[d]);
        let follows = (0..2).any(|d| self.end()[d] == next.at[d] && aligned(1 - d));
        follows.then(|| Self { at: self.at, size: both(|d| next.end()[d] - self.at[d]) })
    }

    pub(crate) fn overlap(&self, other: &Self) -> Option<Self> {
        let at = both(|d| self.at[d].max(other.at[d]));
        let size = both(|d| self.end()[d].min(other.end()[d]) - at[d]);
        (size[0] > 0.0 && size[1] > 0.0).then_some(Self { at, size })
    }
}

/// Computes something across, then down.
pub(super) fn both<T>(mut along: impl FnMut(usize) -> T) -> [T; 2] {
    [along(0), along(1)]
}
