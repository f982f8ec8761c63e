//! What a command is to leave out, and what becomes of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use knockon_model::{RepoPath, TestId};
use serde::{Deserialize, Serialize};

use super::request::{Request, Start};

/// Naming what to leave out lets a test that knockon has never seen run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeftOut {
    pub files: BTreeSet<RepoPath>,
    /// This and the rest are for a runner that leaves out single tests.
    pub tests: BTreeSet<TestId>,
    /// Those of `files` that need not even be imported.
    #[serde(default)]
    pub not_imported: BTreeSet<RepoPath>,
    /// The digests of installed packages under which the lists hold. Under any other, nothing on
    /// them is left out. Empty if they hold under all.
    #[serde(default)]
    pub packages: Vec<u64>,
    /// Holds whatever the packages are.
    pub shard: Option<ShardRule>,
}

/// Which of the tests that remain are this machine's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShardRule {
    /// From 1 to `count`.
    pub index: u32,
    pub count: u32,
    /// The shard of each test, file or package, by its name. Others go by a hash of that.
    pub places: BTreeMap<String, u32>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Narrowed {
    Command(Vec<OsString>),
    /// The command stays as it is, and is told by this environment variable.
    Variable(OsString, OsString),
    /// The command would run only what is left out.
    Nothing,
    /// Why the command cannot be told.
    OutOfReach(&'static str),
}

impl LeftOut {
    pub fn has(&self, test: &TestId) -> bool {
        self.tests.contains(test) || self.files.contains(test.file())
    }

    pub fn add(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        self.tests.extend(other.tests.iter().cloned());
    }

    /// What both leave out.
    pub fn common(&self, other: &Self) -> Self {
        let tests = self.tests.union(&other.tests).filter(|it| self.has(it) && other.has(it));
        let files = self.files.intersection(&other.files).cloned().collect();
        Self { files, tests: tests.cloned().collect(), ..Self::default() }
    }
}

impl Narrowed {
    pub const UNKNOWN_COMMAND: Self =
        Self::OutOfReach("knockon cannot give this command a list of tests");
}

/// The user's command without the runner's arguments at `dropped`, and with `added` in place of the
/// first, or else last.
pub fn replaced(
    request: &Request,
    start: &Start,
    dropped: &[usize],
    added: Vec<String>,
) -> Narrowed {
    let begin = start.begin.unwrap_or(0);
    let words = request.command.iter().enumerate();
    let is_dropped = |at: usize| at.checked_sub(begin).is_some_and(|at| dropped.contains(&at));
    let mut command: Vec<_> = words.filter(|it| !is_dropped(it.0)).map(|it| it.1.clone()).collect();
    let at = dropped.first().map_or(start.end, |first| begin + first);
    command.splice(at..at, added.into_iter().map(OsString::from));
    Narrowed::Command(command)
}
