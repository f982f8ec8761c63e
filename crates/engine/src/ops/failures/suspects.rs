//! Gathers what the ranking of suspects needs: the changes since each pass, and the traces.

use std::collections::BTreeMap;

use knockon_insight::{
    CarriedRun, Case, ChangedSource, Inquiry, Project, Sighting, Suspects, Witness,
};
use knockon_model::{
    Change, ContentId, Coverage, FailureRecord, Files, LineMap, Manifest, Outcome, RepoPath,
    TestId, TracedRun,
};
use knockon_store::Store;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{line_map, since_run};
use crate::{Call, Result};

/// Each costs a comparison with git. Failures whose passes are in further runs go by the base.
const MOST_PASSES: usize = 8;

/// `by_base` stands in for the changes since a pass, where none is recorded.
pub(crate) fn rank(
    call: Call<'_>,
    project: Project<'_>,
    records: &[&FailureRecord],
    by_base: &[Change],
    coverage: &Coverage,
) -> Result<Suspects> {
    let Some(store) = call.workspace.history()?.filter(|_| !records.is_empty()) else {
        return Ok(Suspects::default());
    };
    let weighed = &records[..records.len().min(Inquiry::MOST_CASES)];
    let now = call.manifest(project.files, None);
    let (mut diffs, mut list_of) = (vec![by_base.to_vec()], BTreeMap::new());
    for number in weighed.iter().filter_map(|record| record.trail.passed_in) {
        if !list_of.contains_key(&number) && list_of.len() < MOST_PASSES {
            list_of.insert(number, diffs.len());
            diffs.push(since_run(call, &store, project.files, number, &now)?.1);
        }
    }

    let traced = call.traces(project.files)?;
    let passes = traced.last_passes(weighed.iter().map(|it| (&it.test, it.label.as_str())))?;
    let mut maps =
        Maps { store: &store, files: project.files, now: &now, known: FxHashMap::default() };
    let (carried, carried_passes) = (maps.carry(&traced.runs), maps.carry(&passes));
    let newest = sightings(&traced.runs, &carried, |run, test| run.current.contains(test));
    let last_passed = sightings(&passes, &carried_passes, |run, test| run.current.contains(test));
    // The runs from before the failures also show what the tests that still pass did then.
    let earlier = sightings(&passes, &carried_passes, |_, _| true);

    let cases = weighed.iter().map(|&record| {
        let FailureRecord { test, label, trail, .. } = record;
        let key = (test, label.as_str());
        let now = newest.get(&key).filter(|(run, _)| *run == trail.failed_in);
        let before = last_passed.get(&key).map(|(_, sighting)| *sighting);
        let changes = trail.passed_in.and_then(|run| list_of.get(&run).copied()).unwrap_or(0);
        Case { record, changes, witness: now.map(|&(_, now)| Witness { now, before }) }
    });
    let cases: Vec<_> = cases.collect();
    let mut passing = Vec::new();
    for run in &traced.runs {
        for result in run.results.iter().filter(|it| it.outcome == Outcome::Passed) {
            let key = (&result.id, run.run.label.as_str());
            if let Some(&(_, now)) = newest.get(&key).filter(|(number, _)| *number == run.number) {
                passing.push(Witness { now, before: earlier.get(&key).map(|(_, it)| *it) });
            }
        }
    }

    let seen: FxHashSet<_> = traced.runs.iter().flat_map(|run| &run.traces.files).collect();
    if cases.iter().all(|case| case.changes != 0) {
        diffs[0].clear();
    }
    let changes: Vec<Vec<_>> = diffs.iter().map(|diff| sources(project, diff, &seen)).collect();
    let inquiry = Inquiry { changes: &changes, cases: &cases, passing: &passing, coverage };
    let mut suspects = knockon_insight::suspects(project, inquiry);
    suspects.by_failure.resize(records.len(), None);
    Ok(suspects)
}

/// The changed code, and those other files that some test has `seen`.
fn sources<'a>(
    project: Project<'_>,
    diff: &'a [Change],
    seen: &FxHashSet<&RepoPath>,
) -> Vec<ChangedSource<'a>> {
    let read = |change: &'a Change| {
        let data = || ChangedSource::read_other(project, change);
        ChangedSource::read(project, change).or_else(|| seen.contains(&change.path).then(data)?)
    };
    diff.iter().filter_map(read).collect()
}

/// By test and label, each with its run's number. `runs` come newest first, and the newest wins.
fn sightings<'a>(
    runs: &'a [TracedRun],
    carried: &'a [CarriedRun<'a>],
    counts: fn(&TracedRun, &TestId) -> bool,
) -> FxHashMap<(&'a TestId, &'a str), (i64, Sighting<'a>)> {
    let mut found = FxHashMap::default();
    for (run, carried) in runs.iter().zip(carried) {
        for sighting in carried.sightings().filter(|it| counts(run, &it.test.id)) {
            found
                .entry((&sighting.test.id, run.run.label.as_str()))
                .or_insert((run.number, sighting));
        }
    }
    found
}

struct Maps<'a> {
    store: &'a Store,
    files: &'a dyn Files,
    now: &'a Manifest,
    known: FxHashMap<(RepoPath, ContentId), Option<LineMap>>,
}

impl Maps<'_> {
    fn carry<'r>(&mut self, runs: &'r [TracedRun]) -> Vec<CarriedRun<'r>> {
        let carry = |run: &'r TracedRun| {
            CarriedRun::new(&run.traces, |path| {
                let then = run.manifest.get(path)?;
                if self.now.get(path)? == then {
                    return Some(LineMap::default());
                }
                let map = || line_map(self.store, self.files, path, then);
                self.known.entry((path.clone(), then)).or_insert_with(map).clone()
            })
        };
        runs.iter().map(carry).collect()
    }
}
