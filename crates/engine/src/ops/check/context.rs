//! What `check` and `run --affected` both start from: the project, its change and its history.

use std::collections::BTreeSet;
use std::sync::Arc;

use knockon_insight::{ChangeContext, Selection};
use knockon_model::{
    Change, Evidence, FailureRecord, FileId, Inputs, Manifest, RepoPath, Status, TestId,
};
use knockon_repo::Git;
use knockon_store::Store;
use rustc_hash::FxHashMap;

use super::change::{self, BaseUsed};
use super::committed::CommittedContents;
use crate::ops::failures::known_tests;
use crate::snapshot::Snapshot;
use crate::{Call, Door, Result};

/// The files and git's word on them, before the history is read.
pub(crate) struct WorkingTree<'a> {
    pub snapshot: Arc<Snapshot>,
    by_git: Option<(BaseUsed, Vec<Change>)>,
    paths: &'a [String],
    base: Option<&'a str>,
}

pub(crate) struct LoadedChange {
    /// With the files that are gone.
    pub snapshot: Arc<Snapshot>,
    /// `None` when paths were named.
    pub base: Option<BaseUsed>,
    pub changes: Vec<Change>,
    pub changed: Vec<FileId>,
    pub store: Option<Store>,
    pub evidence: Arc<Evidence>,
    /// Failures that were registered under a name that fits no test.
    pub unknown_tests: Vec<FailureRecord>,
    pub today: Manifest,
    inputs: Inputs,
    /// Files that were read as reports, and so are no part of any change.
    reports: BTreeSet<RepoPath>,
}

impl<'a> WorkingTree<'a> {
    /// `paths`, if there are any, count as changed in place of what git says.
    pub fn read(call: Call<'_>, paths: &'a [String], base: Option<&'a str>) -> Result<Self> {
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

    /// `reports` are the ones that this call reads.
    pub fn with_history(
        self,
        call: Call<'_>,
        mut reports: BTreeSet<RepoPath>,
    ) -> Result<LoadedChange> {
        let Self { snapshot, by_git, paths, base } = self;
        call.adopt_runs_of_other_worktrees(&*snapshot.files);
        let (files, store) = (&*snapshot.files, call.workspace.history()?);
        let (mut evidence, mut today, mut unknown_tests): (Arc<Evidence>, _, _) =
            Default::default();
        if let Some(store) = &store {
            reports.extend(store.report_paths()?);
            evidence = call.workspace.evidence_in(store)?;
            unknown_tests = known_tests::unknown_records(store, &evidence, files)?;
            today = call.manifest(files, None);
        }
        let mut inputs = Inputs::new();
        if evidence.runs.values().any(|run| run.has_inputs) {
            inputs = call.inputs(files, &snapshot.suites, evidence.inputs.keys());
        }
        let (base, changes) = match by_git.filter(|_| paths.is_empty()) {
            Some((base, mut changes)) => {
                changes.retain(|it| {
                    !reports.contains(&it.path) && !knockon_insight::is_by_product(&it.path)
                });
                (Some(base), changes)
            }
            None => (None, change::named(call, files, paths, base)?),
        };
        let touched = || changes.iter().flat_map(|change| change.from.iter().chain([&change.path]));
        let missing = knockon_insight::missing_files(&evidence, &today);
        let missing = missing.into_iter().filter(|path| !reports.contains(*path));
        let snapshot = call.with_ghosts(snapshot, touched().chain(missing))?;
        let changed = touched().filter_map(|path| snapshot.files.tree().id(path)).collect();
        Ok(LoadedChange {
            snapshot,
            base,
            changes,
            changed,
            store,
            evidence,
            unknown_tests,
            today,
            inputs,
            reports,
        })
    }
}

impl LoadedChange {
    /// `label` is the one that the tests are about to run under.
    pub fn select(&self, call: Call<'_>, label: Option<&str>) -> Selection {
        call.progress.begin("Selecting tests", 0);
        self.with_context(call, label, knockon_insight::select)
    }

    pub fn with_context<T>(
        &self,
        call: Call<'_>,
        label: Option<&str>,
        work: impl FnOnce(ChangeContext<'_>) -> T,
    ) -> T {
        let unknown_tests: Vec<TestId> =
            self.unknown_tests.iter().map(|it| it.test.clone()).collect();
        let committed = CommittedContents::new(call, &self.evidence, &self.today);
        work(ChangeContext {
            project: self.snapshot.project(),
            changes: &self.changes,
            base_contents: &self.base_contents(call).unwrap_or_default(),
            today: &self.today,
            inputs: &self.inputs,
            has_shell: call.door == Door::CommandLine,
            reports: &self.reports,
            evidence: &self.evidence,
            unknown_tests: &unknown_tests,
            // A shape that cannot be read makes its file count as rewritten, which only selects more.
            stored_shapes: &|path| {
                self.store.as_ref().and_then(|it| it.shapes(path).ok()).unwrap_or_default()
            },
            committed_content: &|path, content| committed.get(path, content),
            // Named paths ask what those alone would select.
            changes_only: self.base.is_none(),
            label,
        })
    }

    /// Only traces have a use for them.
    fn base_contents(&self, call: Call<'_>) -> Option<FxHashMap<RepoPath, Vec<u8>>> {
        let commit =
            self.base.as_ref()?.commit.as_deref().filter(|_| !self.evidence.files.is_empty())?;
        let modified = self.changes.iter().filter(|it| it.status == Status::Modified);
        let paths = modified.map(|it| it.path.clone()).filter(|it| knockon_syntax::has_shape(it));
        let paths: Vec<_> = paths.collect();
        let contents = Git::open(&call.workspace.root)?.contents(commit, &paths).ok()?;
        Some(
            paths
                .into_iter()
                .zip(contents)
                .filter_map(|(path, bytes)| Some((path, bytes?)))
                .collect(),
        )
    }
}
