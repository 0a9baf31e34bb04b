use std::rc::Rc;

use tilescope_core::analysis::CoalescingReport;
use tilescope_core::hardware::Target;

use crate::{notes, read, shown, value_on};

fn source(tensor: &str, bits: i64, threads: &str) -> String {
    let atom = format!("make_copy_atom(UniversalCopy({bits}), Float32)");
    format!(
        "coalescing(gmem(Float32, {tensor}), load=make_tiled_copy_tv({atom}, {threads}, (1,4):(0,1)))"
    )
}

const ALONG_ROWS: &str = "(4,8):(8,1)";

#[test]
fn sectors_touched_against_those_needed() {
    let cases = [
        ("(64,64):(64,1)", 128, ALONG_ROWS, (16, 16)),
        ("(64,64):(64,1)", 128, "(32,1):(1,0)", (32, 16)),
        ("(64,64):(64,1)", 32, ALONG_ROWS, (16, 4)),
        ("(64,64):(68,1)", 128, ALONG_ROWS, (18, 16)),
        ("(64,64):(0,1)", 128, ALONG_ROWS, (4, 4)),
    ];
    for (tensor, bits, threads, expected) in cases {
        let fetch = &read::<Rc<CoalescingReport>>(&source(tensor, bits, threads)).fetches[0];
        assert_eq!(
            (fetch.worst_touched, fetch.worst_needed),
            expected,
            "{tensor} {bits} {threads}"
        );
        assert_eq!((fetch.widest_bits, &fetch.obstacle), (128, &None));
    }
    let amd = value_on(&source("(64,64):(64,1)", 128, "(8,8):(8,1)"), Some(Target::Gfx942));
    assert!(amd.to_string().starts_with("Coalesced: an instruction touches 8 cache lines"));
}

#[test]
fn what_narrows_the_vector_is_named() {
    let cases = [
        (
            "(64,64):(1,64)",
            "is 4 bytes, because T0's values (0,0) and (0,1) are a stride of 64 elements apart",
        ),
        (
            "(64,64):(66,1)",
            "is 8 bytes, because T8's vector at (1,0) starts 264 bytes into the buffer, which is not a multiple of 16 bytes, as mode 0 has a stride of 66 elements",
        ),
        ("(64,64):(64,1), align=8", "is 8 bytes, because the pointer is aligned to only 8 bytes"),
        ("(64,64):(?{div=2},1)", "is 8 bytes, because"),
    ];
    for (tensor, words) in cases {
        let verdict = shown(&source(tensor, 128, ALONG_ROWS));
        assert!(verdict.contains(words), "{verdict}");
    }
}

#[test]
fn a_huge_tensor_is_judged_by_the_corner_that_it_repeats() {
    for pitch in [65_536, 65_537, 65_540] {
        let [huge, small] = [65_536, 64]
            .map(|side| source(&format!("({side},{side}):({pitch},1)"), 128, "(1,32):(0,1)"));
        let small = small.replace("(64,64)", "(64,128)");
        assert_eq!(shown(&huge), shown(&small));
        assert!(notes(&huge).contains("which the rest repeats") && notes(&small).is_empty());
    }
}
