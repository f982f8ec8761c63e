//! A selection: the tests that must run, each with its reason and its state.

use std::collections::BTreeSet;

use knockon_model::{FileId, RunNumber, TestId, Warning};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::reason::Reason;
use crate::validity::TestState;

#[derive(Debug, Default)]
pub struct Selection {
    /// One for each suite, in the suites' order.
    pub suites: Vec<SuiteSelection>,
    /// Why suites were widened, and which files select nothing.
    pub notes: Vec<Warning>,
    /// Whether anything changed that a test could notice.
    pub matters: bool,
    /// The existing tests that failed last time under a label, and whether that failure holds.
    pub failures: FxHashMap<(TestId, String), bool>,
    /// Tests in no suite that the change touches, and that have not run since. Options such as
    /// `--doctest-modules` on a command line collect them.
    pub outside_suites: Vec<TestId>,
    /// The runs that the tests' results come from.
    pub runs: BTreeSet<RunNumber>,
    /// Whether a crash keeps earlier passes from counting.
    pub has_crashed: bool,
}

#[derive(Debug)]
pub struct SuiteSelection {
    pub basis: Basis,
    /// Why the whole suite must run, when it must.
    pub reason: Option<Reason>,
    /// Those of which something is selected, in path order.
    pub files: Vec<FileSelection>,
    /// Its steps that are selected.
    pub steps: Vec<TestSelection>,
    /// Tests with the basis `coverage`, else files.
    pub selected: usize,
    pub total: usize,
    /// The digest of the installed packages that the selection holds for, if it rests on traces.
    pub packages: Option<u64>,
    /// The digest of a command that is known to find no tests but the suites', with those packages.
    /// If this suite has no results, that command is known to pass over it.
    pub command: Option<u32>,
    pub has_results: bool,
    /// Whether a test is selected just for having no result. Until a suite has run otherwise than
    /// by a selection, only a change selects such a test.
    pub needs_every_result: bool,
}

#[derive(Debug)]
pub struct FileSelection {
    pub file: FileId,
    /// Of its selected tests together.
    pub state: TestState,
    /// Present if the file is selected whole.
    pub reason: Option<Reason>,
    /// Present if it must be collected, even if none of its known tests is selected.
    pub to_collect: Option<Reason>,
    /// Whether its traces show that the tests which are not selected can be left out of a run. One
    /// that has failed may have done so only after others.
    pub is_separable: bool,
    /// By id. Empty if the file is selected whole and may have other tests today.
    pub tests: Vec<TestSelection>,
}

#[derive(Debug)]
pub struct TestSelection {
    pub id: TestId,
    pub state: TestState,
    /// `None` if it is not selected.
    pub reason: Option<Reason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Coverage,
    Imports,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Unknown,
}

impl Selection {
    /// `is_failing` is the caller's word, since it knows which failures were closed by hand.
    pub fn verdict(&self, is_failing: bool) -> Verdict {
        let is_untestable = self.matters && self.suites.is_empty();
        if is_failing {
            Verdict::Fail
        } else if !is_untestable
            && self.outside_suites.is_empty()
            && self.suites.iter().all(SuiteSelection::has_passed)
        {
            Verdict::Pass
        } else {
            Verdict::Unknown
        }
    }
}

impl SuiteSelection {
    /// Each whole file and each single test that is selected, with its state and reason.
    pub fn entries(&self) -> impl Iterator<Item = (FileId, Option<&TestId>, TestState, &Reason)> {
        self.files.iter().flat_map(|file| {
            let whole = file.reason.as_ref().map(|reason| (file.file, None, file.state, reason));
            let whole = whole
                .or(file.to_collect.as_ref().map(|it| (file.file, None, TestState::NotRun, it)));
            let tests = file.tests.iter().filter(|_| file.reason.is_none());
            let tests = tests
                .filter_map(|it| Some((file.file, Some(&it.id), it.state, it.reason.as_ref()?)));
            whole.into_iter().chain(tests)
        })
    }

    /// As within a file, single tests that were skipped or failed as expected do not hold back
    /// those that passed.
    fn has_passed(&self) -> bool {
        let has_pass = self.entries().any(|(.., state, _)| state == TestState::Passed);
        self.steps.iter().all(|step| step.state == TestState::Passed)
            && self.entries().all(|(_, test, state, _)| {
                state == TestState::Passed
                    || (state == TestState::Skipped && test.is_some() && has_pass)
            })
    }
}

impl FileSelection {
    /// Whether its selected tests differ in more than being skipped.
    pub fn is_mixed(&self) -> bool {
        let states = self.tests.iter().filter(|it| it.reason.is_some()).map(|it| it.state);
        let mut states = states.filter(|state| *state != TestState::Skipped);
        states.next().is_some_and(|first| states.any(|state| state != first))
    }
}
