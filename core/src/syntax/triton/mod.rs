//! Triton's tensor types, whose layout attributes become linear layouts.

mod distributed;
mod encoding;
mod shared;
mod tiling;

use encoding::Encoding;

use super::mlir::Attribute;
use crate::algebra::{Element, LinearLayout};
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::Target;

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
    // Cleaning has made `* ` of a typographic `×`.
    let text = &text.replace("* ", "x");
    let (_, fields) = text.split_once('<').ok_or_else(malformed)?;
    let (shaped, attribute) = fields.split_once('#').ok_or_else(malformed)?;
    let shaped = shaped.trim_end_matches([',', ' ']);
    let (window, element) = extents(shaped);
    ensure!(!element.starts_with('?'), "a layout needs a static shape, but this one has a `?`");
    ensure!(
        !window.is_empty()
            && (element.starts_with('!') || element == "index" || !element.contains('x')),
        "a layout needs a shape of integers, such as 128x64xf16, but this type has `{shaped}`"
    );
    let mut shape = allocation(text).unwrap_or_else(|| window.clone());
    let fits = window.iter().rev().zip(shape.iter().rev()).all(|(part, whole)| part <= whole);
    ensure!(fits, "the view {shaped} is larger than its allocation");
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
    // So does the length of an array of barriers, which has one for each stage.
    if let [stages, rest @ ..] = &mut shape[..]
        && encoding.is_shared()
        && element == "i64"
        && *stages > 0
        && stages.count_ones() > 1
        && rest.iter().all(|&extent| extent == 1)
    {
        *stages = 1;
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

/// The shape that ends the type of a view, as in `..., mutable, 64x64>`. The layout is that of the
/// whole allocation.
fn allocation(text: &str) -> Option<Vec<i64>> {
    let (_, last) = text.trim_end().strip_suffix('>')?.rsplit_once(',')?;
    last.split('x').map(|extent| extent.trim().parse().ok()).collect()
}

/// A note for a view that is only a part of the buffer that its layout describes.
pub fn window_note(layout: &LinearLayout) -> Option<String> {
    allocation(&layout.text)?;
    let window = extents(layout.text.split_once('<')?.1).0;
    let window = &window[window.len().saturating_sub(layout.shape.len())..];
    let is_part =
        window.iter().rev().zip(layout.shape.iter().rev()).any(|(part, whole)| part < whole);
    is_part.then(|| format!(
"this view is a {window:?} window of the {:?} buffer shown; its type does not say where it starts", layout.shape))
}

/// The target of the first matrix layout in `text`, by its version.
pub fn target(text: &str) -> Option<Target> {
    use Target::*;
    let kinds: [(&str, &[Target], Target); 3] = [
        (".amd_mfma<", &[Gfx908, Gfx90a, Gfx942, Gfx950], Gfx942),
        (".amd_wmma<", &[Gfx1100, Gfx1201, Gfx1250], Gfx1201),
        (".nvidia_mma<", &[Sm70, Sm80, Sm90], Sm90),
    ];
    let found = kinds.iter().filter_map(|kind| Some((text.find(kind.0)?, kind)));
    let (at, &(_, versions, usual)) = found.min_by_key(|found| found.0)?;
    let by_version = || {
        let (_, field) = text[at..].split('}').next()?.split_once("version")?;
        let digit = field.bytes().find(u8::is_ascii_digit)?;
        versions.get(usize::from(digit.checked_sub(b'1')?)).copied()
    };
    Some(by_version().unwrap_or(usual))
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
