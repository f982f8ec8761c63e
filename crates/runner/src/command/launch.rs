//! A command that is ready to start, and where it will leave its reports.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Launch {
    pub command: Vec<OsString>,
    pub follow_up: Option<FollowUp>,
    /// Added to the inherited environment.
    pub env: Vec<(OsString, OsString)>,
    /// Where results will be. With none, the caller looks for reports that the command wrote.
    /// A path outside `scratch` is the user's own choice, and may hold an earlier run's report.
    pub results: Option<PathBuf>,
    /// The same, for coverage. A runner that fails early may write none.
    pub coverage: Option<PathBuf>,
    /// What the user should know about the changes to the command.
    pub notes: Vec<String>,
    /// With a filter, stdout is piped through it. Otherwise it is inherited.
    pub stdout: Option<Arc<dyn OutputFilter>>,
}

/// A second command, for tests that the first cannot run. They count in the status alone.
pub struct FollowUp {
    pub command: Vec<OsString>,
    /// What it runs: `the doctests`.
    pub name: &'static str,
    /// The first command's status when a test failed, which then stands.
    pub failed: i32,
    /// Its status when it found no test. After any status but these and 0, nothing follows.
    pub no_tests: i32,
}

pub trait OutputFilter: Send + Sync {
    /// Saves the command's stdout and shows it on `shown`. It reads to the end whatever cannot
    /// be written, so that the tests are never stopped by it.
    fn copy(&self, stdout: &mut dyn Read, shown: &mut dyn Write) -> io::Result<()>;
}
