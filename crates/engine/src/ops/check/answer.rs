//! The shape of `check`'s answer.

use std::collections::BTreeSet;

use jiff::Timestamp;
use knockon_insight::{Affected, Basis, PatchCoverage, Suspect, TestState, Verdict};
use knockon_model::{RepoPath, Run, RunNumber, Warning, WholeRun};
use schemars::JsonSchema;
use serde::Serialize;

use super::change::{BaseUsed, ChangedFile};
use super::functions::ChangedFunction;
use crate::Answer;
use crate::ops::artifacts::Artifact;
use crate::ops::coverage::ReportUsed;
use crate::ops::failures::FailureSummary;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub verdict: Verdict,
    pub failures: Vec<OpenFailure>,
    /// The command to run next. Null when there is nothing left to run.
    pub next: Option<String>,
    pub functions: Vec<ChangedFunction>,
    pub root: String,
    /// Null when paths were named.
    pub base: Option<BaseUsed>,
    pub changed: Vec<ChangedFile>,
    pub affected: Vec<Affected>,
    pub tests: Tests,
    /// Null when none is known.
    pub coverage: Option<ChangeCoverage>,
    /// Present when one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    pub suspects: Vec<Suspect>,
    pub evidence: Vec<Evidence>,
    /// Present when the change outdates any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outdated_artifacts: Vec<Artifact>,
    pub warnings: Vec<Warning>,
}

impl Answer for Check {
    const LISTS: &'static [&'static str] = &[
        "changed",
        "affected",
        "tests.selected",
        "coverage.files",
        "coverage.unmeasured",
        "failures",
        "suspects",
        "evidence",
        "outdated_artifacts",
        "warnings",
        "functions",
    ];
    const SHORTEN: Option<fn(&mut serde_json::Value)> = Some(super::brief::shorten);
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tests {
    pub suites: Vec<SuiteSelection>,
    pub selected: Vec<SelectedTest>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SuiteSelection {
    pub name: String,
    /// Such as `pytest` or `vitest`.
    pub runner: &'static str,
    pub cwd: RepoPath,
    pub basis: Basis,
    /// Why the whole suite must run, when it must.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub selected: usize,
    pub total: usize,
    /// Runs the selection from `cwd`. Null when nothing is selected.
    pub command: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SelectedTest {
    /// A test's id, or a file's path for all its tests.
    pub id: String,
    pub suite: String,
    pub state: TestState,
    pub reason: String,
    /// It is no test, but a step of the suite such as a type check.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_step: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeCoverage {
    #[serde(flatten)]
    pub lines: PatchCoverage,
    pub reports: Vec<ReportUsed>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Gate {
    pub fail_under: f64,
    pub passed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenFailure {
    #[serde(flatten)]
    pub summary: FailureSummary,
    /// Present if edits have moved `line_number` since it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_today: Option<u32>,
    /// Files that it depends on have changed since it failed.
    pub stale: bool,
    /// Null unless one line stands out, or is proven.
    pub suspect: Option<Suspect>,
    /// The likeliest lines, where none stands out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Suspect>,
    /// The command that proves the cause. Present until that is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bisect: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Evidence {
    pub run: String,
    pub commit: Option<String>,
    pub time: Timestamp,
    pub complete: bool,
    /// The content that it ran on was taken from the files at import.
    pub assumed: bool,
}

impl Evidence {
    /// Of the runs with these numbers, newest first. The shards of one split are one entry.
    pub(super) fn of(evidence: &knockon_model::Evidence, runs: &BTreeSet<RunNumber>) -> Vec<Self> {
        let used: BTreeSet<_> = runs.iter().map(|run| evidence.run(*run).whole_id()).collect();
        let whole = WholeRun::all(evidence.all_runs()).into_iter().map(|whole| whole.run);
        let entry = |Run { id, commit, time, complete, assumed, .. }| Self {
            run: id,
            commit,
            time,
            complete,
            assumed,
        };
        whole.filter(|run| used.contains(&run.id)).map(entry).collect()
    }
}
