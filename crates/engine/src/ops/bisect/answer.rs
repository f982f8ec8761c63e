//! The shape of `bisect`'s answer.

use knockon_model::{LineSet, RepoPath, TestId, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Answer;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Bisected {
    pub causes: Vec<Cause>,
    pub warnings: Vec<Warning>,
}

impl Answer for Bisected {
    const LISTS: &'static [&'static str] = &["causes", "warnings"];
}

/// What was found for some tests.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Cause {
    pub tests: Vec<TestId>,
    pub status: CauseStatus,
    /// If it is undecided, the fewest edits whose undoing was seen to make the tests pass.
    pub edits: Vec<EditedLines>,
    /// `git apply` takes it to undo those edits. Empty if there are none.
    pub patch: String,
    /// How often the tests ran.
    pub runs: usize,
    /// What was compared with, in words.
    pub since: String,
    /// The commits that made those edits, newest first.
    pub commits: Vec<Commit>,
    /// Why nothing is proven, and what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The edits as they were made, without secrets.
    #[serde(skip)]
    pub diff: Vec<DiffLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CauseStatus {
    Proven,
    /// The tests fail with everything undone.
    NotTheChange,
    Flaky,
    Undecided,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EditedLines {
    pub path: RepoPath,
    /// Empty for a move, a change of mode, and a file that is not text.
    pub lines: LineSet,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

#[derive(Debug)]
pub enum DiffLine {
    /// Such as `cart.py:12` or `cart.py was deleted`.
    Heading(String),
    Removed(String),
    Added(String),
}
