//! A command that is ready to start, and where it will leave its reports.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use knockon_model::RepoPath;

#[derive(Default)]
pub struct Launch {
    pub command: Vec<OsString>,
    /// Added to the inherited environment.
    pub env: Vec<(OsString, OsString)>,
    /// Where results will be. With none, the caller looks for reports that the command wrote.
    /// A path outside `scratch` is the user's own choice, and may hold an earlier run's report.
    pub results: Option<PathBuf>,
    /// The saved output, which may tell why there are no `results`.
    pub log: Option<PathBuf>,
    /// Where coverage will be. A runner that fails early may write none.
    pub coverage: Option<PathBuf>,
    /// That coverage is measured by rewriting the code, which a test may notice.
    pub rewrites_code: bool,
    /// That the added coverage may fail the command though every test passes.
    pub coverage_may_fail: bool,
    /// The test files of which the command runs only some tests.
    pub partial_files: BTreeSet<RepoPath>,
    /// What the user should know about the changes to the command.
    pub notes: Vec<String>,
    /// With a filter, stdout goes through it. Otherwise it is inherited.
    pub filter: Option<Arc<dyn OutputFilter>>,
}

pub trait OutputFilter: Send + Sync {
    /// Whether `output` also has stderr, in the order of writing.
    fn takes_stderr(&self) -> bool {
        false
    }

    /// Saves the command's output and shows it. It reads to the end whatever cannot be shown, so
    /// that no result is lost to a reader that has gone, such as `head`.
    fn copy(
        &self,
        output: &mut dyn Read,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> io::Result<()>;
}
