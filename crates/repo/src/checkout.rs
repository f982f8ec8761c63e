//! A project's files as they are on disk.

use std::io;
use std::path::PathBuf;

use knockon_model::{Files, Progress, RepoPath, Settings, Stamp, Tree};

use crate::{RepoError, Root, disk, walk};

/// The files that a walk found, and the means to read them.
#[derive(Clone, Debug)]
pub struct Checkout {
    root: Root,
    tree: Tree,
    skipped: Vec<(RepoPath, String)>,
    artifacts: Vec<RepoPath>,
    links: Vec<RepoPath>,
    ignored: Vec<RepoPath>,
    settings: Settings,
}

impl Checkout {
    /// Lists every file that git tracks or no ignore file leaves out, apart from dependencies,
    /// virtual environments, caches, other worktrees and artifacts. Links are not followed.
    pub fn walk(root: &Root, settings: Settings, progress: &Progress) -> Result<Self, RepoError> {
        let mut listing = walk::walk(root, settings.limits.files, progress)?;
        let in_tree = |path: &RepoPath| settings.artifacts.holds(path);
        let artifacts = listing.files.extract_if(.., |path| in_tree(path)).collect();
        listing.links.retain(|(path, _)| !in_tree(path));
        listing.skipped.retain(|(path, _)| !in_tree(path));
        listing.all_links.retain(|path| !in_tree(path));
        listing.ignored.retain(|path| !in_tree(path));
        Ok(Self {
            root: root.clone(),
            tree: Tree::new(listing.files).with_links(listing.links),
            skipped: listing.skipped,
            artifacts,
            links: listing.all_links,
            ignored: listing.ignored,
            settings,
        })
    }

    /// What the walk saw but could not take in, with the reason, sorted by path.
    pub fn skipped(&self) -> &[(RepoPath, String)] {
        &self.skipped
    }

    /// The files that were left out as part of the artifacts tree, sorted.
    pub fn artifacts(&self) -> &[RepoPath] {
        &self.artifacts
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

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn links(&self) -> &[RepoPath] {
        &self.links
    }

    fn ignored(&self) -> &[RepoPath] {
        &self.ignored
    }

    fn stamp(&self, path: &str) -> io::Result<Stamp> {
        disk::stamp(&self.locate(path)?.symlink_metadata()?)
    }

    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<Stamp> {
        let limit = self.settings.limits.source_bytes;
        disk::read(&self.locate(path)?, limit, buffer).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                let key = "`limits.source_file_mb` in knockon.toml";
                io::Error::new(
                    error.kind(),
                    format!("over the limit of {} MB, which {key} raises", limit >> 20),
                )
            }
            _ => error,
        })
    }
}
