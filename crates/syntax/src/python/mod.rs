//! Python, parsed by Ruff's parser. One [`parse`] gives a file's outline, shape and flow.

mod clauses;
mod diagnostics;
mod flow;
mod frame;
mod module;
mod outline;
mod shape;

pub use flow::{Flow, Role, Statement};
pub use module::{Module, parse, with_unix_newlines};
