//! The contents that runs saw, as far as their commits have them.

use std::cell::RefCell;

use knockon_model::{ContentId, Evidence, Manifest, RepoPath, RunNumber};
use knockon_repo::Git;
use rustc_hash::FxHashMap;

use crate::Call;

type Contents = FxHashMap<RepoPath, Vec<u8>>;

/// Git is asked about at most so many of the runs that saw a content.
const MOST_RUNS: usize = 3;

pub(super) struct CommittedContents<'a> {
    call: Call<'a>,
    evidence: &'a Evidence,
    today: &'a Manifest,
    by_run: RefCell<FxHashMap<RunNumber, Contents>>,
}

impl<'a> CommittedContents<'a> {
    pub fn new(call: Call<'a>, evidence: &'a Evidence, today: &'a Manifest) -> Self {
        Self { call, evidence, today, by_run: RefCell::default() }
    }

    pub fn get(&self, path: &RepoPath, content: ContentId) -> Option<Vec<u8>> {
        let runs = self.evidence.runs.keys().rev().copied();
        let runs = runs.filter(|run| self.evidence.content(path, *run) == Some(content));
        runs.take(MOST_RUNS).find_map(|run| {
            let mut by_run = self.by_run.borrow_mut();
            let contents = by_run.entry(run).or_insert_with(|| self.read(run).unwrap_or_default());
            contents.get(path).filter(|bytes| ContentId::of(bytes) == content).cloned()
        })
    }

    /// All that differs from today, in one call of git.
    fn read(&self, run: RunNumber) -> Option<Contents> {
        let commit = self.evidence.run(run).commit.as_deref()?;
        let mut paths = self.evidence.manifest(run).differences(self.today);
        paths.retain(|path| knockon_syntax::has_shape(path));
        let contents = Git::open(&self.call.workspace.root)?.contents(commit, &paths).ok()?;
        let found = paths.into_iter().zip(contents);
        Some(found.filter_map(|(path, bytes)| Some((path, bytes?))).collect())
    }
}
