//! The shape of `run`'s answer.

use std::collections::BTreeSet;

use knockon_model::{Counts, RepoPath, TestId, Warning};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::execute::exit::Exit;
use super::job::Job;
use crate::Answer;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Runs {
    /// What knockon exits with.
    pub status: i32,
    pub runs: Vec<Ran>,
    /// The affected suites that did not run.
    pub warnings: Vec<Warning>,
}

impl Answer for Runs {}

/// What became of one command.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Ran {
    pub suite: Option<String>,
    pub command: String,
    /// Present if the command is a step of the suite, such as a type check: the id of its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<TestId>,
    /// What was selected, in words. Empty for a whole run.
    pub selection: Vec<String>,
    /// 128 + N after signal N. Null if it did not start.
    pub status: Option<i32>,
    /// Null if nothing was recorded.
    pub run: Option<String>,
    pub complete: bool,
    #[serde(flatten)]
    pub counts: Counts,
    /// How many of the project's files have coverage.
    pub measured_files: usize,
    /// How many failures it resolved.
    pub resolved: usize,
    pub warnings: Vec<Warning>,
    /// Why it could not be started or recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Value>,
    /// What the command printed, if that was hidden.
    #[serde(skip)]
    pub output: String,
    /// The test files with a result.
    #[serde(skip)]
    pub files: BTreeSet<RepoPath>,
    #[serde(skip)]
    pub passed_steps: Vec<TestId>,
    /// The files of tests that may have been skipped, or have passed, only because others were left out.
    #[serde(skip)]
    pub doubtful_files: BTreeSet<RepoPath>,
}

impl Ran {
    /// With nothing recorded.
    pub fn of(job: &Job, exit: Option<Exit>) -> Self {
        let (suite, command) = (job.suite.clone(), job.line());
        let selection = job.notes().to_vec();
        let step = job.step().map(|step| step.id.clone());
        Self { suite, command, step, selection, status: exit.map(Exit::status), ..Self::default() }
    }
}
