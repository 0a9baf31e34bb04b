//! The files under `lessons/`, and the checking of their questions.
//!
//! A question is judged against the program as the learner has it, so its answer follows an edit.

use super::Document;
use crate::diagnostic::{Fix, Result, Span, bail, budget, error};
use crate::ops::Value;
use crate::program::{Evaluation, Session};
use crate::scene::{Answer, Scene, Selection, ViewState};

/// A few sentences, a live program and a question.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub title: String,
    /// Code stands between backticks, here and in the question and the reason.
    pub paragraphs: Vec<String>,
    pub source: String,
    pub question: String,
    pub check: Check,
    /// Why the answer is what it is.
    pub reason: String,
    solution: String,
}

/// What makes an answer right.
#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    /// `offset N`: the selected cell has that offset.
    Offset(i64),
    /// `holder C(9,3)`: the selection belongs to a thread that holds that cell.
    Holder(String),
    /// `held THREAD [PANEL]`: that thread holds the selected cell, which is in that panel.
    Held { thread: i64, panel: Option<String> },
    /// `owns THREAD CELL..`: that thread holds all those cells.
    Owns { thread: i64, cells: Vec<String> },
    /// `number EXPRESSION`: the typed number is its value.
    Number(String),
    /// `true EXPRESSION`: it is true after the program.
    True(String),
    /// `no conflict`: the last count of bank conflicts finds none.
    NoConflict,
    /// `run`: a kernel has run to a verified result.
    Run,
}

/// Where the learner stands.
pub struct Attempt<'a> {
    pub document: &'a Document,
    pub evaluation: &'a Evaluation,
    pub typed: &'a str,
    pub verified: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Open,
    Wrong(String),
    Right,
}

/// A move that answers the question.
#[derive(Clone, Debug, PartialEq)]
pub enum Solution {
    Select(Selection),
    Type(String),
    Apply(Fix),
}

fn number(word: &str) -> Result<i64> {
    word.parse().map_err(|_| error!("`{word}` is not a number"))
}

fn holders(scene: &Scene, cell: &str) -> Vec<i64> {
    scene.find(cell).ok().and_then(|cell| scene.read_out(&cell)).unwrap_or_default().threads
}

impl Check {
    fn read(text: &str) -> Result<Self> {
        Ok(match text.split(' ').collect::<Vec<_>>()[..] {
            ["offset", offset] => Self::Offset(number(offset)?),
            ["holder", cell] => Self::Holder(cell.into()),
            ["held", thread] => Self::Held { thread: number(thread)?, panel: None },
            ["held", thread, panel] => {
                Self::Held { thread: number(thread)?, panel: Some(panel.into()) }
            }
            ["owns", thread, ref cells @ ..] => Self::Owns {
                thread: number(thread)?,
                cells: cells.iter().map(|&cell| cell.into()).collect(),
            },
            ["number", ref words @ ..] => Self::Number(words.join(" ")),
            ["true", ref words @ ..] => Self::True(words.join(" ")),
            ["no", "conflict"] => Self::NoConflict,
            ["run"] => Self::Run,
            _ => bail!("`{text}` is not a check"),
        })
    }
}

impl Attempt<'_> {
    /// The value of `expression`, were it the program's next statement.
    fn value_of(&self, expression: &str) -> Option<Value> {
        let source = format!("{}\n{expression}", self.document.source);
        let mut session = Session::default();
        session.absorb(self.evaluation);
        let evaluation = session.evaluate(&source, self.document.target, budget::KEYSTROKE);
        evaluation.rows.last().filter(|row| row.span.end == source.len())?.value().cloned()
    }

    fn int_of(&self, expression: &str) -> Option<String> {
        let Value::Tuple(tuple) = self.value_of(expression)? else { return None };
        Some(tuple.to_string())
    }

    /// The picture on show.
    fn scene(&self) -> Option<Scene> {
        let view = ViewState { pinned: None, ..self.document.view.clone() };
        Scene::new(self.evaluation, self.document.statement?, &view).ok()
    }

    fn judge_selection(&self, is_right: &dyn Fn(&Scene, &Answer) -> bool) -> Option<Verdict> {
        self.document.view.selection.as_ref()?;
        let scene = self.scene()?;
        let answer = scene.answer(&self.document.view)?;
        let wrong = || Verdict::Wrong(format!("Not that one: {}.", answer.sentence()));
        Some(if is_right(&scene, &answer) { Verdict::Right } else { wrong() })
    }
}

impl Lesson {
    pub fn read(file: &str) -> Result<Self> {
        let [prose, source, fields] = file.split("\n```\n").collect::<Vec<_>>()[..] else {
            bail!("a lesson has one program, between lines of ```");
        };
        let mut paragraphs =
            prose.trim().split("\n\n").map(|paragraph| paragraph.replace('\n', " "));
        let title = paragraphs.next().and_then(|title| Some(title.strip_prefix("# ")?.to_owned()));
        let field = |name: &str| {
            let text = fields.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
            text.map(str::to_owned).ok_or_else(|| error!("a lesson needs a line `{name}: ..`"))
        };
        Ok(Self {
            title: title.ok_or_else(|| error!("a lesson starts with `# its title`"))?,
            paragraphs: paragraphs.collect(),
            source: source.into(),
            question: field("Question")?,
            check: Check::read(&field("Check")?)?,
            reason: field("Because")?,
            solution: field("Solution").unwrap_or_default(),
        })
    }

    pub fn judge(&self, attempt: &Attempt) -> Verdict {
        let done = |is_done: bool| is_done.then_some(Verdict::Right);
        let verdict = match &self.check {
            Check::Offset(offset) => {
                attempt.judge_selection(&|_, answer| answer.offset == Some(*offset))
            }
            Check::Holder(cell) => attempt.judge_selection(&|scene, answer| {
                let holders = holders(scene, cell);
                answer.threads.iter().any(|thread| holders.contains(thread))
            }),
            Check::Held { panel, thread } => attempt.judge_selection(&|_, answer| {
                panel.iter().all(|panel| answer.panel == *panel) && answer.threads.contains(thread)
            }),
            Check::Owns { thread, cells } => attempt.scene().and_then(|scene| {
                done(cells.iter().all(|cell| holders(&scene, cell).contains(thread)))
            }),
            Check::Number(_) if attempt.typed.trim().is_empty() => None,
            Check::Number(expression) => Some(match attempt.int_of(expression) {
                Some(right) if right == attempt.typed.trim() => Verdict::Right,
                Some(_) => Verdict::Wrong(format!("Not {}. Try again.", attempt.typed.trim())),
                None => Verdict::Wrong(format!("`{expression}` has no value now; start over.")),
            }),
            Check::True(expression) => {
                done(matches!(attempt.value_of(expression), Some(Value::Bool(true))))
            }
            Check::NoConflict => attempt
                .evaluation
                .rows
                .iter()
                .rev()
                .find_map(|row| match row.value()? {
                    Value::Banks(report) => Some(done(report.total.ways == 1)),
                    _ => None,
                })
                .flatten(),
            Check::Run => done(attempt.verified),
        };
        verdict.unwrap_or(Verdict::Open)
    }

    /// What answers the question from here, where there is such a move.
    pub fn solve(&self, attempt: &Attempt) -> Option<Solution> {
        if let Check::Number(expression) = &self.check {
            return attempt.int_of(expression).map(Solution::Type);
        }
        Some(match self.solution.split(' ').collect::<Vec<_>>()[..] {
            ["select", ref words @ ..] => {
                Solution::Select(attempt.scene()?.find(&words.join(" ")).ok()?)
            }
            ["replace", old, "=>", new] => {
                let start = attempt.document.source.find(old)?;
                Solution::Apply(Fix::replace(new, Span::new(start, start + old.len()), new))
            }
            ["fix"] => Solution::Apply(attempt.evaluation.rows.last()?.fixes.first()?.clone()),
            _ => return None,
        })
    }
}
