//! Test suites.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Ecosystem, FileId, RepoPath, Warning};

/// Every suite of a project. File ids belong to the tree that was searched.
#[derive(Clone, Debug, Default)]
pub struct Suites {
    pub suites: Vec<Suite>,
    /// Test files, and files that exist only to serve them (fixtures, mocks, helpers, runner
    /// configuration), sorted. They never count in the coverage of a change.
    pub test_code: Vec<FileId>,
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
    /// Its test files, sorted. Never empty.
    pub tests: Vec<FileId>,
    pub inputs: Vec<SuiteInput>,
    /// Its tests do not import what they test, so any source change selects them all.
    pub blind: bool,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Pytest,
    Vitest,
    Jest,
    /// `node --test`.
    Node,
    /// A package's `test` script, with a runner that knockon cannot give a list of files.
    Script,
}

impl Runner {
    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Self::Pytest => Ecosystem::Python,
            Self::Vitest | Self::Jest | Self::Node | Self::Script => Ecosystem::Node,
        }
    }
}
