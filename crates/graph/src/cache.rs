//! Each file's imports, remembered between calls.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use knockon_model::{FileId, Files, Language, Progress, RepoPath, Stamp, text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::imports::Imports;
use crate::{Skipped, support};

/// Made by `build.rs` from the scanners' source, so that a change to one outdates every cache.
const VERSION: &str = env!("SCANNER_VERSION");

/// What it costs to read a file again besides its size, and to save an entry, in bytes scanned.
const READ_COST: u64 = 4096;
const SAVE_COST: u64 = 32;

/// The imports of every source file, with what is needed to tell that they still hold.
#[derive(Debug, Default)]
pub struct Cache {
    entries: FxHashMap<RepoPath, Entry>,
    /// What a process that loads the saved cache would have to do again, in bytes scanned.
    unsaved: u64,
    parsed: usize,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    /// `None` if the file was so new that a second write could leave its stamp unchanged.
    stamp: Option<Stamp>,
    content: u64,
    imports: Imports,
}

enum Refresh {
    Same,
    Restamped(Option<Stamp>),
    Parsed(Entry),
    /// With the reason, unless the file is gone.
    Unread(Option<String>),
}

impl Cache {
    /// Reads a saved cache. One that is missing, damaged or of another version is empty.
    pub fn load(file: &Path) -> Self {
        let entries = fs::read(file).ok().and_then(|bytes| decode(&bytes));
        Self { entries: entries.unwrap_or_default(), ..Self::default() }
    }

    /// Replaces `file` in one step, unless that costs more than learning the news again.
    pub fn save(&mut self, file: &Path) -> io::Result<()> {
        if self.unsaved <= self.entries.len() as u64 * SAVE_COST {
            return Ok(());
        }
        let body = postcard::to_stdvec(&self.entries).map_err(io::Error::other)?;
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
        draft.write_all(&checksum(&body))?;
        draft.write_all(&body)?;
        draft.persist(file)?;
        self.unsaved = 0;
        Ok(())
    }

    /// How many files the last build had to parse.
    pub fn parsed(&self) -> usize {
        self.parsed
    }

    /// Brings the cache up to date, and returns each file's imports by its index in the tree.
    pub(crate) fn refresh(
        &mut self,
        files: &dyn Files,
        progress: &Progress,
    ) -> (Vec<Option<&Imports>>, Vec<Skipped>) {
        let tree = files.tree();
        let sources: Vec<_> = (tree.paths().par_iter().enumerate())
            .filter_map(|(index, path)| Some((FileId(index as u32), path, Language::of(path)?)))
            .filter(|&(file, ..)| !tree.is_ghost(file))
            .collect();
        progress.begin("Reading imports", sources.len() as u64);
        let now = SystemTime::now();
        let refreshes: Vec<(Refresh, u64)> = sources
            .par_iter()
            .map_init(Vec::new, |buffer, &(_, path, language)| {
                progress.advance(1);
                let known = self.entries.get(path);
                // An entry that is passed over keeps its old stamp, so the next build looks again.
                if progress.is_cancelled()
                    || known.is_some_and(|entry| entry.has_stamp_of(files, path))
                {
                    return (Refresh::Same, 0);
                }
                let refresh = examine(files, path, language, known, buffer, now);
                (refresh, READ_COST + buffer.len() as u64)
            })
            .collect();

        let mut skipped = Vec::new();
        let mut present = sources.len();
        self.entries.reserve(present.saturating_sub(self.entries.len()));
        self.parsed = 0;
        for (&(_, path, _), (refresh, cost)) in sources.iter().zip(refreshes) {
            match refresh {
                Refresh::Same => continue,
                Refresh::Restamped(stamp) => {
                    self.entries.entry(path.clone()).and_modify(|entry| entry.stamp = stamp);
                }
                Refresh::Parsed(entry) => {
                    self.parsed += 1;
                    self.entries.insert(path.clone(), entry);
                }
                Refresh::Unread(reason) => {
                    skipped.extend(reason.map(|reason| Skipped { path: path.clone(), reason }));
                    present -= 1;
                    self.unsaved += self.entries.remove(path).map_or(0, |_| READ_COST);
                    continue;
                }
            }
            self.unsaved += cost;
        }
        if self.entries.len() > present {
            self.unsaved += (self.entries.len() - present) as u64 * READ_COST;
            self.entries.retain(|path, _| tree.id(path).is_some_and(|file| !tree.is_ghost(file)));
        }

        let mut imports = vec![None; tree.len()];
        for (file, path, _) in sources {
            imports[file.index()] = self.entries.get(path).map(|entry| &entry.imports);
        }
        (imports, skipped)
    }
}

impl Entry {
    fn has_stamp_of(&self, files: &dyn Files, path: &str) -> bool {
        self.stamp.is_some_and(|stamp| {
            stamp.size <= files.settings().limits.source_bytes
                && files.stamp(path).is_ok_and(|current| current == stamp)
        })
    }
}

fn examine(
    files: &dyn Files,
    path: &RepoPath,
    language: Language,
    known: Option<&Entry>,
    buffer: &mut Vec<u8>,
    now: SystemTime,
) -> Refresh {
    let stamp = match files.read(path, buffer) {
        Ok(stamp) => stamp.is_settled(now).then_some(stamp),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Refresh::Unread(None),
        Err(error) => return Refresh::Unread(Some(error.to_string())),
    };
    let content = xxh3_64(buffer);
    if let Some(entry) = known.filter(|entry| entry.content == content) {
        return if entry.stamp == stamp { Refresh::Same } else { Refresh::Restamped(stamp) };
    }
    match (support(language.ecosystem()).scan)(path, &text::decode(buffer)) {
        Ok(mut imports) => {
            imports.0.shrink_to_fit();
            Refresh::Parsed(Entry { stamp, content, imports })
        }
        Err(reason) => Refresh::Unread(Some(reason)),
    }
}

fn decode(bytes: &[u8]) -> Option<FxHashMap<RepoPath, Entry>> {
    let (sum, body) = bytes.split_first_chunk()?;
    if *sum != checksum(body) {
        return None;
    }
    // The checksum vouches for the paths, so they need not be normalised again.
    let entries: Vec<(&str, Entry)> = postcard::from_bytes(body).ok()?;
    Some(entries.into_iter().map(|(path, entry)| (RepoPath::from_normal(path), entry)).collect())
}

fn checksum(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, xxh3_64(VERSION.as_bytes())).to_le_bytes()
}
