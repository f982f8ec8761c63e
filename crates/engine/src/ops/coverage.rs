//! Questions about coverage reports.

use jiff::Timestamp;
use knockon_coverage::Report;
use knockon_model::{Coverage, Files, LineSet, Percent, RepoPath, Suites};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::registry::Operation;
use crate::reports::ReportFile;
use crate::{Answer, Call, Error, Result};

/// Where runners write coverage unless told otherwise, from the root or a suite's folder.
const USUAL_PLACES: &[&str] = &["lcov.info", "coverage.lcov", "coverage/lcov.info"];

pub(crate) fn operations() -> Vec<Operation> {
    vec![Operation::new("list_file_coverage", "Each file's line coverage, worst first.", files)]
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FilesInput {
    /// Files or folders; all if none.
    pub paths: Vec<String>,
    /// Coverage reports; those in the usual places if none.
    pub reports: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CoverageFiles {
    /// Null when there is no line that can run.
    pub overall: Option<Percent>,
    pub covered: usize,
    pub total: usize,
    pub files: Vec<CoveredFile>,
    /// Reported paths that match no file of the project, or more than one.
    pub unmatched: Vec<String>,
    pub reports: Vec<ReportUsed>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CoveredFile {
    pub path: RepoPath,
    pub covered: usize,
    pub total: usize,
    pub percent: Option<Percent>,
    pub covered_lines: LineSet,
    pub uncovered_lines: LineSet,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReportUsed {
    pub path: String,
    /// When it was written.
    pub time: Timestamp,
}

impl Answer for CoverageFiles {
    const LISTS: &'static [&'static str] = &["files", "unmatched"];
}

pub fn files(call: Call<'_>, input: FilesInput) -> Result<CoverageFiles> {
    let checkout = call.checkout()?;
    let suites = knockon_runner::find_suites(&checkout);
    let reports = find_reports(call, &input.reports, &suites)?;
    if reports.is_empty() {
        return Err(Error::new(
            "NO_COVERAGE",
            "coverage is not known: no report was named or found",
            how_to_measure(&suites, |_| true),
        ));
    }
    let mut coverage = Coverage::default();
    for report in &reports {
        coverage.merge(read_report(call, report, &checkout, &suites)?);
    }
    if !input.paths.is_empty() {
        let wanted =
            input.paths.iter().map(|typed| call.path(typed)).collect::<Result<Vec<_>>>()?;
        for path in &wanted {
            call.files_at(checkout.tree(), path)?;
        }
        coverage.files.retain(|path, _| wanted.iter().any(|folder| path.is_in(folder)));
        coverage.unmatched.clear();
    }
    let (covered, total) = coverage.totals();
    let mut files: Vec<_> = coverage
        .files
        .into_iter()
        .map(|(path, file)| CoveredFile {
            path,
            covered: file.covered.len(),
            total: file.total(),
            percent: file.percent(),
            covered_lines: file.covered,
            uncovered_lines: file.uncovered,
        })
        .collect();
    files.sort_by_key(|file| (file.percent.is_none(), file.percent));
    Ok(CoverageFiles {
        overall: Percent::of(covered, total),
        covered,
        total,
        files,
        unmatched: coverage.unmatched.into_keys().collect(),
        reports: reports.iter().map(ReportUsed::from).collect(),
    })
}

impl From<&ReportFile> for ReportUsed {
    fn from(report: &ReportFile) -> Self {
        Self { path: report.name.clone(), time: report.written }
    }
}

/// The reports that were named, else the newest in the usual places of each suite.
pub(crate) fn find_reports(
    call: Call<'_>,
    named: &[String],
    suites: &Suites,
) -> Result<Vec<ReportFile>> {
    if !named.is_empty() {
        return named.iter().map(|name| call.report(name)).collect();
    }
    let mut folders: Vec<_> =
        suites.suites.iter().map(|suite| suite.cwd.clone()).chain([RepoPath::root()]).collect();
    folders.sort();
    folders.dedup();
    let newest = |folder: &RepoPath| {
        let places = USUAL_PLACES.iter().filter_map(|place| folder.join(place));
        let found = places.map(|path| call.report_inside(&path));
        let found =
            found.filter(|it| it.as_ref().err().is_none_or(|it| it.code == "REPORT_TOO_LARGE"));
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().max_by_key(|report| report.written))
    };
    folders.iter().map(newest).filter_map(Result::transpose).collect()
}

pub(crate) fn read_report(
    call: Call<'_>,
    report: &ReportFile,
    files: &dyn Files,
    suites: &Suites,
) -> Result<Coverage> {
    call.progress.begin("Reading coverage", report.size);
    let read = Report::read(&report.name, report.open()?, call.progress)?;
    Ok(read.resolve(files, &call.matcher(files.tree()), &report.hints(suites)))
}

/// The next step for someone with no coverage, for the first suite that `wanted` accepts by index.
pub(crate) fn how_to_measure(suites: &Suites, wanted: impl Fn(usize) -> bool) -> String {
    let mut candidates = suites.suites.iter().enumerate().filter(|(index, _)| wanted(*index));
    match candidates.find_map(|(_, suite)| Some((suite, knockon_runner::coverage_command(suite)?)))
    {
        Some((suite, command)) if suite.cwd.is_root() => format!("measure it with `{command}`"),
        Some((suite, command)) => format!("measure it with `{command}` in {}", suite.cwd),
        None => "have the tests write lcov.info".to_owned(),
    }
}
