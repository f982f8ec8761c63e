//! What changed between a test's passing and its failing, and which of those lines are suspect.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use jiff::Timestamp;
use knockon_insight::{Blame, FailureContext, Project, Suspect, Suspects};
use knockon_model::{
    Change, ContentId, Coverage, Evidence, FailureRecord, Files, LineHashes, LineMap, Manifest,
    RepoPath, RunNumber, Status,
};
use knockon_store::Store;
use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::bisect::proofs::{Proofs, Today};
use crate::ops::check::change::{ChangedFile, since_base};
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
    let (trail, evidence) = (&record.trail, call.workspace.evidence_in(store)?);
    let earlier = match trail.verified_at {
        Some(_) => Some((Since::LastFailure, trail.failed_in)),
        None => trail.passed_in.map(|run| (Since::LastPass, run)),
    };
    let earlier = earlier.filter(|(_, run)| evidence.runs.contains_key(run));
    let (since, time, commit, diff) = if let Some((since, number)) = earlier {
        let (run, diff) =
            (evidence.run(number), since_run(call, (store, &evidence), files, number, now)?);
        (since, Some(run.time), run.commit.clone(), diff)
    } else {
        let Ok((base, diff)) = since_base(call, None) else { return Ok(None) };
        (Since::Base, None, base.commit, without_output(store, diff)?)
    };
    Ok(Some((
        Changes { since, time, commit, files: diff.iter().map(ChangedFile::from).collect() },
        diff,
    )))
}

/// What differs today from the content that the run `number` saw.
fn since_run(
    call: Call<'_>,
    (store, evidence): (&Store, &Evidence),
    files: &dyn Files,
    number: RunNumber,
    now: &Manifest,
) -> Result<Vec<Change>> {
    let (run, then) = (evidence.run(number), evidence.manifest(number));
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
    without_output(store, diff)
}

/// From an earlier content of a file to today's. `None` if either cannot be read.
fn line_map(store: &Store, files: &dyn Files, path: &RepoPath, then: ContentId) -> Option<LineMap> {
    let (old, mut bytes) = (store.line_hashes(path).ok()?.remove(&then)?, Vec::new());
    files.read(path, &mut bytes).ok()?;
    Some(LineMap::between(&old, &LineHashes::of(&bytes)))
}

fn without_output(store: &Store, mut diff: Vec<Change>) -> Result<Vec<Change>> {
    let reports = store.report_paths()?;
    diff.retain(|it| !reports.contains(&it.path) && !knockon_insight::is_by_product(&it.path));
    Ok(diff)
}

/// Also says whether the first stands out.
pub(super) fn suspects(
    call: Call<'_>,
    snapshot: &Snapshot,
    record: &FailureRecord,
    diff: &[Change],
) -> Result<(Vec<Suspect>, bool)> {
    // Coverage only refines the order, so a damaged report must not hide the failure.
    let measured = Known::find(call, &[], &*snapshot.files, &snapshot.suites);
    let coverage = measured.map(|known| known.fresh).unwrap_or_default();
    let Suspects { mut ranked, by_failure } =
        rank(call, snapshot.project(), &[record], diff, &coverage)?;
    let candidates = by_failure.into_iter().next().unwrap_or_default().candidates;
    if !candidates.is_empty() {
        return Ok((candidates, false));
    }
    ranked.truncate(MOST_SUSPECTS);
    Ok((ranked, true))
}

/// `since_base` stands in for the changes since a pass, where none is recorded.
pub(crate) fn rank(
    call: Call<'_>,
    project: Project<'_>,
    records: &[&FailureRecord],
    since_base: &[Change],
    coverage: &Coverage,
) -> Result<Suspects> {
    let Some(store) = call.workspace.history()?.filter(|_| !records.is_empty()) else {
        return Ok(Suspects::default());
    };
    let (evidence, today) =
        (call.workspace.evidence_in(&store)?, call.manifest(project.files, None));
    let mut suspects = knockon_insight::suspects(FailureContext {
        project,
        evidence: &evidence,
        today: &today,
        records,
        since_base,
        since_run: &|run| {
            since_run(call, (&store, &evidence), project.files, run, &today).unwrap_or_default()
        },
        line_map: &|path, content| line_map(&store, project.files, path, content),
        coverage,
    });
    let (proofs, today) =
        (Proofs::load(call), Today { project, evidence: &evidence, manifest: &today });
    let mut leading: Vec<Suspect> = Vec::new();
    for (record, blame) in records.iter().zip(&mut suspects.by_failure) {
        let proven = proofs.suspects(today, record);
        if let Some(first) = proven.first() {
            *blame = Blame { suspect: Some(first.clone()), candidates: Vec::new() };
        }
        leading.extend(proven);
    }
    let mut places = BTreeSet::new();
    suspects.ranked.splice(..0, leading);
    suspects.ranked.retain(|it| places.insert((it.path.clone(), it.line)));
    Ok(suspects)
}
