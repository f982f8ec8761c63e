//! Finds the MCP servers on a machine, confirms them, and writes the report.
//!
//! It knows nothing of the project's graph, the history or any door. A [`Launch`] or an
//! [`Endpoint`] holds credentials and cannot be serialized; only a [`Report`], which is redacted,
//! leaves this crate.

pub mod clients;
pub mod config;
pub mod machine;
pub mod probe;
mod report;
mod target;

pub use report::*;
pub use target::{Endpoint, Launch, Target};
