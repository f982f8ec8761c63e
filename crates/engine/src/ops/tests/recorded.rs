//! Every known test with its last outcome, for the editor's list of tests.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{Files, Outcome, RepoPath, TestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// It may be of other content: `check_change` selects the tests whose results do not hold.
    outcome: Outcome,
    seconds: Option<f64>,
    /// Differs for each run.
    run: u32,
}

impl Answer for TestFiles {}

pub(super) fn list_tests(call: Call<'_>, ListTestsInput {}: ListTestsInput) -> Result<TestFiles> {
    let (checkout, evidence) = (call.checkout()?, call.workspace.evidence()?);
    let suites = knockon_runner::find_suites(&checkout).suites;
    let paths = suites.iter().flat_map(|suite| &suite.tests).map(|it| checkout.tree().path(*it));
    let mut by_file: BTreeMap<_, _> = paths.map(|path| (path, Vec::new())).collect();
    let failures = call.workspace.failures(false)?;
    let removed: BTreeSet<_> =
        failures.iter().filter(|it| it.trail.removed).map(|it| &it.test).collect();
    for (id, test) in evidence.tests.iter().filter(|(id, _)| !removed.contains(id)) {
        // A failure under one label is not hidden by a pass under another.
        let newest = evidence.by_label(test).into_iter().map(|results| results[0]);
        let result = newest.min_by_key(|it| it.outcome != Outcome::Failed);
        let file = test.file.as_ref().and_then(|path| by_file.get_mut(path));
        if let Some((tests, result)) = file.zip(result) {
            let (outcome, seconds, run) = (result.outcome, result.seconds, result.run);
            tests.push(KnownTest { id: id.clone(), outcome, seconds, run });
        }
    }
    let files = by_file.into_iter().map(|(path, tests)| TestFile { path: path.clone(), tests });
    Ok(TestFiles { files: files.collect() })
}
