//! Test reports, recorded as one run.

use std::collections::hash_map::Entry;
use std::io::{self, Read};

use jiff::Timestamp;
use knockon_model::{Counts, Files, Outcome, Run, TestResult};
use knockon_repo::Git;
use knockon_store::NewRun;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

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
    for report in &reports {
        let project = knockon_failures::Project {
            files: &checkout,
            matcher: &matcher,
            hints: &report.hints(&suites),
        };
        let reader = Digesting { inner: report.open()?, digest: &mut digest };
        results.extend(knockon_failures::read_junit(&report.name, reader, &project)?.results);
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
    let run = Run {
        id: uuid::Uuid::new_v4().to_string(),
        time,
        started: time.checked_sub(slowest).ok().filter(|it| *it > Timestamp::UNIX_EPOCH),
        commit: Git::open(&call.workspace.root).and_then(|git| git.head().ok().flatten()),
        label: input.label.unwrap_or_default(),
        complete: true,
        assumed: true,
        registered: false,
        shard: None,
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
        traces: None,
    };
    let mut store = call.workspace.history_for_writing()?;
    let recorded = store.record(new)?;
    super::removed::close(&mut store, &checkout, new)?;
    Ok(Imported {
        already_imported: recorded.id != run.id,
        run: recorded.id,
        counts: recorded.counts,
    })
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
