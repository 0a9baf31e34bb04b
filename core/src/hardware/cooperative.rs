//! wgpu's cooperative matrices: the one matrix instruction that a kernel here can really run.

use super::instruction::{mode, pruned_tv, tv};
use super::{Instruction, MmaAtom};
use crate::algebra::Element;
use crate::diagnostic::{Result, ensure};

const CAVEAT: &str = "the driver does not say which lane holds which element of a cooperative matrix; \
                      C is shown as the kernel deals it out for writing";

/// A `side` cubed product by a subgroup of `lanes`, with inputs in shared memory and sums in f32.
pub fn cooperative_matrix(side: i64, input: Element, lanes: i64) -> Result<MmaAtom> {
    ensure!(matches!(side, 8 | 16), "a cooperative matrix is 8 or 16 on a side, not {side}");
    ensure!(
        matches!(input, Element::F16 | Element::F32),
        "a cooperative matrix takes f16 or f32, not {input}"
    );
    ensure!(matches!(lanes, 8 | 16 | 32 | 64), "a subgroup has 8, 16, 32 or 64 lanes, not {lanes}");
    let instruction = Instruction {
        mnemonic: "coopMultiplyAdd".into(),
        mlir: format!("!wgpu.coop_mat<{side}, {input}, {lanes}>"),
        script: format!("CooperativeMatrix({side}, {}, lanes={lanes})", input.python_name()),
        caveat: Some(CAVEAT.into()),
        ..Instruction::default()
    };
    let whole = tv(&[(lanes, 0)], &[(side, 1), (side, side)]);
    // The lanes take C in turn, row by row.
    let run = side * side / lanes;
    let dealt = match run / side {
        0 => tv(&[(side / run, run * side), (side, 1)], &[(run, side)]),
        rows => pruned_tv(&[(lanes, rows)], &[(side, side), (rows, 1)]),
    };
    let (types, layouts) = ([input, input, Element::F32], [whole.clone(), whole, dealt]);
    Ok(MmaAtom {
        slot_bits: [None, None, Some(32)],
        cooperative: true,
        ..MmaAtom::new(instruction, [side; 3], types, mode(&[(lanes, 1)]), layouts)
    })
}
