use tilescope_core::diagnostic::Result;
use tilescope_core::scene::{Export, Format, Theme, ViewState, Window};

use crate::{WINDOW, says, scene};

fn export(source: &str, format: Format, window: Option<Window>) -> Result<String> {
    Export { scene: &scene(source), view: &ViewState::default(), theme: Theme::Light, window }
        .write(format)
}

#[test]
fn text_is_a_table_of_offsets() {
    let expected = "\
6 elements as 2×3, on 6 offsets with no gap, each used once

a  (2,3):(3,1)
    0  1  2
  +---------+
0 | 0  1  2 |
1 | 3  4  5 |
  +---------+
";
    assert_eq!(export("a = (2,3):(3,1)", Format::Text { color: false }, None).unwrap(), expected);
    assert!(
        export("(2,3):(3,1)", Format::Text { color: true }, None).unwrap().contains("\x1b[48;2;")
    );
}

#[test]
fn a_large_mma_has_a_label_in_every_cell() {
    let source = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (4,2,1), (128,32,32))";
    let cells = 128 * 32 + 32 * 32 + 128 * 32;
    assert!(export(source, Format::Svg, None).unwrap().matches(">V").count() >= cells);
    assert!(export(source, Format::Tikz, None).unwrap().matches("\\hss V").count() >= cells);
}

#[test]
fn past_the_limit_only_the_visible_part_is_exported() {
    let source = "(1073741824,1073741824):(1,1073741824)";
    for format in [Format::Svg, Format::Tikz, Format::Text { color: false }] {
        says(
            &export(source, format, None).unwrap_err().message,
            &["1152921504606846976 cells", &format.max_cells().to_string()],
        );
        assert!(export(source, format, Some(WINDOW)).unwrap().len() < 4 << 20);
    }
}

#[test]
fn names_stay_text() {
    let dump = "%a_b$c = fly.static : !fly.composed_layout<S<1,1,1> o 0 o (2,4):(4,1)>";
    let svg = export(dump, Format::Svg, None).unwrap();
    assert!(svg.contains("S&lt;1,1,1&gt;") && !svg.contains("S<1"));
    let tikz = export("%a_b$c = fly.static : !fly.layout<4:1>", Format::Tikz, None).unwrap();
    says(&tikz, &["{\\ttfamily\\char37}a{\\ttfamily\\char95}b{\\ttfamily\\char36}c"]);
}
