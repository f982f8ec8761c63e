//! The files in which the pytest plugin records its runs.

mod intake;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use knockon_failures::{Project, RunFile, RunFileError};
use knockon_model::{Coverage, TestResult, Traces};

use crate::Result;
pub(crate) use intake::LEFT_RUNS;

/// One pytest session, with all of its xdist workers.
#[derive(Debug)]
pub(crate) struct PytestRun {
    /// No id repeats. Empty if pytest found no test, or was stopped before the first ended.
    pub results: Vec<TestResult>,
    /// Every collected test ran, and the results explain pytest's exit status.
    pub complete: bool,
    /// Why the plugin left out nothing that the selection file lists.
    pub selection_ignored: Option<String>,
    /// What each test did, and the lines that all of them ran.
    pub traced: Option<(Traces, Coverage)>,
    pub started: Timestamp,
    /// `None` if pytest was killed.
    pub ended: Option<Timestamp>,
}

/// Every session that wrote to `folder`, oldest first. Their writers must have ended.
pub(crate) fn read(folder: &Path, project: &Project) -> Result<Vec<PytestRun>> {
    let unreadable = |path: &Path, error: io::Error| RunFileError {
        name: path.display().to_string(),
        fault: error.into(),
    };
    let mut runs = Vec::new();
    for path in list(folder, "jsonl").map_err(|error| unreadable(folder, error))? {
        let file = File::open(&path).map_err(|error| unreadable(&path, error))?;
        runs.push(match RunFile::parse(&path.display().to_string(), file)? {
            Some(file) => PytestRun::of(&file, project),
            None => PytestRun {
                results: Vec::new(),
                complete: false,
                selection_ignored: None,
                traced: None,
                started: Timestamp::now(),
                ended: None,
            },
        });
    }
    Ok(runs)
}

impl PytestRun {
    fn of(file: &RunFile, project: &Project) -> Self {
        let time = |milliseconds| Timestamp::from_millisecond(milliseconds).unwrap_or_default();
        Self {
            results: file.results(project),
            complete: file.is_complete(),
            selection_ignored: file.selection.as_ref().and_then(|it| it.ignored.clone()),
            traced: file.traces(project),
            started: time(file.start.time),
            ended: file.end.as_ref().map(|end| time(end.time)),
        }
    }
}

/// The regular files with this extension. A name begins with its run's time, so the oldest is first.
fn list(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry?;
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        paths.extend(
            Some(entry.path()).filter(|it| is_file && it.extension() == Some(extension.as_ref())),
        );
    }
    paths.sort();
    Ok(paths)
}
