//! One pytest session, with all of its xdist workers, as its run file tells it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use knockon_failures::Project;
use knockon_model::{Coverage, Filter, Input, InputKind, TestId, TestList, TestResult, Traces};

use super::run_file::{RunFile, RunFileError, SkippedBy};

#[derive(Debug, Default)]
pub struct Session {
    /// No id repeats. Empty if pytest found no test, or was stopped before the first ended.
    pub results: Vec<TestResult>,
    pub lists: Vec<TestList>,
    /// Skips that may be due to the tests that were left out.
    pub late_skips: Vec<(TestId, SkippedBy)>,
    /// The folders that packages are installed in.
    pub packages: Vec<Input>,
    /// Which other copy of the project the tests loaded, and what to do, if they did.
    pub other_code: Option<String>,
    /// How the user's arguments left tests out.
    pub filters: Vec<Filter>,
    /// Every collected test ran, and the results explain pytest's exit status.
    pub complete: bool,
    /// Why the plugin left out nothing that the selection file lists.
    pub selection_ignored: Option<String>,
    /// What each test did, and the lines that all of them ran.
    pub traced: Option<(Traces, Coverage)>,
    /// The tracer was one that a test may notice.
    pub is_tracer_visible: bool,
    /// coverage.py was running, and may have written a report.
    pub has_coverage_tool: bool,
    pub started: Timestamp,
    /// `None` if pytest was killed.
    pub ended: Option<Timestamp>,
}

/// Every session that wrote to `folder`, oldest first. Their writers must have ended.
pub fn read_sessions(
    folder: &Path,
    project: &Project,
    is_usual: bool,
) -> Result<Vec<Session>, RunFileError> {
    let unreadable = |path: &Path, error: io::Error| RunFileError {
        name: path.display().to_string(),
        fault: error.into(),
    };
    let read = |path: &PathBuf| {
        let file = File::open(path).map_err(|error| unreadable(path, error))?;
        let file = RunFile::parse(&path.display().to_string(), file)?;
        Ok(file.map(|file| Session::of(&file, project, is_usual)).unwrap_or_default())
    };
    run_files(folder, "jsonl")
        .map_err(|error| unreadable(folder, error))?
        .iter()
        .map(read)
        .collect()
}

impl Session {
    /// The arguments of a suite's usual command are no filter.
    pub fn of(file: &RunFile, project: &Project, is_usual: bool) -> Self {
        let time = |milliseconds| Timestamp::from_millisecond(milliseconds).unwrap_or_default();
        let given = file.scope.iter().flat_map(|scope| {
            let names = scope.arguments.iter().filter(|_| !is_usual).chain(&scope.environment);
            names.map(|name| match scope.deselects && name != "a path" {
                true => Filter::Tests(name.clone()),
                false => Filter::Files(name.clone()),
            })
        });
        let (mut filters, mut lists): (Vec<_>, _) = (given.collect(), file.lists(project));
        if filters.iter().any(|filter| matches!(filter, Filter::Tests(_))) {
            // It is not known which of them the project's own configuration deselects.
            lists.iter_mut().for_each(|list| list.deselected.clear());
        }
        filters.extend(file.scope.is_none().then_some(Filter::EarlyStop));
        Self {
            results: file.results(project),
            lists,
            late_skips: file.late_skips(project),
            packages: file.start.packages.iter().map(|it| InputKind::Packages.of(it)).collect(),
            other_code: file.end.as_ref().and_then(|end| end.other_code.clone()),
            filters,
            complete: file.is_complete(),
            selection_ignored: file.selection.as_ref().and_then(|it| it.ignored.clone()),
            traced: file.traces(project),
            is_tracer_visible: file.is_tracer_visible(),
            has_coverage_tool: file.end.as_ref().is_none_or(|end| end.has_coverage_tool),
            started: time(file.start.time),
            ended: file.end.as_ref().map(|end| time(end.time)),
        }
    }
}

/// The regular files with this extension. A name begins with its run's time, so the oldest is first.
pub fn run_files(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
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
