//! What the user asks to run, and one command that is planned for it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use knockon_model::{Filter, RepoPath, Shard, Step, TestId};
use knockon_runner::{LeftOut, TestRunner};
use knockon_secrets::redact;

const MOST_SHARDS: u32 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct RunInput {
    /// Empty for each suite's usual command.
    pub command: Vec<OsString>,
    pub suite: Option<String>,
    pub label: String,
    pub coverage: bool,
    pub affected: bool,
    pub pending: bool,
    pub base: Option<String>,
    pub shard: Option<Share>,
    /// If there are any, only these tests or test files run.
    pub tests: Vec<TestId>,
    /// Tests and test files to leave out of a selection.
    pub without: Vec<TestId>,
}

/// `I/N`, as the user gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub(super) index: u32,
    pub(super) count: u32,
}

/// One command, which gives at most one run. It names no tree, and can run in a copy of the project.
#[derive(Clone, Default)]
pub struct Job {
    pub suite: Option<String>,
    pub(super) command: Vec<OsString>,
    /// From the tree's root. Absolute only for a folder outside the project.
    pub(super) folder: PathBuf,
    pub(super) label: String,
    /// The user gave no command.
    pub(super) is_usual: bool,
    /// It only repeats a part of the last command, to tell why that failed, and is not shown.
    pub(super) is_quiet: bool,
    pub(super) coverage: bool,
    /// The tests that pytest's plugin is not to trace.
    pub(super) untraced: Vec<TestId>,
    /// What is known of tests that fail when they are measured has been taken into account.
    pub(super) is_adapted: bool,
    /// What was selected and what is not measured, in words.
    pub(super) notes: Vec<String>,
    pub(super) subset: Option<Subset>,
    /// Tests and test files that no subset of it runs or imports.
    pub(super) without: Vec<TestId>,
    pub(super) task: Task,
}

#[derive(Clone)]
pub(super) enum Task {
    Tests {
        /// Those that the command does by itself.
        steps: Vec<Step>,
        /// The packages, by their folders, that are built just before.
        built: Vec<RepoPath>,
        /// For a whole run: what `--affected` would leave out.
        audit: Option<LeftOut>,
    },
    Step(Step),
}

/// The part of its tests that one command runs.
#[derive(Clone, Default)]
pub(super) struct Subset {
    /// `None` for a command that knockon does not know.
    pub runner: Option<&'static dyn TestRunner>,
    /// The names of the suites that the command may run.
    pub suites: Vec<String>,
    pub left_out: LeftOut,
    /// Present if a selection leaves anything out.
    pub selection: Option<Filter>,
    pub shard: Option<Shard>,
    /// The tests whose failure holds: nothing that they use has changed since.
    pub still_failing: BTreeSet<TestId>,
    /// The digest of a command that is known to find no test that is to run.
    pub idle_command: Option<u32>,
}

impl Default for Task {
    fn default() -> Self {
        Self::Tests { steps: Vec::new(), built: Vec::new(), audit: None }
    }
}

impl RunInput {
    pub(super) fn is_selective(&self) -> bool {
        self.affected || self.pending || self.base.is_some() || !self.tests.is_empty()
    }
}

impl Job {
    /// The folder that it runs in, in the tree at `root`.
    pub(super) fn cwd(&self, root: &Path) -> PathBuf {
        root.join(&self.folder).components().collect()
    }

    /// The command as the user would type it, without secrets.
    pub fn line(&self) -> String {
        let words = self.command.iter().map(|word| crate::quote(&word.to_string_lossy()));
        redact(&words.collect::<Vec<_>>().join(" ")).into_owned()
    }

    pub(super) fn step(&self) -> Option<&Step> {
        match &self.task {
            Task::Step(step) => Some(step),
            Task::Tests { .. } => None,
        }
    }

    /// Whether it only repeats a part of the last command, to tell which part failed.
    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    /// What was selected, in words.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<u32>().ok();
        match text.split_once('/').and_then(|(a, b)| number(a).zip(number(b))) {
            Some((index, count)) if (1..=count).contains(&index) && count <= MOST_SHARDS => {
                Ok(Self { index, count })
            }
            _ => {
                Err(format!("give I/N, such as 2/4, with I from 1 to N and N up to {MOST_SHARDS}"))
            }
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
