//! What `--affected`, `--pending` and `--shard` make of a command.

use std::collections::{BTreeMap, BTreeSet};

use knockon_insight::TestState;
use knockon_model::{LatestResult, RepoPath, Runner, Shard, Suite, TestId, Tree, text};
use serde::{Deserialize, Serialize};

use super::RunInput;
use crate::ops::check::{Plan, Planned, SuitePlan, plan};
use crate::{Call, Result};

/// The part of its tests that one command runs.
#[derive(Clone, Debug, Default)]
pub(super) struct Choice {
    /// `None` for a command that knockon does not know.
    pub runner: Option<Runner>,
    /// The names of the suites that the command may run.
    pub suites: Vec<String>,
    pub left_out: LeftOut,
    /// The installed packages that the selection holds for.
    pub packages: Vec<u64>,
    pub is_empty: bool,
    pub shard: Option<(Shard, Places)>,
    /// What was selected, in words.
    pub notes: Vec<String>,
}

/// The shard of each test, file or package, by its name.
pub(super) type Places = BTreeMap<String, u32>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LeftOut {
    pub files: BTreeSet<RepoPath>,
    pub tests: BTreeSet<TestId>,
}

/// The selection in one suite.
#[derive(Debug, Default)]
pub(super) struct Wanted {
    pub spared: LeftOut,
    /// Selected, but passed on this content.
    pub passed: LeftOut,
    pub packages: Option<u64>,
    /// Whether the change selects a test that has yet to be left out.
    pub is_affected: bool,
    pub note: Option<String>,
}

/// One for each suite, in their order.
pub(super) fn wanted(call: Call<'_>, input: &RunInput, suites: &[Suite]) -> Result<Vec<Wanted>> {
    let everything = |why: Option<&str>| {
        let note = |it: &Suite| why.map(|why| format!("all of {} runs, as {why}", it.name));
        suites.iter().map(|it| Wanted { note: note(it), ..Wanted::default() }).collect()
    };
    if !input.is_selective() {
        return Ok(everything(None));
    }
    let Plan { has_changes, suites: plans, .. } = match plan(call, input.base.as_deref()) {
        Err(error) if error.code == "NOT_A_GIT_REPOSITORY" && input.base.is_none() => {
            return Ok(everything(Some("the project is not in a git repository")));
        }
        planned => planned?,
    };
    let history = if input.pending { call.workspace.history()? } else { None };
    let results = history.map(|store| store.latest_results()).transpose()?.unwrap_or_default();
    let elsewhere = last_run_elsewhere(&results, &input.label);
    let has_passed = |it: &Planned| {
        let is_elsewhere = match &it.test {
            Some(test) => elsewhere.tests.contains(test),
            None => elsewhere.files.contains(&it.file),
        };
        input.pending && it.state == TestState::Passed && !is_elsewhere
    };
    let of = |suite: &Suite| match plans.iter().find(|plan| plan.name == suite.name) {
        Some(plan) if has_changes || plan.has_results => Wanted::of(plan, &has_passed),
        _ => {
            let why = "there is neither a change nor a recorded run to go by";
            Wanted {
                note: Some(format!("all of {} runs, as {why}", suite.name)),
                ..Wanted::default()
            }
        }
    };
    Ok(suites.iter().map(of).collect())
}

/// A pass in one environment does not excuse a test in another.
fn last_run_elsewhere(results: &[LatestResult], label: &str) -> LeftOut {
    let own = results.iter().filter(|result| result.label == label);
    let own: BTreeMap<_, _> = own.map(|result| (&result.test, result.run)).collect();
    let mut elsewhere = LeftOut::default();
    for result in results.iter().filter(|it| own.get(&it.test).is_none_or(|run| *run < it.run)) {
        elsewhere.tests.insert(result.test.clone());
        elsewhere.files.extend(result.file.clone());
    }
    elsewhere
}

impl Wanted {
    fn of(plan: &SuitePlan, has_passed: &dyn Fn(&Planned) -> bool) -> Self {
        let (done, due): (Vec<_>, Vec<_>) = plan.selected.iter().partition(|it| has_passed(it));
        let busy: BTreeSet<_> = due.iter().map(|it| &it.file).collect();
        let passed = LeftOut {
            files: done
                .iter()
                .map(|it| &it.file)
                .filter(|it| !busy.contains(it))
                .cloned()
                .collect(),
            tests: done.iter().filter_map(|it| it.test.clone()).collect(),
        };
        let name = &plan.name;
        let note = match (&plan.reason, &due[..], &done[..]) {
            (_, [], []) => format!("no test of {name} is affected"),
            (_, [], _) => format!("no test of {name} is pending: {} passed already", size(&done)),
            (Some(reason), _, []) => format!("all of {name} runs, as {reason}"),
            (None, _, []) => format!("selected {} of {name}", size(&due)),
            _ => format!("selected {} of {name}; {} passed already", size(&due), size(&done)),
        };
        let spared = LeftOut {
            files: plan.spared_files.iter().cloned().collect(),
            tests: plan.spared_tests.iter().cloned().collect(),
        };
        let is_affected = !due.is_empty();
        Self { spared, passed, packages: plan.packages, is_affected, note: Some(note) }
    }
}

fn size(selected: &[&Planned]) -> String {
    let tests = selected.iter().filter(|it| it.test.is_some()).count();
    let parts = [(tests, "test"), (selected.len() - tests, "test file")];
    let parts = parts.iter().filter(|it| it.0 > 0).map(|(number, noun)| text::count(*number, noun));
    parts.collect::<Vec<_>>().join(" and ")
}

impl LeftOut {
    /// What several suites leave out. A file in two of them stays if either wants it.
    pub fn of_all<'a>(tree: &Tree, suites: impl Iterator<Item = (&'a Suite, &'a Self)>) -> Self {
        let (mut all, mut seen, mut shared) = (Self::default(), BTreeSet::new(), BTreeSet::new());
        let mut kept = BTreeSet::new();
        for (suite, own) in suites {
            for path in suite.tests.iter().map(|&test| tree.path(test)) {
                shared.extend((!seen.insert(path)).then_some(path.as_str()));
                kept.extend((!own.files.contains(path)).then_some(path));
            }
            all.add(own);
        }
        all.files.retain(|path| !kept.contains(path));
        all.tests.retain(|test| !shared.contains(file_of(test)));
        all
    }

    pub fn add(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        self.tests.extend(other.tests.iter().cloned());
    }

    /// What both leave out.
    pub fn common(&self, other: &Self) -> Self {
        let tests = self.tests.union(&other.tests).filter(|it| self.has(it) && other.has(it));
        let files = self.files.intersection(&other.files);
        Self { files: files.cloned().collect(), tests: tests.cloned().collect() }
    }

    pub fn has(&self, test: &TestId) -> bool {
        self.tests.contains(test) || self.files.contains(file_of(test))
    }
}

fn file_of(test: &TestId) -> &str {
    test.as_str().split("::").next().unwrap_or_default()
}
