//! The selection, as `run --affected` needs it.

use std::collections::BTreeSet;

use knockon_insight::{Basis, TestState};
use knockon_model::{RepoPath, TestId};

use super::BaseUsed;
use super::survey::Glance;
use crate::{Call, Result};

#[derive(Debug)]
pub struct Plan {
    pub base: Option<BaseUsed>,
    /// Whether anything differs from the base.
    pub has_changes: bool,
    /// In the order of the project's suites.
    pub suites: Vec<SuitePlan>,
}

#[derive(Debug)]
pub struct SuitePlan {
    pub name: String,
    pub basis: Basis,
    /// Why the whole suite must run, when it must.
    pub reason: Option<String>,
    /// Whether any of its tests has a recorded result.
    pub has_results: bool,
    pub selected: Vec<Planned>,
    /// The test files of which nothing is selected.
    pub spared_files: Vec<RepoPath>,
    /// The known tests that are not selected, in files of which others are.
    pub spared_tests: Vec<TestId>,
    /// The digest of the installed packages that the selection holds for, if it rests on evidence.
    pub packages: Option<u64>,
}

#[derive(Debug)]
pub struct Planned {
    pub file: RepoPath,
    /// `None` for all the tests of the file.
    pub test: Option<TestId>,
    pub state: TestState,
}

/// Selects as `check` does.
pub fn plan(call: Call<'_>, base: Option<&str>) -> Result<Plan> {
    let survey = Glance::take(call, &[], base)?.survey(call, BTreeSet::new())?;
    let (selection, _) = survey.select(call)?;
    let project = survey.snapshot.project();
    let path = |file| project.tree().path(file).clone();
    let with_results: BTreeSet<_> = survey
        .history
        .results
        .iter()
        .filter_map(|it| project.tree().id(it.file.as_ref()?))
        .collect();
    let suites = project.suites.suites.iter().zip(selection.suites).map(|(suite, choice)| {
        let is_spared = |file| choice.files.binary_search_by_key(&file, |it| it.file).is_err();
        let spared_files =
            suite.tests.iter().copied().filter(|&it| is_spared(it)).map(path).collect();
        let (mut selected, mut spared_tests) = (Vec::new(), Vec::new());
        for chosen in choice.files {
            let file = chosen.file;
            let planned = |test, state| Planned { file: path(file), test, state };
            // Test by test where they differ, so that those that have passed can be left out.
            if let Some(whole) = chosen.whole.as_ref().filter(|_| !chosen.is_mixed()) {
                selected.push(planned(None, whole.state));
                continue;
            }
            for (test, chosen) in chosen.tests {
                match chosen {
                    Some(chosen) => selected.push(planned(Some(test), chosen.state)),
                    None => spared_tests.push(test),
                }
            }
        }
        SuitePlan {
            name: suite.name.clone(),
            has_results: suite.tests.iter().any(|file| with_results.contains(file)),
            selected,
            spared_files,
            spared_tests,
            packages: choice.packages,
            basis: choice.basis,
            reason: choice.reason,
        }
    });
    let suites = suites.collect();
    Ok(Plan { has_changes: !survey.changes.is_empty(), base: survey.base, suites })
}
