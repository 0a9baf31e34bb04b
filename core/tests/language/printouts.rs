use crate::{all, check, last_row, shown};

#[test]
fn layouts_and_tensors() {
    check(&[
        ("(_4,(2,_3)):(_1,(_-4,8))", "(4,(2,3)):(1,(-4,8))"),
        ("((_2,_3),_4):((_1@0@0,_1@1@0),_1@1)", "((2,3),4):((1E0E0,1E0E1),1E1)"),
        ("ArithTuple(6,4) o (_2,_2):(_1@1,_8@0)", "!fly.coord_tensor<(6,4), (2,2):(1E1,8E0)>"),
        ("tensor<(0,1) o (4,8):(2@0,3@1)>", "!fly.coord_tensor<(0,1), (4,8):(2E0,3E1)>"),
        ("gmem_ptr[32b](0x55e8) o _8:_1", "!fly.memref<f32, global, 8:1, align<256>>"),
        (
            "tensor<ptr<bf16, smem, align<16>> o (?,8):(8,1)>",
            "!fly.memref<bf16, shared, (?,8):(8,1), align<16>>",
        ),
        (
            "tensor(raw_ptr(0x7f: f32, gmem, align<4>) o 2:1, data=\n  [ 0.5,\n    1.0, ])",
            "!fly.memref<f32, global, 2:1>",
        ),
        ("  tile A : (_2,_2):(_1,_2)\ntile_A", "(2,2):(1,2)"),
    ]);
    let table = "(_2,_2):(_1,_2)\n      0   1\n    +---+---+\n 0  | 0 | 2 |\n    +---+---+\n 1  | 1 | 3 |\n    +---+---+";
    assert_eq!(all(table), ["(2,2):(1,2)"]);
}

/// The offset at (0,1) of a 32-bit tile tells the two readings of `S<3,4,3>` apart.
#[test]
fn swizzles_act_on_bytes_or_on_elements() {
    let tile = "(_32,_8):(_1,_32)";
    for (printed, offset, note) in [
        (format!("Sw<3,4,3> o _0 o {tile}"), 32, "S<3,4,3> acts on elements"),
        (
            format!("smem_ptr[32b](0x0) o Sw<3,4,3> o _0 o {tile}"),
            32,
            "acts on 32-bit elements; on bytes it is S<3,6,3>",
        ),
        (
            format!("Sw<3,4,3> o smem_ptr[32b](unset) o {tile}"),
            36,
            "acts on bytes; on 32-bit elements it is S<3,2,3>",
        ),
        (
            format!("Sw<3,4,3>_smem_ptr[32b](0x0) o {tile}"),
            36,
            "acts on bytes; on 32-bit elements it is S<3,2,3>",
        ),
        (format!("tensor<ptr<tf32, smem, align<1024>, S<3,4,3>> o {tile}>"), 36, "acts on bytes"),
    ] {
        let row = last_row(&printed);
        let json: serde_json::Value = serde_json::from_str(&row.json()).unwrap();
        assert_eq!(json["data"]["offsets"][32], offset, "{printed}");
        assert!(row.notes[0].contains(note) && row.fixes.is_empty(), "{printed}: {:?}", row.notes);
    }
}

#[test]
fn text_that_cannot_tell_offers_the_switch() {
    let source = "a = S<3,4,3> o 0 o (32,8):(1,32)\na(0, 1)";
    let row = &crate::rows(source)[0];
    assert!(row.notes.iter().any(|note| note.contains("cannot tell bytes from elements")));
    assert_eq!(row.fixes[0].label, "Read S<3,4,3> on bytes (32-bit elements)");
    check(&[(source, "32"), (&row.fixes[0].apply(source).unwrap(), "36")]);

    let source =
        "warpgroup.make_smem_layout_atom(warpgroup.SmemLayoutAtomKind.K_SW128, cutlass.Float16)";
    check(&[(&last_row(source).fixes[0].apply(source).unwrap(), "S<3,3,3> o 0 o (8,64):(64,1)")]);
    assert!(last_row("smem(Int8, S<3,4,3> o 0 o (8,128):(128,1))").fixes.is_empty());
}

const MMA_ATOM: &str = "MMA_Atom
  ThrID:      _32:_1
  Shape_MNK:  (_16,_8,_16)
  LayoutA_TV: ((_4,_8),(_2,_2,_2)):((_32,_1),(_16,_8,_128))
  LayoutB_TV: ((_4,_8),(_2,_2)):((_16,_1),(_8,_64))
  LayoutC_TV: ((_4,_8),(_2,_2)):((_32,_1),(_16,_8))";

#[test]
fn a_printed_tiled_mma() {
    let cpp = format!(
        "TiledMMA\n  ThrLayoutVMNK:  (_32,_2,_2,_1):(_1,_64,_32,_0)\n  PermutationMNK: (_32,_32,_)\n{MMA_ATOM}"
    );
    let dsl = "Tiled MMA
  Thr Layout VMNK: (32,2,2,1):(1,64,32,0)
  Permutation MNK: (32:1,32:1,_)
MMA Atom
  ThrID:           32:1
  Shape MNK:       (16,8,16)
  TV Layout A:     ((4,8),(2,2,2)):((32,1),(16,8,128))
  TV Layout B:     ((4,8),(2,2)):((16,1),(8,64))
  TV Layout C:     ((4,8),(2,2)):((32,1),(16,8))";
    let built = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1):(2,1,0), (32,32,None))";
    let expected = shown(&last_row(&format!("{built}.tv_layout_B_tiled")));
    for printed in [&cpp, dsl] {
        check(&[(&format!("mma = {printed}\nmma.tv_layout_B_tiled"), &expected)]);
    }
    let thread = format!(
        "mine: ThrMMA\n  Thr VMNK: (5,1,0,0)\n{cpp}\nmine.partition_C(make_identity_tensor((32,32))).iter"
    );
    check(&[(&thread, "(17,2)")]);
    assert_eq!(all(&format!("{cpp}\n{MMA_ATOM}")).len(), 2);
    let cut = all(cpp.rsplit_once('\n').unwrap().0);
    assert_eq!(
        cut,
        ["error: this printout lacks its `LayoutC_TV` or `TV Layout C` line; paste all of it"]
    );
}

#[test]
fn a_printed_tiled_copy() {
    let printed = "TiledCopy
  Tiler_MN:       (_16,_16)
  TiledLayout_TV: ((_4,_8),(_2,_2,_2)):((_32,_1),(_16,_8,_128))
Copy_Atom
  ThrID:        _32:_1
  ValLayoutSrc: (_32,_8):(_8,_1)
  ValLayoutDst: (_32,(_2,_4)):(_2,(_1,_64))
  ValLayoutRef: (_32,(_2,_4)):(_2,(_1,_64))
  ValueType:    16b";
    let copy = shown(&last_row(printed));
    assert!(copy.contains("SM75_U32x4_LDSM_N, 16>") && copy.ends_with("[16|16]>>"), "{copy}");
}

#[test]
fn a_script_may_hold_tritons_types() {
    let source = |phases: u8| {
        format!(
            "#shared = #ttg.swizzled_shared<{{vec = 8, perPhase = 1, maxPhase = {phases}, order = [1, 0]}}>
#smem = #ttg.shared_memory
tile = !ttg.memdesc<64x64xf16, #shared, #smem>
read = tensor<64x64xf16, #ttg.blocked<{{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [2, 1], order = [1, 0]}}>>
banks(tile, load=read)"
        )
    };
    let mut session = tilescope_core::program::Session::default();
    for (phases, ways) in [(1, "\"ways\":8"), (8, "\"ways\":1")] {
        let rows = session.evaluate(&source(phases), None, 10_000_000).rows;
        assert!(rows.len() == 3 && rows[2].json().contains(ways), "{:?}", all(&source(phases)));
    }
}

#[test]
fn flydsl_prints_its_types_under_class_names() {
    let (copy, mma) = (
        "!fly.copy_atom<!fly.universal_copy<32>, 32>",
        "!fly.mma_atom<!fly_rocdl.cdna3.mfma<16x16x4, (f32, f32) -> f32>>",
    );
    for (class, kind, fields) in [
        ("Layout", "layout", "(4,8):(1,4)"),
        ("Layout", "layout", "8:1"),
        ("IntTuple", "int_tuple", "32"),
        ("Tile", "tile", "[4|8]"),
        ("Swizzle", "swizzle", "S<3,3,3>"),
        ("ComposedLayout", "composed_layout", "S<3,3,3> o 0 o (4,8):(1,4)"),
        ("Pointer", "ptr", "f32, global, align<16>"),
        ("Tensor", "memref", "f32, global, (?,?):(?{i64},1), align<16>"),
        ("Tensor", "coord_tensor", "(0,0), (16,32):(1E0,1E1)"),
        ("CopyAtom", "copy_atom", "!fly.universal_copy<32>, 32"),
        (
            "TiledCopy",
            "tiled_copy",
            &format!("{copy}, !fly.layout<((8,8),1):((8,1),0)>, !fly.tile<[8|8]>"),
        ),
        ("TiledMma", "tiled_mma", &format!("{mma}, !fly.layout<(2,2,1):(1,2,0)>")),
    ] {
        let row = crate::last_row(&format!("x: {class}<{fields}>"));
        assert_eq!(row.value().unwrap().to_string(), format!("!fly.{kind}<{fields}>"));
    }
    crate::check(&[(
        "Layout<Value(%6 = \"fly.make_layout\"(%4, %5) : (!fly.int_tuple<8>, !fly.int_tuple<1>) -> !fly.layout<8:1>)>",
        "8:1",
    )]);
}

#[test]
fn descriptors_tensor_memory_data_and_labels() {
    crate::check(&[
        (
            "tCrA : GMMA::DescriptorIterator o (_1,_2,_4):(_0,_512,_2)\ntCrA.layout",
            "(1,2,4):(0,512,2)",
        ),
        ("UMMA::DescriptorIterator o _4:_2", "!fly.coord_tensor<0, 4:2>"),
        ("t : tmem_[32b](0x0000.0000) o (_128,_256):(_65536,_1)\nt.layout", "(128,256):(65536,1)"),
        ("Tiler: (8, 8)\nTiler: (16, 256)\nTiler", "(16,256)"),
        ("tile shape: (16, 256)\ntile_shape", "(16,256)"),
        ("s = (4,8)\ns: (8,1)", "(4,8):(8,1)"),
        ("!cute.layout<\"(4,?{div=8}):(1@0,2@0@1)\">", "(4,?{div=8}):(1E0,2E1E0)"),
        ("!cute.tile<\"[4:1;_]\">", "[4:1|*]"),
    ]);
    let printed = "ptr[32b](0x7ffc) o (_2,_3):(_1,_2):\n  0.00e+00 -2.00e+00       nan\n    1    3    5\n(4,8)";
    assert_eq!(
        crate::all(printed),
        ["!fly.memref<f32, generic, (2,3):(1,2), align<256>>", "(4,8)"]
    );
}
