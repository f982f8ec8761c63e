//! Reads what a command left: the plugin's run files, the reports asked for, and any others.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use knockon_failures::{Project, ReportError, ReportFault};
use knockon_model::{
    Coverage, Files, Filter, Inputs, Outcome, RepoPath, TestId, TestList, TestResult, Traces,
    Warning,
};
use knockon_runner::pytest::{Omitted, SkippedBy};
use knockon_runner::{
    BEHIND_ANY_COMMAND, ListedReport, Recording, TestRunner, listed_reports, pytest,
};

use crate::ops::coverage::Known;
use crate::ops::failures::worst_of_each;
use crate::ops::run::execute::written::{Candidates, ReportFormat};
use crate::ops::run::execute::{Before, Command, Execution};
use crate::reports::ReportFile;
use crate::{Call, Error, Result};

const NO_REPORT: &str = "the runner did not write its report";
/// Traced code is slower, and JavaScript's `process.env` is a proxy.
const SIGNS_OF_TRACING: [&str; 3] = ["timed out", "timeout", "could not be cloned"];

#[derive(Default)]
pub(super) struct Reported {
    pub results: Vec<TestResult>,
    pub coverage: Known,
    /// One for each pytest session that was traced, or one for another runner.
    pub traces: Vec<Traces>,
    /// What the plugin saw in use.
    pub inputs: Inputs,
    pub late_skips: Vec<(TestId, SkippedBy)>,
    /// A test may have noticed the tracer.
    pub is_tracer_visible: bool,
    /// coverage.py ran in a session of pytest.
    has_coverage_tool: bool,
    /// The coverage that the plugin measured.
    traced_lines: Coverage,
    /// The project's files that are reports, and so no part of any change.
    pub reports: BTreeSet<RepoPath>,
    /// Why results may be missing.
    pub gap: Option<String>,
    /// A report was read, whether or not it has a test.
    pub has_report: bool,
    /// What the runner found in the tests' own text that kept others from running.
    pub filter: Option<Filter>,
    /// Present if a pytest with the plugin ran.
    pub pytest: Option<PytestScope>,
    pub warnings: Vec<Warning>,
}

/// What pytest's sessions say of themselves.
#[derive(Default)]
pub(super) struct PytestScope {
    pub filters: Vec<Filter>,
    pub lists: Vec<TestList>,
    pub has_ignored_selection: bool,
    /// How many of the results are theirs.
    pub results: usize,
}

pub(super) fn read(call: Call<'_>, execution: &Execution, before: &Before) -> Reported {
    let (Execution { job, cwd, command, .. }, root) = (execution, &call.workspace.root);
    let launch = &command.launch;
    call.progress.begin("Reading test reports", 0);
    let written =
        Candidates::find(root.path(), &job.command, cwd).reports_since(&before.candidates);
    let inside = |path: &Path| root.confine(&path.to_string_lossy()).ok();
    let is_new = |path: &&PathBuf| path.is_file() && !before.candidates.is_unchanged(path);
    let asked = launch.results.iter().chain(&launch.coverage).filter(is_new);
    let paths = written.iter().map(|(_, path)| path).chain(asked);
    let mut all = Reported {
        reports: paths.filter_map(|path| inside(path)).collect(),
        ..Reported::default()
    };
    let reader = Reader { call, before, cwd: inside(cwd).unwrap_or_else(RepoPath::root) };

    if let Err(error) = reader.sessions(command, &mut all) {
        all.gap = Some(error.message);
    }
    let (list, listed) = before.scratch().ok().and_then(|it| listed_reports(&it)).unzip();
    all.filter = before.scratch().ok().and_then(|it| knockon_runner::reported_filter(&it));
    for report in listed.iter().flatten() {
        reader.listed(report, command.runner.is_some(), &mut all);
    }
    match launch.results.as_ref().filter(is_new) {
        Some(path) if list.as_ref() == Some(path) => {}
        Some(path) => reader.results(path, command.runner, &mut all),
        // A Django project's own runner may report in another way, such as through pytest.
        None if launch.results.is_none() || command.runner.is_none() => {}
        None => {
            launch.log.iter().for_each(|log| reader.results(log, command.runner, &mut all));
            all.gap = Some(NO_REPORT.to_owned());
        }
    }
    // Once a known runner has spoken, other reports repeat it, are the tests' own data, or are
    // another command's.
    let is_pytest_alone = all.pytest.is_some() && pytest::is_named_in(&job.command);
    if (command.runner.is_none() && !is_pytest_alone) || all.results.is_empty() {
        let junit = written.iter().filter(|(format, _)| *format == ReportFormat::Junit);
        for (_, path) in junit.filter(|(_, path)| launch.results.as_ref() != Some(path)) {
            reader.results(path, None, &mut all);
        }
    }
    // An old Vitest reports a test that was skipped so late as passed.
    if command.runner.is_some_and(|it| it.reports_left_out_tests()) {
        let skipped = all.results.iter_mut().filter(|it| command.narrowed.skipped.contains(&it.id));
        skipped
            .filter(|it| it.outcome == Outcome::Passed)
            .for_each(|it| it.outcome = Outcome::Skipped);
    }
    // The traces of one run are all read in one way.
    if job.coverage && all.pytest.is_none() {
        reader.traces(command, &mut all);
    }
    all.results = worst_of_each(all.results);

    if job.coverage {
        let asked =
            launch.coverage.iter().filter(is_new).map(|path| (ReportFormat::CoverageLines, path));
        let mut reports: Vec<_> = asked.collect();
        if launch.coverage.is_none() && (all.has_coverage_tool || !is_pytest_alone) {
            reports.extend(
                written.iter().filter(|it| it.0 != ReportFormat::Junit).map(|it| (it.0, &it.1)),
            );
        }
        for format in reports.chunk_by(|a, b| a.0 == b.0) {
            reader.coverage(format.iter().map(|(_, path)| path.as_path()), &mut all);
        }
        // A report follows the user's own settings, so the plugin only adds the files that it lacks.
        let mut traced = std::mem::take(&mut all.traced_lines);
        let reported: BTreeSet<_> = all.coverage.files().collect();
        let omitted = LazyCell::new(|| Omitted::read(&before.files, &before.suites));
        traced.files.retain(|path, _| !reported.contains(path) && !omitted.contains(path));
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

    fn sessions(&self, command: &Command, all: &mut Reported) -> Result<()> {
        let files = &self.before.files;
        let (matcher, hints) = (self.call.matcher(files.tree()), [self.cwd.as_str(), ""]);
        let project = Project { files, matcher: &matcher, hints: &hints };
        for session in pytest::read_sessions(&command.run_files, &project, command.is_usual)? {
            let scope = all.pytest.get_or_insert_default();
            scope.filters.extend(session.filters);
            scope.lists.extend(session.lists);
            scope.has_ignored_selection |= session.selection_ignored.is_some();
            scope.results += session.results.len();
            all.has_report = true;
            all.is_tracer_visible |= session.is_tracer_visible;
            all.has_coverage_tool |= session.has_coverage_tool;
            all.results.extend(session.results);
            all.warnings.extend(session.selection_ignored.map(|why| {
                let message = format!("the selection was not used, so all tests ran: {why}");
                Warning::new("selection_not_applied", message)
            }));
            let traces = session.traced.as_ref().map(|(traces, _)| std::slice::from_ref(traces));
            all.inputs.append(&mut self.call.used_inputs(
                traces.unwrap_or_default(),
                &session.packages,
                session.started,
            ));
            all.late_skips.extend(session.late_skips);
            if let Some((mut traces, coverage)) = session.traced {
                traces.process.iter_mut().for_each(|it| it.command = command.direct);
                all.traces.push(traces);
                all.traced_lines.merge(coverage);
            }
            if !session.complete {
                let why = || "pytest stopped early, or failed outside any test".to_owned();
                all.gap = Some(session.other_code.unwrap_or_else(why));
            }
        }
        Ok(())
    }

    fn traces(&self, command: &Command, all: &mut Reported) {
        let (Before { files, run, .. }, root) = (self.before, self.call.workspace.root());
        let Ok(scratch) = self.before.scratch() else { return };
        let recording = Recording { scratch: &scratch, root, files, results: &all.results };
        let traced = command.runner.unwrap_or(BEHIND_ANY_COMMAND).read_traces(&recording);
        all.warnings.extend(traced.untraced.map(|why| {
            Warning::new(
                "untraced",
                format!("some tests could not be traced, as {why}; they will be selected by their imports, which runs them more often"),
            )
        }));
        if let Some(other) = traced.other_checkout {
            all.gap = Some(format!("the tests loaded code from another checkout, {other}"));
        }
        let Some(mut traces) = traced.traces else { return };
        traces.process.iter_mut().for_each(|it| it.command = command.direct);
        let used = std::slice::from_ref(&traces);
        all.inputs.append(&mut self.call.used_inputs(used, &[], run.content_time()));
        all.traces.push(traces);
        all.traced_lines.merge(traced.coverage);
        let may_have_noticed = |result: &TestResult| {
            let message = result.failure.as_ref().map(|it| it.message.to_lowercase());
            // With counters, a crate may fail to link.
            (result.id.is_file() && result.id.as_str().ends_with(".rs"))
                || message.is_some_and(|it| SIGNS_OF_TRACING.iter().any(|sign| it.contains(sign)))
        };
        all.is_tracer_visible = all.results.iter().any(may_have_noticed);
    }

    /// A runner that knockon has not started itself may be one that a test started on its own data.
    fn listed(&self, report: &ListedReport, is_started_here: bool, all: &mut Reported) {
        let Ok(cwd) = self.call.workspace.root.confine(&report.folder.to_string_lossy()) else {
            return;
        };
        let (known, tree) = (all.results.len(), self.before.files.tree());
        match report.path.is_file() {
            true => Reader { cwd, ..*self }.results(&report.path, Some(report.runner), all),
            false => all.gap = Some(NO_REPORT.to_owned()),
        }
        let is_in_a_suite = |result: &TestResult| {
            let (file, mut suites) = (tree.id(result.id.file()), self.before.suites.suites.iter());
            file.is_some_and(|file| suites.any(|it| it.tests.binary_search(&file).is_ok()))
        };
        if !is_started_here && !all.results[known..].iter().any(is_in_a_suite) {
            all.results.truncate(known);
        }
    }

    /// Without a `runner`, the report is JUnit XML.
    fn results(&self, path: &Path, runner: Option<&dyn TestRunner>, all: &mut Reported) {
        let read = self.open(path).and_then(|report| {
            let Before { files, suites, .. } = self.before;
            let (matcher, hints) = (self.call.matcher(files.tree()), report.hints(suites));
            let project = Project { files, matcher: &matcher, hints: &hints };
            match runner.unwrap_or(BEHIND_ANY_COMMAND).read(&mut report.open()?, &project) {
                // Build tools write such a report for each module that has no tests.
                Err(ReportFault::NoTests) => Ok(Vec::new()),
                read => read
                    .map_err(|fault| Error::from(ReportError { name: report.name.clone(), fault })),
            }
        });
        all.has_report = true;
        match read {
            Ok(results) => all.results.extend(results),
            Err(error) => all.gap = Some(error.message),
        }
    }

    /// Adds reports of one format. Tools write the same coverage in several, which disagree about
    /// which lines count, so a file that an earlier format measured is left as it is.
    fn coverage<'p>(&self, paths: impl Iterator<Item = &'p Path>, all: &mut Reported) {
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
