//! Text in and text out: the readers, syntax colours, and printers for each library's spelling.

mod ast;
mod clean;
mod content;
mod cursor;
pub mod dfg;
mod expression;
mod fields;
mod highlight;
mod lexer;
pub mod mlir;
mod operand;
mod parameters;
mod printout;
mod reader;
mod scaffolding;
mod spell;
mod spell_atoms;
mod statement;
pub mod triton;
mod types;

pub use ast::{Argument, Expr, Form, Language, Owner, Pattern, Statement};
pub use clean::{clean, snap};
pub use content::{is_dump, is_triton_type};
pub use cursor::{Cursor, OpenCall, Word};
pub use highlight::{TokenClass, highlight};
pub use lexer::words;
pub use reader::{MAX_NESTING, Reader};
pub use spell::{Spelling, element_of_width, spell, spell_inline};
pub use types::{Symbols, read_type};
