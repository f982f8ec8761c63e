//! The four answers about a change.

mod answer;
mod brief;
pub(crate) mod change;
mod committed;
pub(crate) mod context;
mod diff;
mod explain;
mod functions;
mod gate;
mod measured;
pub(crate) mod moved;
mod outdated;
mod overview;
mod warnings;

pub use answer::*;
pub use change::{BaseUsed, ChangedFile};
use context::{LoadedChange, WorkingTree};
pub use explain::{ExplainedTests, explain_selection, explain_tests};
pub use functions::ChangedFunction;
pub use knockon_insight::{
    Affected, Basis, ExplainedTest, FilePatch, PatchCoverage, SelectingEdits, Suspect, TestState,
    Verdict,
};
use knockon_insight::{Blame, ChangedSource, Project, Selection};
use knockon_model::{Coverage, FailureRecord, FailureStatus, Suite};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::operation::{Operation, Toolset};
use crate::ops::bisect::how_to_bisect;
use crate::ops::coverage::Known;
use crate::ops::failures::FailureSummary;
use crate::ops::run::advice::{how_to_run_affected, how_to_run_pending};
use crate::{Call, Error, Result};

pub(crate) fn operations() -> Vec<Operation> {
    let description = "The verdict on your change, its failing tests with the likeliest line, the next command to run, \
        the changed functions with their number of tests, and the changed lines that no test ran. Call it after editing \
        and before saying that work is done. unknown means that selected tests have not run on the current code.";
    let diff = "The removed and added lines of changed files, with three lines around them.";
    let overview = "check_change with at most 200 affected files and 200 unresolved imports of unchanged files.";
    vec![
        Operation::new("check_change", description, check).tool(Toolset::Change),
        Operation::new("get_change_overview", overview, overview::get_change_overview),
        Operation::new("get_change_diff", diff, diff::get_change_diff),
    ]
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckInput {
    /// Files or folders to treat as changed, instead of asking git
    pub paths: Vec<String>,
    /// The git revision to compare with. Default: the merge base with the default branch
    pub base: Option<String>,
    /// Coverage reports. Default: the newest recorded or found
    pub coverage: Vec<String>,
    /// Fail the verdict if a smaller percentage of the changed lines is covered
    pub fail_under: Option<f64>,
}

pub fn check(call: Call<'_>, input: CheckInput) -> Result<Check> {
    if input.fail_under.is_some_and(|least| !(0.0..=100.0).contains(&least)) {
        return Err(Error::new(
            "INVALID_ARGUMENTS",
            "the least coverage must be a percentage",
            "give a number from 0 to 100",
        ));
    }
    let tree = WorkingTree::read(call, &input.paths, input.base.as_deref())?;
    let present = tree.snapshot.clone();
    let measured = Known::find(call, &input.coverage, &*present.files, &present.suites)?;
    let is_measured = !measured.sources.is_empty();
    let change = tree.with_history(call, measured.report_paths.clone())?;
    let LoadedChange { changes, changed, .. } = &change;
    let project = change.snapshot.project();
    let selection = change.select(call, None);
    let mut tests = tests(project, &selection);

    let needs_lines = is_measured || input.fail_under.is_some();
    let sources: Vec<_> = changes
        .par_iter()
        .take(if needs_lines { changes.len() } else { functions::MOST_FILES })
        .filter_map(|it| ChangedSource::read(project, it))
        .collect();
    let functions = functions::changed(&change, &sources);
    let sources = if needs_lines { sources } else { Vec::new() };
    let known = measured.by_file();
    let mut lines = gate::changed_lines(project, changes, &sources, &known);
    let gate = input.fail_under.map(|least| gate::judge(&mut lines, least));
    let (failures, suspects) = failures(call, &change, &selection, &measured.fresh)?;

    let failing = failures.iter().any(|failure| !failure.stale)
        || gate.as_ref().is_some_and(|gate| !gate.passed);
    let verdict = selection.verdict(failing);
    let mut warnings = gate::older_than_checkout(project, &lines, &known, &measured.reports);
    warnings.extend(gate::unlisted(&lines));
    warnings.extend(call.workspace.left_run_warnings());
    // `run --affected` asks git, so it would not run what named paths select.
    let is_from_git = change.base.is_some();
    let base = input.base.as_deref().filter(|base| !base.is_empty());
    let rerun = if is_from_git { how_to_run_pending(base) } else { "knockon run".to_owned() };
    warnings.extend(warnings::about_records(&change, (&selection, &tests), is_measured, &rerun));
    if is_from_git {
        suggest_runs(&mut tests, base);
    }
    let outdated_artifacts = outdated::artifacts(call, &*present.files, &change, &mut warnings);
    warnings.extend(warnings::missing_results(project, &tests, is_from_git));
    warnings.extend(
        measured
            .warnings
            .into_iter()
            .chain(selection.notes)
            .chain(warnings::doubts(project, changes)),
    );

    Ok(Check {
        root: call.workspace.root().to_string_lossy().into_owned(),
        verdict,
        next: next_command(&failures, &tests, base, is_from_git),
        functions,
        base: change.base.clone(),
        changed: changes.iter().map(ChangedFile::from).collect(),
        affected: knockon_insight::affected(project, changed),
        tests,
        coverage: is_measured.then_some(ChangeCoverage { lines, reports: measured.sources }),
        gate,
        failures,
        suspects,
        evidence: Evidence::of(&change.evidence, &selection.runs),
        outdated_artifacts,
        warnings,
    })
}

fn tests(project: Project<'_>, selection: &Selection) -> Tests {
    let tree = project.tree();
    let mut tests = Tests { suites: Vec::new(), selected: Vec::new() };
    for (suite, selected) in project.suites.suites.iter().zip(&selection.suites) {
        let files: Vec<_> = selected.files.iter().map(|it| it.file).collect();
        let must_run_all = why_all_run(suite).filter(|_| selected.selected < selected.total);
        let must_run_all = must_run_all.filter(|_| !files.is_empty());
        let (basis, number, total) = match must_run_all {
            Some(_) => (Basis::All, suite.tests.len(), suite.tests.len()),
            None => (selected.basis, selected.selected, selected.total),
        };
        let some = (basis != Basis::All).then_some(files.as_slice());
        tests.suites.push(SuiteSelection {
            name: suite.name.clone(),
            runner: suite.runner.name,
            cwd: suite.cwd.clone(),
            basis,
            reason: selected
                .reason
                .as_ref()
                .map(ToString::to_string)
                .or(must_run_all.map(Into::into)),
            selected: number,
            total,
            command: (!files.is_empty() || !selected.steps.is_empty())
                .then(|| knockon_runner::command(suite, tree, some)),
        });
        tests.selected.extend(selected.entries().map(|(file, test, state, reason)| SelectedTest {
            id: test.map_or(tree.path(file).as_str(), |test| test.as_str()).to_owned(),
            suite: suite.name.clone(),
            state,
            reason: reason.to_string(),
            is_step: false,
        }));
        tests.selected.extend(selected.steps.iter().map(|step| SelectedTest {
            id: step.id.to_string(),
            suite: suite.name.clone(),
            state: step.state,
            reason: step.reason.as_ref().map(ToString::to_string).unwrap_or_default(),
            is_step: true,
        }));
    }
    // What needs attention comes first, where a cut list keeps it.
    tests
        .selected
        .sort_by_key(|test| (test.state != TestState::Failed, test.state == TestState::Passed));
    tests
}

/// Why a suite runs all its tests, however few are selected.
fn why_all_run(suite: &Suite) -> Option<&'static str> {
    if knockon_runner::prunes_snapshots(suite) {
        return Some("its settings would delete the snapshots of tests that do not run");
    }
    let takes_selection = knockon_runner::runner_of(suite).takes_selection();
    (!takes_selection).then_some("knockon cannot tell its command which tests to run")
}

/// A failure with a suspect is for the user to fix, after which its test is pending.
fn next_command(
    failures: &[OpenFailure],
    tests: &Tests,
    base: Option<&str>,
    is_from_git: bool,
) -> Option<String> {
    if failures.iter().any(|it| !it.stale && it.suspect.is_none()) {
        return Some("knockon bisect".to_owned());
    }
    let is_due = |test: &&SelectedTest| matches!(test.state, TestState::NotRun | TestState::Failed);
    let due = tests.selected.iter().find(is_due);
    if !is_from_git {
        return tests
            .suites
            .iter()
            .find(|it| due.is_some_and(|test| test.suite == it.name))?
            .command
            .clone();
    }
    (due.is_some() || failures.iter().any(|it| !it.stale)).then(|| how_to_run_pending(base))
}

/// Whoever follows these commands leaves evidence.
fn suggest_runs(tests: &mut Tests, base: Option<&str>) {
    for suite in tests.suites.iter_mut().filter(|suite| suite.command.is_some()) {
        suite.command = Some(how_to_run_affected(&suite.name, base));
    }
}

/// The failures of tests that still exist, with those that hold for today's content first. One
/// that was resolved on other content is among them once its own is back.
fn failures(
    call: Call<'_>,
    change: &LoadedChange,
    selection: &Selection,
    coverage: &Coverage,
) -> Result<(Vec<OpenFailure>, Vec<Suspect>)> {
    let mut found = Vec::new();
    for ((test, label), &holds) in &selection.failures {
        let record =
            change.store.as_ref().map_or(Ok(None), |store| store.failure_of(test, label))?;
        found.extend(record.map(|record| (record, holds)).filter(
            |(FailureRecord { status, trail, .. }, _)| {
                *status != FailureStatus::Resolved
                    || (holds && (trail.verified_at.is_some() || trail.removed))
            },
        ));
    }
    found.sort_by(|(a, a_holds), (b, b_holds)| {
        (b_holds, b.last_seen, &a.test, &a.label).cmp(&(a_holds, a.last_seen, &b.test, &b.label))
    });
    let records: Vec<_> = found.iter().map(|(record, _)| record).collect();
    let project = change.snapshot.project();
    let suspects =
        super::failures::changes::rank(call, project, &records, &change.changes, coverage)?;
    let mut moved = moved::MovedLines::new(call, change);
    let failures = found.iter().zip(suspects.by_failure).map(|((record, holds), blame)| {
        let Blame { suspect, candidates } = blame;
        let bisect = (!suspect.as_ref().is_some_and(|it| it.proven)).then(|| how_to_bisect(record));
        let summary = FailureSummary::from(record);
        let place = summary.file_path.as_ref().zip(summary.line_number);
        let line_today = place.and_then(|(path, line)| moved.today(record, path, line));
        OpenFailure { summary, line_today, stale: !holds, suspect, candidates, bisect }
    });
    Ok((failures.collect(), suspects.ranked))
}
