//! Where a git repository keeps its parts, found without starting git.

use std::path::{Path, PathBuf};

use crate::disk;

/// One worktree of a repository. Every path is canonical.
#[derive(Clone, Debug)]
pub struct Repository {
    /// The top level of the worktree.
    pub top: PathBuf,
    /// What belongs to this worktree alone: `HEAD` and the index.
    pub private: PathBuf,
    /// What all worktrees share: objects, branches and `info/exclude`.
    pub common: PathBuf,
}

impl Repository {
    /// The innermost worktree that holds `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    /// The worktree whose top level is `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let marker = top.join(".git");
        let private = if marker.is_dir() {
            dunce::canonicalize(marker).ok()?
        } else {
            pointer(top, ".git", "gitdir: ")?
        };
        private.join("HEAD").symlink_metadata().ok()?;
        let common = pointer(&private, "commondir", "").unwrap_or_else(|| private.clone());
        Some(Self { top: top.to_owned(), private, common })
    }

    /// Whether `git worktree add` made this worktree.
    pub fn is_linked(&self) -> bool {
        self.private != self.common
    }

    /// Whether the repository itself names this worktree. Anyone can write a `.git` file that
    /// points at a repository, so that alone proves nothing.
    pub fn is_registered(&self) -> bool {
        let marker = self.top.join(".git");
        if !self.is_linked() {
            return self.common == marker;
        }
        self.private.starts_with(&self.common)
            && pointer(&self.private, "gitdir", "") == Some(marker)
    }

    /// The top level of each, the first one's included.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked =
            std::fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        let mut markers: Vec<_> =
            linked.filter_map(|it| pointer(&it.path(), "gitdir", "")).collect();
        markers.sort();
        let markers = [self.common.clone()].into_iter().chain(markers);
        markers.filter_map(|marker| Some(marker.parent()?.to_owned())).collect()
    }

    pub fn is_shallow(&self) -> bool {
        self.common.join("shallow").exists()
    }
}

/// The path that the file `name` in `folder` holds after `label`.
fn pointer(folder: &Path, name: &str, label: &str) -> Option<PathBuf> {
    let text = disk::settings(&folder.join(name))?;
    let target = text.strip_prefix(label)?.trim_end_matches(['\r', '\n']);
    dunce::canonicalize(folder.join(target)).ok()
}
