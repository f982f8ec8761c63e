//! What the history has to say about the files as they are.

use std::collections::BTreeSet;

use knockon_model::{
    FailureRecord, FailureStatus, Files, LatestResult, Manifest, Outcome, RepoPath, Run,
};
use knockon_store::Store;

use crate::ops::failures::known_tests::KnownTests;
use crate::{Call, Result};

/// A result holds by the content that its run saw, so one with this number never does.
const NO_RUN: i64 = -1;

#[derive(Debug, Default)]
pub(crate) struct History {
    pub results: Vec<LatestResult>,
    pub open: Vec<FailureRecord>,
    /// Open failures that were registered under a name that fits no test. They are not in `open`.
    pub unknown_tests: Vec<FailureRecord>,
    /// The runs that `results` come from, newest first.
    pub runs: Vec<PastRun>,
    /// Files that were read as reports, and so are no part of any change.
    pub reports: BTreeSet<RepoPath>,
    /// A later run that crashed keeps some passes from counting.
    pub has_crashed: bool,
}

#[derive(Debug)]
pub(crate) struct PastRun {
    pub number: i64,
    pub run: Run,
    /// The files that differ from what it saw.
    pub since: Vec<RepoPath>,
}

impl History {
    /// `reports` are the ones that this call reads.
    pub fn load(
        call: Call<'_>,
        files: &dyn Files,
        mut reports: BTreeSet<RepoPath>,
    ) -> Result<Self> {
        let Some(store) = call.workspace.history()? else {
            return Ok(Self { reports, ..Self::default() });
        };
        reports.extend(store.report_paths()?);
        let mut results = store.latest_results()?;
        let mut unknown_tests = take_unknown_tests(&store, files, &mut results)?;
        let numbers: BTreeSet<_> = results.iter().map(|result| result.run).collect();
        let mut runs = Vec::new();
        let mut doubted = BTreeSet::new();
        if let Some(oldest) = numbers.first() {
            let now = call.manifest(files, None);
            let is_same = |a: &Manifest, b: &Manifest| {
                a.differences(b).iter().all(|path| reports.contains(path))
            };
            let mut crashes = Vec::new();
            for number in store.crashed_runs()?.into_iter().take_while(|it| it > oldest) {
                let (_, seen) = store.run_with_manifest(number)?;
                crashes.push((number, is_same(&seen, &now), seen));
            }
            for &number in numbers.iter().rev() {
                let (run, then) = store.run_with_manifest(number)?;
                // A crash on other content, since put back, says nothing against this run.
                if crashes.iter().any(|(crash, is_current, seen)| {
                    *crash > number && (*is_current || is_same(seen, &then))
                }) {
                    doubted.insert(number);
                }
                let mut since = then.differences(&now);
                since.retain(|path| !reports.contains(path));
                runs.push(PastRun { number, run, since });
            }
        }
        let cut_short = runs.iter().filter(|past| !past.run.complete);
        let cut_short: BTreeSet<_> =
            cut_short.map(|past| past.number).chain(doubted.iter().copied()).collect();
        for result in &mut results {
            // What did not run or report may be in the same file, or be an error outside any test.
            if result.outcome != Outcome::Failed && cut_short.contains(&result.run) {
                result.run = NO_RUN;
            }
        }
        let mut open = store.failures(&[FailureStatus::New, FailureStatus::InProgress])?;
        open.retain(|record| !unknown_tests.iter().any(|unknown| unknown.id == record.id));
        unknown_tests.retain(|record| record.status != FailureStatus::Resolved);
        Ok(Self { results, open, unknown_tests, runs, reports, has_crashed: !doubted.is_empty() })
    }
}

/// Removes the results of registered names that fit no test, since no run could overturn them.
fn take_unknown_tests(
    store: &Store,
    files: &dyn Files,
    results: &mut Vec<LatestResult>,
) -> Result<Vec<FailureRecord>> {
    let (registered, mut unknown) = (store.registered_runs()?, Vec::new());
    let mut known = None;
    for result in results.iter().filter(|result| registered.contains(&result.run)) {
        let known = known.get_or_insert_with(|| KnownTests::new(files, results, &registered));
        unknown.extend(store.failure_of(&result.test, &result.label)?.filter(|it| !known.fits(it)));
    }
    let runs: BTreeSet<_> = unknown.iter().map(|record| record.trail.failed_in).collect();
    results.retain(|result| !runs.contains(&result.run));
    Ok(unknown)
}
