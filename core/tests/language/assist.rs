use tilescope_core::program::assist::{complete, hover, signature};
use tilescope_core::program::{Evaluation, evaluate};

/// Calls `help` with the cursor where `$` stands.
fn at<T>(marked: &str, help: fn(&str, usize, &Evaluation) -> T) -> T {
    let source = marked.replace('$', "");
    help(&source, marked.find('$').unwrap(), &evaluate(&source, None))
}

fn offered(marked: &str) -> Vec<String> {
    at(marked, complete).into_iter().map(|item| item.text).collect()
}

#[test]
fn completion_offers_what_may_stand_there() {
    assert_eq!(offered("zipped_d$"), ["zipped_divide"]);
    assert_eq!(offered("cute.zipped_d$"), ["zipped_divide"]);
    assert_eq!(offered("coal = 4\nsize(coa$)\ncoat = 1")[..2], ["coal", "coalesce"]);
    assert!(offered("divide$").contains(&"logical_divide".into()));
    assert_eq!(offered("smem(bfloat1$")[0], "BFloat16");
    assert_eq!(offered("MmaOperand.$"), ["A", "B", "C"]);
    assert_eq!(offered("banks(t, store=s, $")[..2], ["load=", "operand="]);
    for quiet in ["# coa$", "\"coa$\"", "12$", "%0 = fly.coa$"] {
        assert!(offered(quiet).is_empty(), "{quiet}");
    }
    let item = &at("é = 1\nx = coal$esc + 1", complete)[0];
    assert_eq!((item.span.range(), &*item.detail), (11..18, "coalesce(x, profile=)"));
}

#[test]
fn members_suit_the_receiver() {
    let of_layout = offered("a = 4:1\na.$");
    assert!(of_layout.contains(&"shape".into()) && !of_layout.contains(&"thr_layout_vmnk".into()));
    assert!(
        offered("mma = make_tiled_mma(UniversalFMA(Float32))\nmma.thr$")
            .contains(&"thr_layout_vmnk".into())
    );
    assert!(offered("mma.get_slice(0).partition_$").contains(&"partition_A".into()));
}

#[test]
fn signature_help_follows_the_operands() {
    let active = |marked| {
        at(marked, signature).map(|found| {
            format!("{} {}", found.name, found.active.map_or("", |place| &found.params[place]))
        })
    };
    for (marked, expected) in [
        ("append($", "append x"),
        ("append((4,8):(1,4), $", "append elem="),
        ("append((4, $", "append x"),
        ("append(Layout<_4,_1>{}, $)", "append elem="),
        ("append(a,\n    n=$", "append n="),
        ("append(size(a), size($", "size x"),
        ("make_shape(1, 2, 3$", "make_shape *modes"),
        ("mma.get_slice($", "get_slice thread"),
    ] {
        assert_eq!(active(marked).as_deref(), Some(expected), "{marked}");
    }
    assert_eq!(active("append(a, b)$"), None);
    assert_eq!(active("append(a,\nb = 4$"), None);
}

#[test]
fn hover_explains_a_name() {
    let title = |marked| at(marked, hover).map(|found| found.title);
    assert_eq!(title("coal$esce(4:1)").unwrap(), "coalesce(x, profile=)");
    assert_eq!(title("a = 1\na = $a + 1").unwrap(), "a = !fly.int_tuple<1>");
    assert_eq!(title("a = 1\n$a = a + 1").unwrap(), "a = !fly.int_tuple<2>");
    assert_eq!(title("m, n = 1, 2\n$n").unwrap(), "n = !fly.int_tuple<2>");
    assert_eq!(title("cutlass.Float$16").unwrap(), "Float16 = f16");
    assert_eq!(title("%$0 = fly.static : !fly.layout<4:1>").unwrap(), "%0 = !fly.layout<4:1>");
    assert_eq!(title("unknown$"), None);
}
