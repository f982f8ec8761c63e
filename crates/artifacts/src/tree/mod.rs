//! The documents on disk, and the index that says what each was made from.
//!
//! The files are the truth and the index only describes them, so whatever happens to the index, no
//! document goes unlisted. Both come with the repository and are not trusted: no link is followed,
//! and no path from the index is used as it stands.

mod disk;
mod entry;
mod error;
mod index;
mod layout;
mod names;
mod writer;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use knockon_model::{ArtifactSettings, Conflict, RepoPath, Warning, text};

use disk::Disk;
pub use entry::{Document, Entry, Format, Origin, Recipe, content_hash};
pub use error::TreeError;
use index::Index;
use layout::INDEX;
pub(crate) use layout::is_device;
pub use names::ArtifactType;
pub use writer::{Changes, Outcome, SetAside, Writer};

pub const MAX_DOCUMENT_BYTES: u64 = 10 << 20;
const LOCK: &str = "artifacts.lock";

type Result<T> = std::result::Result<T, TreeError>;

pub struct Tree {
    disk: Disk,
    settings: ArtifactSettings,
    lock: PathBuf,
}

/// Every document of a tree, in the order of their paths.
#[derive(Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// What is wrong with the index, if anything is.
    pub damage: Option<String>,
    pub warnings: Vec<Warning>,
}

impl Tree {
    /// Touches nothing. The lock is kept in `state_folder`, which git ignores.
    pub fn open(project: &Path, state_folder: &Path, settings: &ArtifactSettings) -> Self {
        let disk = Disk::new(project, &settings.root);
        Self { disk, settings: settings.clone(), lock: state_folder.join(LOCK) }
    }

    /// With another rule than the project's for a place that is taken, if one is given.
    pub fn resolving(mut self, conflict: Option<Conflict>) -> Self {
        self.settings.conflict = conflict.unwrap_or(self.settings.conflict);
        self
    }

    pub fn root(&self) -> &RepoPath {
        &self.settings.root
    }

    /// Whether a new document goes beside the one before it.
    pub fn keeps_versions(&self) -> bool {
        self.settings.conflict == Conflict::Timestamp
    }

    pub fn entries(&self) -> Result<Listing> {
        // Only so as not to see a save half done. A read-only checkout has no lock and no writer.
        let is_file = self.lock.symlink_metadata().is_ok_and(|it| it.is_file());
        let _turn =
            is_file.then(|| File::open(&self.lock).ok().filter(|it| it.lock_shared().is_ok()));
        self.list()
    }

    pub fn read(&self, entry: &Entry) -> Result<String> {
        Ok(text::decode(&self.disk.read(&entry.artifact_path, MAX_DOCUMENT_BYTES)?).into_owned())
    }

    /// Waits until no other thread or process is changing the tree. The state folder must exist.
    pub fn lock(&self) -> Result<Writer<'_>> {
        Writer::new(self)
    }

    fn list(&self) -> Result<Listing> {
        let (files, mut warnings) = self.disk.files()?;
        let Index { entries, damage } = Index::read(&self.disk, &self.inside(INDEX))?;
        if let Some(damage) = &damage {
            let message = format!("{damage}; repair it with `knockon artifacts rebuild`");
            warnings.push(Warning::new("damaged_artifact_index", message).at(&self.inside(INDEX)));
        }
        let mut claims = BTreeMap::<_, Vec<Entry>>::new();
        for entry in entries {
            // Worked out again, so that the root can move and an entry cannot point elsewhere.
            let place = layout::place(&entry.source_path, entry.artifact_path.name());
            claims.entry(self.inside(&place)).or_default().push(entry);
        }
        let describe =
            |path: RepoPath| self.describe(claims.remove(&path).unwrap_or_default(), path);
        let mut entries: Vec<_> = files.into_iter().filter_map(describe).collect();
        if self.keeps_versions() {
            mark_superseded(&mut entries);
        }
        Ok(Listing { entries, damage, warnings })
    }

    /// `None` for a file that is no document. A merge can leave several `claims` to one file.
    fn describe(&self, mut claims: Vec<Entry>, path: RepoPath) -> Option<Entry> {
        let place = path.relative_to(self.root())?;
        let source = layout::source_of(place)?;
        let pattern = &self.settings.file_name;
        if !names::is_document(path.name()) {
            return None;
        }
        let hash = self.disk.read(&path, MAX_DOCUMENT_BYTES).ok().map(|bytes| content_hash(&bytes));
        let fits = |entry: &Entry| hash.is_some() && entry.content_hash == hash;
        claims.sort_by_key(|entry| (fits(entry), !entry.is_mixed(), entry.created_at));
        let mut entry = claims.pop().unwrap_or_else(|| {
            Entry::found(source, names::type_of(path.name(), pattern), self.disk.modified(&path))
        });
        entry.edited = entry.content_hash.is_some() && !fits(&entry);
        let is_disputed = !fits(&entry) && claims.iter().any(|other| other.origin != entry.origin);
        if is_disputed || entry.is_mixed() {
            entry.origin = Origin::default();
        }
        entry.hash_on_disk = hash;
        entry.id = entry::id(place);
        entry.artifact_path = path;
        Some(entry)
    }

    fn inside(&self, place: &str) -> RepoPath {
        RepoPath::from_normal(&format!("{}/{place}", self.root()))
    }
}

/// Documents are versions of each other if they share a source, a type and a format.
fn mark_superseded(entries: &mut [Entry]) {
    let mut known: Vec<_> = entries.iter_mut().filter(|entry| !entry.unindexed).collect();
    // Within one second, a name gains the time and then a count.
    known.sort_by_cached_key(|it| {
        Reverse((it.created_at, it.artifact_path.len(), it.artifact_path.clone()))
    });
    let mut seen = BTreeSet::new();
    for entry in known {
        let format = entry.artifact_path.extension().map(str::to_lowercase);
        entry.superseded = !seen.insert((entry.source_path.clone(), entry.kind.clone(), format));
    }
}
