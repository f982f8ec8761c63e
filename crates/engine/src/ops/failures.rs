//! Test reports, and the failures in them.

use std::collections::hash_map::Entry;
use std::io;

use jiff::Timestamp;
use knockon_model::{
    Counts, FailureRecord, FailureStatus, Files, Outcome, RepoPath, Run, TestId, TestResult,
};
use knockon_repo::Git;
use knockon_store::NewRun;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::ops::coverage::Known;
use crate::registry::{Effect, Operation, Toolset};
use crate::{Answer, Call, Error, Result};

/// A list shows this much of a message.
const MESSAGE_LETTERS: usize = 500;

pub(crate) fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            "import_test_report",
            "Record JUnit XML reports as one test run. Failures open, and resolve when their test passes. Call it after running tests, then check_change.",
            import,
        )
        .tool(Toolset::Failures)
        .effect(Effect::Records),
        Operation::new("list_failures", "Recorded test failures, open ones first, each with the place where it was raised.", list)
            .tool(Toolset::Failures),
    ]
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportInput {
    /// JUnit XML files inside the project
    pub paths: Vec<String>,
    /// The environment, such as py3.12. Only a pass under the same label resolves a failure
    pub label: Option<String>,
    /// Coverage reports of the same run
    #[serde(default)]
    pub coverage: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Imported {
    pub run: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// These reports were imported before, so nothing was added.
    pub already_imported: bool,
}

impl Answer for Imported {}

pub fn import(call: Call<'_>, input: ImportInput) -> Result<Imported> {
    let reports = input.paths.iter().map(|path| call.report(path)).collect::<Result<Vec<_>>>()?;
    let (Some(oldest), Some(time)) = (
        reports.iter().map(|it| it.written_stamp()).min(),
        reports.iter().map(|it| it.written).max(),
    ) else {
        return Err(Error::new(
            "INVALID_ARGUMENTS",
            "no report was named",
            "name at least one JUnit XML file",
        ));
    };
    let checkout = call.checkout()?;
    let suites = knockon_runner::find_suites(&checkout);
    let matcher = call.matcher(checkout.tree());
    call.progress.begin("Reading test reports", reports.len() as u64);
    let (mut results, mut digest) = (Vec::new(), Xxh3Default::new());
    for report in &reports {
        let project = knockon_failures::Project {
            files: &checkout,
            matcher: &matcher,
            hints: &report.hints(&suites),
        };
        results
            .extend(knockon_failures::read_junit(&report.name, report.open()?, &project)?.results);
        io::copy(&mut report.open()?, &mut digest).map_err(|error| report.unreadable(&error))?;
        call.progress.advance(1);
    }
    let results = if reports.len() > 1 { worst_of_each(results) } else { results };
    let mut inside: Vec<_> = reports.into_iter().filter_map(|report| report.inside).collect();
    let mut coverage = None;
    if !input.coverage.is_empty() {
        let known = Known::find(call, &input.coverage, &checkout, &suites)?;
        inside.extend(known.report_paths.iter().cloned());
        let written = known.time().min(Timestamp::now());
        let new = coverage.insert(known.for_history(&checkout, written));
        digest.update(serde_json::to_string(&new.seen.coverage).unwrap_or_default().as_bytes());
    }

    let run = Run {
        id: uuid::Uuid::new_v4().to_string(),
        // A report from a machine whose clock is ahead must not outrank the runs that follow it.
        time: time.min(Timestamp::now()),
        commit: Git::open(&call.workspace.root).and_then(|git| git.head().ok().flatten()),
        label: input.label.unwrap_or_default(),
        complete: true,
        assumed: true,
        reports: inside,
        counts: Counts::of(&results),
    };
    let (manifest, digest) =
        (call.manifest(&checkout, Some(oldest)), format!("{:032x}", digest.digest128()));
    call.progress.begin("Recording the run", 0);
    let new = NewRun {
        run: &run,
        manifest: &manifest,
        results: &results,
        digest: Some(&digest),
        coverage: coverage.as_ref(),
    };
    let recorded = call.workspace.history_for_writing()?.record(new)?;
    Ok(Imported {
        already_imported: recorded.id != run.id,
        run: recorded.id,
        counts: recorded.counts,
    })
}

/// Where several reports hold one test, a failure outweighs a pass, and a pass a skip.
fn worst_of_each(results: Vec<TestResult>) -> Vec<TestResult> {
    let weight = |result: &TestResult| {
        (result.outcome == Outcome::Failed, result.outcome == Outcome::Passed)
    };
    let (mut kept, mut places) = (Vec::<TestResult>::new(), FxHashMap::default());
    for result in results {
        match places.entry(result.id.clone()) {
            Entry::Vacant(place) => {
                place.insert(kept.len());
                kept.push(result);
            }
            Entry::Occupied(place) if weight(&result) > weight(&kept[*place.get()]) => {
                kept[*place.get()] = result
            }
            Entry::Occupied(_) => {}
        }
    }
    kept
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListInput {
    /// Only failures with this status
    pub status: Option<FailureStatus>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailureList {
    pub total: usize,
    pub failures: Vec<FailureSummary>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FailureSummary {
    pub id: String,
    pub status: FailureStatus,
    pub test_name: TestId,
    /// The deepest frame inside the project; else the test's file.
    pub file_path: Option<RepoPath>,
    pub line_number: Option<u32>,
    pub error_type: String,
    pub error_message: String,
    /// Shared by failures with one cause.
    pub group_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub count: u32,
    pub last_seen: Timestamp,
}

impl Answer for FailureList {
    const LISTS: &'static [&'static str] = &["failures"];
}

pub fn list(call: Call<'_>, input: ListInput) -> Result<FailureList> {
    let all = [FailureStatus::New, FailureStatus::InProgress, FailureStatus::Resolved];
    let statuses = input.status.as_ref().map_or(&all[..], std::slice::from_ref);
    let records = call
        .workspace
        .history()?
        .map(|store| store.failures(statuses))
        .transpose()?
        .unwrap_or_default();
    Ok(FailureList {
        total: records.len(),
        failures: records.iter().map(FailureSummary::from).collect(),
    })
}

impl From<&FailureRecord> for FailureSummary {
    fn from(record: &FailureRecord) -> Self {
        let (failure, place) = (&record.failure, record.failure.location());
        let error_message = match failure.message.char_indices().nth(MESSAGE_LETTERS) {
            Some((end, _)) => format!("{}…", &failure.message[..end]),
            None => failure.message.clone(),
        };
        Self {
            id: record.id.clone(),
            status: record.status,
            test_name: record.test.clone(),
            file_path: place.map(|(path, _)| path).or(record.test_file.as_ref()).cloned(),
            line_number: place.map(|(_, frame)| frame.line),
            error_type: failure.error_type.clone(),
            error_message,
            group_id: knockon_failures::group_id(&record.test, failure),
            label: record.label.clone(),
            count: record.count,
            last_seen: record.last_seen,
        }
    }
}
