//! Questions about coverage.

mod browse;
mod counted;
mod known;
mod line_tests;
mod loaded;
mod lookup;
mod parsed;
mod places;
mod recorded;
mod snapshots;
mod source;
mod trend;

use std::collections::BTreeMap;

use jiff::Timestamp;
use knockon_model::{Coverage, FileCoverage, Files, LineSet, Percent, RepoPath, Suites};
use knockon_repo::Checkout;
use knockon_runner::runner_of;
pub(crate) use known::Known;
pub(crate) use parsed::ParsedReports;
pub(crate) use places::usual_report_paths;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use snapshots::*;

use crate::operation::{Effect, Operation, Toolset};
use crate::ops::run::advice::how_to_run;
use crate::{Answer, Call, Door, Error, Result};

/// How many ranges of one file's lines an agent gets.
const AGENT_RANGES: usize = 150;

pub(crate) fn operations() -> Vec<Operation> {
    let tools = [
        Operation::new(
            "get_overall_coverage",
            "The project's line coverage in percent. Use it instead of reading a report.",
            overall,
        ),
        Operation::new(
            "get_file_coverage",
            "The coverage and uncovered lines of the named files.",
            lookup::lookup,
        ),
        Operation::new(
            "start_coverage_snapshot",
            "Save today's coverage, to compare with after editing and running the tests again.",
            start_snapshot,
        )
        .effect(Effect::Adds),
        Operation::new(
            "end_coverage_snapshot",
            "How coverage changed since a snapshot, with the lines that lost or gained it. May be repeated.",
            end_snapshot,
        ),
    ];
    let others = [
        Operation::new("list_file_coverage", "Each file's line coverage, worst first.", files),
        Operation::new(
            "list_untested_files",
            "Files by their uncovered lines, most first.",
            untested,
        ),
        Operation::new("browse_coverage", "The coverage of a folder's entries.", browse::browse),
        Operation::new("get_source", "A file's text and line coverage.", source::source),
        Operation::new("get_line_tests", "The tests that ran a line.", line_tests::line_tests),
        Operation::new("get_coverage_trend", "The coverage of each recent run.", trend::trend),
        Operation::new("list_coverage_snapshots", "The snapshots, newest first.", list_snapshots),
    ];
    tools.into_iter().map(|tool| tool.tool(Toolset::Coverage)).chain(others).collect()
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReportInput {
    /// A coverage report in any format. Default: the newest found
    pub lcov_path: Option<String>,
    /// The command line may name several.
    #[serde(skip)]
    pub reports: Vec<String>,
}

impl ReportInput {
    fn named(self) -> Vec<String> {
        self.lcov_path.filter(|path| !path.is_empty()).into_iter().chain(self.reports).collect()
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FilesInput {
    /// Files or folders; all if none.
    pub paths: Vec<String>,
    /// Coverage reports; the newest recorded or found if none.
    pub reports: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CoverageSummary {
    /// Null when there is no line that can run.
    pub overall: Option<Percent>,
    pub covered: usize,
    pub total: usize,
    /// How many of the files were edited since they were measured.
    pub stale_files: usize,
    pub reports: Vec<ReportUsed>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CoverageFiles {
    #[serde(flatten)]
    pub summary: CoverageSummary,
    pub files: Vec<CoveredFile>,
    /// Reported paths that match no file of the project, or more than one.
    pub unmatched: Vec<String>,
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

/// A source of coverage: a report or a recorded run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReportUsed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// When it was written.
    pub time: Timestamp,
}

impl Answer for CoverageSummary {}

impl Answer for CoverageFiles {
    const LISTS: &'static [&'static str] = &["files", "unmatched"];
}

fn overall(call: Call<'_>, input: ReportInput) -> Result<CoverageSummary> {
    summary(call, FilesInput { paths: Vec::new(), reports: input.named() })
}

pub fn summary(call: Call<'_>, input: FilesInput) -> Result<CoverageSummary> {
    Ok(narrowed(call, &input)?.0)
}

pub fn files(call: Call<'_>, input: FilesInput) -> Result<CoverageFiles> {
    let (summary, coverage, mut today) = narrowed(call, &input)?;
    let mut files: Vec<_> = coverage
        .files
        .into_iter()
        .map(|(path, file)| {
            let (covered, total, percent) = (file.covered.len(), file.total(), file.percent());
            let FileCoverage { covered: covered_lines, uncovered: uncovered_lines } =
                today.remove(&path).unwrap_or(file);
            CoveredFile { path, covered, total, percent, covered_lines, uncovered_lines }
        })
        .collect();
    files.sort_by_key(|file| (file.percent.is_none(), file.percent));
    Ok(CoverageFiles { summary, files, unmatched: coverage.unmatched.into_keys().collect() })
}

fn untested(call: Call<'_>, input: FilesInput) -> Result<CoverageFiles> {
    let mut answer = files(call, input)?;
    answer.files.retain(|file| file.covered < file.total);
    answer.files.sort_by_key(|file| std::cmp::Reverse(file.total - file.covered));
    Ok(answer)
}

/// The totals and the coverage of the paths asked for, and today's lines of edited files.
fn narrowed(
    call: Call<'_>,
    input: &FilesInput,
) -> Result<(CoverageSummary, Coverage, BTreeMap<RepoPath, FileCoverage>)> {
    let (checkout, known) = measure(call, &input.reports)?;
    let (reports, stale) = (known.sources.clone(), known.stale_files());
    let (mut coverage, today) = known.into_measured();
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
    let stale_files = stale.iter().filter(|path| coverage.files.contains_key(*path)).count();
    let overall = Percent::of(covered, total);
    Ok((CoverageSummary { overall, covered, total, stale_files, reports }, coverage, today))
}

fn measure(call: Call<'_>, named: &[String]) -> Result<(Checkout, Known)> {
    let checkout = call.checkout()?;
    let suites = knockon_runner::find_suites(&checkout);
    let known = Known::find(call, named, &checkout, &suites)?;
    if known.sources.is_empty() {
        return Err(Error::new(
            "NO_COVERAGE",
            "no coverage is recorded, and no report was found",
            how_to_measure(&suites, |_| true),
        ));
    }
    Ok((checkout, known))
}

/// Keeps one file's lines from filling an agent's answer, and says whether any were dropped.
fn clip(call: Call<'_>, lines: &mut LineSet) -> bool {
    let too_long = call.door == Door::Mcp && lines.ranges().len() > AGENT_RANGES;
    if too_long {
        *lines = LineSet::from_ranges(lines.ranges()[..AGENT_RANGES].iter().copied());
    }
    too_long
}

/// The next step for someone with no coverage. It prefers a suite that `wanted` accepts by index.
pub(crate) fn how_to_measure(suites: &Suites, wanted: impl Fn(usize) -> bool) -> String {
    let all = suites.suites.iter().enumerate();
    let measurable = all.filter(|(_, it)| !it.is_declared && runner_of(it).measures_lines());
    let Some((_, suite)) = measurable.min_by_key(|(index, _)| !wanted(*index)) else {
        return "have your tests write a coverage report, such as lcov.info".to_owned();
    };
    match runner_of(suite).coverage_command(suite) {
        None => format!("measure it with `{}`", how_to_run(suites, suite)),
        Some(command) => {
            format!(
                "measure it with `knockon run --suite {} -- {command}`",
                crate::quote(&suite.name)
            )
        }
    }
}
