//! The project as the tests find it.

use std::path::PathBuf;
use std::{fs, io};

use jiff::Timestamp;
use knockon_model::{ContentId, Files, Manifest, RepoPath, Stamp, Suites};
use knockon_repo::{Checkout, Git};
use rayon::prelude::*;
use tempfile::TempDir;

use super::written::Candidates;
use super::{Job, no_scratch};
use crate::{Call, Result};

pub(super) struct Before {
    pub time: Timestamp,
    pub files: Checkout,
    pub suites: Suites,
    pub commit: Option<String>,
    pub candidates: Candidates,
    manifest: Manifest,
    /// In the order of the tree.
    stamps: Vec<Option<Stamp>>,
    scratch: TempDir,
}

impl Before {
    pub fn take(call: Call<'_>, job: &Job) -> Result<Self> {
        let scratch = TempDir::with_prefix("knockon-run-").map_err(|error| no_scratch(&error))?;
        let root = &call.workspace.root;
        let files = call.checkout()?;
        // The stamps come first, so that no edit falls between them and the contents.
        let stamps = files.tree().paths().par_iter().map(|path| files.stamp(path).ok()).collect();
        let ((manifest, suites), (candidates, commit)) = rayon::join(
            || (call.manifest(&files, None), knockon_runner::find_suites(&files)),
            || {
                let commit = Git::open(root).and_then(|git| git.head().ok().flatten());
                (Candidates::find(root.path(), job), commit)
            },
        );
        Ok(Self {
            time: Timestamp::now(),
            files,
            suites,
            commit,
            candidates,
            manifest,
            stamps,
            scratch,
        })
    }

    /// A folder outside the project that lasts until the run is recorded.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = std::path::absolute(self.scratch.path().join(name))?;
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// The content that the tests saw, and the files for which it is not known. A file that was
    /// edited and put back is one of those: a test may have read it in between.
    pub fn seen(&self) -> (Manifest, Vec<RepoPath>) {
        let written = |stamp: Stamp| (stamp.size, stamp.modified, stamp.inode);
        let is_edited = |(path, then): &(&RepoPath, &Option<Stamp>)| {
            self.files.stamp(path).ok().map(written) != then.map(written)
                && self.manifest.get(path).is_some()
        };
        let paths = self.files.tree().paths().par_iter().zip(&self.stamps);
        let edited: Vec<_> = paths.filter(is_edited).map(|(path, _)| path.clone()).collect();
        let mut manifest = self.manifest.clone();
        for (path, content) in &mut manifest.0 {
            if edited.binary_search(path).is_ok() {
                *content = ContentId::UNKNOWN;
            }
        }
        (manifest, edited)
    }
}
