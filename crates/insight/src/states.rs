//! What is known of every test on today's files, selected or not.

use knockon_model::{FileId, Outcome, RecordedResult, TestId};

use crate::differences::ChangeContext;
use crate::validity::{TestResults, TestState, Validity};

pub struct KnownTest<'a> {
    pub id: &'a TestId,
    /// The one that holds, or else the newest. `None` if it has never run.
    pub result: Option<&'a RecordedResult>,
    pub holds: bool,
    /// The result whose trace, if it has one, best shows what the test uses.
    pub traced: Option<&'a RecordedResult>,
}

/// For each test file of a suite, in path order.
pub fn known_tests(context: ChangeContext<'_>) -> Vec<(FileId, Vec<KnownTest<'_>>)> {
    let validity = Validity::new(context);
    let suites = context.project.suites.suites.iter();
    let mut files: Vec<_> = suites.flat_map(|suite| suite.tests.iter().copied()).collect();
    files.sort_unstable();
    files.dedup();
    let of_file = |file| {
        let tests = validity.file(file).tests;
        let is_broken =
            tests.iter().any(|it| it.id.is_file() && validity.state(it) == TestState::Failed);
        let tests = tests.iter().map(|test| known(validity.state(test), test, is_broken));
        (file, tests.collect())
    };
    files.into_iter().map(of_file).collect()
}

/// No pass holds in a file that fails as a whole.
fn known<'a>(state: TestState, test: &TestResults<'a>, is_file_broken: bool) -> KnownTest<'a> {
    // A failure under one label is not hidden by a pass under another.
    let results = test.by_label.iter();
    let first =
        results.min_by_key(|it| (it.result.outcome != Outcome::Failed, it.outdated.is_some()));
    let holds = state == TestState::Failed || (state != TestState::NotRun && !is_file_broken);
    KnownTest {
        id: test.id,
        result: first.map(|it| it.result),
        holds,
        traced: first.map(|it| it.traced),
    }
}
