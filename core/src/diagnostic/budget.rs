//! Work budgets, counted in steps so that the outcome does not depend on the machine.
//!
//! A step is about one evaluation of a small layout at one coordinate, some 10 ns. Every loop
//! whose length the input controls calls [`spend`] before it runs.

use std::cell::Cell;

use super::{Error, Result, Severity};

/// What the page spends between a keystroke and its picture; the rest goes to the worker.
pub const KEYSTROKE: u64 = 600_000;
/// What the worker and the terminal spend on one input.
pub const FULL: u64 = 400_000_000;

thread_local! {
    static LEFT: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Runs `work` with `steps` to spend.
pub fn with<T>(steps: u64, work: impl FnOnce() -> T) -> T {
    let outer = LEFT.replace(Some(steps));
    let result = work();
    LEFT.set(outer);
    result
}

/// Takes `steps` from the budget, or fails and takes nothing, so that cheaper work can go on.
/// Outside [`with`], each request may be as large as [`FULL`].
pub fn spend(steps: u64) -> Result<()> {
    let left = LEFT.get();
    let Some(rest) = left.unwrap_or(FULL).checked_sub(steps) else {
        let mut error = Error::new(format!("this needs more work than the limit of {FULL} steps"));
        error.severity = Severity::OverBudget;
        return Err(error);
    };
    LEFT.set(left.map(|_| rest));
    Ok(())
}
