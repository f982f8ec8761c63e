//! A copy of the project in the temporary folder, in which files can be changed freely.

mod copy;
mod git_folder;
mod packages;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use copy::Copier;
use knockon_model::{FileKind, FileVersion, RepoPath};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Checkout, Root};

/// In the state folder. It names the copy, and is locked for as long as that is in use.
const MARKER: &str = "scratch.lock";

pub struct Scratch {
    copier: Copier,
    place: Place,
    /// The time that was last given to a Python file.
    python_time: SystemTime,
    is_new: bool,
}

/// Removes the folder when it is dropped.
struct Place {
    folder: PathBuf,
    marker: PathBuf,
    _lock: File,
}

impl Scratch {
    /// Fails with `WouldBlock` if the project has a copy that is in use.
    pub fn create(original: &Root, files: &Checkout) -> io::Result<Self> {
        Self::remove_abandoned(original);
        let marker = original.create_state_folder()?.join(MARKER);
        let mut lock = File::create_new(&marker).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::ErrorKind::WouldBlock.into(),
            _ => error,
        })?;
        lock.lock()?;
        let name = format!("{}{}", prefix(original), uuid::Uuid::new_v4().simple());
        let folder = dunce::canonicalize(std::env::temp_dir())?.join(&name[..name.len() - 24]);
        // The name comes first, so that no kill leaves a folder that nothing names.
        lock.write_all(folder.to_string_lossy().as_bytes())?;
        let place = Place { folder, marker, _lock: lock };
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(&place.folder)?;
        fs::create_dir(place.folder.join("tmp"))?;
        let copier = Copier::copy(original, files, &place.folder.join("tree"))?;
        Ok(Self { copier, place, python_time: SystemTime::now(), is_new: true })
    }

    /// Removes the copy that a process left when it was killed.
    pub fn remove_abandoned(original: &Root) {
        let marker = original.state_folder().join(MARKER);
        if !marker.symlink_metadata().is_ok_and(|it| it.is_file()) {
            return;
        }
        let (Ok(lock), mut named) = (File::open(&marker), String::new()) else { return };
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return;
        }
        let _ = (&lock).take(4096).read_to_string(&mut named);
        // A repository may ship a marker that names any folder.
        let name = Path::new(&named).file_name().unwrap_or_default();
        if !name.to_string_lossy().starts_with(&prefix(original)) || remove_folder(named.as_ref()) {
            let _ = fs::remove_file(marker);
        }
    }

    pub fn root(&self) -> &Path {
        &self.copier.root
    }

    /// A folder for other temporary files, which go when the copy does.
    pub fn temporary(&self) -> PathBuf {
        self.place.folder.join("tmp")
    }

    /// The ignored files and folders that were too large to copy.
    pub fn left_out(&self) -> &[RepoPath] {
        &self.copier.left_out
    }

    /// Takes back what a command has written, and gives `files` these versions. `None` deletes one.
    pub fn reset(&mut self, files: &BTreeMap<RepoPath, Option<FileVersion>>) -> io::Result<()> {
        let spared = files.keys().map(|path| self.root().join(path.as_str())).collect();
        // The output of a build that was just copied must not look newer than these.
        let is_output_new = self.copier.restore(&spared)? | std::mem::take(&mut self.is_new);
        // Python takes a compiled module for fresh if its source has the same size and second.
        self.python_time = SystemTime::now().max(self.python_time + Duration::from_secs(1));
        let changed = files
            .iter()
            .filter(|(path, version)| is_output_new || read(self.root(), path) != **version);
        let changed: Vec<_> = changed.collect();
        changed.iter().try_for_each(|(path, _)| self.delete(path))?;
        changed.iter().flat_map(|(_, version)| *version).try_for_each(|it| self.write(it))
    }

    fn delete(&self, path: &RepoPath) -> io::Result<()> {
        let file = self.root().join(path.as_str());
        if is_behind_link(self.root(), path) || file.symlink_metadata().is_err() {
            return Ok(());
        }
        copy::remove(&file)?;
        // Python would import an empty folder.
        for folder in path.folders().filter(|it| !it.is_empty()).map(|it| self.root().join(it)) {
            if fs::read_dir(&folder)?.flatten().all(|it| it.file_name() == "__pycache__") {
                fs::remove_dir_all(folder)?;
            }
        }
        Ok(())
    }

    fn write(&self, version: &FileVersion) -> io::Result<()> {
        write(self.root(), version)?;
        if version.kind == FileKind::Link {
            return Ok(());
        }
        // The file system's own clock is too coarse to tell this from what was copied before.
        let is_python = version.path.extension() == Some("py");
        let file = File::options().write(true).open(self.root().join(version.path.as_str()))?;
        file.set_modified(if is_python { self.python_time } else { SystemTime::now() })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if remove_folder(&self.folder) {
            let _ = fs::remove_file(&self.marker);
        }
    }
}

/// What is at `path` below `root`, if that is a file or a link.
pub fn read(root: &Path, path: &RepoPath) -> Option<FileVersion> {
    let file = root.join(path.as_str());
    let about = file.symlink_metadata().ok().filter(|_| !is_behind_link(root, path))?;
    let (bytes, kind) = if about.is_symlink() {
        (file.read_link().ok()?.into_os_string().into_encoded_bytes(), FileKind::Link)
    } else if crate::stamp(&about).ok()?.is_executable {
        (fs::read(file).ok()?, FileKind::Executable)
    } else {
        (fs::read(file).ok()?, FileKind::Plain)
    };
    Some(FileVersion { path: path.clone(), bytes, kind })
}

/// Makes a new file or link below `root`.
pub fn write(root: &Path, FileVersion { path, bytes, kind }: &FileVersion) -> io::Result<()> {
    if is_behind_link(root, path) {
        return Err(io::Error::other(format!("a folder above {path} is a link")));
    }
    let target = root.join(path.as_str());
    fs::create_dir_all(root.join(path.folder()))?;
    if *kind == FileKind::Link {
        return copy::link(Path::new(&*String::from_utf8_lossy(bytes)), &target);
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if *kind == FileKind::Executable { 0o777 } else { 0o666 },
    );
    options.write(true).create_new(true).open(target)?.write_all(bytes)
}

fn is_behind_link(root: &Path, path: &RepoPath) -> bool {
    path.folders().any(|folder| !folder.is_empty() && root.join(folder).is_symlink())
}

fn prefix(original: &Root) -> String {
    format!("knockon-copy-{:08x}", xxh3_64(original.path().as_os_str().as_encoded_bytes()) as u32)
}

/// Whether it is gone. A process that is being ended may still add a file, so this tries again.
fn remove_folder(folder: &Path) -> bool {
    (0..3).any(|_| fs::remove_dir_all(folder).is_ok() || folder.symlink_metadata().is_err())
}
