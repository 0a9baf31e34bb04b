//! `ldmatrix`, `stmatrix`, `movmatrix` and `cp.async`.

use super::instruction;
use crate::diagnostic::{Result, ensure, error};
use crate::hardware::instruction::{mode, pruned_tv, targets, tv};
use crate::hardware::{CopyOp, Direction, Side, Target, Transfer};

pub const CP_ASYNC: [&str; 4] = [
    "SM80_CP_ASYNC_CACHEALWAYS",
    "SM80_CP_ASYNC_CACHEGLOBAL",
    "SM80_CP_ASYNC_CACHEALWAYS_ZFILL",
    "SM80_CP_ASYNC_CACHEGLOBAL_ZFILL",
];

/// `name` is one of CuTe's four.
pub fn cp_async(name: &str, bits: i64) -> Result<CopyOp> {
    let (cache, widths): (_, &[_]) =
        if name.contains("GLOBAL") { ("cg", &[128]) } else { ("ca", &[32, 64, 128]) };
    ensure!(widths.contains(&bits), "cp.async.{cache} moves one of {widths:?} bits, not {bits}");
    let on = targets(Target::Sm80, Target::Sm120);
    let mut names = instruction(format!("cp.async.{cache}"), name, &[format!("uint{bits}_t")], on);
    let mode =
        if cache == "cg" { "cache_mode=cute.nvgpu.cpasync.LoadCacheMode.GLOBAL" } else { "" };
    names.cute_dsl =
        (!name.ends_with("ZFILL")).then(|| format!("cute.nvgpu.cpasync.CopyG2SOp({mode})"));
    Ok(CopyOp::vector(names, bits))
}

/// One value at a time, which the compiler widens where it can, up to `bits`.
pub fn widest_copy(bits: i64) -> Result<CopyOp> {
    ensure!(
        (8..=128).contains(&bits) && bits.count_ones() == 1,
        "a vector has 8, 16, 32, 64 or 128 bits, not {bits}"
    );
    let name = "AutoVectorizingCopyWithAssumedAlignment";
    let mut names =
        instruction("AutoVectorizingCopy".to_owned(), name, &[bits.to_string()], Vec::new());
    names.cute_dsl = (bits == 128).then(|| "cute.nvgpu.CopyUniversalOp()".to_owned());
    Ok(CopyOp::single(names, Transfer::Widest(bits), None))
}

/// `rows` matrices of 8 rows of 128 bits. A lane gets 32 bits of each: a piece of one row, or with
/// `transposed`, values of that width from a column.
fn matrices(
    name: &str,
    mnemonic: String,
    direction: Direction,
    count: i64,
    transposed: Option<i64>,
) -> CopyOp {
    let addresses = match (count, transposed, direction) {
        // The 16x16 load of bytes takes its rows in an order of its own.
        (_, Some(8), Direction::Load) => {
            tv(&[(2, 128), (2, 1024), (4, 256), (2, 2048 * (count / 4))], &[(128, 1)])
        }
        (4, ..) => tv(&[(32, 128)], &[(128, 1)]),
        _ => tv(&[(8 * count, 128), (4 / count, 0)], &[(128, 1)]),
    };
    let registers = match transposed {
        None => pruned_tv(&[(32, 32)], &[(32, 1), (count, 1024)]),
        Some(bits) => pruned_tv(
            &[(4, 256), (8, bits)],
            &[(bits, 1), (2, 128), (16 / bits, 64), (count, 1024)],
        ),
    };
    let since = super::sm_of(name).unwrap_or_default();
    let instruction = instruction(mnemonic, name, &[], targets(since, Target::Sm120));
    let (bits, reference) = match direction {
        Direction::Load => ([addresses, registers], Side::Dst),
        Direction::Store => ([registers, addresses], Side::Src),
    };
    let transfer = Transfer::Matrices { count, direction };
    CopyOp { instruction, transfer, lanes: mode(&[(32, 1)]), reference, bits: Some(bits) }
}

/// `ldmatrix` or `stmatrix` of `count` 8x8 matrices of 16-bit values, or of its transposed form for
/// values of `transposed` bits.
pub fn matrix_copy(direction: Direction, count: i64, transposed: Option<i64>) -> Result<CopyOp> {
    let (verb, word, sm) = match direction {
        Direction::Load => ("ldmatrix", "LDSM", 75),
        Direction::Store => ("stmatrix", "STSM", 90),
    };
    // One matrix of the transposing load of bytes is 16x16: two of the others.
    let factor = if (direction, transposed) == (Direction::Load, Some(8)) { 2 } else { 1 };
    let units = count.checked_mul(factor).filter(|units| [1, 2, 4].contains(units) && count > 0);
    let units = units.ok_or_else(|| {
        error!(
            "this {verb} moves 1{} matrices, not {count}",
            [", 2 or 4", " or 2"][factor as usize - 1]
        )
    })?;
    let (name, suffix) = match transposed {
        None => (format!("SM{sm}_U32x{units}_{word}_N"), ""),
        Some(8) => (format!("SM100_U8x{}_{word}_T", 4 * units), ".trans.b8"),
        Some(_) => (format!("SM{sm}_U16x{}_{word}_T", 2 * units), ".trans"),
    };
    let mut op = matrices(&name, format!("{verb}.x{count}{suffix}"), direction, units, transposed);
    let class = match (direction, transposed) {
        (Direction::Load, Some(8)) => "LdMatrix16x16x8bOp",
        (Direction::Store, Some(8)) => "StMatrix16x8x8bOp",
        (Direction::Load, _) => "LdMatrix8x8x16bOp",
        (Direction::Store, _) => "StMatrix8x8x16bOp",
    };
    let transpose = if transposed.is_some() { "True" } else { "False" };
    op.instruction.cute_dsl =
        Some(format!("cute.nvgpu.warp.{class}(transpose={transpose}, num_matrices={count})"));
    Ok(op)
}

pub(super) fn matrix_copies() -> impl Iterator<Item = CopyOp> {
    let forms = [None, Some(16), Some(8)]
        .into_iter()
        .flat_map(|transposed| [4, 2, 1].map(|count| (count, transposed)));
    let plain = forms.flat_map(|(count, transposed)| {
        [Direction::Load, Direction::Store]
            .into_iter()
            .flat_map(move |direction| matrix_copy(direction, count, transposed))
    });
    let widening = [4, 6].into_iter().flat_map(|bits| [4, 2, 1].map(|count| (bits, count))).map(
        |(bits, count)| {
            let mnemonic = format!("ldmatrix.x{count}.b8x16.b{bits}x16");
            matrices(
                &format!("SM100_SU{bits}_DU8x16_x{count}_LDSM_N"),
                mnemonic,
                Direction::Load,
                count,
                None,
            )
        },
    );
    let exchange = std::iter::once_with(|| CopyOp {
        instruction: instruction(
            "movmatrix.trans".into(),
            "SM75_U32x1_MOVM_T",
            &[],
            targets(Target::Sm75, Target::Sm120),
        ),
        transfer: Transfer::Unaddressed,
        lanes: mode(&[(32, 1)]),
        reference: Side::Src,
        bits: Some([(); 2].map(|()| tv(&[(32, 32)], &[(32, 1)]))),
    });
    plain.chain(widening).chain(exchange)
}
