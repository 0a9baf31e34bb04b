//! The bank count and the search as a WebAssembly module, which `benchmarks/analysis` times.

use std::cell::RefCell;
use std::rc::Rc;

use tilescope_core::analysis::{self, BankReport, Candidates};
use tilescope_core::hardware::Direction;
use tilescope_core::ops::FromValue;
use tilescope_core::partition::ThreadMap;
use tilescope_core::program::evaluate;

thread_local! {
    static SOURCE: RefCell<Vec<u8>> = RefCell::default();
    static SUBJECT: RefCell<Option<Rc<BankReport>>> = RefCell::default();
}

/// Appends a byte to the next source.
#[unsafe(no_mangle)]
pub extern "C" fn push(byte: u8) {
    SOURCE.with_borrow_mut(|source| source.push(byte));
}

/// Evaluates the source, whose last statement is the `banks(..)` to time.
#[unsafe(no_mangle)]
pub extern "C" fn prepare() {
    let rows = evaluate(&String::from_utf8(SOURCE.take()).expect("text"), None).rows;
    let value = rows.last().and_then(|row| row.value()).expect("a value");
    SUBJECT.set(FromValue::from_value(value).expect("a report"));
}

/// The ways of the tile as given, or with `search` those of the best layout.
#[unsafe(no_mangle)]
pub extern "C" fn ways(search: bool) -> i32 {
    let subject = SUBJECT.with_borrow(Clone::clone).expect("a prepared subject");
    let (tensor, target) = (&subject.traffic.tensor, subject.traffic.target);
    let accesses: Vec<(Direction, ThreadMap)> = subject
        .traffic
        .accesses
        .iter()
        .map(|access| (access.direction, access.map.clone()))
        .collect();
    let report = match search {
        true => analysis::find_swizzle(tensor, &accesses, target, Candidates::All)
            .map(|cure| cure.report),
        false => analysis::banks(tensor, &accesses, target),
    };
    report.expect("a count").total.ways as i32
}
