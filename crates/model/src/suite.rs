//! Test suites.

use crate::{Ecosystem, FileId, Input, RepoPath, TestId, Warning};

/// Every suite of a project. File ids belong to the tree that was searched.
#[derive(Clone, Debug, Default)]
pub struct Suites {
    pub suites: Vec<Suite>,
    /// Test files, and files that exist only to serve them (fixtures, mocks, helpers, runner
    /// configuration), sorted. They never count in the coverage of a change.
    pub test_code: Vec<FileId>,
    /// Test files that `knockon.toml` takes out of their suites, sorted.
    pub excluded: Vec<FileId>,
    /// Test files that drive a browser, in suites that are not blind as a whole. Sorted.
    pub blind_tests: Vec<FileId>,
    /// Configuration that could not be read, or understood only in part.
    pub warnings: Vec<Warning>,
}

impl Suites {
    pub fn is_test_code(&self, file: FileId) -> bool {
        self.test_code.binary_search(&file).is_ok()
    }
}

/// One runner with one configuration in one folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    /// Unique in the project: `pytest`, or `vitest:packages/web` below the root.
    pub name: String,
    pub runner: Runner,
    pub cwd: RepoPath,
    /// The command that runs the whole suite from `cwd`.
    pub launcher: Vec<String>,
    /// Its test files, sorted. Empty only if it has steps.
    pub tests: Vec<FileId>,
    pub inputs: Vec<SuiteInput>,
    /// Its tests do not import what they test, so any source change selects them all.
    pub blind: bool,
    /// `knockon.toml` gives its command, which takes no files.
    pub is_declared: bool,
    /// Its configuration deletes the snapshots that a run does not use, so it must run whole.
    pub prunes_snapshots: bool,
    /// For a runner that takes no paths, what to ask it for, sorted by test file.
    pub parts: Vec<SuitePart>,
    pub steps: Option<Steps>,
    /// What all its tests use unseen: the runtime, its variables, and installed packages.
    pub runtime: Vec<Input>,
}

/// What a suite's plain command does besides running tests: a type check, a build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Steps {
    /// The manifest under which their results are recorded.
    pub file: FileId,
    /// They run again once a change reaches one of these.
    pub sources: Vec<FileId>,
    /// Whether documentation among the sources counts, as it does for a formatter.
    pub reads_documents: bool,
    pub all: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The manifest's path and the step's name.
    pub id: TestId,
    /// Runs from the suite's folder.
    pub command: Vec<String>,
    pub time: StepTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepTime {
    /// The tests run only once it has passed.
    Before,
    /// The runner does it along with the tests, unless it is given only some of them.
    Alongside,
    /// It runs only once the tests have passed.
    After,
}

/// The names under which a runner knows one test file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuitePart {
    pub test: FileId,
    pub package: String,
    /// The integration test that holds it, if that can be run alone.
    pub target: Option<String>,
}

/// A file that the runner loads for tests that do not import it. What it imports counts too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuiteInput {
    pub file: FileId,
    /// The folder whose tests it serves; the root for the whole suite.
    pub scope: RepoPath,
    /// What it is, to finish "it is …": `a conftest.py`, `the Django settings`.
    pub role: &'static str,
}

/// Identifies a test runner. The runner crate defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Runner {
    /// As answers show it: `pytest`, `vitest`.
    pub name: &'static str,
    pub ecosystem: Ecosystem,
}

impl Suite {
    /// Named after its runner, and with no tests yet.
    pub fn new(runner: Runner, cwd: RepoPath, launcher: Vec<String>) -> Self {
        Self {
            name: runner.name.to_owned(),
            runner,
            cwd,
            launcher,
            tests: Vec::new(),
            inputs: Vec::new(),
            blind: false,
            is_declared: false,
            prunes_snapshots: false,
            parts: Vec::new(),
            steps: None,
            runtime: Vec::new(),
        }
    }
}
