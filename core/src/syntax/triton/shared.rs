//! Triton's layouts of tensors in shared memory.

use super::encoding::Encoding;
use super::tiling::{Input, Tiling, log2, split_cluster};
use crate::algebra::{Bases, Inputs};
use crate::diagnostic::{Result, ensure};

/// The longest side of a box that one TMA copy moves.
const TMA_SIDE: i64 = 256;

/// Row `r` is XORed with `vector * (r / per_phase % phases)`.
struct Phases {
    vector: i64,
    per_phase: i64,
    phases: i64,
}

pub(super) fn inputs(encoding: Encoding, shape: &[i64]) -> Result<(Inputs, Bases)> {
    let (shape, block) = split_cluster(shape, encoding.cluster(shape.len())?);
    let (order, phases) = (order(encoding, shape.len())?, phases(encoding)?);
    let mut tiling = Tiling::new(shape.len());
    if encoding.kind == "swizzled_shared" {
        swizzled_box(&mut tiling, &shape, &order[..order.len().min(2)], &phases)?;
        tiling.fit(&shape, &order)?;
    } else {
        let mut sides: Vec<i64> = shape.iter().map(|&extent| extent.min(TMA_SIDE)).collect();
        let mut box_order: Vec<usize> = (0..shape.len()).rev().collect();
        if encoding.int("swizzlingByteWidth")? > 0 {
            box_order.reverse();
            let (row, extent) = (phases.vector * phases.phases, shape[order[0]]);
            ensure!(extent >= row, "the swizzle needs rows of {row} elements, not {extent}");
            sides[order[0]] = row;
        }
        swizzled_box(&mut tiling, &sides, &order, &phases)?;
        tiling.fit(&shape, &box_order)?;
    }
    Ok((Inputs::Shared { offset: tiling.take(Input::Register) }, block))
}

/// The shape in which the pattern occurs once.
pub(super) fn period(encoding: Encoding) -> Result<Vec<i64>> {
    let (rank, phases) = (encoding.rank()?.unwrap_or(2), phases(encoding)?);
    let extents = [phases.vector * phases.phases, phases.per_phase * phases.phases];
    let mut shape = vec![1; rank];
    order(encoding, rank)?.into_iter().zip(extents).for_each(|(dim, n)| shape[dim] = n.max(8));
    Ok(shape)
}

fn order(encoding: Encoding, rank: usize) -> Result<Vec<usize>> {
    match encoding.kind {
        "swizzled_shared" => encoding.order("order", rank),
        _ if encoding.flag("transposed")? && rank > 2 => {
            Err(encoding.unsupported("a transposed batch"))
        }
        _ if encoding.flag("transposed")? => Ok((0..rank).collect()),
        _ => Ok((0..rank).rev().collect()),
    }
}

fn phases(encoding: Encoding) -> Result<Phases> {
    let power = |key| Ok(1 << log2(encoding.int(key)?, key)?);
    if encoding.kind == "swizzled_shared" {
        return Ok(Phases {
            vector: power("vec")?,
            per_phase: power("perPhase")?,
            phases: power("maxPhase")?,
        });
    }
    let (bytes, bits): (i64, Result<i64>) =
        (encoding.int("swizzlingByteWidth")?, power("elementBitWidth"));
    ensure!([0, 32, 64, 128].contains(&bytes), "swizzlingByteWidth must be 0, 32, 64 or 128");
    if encoding.flag("fp4Padded")? {
        return Err(encoding.unsupported("fp4Padded"));
    }
    let bytes = bytes.max(16);
    Ok(Phases { vector: (128 / bits?).max(1), per_phase: 128 / bytes, phases: bytes / 16 })
}

/// The first of `order` is contiguous, and the others count its rows.
fn swizzled_box(
    tiling: &mut Tiling,
    sides: &[i64],
    order: &[usize],
    phases: &Phases,
) -> Result<()> {
    let Some((&columns, outer)) = order.split_first() else { return Ok(()) };
    tiling.fill(columns, sides[columns])?;
    let bits = outer.iter().flat_map(|&dim| (0..sides[dim].ilog2()).map(move |bit| (dim, bit)));
    bits.zip(0..).try_for_each(|((dim, bit), row_bit)| {
        let phase = (1i64 << row_bit) / phases.per_phase % phases.phases;
        let mut basis = vec![0; sides.len()];
        (basis[dim], basis[columns]) = (1 << bit, phases.vector * phase % sides[columns]);
        tiling.push(Input::Register, basis)
    })
}
