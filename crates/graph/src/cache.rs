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

use crate::Skipped;
use crate::imports::Imports;

/// Made by `build.rs` from the scanners' source, so that a change to one outdates every cache.
const VERSION: &str = env!("SCANNER_VERSION");

/// What it costs to read a file again besides its size, and to save an entry, in bytes scanned.
const READ_COST: u64 = 4096;
const SAVE_COST: u64 = 32;

type Scan = fn(&RepoPath, Language, &str, &mut Imports) -> Result<(), String>;

/// The imports of every source file, with what is needed to tell that they still hold.
#[derive(Debug, Default)]
pub struct Cache {
    entries: FxHashMap<RepoPath, Entry>,
    /// What a process that loads the saved cache would have to do again, in bytes scanned.
    unsaved: u64,
    parsed: usize,
}

#[derive(Debug)]
struct Entry {
    /// `None` if the file was so new that a second write could leave its stamp unchanged.
    stamp: Option<Stamp>,
    content: u64,
    imports: Imports,
}

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    path: &'a str,
    stamp: Option<Stamp>,
    content: u64,
    #[serde(serialize_with = "as_bytes")]
    imports: &'a [u8],
}

fn as_bytes<S: serde::Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

enum Finding {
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
        let records = self.entries.iter().map(|(path, entry)| Record {
            path,
            stamp: entry.stamp,
            content: entry.content,
            imports: &entry.imports.0,
        });
        let body = postcard::to_stdvec(&records.collect::<Vec<_>>()).map_err(io::Error::other)?;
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
        scan: Scan,
    ) -> (Vec<Option<&Imports>>, Vec<Skipped>) {
        let tree = files.tree();
        let sources: Vec<_> = (tree.paths().par_iter().enumerate())
            .filter_map(|(index, path)| Some((FileId(index as u32), path, Language::of(path)?)))
            .filter(|&(file, ..)| !tree.is_ghost(file))
            .collect();
        progress.begin("Reading imports", sources.len() as u64);
        let now = SystemTime::now();
        let findings: Vec<(Finding, u64)> = sources
            .par_iter()
            .map_init(Vec::new, |buffer, &(_, path, language)| {
                progress.advance(1);
                let known = self.entries.get(path);
                // An entry that is passed over keeps its old stamp, so the next build looks again.
                if progress.is_cancelled()
                    || known.is_some_and(|entry| entry.has_stamp_of(files, path))
                {
                    return (Finding::Same, 0);
                }
                let scan = |source: &str, imports: &mut _| scan(path, language, source, imports);
                (examine(files, path, known, buffer, now, scan), READ_COST + buffer.len() as u64)
            })
            .collect();

        let mut skipped = Vec::new();
        let mut present = sources.len();
        self.entries.reserve(present.saturating_sub(self.entries.len()));
        self.parsed = 0;
        for (&(_, path, _), (finding, cost)) in sources.iter().zip(findings) {
            match finding {
                Finding::Same => continue,
                Finding::Restamped(stamp) => {
                    self.entries.entry(path.clone()).and_modify(|entry| entry.stamp = stamp);
                }
                Finding::Parsed(entry) => {
                    self.parsed += 1;
                    self.entries.insert(path.clone(), entry);
                }
                Finding::Unread(reason) => {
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
    path: &str,
    known: Option<&Entry>,
    buffer: &mut Vec<u8>,
    now: SystemTime,
    scan: impl FnOnce(&str, &mut Imports) -> Result<(), String>,
) -> Finding {
    let stamp = match files.read(path, buffer) {
        Ok(stamp) => stamp.is_settled(now).then_some(stamp),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Finding::Unread(None),
        Err(error) => return Finding::Unread(Some(error.to_string())),
    };
    let content = xxh3_64(buffer);
    if let Some(entry) = known.filter(|entry| entry.content == content) {
        return if entry.stamp == stamp { Finding::Same } else { Finding::Restamped(stamp) };
    }
    let mut imports = Imports::default();
    match scan(&text::decode(buffer), &mut imports) {
        Ok(()) => {
            imports.0.shrink_to_fit();
            Finding::Parsed(Entry { stamp, content, imports })
        }
        Err(reason) => Finding::Unread(Some(reason)),
    }
}

fn decode(bytes: &[u8]) -> Option<FxHashMap<RepoPath, Entry>> {
    let (sum, body) = bytes.split_first_chunk()?;
    if *sum != checksum(body) {
        return None;
    }
    let records: Vec<Record<'_>> = postcard::from_bytes(body).ok()?;
    let entry = |record: Record<'_>| {
        let Record { path, stamp, content, imports } = record;
        (RepoPath::from_normal(path), Entry { stamp, content, imports: Imports(imports.to_vec()) })
    };
    Some(records.into_iter().map(entry).collect())
}

fn checksum(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, xxh3_64(VERSION.as_bytes())).to_le_bytes()
}
