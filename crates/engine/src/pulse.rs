//! Telling whether answers may have changed, without working any out.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use knockon_model::{Files, Progress};
use knockon_repo::Git;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use crate::left_runs::LEFT_RUNS;
use crate::ops::bisect::proofs::PROOFS;
use crate::ops::coverage::usual_report_paths;
use crate::workspace::{CACHE, HISTORY};
use crate::{Call, Door, Workspace};

/// A digest of each thing that answers depend on. Reading the project changes none of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pulse {
    pub files: u64,
    pub git: u64,
    pub history: u64,
}

impl Workspace {
    /// The pulse now, and the folders in which a change to it would show. A project that cannot be
    /// read has a pulse too, so that its recovery counts as a change.
    pub fn pulse(&self) -> (Pulse, HashSet<PathBuf>) {
        let (git_folders, state) = (self.root.git_folders(), self.root.state_folder());
        let mut folders: HashSet<_> = [self.root(), &state, &state.join(LEFT_RUNS)]
            .into_iter()
            .chain(git_folders.iter().copied())
            .filter(|folder| folder.is_dir())
            .map(Path::to_owned)
            .collect();
        folders.extend(git_folders.iter().map(|it| it.join("refs/heads")).filter(|it| it.is_dir()));

        let call = Call { workspace: self, door: Door::Http, progress: &Progress::default() };
        let files = call.checkout().map_or_else(
            |error| digest(error.message),
            |checkout| {
                // Answers depend on these too, though git may ignore them.
                let mut others = usual_report_paths(checkout.tree());
                others.extend(checkout.settings().artifacts.root.join(".index.json"));
                others.retain(|path| self.root.absolute(path).exists());
                let paths = [checkout.tree().paths(), checkout.artifacts(), &others].concat();
                for folder in paths.iter().map(|path| path.folder()).collect::<HashSet<_>>() {
                    let folder = self.root.absolute(folder);
                    let inside = folder.ancestors().take_while(|it| it.starts_with(self.root()));
                    folders.extend(inside.map(Path::to_owned));
                }
                let each = paths.par_iter();
                each.map(|path| digest((path.as_str(), stamp(&self.root.absolute(path)))))
                    .reduce(|| 0, u64::wrapping_add)
            },
        );

        // Any branch may be the base of the change.
        let head = Git::open(&self.root).map(|git| (git.head().ok(), git.references().ok()));
        let marks = git_folders
            .first()
            .map(|own| ["HEAD", "index", "FETCH_HEAD"].map(|name| stamp(&own.join(name))));
        // A reader makes an empty write-ahead log, and removes it again.
        let log = stamp(&state.join(format!("{HISTORY}-wal"))).filter(|(size, _)| *size > 0);
        let left = std::fs::read_dir(state.join(LEFT_RUNS)).into_iter().flatten().flatten();
        let left: Vec<_> = left.map(|entry| stamp(&entry.path())).collect();
        let proofs = stamp(&state.join(CACHE).join(PROOFS));
        let history = digest((stamp(&state.join(HISTORY)), log, left, proofs));
        (Pulse { files, git: digest((head, marks)), history }, folders)
    }
}

fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let about = file.symlink_metadata().ok()?;
    Some((about.len(), about.modified().ok()?))
}

fn digest(value: impl Hash) -> u64 {
    Xxh3DefaultBuilder.hash_one(value)
}
