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

#[test]
fn a_chain_of_aliases_is_no_cycle() {
    let chain = |length: usize| {
        let aliases: String = (0..length).map(|n| format!("!t{} = !t{n}\n", n + 1)).collect();
        format!("!t0 = !fly.layout<4:1>\n{aliases}%0 = fly.static : !t{length}")
    };
    assert_eq!(values(&chain(17)), ["%0 !fly.layout<4:1>"]);
    has_one_error(&chain(100), "nested deeper than the limit");
}

#[test]
fn an_unknown_op_gets_a_warning() {
    let warnings =
        |source: &str| rows(source).into_iter().flat_map(|row| row.warnings).collect::<Vec<_>>();
    let source = "%1 = fly.sizee(%0) : (!fly.layout<4:1>) -> !fly.int_tuple<4>";
    assert_eq!(
        warnings(source)[0].fixes[0].apply(source).unwrap(),
        source.replace("sizee", "size")
    );
    assert!(warnings("fly.prnt(%0) : (i32) -> ()")[0].message.contains("`fly.print`"));
    assert!(warnings("fly.print(%0) : (i32) -> ()").is_empty() && warnings(DUMP).is_empty());
}

#[test]
fn an_operand_has_the_type_of_its_definition() {
    let define = "%0 = fly.static : !fly.layout<8 : 1>\n";
    let size =
        |n: i64| format!("%1 = fly.size(%0) : (!fly.layout<{n}:1>) -> !fly.int_tuple<{n}>\n");
    has_one_error(
        &format!("{define}{}{}", size(4), size(4)),
        "2: 'fly.size' op uses %0 as !fly.layout<4:1>, but it is defined as !fly.layout<8:1>",
    );
    for sound in [
        format!("{define}{}", size(8)),
        format!("module {{\n{define}}}\n{}", size(4)),
        format!("{define}%0 = other.op : !fly.layout<4:1>\n{}", size(4)),
    ] {
        assert_eq!(errors(&sound), [""; 0]);
    }
}

#[test]
fn a_wrapped_size_is_a_known_wrong_answer() {
    has_one_error(
        "%1 = fly.size(%0) : (!fly.layout<(65536,65536):(1,65536)>) -> !fly.int_tuple<0>",
        "known wrong answers as its type; the right type is !fly.int_tuple<4294967296>",
    );
}

#[test]
fn an_op_without_results_is_a_dump() {
    use tilescope_core::syntax::is_dump;
    assert!(is_dump("fly.copy(%20, %43, %42) : (i32, i32, i32) -> ()"));
    assert!(is_dump("tt.store %p, %v : tensor<8x!tt.ptr<f32>>"));
    assert!(!is_dump("self.n %4") && !is_dump("fly.size(a)"));
}
