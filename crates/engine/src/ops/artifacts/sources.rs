//! What documents are made from, and whether it has changed since.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, ErrorKind};

use knockon_artifacts::{Entry, Origin, Outcome, content_hash};
use knockon_model::{Files, RepoPath};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Artifact, ArtifactState};
use crate::{Call, Error, Result};

/// Past this, the index holds one hash for a folder in place of one for each file.
const MAX_NAMED_FILES: usize = 100;

/// The project as artifacts see it. Each file is read once at most.
pub(crate) struct Sources<'a> {
    call: Call<'a>,
    files: &'a dyn Files,
    hashes: RefCell<FxHashMap<RepoPath, std::result::Result<String, ErrorKind>>>,
}

impl<'a> Sources<'a> {
    pub fn new(call: Call<'a>, files: &'a dyn Files) -> Self {
        Self { call, files, hashes: RefCell::default() }
    }

    pub fn artifact(&self, entry: &Entry) -> Artifact {
        let (state, reason) = if self.is_gone(&entry.source_path) {
            let doubt =
                if entry.unindexed { ", and the index does not know this file" } else { "" };
            (ArtifactState::Orphaned, Some(format!("{} is gone{doubt}", entry.source_path)))
        } else {
            let history = if entry.superseded { "; there is a newer version" } else { "" };
            let reason = self.difference(entry).map(|reason| reason + history);
            (if reason.is_some() { ArtifactState::Stale } else { ArtifactState::Fresh }, reason)
        };
        Artifact::new(entry, state, reason)
    }

    /// Whether it is only kept as history, so that nothing need be done when it turns stale.
    pub fn is_history(&self, entry: &Entry) -> bool {
        entry.superseded && !self.is_gone(&entry.source_path)
    }

    pub fn outcome(&self, outcome: Outcome) -> Artifact {
        Artifact { backup_path: outcome.backup, ..self.artifact(&outcome.entry) }
    }

    /// All of a file or a folder as it is now.
    pub fn origin(&self, source: &RepoPath) -> Result<Origin> {
        let listing_hash = self.listing_hash(source);
        let paths: Vec<_> =
            if listing_hash.is_some() { self.below(source).collect() } else { vec![source] };
        let hashed = paths.iter().map(|&path| match self.hash(path) {
            Ok(hash) => Ok((path.clone(), hash)),
            Err(cause) => Err(Error::new(
                "FILE_UNREADABLE",
                format!("{path} cannot be read: {cause}"),
                "check its permissions",
            )),
        });
        let sources = hashed.collect::<Result<_>>()?;
        Ok(if paths.len() > MAX_NAMED_FILES {
            Origin { listing_hash, folder_hash: self.folder_hash(source), ..Origin::default() }
        } else {
            Origin { sources, listing_hash, folder_hash: None }
        })
    }

    /// For [`Origin::listing_hash`]; `None` for a file.
    pub fn listing_hash(&self, source: &RepoPath) -> Option<String> {
        let is_folder = source.is_root() || self.files.tree().is_folder(source);
        is_folder.then(|| digest(self.below(source).map(RepoPath::as_str)))
    }

    fn difference(&self, entry: &Entry) -> Option<String> {
        let (source, origin) = (&entry.source_path, &entry.origin);
        if !origin.is_known() {
            return Some("what it was made from is not known".to_owned());
        }
        let mut changes = origin.sources.iter().filter_map(|(path, then)| match self.hash(path) {
            Ok(now) => (now != *then).then(|| format!("{path} changed")),
            Err(ErrorKind::NotFound) => Some(format!("{path} is gone")),
            Err(cause) => Some(format!("{path} cannot be read: {cause}")),
        });
        if let Some(first) = changes.next() {
            let more = changes.count();
            return Some(if more == 0 { first } else { format!("{first} (and {more} more)") });
        }
        let folder = if source.is_root() { "the project" } else { source.as_str() };
        if origin.listing_hash != self.listing_hash(source) {
            return Some(format!("a file was added to or removed from {folder}"));
        }
        let differs =
            origin.folder_hash.is_some() && origin.folder_hash != self.folder_hash(source);
        differs.then(|| format!("a file in {folder} changed"))
    }

    /// `clean` deletes on this word, so what is merely ignored or closed to us is not gone.
    fn is_gone(&self, source: &RepoPath) -> bool {
        let tree = self.files.tree();
        if source.is_root() || tree.is_folder(source) {
            return false;
        }
        let absolute = self.call.workspace.root.absolute(source);
        match absolute.symlink_metadata() {
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
            // Git keeps no empty folder, and leaves Python's cache behind when it removes one.
            Ok(_) => fs::read_dir(absolute).is_ok_and(|mut children| {
                children.all(|child| child.is_ok_and(|it| it.file_name() == "__pycache__"))
            }),
        }
    }

    /// Without reports and the like, which differ between one checkout and the next.
    fn below(&self, folder: &RepoPath) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        let (tree, artifacts) = (self.files.tree(), &self.files.settings().artifacts);
        let counts =
            move |path: &RepoPath| !artifacts.holds(path) && !knockon_insight::is_by_product(path);
        tree.below(folder)
            .filter(move |(file, path)| !tree.is_ghost(*file) && counts(path))
            .map(|(_, path)| path)
    }

    fn folder_hash(&self, folder: &RepoPath) -> Option<String> {
        let hashes: Option<Vec<_>> = self.below(folder).map(|path| self.hash(path).ok()).collect();
        Some(digest(hashes?.iter().map(String::as_str)))
    }

    fn hash(&self, path: &RepoPath) -> std::result::Result<String, ErrorKind> {
        let mut hashes = self.hashes.borrow_mut();
        let read = || self.read_hash(path).map_err(|error| error.kind());
        hashes.entry(path.clone()).or_insert_with(read).clone()
    }

    fn read_hash(&self, path: &RepoPath) -> io::Result<String> {
        let mut bytes = Vec::new();
        match self.files.read(path, &mut bytes) {
            Ok(_) => Ok(content_hash(&bytes)),
            // The refusal shows that it is a regular file inside the project.
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                let mut hasher = Xxh3Default::new();
                io::copy(&mut File::open(self.call.workspace.root.absolute(path))?, &mut hasher)?;
                Ok(format!("{:016x}", hasher.digest()))
            }
            Err(error) => Err(error),
        }
    }
}

fn digest<'t>(parts: impl Iterator<Item = &'t str>) -> String {
    let mut hasher = Xxh3Default::new();
    for part in parts {
        hasher.update(part.as_bytes());
        hasher.update(b"\0");
    }
    format!("{:016x}", hasher.digest())
}
