use tilescope_core::syntax::{TokenClass, highlight, is_dump};

use crate::{all, rows};

const SCRIPT: &str = "n = 8 // 2\na = make_layout((n, 8),\n    (-1, n))\nb = S<3,3,3> o 0 o a\nwavefronts([0, 128], op=\"ld\")\n!fly.layout<4:-2>\n";
const DUMP: &str = "%0 = fly.static : !fly.layout<(4,8):(-1,4)>\n%1 = fly.size(%0) : (!fly.layout<(4,8):(-1,4)>) -> !fly.int_tuple<32>\n";

fn forms(clean: &str) -> Vec<String> {
    vec![
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  \n"),
        format!("\u{feff}{clean}"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.replace(',', ",\u{200b}"),
        clean.replace('-', "\u{2212}"),
        clean.replace('-', "\u{2013}"),
        clean.replace("\"ld\"", "“ld”"),
        clean.replace("\"ld\"", "‘ld’"),
        clean.replace(" o ", " ∘ "),
        format!("```python\n{clean}```\n"),
        clean.replace(" = ", "\x1b[1;32m = \x1b[0m"),
        clean.trim_end().into(),
    ]
}

#[test]
fn text_from_a_pdf_a_blog_or_windows_gives_the_clean_result() {
    for clean in [SCRIPT, DUMP] {
        let expected = all(clean);
        assert!(
            expected.len() > 1 && expected.iter().all(|row| !row.starts_with("error")),
            "{expected:?}"
        );
        for form in forms(clean) {
            assert_eq!(all(&form), expected, "{form:?}");
        }
    }
}

#[test]
fn prompts_and_trailing_marks_give_the_clean_result() {
    let prompted: String = SCRIPT
        .lines()
        .map(|line| format!("{} {line}\n", if line.starts_with(' ') { "..." } else { ">>>" }))
        .collect();
    let ended = |mark: &str| {
        SCRIPT
            .lines()
            .map(|line| format!("{line}{}\n", if line.ends_with(',') { "" } else { mark }))
            .collect::<String>()
    };
    for form in [
        prompted,
        ended(";"),
        ended(","),
        SCRIPT.replace("n))", "n,),)"),
        format!("In [12]: {SCRIPT}"),
    ] {
        assert_eq!(all(&form), all(SCRIPT), "{form}");
    }
    assert_eq!(all("`size(4:1)`"), ["4"]);
}

#[test]
fn spans_are_in_the_users_own_text() {
    let source = "\u{feff}>>> a\u{a0}=\u{a0}\u{2212}3\r\n>>> size(“é”) + 1\r\nb = 1 \u{2212}";
    let rows = rows(source);
    assert_eq!(&source[rows[0].span.range()], "a\u{a0}=\u{a0}\u{2212}3");
    let guilty = |row: usize| &source[rows[row].error().unwrap().span.unwrap().range()];
    assert_eq!((rows[1].line, guilty(1), guilty(2)), (2, "“é”", "\u{2212}"));
}

#[test]
fn a_dump_is_told_by_its_content() {
    for dump in [
        DUMP,
        "#b = #ttg.blocked<{}>",
        "#loc1 = loc(\"a\":1:2)",
        "tensor<8x8xf32, #ttg.blocked<{}>>",
        "// note\nmodule {\n}",
    ] {
        assert!(is_dump(dump), "{dump}");
    }
    for script in [
        SCRIPT,
        "#x = 3",
        "# a = #b<c>",
        "tensor<(0,1) o 4:1>",
        "!fly.layout<4:1> == 4:1",
        "!fly.int_tuple<?{div=2}>",
        "int n = a\n  % b == 0;",
    ] {
        assert!(!is_dump(script), "{script}");
    }
}

#[test]
fn colours_agree_with_the_reader() {
    use TokenClass::{Comment, Function, Keyword, Name, Number, Punctuation, Type};
    let source = "n = m // 2 # half\nauto a = size(Int<_4>{}) // 2";
    let pieces: Vec<_> =
        highlight(source).into_iter().map(|(span, class)| (&source[span.range()], class)).collect();
    let first = [
        ("n", Name),
        ("=", Punctuation),
        ("m", Name),
        ("//", Punctuation),
        ("2", Number),
        ("# half", Comment),
    ];
    assert_eq!(pieces[..6], first);
    for piece in
        [("auto", Keyword), ("size", Function), ("Int", Type), ("_4", Number), ("// 2", Comment)]
    {
        assert!(pieces[6..].contains(&piece), "{piece:?} in {pieces:?}");
    }
}
