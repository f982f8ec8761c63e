//! Finds a project's test suites, and tells their runners what to run.
//!
//! This crate reads paths and configuration files through [`Files`]. It never executes
//! configuration, and knows nothing of imports, git or the store. Where it cannot understand a
//! setting it takes the reading that selects more tests.

mod cargo;
mod command;
mod declared;
mod findings;
mod go;
mod launch;
mod layout;
mod node;
pub mod plugin;
mod pytest;
mod shell;
mod snapshots;

use knockon_model::{Files, Suites};

pub use command::{command, coverage_command};
pub use launch::{Launch, Narrowed, OutputFilter, Request, narrow, prepare, suites_of, unit};
pub use pytest::Omitted;
pub use shell::quote;

use findings::Findings;

/// Every suite of the project, ordered by folder.
pub fn find_suites(files: &dyn Files) -> Suites {
    let mut findings = Findings::new(files);
    pytest::find(&mut findings);
    node::find(&mut findings);
    cargo::find(&mut findings);
    go::find(&mut findings);
    findings.finish()
}
