//! The tests' evidence: reading it, adding a run to it, and writing it back.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use knockon_model::{
    ContextPool, Evidence, FileCoverage, Measurement, NumberSet, RecordedResult, RecordedRun,
    RecordedTrace, RepoPath, RunNumber, RunTracing, SeenIn, TestId, Traces, lines_by_file,
};
use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64;

use crate::columns::{Packed, pack};
use crate::compact::CompactContexts;
use crate::{NewCoverage, NewRun, Store, StoreError};

impl Store {
    pub fn evidence(&self) -> Result<Evidence, StoreError> {
        load(&self.connection)
    }

    /// While this stays the same, so does the evidence.
    pub fn evidence_digest(&self) -> Result<Option<i64>, StoreError> {
        let query = "SELECT digest FROM evidence";
        Ok(self.connection.query_row(query, [], |row| row.get(0)).optional()?)
    }
}

pub(crate) fn load(connection: &Connection) -> Result<Evidence, StoreError> {
    let stored = connection.query_row("SELECT packed FROM evidence", [], |row| row.get(0));
    let Some(Packed::<(Evidence, CompactContexts)>((evidence, contexts))) = stored.optional()?
    else {
        return Ok(Evidence::default());
    };
    let evidence =
        contexts.expand().map(|(files, contexts)| Evidence { files, contexts, ..evidence });
    let damaged = || StoreError::Damaged("its runs and traces do not fit together".to_owned());
    evidence.filter(is_sound).ok_or_else(damaged)
}

/// Whether every number leads somewhere.
fn is_sound(evidence: &Evidence) -> bool {
    let results = || evidence.tests.values().flat_map(|test| &test.results);
    let lists = evidence.lists.values().flatten().map(|it| &it.runs);
    let seen = lists.chain(evidence.coverage.values().flatten().map(|it| &it.runs));
    let mut runs = results().map(|it| it.run).chain(seen.flat_map(NumberSet::iter));
    let shared = evidence.runs.values().flat_map(|run| &run.tracing);
    let last_shared = shared.filter_map(|it| Some(&it.shared.ranges().last()?.1));
    let mut contexts =
        results().flat_map(|it| &it.trace).flat_map(|it| &it.contexts).chain(last_shared);
    runs.all(|run| evidence.runs.contains_key(&run))
        && contexts.all(|at| (*at as usize) < evidence.contexts.len())
}

pub(crate) fn save(connection: &Connection, evidence: &mut Evidence) -> rusqlite::Result<()> {
    share_contexts(evidence);
    let packed = pack(&(&*evidence, CompactContexts::of(&evidence.files, &evidence.contexts)))?;
    let digest = xxh3_64(&packed).cast_signed();
    // The old value goes first, so that the new one can have its pages.
    connection.execute("DELETE FROM evidence", [])?;
    connection.execute("INSERT INTO evidence VALUES (?1, ?2)", params![digest, packed]).map(drop)
}

/// Keeps equal contexts once, and drops those that nothing refers to.
pub(crate) fn share_contexts(evidence: &mut Evidence) {
    let Evidence { runs, tests, files, contexts, .. } = evidence;
    let mut shared: Vec<_> = runs.values_mut().flat_map(|run| &mut run.tracing).collect();
    let results = tests.values_mut().flat_map(|test| &mut test.results);
    let mut traces: Vec<_> = results.flat_map(|result| &mut result.trace).collect();

    let mut is_used = vec![false; contexts.len()];
    let of_tests = traces.iter().flat_map(|trace| trace.contexts.iter().copied());
    for at in shared.iter().flat_map(|run| run.shared.iter()).chain(of_tests) {
        is_used[at as usize] = true;
    }
    // Shared contexts come first, so that those of a run make few ranges.
    let mut used: Vec<_> = (0..contexts.len()).filter(|at| is_used[*at]).collect();
    used.sort_by_key(|at| !contexts[*at].is_shared());
    let (mut pool, mut new_index) = (ContextPool::default(), vec![0; contexts.len()]);
    for (old, new) in used.iter().zip(pool.add(files, used.iter().map(|at| &contexts[*at]))) {
        new_index[*old] = new;
    }
    for run in &mut shared {
        run.shared = run.shared.iter().map(|at| new_index[at as usize]).collect();
    }
    let indexes = traces.iter_mut().flat_map(|trace| &mut trace.contexts);
    indexes.for_each(|at| *at = new_index[*at as usize]);
    (*files, *contexts) = pool.finish();
}

pub(crate) fn next_number(evidence: &Evidence) -> RunNumber {
    evidence.runs.last_key_value().map_or(1, |(last, _)| last + 1)
}

/// `number` is above all that the evidence has. `reports` are no part of a run's content.
pub(crate) fn add(
    evidence: &mut Evidence,
    number: RunNumber,
    new: NewRun<'_>,
    reports: &BTreeSet<RepoPath>,
) {
    let traces = new.traces.map(|it| &it.traces);
    let (tracing, mut by_test) = traces.map(|it| add_traces(evidence, it)).unzip();
    let recorded = RecordedRun {
        about: new.run.clone(),
        digest: new.digest.map(str::to_owned),
        content: new.manifest.digest(reports),
        has_inputs: new.inputs.is_some(),
        is_imported: false,
        tracing,
        measured_at: new.coverage.map(|it| it.time),
        unmatched: new.coverage.map(|it| it.seen.coverage.unmatched.clone()).unwrap_or_default(),
    };
    evidence.runs.insert(number, recorded);
    new.run.audit.iter().for_each(|audit| evidence.audit.add(audit));
    for (input, value) in new.inputs.into_iter().flatten() {
        note(evidence.inputs.entry(input.clone()).or_default(), *value, number);
    }

    for (path, _) in &new.manifest.0 {
        evidence.versions.entry(path.clone()).or_default();
    }
    for (path, versions) in &mut evidence.versions {
        let content = new.manifest.get(path);
        if versions.at(number) != content {
            versions.0.push((number, content));
        }
    }
    let mut tests = std::mem::take(&mut evidence.tests);
    for result in new.results {
        let test = tests.entry(result.id.clone()).or_default();
        test.file.clone_from(&result.file);
        test.results.push(RecordedResult {
            run: number,
            outcome: result.outcome,
            flaky: result.flaky,
            seconds: result.seconds,
            trace: by_test.as_mut().and_then(|traces| traces.remove(&result.id)),
        });
        test.results.sort_by_key(|result| Reverse(evidence.order(result)));
    }
    evidence.tests = tests;
    for list in new.lists {
        note(evidence.lists.entry(list.file.clone()).or_default(), list.clone(), number);
    }
    if let Some(coverage) = new.coverage {
        add_coverage(evidence, number, coverage, traces);
    }
}

/// Appends the contexts as they are. [`save`] takes out those that repeat.
fn add_traces<'a>(
    evidence: &mut Evidence,
    traces: &'a Traces,
) -> (RunTracing, HashMap<&'a TestId, RecordedTrace>) {
    let (first_file, first) = (evidence.files.len() as u32, evidence.contexts.len() as u32);
    evidence.files.extend_from_slice(&traces.files);
    evidence.contexts.extend(traces.contexts.iter().map(|it| it.renumbered(|at| first_file + at)));
    let shared = (first..).zip(&traces.contexts).filter(|(_, context)| context.is_shared());
    let tests = (0..).zip(&traces.tests).map(|(position, test)| {
        let contexts = test.contexts.iter().map(|at| first + at).collect();
        (&test.id, RecordedTrace { position, contexts, trusted: test.trusted })
    });
    let shared = shared.map(|(at, _)| at).collect();
    (
        RunTracing { shared, packages: traces.packages, process: traces.process.clone() },
        tests.collect(),
    )
}

fn add_coverage(
    evidence: &mut Evidence,
    number: RunNumber,
    new: &NewCoverage,
    traces: Option<&Traces>,
) {
    let mut by_tests = HashMap::new();
    if let Some(Traces { files, contexts, .. }) = traces {
        let shared = lines_by_file(contexts.iter().filter(|it| it.is_shared()));
        for (file, lines) in lines_by_file(contexts.iter().filter(|it| !it.is_shared())) {
            let own = shared.get(&file).map(|shared| lines.difference(shared));
            by_tests.insert(&files[file as usize], own.unwrap_or(lines));
        }
    }
    for (path, lines) in &new.seen.coverage.files {
        let superseded = new.superseded.get(path).cloned().unwrap_or_default();
        let by_tests = by_tests.remove(path).unwrap_or_default().intersection(&lines.covered);
        let measurement = Measurement {
            content: new.seen.contents.get(path).copied(),
            by_tests: by_tests.union(&superseded),
            lines: FileCoverage {
                covered: lines.covered.union(&superseded),
                uncovered: lines.uncovered.difference(&superseded),
            },
        };
        note(evidence.coverage.entry(path.clone()).or_default(), measurement, number);
    }
}

fn note<T: PartialEq>(known: &mut Vec<SeenIn<T>>, value: T, run: RunNumber) {
    let runs = NumberSet::from_iter([run]);
    match known.iter_mut().find(|seen| seen.value == value) {
        Some(seen) => seen.runs = seen.runs.union(&runs),
        None => known.push(SeenIn { value, runs }),
    }
}
