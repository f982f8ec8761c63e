//! The tree's files: reached through no link, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use knockon_model::{RepoPath, Warning};

use super::layout::{BACKUPS, DRAFTS};
use super::{Result, TreeError};

const DRAFT: &str = "knockon-draft";
const IGNORE_ALL: &str = "*\n";

pub struct Disk {
    project: PathBuf,
    root: RepoPath,
}

impl Disk {
    pub fn new(project: &Path, root: &RepoPath) -> Self {
        Self { project: project.to_owned(), root: root.clone() }
    }

    /// The regular files below the root, sorted, and a warning for each link.
    pub fn files(&self) -> Result<(Vec<RepoPath>, Vec<Warning>)> {
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        self.locate(&self.root)?;
        let mut folders = Vec::from_iter(self.exists(&self.root).then(|| self.root.clone()));
        while let Some(folder) = folders.pop() {
            let unread = failed(&folder, "read");
            for child in fs::read_dir(self.absolute(&folder)).map_err(&unread)? {
                let child = child.map_err(&unread)?;
                let Ok(name) = child.file_name().into_string() else { continue };
                let path = RepoPath::from_normal(&format!("{folder}/{name}"));
                let kind = child.file_type().map_err(&unread)?;
                let is_aside = folder == self.root && [BACKUPS, DRAFTS].contains(&name.as_str());
                if kind.is_symlink() {
                    let message = TreeError::Link(path.clone()).to_string();
                    warnings.push(Warning::new("link_in_artifacts", message).at(&path));
                } else if kind.is_file() {
                    files.push(path);
                } else if kind.is_dir() && !is_aside {
                    folders.push(path);
                }
            }
        }
        files.sort();
        warnings.sort();
        Ok((files, warnings))
    }

    pub fn read(&self, path: &RepoPath, limit: u64) -> Result<Vec<u8>> {
        let file = self.locate(path)?;
        let metadata = file.symlink_metadata().map_err(failed(path, "read"))?;
        if !metadata.is_file() {
            return Err(TreeError::InTheWay(path.clone()));
        }
        if metadata.len() > limit {
            return Err(TreeError::TooLarge { name: path.to_string(), limit });
        }
        fs::read(file).map_err(failed(path, "read"))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.absolute(path).symlink_metadata().is_ok()
    }

    pub fn modified(&self, path: &str) -> Timestamp {
        let time = self.absolute(path).symlink_metadata().and_then(|it| it.modified());
        let second =
            time.ok().and_then(|it| Timestamp::try_from(it).ok()).map(Timestamp::as_second);
        second.and_then(|it| Timestamp::from_second(it).ok()).unwrap_or_default()
    }

    /// Whether `folder` has something called `name`, in any letter case.
    pub fn holds(&self, folder: &str, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut children = fs::read_dir(self.absolute(folder)).into_iter().flatten().flatten();
        children.any(|child| child.file_name().to_string_lossy().to_lowercase() == name)
    }

    /// Refuses a path where no file can be written.
    pub fn check_writable(&self, path: &RepoPath) -> Result<()> {
        match self.locate(path)?.symlink_metadata() {
            Ok(metadata) if !metadata.is_file() => Err(TreeError::InTheWay(path.clone())),
            _ => Ok(()),
        }
    }

    /// Only under the lock, since every write uses the same draft.
    pub fn write(&self, path: &RepoPath, bytes: &[u8]) -> Result<()> {
        let drafts = self.drafts();
        let folder = self.locate(&drafts)?;
        let draft = || {
            if !folder.exists() {
                create_folder(&folder)?;
                // What a killed process leaves here must not be committed.
                fs::write(folder.join(".gitignore"), IGNORE_ALL)?;
            }
            let mut file = File::create_new(folder.join(DRAFT))?;
            file.write_all(bytes)?;
            file.sync_all()
        };
        draft().map_err(failed(path, "written"))?;
        self.rename(&RepoPath::from_normal(&format!("{drafts}/{DRAFT}")), path)
    }

    /// The folder stays if someone else keeps files in it.
    pub fn remove_drafts(&self) -> Result<()> {
        let drafts = self.drafts();
        let folder = self.locate(&drafts)?;
        let remove = || {
            let mut holds_others = false;
            for child in fs::read_dir(&folder)? {
                let path = child?.path();
                // A killed process may have left it empty.
                let is_our_gitignore = path.ends_with(".gitignore")
                    && path.symlink_metadata()?.is_file()
                    && IGNORE_ALL.as_bytes().starts_with(&fs::read(&path)?);
                if path.ends_with(DRAFT) {
                    fs::remove_file(path)?;
                } else if !is_our_gitignore {
                    holds_others = true;
                }
            }
            if holds_others { Ok(()) } else { fs::remove_dir_all(&folder) }
        };
        match remove() {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(failed(&drafts, "removed")(error))
            }
            _ => Ok(()),
        }
    }

    pub fn rename(&self, from: &RepoPath, to: &RepoPath) -> Result<()> {
        let (source, target) = (self.locate(from)?, self.locate(to)?);
        let folder = self.absolute(to.folder());
        create_folder(&folder)
            .and_then(|()| fs::rename(source, target))
            .map(|()| sync(&folder))
            .map_err(failed(to, "written"))
    }

    /// Takes the folders that this leaves empty with it.
    pub fn remove(&self, path: &RepoPath) -> Result<()> {
        fs::remove_file(self.locate(path)?).map_err(failed(path, "removed"))?;
        let mut above = path.folders().take_while(|folder| self.root != *folder);
        above.all(|folder| fs::remove_dir(self.absolute(folder)).is_ok());
        Ok(())
    }

    fn drafts(&self) -> RepoPath {
        RepoPath::from_normal(&format!("{}/{DRAFTS}", self.root))
    }

    /// Where `path` is, if neither it nor a folder above it is a link. It need not exist.
    fn locate(&self, path: &RepoPath) -> Result<PathBuf> {
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            let Ok(metadata) = self.absolute(&path[..end]).symlink_metadata() else { break };
            if metadata.is_symlink() {
                return Err(TreeError::Link(RepoPath::from_normal(&path[..end])));
            }
            if end < path.len() && !metadata.is_dir() {
                return Err(TreeError::InTheWay(RepoPath::from_normal(&path[..end])));
            }
        }
        Ok(self.absolute(path))
    }

    fn absolute(&self, path: &str) -> PathBuf {
        let mut absolute = self.project.clone();
        absolute.extend(path.split('/'));
        absolute
    }
}

fn create_folder(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_folder(parent)?;
    fs::create_dir(folder)?;
    sync(parent);
    Ok(())
}

/// Makes a folder's names outlast a power cut. Windows and some network file systems cannot.
fn sync(folder: &Path) {
    if let Err(error) = File::open(folder).and_then(|folder| folder.sync_all()) {
        tracing::debug!("{} was not synced: {error}", folder.display());
    }
}

fn failed(path: &RepoPath, verb: &'static str) -> impl Fn(io::Error) -> TreeError {
    move |cause| TreeError::Io { path: path.clone(), verb, cause }
}
