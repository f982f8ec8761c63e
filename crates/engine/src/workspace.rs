//! One project, and what a process remembers about it between calls.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use knockon_graph::Cache;
use knockon_model::{Evidence, Progress, Settings};
use knockon_repo::Root;
use knockon_repo::scratch::Scratch;
use knockon_store::Store;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::contents::Contents;
use crate::ops::coverage::ParsedReports;
use crate::{Error, Result};

pub(crate) const CACHE: &str = "cache";
pub(crate) const HISTORY: &str = "history.db";
const MAX_CACHE_BYTES: u64 = 2 << 30;

pub struct Workspace {
    pub(crate) root: Root,
    /// Where runs keep their files while they last.
    pub(crate) temporary: PathBuf,
    /// Loaded on first use, so that a server starts at once whatever the size of the project.
    pub(crate) imports: Mutex<Option<Cache>>,
    pub(crate) contents: Mutex<Option<Contents>>,
    pub(crate) reports: Mutex<ParsedReports>,
    /// With the digest that the history gave for it.
    pub(crate) evidence: Mutex<Option<(i64, Arc<Evidence>)>>,
    worktrees: Mutex<HashMap<PathBuf, Arc<Workspace>>>,
}

/// One request to a workspace.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub workspace: &'a Workspace,
    pub door: Door,
    pub progress: &'a Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    /// The user's own shell, which may name files anywhere.
    CommandLine,
    Mcp,
    Http,
}

impl Workspace {
    /// The project at `named`, else the one around the current folder.
    pub fn discover(named: Option<&Path>) -> Result<Self> {
        let cwd = std::env::current_dir().or_else(|error| match named {
            Some(root) if root.is_absolute() => Ok(root.to_owned()),
            _ => Err(Error::new(
                "NO_CURRENT_FOLDER",
                format!("the current folder cannot be read: {error}"),
                "change to the project's folder, or name it with --root",
            )),
        })?;
        let root = Root::discover(named, &cwd)?;
        Scratch::remove_abandoned(&root);
        Ok(Self::new(root))
    }

    pub(crate) fn of_copy(copy: &Scratch) -> Result<Self> {
        let root = Root::discover(Some(copy.root()), copy.root())?;
        Ok(Self { temporary: copy.temporary(), ..Self::new(root) })
    }

    /// The project around `folder`, as if it were the current one.
    pub fn around(folder: &Path) -> Result<Self> {
        let root = Root::discover(None, folder)?;
        Scratch::remove_abandoned(&root);
        Ok(Self::new(root))
    }

    /// Whether it is a repository, or has a manifest or a `knockon.toml`.
    pub fn is_marked(&self) -> bool {
        self.root.is_marked()
    }

    /// Whether it is where programs are installed, and shows no sign of being a project.
    pub fn is_install_folder(&self) -> bool {
        !self.is_marked() && self.root.holds_programs()
    }

    /// For the operations that need no project. Its root is the top of the file system.
    pub fn without_project() -> Result<Self> {
        Self::discover(Some(Path::new(std::path::MAIN_SEPARATOR_STR)))
    }

    fn new(root: Root) -> Self {
        Self {
            root,
            temporary: std::env::temp_dir(),
            imports: Mutex::default(),
            contents: Mutex::default(),
            reports: Mutex::default(),
            evidence: Mutex::default(),
            worktrees: Mutex::default(),
        }
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// `.knockon/`, which is made if it is missing.
    pub fn create_state_folder(&self) -> std::io::Result<PathBuf> {
        self.root.create_state_folder()
    }

    /// Never remembered, so that a running server sees an edit.
    pub(crate) fn settings(&self) -> Result<Settings> {
        Ok(knockon_repo::config::load(&self.root)?)
    }

    /// The same folder in another worktree of this repository; `None` for this one.
    pub(crate) fn worktree(&self, folder: &Path) -> Result<Option<Arc<Self>>> {
        let root = self.root.worktree(folder)?;
        if root.path() == self.root() {
            return Ok(None);
        }
        let mut known = lock(&self.worktrees);
        known.retain(|path, _| path.exists());
        Ok(Some(
            known
                .entry(root.path().to_owned())
                .or_insert_with(|| Arc::new(Self::new(root)))
                .clone(),
        ))
    }

    /// The history, if anything was ever recorded.
    pub(crate) fn history(&self) -> Result<Option<Store>> {
        self.take_in_left_runs();
        let store = Store::open_existing(&self.root.state_folder().join(HISTORY))?;
        Ok(store.inspect(|store| self.clear_cache_after_upgrade(store)))
    }

    pub(crate) fn history_for_writing(&self) -> Result<Store> {
        // They are older than what is about to be written.
        self.take_in_left_runs();
        self.open_history()
    }

    pub(crate) fn open_history(&self) -> Result<Store> {
        let folder = self.root.create_state_folder().map_err(|error| {
            let message = format!("the history cannot be kept in .knockon: {error}");
            Error::new("HISTORY_UNUSABLE", message, "make .knockon a folder that you may write to")
        })?;
        let store = Store::open(&folder.join(HISTORY))?;
        self.clear_cache_after_upgrade(&store);
        Ok(store)
    }

    /// The cache's splits among shards hold test ids as the older history had them, unmasked.
    fn clear_cache_after_upgrade(&self, store: &Store) {
        if store.was_upgraded()
            && let Ok(state) = self.root.create_state_folder()
        {
            // This follows no link, and there may be no cache.
            let _ = fs::remove_dir_all(state.join(CACHE));
        }
    }

    /// A saved cache, unless a link, a pipe or something huge has taken its place.
    pub(crate) fn cache_file(&self, name: &str) -> Option<PathBuf> {
        let file = self.root.state_folder().join(CACHE).join(name);
        let about = file.symlink_metadata().ok()?;
        (about.is_file() && about.len() <= MAX_CACHE_BYTES).then_some(file)
    }

    /// `None` if there is no such cache, or it cannot be read.
    pub(crate) fn cached_json<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.cache_file(name)?).ok()?).ok()
    }

    pub(crate) fn cache_json(&self, name: &str, value: &impl Serialize) {
        self.cache_bytes(name, &serde_json::to_vec(value).unwrap_or_default());
    }

    /// Other processes see the old content or the new.
    pub(crate) fn cache_bytes(&self, name: &str, bytes: &[u8]) {
        self.save_cache(name, |file| {
            let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
            io::Write::write_all(&mut new, bytes)?;
            new.persist(file).map(drop).map_err(|it| it.error)
        });
    }

    /// Lets `save` write a cache file. A cache only saves time, so a failure is merely logged.
    pub(crate) fn save_cache(&self, name: &str, save: impl FnOnce(&Path) -> io::Result<()>) {
        let saved = self.root.create_state_folder().and_then(|state| {
            let folder = state.join(CACHE);
            fs::create_dir_all(&folder)?;
            if folder.is_symlink() {
                return Err(io::Error::other("its folder is a link"));
            }
            save(&folder.join(name))
        });
        if let Err(error) = saved {
            tracing::debug!("the {name} cache was not saved: {error}");
        }
    }
}

/// What the locks guard is only ever a cache, which stays usable after a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
