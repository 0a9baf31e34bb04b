//! Element types, under the names that MLIR, Python and C++ give them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::int::{Int, gcd};
use crate::diagnostic::{Result, ensure};

macro_rules! elements {
    ($($variant:ident $bits:literal $mlir:literal $python:literal [$($other:literal)*])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Element { $($variant),* }

        impl Element {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            const FACTS: &[Facts] =
                &[$(Facts { bits: $bits, mlir: $mlir, python: $python, others: &[$($other),*] }),*];
        }
    };
}

struct Facts {
    bits: u32,
    mlir: &'static str,
    python: &'static str,
    /// C++'s name first, then any other.
    others: &'static [&'static str],
}

elements! {
    I1 1 "i1" "Boolean" ["uint1b_t" "bool" "bin1_t"]
    I2 2 "i2" "Int2" ["int2b_t"]
    I4 4 "i4" "Int4" ["int4b_t" "int4_t"]
    I8 8 "i8" "Int8" ["int8_t" "char"]
    I16 16 "i16" "Int16" ["int16_t" "short"]
    I32 32 "i32" "Int32" ["int32_t" "int"]
    I64 64 "i64" "Int64" ["int64_t" "long"]
    I128 128 "i128" "Int128" ["int128_t"]
    U4 4 "ui4" "Uint4" ["uint4b_t" "uint4_t"]
    U8 8 "ui8" "Uint8" ["uint8_t"]
    U16 16 "ui16" "Uint16" ["uint16_t"]
    U32 32 "ui32" "Uint32" ["uint32_t" "unsigned"]
    U64 64 "ui64" "Uint64" ["uint64_t"]
    U128 128 "ui128" "Uint128" ["uint128_t"]
    U256 256 "ui256" "Uint256" ["uint256_t"]
    F4E2M1FN 4 "f4E2M1FN" "Float4E2M1FN" ["float_e2m1_t"]
    F6E2M3FN 6 "f6E2M3FN" "Float6E2M3FN" ["float_e2m3_t"]
    F6E3M2FN 6 "f6E3M2FN" "Float6E3M2FN" ["float_e3m2_t"]
    F8E4M3FN 8 "f8E4M3FN" "Float8E4M3FN" ["float_e4m3_t"]
    F8E4M3 8 "f8E4M3" "Float8E4M3" []
    F8E4M3FNUZ 8 "f8E4M3FNUZ" "Float8E4M3FNUZ" []
    F8E4M3B11FNUZ 8 "f8E4M3B11FNUZ" "Float8E4M3B11FNUZ" []
    F8E5M2 8 "f8E5M2" "Float8E5M2" ["float_e5m2_t"]
    F8E5M2FNUZ 8 "f8E5M2FNUZ" "Float8E5M2FNUZ" []
    F8E8M0FNU 8 "f8E8M0FNU" "Float8E8M0FNU" ["float_ue8m0_t"]
    F8UE4M3 8 "f8UE4M3" "Float8UE4M3" ["float_ue4m3_t"]
    F16 16 "f16" "Float16" ["half_t" "half" "__half"]
    BF16 16 "bf16" "BFloat16" ["bfloat16_t" "__nv_bfloat16"]
    TF32 32 "tf32" "TFloat32" ["tfloat32_t"]
    F32 32 "f32" "Float32" ["float"]
    F64 64 "f64" "Float64" ["double"]
}

impl Element {
    fn facts(self) -> &'static Facts {
        &Self::FACTS[self as usize]
    }

    pub fn bits(self) -> u32 {
        self.facts().bits
    }

    /// Its size in whole bytes, at least 1.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        self.facts().python.contains("Float")
    }

    /// Its name in a Fly type, where integers have no sign.
    pub fn signless(self) -> &'static str {
        self.facts().mlir.trim_start_matches('u')
    }

    /// FlyDSL's and CuTe DSL's name, such as `Float16`.
    pub fn python_name(self) -> &'static str {
        self.facts().python
    }

    /// CuTe C++'s name, such as `half_t`, if it has the type.
    pub fn cpp_name(self) -> Option<&'static str> {
        self.facts().others.first().copied()
    }

    pub fn from_mlir(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|element| element.facts().mlir == name)
    }

    /// By its name in any of the three languages.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|element| {
            let facts = element.facts();
            facts.python == name || facts.mlir == name || facts.others.contains(&name)
        })
    }
}

/// `new_bits / old_bits` in lowest terms.
pub(super) fn width_ratio(old_bits: i64, new_bits: i64) -> Result<(i64, i64)> {
    ensure!(old_bits > 0 && new_bits > 0, "widths must be positive, not {old_bits} and {new_bits}");
    let common = gcd(old_bits, new_bits);
    Ok((new_bits / common, old_bits / common))
}

/// The same position, counted in elements of another width.
pub(super) fn recast_offset(offset: &Int, old_bits: i64, new_bits: i64) -> Result<Int> {
    let (up, down) = width_ratio(old_bits, new_bits)?;
    let whole = offset.as_static().is_none_or(|offset| offset % up == 0);
    ensure!(whole, "the offset {offset} falls inside a {new_bits}-bit element");
    if up == 1 { offset.clone() } else { offset.over(&up.into())? }.times(&down.into())
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().mlir)
    }
}
