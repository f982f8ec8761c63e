//! Changing the tree, one process at a time.
//!
//! The order is backup, document, index. A process that is killed between two of them leaves a
//! document that looks edited or unknown, never an old one that the index calls fresh.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io;

use jiff::Timestamp;
use knockon_model::{Conflict, RepoPath};

use super::index::{self, INDEX, MAX_INDEX_BYTES};
use super::layout::{self, BACKUPS};
use super::names::{self, FOLDER_MARK};
use super::{Document, Entry, MAX_DOCUMENT_BYTES, Result, Tree, TreeError, content_hash, entry};

/// Holds the tree's lock until it is dropped.
pub struct Writer<'a> {
    tree: &'a Tree,
    entries: BTreeMap<RepoPath, Entry>,
    index_is_damaged: bool,
    now: Timestamp,
    _lock: File,
}

/// A document that was saved or deleted.
#[derive(Debug)]
pub struct Outcome {
    pub entry: Entry,
    /// Where the text that was there went, if it was not knockon's own.
    pub backup: Option<RepoPath>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(tree: &'a Tree) -> Result<Self> {
        if tree.lock.symlink_metadata().is_ok_and(|it| !it.is_file()) {
            return Err(TreeError::Lock(io::Error::other("its lock is not a regular file")));
        }
        let opened = OpenOptions::new().write(true).create(true).truncate(false).open(&tree.lock);
        let lock = opened.and_then(|file| file.lock().map(|()| file)).map_err(TreeError::Lock)?;
        let listing = tree.list()?;
        tree.disk.remove_drafts()?;
        Ok(Self {
            tree,
            entries: listing.entries.into_iter().map(|it| (it.artifact_path.clone(), it)).collect(),
            index_is_damaged: listing.damage.is_some(),
            now: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
            _lock: lock,
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// If one cannot be written, those before it stay and are in the index.
    pub fn save(mut self, documents: &[Document]) -> Result<Vec<Outcome>> {
        let names: Vec<_> = documents.iter().map(|it| self.name(it)).collect::<Result<_>>()?;
        let saved = documents.iter().zip(names).map(|(it, name)| self.save_one(it, name)).collect();
        self.finish(saved)
    }

    /// Paths that are no artifact's are passed over.
    pub fn delete(mut self, paths: &[RepoPath]) -> Result<Vec<Outcome>> {
        let deleted = paths.iter().filter_map(|path| self.delete_one(path).transpose()).collect();
        self.finish(deleted)
    }

    /// Writes the index anew, with those of the documents that it lacked whose source exists.
    /// Returns where a damaged index went.
    pub fn rebuild(mut self) -> Result<Option<RepoPath>> {
        let disk = &self.tree.disk;
        for entry in self.entries.values_mut().filter(|it| disk.exists(&it.source_path)) {
            entry.unindexed = false;
        }
        self.write_index()
    }

    fn name(&self, document: &Document) -> Result<String> {
        let Document { source, kind, format, content, .. } = document;
        if content.len() as u64 > MAX_DOCUMENT_BYTES {
            let name = format!("the {kind} of {source}");
            return Err(TreeError::TooLarge { name, limit: MAX_DOCUMENT_BYTES });
        }
        let replaced = document.replaces.as_ref().and_then(|path| self.entries.get(path));
        match replaced.filter(|entry| entry.source_path == *source) {
            Some(entry) => Ok(entry.artifact_path.name().to_owned()),
            None => names::file_name(&self.tree.settings.file_name, kind, *format),
        }
    }

    fn save_one(&mut self, document: &Document, name: String) -> Result<Outcome> {
        let (tree, source) = (self.tree, &document.source);
        let path_of = |name: &str| tree.inside(&layout::place(source, name));
        self.make_way(&path_of(&name))?;
        let mut name = name;
        if document.replaces.as_ref() != Some(&path_of(&name)) {
            let marked = format!("{FOLDER_MARK}{name}");
            let is_document = self.entries.contains_key(&path_of(&name));
            let is_needed = tree.disk.holds(source, &name) || self.is_mirror(&path_of(&name));
            if !is_document && (is_needed || self.entries.contains_key(&path_of(&marked))) {
                name = marked;
            }
            if tree.settings.conflict == Conflict::Timestamp && tree.disk.exists(&path_of(&name)) {
                name = self.free_name(&name, path_of);
            }
        }
        let path = path_of(&name);
        tree.disk.check_writable(&path)?;
        let backup = self.back_up_unless_ours(&path)?;
        tree.disk.write(&path, document.content.as_bytes())?;
        let entry = Entry::written(document, path.clone(), &layout::place(source, &name), self.now);
        self.entries.insert(path, entry.clone());
        Ok(Outcome { entry, backup })
    }

    /// Whether documents lie below `path`, in any letter case.
    fn is_mirror(&self, path: &RepoPath) -> bool {
        let folder = format!("{}/", path.to_lowercase());
        self.entries.keys().any(|known| known.to_lowercase().starts_with(&folder))
    }

    /// Renames a folder's document that has the name of a folder that `path` needs.
    fn make_way(&mut self, path: &RepoPath) -> Result<()> {
        let lower = path.to_lowercase();
        let blocks = |known: &&RepoPath| {
            lower.strip_prefix(&known.to_lowercase()).is_some_and(|rest| rest.starts_with('/'))
        };
        let Some(old) = self.entries.keys().find(blocks).cloned() else { return Ok(()) };
        let place =
            layout::place(&self.entries[&old].source_path, &format!("{FOLDER_MARK}{}", old.name()));
        let new = self.tree.inside(&place);
        if self.tree.disk.exists(&new) {
            return Err(TreeError::InTheWay(old));
        }
        self.tree.disk.rename(&old, &new)?;
        let moved = |entry| Entry { id: entry::id(&place), artifact_path: new.clone(), ..entry };
        let moved = self.entries.remove(&old).map(moved);
        self.entries.extend(moved.map(|entry| (new, entry)));
        Ok(())
    }

    fn delete_one(&mut self, path: &RepoPath) -> Result<Option<Outcome>> {
        let Some(entry) = self.entries.get(path) else { return Ok(None) };
        if entry.unindexed && !self.tree.disk.exists(&entry.source_path) {
            return Err(TreeError::NotOurs(path.clone()));
        }
        let backup = self.back_up_unless_ours(path)?;
        self.tree.disk.remove(path)?;
        Ok(self.entries.remove(path).map(|entry| Outcome { entry, backup }))
    }

    /// Reads the file again, since an editor takes no lock.
    fn back_up_unless_ours(&self, path: &RepoPath) -> Result<Option<RepoPath>> {
        if !self.tree.disk.exists(path) {
            return Ok(None);
        }
        let bytes = self.tree.disk.read(path, MAX_INDEX_BYTES)?;
        let written = self.entries.get(path).and_then(|entry| entry.content_hash.as_ref());
        (written != Some(&content_hash(&bytes))).then(|| self.back_up(path, &bytes)).transpose()
    }

    fn back_up(&self, path: &RepoPath, bytes: &[u8]) -> Result<RepoPath> {
        let folder = &path.folder()[self.tree.root().len()..];
        let path_of = |name: &str| self.tree.inside(&format!("{BACKUPS}{folder}/{name}"));
        let backup = path_of(&self.free_name(path.name().trim_start_matches('.'), path_of));
        self.tree.disk.write(&backup, bytes)?;
        Ok(backup)
    }

    fn free_name(&self, name: &str, path_of: impl Fn(&str) -> RepoPath) -> String {
        let mut names = (1..).map(|attempt| names::stamped(name, self.now, attempt));
        names.find(|name| !self.tree.disk.exists(&path_of(name))).unwrap_or_default()
    }

    fn finish<T>(&self, done: Result<T>) -> Result<T> {
        // A failed write may have left its draft.
        let indexed = self.tree.disk.remove_drafts().and_then(|()| self.write_index());
        done.and_then(|done| indexed.map(|_| done))
    }

    fn write_index(&self) -> Result<Option<RepoPath>> {
        let (disk, path) = (&self.tree.disk, self.tree.inside(INDEX));
        let known: Vec<_> = self.entries().filter(|entry| !entry.unindexed).collect();
        if known.is_empty() && !disk.exists(&path) {
            return Ok(None);
        }
        let unwritten = |cause: serde_json::Error| TreeError::Io {
            path: path.clone(),
            verb: "written",
            cause: cause.into(),
        };
        let text = index::render(known).map_err(unwritten)?;
        let keep = || self.back_up(&path, &disk.read(&path, MAX_INDEX_BYTES)?);
        let backup = self.index_is_damaged.then(keep).transpose()?;
        disk.write(&path, text.as_bytes())?;
        Ok(backup)
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.tree.disk.remove_drafts() {
            tracing::debug!("{error}");
        }
    }
}
