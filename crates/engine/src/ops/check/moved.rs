//! Where the line of a failure is today.

use knockon_model::{ContentId, FailureRecord, LineHashes, LineMap, RepoPath};
use rustc_hash::FxHashMap;

use super::committed::CommittedContents;
use super::context::LoadedChange;
use crate::Call;

pub(super) struct MovedLines<'a> {
    change: &'a LoadedChange,
    committed: CommittedContents<'a>,
    maps: FxHashMap<(RepoPath, ContentId), Option<LineMap>>,
}

impl<'a> MovedLines<'a> {
    pub fn new(call: Call<'a>, change: &'a LoadedChange) -> Self {
        let committed = CommittedContents::new(call, &change.evidence, &change.today);
        Self { change, committed, maps: FxHashMap::default() }
    }

    /// `None` if it has not moved, or the content that the run saw is not known.
    pub fn today(&mut self, record: &FailureRecord, path: &RepoPath, line: u32) -> Option<u32> {
        let Self { change, committed, maps } = self;
        let seen = change.evidence.content(path, record.trail.failed_in)?;
        (change.today.get(path)? != seen).then_some(())?;
        let between = || {
            let stored = change.store.as_ref()?.line_hashes(path).ok()?.remove(&seen);
            let old = stored.or_else(|| Some(LineHashes::of(&committed.get(path, seen)?)))?;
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
