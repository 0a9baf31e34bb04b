//! Evaluation with the full budget.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use tilescope_core::diagnostic::budget;
use tilescope_core::hardware::Target;
use tilescope_core::program::{Evaluation, Row, Session};

use super::Job;

/// The page decodes this many rows within a frame.
const ROWS_PER_PART: usize = 1000;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
pub struct Evaluate {
    pub source: String,
    pub target: Option<Target>,
}

/// An evaluation comes in parts, so that taking in a large one never blocks the page.
#[derive(Serialize, Deserialize)]
pub enum Part {
    Rows(Vec<Row>),
    /// Everything but the rows; sent last.
    Rest(Evaluation),
}

impl Job for Evaluate {
    const KIND: u8 = 0;
    type Reply = Part;

    async fn run(self, reply: &dyn Fn(Part)) {
        let mut evaluation = SESSION
            .with_borrow_mut(|session| session.evaluate(&self.source, self.target, budget::FULL));
        let mut rows = std::mem::take(&mut evaluation.rows).into_iter();
        while rows.len() > 0 {
            reply(Part::Rows(rows.by_ref().take(ROWS_PER_PART).collect()));
        }
        reply(Part::Rest(evaluation));
    }
}
