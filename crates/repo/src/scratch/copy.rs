//! Copies a project. What is installed in it is linked, and caches are left behind.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use knockon_model::{Files, RepoPath};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{git_folder, packages};
use crate::repository::Repository;
use crate::{Checkout, Root, excluded};

/// Of the files that git ignores. Each counts as at least a block.
const MOST_IGNORED_BYTES: u64 = 1 << 30;
/// Of what lies beside the project in one folder of its repository.
const MOST_SIBLING_BYTES: u64 = 1 << 29;
const BLOCK_BYTES: u64 = 8 << 10;
/// A folder with more entries is not taken for one of related projects.
const MOST_SIBLINGS: usize = 500;
/// tox and nox install the project anew in theirs, so those cannot be shared.
const NEVER_COPIED: [&str; 5] = [".git", ".knockon", ".nox", ".tox", "__pycache__"];

pub(super) struct Copier {
    original: Root,
    pub root: PathBuf,
    pub left_out: Vec<RepoPath>,
    /// What was made in the copy, with the size and time of each file.
    made: FxHashMap<PathBuf, Option<(u64, SystemTime)>>,
}

enum Treatment {
    File,
    Folder,
    /// It is a link.
    Link,
    Environment,
    Packages,
    Skip,
}

impl Copier {
    /// The copy keeps the names of the folders from the repository's top level down.
    pub fn copy(original: &Root, files: &Checkout, into: &Path) -> io::Result<Self> {
        let top = original.repository().map_or(original.path(), |it| &it.top);
        let above = top.parent().unwrap_or(top);
        let place = |path: &Path| into.join(path.strip_prefix(above).unwrap_or(Path::new("")));
        let (root, made) = (place(original.path()), FxHashMap::default());
        let mut copier = Self { original: original.clone(), root, left_out: Vec::new(), made };
        copier.left_out = copier.too_large(files);
        fs::create_dir_all(&copier.root)?;
        copier.copy_entries(original.path(), &copier.root.clone())?;
        for folder in original.path().ancestors().skip(1).take_while(|it| it.starts_with(above)) {
            copier.add_siblings(folder, &place(folder), folder == above)?;
        }
        git_folder::write(original, &place(top))?;
        Ok(copier)
    }

    /// Makes the copy as it was made, apart from `spared` and from caches. Says whether anything
    /// had to be copied again.
    pub fn restore(&mut self, spared: &FxHashSet<PathBuf>) -> io::Result<bool> {
        let needed = spared.iter().flat_map(|path| path.ancestors()).collect();
        self.remove_others(&self.root, spared, &needed)?;
        let is_behind_link = |path: &Path| path.ancestors().skip(1).any(Path::is_symlink);
        let lost =
            self.made.keys().filter(|it| !spared.contains(*it) && it.symlink_metadata().is_err());
        let lost = lost.filter(|it| !needed.contains(it.as_path()) && !is_behind_link(it));
        let lost: Vec<_> = lost.cloned().collect();
        for path in &lost {
            let from = self.original.path().join(path.strip_prefix(&self.root).unwrap_or(path));
            let folder = path.parent().unwrap_or(path);
            if path.symlink_metadata().is_err() && fs::create_dir_all(folder).is_ok() {
                self.copy_entry(&from, path)?;
            }
        }
        Ok(!lost.is_empty())
    }

    fn remove_others(
        &self,
        folder: &Path,
        spared: &FxHashSet<PathBuf>,
        needed: &FxHashSet<&Path>,
    ) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let (path, about) = entry.and_then(|it| Ok((it.path(), it.metadata()?)))?;
            let is_cache = excluded::NAMES.iter().any(|name| path.ends_with(name));
            if is_cache || (spared.contains(&path) && !about.is_dir()) {
                continue;
            }
            match self.made.get(&path) {
                known if about.is_dir() && (known == Some(&None) || needed.contains(&*path)) => {
                    self.remove_others(&path, spared, needed)?;
                }
                Some(known) if !about.is_dir() && *known == stamp(&about) => {}
                _ => remove(&path)?,
            }
        }
        Ok(())
    }

    fn copy_entries(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        for entry in fs::read_dir(from).into_iter().flatten().flatten() {
            self.copy_entry(&entry.path(), &to.join(entry.file_name()))?;
        }
        Ok(())
    }

    fn copy_entry(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        match self.treatment(from) {
            Treatment::Skip => return Ok(()),
            Treatment::Packages => return packages::link_all(from, to, &|it| self.twin(it)),
            Treatment::Environment => link(from, to)?,
            Treatment::Link => link(&self.target_in_copy(from)?, to)?,
            Treatment::Folder => {
                fs::create_dir(to)?;
                self.copy_entries(from, to)?;
            }
            // What this user cannot read, the tests cannot either.
            Treatment::File if File::open(from).is_err() => return Ok(()),
            Treatment::File => {
                fs::copy(from, to)?;
                // Builds go by these times. Cargo's cache may hold a build of another copy.
                let is_rust = from.extension().is_some_and(|it| it == "rs");
                let time = if is_rust { SystemTime::now() } else { from.metadata()?.modified()? };
                let file = File::options().write(true).open(to).or_else(|_| File::open(to));
                let _ = file.and_then(|it| it.set_modified(time));
            }
        }
        self.made.insert(to.to_owned(), stamp(&to.symlink_metadata()?));
        Ok(())
    }

    fn treatment(&self, path: &Path) -> Treatment {
        let Ok(about) = path.symlink_metadata() else { return Treatment::Skip };
        let holds = |name| about.is_dir() && path.join(name).exists();
        let is_left_out = |it: &RepoPath| self.original.absolute(it) == path;
        if NEVER_COPIED.iter().any(|name| path.ends_with(name)) {
            Treatment::Skip
        } else if path.ends_with("node_modules") && path.is_dir() {
            Treatment::Packages
        } else if about.is_symlink() {
            Treatment::Link
        } else if holds("pyvenv.cfg") || holds("conda-meta") {
            Treatment::Environment
        } else if holds("CACHEDIR.TAG")
            // The temporary folder may be in the project.
            || self.root.starts_with(path)
            || self.left_out.iter().any(is_left_out)
            || (holds(".git") && Repository::at(path).is_some_and(|it| excluded::is_own_worktree(&self.original, &it)))
        {
            Treatment::Skip
        } else if about.is_dir() {
            Treatment::Folder
        } else if about.is_file() {
            Treatment::File
        } else {
            Treatment::Skip
        }
    }

    /// The same place in the copy, for one in the project.
    fn twin(&self, path: &Path) -> Option<PathBuf> {
        Some(self.root.join(path.strip_prefix(self.original.path()).ok()?))
    }

    /// A link to the project leads to the copy, and any other to where it did.
    fn target_in_copy(&self, link: &Path) -> io::Result<PathBuf> {
        let target = link.read_link()?;
        let Some(real) = crate::resolve(link.to_owned()) else { return Ok(target) };
        Ok(match self.twin(&real) {
            Some(_) if target.is_relative() => target,
            twin => twin.unwrap_or(real),
        })
    }

    /// A project may refer to what lies beside it, such as `../shared`. Within its repository that
    /// is copied, smallest first, so that tests which write there leave the user's files alone.
    fn add_siblings(&mut self, from: &Path, to: &Path, is_outside: bool) -> io::Result<()> {
        let entries: Vec<_> = fs::read_dir(from).into_iter().flatten().flatten().collect();
        let own = entries.iter().filter(|it| !is_outside && !to.join(it.file_name()).exists());
        let mut sizes: Vec<_> = own.map(|it| (self.size(&it.path()), it.file_name())).collect();
        sizes.sort_unstable();
        let mut total = 0;
        for (size, name) in sizes {
            total += size;
            if total <= MOST_SIBLING_BYTES {
                self.copy_entry(&from.join(&name), &to.join(&name))?;
            }
        }
        // Only the project itself is put back between runs.
        self.made.retain(|path, _| path.starts_with(&self.root));
        for entry in entries.iter().filter(|_| !is_outside || entries.len() <= MOST_SIBLINGS) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            match self.treatment(&from) {
                Treatment::Skip => {}
                _ if to.symlink_metadata().is_ok() => {}
                Treatment::Packages => packages::link_all(&from, &to, &|it| self.twin(it))?,
                _ => link(&from, &to)?,
            }
        }
        Ok(())
    }

    /// The largest of the ignored files and folders, without which the rest is within the limit.
    fn too_large(&self, files: &Checkout) -> Vec<RepoPath> {
        // An ignored folder may hold files that git tracks all the same.
        let ignored = files.ignored().iter().filter(|it| !files.tree().is_folder(it));
        let mut sizes: Vec<_> =
            ignored.map(|it| (self.size(&self.original.absolute(it)), it)).collect();
        sizes.sort_unstable();
        let mut total = 0;
        let is_within = |(size, _): &(u64, _)| {
            total += size;
            total <= MOST_IGNORED_BYTES
        };
        sizes.into_iter().skip_while(is_within).map(|(_, path)| path.clone()).collect()
    }

    /// It stops counting past the limit.
    fn size(&self, path: &Path) -> u64 {
        match self.treatment(path) {
            Treatment::File => path.metadata().map_or(0, |it| it.len()).max(BLOCK_BYTES),
            Treatment::Folder => {
                let mut total = 0;
                for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                    total += self.size(&entry.path());
                    if total > MOST_IGNORED_BYTES {
                        break;
                    }
                }
                total
            }
            _ => 0,
        }
    }
}

fn stamp(about: &Metadata) -> Option<(u64, SystemTime)> {
    about.is_file().then_some((about.len(), about.modified().ok()?))
}

/// This follows no link.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata()?.is_dir() {
        true => fs::remove_dir_all(path),
        // On Windows, a link to a folder is a kind of folder.
        false => fs::remove_file(path).or_else(|_| fs::remove_dir(path)),
    }
}

#[cfg(unix)]
pub(super) fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(super) fn link(target: &Path, link: &Path) -> io::Result<()> {
    match link.parent().unwrap_or(link).join(target).is_file() {
        true => std::os::windows::fs::symlink_file(target, link),
        false => std::os::windows::fs::symlink_dir(target, link),
    }
}
