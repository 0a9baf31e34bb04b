//! Triton's tensor types, whose layout attributes become linear layouts.

mod distributed;
mod encoding;
mod shared;
mod tiling;

use encoding::Encoding;

use super::mlir::Attribute;
use crate::algebra::{Element, LinearLayout};
use crate::diagnostic::{Result, ensure, error};

const MAX_RANK: usize = 8;
/// The most bits in an element's index, and the most bases of one layout.
const MAX_BITS: usize = 48;

/// The part of a type that is a tensor or a shared buffer with a layout, if any part is.
pub fn with_layout(text: &str) -> Option<&str> {
    let start = ["tensor<", "!ttg.memdesc<"].iter().filter_map(|head| text.find(head)).min()?;
    let inner = &text[start..];
    let wrappers = text[..start].matches('<').count();
    inner.contains('#').then(|| inner.get(..inner.len().checked_sub(wrappers)?))?
}

/// Reads `tensor<128x64xf16, #..>` or `!ttg.memdesc<128x64xf16, #.., ..>`, with no aliases left.
pub fn read_type(text: &str) -> Result<LinearLayout> {
    let malformed = || error!("expected a shape, an element type and a layout in this type");
    let (_, fields) = text.split_once('<').ok_or_else(malformed)?;
    let (shaped, attribute) = fields.split_once('#').ok_or_else(malformed)?;
    let (mut shape, element) = extents(shaped.trim_end_matches([',', ' ']));
    ensure!(!element.starts_with('?'), "a layout needs a static shape, but this one has a `?`");
    let element = if element.starts_with("!tt.ptr") { "i64" } else { element };

    let attribute = Attribute::read_first(&format!("#{attribute}"), &[',', '>'])?;
    let encoding = Encoding::new(&attribute)?;
    let rank = encoding.rank()?.unwrap_or(shape.len().min(if encoding.is_shared() {
        2
    } else {
        MAX_RANK
    }));
    // A shared buffer's leading dimensions count its copies, which all have one layout.
    if encoding.is_shared() && shape.len() > rank {
        shape.drain(..shape.len() - rank);
    }
    ensure!(shape.len() == rank, "the shape has rank {}, but its layout has {rank}", shape.len());
    build(text.into(), shape, Element::from_mlir(element), encoding)
}

/// Reads a distributed layout on its own, over the smallest tensor that it does not repeat in.
pub fn read_attribute(text: &str) -> Result<Option<LinearLayout>> {
    if !text.contains("<{") || !text.starts_with("#ttg.") && !text.starts_with("#triton_gpu.") {
        return Ok(None);
    }
    let attribute = Attribute::read(text)?;
    let encoding = Encoding::new(&attribute)?;
    let shape = if encoding.is_shared() {
        shared::period(encoding)
    } else {
        distributed::period(encoding)
    }?;
    let extents: String = shape.iter().map(|extent| format!("{extent}x")).collect();
    build(format!("tensor<{extents}f16, {text}>"), shape, Some(Element::F16), encoding).map(Some)
}

fn extents(mut text: &str) -> (Vec<i64>, &str) {
    let mut shape = Vec::new();
    while let Some((extent, rest)) = text.split_once('x')
        && let Ok(extent) = extent.trim().parse()
    {
        shape.push(extent);
        text = rest;
    }
    (shape, text.trim())
}

fn build(
    text: String,
    shape: Vec<i64>,
    element: Option<Element>,
    encoding: Encoding,
) -> Result<LinearLayout> {
    let bits = shape.iter().map(|&extent| tiling::log2(extent, "each extent of the shape"));
    let bits = bits.sum::<Result<usize>>()?;
    ensure!(bits <= MAX_BITS, "a tensor may have at most 2^{MAX_BITS} elements");
    let (inputs, block) = match encoding.is_shared() {
        true => shared::inputs(encoding, &shape)?,
        false => distributed::inputs(encoding, &shape)?,
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let layout = LinearLayout { text, shape, element, inputs, block };
    let count: usize = layout.bases().iter().map(|(_, bases)| bases.len()).sum();
    ensure!(count <= MAX_BITS, "a layout may have at most {MAX_BITS} bases, not {count}");
    ensure!(layout.is_onto(), "the bases do not reach every element of the tensor");
    Ok(layout)
}
