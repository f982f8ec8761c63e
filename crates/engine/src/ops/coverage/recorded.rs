//! Coverage into the history, and from there to today's lines.

use std::collections::BTreeMap;

use jiff::Timestamp;
use knockon_model::{
    ContentId, FileCoverage, Files, LineHashes, LineMap, LineSet, Manifest, RepoPath,
};
use knockon_store::{NewCoverage, SeenCoverage, Store};
use rayon::prelude::*;

use super::counted::CountedLines;
use super::known::{Fingerprint, Known};
use crate::Result;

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
        let seen =
            SeenCoverage { coverage: self.into_measured().0, contents, ..SeenCoverage::default() };
        NewCoverage { time, seen, hashes, ..NewCoverage::default() }
    }

    /// Adds what runs measured, newest first for each file, on today's lines.
    pub(super) fn add_recorded(
        &mut self,
        store: &Store,
        measured: BTreeMap<RepoPath, Vec<CountedLines>>,
        (files, today): (&dyn Files, &Manifest),
    ) -> Result<()> {
        for (path, all) in measured {
            let now = today.get(&path);
            let mut hashes = BTreeMap::new();
            if all.iter().any(|it| it.content != now) {
                hashes = store.line_hashes(&path)?;
                hashes.extend(fingerprint(files, &path));
            }
            match carry_all(&all, now, &hashes) {
                Some((lines, edited)) => {
                    self.fresh.files.insert(path.clone(), lines);
                    self.edited.insert(path.clone(), edited);
                }
                None => drop(self.outdated.files.insert(path.clone(), all[0].lines.clone())),
            }
            let newest = all
                .iter()
                .find_map(|it| it.content)
                .filter(|_| all.iter().all(|it| it.content != now));
            if let Some((lines, _)) = newest.and_then(|it| carry_all(&all, Some(it), &hashes))
                && let Some(then) = newest.and_then(|it| hashes.remove_entry(&it))
            {
                self.before_edits.insert(path, (then, lines));
            }
        }
        Ok(())
    }
}

/// What `all` say of the lines of the content `to`, and the lines of which they say nothing.
fn carry_all(
    all: &[CountedLines],
    to: Option<ContentId>,
    hashes: &BTreeMap<ContentId, LineHashes>,
) -> Option<(FileCoverage, LineSet)> {
    let (mut lines, mut unseen, mut awaited) =
        (FileCoverage::default(), None::<LineSet>, Vec::new());
    let mut maps = BTreeMap::new();
    for it in all {
        let Some(map) = maps.entry(it.content).or_insert_with(|| line_map(hashes, it.content, to))
        else {
            continue;
        };
        lines.merge(FileCoverage {
            covered: map.carry(&it.lines.covered),
            uncovered: map.carry(&it.lines.uncovered),
        });
        unseen = Some(unseen.map_or(map.edited(), |so_far| so_far.intersection(&map.edited())));
        let rewritten = map.hunks().iter().filter(|hunk| hunk.old_len == hunk.new_len);
        let pairs = rewritten
            .flat_map(|hunk| (hunk.old_start..).zip(hunk.new_start..hunk.new_start + hunk.new_len));
        awaited.extend(pairs.filter(|(old, _)| it.traced.contains(*old)).map(|(_, new)| new));
    }
    // An edited line is not uncovered while a test that ran it has yet to run again.
    let awaited = lines.uncovered.intersection(&awaited.into_iter().collect());
    lines.uncovered = lines.uncovered.difference(&awaited);
    Some((lines, unseen?.union(&awaited)))
}

pub(super) fn fingerprint(files: &dyn Files, path: &RepoPath) -> Option<Fingerprint> {
    let mut bytes = Vec::new();
    files.read(path, &mut bytes).ok()?;
    Some((ContentId::of(&bytes), LineHashes::of(&bytes)))
}

/// From one content of a file to another. `None` unless both are among its `hashes`.
pub(super) fn line_map(
    hashes: &BTreeMap<ContentId, LineHashes>,
    old: Option<ContentId>,
    new: Option<ContentId>,
) -> Option<LineMap> {
    if old? == new? {
        return Some(LineMap::default());
    }
    Some(LineMap::between(hashes.get(&old?)?, hashes.get(&new?)?))
}
