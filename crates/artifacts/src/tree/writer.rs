//! Changing the tree, one process at a time.
//!
//! The order is backup, document, index. A process that is killed between two of them leaves a
//! document that looks edited or unknown, never an old one that the index calls fresh.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io;
use std::mem::take;

use jiff::Timestamp;
use knockon_model::{RepoPath, text};

use super::index::{self, MAX_INDEX_BYTES};
use super::layout::{self, BACKUPS, INDEX};
use super::names::{self, FOLDER_MARK};
use super::{Document, Entry, MAX_DOCUMENT_BYTES, Result, Tree, TreeError, content_hash, entry};

/// Holds the tree's lock until it is dropped.
pub struct Writer<'a> {
    tree: &'a Tree,
    entries: BTreeMap<RepoPath, Entry>,
    /// The documents as they were when a model was asked; `None` if none was.
    earlier: Option<&'a [Entry]>,
    changes: Changes,
    backups: Vec<String>,
    now: Timestamp,
    _lock: File,
}

/// What one change of the tree did.
#[derive(Debug, Default)]
pub struct Changes {
    pub outcomes: Vec<Outcome>,
    pub set_aside: Vec<SetAside>,
    /// Where the index went, if it was damaged or another tool's.
    pub index_backup: Option<RepoPath>,
}

/// A model's answer that went to the backups, since its document changed while it was awaited.
#[derive(Debug)]
pub struct SetAside {
    pub document: RepoPath,
    /// Otherwise it was saved or edited.
    pub was_deleted: bool,
    pub backup: RepoPath,
}

/// A document that was saved or deleted.
#[derive(Debug)]
pub struct Outcome {
    pub entry: Entry,
    /// Where the text that was there went, if knockon cannot make it again.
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
            earlier: None,
            changes: Changes::default(),
            backups: Vec::new(),
            now: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
            _lock: lock,
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// For documents that were asked for when the tree held `earlier`: what someone has deleted,
    /// saved or edited since then is left as it is.
    pub fn unless_changed_since(mut self, earlier: &'a [Entry]) -> Self {
        self.earlier = Some(earlier);
        self
    }

    /// If one cannot be written, those before it stay and are in the index. Of the others, those
    /// that a model wrote go to the backups, since they were paid for.
    pub fn save(mut self, documents: &[Document]) -> Result<Changes> {
        let names: Vec<_> = documents.iter().map(|it| self.name(it)).collect::<Result<_>>()?;
        let saved = documents.iter().zip(&names).try_for_each(|(it, name)| self.save_one(it, name));
        let done = self.changes.outcomes.len() + self.changes.set_aside.len();
        for (it, name) in documents.iter().zip(&names).skip(done) {
            let path = self.tree.inside(&layout::place(&it.source, name));
            let backup = it.recipe.as_ref().map(|_| self.back_up(&path, it.content.as_bytes()));
            self.backups.extend(backup.and_then(Result::ok).map(|it| it.to_string()));
        }
        self.finish(saved)
    }

    /// Paths that are no artifact's are passed over.
    pub fn delete(mut self, paths: &[RepoPath]) -> Result<Changes> {
        let deleted = paths.iter().try_for_each(|path| self.delete_one(path));
        self.finish(deleted)
    }

    /// Writes the index anew, with those of the documents that it lacked whose source exists.
    pub fn rebuild(mut self) -> Result<Changes> {
        let disk = &self.tree.disk;
        for entry in self.entries.values_mut().filter(|it| disk.exists(&it.source_path)) {
            entry.unindexed = false;
        }
        self.finish(Ok(()))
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

    fn save_one(&mut self, document: &Document, name: &str) -> Result<()> {
        let (tree, source) = (self.tree, &document.source);
        let path_of = |name: &str| tree.inside(&layout::place(source, name));
        if let Some(deleted) = self.deleted_predecessor(document, name) {
            return self.set_aside(document, deleted, true);
        }
        self.make_way(&path_of(name))?;
        let mut name = name.to_owned();
        if document.replaces.as_ref() != Some(&path_of(&name)) {
            let marked = format!("{FOLDER_MARK}{name}");
            let is_document = self.entries.contains_key(&path_of(&name));
            let is_needed = tree.disk.holds(source, &name) || self.is_mirror(&path_of(&name));
            if !is_document && (is_needed || self.entries.contains_key(&path_of(&marked))) {
                name = marked;
            }
            if tree.keeps_versions() && tree.disk.exists(&path_of(&name)) {
                name = self.free_name(&name, path_of);
            }
        }
        let path = path_of(&name);
        tree.disk.check_writable(&path)?;
        if self.was_written_meanwhile(&path) {
            return self.set_aside(document, path, false);
        }
        let place = layout::place(source, &name);
        let mut entry = Entry::written(document, path.clone(), &place, self.now);
        if let Some(old) = self.entries.get(&path) {
            entry.keep_prompt_of(old);
        }
        let backup = self.back_up_unless_replaceable(&path, Some((document, &entry)))?;
        tree.disk.write(&path, document.content.as_bytes())?;
        self.entries.insert(path, entry.clone());
        self.changes.outcomes.push(Outcome { entry, backup });
        Ok(())
    }

    /// The artifact that `document` was to replace or to follow, if it is gone by now.
    fn deleted_predecessor(&self, document: &Document, name: &str) -> Option<RepoPath> {
        let mut earlier = self.earlier?.iter().filter(|it| it.source_path == document.source);
        let old = match &document.replaces {
            Some(path) => earlier.find(|it| it.artifact_path == *path),
            None if self.tree.keeps_versions() => {
                let kind = (document.kind.to_string(), Some(document.format.extension()));
                earlier
                    .filter(|it| (it.kind.clone(), it.artifact_path.extension()) == kind)
                    .max_by_key(|it| (!it.superseded, !it.unindexed))
            }
            None => earlier.find(|it| unmarked_name(it) == name),
        }?;
        (!self.entries().any(|it| is_same_document(it, old))).then(|| old.artifact_path.clone())
    }

    /// Whether `path` got new text, other than a model's, while the model was awaited.
    fn was_written_meanwhile(&self, path: &RepoPath) -> bool {
        let (Some(earlier), Some(now)) = (self.earlier, self.entries.get(path)) else {
            return false;
        };
        let is_unchanged =
            |old: &Entry| is_same_document(old, now) && old.hash_on_disk == now.hash_on_disk;
        !now.is_generated(now.hash_on_disk.as_ref()) && !earlier.iter().any(is_unchanged)
    }

    fn set_aside(
        &mut self,
        answer: &Document,
        document: RepoPath,
        was_deleted: bool,
    ) -> Result<()> {
        let backup = self.back_up(&document, answer.content.as_bytes())?;
        self.changes.set_aside.push(SetAside { document, was_deleted, backup });
        Ok(())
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

    fn delete_one(&mut self, path: &RepoPath) -> Result<()> {
        let Some(entry) = self.entries.get(path) else { return Ok(()) };
        if entry.unindexed && !self.tree.disk.exists(&entry.source_path) {
            return Err(TreeError::NotOurs(path.clone()));
        }
        let backup = self.back_up_unless_replaceable(path, None)?;
        self.tree.disk.remove(path)?;
        let deleted = self.entries.remove(path).map(|entry| Outcome { entry, backup });
        self.changes.outcomes.extend(deleted);
        Ok(())
    }

    /// The text at `path` needs no backup if `new` is the same text, or if a model can be asked
    /// for it again. If `new` drops its prompt, both are kept. Reads the file again, since an editor
    /// takes no lock.
    fn back_up_unless_replaceable(
        &mut self,
        path: &RepoPath,
        new: Option<(&Document, &Entry)>,
    ) -> Result<Option<RepoPath>> {
        let disk = &self.tree.disk;
        if !disk.exists(path) {
            return Ok(None);
        }
        let bytes = disk.read(path, MAX_INDEX_BYTES)?;
        let old = self.entries.get(path);
        let can_be_remade = old.is_some_and(|entry| {
            entry.is_generated(Some(&content_hash(&bytes))) && disk.exists(&entry.source_path)
        });
        let is_same = new.is_some_and(|(it, _)| it.content.as_bytes() == bytes);
        let dropped = old.zip(new).filter(|(old, (_, new))| old.prompt != new.prompt);
        let prompt = dropped.and_then(|(old, _)| old.prompt.as_ref());
        if prompt.is_none() && (can_be_remade || is_same) {
            return Ok(None);
        }
        let backup = self.back_up(path, &bytes)?;
        if let Some(prompt) = prompt {
            disk.write(&RepoPath::from_normal(&format!("{backup}.prompt")), prompt.as_bytes())?;
        }
        self.backups.push(backup.to_string());
        Ok(Some(backup))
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

    fn finish(mut self, done: Result<()>) -> Result<Changes> {
        // A failed write may have left its draft.
        let indexed = self.tree.disk.remove_drafts().and_then(|()| self.write_index());
        let (changes, mut backups) = (take(&mut self.changes), take(&mut self.backups));
        backups.extend(changes.index_backup.iter().map(ToString::to_string));
        match done.and(indexed) {
            Ok(()) => Ok(changes),
            Err(cause) if backups.is_empty() => Err(cause),
            Err(cause) => Err(TreeError::AfterBackup { cause: cause.into(), backups }),
        }
    }

    fn write_index(&mut self) -> Result<()> {
        let (disk, path) = (&self.tree.disk, self.tree.inside(INDEX));
        let known: Vec<_> = self.entries().filter(|entry| !entry.unindexed).collect();
        if known.is_empty() && !disk.exists(&path) {
            return Ok(());
        }
        let unwritten = |cause: serde_json::Error| TreeError::Io {
            path: path.clone(),
            verb: "written",
            cause: cause.into(),
        };
        let new = index::render(known).map_err(unwritten)?;
        if disk.exists(&path) {
            let old = disk.read(&path, MAX_INDEX_BYTES)?;
            if !index::is_ours(&text::decode(&old)) {
                self.changes.index_backup = Some(self.back_up(&path, &old)?);
            }
        }
        disk.write(&path, new.as_bytes())
    }
}

/// A folder's document is still the same one after it has made way.
fn is_same_document(one: &Entry, other: &Entry) -> bool {
    one.source_path == other.source_path && unmarked_name(one) == unmarked_name(other)
}

fn unmarked_name(entry: &Entry) -> &str {
    entry.artifact_path.name().trim_start_matches(FOLDER_MARK)
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.tree.disk.remove_drafts() {
            tracing::debug!("{error}");
        }
    }
}
