//! The numbers in tokens, which wrap and round as their types do.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use smallvec::SmallVec;

use super::design::Type;
use crate::diagnostic::{Result, bail, ensure, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scalar {
    Int(u32),
    Index,
    F16,
    BF16,
    F32,
    F64,
}

/// The elements of a token in row-major order. An int is kept sign-extended, and a float as the
/// bits of an `f64`.
pub type Token = SmallVec<[i64; 2]>;

impl Scalar {
    pub fn read(text: &str) -> Option<Self> {
        Some(match text {
            "index" => Self::Index,
            "f16" => Self::F16,
            "bf16" => Self::BF16,
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ => Self::Int(text.strip_prefix('i')?.parse().ok().filter(|n| (1..=64).contains(n))?),
        })
    }

    pub(super) fn is_float(self) -> bool {
        !matches!(self, Self::Int(_) | Self::Index)
    }

    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::Index | Self::F64 => 64,
        }
    }

    pub(super) fn wrap(self, int: i64) -> i64 {
        int << (64 - self.bits()) >> (64 - self.bits())
    }

    pub(super) fn unsigned(self, int: i64) -> u64 {
        (int as u64) << (64 - self.bits()) >> (64 - self.bits())
    }

    pub(super) fn round(self, float: f64) -> i64 {
        let rounded = match self {
            Self::F16 => half::f16::from_f64(float).to_f64(),
            Self::BF16 => half::bf16::from_f64(float).to_f64(),
            Self::F32 => f64::from(float as f32),
            _ => float,
        };
        rounded.to_bits() as i64
    }

    fn number(self, json: &Json) -> Result<i64> {
        let int = json.as_i64().map(i128::from).or(json.as_u64().map(i128::from));
        match (json.as_f64(), int.or(json.as_bool().map(i128::from))) {
            (Some(float), _) if self.is_float() => Ok(self.round(float)),
            (_, Some(int)) if !self.is_float() => {
                let range = -(1i128 << (self.bits() - 1))..1 << self.bits();
                ensure!(range.contains(&int), "{int} does not fit in {self}");
                Ok(self.wrap(int as i64))
            }
            _ => Err(error!("{json} is not a value of {self}")),
        }
    }

    fn show(self, number: i64) -> String {
        match (self, float(number)) {
            (Self::Int(1), _) => (number & 1).to_string(),
            (Self::Int(_) | Self::Index, _) => number.to_string(),
            // JSON has no words for these.
            (_, float) if !float.is_finite() => format!("\"{float}\""),
            (Self::F64, float) => format!("{float:?}"),
            (_, float) => format!("{:?}", float as f32),
        }
    }
}

pub(super) fn float(number: i64) -> f64 {
    f64::from_bits(number as u64)
}

impl Type {
    /// One token from JSON lists that are nested as the shape is.
    pub fn token(&self, json: &Json) -> Result<Token> {
        let mut level = vec![json];
        for &extent in &self.shape {
            let mut inner = Vec::new();
            for json in level {
                match json.as_array() {
                    Some(items) if items.len() == extent => inner.extend(items),
                    _ => bail!("{json} is not a list of {extent}, as a token of {self} needs"),
                }
            }
            level = inner;
        }
        level.into_iter().map(|json| self.scalar.number(json)).collect()
    }

    /// The token whose elements count up from `first`.
    pub(super) fn counting(&self, first: i64) -> Token {
        let number = |n| {
            if self.scalar.is_float() { self.scalar.round(n as f64) } else { self.scalar.wrap(n) }
        };
        (first..).take(self.elements()).map(number).collect()
    }

    /// A token as JSON.
    pub fn show(&self, token: &[i64]) -> String {
        let mut parts: Vec<String> = token.iter().map(|&number| self.scalar.show(number)).collect();
        for &extent in self.shape.iter().rev() {
            parts = parts.chunks(extent).map(|row| format!("[{}]", row.join(", "))).collect();
        }
        parts.concat()
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Index => f.write_str("index"),
            Self::BF16 => f.write_str("bf16"),
            _ => write!(f, "f{}", self.bits()),
        }
    }
}
