//! Where FlyDSL and CuTe break an operation's law, and what they answer there.
//!
//! An operation calls [`correct`] at each such point and takes the lawful path. Run again under
//! [`imitate`], it takes the libraries' path instead, so that a message can show their answer.

use std::cell::{Cell, RefCell};

/// What an operation has to say about its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// FlyDSL answers otherwise, and `why` that is wrong.
    Corrected {
        why: String,
        cute_too: bool,
    },
    Note(String),
}

thread_local! {
    static IMITATING: Cell<bool> = const { Cell::new(false) };
    static REMARKS: RefCell<Option<Vec<Remark>>> = const { RefCell::new(None) };
}

/// Whether to take the lawful path where FlyDSL goes wrong for `reason`.
pub fn correct(reason: impl FnOnce() -> String) -> bool {
    record(|| Remark::Corrected { why: reason(), cute_too: false });
    !IMITATING.get()
}

/// As [`correct`], where CuTe is known to go wrong in the same way.
pub fn correct_both(reason: impl FnOnce() -> String) -> bool {
    record(|| Remark::Corrected { why: reason(), cute_too: true });
    !IMITATING.get()
}

/// Says something about the answer to whoever [`observe`]s.
pub fn note(text: impl FnOnce() -> String) {
    record(|| Remark::Note(text()));
}

fn record(remark: impl FnOnce() -> Remark) {
    if let Some(mut remarks) = REMARKS.take() {
        let remark = remark();
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
        REMARKS.set(Some(remarks));
    }
}

/// Runs `work` and collects its remarks.
pub fn observe<T>(work: impl FnOnce() -> T) -> (T, Vec<Remark>) {
    let outer = REMARKS.replace(Some(Vec::new()));
    let result = work();
    (result, REMARKS.replace(outer).unwrap_or_default())
}

/// Runs `work` with the libraries' faults.
pub fn imitate<T>(work: impl FnOnce() -> T) -> T {
    let outer = IMITATING.replace(true);
    let (result, _) = observe(work);
    IMITATING.set(outer);
    result
}
