//! Reads MLIR text, custom or generic, into one tree of ops that knows no dialect.
//!
//! An op is its results, its name, a flat list of tokens and the ops in its regions. Types and
//! attribute dictionaries stay single tokens, so a dialect's checker reads only what it needs and
//! every other op costs one scan. Locations are dropped.

mod attribute;
mod lexer;
mod operation;
mod reader;

pub use attribute::Attribute;
pub use lexer::{Kind, Token};
pub use operation::{Operation, Signature};
pub use reader::Module;
