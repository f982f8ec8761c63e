//! Python, parsed by Ruff's parser. One [`parse`] gives a file's outline, shape, names and flow.

mod clauses;
mod definitions;
mod diagnostics;
mod effects;
mod flow;
mod frame;
pub mod manifest;
mod mentions;
mod module;
mod outline;
mod shape;

pub use mentions::{Mention, MentionKind, Names, Place};
pub use module::{Module, parse, with_unix_newlines};
