use crate::{check, last_row, refused, rows};

#[test]
fn plus_joins_pythons_tuples() {
    check(&[
        ("s = (4,8)\ncute.make_layout(s + (2,))", "(4,8,2):(1,4,32)"),
        ("s = (4,8)\ns += (2,)\ns + s[:1]", "(4,8,2,4)"),
        ("s = ((4,8), 3)\na, _ = s\ns[0] + a", "(4,8,4,8)"),
        ("len([1, 2] + [3])", "3"),
        ("a = cute.make_layout((4,8))\na.shape + cute.shape(a) + (2,)", "(4,8,4,8,2)"),
        ("a = fx.make_layout((4,8), (1,4))\na.shape.to_py_value() + tuple(a.stride)", "(4,8,1,4)"),
        ("(1,2) + (3,4);", "(1,2,3,4)"),
    ]);
}

#[test]
fn plus_adds_the_libraries_tuples() {
    check(&[
        ("make_int_tuple((1,2)) + (10,20)", "(11,22)"),
        ("int_tuple_add((1,2), (3,4)) + (10,20)", "(14,26)"),
        ("a = (4,8):(1,4)\nidx2crd(5, a) + a.shape", "(5,9)"),
        ("make_coord(1, 2) + make_coord(3, 4);", "(4,6)"),
    ]);
    refused(&[
        ("a = (4,8):(1,4)\na.shape + (2,)", "could join these tuples or add"),
        ("(4,8) + (2)", "`(n,)`"),
    ]);
}

#[test]
fn a_stray_semicolon_leaves_division_alone() {
    check(&[
        ("n = 8;\nm = n // 2", "4"),
        ("auto n = 8;\nm = (n // 2, n // (1 + 3))", "(4,2)"),
        ("n = 8;\nm = n // rows", "8"),
        ("#define N 8 // 2\nN", "8"),
        ("auto n = 8;\nShape<_4, _8 // 2\n>{}", "(4,8)"),
    ]);
}

#[test]
fn a_note_gives_the_other_librarys_result() {
    for (source, note) in [
        (
            "a = (8,2,8):(1,8,16)\ncomposition(a, [8|2]);",
            "FlyDSL keeps the modes beyond the tile: (8,2,8):(1,8,16)",
        ),
        ("slice((2,(4,3)):(4,(1,8)), (0,None));", "FlyDSL's slice has another rank: (4,3):(1,8)"),
        (
            "take((2,(4,3)), 1, 2);",
            "FlyDSL unwraps this lone mode to rank 2, and CuTe keeps rank 1",
        ),
    ] {
        assert_eq!(last_row(source).notes, [note]);
    }
}

#[test]
fn printed_f_strings_show_their_fields() {
    check(&[
        ("a = 4:2\nprint(f\"{a}\")", "4:2"),
        (
            "a = 4:2\nprint(f'{{é}} {size(a)=} and {a.stride:>4} r', 3)",
            "(!fly.int_tuple<4>, !fly.int_tuple<2>, !fly.int_tuple<3>)",
        ),
    ]);
    assert!(rows("print(f\"{} {{a}} {\")").is_empty());
}

#[test]
fn only_the_first_unknown_names_get_fixes() {
    let source: String = (0..1000).map(|at| format!("auto a{at} = nope;\n")).collect();
    let has_fixes = |row: &&tilescope_core::program::Row| !row.error().unwrap().fixes.is_empty();
    assert_eq!(rows(&source).iter().filter(has_fixes).count(), 200);
}
