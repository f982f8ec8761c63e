//! Listing a project's files: a task per folder, and no `stat` per file.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use knockon_model::{Language, Progress, RepoPath, path};
use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashSet;

use crate::excluded::{self, Excluded};
use crate::ignores::{IGNORE_FILE, Ignores};
use crate::repository::Repository;
use crate::root::{repo_path, resolve};
use crate::{Git, RepoError, Root};

#[derive(Default)]
pub struct Listing {
    pub files: Vec<RepoPath>,
    pub links: Vec<(RepoPath, RepoPath)>,
    pub skipped: Vec<(RepoPath, String)>,
    /// Also those that lead nowhere, or out of the project.
    pub all_links: Vec<RepoPath>,
    /// The outermost files and folders that an ignore rule left out.
    pub ignored: Vec<RepoPath>,
}

type Entry = (OsString, FileType);
type TrackedFiles = JoinHandle<Result<Vec<u8>, RepoError>>;

struct Walk<'a> {
    root: &'a Root,
    max_files: usize,
    progress: &'a Progress,
    count: AtomicUsize,
    listing: Mutex<Listing>,
    /// Asked for when the first thing is ignored, so that git works while the walk goes on.
    tracked: OnceLock<Option<TrackedFiles>>,
}

/// Lists the files of the project. `files` and `skipped` come sorted.
pub fn walk(root: &Root, max_files: usize, progress: &Progress) -> Result<Listing, RepoError> {
    progress.begin("Listing files", 0);
    let entries = entries(root.path())
        .map_err(|cause| RepoError::BadRoot { path: root.path().to_owned(), cause })?;
    let walk = Walk {
        root,
        max_files,
        progress,
        count: AtomicUsize::new(0),
        listing: Mutex::default(),
        tracked: OnceLock::new(),
    };
    rayon::scope(|scope| walk.list(scope, String::new(), &entries, Ignores::above(root)));

    let mut listing = walk.listing.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(tracked) = walk.tracked.into_inner().flatten() {
        match tracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(names) => listing.restore(root, &names),
            Err(error) => listing.skip("", format!("ignored files may be tracked, but {error}")),
        }
    }
    if listing.files.len() > max_files {
        return Err(RepoError::TooManyFiles(max_files));
    }
    listing.files.par_sort_unstable();
    listing.skipped.sort();
    listing.ignored.sort_unstable();
    listing.ignored.retain(|path| listing.files.binary_search(path).is_err());
    Ok(listing)
}

impl Walk<'_> {
    /// Goes into a folder below the root.
    fn enter<'s>(&'s self, scope: &rayon::Scope<'s>, folder: String, mut ignores: Ignores) {
        if self.count.load(Relaxed) > self.max_files {
            return;
        }
        let absolute = self.root.absolute(&folder);
        let entries = match entries(&absolute) {
            Ok(entries) => entries,
            Err(error) if has_vanished(&error) => return,
            Err(error) => {
                return self.listing().skip(&folder, format!("cannot list the folder: {error}"));
            }
        };
        if excluded::FOLDER_MARKERS.iter().any(|marker| holds(&entries, marker)) {
            return;
        }
        let prefix = folder + "/";
        if holds(&entries, ".git")
            && let Some(nested) = Repository::at(&absolute)
        {
            if excluded::is_own_worktree(self.root, &nested) {
                return;
            }
            ignores = Ignores::of_nested(&nested, &prefix);
        }
        self.list(scope, prefix, &entries, ignores);
    }

    /// Sorts out the entries of a folder. `path` is what their paths start with.
    fn list<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        mut path: String,
        entries: &[Entry],
        mut ignores: Ignores,
    ) {
        if holds(entries, IGNORE_FILE) {
            ignores = ignores.with_file(&self.root.absolute(&path).join(IGNORE_FILE), &path);
        }
        let prefix = path.len();
        let mut found = Listing { files: Vec::with_capacity(entries.len()), ..Listing::default() };
        for (name, kind) in entries {
            path.truncate(prefix);
            let text = name.to_str();
            match text {
                Some(text) if excluded::NAMES.contains(&text) => continue,
                Some(text) => path.push_str(text),
                None => path.push_str(&name.to_string_lossy()),
            }
            if ignores.ignores(&path, kind.is_dir()) {
                found.ignored.push(RepoPath::from_normal(&path));
            } else if text.is_none() {
                found.skip(&path, "the name is not UTF-8".into());
            } else if kind.is_dir() {
                let (folder, ignores) = (path.clone(), ignores.clone());
                scope.spawn(move |scope| self.enter(scope, folder, ignores));
            } else {
                found.add(self.root, &path, *kind);
            }
        }
        if !found.ignored.is_empty() {
            self.tracked.get_or_init(|| {
                Git::open(self.root).map(|git| thread::spawn(move || git.tracked_files()))
            });
        }
        self.count.fetch_add(found.files.len(), Relaxed);
        self.progress.advance(found.files.len() as u64);
        self.listing().append(found);
    }

    fn listing(&self) -> std::sync::MutexGuard<'_, Listing> {
        self.listing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listing {
    fn add(&mut self, root: &Root, path: &str, kind: FileType) {
        if kind.is_file() {
            self.files.push(RepoPath::from_normal(path));
        } else if kind.is_symlink() {
            self.add_link(root, path);
        } else if !kind.is_dir() && Language::of(path).is_some() {
            self.skip(path, "not a regular file".into());
        }
    }

    /// A link to nothing is kept too: its target may come back as a ghost.
    fn add_link(&mut self, root: &Root, path: &str) {
        self.all_links.push(RepoPath::from_normal(path));
        let Some(real) = resolve(root.absolute(path)) else {
            return self.skip(path, "links that form a loop".into());
        };
        match real.strip_prefix(root.path()).map(repo_path) {
            Ok(Some(target)) => self.links.push((RepoPath::from_normal(path), target)),
            Ok(None) => self.skip(path, "a link to a name that is not UTF-8".into()),
            Err(_) => self.skip(path, "a link out of the project".into()),
        }
    }

    fn skip(&mut self, path: &str, reason: String) {
        self.skipped.push((RepoPath::from_normal(path), reason));
    }

    fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.links.extend(other.links);
        self.skipped.extend(other.skipped);
        self.all_links.extend(other.all_links);
        self.ignored.extend(other.ignored);
    }

    /// Brings back the ignored files that git tracks. `tracked` has a NUL after each name.
    fn restore(&mut self, root: &Root, tracked: &[u8]) {
        let ignored: FxHashSet<RepoPath> = self.ignored.iter().cloned().collect();
        let mut excluded = Excluded::new(root);
        // Names come sorted, so one answer about a folder serves a run of them.
        let (mut folder, mut folder_is_ignored) = ("", false);
        let mut previous = "";
        for name in tracked.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok()) {
            let parent = path::parent(name);
            if parent != folder {
                folder = parent;
                folder_is_ignored =
                    name.match_indices('/').any(|(at, _)| ignored.contains(&name[..at]));
            }
            // A file in conflict is listed once for each side.
            let is_new = std::mem::replace(&mut previous, name) != name;
            if is_new
                && (folder_is_ignored || ignored.contains(name))
                && let Some(path) = RepoPath::root().join(name)
                && !excluded.holds(&path)
                && let Ok(metadata) = root.absolute(&path).symlink_metadata()
            {
                self.add(root, &path, metadata.file_type());
            }
        }
    }
}

fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::with_capacity(32);
    for entry in fs::read_dir(folder)? {
        match entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))) {
            Ok(entry) => entries.push(entry),
            Err(error) if has_vanished(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(entries)
}

fn holds(entries: &[Entry], wanted: &str) -> bool {
    entries.iter().any(|(name, _)| name == wanted)
}

fn has_vanished(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
