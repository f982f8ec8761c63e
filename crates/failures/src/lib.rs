//! Test reports to outcomes, and tracebacks to frames in the project.
//!
//! This crate opens no file and runs no test: a report comes as a reader, and the project as
//! [`Files`]. It reads the environment only to mask its secrets, and knows nothing of history
//! or of the import graph.

pub mod clean;
mod diagnostic;
mod failure;
mod grouping;
mod junit;
pub mod naming;
pub mod principles;
mod quoted_source;
mod registered;
mod shown_secrets;
mod traceback;

use knockon_model::{Files, RepoPath};
use knockon_paths::PathMatcher;

pub use diagnostic::read_diagnostic;
pub use failure::read_failure;
pub use grouping::{group_id, id_of, pattern};
pub use junit::{
    ReportError, ReportFault, TestReport, append, document, named_results, read_junit,
};
pub use registered::{Registered, read_registered};
pub use shown_secrets::without_environment;

/// The project that a report or a traceback speaks of.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub files: &'a dyn Files,
    pub matcher: &'a PathMatcher<'a>,
    /// Folders that paths may be relative to, best first: the report's folder and those above
    /// it, then the suites' folders.
    pub hints: &'a [&'a str],
}

impl<'a> Project<'a> {
    /// The project's file for a path as a runner printed it.
    fn find(&self, reported: &str) -> Option<&'a RepoPath> {
        self.matcher.find(reported, self.hints).map(|file| self.files.tree().path(file))
    }
}

fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
