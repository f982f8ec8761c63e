//! Tests and what became of them.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RepoPath;

/// A test's name, the same from every source: `file::group::name[parameters]`.
///
/// Where no file can be found it is `classname::name`. A file that could not be collected is its
/// path alone. A repeated id gets `#2`, and a secret in it is masked.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct TestId(pub String);

impl TestId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The part before the names: the file's path, or a class name where no file was found.
    pub fn file(&self) -> &str {
        self.0.split_once("::").map_or(&self.0, |(file, _)| file)
    }

    /// Whether it stands for a whole file, such as one that could not be collected.
    pub fn is_file(&self) -> bool {
        self.file() == self.0
    }

    /// Whether it is `test`, or names the file, class, group or function that holds it.
    pub fn includes(&self, test: &Self) -> bool {
        test.0.strip_prefix(&self.0).is_some_and(|rest| {
            rest.is_empty() || ["::", " > ", "["].iter().any(|it| rest.starts_with(it))
        })
    }

    /// The test's own name, without file, groups, parameters or the number of a repeat.
    pub fn name(&self) -> &str {
        let id = self.without_parameters();
        id.rsplit("::").next().and_then(|name| name.rsplit(" > ").next()).unwrap_or(id)
    }

    /// What all the cases of one test function have in common.
    pub fn without_parameters(&self) -> &str {
        let (id, names) = (self.without_repeat(), self.file().len());
        let start = id.get(names..).and_then(|it| it.find('[')).filter(|_| id.ends_with(']'));
        start.map_or(id, |start| &id[..names + start])
    }

    /// The id as its runner knows it, without the `#2` that tells it from an earlier one.
    pub fn without_repeat(&self) -> &str {
        let repeat = self.0.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok());
        repeat.map_or(&self.0, |(id, _)| id)
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Errors count as failed, and a pass on retry as passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
}

/// One test in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub id: TestId,
    /// The test file, where the id begins with one.
    pub file: Option<RepoPath>,
    pub outcome: Outcome,
    /// It failed, then passed on a retry.
    pub flaky: bool,
    pub seconds: Option<f64>,
    /// Why it failed; for a flaky test, why the failed attempt did.
    pub failure: Option<Box<Failure>>,
}

/// What went wrong in a test. All of its text is already redacted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Such as `AssertionError`; empty if the runner names none.
    pub error_type: String,
    /// The message, without the type in front.
    pub message: String,
    /// The runner's own account, without colour codes.
    pub traceback: String,
    /// Outermost first, whatever order the runner prints them in.
    pub frames: Vec<Frame>,
}

impl Failure {
    /// The deepest frame inside the project.
    pub fn location(&self) -> Option<(&RepoPath, &Frame)> {
        self.frames.iter().rev().find_map(|frame| Some((frame.path.as_ref()?, frame)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Frame {
    /// The file as the runner printed it.
    pub file: String,
    /// The project's file, if the frame is inside the project.
    pub path: Option<RepoPath>,
    pub line: u32,
    pub function: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub locals: BTreeMap<String, String>,
}
