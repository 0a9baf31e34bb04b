//! Pointers and address spaces.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::element::{Element, recast_offset};
use super::int::{Int, gcd};
use super::swizzle::Swizzle;
use crate::diagnostic::{Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Register,
    /// Global memory behind an AMD buffer descriptor.
    BufferDesc,
}

impl Space {
    const ALL: [Self; 5] =
        [Self::Generic, Self::Global, Self::Shared, Self::Register, Self::BufferDesc];

    fn name(self) -> &'static str {
        ["generic", "global", "shared", "register", "#fly_rocdl.buffer_desc"][self as usize]
    }

    /// By its name in a Fly type.
    pub fn from_mlir(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|space| space.name() == name)
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pointer {
    pub element: Element,
    pub space: Space,
    /// In bytes.
    pub align: i64,
    /// Acts last, and on the byte address, as both FlyDSL's lowering and CuTe apply it.
    pub swizzle: Option<Swizzle>,
    /// Elements from the start of the buffer. FlyDSL's type keeps only its effect on `align`.
    pub offset: Int,
}

impl Pointer {
    /// The start of a buffer, aligned to one element.
    pub fn new(element: Element, space: Space) -> Self {
        Self { element, space, align: element.bytes().into(), swizzle: None, offset: Int::ZERO }
    }

    #[must_use]
    pub fn aligned(self, align: i64) -> Self {
        Self { align, ..self }
    }

    /// Moves by `elements`, which lowers the alignment to what divides both.
    pub fn advance(&self, elements: &Int) -> Result<Self> {
        let (offset, align) = (self.offset.plus(elements)?, self.align_at(elements.divisibility()));
        Ok(Self { offset, align, ..self.clone() })
    }

    /// With `swizzle` on its address, and the alignment capped at `2^base` elements as in FlyDSL.
    #[must_use]
    pub fn swizzled(&self, swizzle: Swizzle) -> Self {
        let swizzle = (swizzle != Swizzle { bits: 0, base: 0, shift: 0 }).then_some(swizzle);
        let align = swizzle.map_or(self.align, |swizzle| self.align_at(1 << swizzle.base));
        Self { swizzle, align, ..self.clone() }
    }

    /// The same address, as a pointer to `element`.
    pub fn recast(&self, element: Element) -> Result<Self> {
        let offset =
            recast_offset(&self.offset, self.element.bits().into(), element.bits().into())?;
        let (align, bytes) = (self.align, element.bytes());
        ensure!(
            align % i64::from(bytes) == 0,
            "a pointer aligned to {align} bytes cannot hold {bytes}-byte elements"
        );
        Ok(Self { element, offset, ..self.clone() })
    }

    /// What the swizzle does to element offsets; fails if it splits an element.
    pub fn element_swizzle(&self) -> Result<Option<Swizzle>> {
        self.swizzle.map(|swizzle| swizzle.recast(8, self.element.bits().into())).transpose()
    }

    /// The alignment at any multiple of `elements` from here.
    fn align_at(&self, elements: i64) -> i64 {
        let bits = self.align.saturating_mul(8);
        (gcd(bits, gcd(bits, elements).saturating_mul(self.element.bits().into())) / 8).max(1)
    }

    /// Writes the fields of a pointer type, or with `layout` those of a memref.
    pub(super) fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        layout: Option<&dyn fmt::Display>,
    ) -> fmt::Result {
        write!(f, "{}, {}", self.element.signless(), self.space)?;
        layout.map_or(Ok(()), |layout| write!(f, ", {layout}"))?;
        if self.align != i64::from(self.element.bytes()) {
            write!(f, ", align<{}>", self.align)?;
        }
        self.swizzle.map_or(Ok(()), |swizzle| write!(f, ", {swizzle}"))
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, None)
    }
}
