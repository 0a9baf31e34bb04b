//! Dataflow graphs: processes that pass tokens through bounded channels.
//!
//! A [`Design`] is what was written. [`verify`] checks it, [`Graph::flatten`] inlines its regions,
//! and [`Run`] plays the result as a Kahn network.

mod arith;
mod compile;
mod deadlock;
mod design;
mod graph;
mod number;
mod pipeline;
mod simulate;
mod verify;
mod verify_body;

pub use deadlock::Deadlock;
pub use design::{Definition, Design, End, Kind, Port, Role, Statement, Type, Use};
pub use graph::{Channel, Graph, Link, Node};
pub use number::{Scalar, Token};
pub use pipeline::{Buffer, Pipeline, Timeline};
pub use simulate::{Event, MAX_STEPS, Outcome, Run, Wait};
pub use verify::verify;
