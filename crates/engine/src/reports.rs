//! Finding and opening coverage and test reports.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use knockon_model::{RepoPath, Stamp, Suites};

use crate::{Call, Door, Error, Result};

/// A report that exists and is within the size limit.
#[derive(Clone, Debug)]
pub(crate) struct ReportFile {
    /// For messages.
    pub name: String,
    /// Its path, if it is inside the root.
    pub inside: Option<RepoPath>,
    /// The folder that its tests ran in, where that was seen.
    pub ran_in: Option<RepoPath>,
    pub written: Timestamp,
    pub stamp: Stamp,
    /// The project's.
    pub root: PathBuf,
    location: PathBuf,
}

impl Call<'_> {
    /// A report that the caller named. Only the command line may name one outside the root.
    pub(crate) fn report(&self, typed: &str) -> Result<ReportFile> {
        let root = &self.workspace.root;
        let beside_user = std::path::absolute(typed)
            .ok()
            .filter(|path| self.door == Door::CommandLine && path.exists());
        match beside_user {
            Some(location) => {
                let inside = root.confine(&location.to_string_lossy()).ok();
                let name = inside.as_ref().map_or(typed.to_owned(), RepoPath::to_string);
                self.report_at(name, inside, location)
            }
            None if self.door == Door::CommandLine && root.confine(typed).is_err() => {
                Err(unreadable(typed, &io::ErrorKind::NotFound.into()))
            }
            None => self.report_inside(typed),
        }
    }

    pub(crate) fn report_inside(&self, path: &str) -> Result<ReportFile> {
        let root = &self.workspace.root;
        let path = root.confine(path)?;
        self.report_at(path.to_string(), Some(path.clone()), root.absolute(&path))
    }

    fn report_at(
        &self,
        name: String,
        inside: Option<RepoPath>,
        location: PathBuf,
    ) -> Result<ReportFile> {
        let about = fs::metadata(&location).map_err(|error| unreadable(&name, &error))?;
        if !about.is_file() {
            let what = if about.is_dir() { "a folder" } else { "not a regular file" };
            let message = format!("{name} is {what}");
            return Err(Error::new("REPORT_UNREADABLE", message, "name the report's own file"));
        }
        let limit = self.workspace.settings()?.limits.report_bytes;
        if about.len() > limit {
            let (size, unit) = if limit.is_multiple_of(1 << 30) {
                (limit >> 30, "GB")
            } else {
                (limit >> 20, "MB")
            };
            let message = format!("{name} is larger than the limit of {size} {unit} for a report");
            return Err(Error::new(
                "REPORT_TOO_LARGE",
                message,
                "split it into smaller reports, or raise `limits.report_mb` in knockon.toml",
            ));
        }
        let stamp = knockon_repo::stamp(&about).map_err(|error| unreadable(&name, &error))?;
        // An archive from another time zone dates a report ahead, where it would vouch for later edits.
        let written = Timestamp::from_nanosecond(stamp.modified.min(stamp.changed).into())
            .unwrap_or_default();
        let root = self.workspace.root().to_owned();
        Ok(ReportFile { name, inside, ran_in: None, written, stamp, root, location })
    }
}

impl ReportFile {
    /// Its path as a command in the current folder must spell it.
    pub fn path_from_here(&self) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        self.location.strip_prefix(here).unwrap_or(&self.location).to_string_lossy().into_owned()
    }

    pub fn open(&self) -> Result<File> {
        File::open(&self.location).map_err(|error| self.unreadable(&error))
    }

    pub fn location(&self) -> &Path {
        &self.location
    }

    pub fn unreadable(&self, error: &io::Error) -> Error {
        unreadable(&self.name, error)
    }

    /// When it was written, as file stamps count time.
    pub fn written_stamp(&self) -> i64 {
        i64::try_from(self.written.as_nanosecond()).unwrap_or(i64::MAX)
    }

    /// The folders that its paths may be relative to, likeliest first.
    pub fn hints<'a>(&'a self, suites: &'a Suites) -> Vec<&'a str> {
        let mut hints: Vec<&str> =
            self.inside.as_ref().map_or(vec![""], |path| path.folders().collect());
        // A report below the tests' folder may be a package's, and its own folders lead there anyway.
        if let Some(cwd) = self.ran_in.as_ref().filter(|cwd| !hints.contains(&cwd.as_str())) {
            hints.insert(0, cwd);
        }
        for suite in &suites.suites {
            if !hints.contains(&suite.cwd.as_str()) {
                hints.push(&suite.cwd);
            }
        }
        hints
    }
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::NotFound {
        Error::new(
            "REPORT_NOT_FOUND",
            format!("the report {name} does not exist"),
            "check the path, or run the tests so that they write it",
        )
    } else {
        Error::new(
            "REPORT_UNREADABLE",
            format!("the report {name} cannot be read: {error}"),
            "check its permissions",
        )
    }
}
