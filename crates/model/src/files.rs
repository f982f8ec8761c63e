//! How crates that do no I/O of their own read a project.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::{RepoPath, Settings, Tree, text};

/// A project's files: on disk, or in memory for tests.
pub trait Files: Sync {
    fn tree(&self) -> &Tree;

    /// What `knockon.toml` said when the files were listed.
    fn settings(&self) -> &Settings;

    /// Every link that is not ignored, wherever it leads.
    fn links(&self) -> &[RepoPath] {
        &[]
    }

    /// The outermost files and folders that are ignored, such as `.env`. Sorted.
    fn ignored(&self) -> &[RepoPath] {
        &[]
    }

    /// The file's stamp, without reading it.
    fn stamp(&self, path: &str) -> io::Result<Stamp>;

    /// Replaces the content of `buffer` with the file's bytes, and returns its stamp from just
    /// before they were read. `path` may be any regular file inside the root, ignored ones
    /// included. A source file past the size limit is [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<Stamp>;

    /// The file as text, or `None` if it cannot be read.
    fn text(&self, path: &str) -> Option<String> {
        let mut bytes = Vec::new();
        self.read(path, &mut bytes).ok()?;
        Some(text::decode(&bytes).into_owned())
    }
}

/// What the file system says about a file. While it is equal, the content is taken to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// When the content was last written, in nanoseconds since 1970.
    pub modified: i64,
    /// When the file last changed in any way. Unlike `modified`, programs cannot set it back.
    /// Equal to `modified` where the system keeps no such time.
    pub changed: i64,
    /// Files keep their times when their folder is renamed, so one can take the place of another
    /// with the same size and times. 0 where the system gives no such number.
    pub inode: u64,
    /// False where the system has no such bit.
    pub is_executable: bool,
}

impl Stamp {
    /// Whether any write after `now` must give the file another stamp. File clocks tick as slowly
    /// as every two seconds.
    pub fn is_settled(self, now: SystemTime) -> bool {
        let changed = Duration::from_nanos(self.changed.max(0) as u64);
        UNIX_EPOCH + changed + Duration::from_secs(2) < now
    }
}

/// A project held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    tree: Tree,
    contents: BTreeMap<String, Vec<u8>>,
    settings: Settings,
}

impl MemoryFiles {
    /// Files below `node_modules` can be read but, as on disk, are not part of the tree.
    pub fn new<P: AsRef<str>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, C)>) -> Self {
        let contents: BTreeMap<String, Vec<u8>> = files
            .into_iter()
            .map(|(path, content)| (path.as_ref().to_owned(), content.as_ref().to_owned()))
            .collect();
        let listed =
            contents.keys().filter(|path| !path.split('/').any(|part| part == "node_modules"));
        let tree = Tree::new(listed.map(|path| RepoPath::from_normal(path)).collect());
        Self { tree, contents, settings: Settings::default() }
    }

    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// See [`Tree::with_links`].
    pub fn with_links(mut self, links: impl IntoIterator<Item = (RepoPath, RepoPath)>) -> Self {
        self.tree = self.tree.with_links(links);
        self
    }

    /// See [`Tree::with_ghosts`].
    pub fn with_ghosts(mut self, deleted: &[RepoPath]) -> Self {
        self.tree = self.tree.with_ghosts(deleted);
        self
    }

    fn content(&self, path: &str) -> io::Result<&[u8]> {
        let real = self.tree.through_links(path);
        let content = self.contents.get(real.as_deref().unwrap_or(path));
        content.map(Vec::as_slice).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Files for MemoryFiles {
    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn stamp(&self, path: &str) -> io::Result<Stamp> {
        let content = self.content(path)?;
        // Memory has no clock, so the content stands in for one: a moment in 1970.
        let time = (xxhash_rust::xxh3::xxh3_64(content) >> 16) as i64;
        Ok(Stamp { size: content.len() as u64, modified: time, changed: time, ..Stamp::default() })
    }

    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<Stamp> {
        self.content(path)?.clone_into(buffer);
        self.stamp(path)
    }
}
