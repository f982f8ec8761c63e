//! The file in which the plugin records one pytest session.

mod lines;
mod results;
mod traced;
mod traces;

pub use lines::{RunFile, RunFileError, RunFileFault, SkippedBy};
