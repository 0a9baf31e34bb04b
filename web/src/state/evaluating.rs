//! Evaluation: at once within a keystroke's budget, and what is left in the worker.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use tilescope_core::diagnostic::budget;
use tilescope_core::document::row_at_cursor;
use tilescope_core::hardware::Target;
use tilescope_core::program::{Evaluation, Session, SourceKind};
use tilescope_core::scene::{ViewState, default_row};

use super::{Cursor, Drawn, State};
use crate::browser::Timer;
use crate::worker::{Evaluate, Event, Part, Worker};

/// Merely reading a longer source would take more than a frame, so only the worker does.
const MAIN_THREAD_BYTES: usize = 200_000;
/// How long typing must pause before a long source is sent to the worker.
const PAUSE_MS: u64 = 150;

/// Which statement is the current one.
#[derive(Clone, Default, PartialEq)]
pub enum Aim {
    Cursor,
    Row(usize),
    Name(String),
    /// The last that has a picture.
    #[default]
    Last,
}

#[derive(Clone, Copy)]
pub struct Evaluator {
    session: StoredValue<Session, LocalStorage>,
    target: StoredValue<Option<Target>>,
    aim: StoredValue<Aim>,
    worker: Worker,
    pause: Timer,
}

impl Evaluator {
    pub fn new() -> Self {
        Self {
            session: StoredValue::new_local(Session::default()),
            target: StoredValue::default(),
            aim: StoredValue::default(),
            worker: Worker::new(),
            pause: Timer::new(),
        }
    }
}

impl State {
    pub(super) fn evaluate(self, aim: Aim) {
        let (evaluator, source) = (self.evaluator, self.source.get_untracked());
        let target = self.target.get_untracked();
        evaluator.target.set_value(target);
        evaluator.aim.set_value(aim);
        evaluator.worker.cancel();
        evaluator.pause.clear();
        if source.len() > MAIN_THREAD_BYTES {
            self.fresh.set(false);
            self.busy.set(true);
            self.draw();
            return evaluator.pause.set(PAUSE_MS, move || self.evaluate_in_worker());
        }
        let evaluation =
            evaluator.session.write_value().evaluate(&source, target, budget::KEYSTROKE);
        let pending = evaluation.is_pending();
        self.busy.set(pending);
        self.publish(evaluation);
        if pending {
            evaluator.pause.set(0, move || self.evaluate_in_worker());
        }
    }

    pub(super) fn retarget(self) {
        if self.evaluator.target.get_value() != self.target.get_untracked() {
            self.evaluate(self.evaluator.aim.get_value());
        }
    }

    fn evaluate_in_worker(self) {
        let source = self.source.get_untracked().to_string();
        let (is_short, rows) = (source.len() <= MAIN_THREAD_BYTES, RefCell::new(Vec::new()));
        let job = Evaluate { source, target: self.target.get_untracked() };
        self.evaluator.worker.start(job, move |event| match event {
            Event::Reply(Part::Rows(part)) => rows.borrow_mut().extend(part),
            Event::Reply(Part::Rest(mut evaluation)) => {
                evaluation.rows = rows.take();
                if is_short {
                    self.evaluator.session.write_value().absorb(&evaluation);
                }
                self.publish(evaluation);
            }
            Event::Done => self.busy.set(false),
            Event::Failed(cause) => {
                self.busy.set(false);
                self.alert.set(format!("The source could not be evaluated: {cause}"));
            }
        });
    }

    fn publish(self, evaluation: Evaluation) {
        self.evaluation.set(Rc::new(evaluation));
        self.fresh.set(true);
        let row = self.aimed_row();
        if self.evaluator.aim.get_value() == Aim::Cursor {
            self.follow_cursor(row);
        } else {
            self.place_cursor(row);
        }
        self.statement.set(row);
        self.draw();
    }

    /// The user has picked a statement, or moved the cursor.
    pub(super) fn take_aim(self, aim: Aim) {
        let by_cursor = aim == Aim::Cursor;
        self.evaluator.aim.set_value(aim);
        if !self.fresh.get_untracked() {
            return;
        }
        let row = self.aimed_row();
        if !by_cursor {
            self.place_cursor(row);
        }
        if row != self.statement.get_untracked() {
            self.follow_cursor(row);
            self.statement.set(row);
            self.draw();
        }
    }

    fn aimed_row(self) -> Option<usize> {
        let evaluation = self.evaluation.get_untracked();
        let aimed = self.evaluator.aim.with_value(|aim| match aim {
            Aim::Cursor => row_at_cursor(
                &evaluation,
                &self.source.get_untracked(),
                self.cursor.get_untracked().head,
            ),
            Aim::Row(row) => Some(*row).filter(|&row| row < evaluation.rows.len()),
            Aim::Name(name) => evaluation.find(name),
            Aim::Last => None,
        });
        let last = evaluation.rows.len().checked_sub(1);
        // A pending statement may well have a picture.
        let drawable = || default_row(&evaluation).filter(|_| !evaluation.is_pending());
        aimed.or_else(drawable).or(last)
    }

    /// Zoom and steps belong to one statement.
    fn follow_cursor(self, row: Option<usize>) {
        if row != self.statement.get_untracked() {
            self.view.update(ViewState::leave_statement);
        }
    }

    fn place_cursor(self, row: Option<usize>) {
        let evaluation = self.evaluation.get_untracked();
        if let Some(span) = row.map(|row| evaluation.rows[row].span) {
            let is_script = evaluation.kind == SourceKind::Script;
            self.cursor.set(Cursor::at(if is_script { span.end } else { span.start }));
        }
    }

    fn draw(self) {
        let (evaluation, row) = (self.evaluation.get_untracked(), self.statement.get_untracked());
        let fresh = self.fresh.get_untracked();
        match row {
            None if fresh => self.drawn.set(None),
            Some(row) if fresh && evaluation.rows[row].value().is_some() => {
                self.drawn.set(Some(Drawn { evaluation, row, stale: false }));
            }
            _ => self.drawn.maybe_update(|drawn| {
                drawn.as_mut().is_some_and(|drawn| !std::mem::replace(&mut drawn.stale, true))
            }),
        }
    }
}
