//! The hashes and times of files and folders, wherever they are.

use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};

use knockon_model::{ContentId, RepoPath};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// A larger file goes by its size and time.
const MAX_READ_BYTES: u64 = 1 << 20;
/// A larger folder goes by so many of its files.
const MAX_FOLDER_ENTRIES: usize = 2000;

/// `None` for anything but a regular file.
pub(super) fn file(path: &Path) -> Option<u64> {
    let stamp = knockon_repo::stamp(&path.metadata().ok()?).ok()?;
    let mut bytes = Vec::new();
    // Files that the system makes up have no size, and reading one may wait for ever.
    let is_read = stamp.size <= MAX_READ_BYTES
        && File::open(path).and_then(|it| it.take(stamp.size).read_to_end(&mut bytes)).is_ok();
    Some(if is_read {
        ContentId::of(&bytes).0
    } else {
        xxh3_64(format!("{} {}", stamp.size, stamp.modified).as_bytes())
    })
}

/// Of a file, or of the newest in a folder, in nanoseconds since 1970.
pub(crate) fn last_change(path: &Path) -> Option<i64> {
    let all = files_in(path).into_iter().map(|(_, about)| about).chain(path.metadata());
    all.filter_map(|about| Some(knockon_repo::stamp(&about).ok()?.changed)).max()
}

pub(super) fn folder(path: &Path) -> Option<u64> {
    let mut hasher = Xxh3Default::new();
    for (file, about) in files_in(path) {
        let stamp = knockon_repo::stamp(&about).ok()?;
        hasher.update(
            format!("{:?} {} {}", file.strip_prefix(path), stamp.size, stamp.modified).as_bytes(),
        );
    }
    Some(hasher.digest())
}

/// Of the names in a folder, without those of caches and the like.
pub(super) fn listing(folder: &Path) -> Option<u64> {
    let names = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|it| it.file_name().to_string_lossy().into_owned());
    let is_cache = |name: &str| {
        (name.starts_with('.') && !name.starts_with(".env"))
            || name == "__pycache__"
            || knockon_insight::is_by_product(&RepoPath::from_normal(name))
    };
    let mut names: Vec<_> = names.filter(|name| !is_cache(name)).collect();
    names.sort_unstable();
    Some(xxh3_64(names.join("/").as_bytes()))
}

/// Whether a folder changes with each run or commit, which says nothing of a test that walks the tree.
pub(super) fn is_bookkeeping(folder: &str) -> bool {
    let is_own = |name| [".git", ".knockon", ".pytest_cache", "__pycache__"].contains(&name);
    folder.split('/').any(is_own) && !folder.contains(".git/refs")
}

/// In an order that depends on their names alone. Environments and caches have none.
fn files_in(folder: &Path) -> Vec<(PathBuf, Metadata)> {
    let (mut waiting, mut files, mut count) = (vec![folder.to_owned()], Vec::new(), 0);
    while let Some(folder) = waiting.pop().filter(|_| count < MAX_FOLDER_ENTRIES) {
        let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
        if entries
            .iter()
            .any(|it| knockon_repo::FOLDER_MARKERS.iter().any(|name| it.file_name() == *name))
        {
            continue;
        }
        entries.retain(|it| it.file_name() != "__pycache__" && it.file_name() != "node_modules");
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        entries.truncate(MAX_FOLDER_ENTRIES);
        count += entries.len();
        for entry in entries {
            match entry.metadata() {
                Ok(about) if about.is_dir() => waiting.push(entry.path()),
                Ok(about) if about.is_file() => files.push((entry.path(), about)),
                _ => {}
            }
        }
    }
    files
}
