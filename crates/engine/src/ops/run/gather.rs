//! Reads what a command left: the plugin's run files, the reports asked for, and any others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use knockon_failures::{Project, ReportFault};
use knockon_model::{Coverage, Files, RepoPath, ReportKind, TestResult, Traces, Warning};
use knockon_runner::Launch;

use super::before::Before;
use super::written::{Candidates, Kind};
use super::{Job, RUN_FILES, no_scratch};
use crate::ops::coverage::Known;
use crate::ops::failures::worst_of_each;
use crate::reports::ReportFile;
use crate::{Call, Error, Result, run_files};

#[derive(Default)]
pub(super) struct Gathered {
    pub results: Vec<TestResult>,
    pub coverage: Known,
    /// One for each pytest session that was traced.
    pub traces: Vec<Traces>,
    /// The coverage that the plugin measured.
    traced_lines: Coverage,
    /// The project's files that are reports, and so no part of any change.
    pub reports: BTreeSet<RepoPath>,
    /// Why results may be missing.
    pub gap: Option<String>,
    /// A test runner was seen, whether or not it ran a test.
    pub has_runner: bool,
    pub has_pytest: bool,
    pub warnings: Vec<Warning>,
}

pub(super) fn gather(call: Call<'_>, job: &Job, launch: &Launch, before: &Before) -> Gathered {
    let root = &call.workspace.root;
    call.progress.begin("Reading test reports", 0);
    let written = Candidates::find(root.path(), job).reports_since(&before.candidates);
    let inside = |path: &Path| root.confine(&path.to_string_lossy()).ok();
    let is_new = |path: &&PathBuf| path.is_file() && !before.candidates.is_unchanged(path);
    let asked = launch.results.iter().map(|(path, _)| path).chain(&launch.coverage).filter(is_new);
    let paths = written.iter().map(|(_, path)| path).chain(asked);
    let mut all = Gathered {
        reports: paths.filter_map(|path| inside(path)).collect(),
        has_runner: launch.runner.is_some(),
        ..Gathered::default()
    };
    let reader = Reader { call, before, cwd: inside(&job.cwd).unwrap_or_else(RepoPath::root) };

    if let Err(error) = reader.run_files(&mut all) {
        all.gap = Some(error.message);
    }
    for (path, kind) in &launch.results {
        if is_new(&path) {
            reader.results(path, *kind, &mut all);
        } else if launch.runner.is_some() {
            // A Django project's own runner may report in another way, such as through pytest.
            all.gap = Some("the runner did not write its report".to_owned());
        }
    }
    // Once a known runner has spoken, other reports repeat it or are the tests' own data.
    if launch.runner.is_none() || all.results.is_empty() {
        let is_asked = |path| launch.results.iter().any(|(asked, _)| asked == path);
        for (_, path) in written.iter().filter(|it| it.0 == Kind::Junit && !is_asked(&it.1)) {
            reader.results(path, ReportKind::Junit, &mut all);
        }
    }
    all.results = worst_of_each(all.results);

    if job.coverage {
        let asked = launch.coverage.iter().filter(is_new).map(|path| (Kind::CoverageLines, path));
        let mut reports: Vec<_> = asked.collect();
        if reports.is_empty() {
            reports.extend(written.iter().filter(|it| it.0 != Kind::Junit).map(|it| (it.0, &it.1)));
        }
        for format in reports.chunk_by(|a, b| a.0 == b.0) {
            reader.coverage(format.iter().map(|(_, path)| path.as_path()), &mut all);
        }
        // A report follows the user's own settings, so the plugin only adds the files that it lacks.
        let mut traced = std::mem::take(&mut all.traced_lines);
        let reported: BTreeSet<_> = all.coverage.files().collect();
        traced.files.retain(|path, _| !reported.contains(path));
        all.coverage.fresh.merge(traced);
    }
    all
}

struct Reader<'a> {
    call: Call<'a>,
    before: &'a Before,
    /// Where the command ran.
    cwd: RepoPath,
}

impl Reader<'_> {
    fn open(&self, path: &Path) -> Result<ReportFile> {
        let mut report = self.call.report(&path.to_string_lossy())?;
        report.ran_in = Some(self.cwd.clone());
        Ok(report)
    }

    fn run_files(&self, all: &mut Gathered) -> Result<()> {
        let folder = self.before.folder(RUN_FILES).map_err(|error| no_scratch(&error))?;
        let files = &self.before.files;
        let (matcher, hints) = (self.call.matcher(files.tree()), [self.cwd.as_str(), ""]);
        for session in
            run_files::read(&folder, &Project { files, matcher: &matcher, hints: &hints })?
        {
            (all.has_runner, all.has_pytest) = (true, true);
            all.results.extend(session.results);
            all.warnings.extend(session.selection_ignored.map(|why| {
                let message = format!("the selection does not hold, so all tests ran: {why}");
                Warning::new("selection_not_applied", message)
            }));
            if let Some((traces, coverage)) = session.traced {
                all.traces.push(traces);
                all.traced_lines.merge(coverage);
            }
            if !session.complete {
                let why = "pytest stopped early, failed outside any test, or tested an old installed copy";
                all.gap = Some(why.to_owned());
            }
        }
        Ok(())
    }

    fn results(&self, path: &Path, kind: ReportKind, all: &mut Gathered) {
        let read = self.open(path).and_then(|report| {
            let Before { files, suites, .. } = self.before;
            let (matcher, hints) = (self.call.matcher(files.tree()), report.hints(suites));
            let project = Project { files, matcher: &matcher, hints: &hints };
            match knockon_failures::read_results(kind, &report.name, report.open()?, &project) {
                Ok(report) => Ok(report.results),
                // Build tools write such a report for each module that has no tests.
                Err(error) if matches!(error.fault, ReportFault::NoTests) => Ok(Vec::new()),
                Err(error) => Err(Error::from(error)),
            }
        });
        all.has_runner = true;
        match read {
            Ok(results) => all.results.extend(results),
            Err(error) => all.gap = Some(error.message),
        }
    }

    /// Adds reports of one format. Tools write the same coverage in several, which disagree about
    /// which lines count, so a file that an earlier format measured is left as it is.
    fn coverage<'p>(&self, paths: impl Iterator<Item = &'p Path>, all: &mut Gathered) {
        let Before { files, suites, .. } = self.before;
        let measured: BTreeSet<_> = all.coverage.files().cloned().collect();
        for path in paths {
            let read = self.open(path).and_then(|report| {
                let mut coverage = self.call.read_coverage(&report, files, suites)?;
                coverage.files.retain(|path, _| !measured.contains(path));
                all.coverage.add_report(&report, coverage, files);
                Ok(())
            });
            if let Err(error) = read {
                let message = format!("coverage was not recorded: {error}");
                all.warnings.push(Warning::new("unreadable_coverage", message));
            }
        }
    }
}
