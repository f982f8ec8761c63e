//! Every operation, listed once. The doors offer what they find here.

mod list;
mod operation;

pub use list::{find, operations};
pub use operation::{Effect, Operation, Toolset};
