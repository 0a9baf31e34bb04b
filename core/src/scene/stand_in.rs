//! Values to draw in place of dynamic ints.

use super::sheet::Sheet;
use crate::algebra::{Expr, Int, Symbol, Tensor};
use crate::diagnostic::Result;

/// The largest stand-in, so that two of them still multiply.
const LARGEST: i64 = 1 << 30;

#[derive(Default)]
pub(super) struct StandIns(Vec<(Symbol, i64)>);

impl StandIns {
    /// Gives each symbol of `tensors` that has no value yet a control, and a default that makes a telling picture.
    pub fn cover(&mut self, sheet: &mut Sheet, tensors: &[&Tensor]) {
        let layouts = || {
            tensors.iter().flat_map(|tensor| tensor.parent.as_deref().into_iter().chain([*tensor]))
        };
        let dims = || layouts().flat_map(|tensor| tensor.layout.leaves());
        let largest = dims().filter_map(|dim| dim.extent.as_static()).fold(4, i64::max);
        // An extent that is divided into tiles should hold two of them.
        for dim in dims().filter(|dim| matches!(dim.extent.expr(), Some(Expr::Binary(..)))) {
            self.add(sheet, &dim.extent, 1..=LARGEST, largest.saturating_mul(2));
        }
        dims().for_each(|dim| self.add(sheet, &dim.extent, 1..=LARGEST, 8));
        // A stride starts where the modes that are already known end.
        for tensor in layouts() {
            for dim in tensor.layout.leaves().filter(|dim| dim.stride.as_static().is_none()) {
                let span =
                    |extent: &Int, stride: &Int| self.int(extent)?.checked_mul(self.int(stride)?);
                let end = tensor
                    .layout
                    .leaves()
                    .filter_map(|dim| span(&dim.extent, &dim.stride))
                    .fold(1, i64::max);
                self.add(sheet, &dim.stride, -LARGEST..=LARGEST, end);
            }
        }
        layouts()
            .for_each(|tensor| tensor.visit_ints(&mut |int| self.add(sheet, int, 0..=LARGEST, 0)));
    }

    /// Gives the symbols of one int values in `range`, or in their own range if they have one.
    pub fn add(
        &mut self,
        sheet: &mut Sheet,
        int: &Int,
        range: std::ops::RangeInclusive<i64>,
        default: i64,
    ) {
        let mut symbols = Vec::new();
        int.collect_symbols(&mut symbols);
        for (symbol, step) in symbols {
            if self.value(&symbol).is_none() {
                let own = symbol.range.as_ref().map(|range| range.start..=range.end - 1);
                let (step, range) = (step.max(1), own.unwrap_or_else(|| range.clone()));
                let rounded = |value: i64| value.saturating_add(step - 1).div_euclid(step) * step;
                let (low, name) = (rounded(*range.start()), &symbol.name);
                let value =
                    sheet.stand_in(name, name, low..=low.max(*range.end()), step, rounded(default));
                self.0.push((symbol, value));
            }
        }
    }

    pub fn value(&self, symbol: &Symbol) -> Option<Int> {
        self.0.iter().find(|known| known.0 == *symbol).map(|known| known.1.into())
    }

    pub fn int(&self, int: &Int) -> Option<i64> {
        int.bind(&|symbol| self.value(symbol)).ok()?.as_static()
    }

    pub fn bind(&self, tensor: &Tensor) -> Result<Tensor> {
        tensor.bind(&|symbol| self.value(symbol))
    }

    /// `tensor` with a stand-in for each of its symbols.
    pub fn fill(sheet: &mut Sheet, tensor: &Tensor) -> Result<Tensor> {
        let mut stand_ins = Self::default();
        stand_ins.cover(sheet, &[tensor]);
        stand_ins.bind(tensor)
    }
}
