use tilescope_core::diagnostic::Span;
use tilescope_core::document::{Change, Text, UndoStack};

fn text(source: &str) -> Text {
    Text::default().edited(Span::default(), source)
}

fn apply(text: &Text, change: &Change) -> Text {
    assert_eq!(&text[change.span().range()], change.removed);
    text.edited(change.span(), &change.inserted)
}

#[test]
fn any_edits_can_be_undone_and_redone() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let (mut now, mut stack) = (Text::default(), UndoStack::default());
        for _ in 0..20 {
            let mut place = || now.floor_char_boundary(random.usize(..=now.len()));
            let (a, b) = (place(), place());
            let pieces = ["a", " ", "\n", "é", "è", "𝑥", "aa\n", ""];
            let inserted = pieces[random.usize(..pieces.len())];
            let span = Span::new(a.min(b), if random.bool() { a.min(b) } else { a.max(b) });
            let next = now.edited(span, inserted);
            assert_eq!(next, text(&next));
            let change = Change::between(&now, &next, random.usize(..=next.len()));
            assert_eq!(apply(&now, &change), next);
            stack.record(change, random.bool());
            now = next;
        }
        let last = now.clone();
        while let Some(change) = stack.undo() {
            now = apply(&now, &change);
        }
        assert_eq!(&*now, "");
        while let Some(change) = stack.redo() {
            now = apply(&now, &change);
        }
        assert_eq!(now, last);
    }
}

#[test]
fn typing_is_undone_by_words_and_a_fix_alone() {
    let mut stack = UndoStack::default();
    for (start, c) in "ab cd!".char_indices() {
        stack.record(Change { start, removed: String::new(), inserted: c.into() }, c != '!');
    }
    let undone: Vec<_> = std::iter::from_fn(|| stack.undo()).map(|change| change.removed).collect();
    assert_eq!(undone, ["!", "cd", "ab "]);
}

#[test]
fn a_window_is_small_and_holds_its_line() {
    for width in [0, 80, 3_000, 200_000] {
        let lines = 1_000_000 / (width + 1);
        let large = text(&format!("{}\n", "é".repeat(width / 2)).repeat(lines));
        for line in [0, 1, lines / 2, lines] {
            let (window, start) = (large.window(line), large.line(line).start);
            assert!((window.start..=window.end).contains(&start), "{width} {line}");
            assert!(large[window.range()].len() < 100_000);
            assert_eq!(large.line(large.line_of(window.start)).start, window.start);
        }
    }
}

#[test]
fn offsets_convert_to_what_browsers_count() {
    let (source, all) = (text("é𝑥\ta"), Span::new(0, 8));
    for (units, offset) in [(0, 0), (1, 2), (3, 6), (5, 8)] {
        assert_eq!(source.offset_after(all, units), offset);
        assert_eq!(source.units_before(all, offset), units);
    }
    assert_eq!(source.columns(all), 5);
    assert_eq!(Text::normalize("\u{feff}a\r\nb\rc"), "a\nb\nc");
}
