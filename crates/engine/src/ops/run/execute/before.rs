//! The project as the tests find it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use knockon_model::{ContentId, Files, Inputs, Manifest, RepoPath, Run, Stamp, Suites};
use knockon_repo::Checkout;
use knockon_runner::pytest::plugin::ANALYSES;
use rayon::prelude::*;
use tempfile::TempDir;

use super::written::Candidates;
use crate::{Call, Error, Result};

pub(in crate::ops::run) struct Before {
    /// With its start, and the commit that was checked out then.
    pub run: Run,
    pub files: Checkout,
    pub suites: Suites,
    pub candidates: Candidates,
    pub inputs: Inputs,
    pub manifest: Manifest,
    /// In the order of the tree.
    stamps: Vec<Option<Stamp>>,
    scratch: TempDir,
}

impl Before {
    pub fn take(call: Call<'_>, command: &[OsString], cwd: &Path) -> Result<Self> {
        let scratch = TempDir::with_prefix_in("knockon-run-", &call.workspace.temporary);
        let scratch = scratch.map_err(|error| no_scratch(&error))?;
        if let Some(analyses) = call.workspace.cache_file(ANALYSES) {
            // Without them, the plugin parses each file again.
            let _ = fs::copy(analyses, scratch.path().join(ANALYSES));
        }
        let root = &call.workspace.root;
        let files = call.checkout()?;
        // The stamps come first, so that no edit falls between them and the contents.
        let stamps = files.tree().paths().par_iter().map(|path| files.stamp(path).ok()).collect();
        let ((manifest, suites), (candidates, mut run)) = rayon::join(
            || (call.manifest(&files, None), knockon_runner::find_suites(&files)),
            || {
                (
                    Candidates::find(root.path(), command, cwd),
                    call.workspace.new_run(Timestamp::now(), ""),
                )
            },
        );
        let inputs = call.inputs(&files, &suites, std::iter::empty());
        run.started = Some(Timestamp::now());
        Ok(Self { run, files, suites, candidates, inputs, manifest, stamps, scratch })
    }

    /// A folder outside the project that lasts until the outcome is read.
    pub fn scratch(&self) -> io::Result<PathBuf> {
        std::path::absolute(self.scratch.path())
    }

    /// Saves what pytest's plugin has parsed, for the next run.
    pub fn keep_analyses(&self, call: Call<'_>) {
        if let Ok(analyses) = fs::read(self.scratch.path().join(ANALYSES)) {
            call.workspace.cache_bytes(ANALYSES, &analyses);
        }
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

pub(in crate::ops::run) fn no_scratch(error: &io::Error) -> Error {
    Error::new(
        "NO_TEMPORARY_FOLDER",
        format!("the temporary folder cannot be written to: {error}"),
        "set TMPDIR to a folder that you may write to",
    )
}
