//! The shared-memory layouts that `wgmma` and `tcgen05.mma` can read.

use crate::algebra::{Element, Layout, Swizzle};
use crate::diagnostic::{Result, bail, ensure};
use crate::hardware::instruction::mode;

pub const SMEM_KINDS: [&str; 9] = [
    "K_INTER",
    "K_SW32",
    "K_SW64",
    "K_SW128",
    "MN_INTER",
    "MN_SW32",
    "MN_SW64",
    "MN_SW128",
    "MN_SW128_32B",
];

/// The layout of one of [`SMEM_KINDS`] in elements, and its swizzle, which acts on bytes.
pub fn smem_atom(kind: &str, element: Element) -> Result<(Swizzle, Layout)> {
    let Some(index) = SMEM_KINDS.iter().position(|known| *known == kind) else {
        bail!("the shared-memory atoms are {}, not {kind}", SMEM_KINDS.join(", "));
    };
    // Each line of 16 to 128 bytes has its chunks exchanged by the line's number.
    let (bits, base, shift) = if index == 8 { (2, 5, 2) } else { (index as i64 % 4, 4, 3) };
    let (line_bits, element_bits) = (8 << (bits + base), i64::from(element.bits()));
    ensure!(
        line_bits % element_bits == 0,
        "a line of {line_bits} bits does not hold a whole number of {element}"
    );
    let (width, lines) = (line_bits / element_bits, 1 << shift);
    let leaves = if kind.starts_with('K') {
        [(lines, width), (width, 1)]
    } else {
        [(width, 1), (lines, width)]
    };
    Ok((Swizzle::new(bits, base, shift)?, mode(&leaves)))
}
