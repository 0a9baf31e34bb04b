//! Operations on subsets of an index space.

use std::rc::Rc;

use super::{Call, Op, Value};
use crate::algebra::{Int, Subset};
use crate::diagnostic::Result;

/// A formula with this many operands and operators is not written out.
const LONGEST_FORMULA: u32 = 64;

pub const OPS: &[Op] = &[
    Op::new("space", "sizes", |call| placed(call, Subset::space(call.get(0)?)?))
        .mlir("gml_st.space")
        .help("The index space with these sizes, as a tile of itself.")
        .example("space([96, ?])", "!gml_st.tile<96x?>"),
    Op::new("tile", "superset, offsets, sizes, strides=", tile)
        .mlir("gml_st.tile")
        .help(
            "The indices `offset + i * stride` of a tile, in each dimension; strides default to 1.",
        )
        .example("tile(space([96, 64]), [4, 0], [8, 6], [2, 1])", "!gml_st.tile<8x6>"),
    Op::new("point", "superset, indices", |call| placed(call, set(call)?.point(&ints(call, 1)?)?))
        .mlir("gml_st.point")
        .help("One index of a tile.")
        .example("point(space([96, 64]), [7, 3])", "!gml_st.point"),
    Op::new("drop_dims", "set, kept", |call| placed(call, set(call)?.drop_dims(&dims(call)?)?))
        .mlir("gml_st.drop_dims")
        .help("Keeps the listed dimensions, in that order, of the set and of its root.")
        .example("drop_dims(space([96, 64]), [1])", "!gml_st.tile<64>"),
    Op::new("transpose_dims", "set, permutation", transpose_dims)
        .mlir("gml_st.transpose_dims")
        .help("Permutes the dimensions of the set and of its root.")
        .example("transpose_dims(space([96, 64]), [1, 0])", "!gml_st.tile<64x96>"),
    Op::new("materialize", "tensor, set", materialize)
        .help("The part of a tensor that a subset of its index space picks, as a tensor.")
        .example(
            "materialize(make_identity_tensor((8,8)), tile(space([8,8]), [1,4], [3,4], [2,1]))",
            "!fly.coord_tensor<(1,4), (3,4):(2E0,1E1)>",
        ),
];

fn set(call: &Call) -> Result<Rc<Subset>> {
    call.get(0)
}

fn ints(call: &Call, index: usize) -> Result<Vec<Int>> {
    call.get(index)
}

fn dims(call: &Call) -> Result<Vec<i64>> {
    call.get(1)
}

/// The type says only the sizes, so a note says where the subset lies.
fn placed(call: &mut Call, subset: Subset) -> Result<Value> {
    if call.name() != "space" {
        call.note(abridged(&subset).describe());
    }
    Ok(subset.into())
}

/// `subset` with a plain `?` for each formula too long to read. Along a chain of dynamic tiles they
/// grow with the square of its length.
pub fn abridged(subset: &Subset) -> Subset {
    let mut short = subset.clone();
    for dim in &mut short.dims {
        for int in [&mut dim.offset, &mut dim.size, &mut dim.stride] {
            if int.node_count() >= LONGEST_FORMULA {
                *int = Int::symbol("?", 1, false);
            }
        }
    }
    short
}

fn tile(call: &mut Call) -> Result<Value> {
    let sizes = ints(call, 2)?;
    let strides = call.opt(3)?.unwrap_or_else(|| vec![Int::ONE; sizes.len()]);
    placed(call, set(call)?.tile(&ints(call, 1)?, &sizes, &strides)?)
}

fn transpose_dims(call: &mut Call) -> Result<Value> {
    placed(call, set(call)?.transpose_dims(&dims(call)?)?)
}

fn materialize(call: &mut Call) -> Result<Value> {
    Ok(call.get::<Rc<Subset>>(1)?.materialize(&call.get(0)?)?.into())
}
