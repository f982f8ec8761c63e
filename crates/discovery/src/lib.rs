//! Finds the MCP servers on a machine, confirms them, and writes the report. It also adds knockon
//! to a client's file.
//!
//! It knows nothing of the project's graph, the history or any door. A [`Launch`] or an
//! [`Endpoint`] holds credentials and cannot be serialized; only a [`Report`], which is redacted,
//! leaves this crate.

pub mod clients;
pub mod config;
mod evidence;
mod formats;
pub mod install;
pub mod machine;
pub mod presence;
pub mod probe;
mod report;
mod scan;
mod target;

pub use formats::{ListedItem, csv, html, json};
pub use report::{
    Collision, ContextCost, Declared, Description, Evidence, Problem, Prompt, PromptArgument,
    Report, Resource, ResourceTemplate, Scope, Server, Stats, Tool, Transport,
};
pub use scan::{Active, Options, ScanError, Source, given_command, given_url, scan};
pub use target::{Endpoint, Launch, Target};
