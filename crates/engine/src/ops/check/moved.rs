//! Where the line of a failure is today.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{ContentId, FailureRecord, Files, LineHashes, LineMap, RepoPath};
use rustc_hash::FxHashMap;

use super::committed::CommittedContents;
use super::context::LoadedChange;
use crate::ops::failures::FailureSummary;
use crate::{Call, Result};

/// The line hashes of the contents in which open failures lie. The history has only traced ones.
const FAILED_CONTENTS: &str = "failed_contents.json";

type FailedContents = BTreeMap<u64, LineHashes>;

pub(crate) fn remember_lines_of_failures(call: Call<'_>, files: &dyn Files) -> Result<()> {
    let (evidence, failures) = (call.workspace.evidence()?, call.workspace.failures(false)?);
    let mut known: FailedContents = call.workspace.cached_json(FAILED_CONTENTS).unwrap_or_default();
    let places: BTreeSet<_> = failures
        .iter()
        .filter_map(|record| {
            let path = FailureSummary::from(record).file_path?;
            Some((evidence.content(&path, record.trail.failed_in)?, path))
        })
        .collect();
    let hashes = |(content, path): (ContentId, RepoPath)| {
        let read = || {
            let mut bytes = Vec::new();
            files.read(&path, &mut bytes).ok()?;
            (ContentId::of(&bytes) == content).then(|| LineHashes::of(&bytes))
        };
        Some((content.0, known.remove(&content.0).or_else(read)?))
    };
    let needed: FailedContents = places.into_iter().filter_map(hashes).collect();
    call.workspace.cache_json(FAILED_CONTENTS, &needed);
    Ok(())
}

pub(super) struct MovedLines<'a> {
    call: Call<'a>,
    change: &'a LoadedChange,
    committed: CommittedContents<'a>,
    maps: FxHashMap<(RepoPath, ContentId), Option<LineMap>>,
}

impl<'a> MovedLines<'a> {
    pub fn new(call: Call<'a>, change: &'a LoadedChange) -> Self {
        let committed = CommittedContents::new(call, &change.evidence, &change.today);
        Self { call, change, committed, maps: FxHashMap::default() }
    }

    /// `None` if it has not moved, or the content that the run saw is not known.
    pub fn today(&mut self, record: &FailureRecord, path: &RepoPath, line: u32) -> Option<u32> {
        let Self { call, change, committed, maps } = self;
        let seen = change.evidence.content(path, record.trail.failed_in)?;
        (change.today.get(path)? != seen).then_some(())?;
        let between = || {
            let stored = change.store.as_ref()?.line_hashes(path).ok()?.remove(&seen);
            let cached =
                || call.workspace.cached_json::<FailedContents>(FAILED_CONTENTS)?.remove(&seen.0);
            let old = stored
                .or_else(cached)
                .or_else(|| Some(LineHashes::of(&committed.get(path, seen)?)))?;
            let mut bytes = Vec::new();
            change.snapshot.project().files.read(path, &mut bytes).ok()?;
            Some(LineMap::between(&old, &LineHashes::of(&bytes)))
        };
        let map = maps.entry((path.clone(), seen)).or_insert_with(between).as_ref()?;
        // A line that was edited goes to what took its place.
        let replaced = || {
            let hunk = map.hunks().iter().rfind(|hunk| hunk.old_start <= line)?;
            Some(hunk.new_start + (line - hunk.old_start).min(hunk.new_len.saturating_sub(1)))
        };
        map.line(line).or_else(replaced).filter(|today| *today != line)
    }
}
