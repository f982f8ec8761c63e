//! The operations, a module for each area.

pub mod artifacts;
pub mod bisect;
pub mod check;
pub mod coverage;
pub mod doctor;
pub mod failures;
pub mod graph;
pub mod hook;
pub mod init;
pub mod plugin;
pub(crate) mod project;
pub mod prompts;
pub mod resources;
pub mod run;
pub mod runs;
pub mod scan;
pub mod tests;
