//! What `check` and `run --affected` both start from: the project, its change and its history.

use std::collections::BTreeSet;
use std::sync::Arc;

use knockon_insight::{Choices, Findings, Grounds, Knowledge};
use knockon_model::{Change, FileId, RepoPath};

use super::history::History;
use super::{BaseUsed, change, deltas};
use crate::snapshot::Snapshot;
use crate::traces::Traced;
use crate::{Call, Result};

pub(super) struct Survey {
    /// With the files that are gone.
    pub snapshot: Arc<Snapshot>,
    /// `None` when paths were named.
    pub base: Option<BaseUsed>,
    pub changes: Vec<Change>,
    pub changed: Vec<FileId>,
    pub history: History,
    pub traced: Traced,
    /// For each traced run, the files that differ from what it saw.
    pub since_traced: Vec<Vec<RepoPath>>,
}

/// The files and git's word on them, before the history is read.
pub(super) struct Glance<'a> {
    pub snapshot: Arc<Snapshot>,
    by_git: Option<(BaseUsed, Vec<Change>)>,
    paths: &'a [String],
    base: Option<&'a str>,
}

impl<'a> Glance<'a> {
    /// `paths`, if there are any, count as changed in place of what git says.
    pub fn take(call: Call<'_>, paths: &'a [String], base: Option<&'a str>) -> Result<Self> {
        let base = base.filter(|base| !base.is_empty());
        let (by_git, snapshot) = std::thread::scope(|scope| {
            let asks_git = paths.is_empty() || base.is_some();
            let git = asks_git.then(|| scope.spawn(|| change::since_base(call, base)));
            let snapshot = call.whole_snapshot();
            (
                git.map(|git| git.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
                snapshot,
            )
        });
        Ok(Self { by_git: by_git.transpose()?, snapshot: snapshot?, paths, base })
    }

    /// `reports` are the ones that this call reads, which are no part of the change.
    pub fn survey(self, call: Call<'_>, reports: BTreeSet<RepoPath>) -> Result<Survey> {
        let Self { snapshot, by_git, paths, base } = self;
        let history = History::load(call, &*snapshot.files, reports)?;
        let (base, changes) = match by_git.filter(|_| paths.is_empty()) {
            Some((base, mut changes)) => {
                changes.retain(|it| {
                    !history.reports.contains(&it.path) && !knockon_insight::is_by_product(&it.path)
                });
                (Some(base), changes)
            }
            None => (None, change::named(call, &*snapshot.files, paths, base)?),
        };
        let traced = call.traces(&*snapshot.files)?;
        let now = (!traced.runs.is_empty()).then(|| call.manifest(&*snapshot.files, None));
        let since = |run: &knockon_model::TracedRun| {
            let paths = now.iter().flat_map(|now| run.manifest.differences(now));
            paths.filter(|path| !history.reports.contains(path)).collect()
        };
        let since_traced: Vec<Vec<_>> = traced.runs.iter().map(since).collect();
        let touched = || changes.iter().flat_map(|change| change.from.iter().chain([&change.path]));
        let since_runs = history.runs.iter().flat_map(|run| &run.since);
        let snapshot = call.with_ghosts(
            snapshot,
            touched().chain(since_runs).chain(since_traced.iter().flatten()),
        )?;
        let changed = touched().filter_map(|path| snapshot.files.tree().id(path)).collect();
        Ok(Survey { snapshot, base, changes, changed, history, traced, since_traced })
    }
}

impl Survey {
    /// The tests that must run, and what is known of their results.
    pub fn select(&self, call: Call<'_>) -> Result<(Choices, Knowledge<'_>)> {
        call.progress.begin("Selecting tests", 0);
        let (project, tree) = (self.snapshot.project(), self.snapshot.files.tree());
        let since =
            self.history.runs.iter().map(|run| {
                (run.number, run.since.iter().filter_map(|path| tree.id(path)).collect())
            });
        let (change, runs) = deltas::of(call, self)?;
        // Named paths ask what those alone would select.
        let catches_up = self.base.is_some();
        let findings = Findings::new(project, &runs, &self.history.results, &change, catches_up);
        let knowledge = Knowledge::new(project, &self.history.results, &since.collect(), &findings);
        let has_changes = !self.changed.is_empty();
        let grounds = Grounds {
            project,
            knowledge: &knowledge,
            findings: &findings,
            catches_up,
            has_changes,
        };
        let choices =
            knockon_insight::choose(&grounds, knockon_insight::select(project, &self.changed));
        Ok((choices, knowledge))
    }
}
