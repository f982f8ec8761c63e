//! A [`Workspace`], kept fresh on every call, and the operations on it.
//!
//! This is where the feature crates meet the disk, git and the history. It knows no door: each
//! operation is a function from a typed input to a typed output, listed once in the [`registry`].

mod contents;
mod error;
mod history;
mod included;
mod input;
mod inputs;
mod left_runs;
mod markdown;
mod operation;
pub mod ops;
mod paging;
mod pulse;
pub mod readable;
pub mod registry;
mod reports;
mod schema;
mod snapshot;
mod workspace;
mod worktrees;

pub use error::{Error, Result, now};
pub use knockon_runner::quote;
pub use paging::{Answer, Page, Ranked};
pub use pulse::Pulse;
pub use workspace::{Call, Door, Workspace};
