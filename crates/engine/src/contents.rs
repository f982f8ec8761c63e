//! The content of every file, without reading those that have not changed.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use knockon_model::{ContentId, Files, Manifest, RepoPath, Stamp};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Call;
use crate::workspace::lock;

const CONTENTS: &str = "contents";
const FORMAT: u64 = 3;

/// What was last seen of each file, in path order.
#[derive(Debug, Default)]
pub(crate) struct Contents(Vec<Seen>);

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
struct Seen {
    path: RepoPath,
    content: ContentId,
    stamp: Stamp,
    settled: bool,
}

impl Call<'_> {
    /// The files as they are. One written after `unknown_after` (in nanoseconds since 1970) gets
    /// unknown content: evidence from that moment cannot vouch for it.
    pub(crate) fn manifest(&self, files: &dyn Files, unknown_after: Option<i64>) -> Manifest {
        let workspace = self.workspace;
        let mut known = lock(&workspace.contents);
        let known = known.get_or_insert_with(|| {
            workspace.cache_file(CONTENTS).and_then(|it| Contents::load(&it)).unwrap_or_default()
        });
        self.progress.begin("Comparing files", files.tree().len() as u64);
        let now = SystemTime::now();
        let paths =
            files.tree().paths().par_iter().filter(|path| !knockon_insight::is_by_product(path));
        let look = |buffer: &mut Vec<u8>, path| {
            self.progress.advance(1);
            known.look(files, path, buffer, now)
        };
        let seen: Vec<Seen> = paths.map_init(Vec::new, look).flatten_iter().collect();
        if seen != known.0 {
            known.0 = seen;
            workspace.save_cache(CONTENTS, |file| known.save(file));
        }
        let vouched = |seen: &Seen| match unknown_after {
            Some(moment) if seen.stamp.modified > moment => (seen.path.clone(), ContentId::UNKNOWN),
            _ => (seen.path.clone(), seen.content),
        };
        Manifest(known.0.iter().map(vouched).collect())
    }

    /// Of the files in the last manifest.
    pub(crate) fn executables(&self) -> Vec<RepoPath> {
        let known = lock(&self.workspace.contents);
        let all = known.iter().flat_map(|contents| &contents.0);
        all.filter(|seen| seen.stamp.is_executable).map(|seen| seen.path.clone()).collect()
    }
}

impl Contents {
    fn look(
        &self,
        files: &dyn Files,
        path: &RepoPath,
        buffer: &mut Vec<u8>,
        now: SystemTime,
    ) -> Option<Seen> {
        let stamp = files.stamp(path).ok()?;
        let known = self.0.binary_search_by(|seen| seen.path.cmp(path)).ok().map(|at| &self.0[at]);
        if let Some(seen) = known.filter(|seen| seen.settled && seen.stamp == stamp) {
            return Some(seen.clone());
        }
        let content = match files.read(path, buffer) {
            Ok(_) => ContentId::of(buffer),
            // Too large or closed to us: its stamp has to stand for it.
            Err(_) => ContentId::of(format!("{} {}", stamp.size, stamp.changed).as_bytes()),
        };
        Some(Seen { path: path.clone(), content, stamp, settled: stamp.is_settled(now) })
    }

    fn load(file: &Path) -> Option<Self> {
        let bytes = fs::read(file).ok()?;
        let (sum, body) = bytes.split_first_chunk()?;
        (*sum == checksum(body)).then(|| postcard::from_bytes(body).ok().map(Self))?
    }

    fn save(&self, file: &Path) -> io::Result<()> {
        let body = postcard::to_stdvec(&self.0).map_err(io::Error::other)?;
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
        draft.write_all(&checksum(&body))?;
        draft.write_all(&body)?;
        Ok(draft.persist(file).map(drop)?)
    }
}

fn checksum(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, FORMAT).to_le_bytes()
}
