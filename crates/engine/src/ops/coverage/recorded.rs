//! Coverage into the history, and from there to today's lines.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{ContentId, FileCoverage, Files, LineHashes, LineMap, RepoPath, TestId};
use knockon_store::{MeasuredRun, NewCoverage, SeenCoverage, Store};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Known, superseded};
use crate::Result;

pub(super) type Fingerprint = (ContentId, LineHashes);
type Runs = [(MeasuredRun, SeenCoverage)];

impl Known {
    /// With the line hashes of each file that its line numbers hold for.
    pub fn for_history(self, files: &dyn Files, time: Timestamp) -> NewCoverage {
        let fresh = self.fresh.files.par_iter().map(|(path, _)| path);
        let fresh = fresh.filter(|path| !self.outdated.files.contains_key(*path));
        let (contents, hashes) = fresh
            .filter_map(|path| {
                let (content, hashes) = match self.before_edits.get(path) {
                    Some((measured, _)) => measured.clone(),
                    None => fingerprint(files, path)?,
                };
                Some(((path.clone(), content), (content, hashes)))
            })
            .unzip();
        NewCoverage {
            time,
            seen: SeenCoverage {
                coverage: self.into_measured().0,
                contents,
                sources: BTreeSet::new(),
            },
            hashes,
        }
    }
}

/// Of today's content of each file that the runs measured.
pub(super) fn fingerprints(files: &dyn Files, runs: &Runs) -> FxHashMap<RepoPath, Fingerprint> {
    let paths: FxHashSet<_> = runs.iter().flat_map(|(_, it)| it.coverage.files.keys()).collect();
    let read = |path: &RepoPath| Some((path.clone(), fingerprint(files, path)?));
    paths.into_par_iter().filter_map(read).collect()
}

pub(super) fn fingerprint(files: &dyn Files, path: &RepoPath) -> Option<Fingerprint> {
    let mut bytes = Vec::new();
    files.read(path, &mut bytes).ok()?;
    Some((ContentId::of(&bytes), LineHashes::of(&bytes)))
}

/// The runs whose coverage counts, newest first: the newest, and each that is the last to have
/// measured a test that still exists.
pub(super) fn runs(store: &Store, files: &dyn Files) -> Result<Vec<(MeasuredRun, SeenCoverage)>> {
    let mut counted = Vec::new();
    let mut traced = crate::traces::current_tests(store, files)?;
    for run in store.measured_runs()? {
        if (counted.is_empty() || has_living_test(store, &run, files)?)
            && let Some(mut seen) = store.run_coverage(run.number)?
        {
            seen.coverage.files.retain(|path, _| files.tree().id(path).is_some());
            let current = traced.remove(&run.number).unwrap_or_default();
            if current.len() < store.traced_count(run.number)?
                && let Some(traces) = store.traces(run.number)?
            {
                superseded::take_back(&mut seen.coverage, &traces, &current);
            }
            counted.push((run, seen));
        }
    }
    Ok(counted)
}

/// A test is taken to exist while its file is unchanged or still holds its name.
fn has_living_test(store: &Store, run: &MeasuredRun, files: &dyn Files) -> Result<bool> {
    let (_, manifest) = store.run_with_manifest(run.number)?;
    let mut read = FxHashMap::default();
    Ok(run.tests.iter().any(|(test, file)| {
        let Some(file) = file else { return true };
        let found = read.entry(file).or_insert_with(|| {
            let text = files.text(file)?;
            Some((manifest.get(file) == Some(ContentId::of(text.as_bytes())), text))
        });
        found.as_ref().is_some_and(|(unchanged, text)| *unchanged || names(text, test))
    }))
}

fn names(source: &str, test: &TestId) -> bool {
    let id = test.as_str().split('[').next().unwrap_or_default();
    let name = id.rsplit("::").next().and_then(|it| it.rsplit(" > ").next()).unwrap_or(id);
    knockon_model::text::holds_name(source, name)
}

/// For each file whose present content no run saw: the content that the newest run saw, and what
/// all of the runs say about its lines.
pub(super) fn before_edits(
    store: &Store,
    runs: &Runs,
    today: &FxHashMap<RepoPath, Fingerprint>,
) -> Result<BTreeMap<RepoPath, (Fingerprint, FileCoverage)>> {
    let mut edited = BTreeMap::new();
    for (path, (present, _)) in today {
        let measured = runs.iter().filter_map(|(_, seen)| {
            Some((*seen.contents.get(path)?, seen.coverage.files.get(path)?))
        });
        let measured: Vec<_> = measured.collect();
        if measured.iter().all(|(content, _)| content != present)
            && let Some(&(newest, _)) = measured.first()
            && let Some(hashes) = store.line_hashes(newest)?
        {
            let mut merged = FileCoverage::default();
            for (content, lines) in measured {
                if let Some(map) = line_map(store, Some(content), Some((newest, &hashes)))? {
                    merged.merge(carried(lines, &map));
                }
            }
            edited.insert(path.clone(), ((newest, hashes), merged));
        }
    }
    Ok(edited)
}

/// Adds a run's coverage to `known`, on today's lines.
pub(super) fn carry(
    store: &Store,
    seen: SeenCoverage,
    today: &FxHashMap<RepoPath, Fingerprint>,
    known: &mut Known,
) -> Result<()> {
    for (path, lines) in seen.coverage.unmatched {
        known.fresh.unmatched.entry(path).or_default().merge(lines);
    }
    for (path, lines) in seen.coverage.files {
        let now = today.get(&path).map(|(content, hashes)| (*content, hashes));
        let Some(map) = line_map(store, seen.contents.get(&path).copied(), now)? else {
            if !known.fresh.files.contains_key(&path) {
                known.outdated.files.entry(path).or_insert(lines);
            }
            continue;
        };
        // A line is stale only if no run saw it.
        let edited = map.edited();
        let unseen = known.edited.get(&path).map(|so_far| so_far.intersection(&edited));
        known.edited.insert(path.clone(), unseen.unwrap_or(edited));
        known.outdated.files.remove(&path);
        known.fresh.files.entry(path).or_default().merge(carried(&lines, &map));
    }
    Ok(())
}

fn carried(lines: &FileCoverage, map: &LineMap) -> FileCoverage {
    FileCoverage { covered: map.carry(&lines.covered), uncovered: map.carry(&lines.uncovered) }
}

/// `None` unless both contents are known.
pub(super) fn line_map(
    store: &Store,
    old: Option<ContentId>,
    new: Option<(ContentId, &LineHashes)>,
) -> Result<Option<LineMap>> {
    let Some((old, (new, hashes))) = old.zip(new) else { return Ok(None) };
    if old == new {
        return Ok(Some(LineMap::default()));
    }
    Ok(store.line_hashes(old)?.map(|old| LineMap::between(&old, hashes)))
}
