use tilescope_core::hardware::Target;
use tilescope_core::program::evaluate;

use crate::{all, check, last_row, refused, shown};

#[test]
fn the_target_picks_the_branch() {
    let source = "#if defined(__CUDA_ARCH__) && \\\n  __CUDA_ARCH__ >= 800 // Ampere\nint n = 1;\n\
#elif defined __gfx942__\nint n = 2;\n#else\nint n = 3;\n#endif\nn;";
    for (target, n) in
        [(Target::Sm80, "1"), (Target::Sm100, "1"), (Target::Gfx942, "2"), (Target::Sm75, "3")]
    {
        let rows = evaluate(source, Some(target)).rows;
        assert_eq!(rows.iter().map(shown).collect::<Vec<_>>(), [n, n]);
        assert!(rows[0].notes.is_empty() && rows[1].line == 9);
    }
}

#[test]
fn conditions_nest_and_see_macros() {
    assert_eq!(
        all("#if 0\n#if 1\n1;\n#else\n2;\n#endif\n#elif 1\n3;\n#elif 1\n4;\n#else\n5;\n#endif"),
        ["3"]
    );
    assert_eq!(all("#define ON\n#ifdef ON\n1;\n#endif\n#undef ON\n#ifdef ON\n2;\n#endif"), ["1"]);
    assert_eq!(all("#define W 2+2\n#  if W*2 == 6\n1;\n#  else\n2;\n#  endif"), ["4", "1"]);
    assert_eq!(all("Shape<_2,\n#if 1\n_3\n#else\n_4\n#endif\n>{};"), ["(2,3)"]);
    assert_eq!(all("# if small\n1\n# else\n2"), ["1", "2"]);
    assert_eq!(all("#if small:\n1\n#elif large:\n2\n#else:\n3"), ["1", "2", "3"]);
    assert_eq!(all("#if 0\n1;\n#else OLD\n2;\n#endif OLD\n3;"), ["2", "3"]);
}

#[test]
fn what_cannot_be_evaluated_is_0_with_a_note() {
    for (condition, note) in [("WIDE > 0", "`WIDE` is not defined"), ("1 +", "cannot be evaluated")]
    {
        let row = last_row(&format!("#if {condition}\n1;\n#else\n2;\n#endif"));
        assert!(shown(&row) == "2" && row.notes[0].contains(note), "{row:?}");
    }
    assert!(last_row("#ifndef A_H\n#define A_H\n1;\n#endif").notes.is_empty());
}

#[test]
fn a_macro_without_brackets_is_never_regrouped() {
    check(&[
        ("#define W 2+2\n1 + W + 1;", "6"),
        ("#define W 2+2\nint w = W;\n(W) * w * Int<W>{};", "64"),
        ("#define W 2*3\n2 * W * 2;", "24"),
    ]);
    let torn = "C pastes the text";
    refused(&[
        ("#define W 2+2\nW*2;", torn),
        ("#define W 2+2\n#define V W\n8-V;", torn),
        ("#define W 2+2\n-W;", torn),
        ("#define W 2*2\n8/W;", torn),
        ("#define W 7/2\n2*W;", torn),
        ("#define N 7/2\n#define M N*2\n3*M;", torn),
    ]);
}
