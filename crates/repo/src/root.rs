//! The project's folder, and the rule that no path leaves it.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use knockon_model::RepoPath;

use crate::RepoError;
use crate::repository::Repository;

pub const STATE_FOLDER: &str = ".knockon";
const MAX_PATH_BYTES: usize = 4096;
/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// The folder that every path is relative to.
#[derive(Clone, Debug)]
pub struct Root {
    path: PathBuf,
    /// Looked for until it is found, since a server may be running before `git init`.
    repository: OnceLock<Repository>,
}

impl Root {
    /// `named`, else the nearest folder with a `knockon.toml`, else the git top level, else `cwd`.
    /// The home folder and `/` count only when named.
    pub fn discover(named: Option<&Path>, cwd: &Path) -> Result<Self, RepoError> {
        if let Some(named) = named {
            return Self::at(&cwd.join(named));
        }
        let here = Self::at(cwd)?;
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let counts = |folder: &&Path| folder.parent().is_some() && Some(*folder) != home.as_deref();
        // A worktree kept inside another must not answer with the outer one's changes.
        let linked = here.repository().filter(|repository| repository.is_linked());
        let configured = (here.path.ancestors())
            .take_while(|folder| linked.is_none_or(|linked| folder.starts_with(&linked.top)))
            .filter(|folder| folder.join(knockon_model::SETTINGS_FILE).is_file());
        let top = here.repository().map(|repository| repository.top.as_path());
        match configured.chain(top).chain([here.path()]).find(counts) {
            Some(folder) if folder == here.path => Ok(here.clone()),
            Some(folder) => Self::at(folder),
            None => Err(RepoError::NoProject(here.path.clone())),
        }
    }

    fn at(folder: &Path) -> Result<Self, RepoError> {
        let bad = |cause| RepoError::BadRoot { path: folder.to_owned(), cause };
        let path = dunce::canonicalize(folder).map_err(bad)?;
        if !path.is_dir() {
            return Err(bad(io::ErrorKind::NotADirectory.into()));
        }
        Ok(Self { repository: OnceLock::new(), path })
    }

    /// Whether anything but being the current folder says that this is a project.
    pub fn is_marked(&self) -> bool {
        let manifests = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod"];
        let mut marks = manifests.into_iter().chain([knockon_model::SETTINGS_FILE]);
        self.repository().is_some_and(|it| self.path == it.top)
            || marks.any(|name| self.path.join(name).is_file())
    }

    /// Whether it is a folder of installed programs, where desktop clients start their servers.
    pub fn holds_programs(&self) -> bool {
        let signs = ["resources/app", "resources/app.asar", "../Info.plist", "Info.plist"];
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut on_path = std::env::split_paths(&path).filter(|it| it.is_absolute());
        signs.iter().any(|sign| self.path.join(sign).exists())
            || on_path.any(|it| dunce::canonicalize(it).is_ok_and(|it| it == self.path))
    }

    /// The canonical path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What `input` names inside the root, once links are resolved. It need not exist.
    pub fn confine(&self, input: &str) -> Result<RepoPath, RepoError> {
        let bad = |reason| RepoError::BadPath { input: input.chars().take(200).collect(), reason };
        let outside = || RepoError::OutsideRoot { input: input.into(), root: self.path.clone() };
        if input.len() > MAX_PATH_BYTES {
            return Err(bad("it is longer than 4096 bytes"));
        }
        if input.contains('\0') {
            return Err(bad("it holds a NUL"));
        }
        let slashed = input.replace('\\', "/");
        let is_foreign = if cfg!(windows) {
            // Merely resolving a share would contact its host.
            slashed.starts_with("//") && !Path::new(input).starts_with(&self.path)
        } else {
            matches!(slashed.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic())
        };
        if is_foreign {
            return Err(outside());
        }
        let real = resolve(self.path.join(slashed)).ok_or_else(|| bad("its links form a loop"))?;
        let inside = real.strip_prefix(&self.path).map_err(|_| outside())?;
        repo_path(inside).ok_or_else(|| bad("it leads to a name that is not UTF-8"))
    }

    /// Where a path of the project is on disk. It does not confine `path`.
    pub fn absolute(&self, path: &str) -> PathBuf {
        let mut absolute = PathBuf::with_capacity(self.path.as_os_str().len() + path.len() + 1);
        absolute.push(&self.path);
        if cfg!(windows) {
            absolute.extend(path.split('/').filter(|part| !part.is_empty()));
        } else if !path.is_empty() {
            absolute.push(path);
        }
        absolute
    }

    /// `other` as a root, if it is this one or the same folder in another worktree of this
    /// repository.
    pub fn worktree(&self, other: &Path) -> Result<Self, RepoError> {
        let is_twin = |twin: &Self| match (self.repository(), twin.repository()) {
            _ if twin.path == self.path => true,
            (Some(ours), Some(theirs)) => {
                ours.common == theirs.common
                    && theirs.is_registered()
                    && self.path.strip_prefix(&ours.top) == twin.path.strip_prefix(&theirs.top)
            }
            _ => false,
        };
        let twin = Self::at(&self.path.join(other)).ok().filter(is_twin);
        twin.ok_or_else(|| RepoError::ForeignWorktree(other.to_owned()))
    }

    /// The same folder in each other worktree of the repository.
    pub fn other_worktrees(&self) -> Vec<Self> {
        let Some(repository) = self.repository() else { return Vec::new() };
        let inside = self.path.strip_prefix(&repository.top).unwrap_or(Path::new(""));
        let others = repository.worktrees().into_iter().filter(|top| *top != repository.top);
        others.filter_map(|top| self.worktree(&top.join(inside)).ok()).collect()
    }

    /// Changes when a commit is made or checked out, if git keeps its usual log of that.
    pub fn head_moved(&self) -> Option<i64> {
        let log = self.repository()?.private.join("logs/HEAD").metadata().ok()?;
        Some(crate::stamp(&log).ok()?.modified)
    }

    /// Where the cache and the history live. It may not exist.
    pub fn state_folder(&self) -> PathBuf {
        self.path.join(STATE_FOLDER)
    }

    /// Makes the state folder, which ignores itself. Several processes may do so at once.
    pub fn create_state_folder(&self) -> io::Result<PathBuf> {
        let exists = |error: &io::Error| error.kind() == io::ErrorKind::AlreadyExists;
        let folder = self.state_folder();
        match fs::create_dir(&folder) {
            Err(error) if !exists(&error) => return Err(error),
            _ if folder.symlink_metadata()?.is_dir() => {}
            _ => {
                let message = format!("{} is a link or a file, not a folder", folder.display());
                return Err(io::Error::new(io::ErrorKind::NotADirectory, message));
            }
        }
        // `create_new` never writes through a link.
        let ignore = folder.join(".gitignore");
        // A kill or a full disk can leave it empty.
        let is_empty = ignore.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == 0);
        match OpenOptions::new().write(true).create_new(!is_empty).open(ignore) {
            Ok(mut file) => file.write_all(b"*\n")?,
            Err(error) if exists(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(folder)
    }

    /// Git's folder for this worktree, then the one that all worktrees share. Empty outside git.
    pub fn git_folders(&self) -> Vec<&Path> {
        self.repository().into_iter().flat_map(|it| [it.private.as_path(), &it.common]).collect()
    }

    pub(crate) fn repository(&self) -> Option<&Repository> {
        self.repository.get().or_else(|| {
            let found = Repository::around(&self.path)?;
            Some(self.repository.get_or_init(|| found))
        })
    }
}

/// A relative path without `.` or `..` in the project's spelling; `None` unless it is UTF-8.
pub fn repo_path(relative: &Path) -> Option<RepoPath> {
    let parts: Option<Vec<&str>> = relative.iter().map(|part| part.to_str()).collect();
    Some(RepoPath::from_normal(&parts?.join("/")))
}

/// The canonical form of an absolute path whose end may not exist. `None` for a loop of links.
pub fn resolve(mut path: PathBuf) -> Option<PathBuf> {
    // The parts that are still to be added to `path`, last first.
    let mut missing: Vec<OsString> = Vec::new();
    let mut detours = 0;
    while detours <= MAX_LINKS {
        if let Ok(mut real) = dunce::canonicalize(&path) {
            let climbs = missing.iter().any(|part| part == "..");
            for part in missing.drain(..).rev() {
                if part == ".." {
                    real.pop();
                } else {
                    real.push(part);
                }
            }
            if !climbs {
                return Some(real);
            }
            // `absent/../link` is back among things that exist.
            path = real;
            detours += 1;
            continue;
        }
        // A trailing `/` or `.` would hide a link from `read_link`.
        path = path.components().collect();
        if let Ok(target) = path.read_link() {
            path.pop();
            path.push(target);
            detours += 1;
        } else if let Some(last @ (Component::Normal(_) | Component::ParentDir)) =
            path.components().next_back()
        {
            missing.push(last.as_os_str().to_owned());
            path.pop();
        } else {
            // A drive that does not exist.
            return Some(path);
        }
    }
    None
}
