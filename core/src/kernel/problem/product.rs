//! Inputs and checks for `c = a * b^T`.
//!
//! A small product is computed in f64 and compared within the error bound of f32 summation. For a
//! large one that bound would hide faults and the product would take minutes, so the inputs are
//! integers whose sums are exact, and Freivalds' test covers all of C with no tolerance at all.

use fastrand::Rng;

use super::{Elements, Verdict, wrong};
use crate::diagnostic::Result;
use crate::kernel::ir::Scalar;
use crate::kernel::plan::{Array, GemmPlan};

/// The most multiplications, and the longest sum, of a product that is computed in full.
const FULL_PRODUCT: f64 = (1 << 25) as f64;
const FULL_DEPTH: usize = 1024;

pub struct Product {
    /// Rows of `depth` numbers.
    a: Vec<f32>,
    b: Vec<f32>,
    depth: usize,
    exact: Option<Freivalds>,
}

/// Random weights `w` for the columns, and `a * (b^T * w)`, modulo 2^64.
struct Freivalds {
    weights: Vec<i64>,
    sums: Vec<i64>,
}

/// The integers up to this size are exact.
fn exact_limit(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F16 => 2048.0,
        Scalar::BF16 => 256.0,
        Scalar::I8 | Scalar::U8 => 127.0,
        _ => f64::from(1 << 24),
    }
}

impl Product {
    /// Fills the first two buffers.
    pub fn new(plan: &GemmPlan, buffers: &mut [Elements], rng: &mut Rng) -> Result<Self> {
        let [m, n, depth] = plan.shape().map(|extent| extent as usize);
        let exact = !plan.c.scalar.is_float()
            || depth > FULL_DEPTH
            || m as f64 * n as f64 * depth as f64 > FULL_PRODUCT;
        let limit = exact_limit(plan.c.scalar);
        let amplitude = (limit / depth as f64).sqrt().max(1.0);
        // Thinning the inputs keeps a narrow C within its exact integers, to six standard deviations.
        let density = limit / 6.0 / (depth as f64).sqrt();
        let mut fill = |array: &Array, buffer: &mut Elements| -> Result<Vec<f32>> {
            let most = amplitude.min(exact_limit(array.scalar)) as i32;
            let least = if matches!(array.scalar, Scalar::U8 | Scalar::U32) { 0 } else { -most };
            let (place, rows) = (array.places()?, array.shape[0]);
            for i in 0..array.size() {
                let number = match exact {
                    true if density < 1.0 && rng.f64() > density => 0.0,
                    true => rng.i32(least..=most).into(),
                    false => (2.0 * rng.f64() - 1.0) * 0.99,
                };
                let normal = if number.abs() < 1e-3 { 0.0 } else { number };
                buffer.set(place(i), array.scalar.encode(normal));
            }
            let row_major =
                (0..rows).flat_map(|row| (0..depth as i64).map(move |k| row + rows * k));
            Ok(row_major.map(|i| buffer.number(place(i)) as f32).collect())
        };
        let (a, b) = (fill(&plan.a, &mut buffers[0])?, fill(&plan.b, &mut buffers[1])?);
        let exact = exact.then(|| {
            let weights: Vec<i64> = (0..n).map(|_| rng.i64(..)).collect();
            let mut weighted = vec![0_i64; depth];
            for (row, weight) in b.chunks(depth).zip(&weights) {
                for (sum, &number) in weighted.iter_mut().zip(row) {
                    *sum = sum.wrapping_add(weight.wrapping_mul(number as i64));
                }
            }
            let sums = a
                .chunks(depth)
                .map(|row| dot(&mut row.iter().map(|&number| number as i64), &weighted))
                .collect();
            Freivalds { weights, sums }
        });
        Ok(Self { a, b, depth, exact })
    }

    pub fn method(&self) -> &'static str {
        match self.exact {
            Some(_) => "all of c, by Freivalds' test on inputs whose sums are exact",
            None => "every element, against a CPU product in f64",
        }
    }

    /// `found` takes a column-major index of `c`.
    pub fn check(&self, c: &Array, found: &dyn Fn(i64) -> f64) -> Verdict {
        let rounding = if c.scalar.bits() < 32 { 2.0 / exact_limit(c.scalar) } else { 0.0 };
        let summation = if self.exact.is_some() {
            0.0
        } else {
            (self.depth + 1) as f64 * f64::from(f32::EPSILON)
        };
        // The smallest normal half: anything less may be flushed to zero.
        let flushed = if c.scalar == Scalar::F16 { 6.2e-5 } else { 0.0 };
        let mut max_error = 0.0_f64;
        for (m, a) in self.a.chunks(self.depth).enumerate() {
            let indices = (0..c.shape[1]).map(|n| m as i64 + c.shape[0] * n);
            if let Some(Freivalds { weights, sums }) = &self.exact {
                let mut whole = true;
                let mut row = indices
                    .clone()
                    .map(found)
                    .inspect(|number| whole &= number.fract() == 0.0)
                    .map(|number| number as i64);
                if dot(&mut row, weights) == sums[m] && whole {
                    continue;
                }
            }
            for (index, b) in indices.zip(self.b.chunks(self.depth)) {
                let products = a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b));
                let (expected, size) =
                    products.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
                let error = (found(index) - expected).abs();
                if error.is_nan() || error > summation * size + rounding * expected.abs() + flushed
                {
                    return wrong(c, index, found(index), expected);
                }
                max_error = max_error.max(error);
            }
        }
        Verdict { fault: None, max_error }
    }
}

fn dot(numbers: &mut dyn Iterator<Item = i64>, weights: &[i64]) -> i64 {
    numbers
        .zip(weights)
        .fold(0, |sum, (number, weight)| sum.wrapping_add(number.wrapping_mul(*weight)))
}
