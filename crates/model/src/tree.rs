//! The list of a project's files.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::RepoPath;

/// A file's place in a [`Tree`]. Ids sort as their paths do, and mean nothing in another tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The files of a project, sorted by the bytes of their paths.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    paths: Vec<RepoPath>,
    ids: FxHashMap<RepoPath, FileId>,
    links: FxHashMap<RepoPath, RepoPath>,
    ghosts: Vec<FileId>,
}

impl Tree {
    pub fn new(mut paths: Vec<RepoPath>) -> Self {
        paths.sort();
        paths.dedup();
        let ids = paths.iter().cloned().zip((0..).map(FileId)).collect();
        Self { paths, ids, ..Self::default() }
    }

    /// Adds the symbolic links that stay inside the root, each with its final target (a file or
    /// a folder). A link is not a file of the tree.
    pub fn with_links(mut self, links: impl IntoIterator<Item = (RepoPath, RepoPath)>) -> Self {
        self.links.extend(links);
        self
    }

    /// Adds files that no longer exist, so that imports of them still resolve.
    pub fn with_ghosts(&self, deleted: &[RepoPath]) -> Self {
        let mut tree = Self::new([self.paths.as_slice(), deleted].concat());
        tree.links.clone_from(&self.links);
        let gone = deleted.iter().filter(|path| self.id(path).is_none());
        let gone = gone.chain(self.ghosts.iter().map(|&ghost| self.path(ghost)));
        tree.ghosts = gone.filter_map(|path| tree.id(path)).collect();
        tree.ghosts.sort();
        tree
    }

    pub fn is_ghost(&self, file: FileId) -> bool {
        self.ghosts.binary_search(&file).is_ok()
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Every path, indexed by [`FileId::index`].
    pub fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &RepoPath)> {
        (0..).map(FileId).zip(&self.paths)
    }

    pub fn path(&self, file: FileId) -> &RepoPath {
        &self.paths[file.index()]
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    /// Like [`id`](Self::id), but `path` may be a link or pass through one.
    pub fn find(&self, path: &str) -> Option<FileId> {
        self.id(path).or_else(|| self.id(&self.through_links(path)?))
    }

    /// What `path` stands for, if it is a link or passes through one.
    pub fn through_links(&self, path: &str) -> Option<RepoPath> {
        if self.links.is_empty() {
            return None;
        }
        let mut real = RepoPath::root();
        let mut followed = false;
        for part in path.split('/') {
            real = real.join(part)?;
            if let Some(target) = self.links.get(&real) {
                real = target.clone();
                followed = true;
            }
        }
        followed.then_some(real)
    }

    /// The links, each with its target, in no particular order.
    pub fn links(&self) -> impl Iterator<Item = (&RepoPath, &RepoPath)> {
        self.links.iter()
    }

    /// Whether any file lies below `folder`.
    pub fn is_folder(&self, folder: &str) -> bool {
        !self.range_below(folder).is_empty()
    }

    /// The files at any depth below `folder`.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (FileId, &RepoPath)> + use<'_> {
        self.range_below(folder).map(|at| (FileId(at as u32), &self.paths[at]))
    }

    fn range_below(&self, folder: &str) -> Range<usize> {
        if folder.is_empty() {
            return 0..self.len();
        }
        let prefix = format!("{folder}/");
        let start = self.paths.partition_point(|path| path.as_str() < prefix.as_str());
        start..start + self.paths[start..].partition_point(|path| path.starts_with(&prefix))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(names: &[&str]) -> Vec<RepoPath> {
        names.iter().map(|name| RepoPath::from_normal(name)).collect()
    }

    #[test]
    fn a_folder_holds_only_what_is_below_it() {
        let tree = Tree::new(paths(&["a.b/x", "a/x", "a/y/z", "a0", "ab/x"]));
        let below: Vec<_> = tree.below("a").map(|(_, path)| path.as_str()).collect();
        assert_eq!(below, ["a/x", "a/y/z"]);
        assert!(!tree.is_folder("a0"));
    }

    #[test]
    fn a_path_through_a_link_finds_the_real_file() {
        let link = (RepoPath::from_normal("app/lib"), RepoPath::from_normal("shared"));
        let tree = Tree::new(paths(&["shared/x.js"])).with_links([link]);
        assert_eq!(tree.find("app/lib/x.js"), Some(FileId(0)));
        assert_eq!(tree.id("app/lib/x.js"), None);
    }

    #[test]
    fn a_file_that_exists_is_no_ghost() {
        let tree = Tree::new(paths(&["b"])).with_ghosts(&paths(&["a", "b"]));
        assert!(tree.is_ghost(tree.id("a").unwrap()));
        assert!(!tree.is_ghost(tree.id("b").unwrap()));
    }
}
