//! The file that tells the plugin which tests to leave out.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use knockon_model::{RepoPath, TestId};
use serde_json::json;

/// It lists what to leave out, so that a test which knockon has never seen runs.
#[derive(Clone, Debug, Default)]
pub struct SelectionFile {
    /// The project's root, absolute. Ids and files are relative to it.
    pub root: PathBuf,
    pub tests: Vec<TestId>,
    /// Files whose tests are all left out.
    pub files: Vec<RepoPath>,
    /// The digests of installed packages under which the lists hold. Under any other, nothing on
    /// them is left out. Empty if they hold under all.
    pub packages: Vec<u64>,
    /// Holds whatever the packages are.
    pub shard: Option<ShardRule>,
}

/// Which of the tests that remain are this machine's.
#[derive(Clone, Debug, Default)]
pub struct ShardRule {
    /// From 1 to `count`.
    pub index: u32,
    pub count: u32,
    /// The shard of a test, by its id or else its file's path. Other tests go by a hash of the id.
    pub places: BTreeMap<String, u32>,
}

impl SelectionFile {
    /// Writes the file at the absolute `path`, and returns the variable that names it to the plugin.
    pub fn write(&self, path: &Path) -> io::Result<(OsString, OsString)> {
        let shard = self.shard.as_ref().map(|ShardRule { index, count, places }| {
            json!({ "index": index, "count": count, "places": places })
        });
        let content = json!({
            "knockon_selection": 1,
            "root": self.root.to_string_lossy(),
            "tests": self.tests,
            "files": self.files,
            "packages": self.packages,
            "shard": shard,
        });
        fs::write(path, content.to_string())?;
        Ok(("KNOCKON_SELECTION".into(), path.into()))
    }
}
