//! Every file under `examples/` and `lessons/`.

use std::fs;
use std::path::Path;

use tilescope_core::document::{Attempt, Check, Document, Example, Lesson, Solution, Verdict};
use tilescope_core::program::{Evaluation, evaluate};
use tilescope_core::scene::{Scene, Selection, ViewState, default_row};

/// Each file's path and text.
fn shelf(name: &str) -> Vec<(String, String)> {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
    let files = entries(&root).filter(|path| path.is_dir()).flat_map(|folder| entries(&folder));
    let files: Vec<_> =
        files.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect();
    assert!(files.len() > 10);
    files
}

fn errors(evaluation: &Evaluation) -> Vec<String> {
    evaluation.rows.iter().filter_map(|row| Some(row.error()?.to_string())).collect()
}

#[test]
fn every_example_evaluates_and_has_a_picture() {
    for (path, text) in shelf("examples") {
        let example = Example::read(&text).unwrap();
        assert!(example.question.contains('?'), "{path}");
        let evaluation = evaluate(&example.document.source, example.document.target);
        let errors = errors(&evaluation);
        assert_eq!(!errors.is_empty(), example.shows_error, "{path}: {errors:?}");
        let row =
            example.draw.map_or_else(|| default_row(&evaluation), |name| evaluation.find(&name));
        let scene = Scene::new(&evaluation, row.expect(&path), &ViewState::default()).unwrap();
        assert!(!scene.sentence().contains("cannot be drawn"), "{path}: {}", scene.sentence());
    }
}

fn judge(
    lesson: &Lesson,
    document: &mut Document,
    typed: &str,
    verified: bool,
) -> (Verdict, Option<Solution>) {
    let evaluation = evaluate(&document.source, None);
    assert_eq!(errors(&evaluation), [""; 0], "{}", lesson.title);
    document.statement = default_row(&evaluation);
    let attempt = Attempt { document, evaluation: &evaluation, typed, verified };
    (lesson.judge(&attempt), lesson.solve(&attempt))
}

#[test]
fn every_lesson_starts_open_refuses_a_wrong_answer_and_takes_its_solution() {
    for (path, text) in shelf("lessons") {
        let lesson = Lesson::read(&text).unwrap();
        let (mut document, mut typed) = (Document::new(&lesson.source), String::new());
        let (verdict, solution) = judge(&lesson, &mut document, "", false);
        assert_eq!(verdict, Verdict::Open, "{path}");
        match solution {
            Some(Solution::Select(Selection::Cell { panel, row, column })) => {
                document.view.selection =
                    Some(Selection::Cell { panel: panel.clone(), row: 0, column: 0 });
                assert!(
                    matches!(judge(&lesson, &mut document, "", false).0, Verdict::Wrong(_)),
                    "{path}"
                );
                document.view.selection = Some(Selection::Cell { panel, row, column });
            }
            Some(Solution::Type(number)) => {
                assert!(
                    matches!(judge(&lesson, &mut document, "1000", false).0, Verdict::Wrong(_)),
                    "{path}"
                );
                typed = number;
            }
            Some(Solution::Apply(fix)) => document.source = fix.apply(&document.source).unwrap(),
            _ => assert_eq!(lesson.check, Check::Run, "{path} has no solution"),
        }
        assert_eq!(
            judge(&lesson, &mut document, &typed, lesson.check == Check::Run).0,
            Verdict::Right,
            "{path}"
        );
    }
}

#[test]
fn an_answer_follows_the_program() {
    let lesson =
        Lesson::read("# T\n\n```\na = 4:1\n```\nQuestion: ?\nCheck: number size(a)\nBecause: b")
            .unwrap();
    assert_eq!(judge(&lesson, &mut Document::new("a = 6:1"), "6", false).0, Verdict::Right);
    assert!(matches!(
        judge(&lesson, &mut Document::new("a = 6:1"), "4", false).0,
        Verdict::Wrong(_)
    ));
}
