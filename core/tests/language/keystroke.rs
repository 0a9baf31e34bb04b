//! Shared by the mutation tests and the fuzz targets.

use tilescope_core::diagnostic::budget::KEYSTROKE;
use tilescope_core::program::{Session, assist};
use tilescope_core::syntax::{Spelling, highlight, spell};

/// All that the page does with a text, checking that each span is one of that text.
pub fn exercise(source: &str, cursor: usize) {
    let evaluation = Session::default().evaluate(source, None, KEYSTROKE);
    for row in &evaluation.rows {
        let spans = row.error().and_then(|error| error.span).into_iter().chain([row.span]);
        spans.for_each(|span| assert!(source.get(span.range()).is_some()));
        let fixes = row.error().map_or(&row.fixes, |error| &error.fixes);
        fixes.iter().for_each(|fix| assert!(fix.apply(source).is_some()));
        serde_json::from_str::<serde_json::Value>(&row.json()).unwrap();
        row.value()
            .into_iter()
            .for_each(|value| drop(Spelling::ALL.map(|spelling| spell(value, spelling))));
    }
    let pieces = highlight(source);
    assert!(pieces.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));
    pieces.iter().for_each(|(span, _)| assert!(source.get(span.range()).is_some()));
    assist::signature(source, cursor, &evaluation);
    assist::hover(source, cursor, &evaluation);
    if cursor.is_multiple_of(8) {
        assist::complete(source, cursor, &evaluation);
    }
}
