use crate::{all, rows};

/// The first error's message and the text that it points at.
fn blamed(source: &str) -> (String, &str) {
    let rows = rows(source);
    let error =
        rows.iter().find_map(|row| row.error()).unwrap_or_else(|| panic!("no error in {source}"));
    (error.message.clone(), &source[error.span.unwrap().range()])
}

#[test]
fn an_error_points_at_its_cause() {
    for (source, message, guilty) in [
        ("coalesec(4:1)", "unknown name `coalesec`; did you mean `coalesce`?", "coalesec"),
        ("fx.make_layuot(4, 1)", "did you mean `make_layout`?", "fx.make_layuot"),
        ("tiler = 4\nsize(tilre)", "did you mean `tiler`?", "tilre"),
        ("smem(Flaot16, 4:1)", "did you mean `Float16`?", "Flaot16"),
        ("Layuot<_4>{}", "did you mean `Layout`?", "Layuot"),
        ("a = 4:1\na.shpae", "a layout has no member `shpae`; did you mean `shape`?", "shpae"),
        ("!fly.layuot<4:1>", "did you mean `!fly.layout`?", "fly.layuot"),
        ("x = !fly.ptr<f17, global>", "unknown element type `f17`", "f17"),
        ("coalesce(\"a\")", "must be a layout", "\"a\""),
        ("cute.make_layout(4, strid=1)", "did you mean `stride`?", "1"),
        ("thr.partition_A(x)", "unknown name `thr`", "thr"),
        ("a = (4,8):(1,(2,4))", "nested differently", "(4,8):(1,(2,4))"),
        ("a, b = 1, 2, 3", "cannot unpack an int tuple with 3 parts into 2 names", "a, b"),
        ("f(1) = 2", "only a name", "f(1)"),
        ("4:1 4:1", "expected the end of the statement, found `4`", "4"),
        ("a = 1 +", "expected a value after `+`", "+"),
        ("x = 1.5", "`1.5` is not an integer", "1.5"),
        ("9223372036854775808", "does not fit in 64 bits", "9223372036854775808"),
        ("7 / 2", "`//` rounds down", "7 / 2"),
        ("1 < 2 < 3", "do not chain", "<"),
        ("size(4) → 4", "U+2192", "→"),
        ("x = \"open", "string is never closed", "\"open"),
        ("4(2)", "cannot be called", "4"),
        ("static_assert(1 == 2, \"no\");", "this assertion fails", "1 == 2"),
        ("a = nothing\nb = 1\nb(", "unknown name `nothing`", "nothing"),
    ] {
        let (found, at) = blamed(source);
        assert!(found.contains(message), "{source}: {found}");
        assert_eq!(at, guilty, "{source}");
    }
}

#[test]
fn a_bad_statement_fails_alone() {
    for bad in [
        "b = make_layout((4,8),",
        "b = make_layout((4,8",
        "b = make_layout(\n    (4,8) (1,4) 3,\n    x,\n)",
        "b = make_layout(4 4,\n1)",
        "b =",
        "b = (4,8):",
        "b = a.",
        "b = [4|",
        "b = !fly.layout<(4,",
        "b = 4)",
        "auto b = Layout<Shape<_4,_8>",
        "auto b =",
        "using B = Layout<Shape<_4 _8>,\n    Stride<_1,_4>>;",
        "b = {1: 2}",
        "b = lambda x: x",
    ] {
        let shown = all(&format!("a = 4:2\n{bad}\nc = size(a)\ncosize(a)"));
        assert!(shown.len() == 4 && shown[1].starts_with("error"), "{bad}: {shown:?}");
        assert_eq!([&shown[0], &shown[2], &shown[3]], ["4:2", "4", "7"], "{bad}");
    }
}

#[test]
fn a_failed_definition_hides_the_one_before() {
    let shown = all("a = 1\na = (\nb = a");
    assert_eq!(shown[2], "error: `a` has no value, because the statement that defines it failed");
}

#[test]
fn a_wrong_answer_is_blamed_only_on_a_library_that_gives_it() {
    let notes = |source| crate::last_row(source).notes.concat();
    assert!(notes("make_layout_like((8,2):(0,2))").contains("FlyDSL gives (8,2):(1,1)"));
    assert!(!notes("cute.make_layout_like((8,2):(0,2))").contains("which is wrong"));
    assert!(!notes("Swizzle<2,0,-3>{}(26);").contains("which is wrong"));
    let shared = crate::all("cute.composition((6,2):(1,7), (3,2):(2,3))");
    assert!(shared[0].contains("CuTe silently gives (3,2):(2,3)"), "{shared:?}");
}
