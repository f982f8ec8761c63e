//! Every known test with its outcome, for the editor's list of tests.

use std::collections::BTreeSet;

use knockon_model::{Outcome, RepoPath, TestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ops::check::context::WorkingTree;
use crate::{Answer, Call, Result};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListTestsInput {}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct TestFiles {
    /// The test files of all suites, also those that have never run.
    files: Vec<TestFile>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct TestFile {
    path: RepoPath,
    tests: Vec<KnownTest>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct KnownTest {
    /// The file's path for a result of the whole file, such as an error in loading it.
    id: TestId,
    /// Null if it has never run.
    outcome: Option<Outcome>,
    /// Whether that outcome holds for today's files.
    holds: bool,
    seconds: Option<f64>,
    /// Differs for each run.
    run: Option<u32>,
}

impl Answer for TestFiles {}

pub(super) fn list_tests(call: Call<'_>, ListTestsInput {}: ListTestsInput) -> Result<TestFiles> {
    let change = WorkingTree::read(call, &[], None)?.with_history(call, BTreeSet::new())?;
    let test =
        |knockon_insight::KnownTest { id, result, holds, .. }: knockon_insight::KnownTest| {
            KnownTest {
                id: id.clone(),
                outcome: result.map(|it| it.outcome),
                holds,
                seconds: result.and_then(|it| it.seconds),
                run: result.map(|it| it.run),
            }
        };
    let files = change.with_context(call, None, |context| {
        let files =
            knockon_insight::known_tests(context).into_iter().map(|(file, tests)| TestFile {
                path: context.project.tree().path(file).clone(),
                tests: tests.into_iter().map(test).collect(),
            });
        files.collect()
    });
    Ok(TestFiles { files })
}
