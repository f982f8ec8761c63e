//! Test reports, recorded as one run.

use std::collections::hash_map::Entry;
use std::io::{self, Read};

use jiff::Timestamp;
use knockon_model::{Counts, Files, Outcome, Run, TestResult};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::history::RunData;
use crate::ops::coverage::Known;
use crate::{Answer, Call, Error, Result};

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
    let mut stated_starts = Vec::new();
    for report in &reports {
        let project = knockon_failures::Project {
            files: &checkout,
            matcher: &matcher,
            hints: &report.hints(&suites),
        };
        let reader = Digesting { inner: report.open()?, digest: &mut digest };
        let report = knockon_failures::read_junit(&report.name, reader, &project)?;
        results.extend(report.results);
        stated_starts.extend(report.started);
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

    // A report from a machine whose clock is ahead must not outrank the runs that follow it.
    let time = time.min(Timestamp::now());
    // Tests may run side by side, so all that is sure is that the run lasted as long as its slowest.
    let slowest = results.iter().filter_map(|it| it.seconds).fold(0.0, f64::max);
    let slowest = std::time::Duration::try_from_secs_f64(slowest).unwrap_or_default();
    // A download gives an old report a new time, and only the report itself knows better.
    let started = stated_starts.into_iter().chain(time.checked_sub(slowest).ok()).min();
    let run = Run {
        started: started.filter(|it| *it > Timestamp::UNIX_EPOCH),
        assumed: true,
        reports: inside,
        ..call.workspace.new_run(time, &input.label.unwrap_or_default())
    };
    let (id, manifest) = (run.id.clone(), call.manifest(&checkout, Some(oldest)));
    let digest = Some(format!("{:032x}", digest.digest128()));
    let data = RunData { run, manifest, results, digest, coverage, ..RunData::default() };
    let recorded = call.record(&mut call.workspace.history_for_writing()?, &checkout, data)?.run;
    Ok(Imported { already_imported: recorded.id != id, run: recorded.id, counts: recorded.counts })
}

/// Hashes the very bytes that are parsed, even if a runner rewrites the report meanwhile.
struct Digesting<'a, R> {
    inner: R,
    digest: &'a mut Xxh3Default,
}

impl<R: Read> Read for Digesting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.digest.update(&buffer[..count]);
        Ok(count)
    }
}

/// Where several reports hold one test, a failure outweighs a pass, and a pass a skip.
pub(crate) fn worst_of_each(results: Vec<TestResult>) -> Vec<TestResult> {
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
