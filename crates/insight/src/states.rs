//! What recorded results still say about the files as they are now.

use knockon_model::{FileId, Language, LatestResult, Outcome, RepoPath, Suite, TestId};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Findings, Project, select};

const SKIPS: [&str; 6] = ["skip", "todo", "runIf", "xit(", "xtest", "xdescribe"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestState {
    Passed,
    Failed,
    Skipped,
    NotRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Unknown,
}

impl Verdict {
    /// `untestable` is for a change that matters in a project with no suite.
    pub fn of(
        failing: bool,
        untestable: bool,
        mut selected: impl Iterator<Item = TestState>,
    ) -> Self {
        if failing {
            Self::Fail
        } else if !untestable && selected.all(|state| state == TestState::Passed) {
            Self::Pass
        } else {
            Self::Unknown
        }
    }
}

/// The results that no later change can have overturned.
pub struct Knowledge<'a> {
    project: Project<'a>,
    /// Each test file's results, with whether they still hold.
    by_file: FxHashMap<Option<&'a RepoPath>, Vec<(&'a LatestResult, bool)>>,
    failing: FxHashSet<(&'a TestId, &'a str)>,
    /// For each run, the test files that later changes reach by imports, and if any matters.
    overturned: FxHashMap<i64, (FxHashMap<FileId, String>, bool)>,
}

impl<'a> Knowledge<'a> {
    /// `since` holds, for each run, the files that differ from what it saw. A result holds unless
    /// those would select its test: by its trace in `findings`, else by imports.
    pub fn new(
        project: Project<'a>,
        results: &'a [LatestResult],
        since: &FxHashMap<i64, Vec<FileId>>,
        findings: &Findings<'_>,
    ) -> Self {
        let in_suites: FxHashSet<FileId> =
            project.suites.suites.iter().flat_map(|suite| &suite.tests).copied().collect();
        let overturned = |changed: &[FileId]| {
            let selection = select(project, changed);
            let tests = selection.picks.into_iter().flat_map(|pick| pick.tests);
            (tests.collect::<FxHashMap<_, _>>(), selection.matters)
        };
        let overturned: FxHashMap<_, _> =
            since.iter().map(|(run, changed)| (*run, overturned(changed))).collect();

        let mut knowledge = Self {
            project,
            by_file: FxHashMap::default(),
            failing: FxHashSet::default(),
            overturned,
        };
        for result in results {
            let file = result.file.as_ref().and_then(|path| project.tree().id(path));
            let by_imports =
                knowledge.overturned.get(&result.run).is_some_and(|(tests, anything)| {
                    match file.filter(|file| in_suites.contains(file)) {
                        Some(file) => !tests.contains_key(&file),
                        None => !anything,
                    }
                });
            let holds = findings.holds(result).unwrap_or(by_imports);
            if holds && result.outcome == Outcome::Failed {
                knowledge.failing.insert((&result.test, &result.label));
            }
            knowledge.by_file.entry(result.file.as_ref()).or_default().push((result, holds));
        }
        knowledge
    }

    /// Whether the test failed on the files as they are now.
    pub fn is_failing(&self, test: &TestId, label: &str) -> bool {
        self.failing.contains(&(test, label))
    }

    /// A file has passed only if none of its tests is unaccounted for, as after `pytest -k`.
    pub fn state(&self, file: FileId) -> TestState {
        let path = self.project.tree().path(file);
        let results = self.results(file);
        let current = || results.iter().filter(|(_, holds)| *holds).map(|(result, _)| *result);
        let any = |outcome| current().any(|result| result.outcome == outcome);
        if any(Outcome::Failed) {
            return TestState::Failed;
        }
        if current().next().is_none() {
            return TestState::NotRun;
        }
        let text = self.project.files.text(path).unwrap_or_default();
        let ran: FxHashSet<_> = current().map(|result| &result.test).collect();
        let left_out = results.iter().any(|(result, holds)| {
            !holds
                && (result.outcome == Outcome::Failed || !ran.contains(&result.test))
                && is_defined(&result.test, &text)
        });
        let is_filtered = match Language::of(path) {
            Some(Language::Python) => lacks_python_test(path, &text, &ran),
            Some(Language::Go) => lacks_go_test(&text, &ran),
            // Under `-t` or `.only`, Jest and Vitest report the other tests as skipped.
            Some(_) => any(Outcome::Skipped) && !SKIPS.iter().any(|word| text.contains(word)),
            None => false,
        };
        if left_out || is_filtered {
            TestState::NotRun
        } else if any(Outcome::Passed) {
            TestState::Passed
        } else {
            TestState::Skipped
        }
    }

    /// The state of each of the file's tests that has a result for today's content.
    pub(crate) fn test_states(&self, file: FileId) -> FxHashMap<&'a TestId, TestState> {
        let mut results = self.results(file).to_vec();
        // Among a test's results under several labels, the last one stands.
        results.sort_by_key(|(it, holds)| {
            (it.outcome == Outcome::Failed, *holds, it.outcome == Outcome::Passed)
        });
        let state = |(result, holds): (&'a LatestResult, bool)| match (result.outcome, holds) {
            (Outcome::Failed, true) => Some((&result.test, TestState::Failed)),
            (Outcome::Failed, false) => Some((&result.test, TestState::NotRun)),
            (Outcome::Passed, true) => Some((&result.test, TestState::Passed)),
            (Outcome::Skipped, true) => Some((&result.test, TestState::Skipped)),
            (_, false) => None,
        };
        results.into_iter().filter_map(state).collect()
    }

    pub(crate) fn failed_last_time(&self, file: FileId) -> impl Iterator<Item = &'a TestId> {
        let results = self.results(file).iter().map(|(result, _)| *result);
        results
            .filter(|it| it.outcome == Outcome::Failed)
            .filter(|it| !self.is_gone(&it.test, &it.label, it.file.as_ref()))
            .map(|it| &it.test)
    }

    /// The runs that the suite's results come from, newest first.
    pub(crate) fn runs_of(&self, suite: &Suite) -> Vec<i64> {
        let results = suite.tests.iter().flat_map(|&file| self.results(file));
        let runs: std::collections::BTreeSet<_> = results.map(|(it, _)| it.run).collect();
        runs.into_iter().rev().collect()
    }

    /// How imports lead from the file to something that changed after it last ran. One that never
    /// did, or only in part, is measured against `suite_runs` too.
    pub(crate) fn outdated(&self, file: FileId, suite_runs: &[i64]) -> Option<&str> {
        let own = self.results(file).iter().map(|(it, _)| it.run);
        let mut runs = own.chain(suite_runs.iter().copied());
        let reason = runs.find_map(|run| self.overturned.get(&run)?.0.get(&file))?;
        (self.state(file) == TestState::NotRun).then_some(reason)
    }

    fn results(&self, file: FileId) -> &[(&'a LatestResult, bool)] {
        self.by_file.get(&Some(self.project.tree().path(file))).map_or(&[], Vec::as_slice)
    }

    /// Whether a test that once failed has since been deleted or renamed.
    pub fn is_gone(&self, test: &TestId, label: &str, file: Option<&RepoPath>) -> bool {
        let Some(path) = file.filter(|_| !self.is_failing(test, label)) else { return false };
        let Some(text) = self.project.files.text(path) else { return true };
        // A title that is built at run time is in no text, so its file must have run since.
        let ran_since =
            self.by_file.get(&file).is_some_and(|results| results.iter().any(|(_, holds)| *holds));
        ran_since && test.as_str() != path.as_str() && !is_defined(test, &text)
    }
}

fn is_defined(test: &TestId, text: &str) -> bool {
    knockon_model::text::holds_name(text, bare_name(test))
}

/// The test's own name, without file, groups, parameters or a repeat's number.
pub(crate) fn bare_name(test: &TestId) -> &str {
    let (_, inner) = test.as_str().split_once("::").unwrap_or(("", test.as_str()));
    let name = inner.split('[').next().and_then(|name| name.rsplit("::").next()).unwrap_or(inner);
    name.rsplit_once('#')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(name, |(name, _)| name)
}

/// `go test -run` does not report the tests that it leaves out.
fn lacks_go_test(text: &str, ran: &FxHashSet<&TestId>) -> bool {
    let ran: FxHashSet<_> =
        ran.iter().filter_map(|test| bare_name(test).split('/').next()).collect();
    let headers = text.lines().filter_map(|line| line.strip_prefix("func ")?.split_once('('));
    let mut tests =
        headers.filter(|(name, rest)| name.starts_with("Test") && rest.contains("testing.T)"));
    tests.any(|(name, _)| !ran.contains(name))
}

/// A test may run under a subclass's name, so the classes that share a test name are only counted.
fn lacks_python_test(path: &RepoPath, text: &str, ran: &FxHashSet<&TestId>) -> bool {
    let mut runs = FxHashMap::<&str, FxHashSet<_>>::default();
    for test in ran {
        let id = test.as_str().strip_prefix(path.as_str()).unwrap_or(test.as_str());
        runs.entry(bare_name(test)).or_default().insert(id.split(['[', '#']).next());
    }
    let mut classes = FxHashMap::<String, usize>::default();
    for (owner, name) in python_tests(path, text) {
        // A class such as `BaseTests` may be a mixin, which pytest does not collect.
        *classes.entry(name).or_default() +=
            usize::from(owner.is_empty() || owner.starts_with("Test"));
    }
    classes.iter().any(|(name, &count)| runs.get(name.as_str()).is_none_or(|it| it.len() < count))
}

/// The class and name of each function that pytest collects by default.
fn python_tests(path: &RepoPath, text: &str) -> FxHashSet<(String, String)> {
    let outline = knockon_syntax::outline(path, text);
    let lines: Vec<_> = text.lines().collect();
    let collected = |function: knockon_model::Function| {
        let (owner, name) = function.name.rsplit_once('.').unwrap_or(("", &function.name));
        let in_test_class = owner.split('.').all(|class| {
            class.starts_with("Test")
                || class.ends_with("Test")
                || class.ends_with("Tests")
                || class.ends_with("TestCase")
        });
        let header = lines
            .get(function.span.first as usize - 1..function.body.first as usize)
            .unwrap_or_default();
        let is_fixture = header.iter().any(|line| {
            line.trim_start().starts_with('@')
                && line.contains("fixture")
                && !line.contains("usefixtures")
        });
        (name.starts_with("test") && (owner.is_empty() || in_test_class) && !is_fixture)
            .then(|| (owner.to_owned(), name.to_owned()))
    };
    outline.into_iter().flat_map(|outline| outline.functions).filter_map(collected).collect()
}
