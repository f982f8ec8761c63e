//! What changed between a test's passing and its failing, and which of those lines are suspect.

use std::cell::LazyCell;

use jiff::Timestamp;
use knockon_insight::Suspect;
use knockon_model::{
    Change, ContentId, FailureRecord, Files, LineHashes, LineMap, Manifest, RepoPath, Run, Status,
};
use knockon_store::Store;
use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::check::ChangedFile;
use crate::ops::check::change::since_base;
use crate::ops::coverage::Known;
use crate::snapshot::Snapshot;
use crate::{Call, Result};

const MOST_SUSPECTS: usize = 5;

/// The files that differ today from an earlier state.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Changes {
    pub since: Since,
    pub time: Option<Timestamp>,
    pub commit: Option<String>,
    pub files: Vec<ChangedFile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Since {
    LastPass,
    /// The test has passed since, so these changes hold the fix.
    LastFailure,
    /// No pass is recorded, so the base of `check` stands in.
    Base,
}

/// `None` if neither a run nor git knows an earlier state.
pub(super) fn find(
    call: Call<'_>,
    store: &Store,
    files: &dyn Files,
    record: &FailureRecord,
    now: &Manifest,
) -> Result<Option<(Changes, Vec<Change>)>> {
    let trail = &record.trail;
    let earlier = match trail.verified_at {
        Some(_) => Some((Since::LastFailure, trail.failed_in)),
        None => trail.passed_in.map(|run| (Since::LastPass, run)),
    };
    let (since, time, commit, diff) = if let Some((since, number)) = earlier {
        let (run, diff) = since_run(call, store, files, number, now)?;
        (since, Some(run.time), run.commit, diff)
    } else {
        let Ok((base, diff)) = since_base(call, None) else { return Ok(None) };
        (Since::Base, None, base.commit, without_output(store, diff)?)
    };
    let file = |it: &Change| ChangedFile {
        path: it.path.clone(),
        status: it.status,
        lines: it.lines(),
        from: it.from.clone(),
    };
    Ok(Some((Changes { since, time, commit, files: diff.iter().map(file).collect() }, diff)))
}

/// What differs today from the content that the run `number` saw.
pub(super) fn since_run(
    call: Call<'_>,
    store: &Store,
    files: &dyn Files,
    number: i64,
    now: &Manifest,
) -> Result<(Run, Vec<Change>)> {
    let (run, then) = store.run_with_manifest(number)?;
    // The commit may be gone, as after a rebase. The files are known without it.
    let by_git = LazyCell::new(|| {
        let found = run.commit.as_ref().and_then(|commit| since_base(call, Some(commit)).ok());
        found.map(|(_, changes)| changes).unwrap_or_default()
    });
    let change = |path: RepoPath| {
        let status = match (then.get(&path), now.get(&path)) {
            (None, _) => Status::Added,
            (_, None) => Status::Deleted,
            _ => Status::Modified,
        };
        // Hashes know the very content that the run saw, which the commit may not hold.
        let hunks = match then.get(&path).and_then(|it| line_map(store, files, &path, it)) {
            Some(map) => map.hunks().to_vec(),
            None => {
                let known = by_git.binary_search_by(|it| it.path.cmp(&path));
                known.map(|at| by_git[at].hunks.clone()).unwrap_or_default()
            }
        };
        Change { path, status, from: None, hunks }
    };
    let diff = then.differences(now).into_iter().map(change).collect();
    Ok((run.clone(), without_output(store, diff)?))
}

/// From an earlier content of a file to today's. `None` if either cannot be read.
pub(super) fn line_map(
    store: &Store,
    files: &dyn Files,
    path: &RepoPath,
    then: ContentId,
) -> Option<LineMap> {
    let (old, mut bytes) = (store.line_hashes(then).ok()??, Vec::new());
    files.read(path, &mut bytes).ok()?;
    Some(LineMap::between(&old, &LineHashes::of(&bytes)))
}

fn without_output(store: &Store, mut diff: Vec<Change>) -> Result<Vec<Change>> {
    let reports = store.report_paths()?;
    diff.retain(|it| !reports.contains(&it.path) && !knockon_insight::is_by_product(&it.path));
    Ok(diff)
}

pub(super) fn suspects(
    call: Call<'_>,
    snapshot: &Snapshot,
    record: &FailureRecord,
    diff: &[Change],
) -> Result<Vec<Suspect>> {
    // Coverage only refines the order, so a damaged report must not hide the failure.
    let measured = Known::find(call, &[], &*snapshot.files, &snapshot.suites);
    let coverage = measured.map(|known| known.fresh).unwrap_or_default();
    let mut ranked =
        super::suspects::rank(call, snapshot.project(), &[record], diff, &coverage)?.ranked;
    ranked.truncate(MOST_SUSPECTS);
    Ok(ranked)
}
