use crate::{data, errors, has_one_error, rows};

const DUMP: &str = include_str!("../../../examples/40-paste/40-fly-dump.mlir");

fn values(source: &str) -> Vec<String> {
    assert_eq!(errors(source), [""; 0]);
    let show = |row: &tilescope_core::program::Row| {
        format!("{} {}", row.name.as_ref().unwrap(), row.value().unwrap())
    };
    rows(source).iter().map(show).collect()
}

#[test]
fn each_fly_value_gets_a_row_and_other_dialects_none() {
    let names: Vec<_> = rows(DUMP).into_iter().map(|row| row.name.unwrap()).collect();
    assert_eq!(names.join(" "), "%src %1 %2 %at %3 %atom %tv %4 %5 %6 %7");
    assert_eq!(errors(DUMP), [""; 0]);
}

#[test]
fn a_value_keeps_the_offset_that_its_type_forgets() {
    let up_to_the_slice = DUMP.lines().take(9).collect::<Vec<_>>().join("\n");
    assert_eq!(data(&up_to_the_slice)["base"], "4096");
}

#[test]
fn one_wrong_type_gives_one_error_whose_fix_mends_it() {
    let spoiled = DUMP.replace(
        "-> !fly.memref<f16, global, (32,64,4,1)",
        "-> !fly.memref<f16, global, (32,64,5,1)",
    );
    has_one_error(
        &spoiled,
        "7: 'fly.flat_divide' op has the result type !fly.memref<f16, global, (32,64,4,1)",
    );
    let fix = rows(&spoiled).iter().find_map(|row| row.error().cloned()).unwrap().fixes[0].clone();
    assert_eq!(fix.apply(&spoiled).unwrap(), DUMP);
}

#[test]
fn flydsls_known_wrong_answers_are_named() {
    has_one_error(
        "%1 = fly.coalesce(%0) : (!fly.layout<(2,4):(1E0,2E1)>) -> !fly.layout<8:1E0>",
        "known wrong answers as its type; the right type is !fly.layout<(2,4):(1E0,2E1)>",
    );
    has_one_error(
        "%2 = fly.composition(%0, %1) : (!fly.layout<(6,2):(1,7)>, !fly.layout<(3,2):(2,3)>) -> !fly.layout<(3,2):(2,3)>",
        "but A(B) is 8. FlyDSL silently gives (3,2):(2,3)",
    );
}

#[test]
fn generic_form_locations_banners_aliases_and_line_breaks_read_alike() {
    let plain = "%0 = fly.take(%a) {begin = 1 : i32, end = 2 : i32} : (!fly.layout<(?,4):(4,1)>) -> !fly.layout<4:1>\n\
                 %1:2 = fly.get_leaves(%b) {dynamicOnly = true} : (!fly.int_tuple<(?,2,?{i64})>) -> (i32, i64)";
    let dressed = r#"// -----// IR Dump After Canonicalizer (canonicalize) //----- //
#loc = loc("a{.py":1:0)
!row = !fly.layout<4 : 1>
"builtin.module"() ({
  "gpu.func"() <{function_type = () -> (), sym_name = "k}"}> ({
    %0 = "fly.take"(%a) <{begin = 1 : i32, end = 2 : i32}>
        : (!fly.layout<(?,4):(4,1)>)
        -> !row loc(callsite("f"(#loc) at #loc1))
    %1:2 = "fly.get_leaves"(%b) <{dynamicOnly = true}> : (!fly.int_tuple<(?,2,?{i64})>) -> (i32, i64) loc(unknown)
  }) {gpu.kernel} : () -> ()
}) : () -> ()
#loc1 = loc(fused[#loc, #loc])"#;
    assert_eq!(values(plain), ["%0 !fly.layout<4:1>", "%1#0 i32", "%1#1 i64"]);
    assert_eq!(values(dressed), values(plain));
    assert_eq!(values(&dressed.replace('\n', "\r\n")), values(plain));
}

#[test]
fn a_universal_copy_verifies_its_operands() {
    let call = |layout: &str| {
        format!(
            "module {{\nfly.copy_atom_call(%a, %s, %d) : (!fly.copy_atom<!fly.universal_copy<128>, 32>, \
             !fly.memref<f32, global, {layout}>, !fly.memref<f32, register, 4:1>) -> ()\n}}"
        )
    };
    assert_eq!(errors(&call("(2,2):(1,2)")), [""; 0]);
    has_one_error(&call("4:2"), "2: 'fly.copy_atom_call' op");
    has_one_error(&call("2:1"), "64");
}

#[test]
fn a_broken_line_fails_alone() {
    let next = "%1 = fly.size(%0) : (!fly.layout<4:1>) -> !fly.int_tuple<4>";
    for (broken, cause) in [
        ("%0 = fly.static : !fly.layout<(4,8):(1,", "never closed"),
        ("%0 = fly.size(%a : (!fly.layout<4:1>) -> !fly.int_tuple<4>", "1: 'fly.size' op"),
        ("%0 = fly.size(%a) : (!fly.layout<4:1>)", "1: 'fly.size' op"),
        ("%0 = fly.static : !fly.layout<(4,8):1>", "nested differently"),
    ] {
        let source = format!("{broken}\n{next}");
        has_one_error(&source, cause);
        assert_eq!(rows(&source)[1].value().unwrap().to_string(), "!fly.int_tuple<4>");
    }
}

#[test]
fn nesting_and_alias_growth_have_limits() {
    has_one_error(&"module {\n".repeat(10_000), "deeper than the limit");
    let doubling: String =
        (0..15).map(|n| format!("!t{} = tuple<!t{n}, !t{n}, !t{n}>\n", n + 1)).collect();
    has_one_error(&format!("!t0 = i32\n{doubling}%0 = fly.static : !t15"), "longer than");
    has_one_error("!t = !t\n%0 = fly.static : !t", "defined through itself");
}
