//! The GPU architectures that an evaluation can be made for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Result, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Vendor {
    Nvidia,
    Amd,
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nvidia => "NVIDIA",
            Self::Amd => "AMD",
        })
    }
}

/// A GPU architecture. Within a vendor's line, later ones compare greater.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Sm70,
    Sm75,
    Sm80,
    Sm86,
    Sm89,
    #[default]
    Sm90,
    Sm100,
    Sm120,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1100,
    Gfx1201,
    Gfx1250,
}

impl Target {
    pub const ALL: [Self; 15] = [
        Self::Sm70,
        Self::Sm75,
        Self::Sm80,
        Self::Sm86,
        Self::Sm89,
        Self::Sm90,
        Self::Sm100,
        Self::Sm120,
        Self::Gfx908,
        Self::Gfx90a,
        Self::Gfx942,
        Self::Gfx950,
        Self::Gfx1100,
        Self::Gfx1201,
        Self::Gfx1250,
    ];

    const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Sm70 => ("sm70", "Volta"),
            Self::Sm75 => ("sm75", "Turing"),
            Self::Sm80 => ("sm80", "Ampere"),
            Self::Sm86 => ("sm86", "Ampere"),
            Self::Sm89 => ("sm89", "Ada"),
            Self::Sm90 => ("sm90", "Hopper"),
            Self::Sm100 => ("sm100", "Blackwell"),
            Self::Sm120 => ("sm120", "Blackwell"),
            Self::Gfx908 => ("gfx908", "CDNA1"),
            Self::Gfx90a => ("gfx90a", "CDNA2"),
            Self::Gfx942 => ("gfx942", "CDNA3"),
            Self::Gfx950 => ("gfx950", "CDNA4"),
            Self::Gfx1100 => ("gfx1100", "RDNA3"),
            Self::Gfx1201 => ("gfx1201", "RDNA4"),
            Self::Gfx1250 => ("gfx1250", "CDNA5"),
        }
    }

    /// The name that `--target` takes, such as `sm90`.
    pub const fn name(self) -> &'static str {
        self.names().0
    }

    /// The architecture's trade name, such as `Hopper` or `CDNA3`.
    pub const fn architecture(self) -> &'static str {
        self.names().1
    }

    pub fn vendor(self) -> Vendor {
        if self <= Self::Sm120 { Vendor::Nvidia } else { Vendor::Amd }
    }

    /// The lanes that execute one instruction together.
    pub const fn wave_size(self) -> i64 {
        match self {
            Self::Gfx908 | Self::Gfx90a | Self::Gfx942 | Self::Gfx950 => 64,
            _ => 32,
        }
    }

    /// The vendor's word for those lanes: "warp" or "wave".
    pub fn wave_word(self) -> &'static str {
        match self.vendor() {
            Vendor::Nvidia => "warp",
            Vendor::Amd => "wave",
        }
    }

    /// The unit in which global memory is fetched: its name and its size in bytes.
    pub fn memory_unit(self) -> (&'static str, i64) {
        match self {
            Self::Gfx908 | Self::Gfx90a => ("cache line", 64),
            _ if self.vendor() == Vendor::Amd => ("cache line", 128),
            _ => ("sector", 32),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = Error;

    /// Also reads nvcc's spellings, such as `sm_90a`.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_ascii_lowercase().replace('_', "");
        let name =
            if lower.starts_with("sm") { lower.trim_end_matches(['a', 'f']) } else { &lower };
        Self::ALL.into_iter().find(|target| target.name() == name).ok_or_else(|| {
            error!(
                "unknown target `{text}`; the targets are {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}
