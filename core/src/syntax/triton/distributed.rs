//! Triton's layouts of tensors in registers.

use super::encoding::Encoding;
use super::tiling::Input::{Lane, Register, Warp};
use super::tiling::{Tiling, split_cluster};
use crate::algebra::{Bases, Inputs};
use crate::diagnostic::{Result, ensure};
use crate::syntax::mlir::Attribute;

/// The dimensions of a matrix, which are the last two; any before them is the batch.
#[derive(Clone, Copy)]
struct Matrix {
    rows: usize,
    columns: usize,
}

/// An operand of a dot: its K dimension, its other one, and how much of K a thread holds in a row.
#[derive(Clone, Copy)]
struct Dot {
    k: usize,
    other: usize,
    width: i64,
}

pub(super) fn inputs(encoding: Encoding, shape: &[i64]) -> Result<(Inputs, Bases)> {
    let ([register, lane, warp], block) = bases(encoding, shape)?;
    Ok((Inputs::Distributed { register, lane, warp }, block))
}

/// The shape that the layout covers once.
pub(super) fn period(encoding: Encoding) -> Result<Vec<i64>> {
    if encoding.kind == "slice" {
        let (mut shape, dim) = (period(encoding.parent()?)?, encoding.int("dim")? as usize);
        ensure!(dim < shape.len(), "slice drops dimension {dim} of only {}", shape.len());
        shape.remove(dim);
        return Ok(shape);
    }
    Ok(tile(encoding, &vec![1; encoding.rank()?.unwrap_or(2)])?.0.tile)
}

fn bases(encoding: Encoding, shape: &[i64]) -> Result<([Bases; 3], Bases)> {
    if encoding.kind == "slice" {
        return slice(encoding, shape);
    }
    let rank = shape.len();
    // Triton sizes an MFMA layout's registers by the whole tensor, and lets blocks split its K.
    let mfma =
        if encoding.kind == "dot_op" { encoding.parent()? } else { encoding }.kind == "amd_mfma";
    let (share, block) = match encoding.kind {
        "linear" => (shape.to_vec(), Vec::new()),
        "dot_op" => {
            let (k, mut blocks) = (dot(encoding, rank)?.k, encoding.parent()?.cluster(rank)?);
            if !mfma {
                blocks.iter_mut().for_each(|basis| basis[k] = 0);
            }
            split_cluster(shape, blocks)
        }
        _ => split_cluster(shape, encoding.cluster(rank)?),
    };
    let (mut tiling, mut order) = tile(encoding, if mfma { shape } else { &share })?;
    let written = if encoding.kind == "linear" {
        encoding.bases(&["register"], Some(rank))?
    } else {
        Vec::new()
    };
    let moves = |basis: &Vec<i64>| basis.iter().position(|&at| at != 0);
    // A `linear` tile repeats first along the dimensions that its registers move in.
    for dim in written.iter().rev().filter_map(moves) {
        order.retain(|&other| other != dim);
        order.insert(0, dim);
    }
    tiling.fit(&share, &order)?;
    let mut inputs = [Register, Lane, Warp].map(|input| tiling.take(input));
    if encoding.kind == "blocked" {
        drop_spare_registers(&mut inputs);
    }
    if encoding.kind != "linear" {
        return Ok((inputs, block));
    }
    // A register outside the tensor is dropped, whereas a lane or a warp there holds a copy.
    let mut written = written.iter();
    inputs[0].retain(|basis| written.next().and_then(moves).is_none() || moves(basis).is_some());
    let blocks = encoding.bases(&["block"], Some(rank))?.len();
    let block = inputs[2].split_off(inputs[2].len() - blocks);
    Ok((inputs, block))
}

/// The parent over a dimension of extent 1, without that dimension and its spare registers.
fn slice(encoding: Encoding, shape: &[i64]) -> Result<([Bases; 3], Bases)> {
    let (dim, mut whole) = (encoding.int("dim")? as usize, shape.to_vec());
    ensure!(dim <= shape.len(), "slice drops dimension {dim} of only {}", shape.len() + 1);
    whole.insert(dim, 1);
    let (mut inputs, mut block) = bases(encoding.parent()?, &whole)?;
    inputs.iter_mut().flatten().chain(&mut block).for_each(|basis| _ = basis.remove(dim));
    drop_spare_registers(&mut inputs);
    Ok((inputs, block))
}

fn drop_spare_registers([registers, ..]: &mut [Bases; 3]) {
    registers.retain(|basis| basis.iter().any(|&at| at != 0));
}

/// What one block covers once, and the order in which registers repeat that.
fn tile(encoding: Encoding, shape: &[i64]) -> Result<(Tiling, Vec<usize>)> {
    let (rank, mut tiling) = (shape.len(), Tiling::new(shape.len()));
    let (dot, source) = match encoding.kind {
        "dot_op" => (Some(dot(encoding, rank)?), encoding.parent()?),
        _ => (None, encoding),
    };
    let mut order: Vec<usize> = (0..rank).rev().collect();
    match source.kind {
        "blocked" => {
            order = source.order("order", rank)?;
            blocked(&mut tiling, source, dot, shape, &order)?;
            return Ok((tiling, order));
        }
        "linear" if dot.is_none() => {
            let read = |key| source.bases(&[key], Some(rank));
            let (lanes, warps) = (read("lane")?, [read("warp")?, read("block")?].concat());
            tiling.repeat(&[(Register, read("register")?), (Lane, lanes), (Warp, warps)])?;
        }
        "nvidia_mma" => nvidia(&mut tiling, source, dot, matrix(rank)?, &order)?,
        "amd_mfma" => mfma(&mut tiling, source, dot, matrix(rank)?, shape, &order)?,
        "amd_wmma" => wmma(&mut tiling, source, dot, matrix(rank)?, &order)?,
        parent => return Err(encoding.unsupported(format_args!("a {parent} parent"))),
    }
    if let Some(dot) = dot {
        order[..2].copy_from_slice(&[dot.k, dot.other]);
    }
    Ok((tiling, order))
}

fn matrix(rank: usize) -> Result<Matrix> {
    ensure!((2..=3).contains(&rank), "a matrix layout has 2 or 3 dimensions, not {rank}");
    Ok(Matrix { rows: rank - 2, columns: rank - 1 })
}

fn dot(encoding: Encoding, rank: usize) -> Result<Dot> {
    let Matrix { rows, columns } = matrix(rank)?;
    let width = if encoding.parent()?.kind == "blocked" { 1 } else { encoding.int("kWidth")? };
    match encoding.int("opIdx")? {
        0 => Ok(Dot { k: columns, other: rows, width }),
        1 => Ok(Dot { k: rows, other: columns, width }),
        index => Err(encoding.unsupported(format_args!("opIdx = {index}"))),
    }
}

/// For a dot without matrix instructions, each thread holds all of K.
fn blocked(
    tiling: &mut Tiling,
    source: Encoding,
    dot: Option<Dot>,
    shape: &[i64],
    order: &[usize],
) -> Result<()> {
    let (k, each) = (dot.map(|dot| dot.k), |key| source.each(key, shape.len()));
    let mut registers = each("sizePerThread")?;
    k.into_iter().for_each(|k| registers[k] = shape[k]);
    tiling.steps(Register, &registers, order, None)?;
    tiling.steps(Lane, &each("threadsPerWarp")?, order, k)?;
    tiling.steps(Warp, &each("warpsPerCTA")?, order, k)
}

/// Four lanes share a row, each with a run of it; eight such groups make eight rows.
fn nvidia(
    tiling: &mut Tiling,
    source: Encoding,
    dot: Option<Dot>,
    at: Matrix,
    order: &[usize],
) -> Result<()> {
    let (along, across, width, extents) = match dot {
        Some(Dot { k, other, width }) => {
            (k, other, width, [if other == at.rows { 16 } else { 8 }, 8 * width])
        }
        None => {
            let shape = source.field("instrShape", Attribute::ints)?;
            let first =
                if source.int("versionMajor")? == 2 { shape.len().saturating_sub(2) } else { 0 };
            let extents =
                shape.get(first..first + 2).ok_or_else(|| source.unsupported("that instrShape"))?;
            (at.columns, at.rows, 2, [extents[0], extents[1]])
        }
    };
    tiling.step(Register, along, width)?;
    tiling.step(Lane, along, 4)?;
    tiling.step(Lane, across, 8)?;
    tiling.fill(across, extents[0])?;
    tiling.fill(along, extents[1])?;
    let mut order = order.to_vec();
    match source.int("versionMajor")? {
        2 => {}
        3 => order.swap(0, 1),
        version => return Err(source.unsupported(format_args!("versionMajor = {version}"))),
    }
    tiling.steps(Warp, &source.each("warpsPerCTA", order.len())?, &order, dot.map(|dot| dot.k))
}

/// The M and N of an AMD instruction, which must be among `known`.
fn sides(source: Encoding, known: &[[i64; 2]]) -> Result<[i64; 2]> {
    match source.optional("instrShape", Attribute::ints)?.as_deref() {
        None => Ok([16, 16]),
        Some(&[m, n, ..]) if known.contains(&[m, n]) => Ok([m, n]),
        Some(shape) => Err(source.unsupported(format_args!("instrShape = {shape:?}"))),
    }
}

/// The dimension in which a lane holds runs of a result and the other one, and their extents.
fn oriented(source: Encoding, at: Matrix, [m, n]: [i64; 2]) -> Result<([usize; 2], [i64; 2])> {
    Ok(match source.flag("isTransposed")? || source.flag("isTranspose")? {
        true => ([at.columns, at.rows], [n, m]),
        false => ([at.rows, at.columns], [m, n]),
    })
}

fn tiles_per_warp(source: Encoding, rank: usize) -> Result<Vec<i64>> {
    if source.has("tilesPerWarp") { source.each("tilesPerWarp", rank) } else { Ok(vec![1; rank]) }
}

/// A lane holds a run `along` one dimension; `side` lanes go `across`, the rest along again.
fn amd_tile(
    tiling: &mut Tiling,
    [along, across]: [usize; 2],
    run: i64,
    side: i64,
    wave: i64,
) -> Result<()> {
    tiling.step(Register, along, run)?;
    tiling.step(Lane, across, side)?;
    tiling.step(Lane, along, wave / side)
}

fn mfma(
    tiling: &mut Tiling,
    source: Encoding,
    dot: Option<Dot>,
    at: Matrix,
    shape: &[i64],
    order: &[usize],
) -> Result<()> {
    let (sides, rank) = (sides(source, &[[16, 16], [32, 32], [4, 64], [64, 4]])?, shape.len());
    let (warps, tiles) = (source.each("warpsPerCTA", rank)?, tiles_per_warp(source, rank)?);
    if let Some(Dot { k, other, width }) = dot {
        let side = sides[usize::from(other == at.columns)];
        amd_tile(tiling, [k, other], width, side, 64)?;
        tiling.fill(k, shape[k].max(if side == 64 { 16 * width } else { 1 }))?;
        tiling.step(Register, other, tiles[other])?;
        return tiling.steps(Warp, &warps, order, Some(k));
    }
    let (dims, [length, side]) = oriented(source, at, sides)?;
    let doubles = source.optional("elementBitWidth", Attribute::int)? == Some(64)
        || source.optional("elementType", Attribute::word)? == Some("f64");
    amd_tile(tiling, dims, if doubles { 1 } else { 4 }, side, 64)?;
    tiling.fill(dims[0], length)?;
    order.iter().try_for_each(|&dim| {
        tiling.step(Register, dim, tiles[dim])?;
        tiling.step(Warp, dim, warps[dim])?;
        if dim == at.columns { tiling.fill(dim, shape[dim]) } else { Ok(()) }
    })
}

fn wmma(
    tiling: &mut Tiling,
    source: Encoding,
    dot: Option<Dot>,
    at: Matrix,
    order: &[usize],
) -> Result<()> {
    let (sides, rank, version) =
        (sides(source, &[[16, 16], [32, 16]])?, order.len(), source.int("version")?);
    if !(1..=3).contains(&version) {
        return Err(source.unsupported(format_args!("version = {version}")));
    }
    let ((dims, _), side) = (oriented(source, at, sides)?, 16);
    match (dot, version) {
        // RDNA3 repeats its operands in both halves of a wave, and interleaves its results.
        (Some(Dot { k, other, width }), 1) => {
            amd_tile(tiling, [k, other], width, side, side)?;
            tiling.copies(Lane, 2)?;
        }
        (Some(Dot { k, other, width }), _) => amd_tile(tiling, [k, other], width, side, 32)?,
        (None, 1) => {
            amd_tile(tiling, dims, 1, side, 32)?;
            tiling.fill(dims[0], side)?;
        }
        (None, _) => amd_tile(tiling, dims, 8, side, 32)?,
    }
    if let Some(Dot { k, .. }) = dot.filter(|_| version > 1) {
        let depth = source.optional("instrShape", |shape| shape.ints()?.get(2).copied())?;
        tiling.fill(k, depth.unwrap_or(16))?;
    }
    if dot.is_none_or(|dot| dot.other == dims[0]) {
        tiling.fill(dims[0], sides[0])?;
    }
    let (mut registers, mut warps) = if source.has("warpsPerCTA") {
        let mut grid = Tiling::new(rank);
        grid.steps(Register, &tiles_per_warp(source, rank)?, order, None)?;
        grid.steps(Warp, &source.each("warpsPerCTA", rank)?, order, None)?;
        (grid.take(Register), grid.take(Warp))
    } else {
        let read = |key| source.bases(&["ctaLayout", key], Some(rank));
        (read("register")?, read("warp")?)
    };
    if let Some(Dot { k, .. }) = dot {
        registers.iter_mut().chain(&mut warps).for_each(|basis| basis[k] = 0);
        registers.retain(|basis| basis.iter().any(|&at| at != 0));
    }
    tiling.repeat(&[(Register, registers), (Warp, warps)])
}
