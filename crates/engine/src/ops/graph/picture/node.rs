//! What one box of a picture stands for, and how well that is tested.

use knockon_model::{FileId, Language, Percent, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::coverage::Known;
use crate::snapshot::Snapshot;

pub(super) struct Group {
    pub kind: GraphNodeKind,
    pub path: RepoPath,
    pub files: Vec<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GraphNodeKind {
    File,
    Folder,
    /// What else the unfolded folder at `path` holds.
    Rest,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GraphNode {
    pub kind: GraphNodeKind,
    pub path: RepoPath,
    pub files: usize,
    /// How many of the files are test code, which never counts in coverage.
    pub tests: usize,
    /// Of the lines that were measured; null if there is none.
    pub percent: Option<Percent>,
    /// How many of the files were edited since they were measured.
    pub stale: usize,
    /// How many source files no run measured.
    pub unmeasured: usize,
}

impl Group {
    pub fn file(snapshot: &Snapshot, file: FileId) -> Self {
        let path = snapshot.files.tree().path(file).clone();
        Self { kind: GraphNodeKind::File, path, files: vec![file] }
    }

    pub fn node(&self, snapshot: &Snapshot, known: &Known) -> GraphNode {
        let (mut tests, mut stale, mut unmeasured, mut covered, mut total) = (0, 0, 0, 0, 0);
        for &file in &self.files {
            if snapshot.suites.is_test_code(file) {
                tests += 1;
                continue;
            }
            let path = snapshot.files.tree().path(file);
            let outdated = known.outdated.files.get(path);
            let Some(lines) = known.fresh.files.get(path).or(outdated) else {
                unmeasured += usize::from(Language::of(path).is_some());
                continue;
            };
            stale += usize::from(outdated.is_some() || known.edited.contains_key(path));
            covered += lines.covered.len();
            total += lines.total();
        }
        GraphNode {
            kind: self.kind,
            path: self.path.clone(),
            files: self.files.len(),
            tests,
            percent: Percent::of(covered, total),
            stale,
            unmeasured,
        }
    }
}
