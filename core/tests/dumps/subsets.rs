use serde_json::json;
use tilescope_core::algebra::{Int, Subset, Swizzle, Tensor, layout, tuple};

use crate::{data, has_one_error};

const CHAIN: &str = "func.func @f(%j: index) {
  %s = gml_st.space [50, 30] : !gml_st.tile<50x30>
  %t = gml_st.tile %s [5, %j] [10, 6] [3, 2] : !gml_st.tile<50x30> to !gml_st.tile<10x6>
  %u = gml_st.tile %t [2, 1] [4, 2] [2, 0] : !gml_st.tile<10x6> to !gml_st.tile<4x2>
  %x = gml_st.transpose_dims %u, [1, 0] : !gml_st.tile<4x2> to !gml_st.tile<2x4>
}";

#[test]
fn a_chain_composes_down_to_its_root_in_scripts_and_in_mlir() {
    let wanted = |offset| json!({"root": [30, 50], "offsets": [offset, 11], "sizes": [2, 4], "strides": [0, 6]});
    assert_eq!(data(CHAIN), wanted(json!("%j + 2")));
    let script = "t = tile(space([50, 30]), [5, 7], [10, 6], [3, 2])\ntranspose_dims(tile(t, [2, 1], [4, 2], [2, 0]), [1, 0])";
    assert_eq!(data(script), wanted(json!(9)));
}

#[test]
fn the_verifier_refuses_each_fault() {
    for (right, wrong, cause) in [
        ("[2, 1] [4, 2]", "[4, 1] [4, 2]", "4: 'gml_st.tile' op dimension 0: out of bounds"),
        ("[2, 1] [4, 2] [2, 0]", "[2, 1] [4, 2] [2, -1]", "stride -1 is negative"),
        ("[2, 1] [4, 2] [2, 0]", "[2, 1] [4, 2] [9223372036854775807, 0]", "out of bounds"),
        ("[2, 1] [4, 2]", "[2] [4, 2]", "1 offsets are given for 2"),
        ("[1, 0]", "[1, 1]", "listed twice"),
        ("[1, 0]", "[0]", "permutation of 1"),
        ("to !gml_st.tile<2x4>", "to !gml_st.tile<2x?>", "has the result type !gml_st.tile<2x4>"),
    ] {
        has_one_error(&CHAIN.replace(right, wrong), cause);
    }
}

#[test]
fn a_materialized_subset_holds_the_tensors_own_elements() {
    let ints = |values: [i64; 2]| values.map(Int::from);
    let tensor = Tensor::swizzled(Swizzle::new(2, 1, 2).unwrap(), layout!((3, 4), 10; (1, 40), 3));
    let space = Subset::space(ints([12, 10]).into()).unwrap();
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let [offsets, sizes, strides] =
            [0..6, 1..4, 0..4].map(|range| [rng.i64(range.clone()), rng.i64(range)]);
        let Ok(subset) = space.tile(&ints(offsets), &ints(sizes), &ints(strides)) else { continue };
        let part = subset.materialize(&tensor).unwrap();
        for (row, column) in
            (0..sizes[0]).flat_map(|row| (0..sizes[1]).map(move |column| (row, column)))
        {
            let there = tuple!(offsets[0] + row * strides[0], offsets[1] + column * strides[1]);
            assert_eq!(
                part.crd2idx(&tuple!(row, column)).unwrap(),
                tensor.crd2idx(&there).unwrap()
            );
        }
    }
}

#[test]
fn a_materialized_subset_can_be_partitioned_analysed_and_copied() {
    let part = "part = materialize(gmem(Float32, (128,128):(128,1)), tile(space([128,128]), [32,64], [32,32]))\n\
                copy = make_tiled_copy_tv(make_copy_atom(UniversalCopy128b(), Float32), (16,8):(8,1), (1,4):(4,1))\n";
    assert_eq!(
        data(&format!("{part}copy.get_slice(9).partition_S(part)"))["base"],
        (33 * 128 + 68).to_string()
    );
    let sectors = data(&format!("{part}coalescing(part, load=copy)"));
    assert_eq!((&sectors["touched"], &sectors["needed"]), (&json!(128), &json!(128)));
    assert_eq!(
        crate::errors(&format!("{part}copy_kernel(part, gmem(Float32, (32,32):(1,32)))")),
        [""; 0]
    );
}

#[test]
fn a_long_chain_of_dynamic_tiles_prints_little() {
    let tile = |n| {
        format!(
            "%t{} = gml_st.tile %t{n} [%o] [%s] [%d] : !gml_st.tile<?> to !gml_st.tile<?>\n",
            n + 1
        )
    };
    let source: String = (0..150).map(tile).collect();
    assert!(
        crate::rows(&source).iter().all(|row| row.value().is_some() && row.json().len() < 1500)
    );
}
