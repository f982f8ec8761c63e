//! A project's files as they are on disk.

use std::io;
use std::path::PathBuf;

use knockon_model::{Files, Progress, RepoPath, Stamp, Tree};

use crate::{RepoError, Root, disk, walk};

/// The limits of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkOptions {
    pub max_files: usize,
    /// No larger file is read.
    pub max_source_bytes: u64,
}

impl Default for WalkOptions {
    fn default() -> Self {
        Self { max_files: 1_000_000, max_source_bytes: 16 << 20 }
    }
}

/// The files that a walk found, and the means to read them.
#[derive(Clone, Debug)]
pub struct Checkout {
    root: Root,
    tree: Tree,
    skipped: Vec<(RepoPath, String)>,
    max_source_bytes: u64,
}

impl Checkout {
    /// Lists every file that git tracks or no ignore file leaves out, apart from dependencies,
    /// virtual environments, caches and other worktrees. Links are not followed.
    pub fn walk(
        root: &Root,
        options: &WalkOptions,
        progress: &Progress,
    ) -> Result<Self, RepoError> {
        let listing = walk::walk(root, options.max_files, progress)?;
        Ok(Self {
            root: root.clone(),
            tree: Tree::new(listing.files).with_links(listing.links),
            skipped: listing.skipped,
            max_source_bytes: options.max_source_bytes,
        })
    }

    /// What the walk saw but could not take in, with the reason, sorted by path.
    pub fn skipped(&self) -> &[(RepoPath, String)] {
        &self.skipped
    }

    /// See [`Tree::with_ghosts`].
    pub fn with_ghosts(mut self, deleted: &[RepoPath]) -> Self {
        if !deleted.is_empty() {
            self.tree = self.tree.with_ghosts(deleted);
        }
        self
    }

    /// Where `path` is, with no link on the way there.
    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        // The walk has seen that no folder above a file of the tree is a link.
        if self.tree.id(path).is_some_and(|file| !self.tree.is_ghost(file)) {
            return Ok(self.root.absolute(path));
        }
        let outside = || io::Error::new(io::ErrorKind::PermissionDenied, "outside the project");
        let absolute = self.root.absolute(&RepoPath::parse(path).ok_or_else(outside)?);
        // Most paths that resolvers try do not exist, which one call shows.
        absolute.symlink_metadata()?;
        let real = dunce::canonicalize(absolute)?;
        if real.starts_with(self.root.path()) { Ok(real) } else { Err(outside()) }
    }
}

impl Files for Checkout {
    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn stamp(&self, path: &str) -> io::Result<Stamp> {
        disk::stamp(&self.locate(path)?.symlink_metadata()?)
    }

    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<Stamp> {
        disk::read(&self.locate(path)?, self.max_source_bytes, buffer)
    }
}
