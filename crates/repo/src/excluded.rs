//! Folders that are never part of a project, whatever its ignore files say.

use rustc_hash::FxHashMap;

use knockon_model::RepoPath;

use crate::Root;
use crate::repository::Repository;
use crate::root::STATE_FOLDER;

pub const NAMES: [&str; 4] = [".git", STATE_FOLDER, "node_modules", "__pycache__"];

/// What marks the folder that holds it as a virtual environment or a cache.
pub const FOLDER_MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// Whether `nested` is another checkout of the project's own repository.
pub fn is_own_worktree(root: &Root, nested: &Repository) -> bool {
    root.repository().is_some_and(|ours| ours.common == nested.common)
}

/// Applies the rules to paths that come from git, looking at each folder once.
pub struct Excluded<'a> {
    root: &'a Root,
    folders: FxHashMap<String, bool>,
}

impl<'a> Excluded<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, folders: FxHashMap::default() }
    }

    /// Whether the walk would never reach `path`.
    pub fn holds(&mut self, path: &RepoPath) -> bool {
        path.split('/').any(|part| NAMES.contains(&part))
            || path.match_indices('/').any(|(at, _)| self.is_closed(&path[..at]))
    }

    /// Whether the walk would not go into `folder` on seeing what it is or holds.
    pub fn is_closed(&mut self, folder: &str) -> bool {
        if let Some(&known) = self.folders.get(folder) {
            return known;
        }
        let absolute = self.root.absolute(folder);
        let closed = absolute.is_symlink()
            || FOLDER_MARKERS.iter().any(|marker| absolute.join(marker).symlink_metadata().is_ok())
            || Repository::at(&absolute).is_some_and(|nested| is_own_worktree(self.root, &nested));
        self.folders.insert(folder.to_owned(), closed);
        closed
    }
}
