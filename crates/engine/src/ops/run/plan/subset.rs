//! What `--affected`, `--pending` and `--shard` make of a command.

use std::collections::BTreeSet;

use knockon_insight::{FileSelection, Project, SuiteSelection, TestState};
use knockon_model::{Evidence, Files, Filter, RepoPath, Suite, TestId, Tree, text};
use knockon_runner::{BEHIND_ANY_COMMAND, LeftOut, Narrowing, TestRunner, runner_of};

use super::shards;
use crate::ops::check::context::WorkingTree;
use crate::ops::run::job::{RunInput, Subset};
use crate::{Call, Result};

/// What to leave out of one suite.
#[derive(Debug, Default)]
pub(super) struct SuitePlan {
    unaffected: LeftOut,
    /// Selected, but passed on this content.
    passed: LeftOut,
    packages: Option<u64>,
    command: Option<u32>,
    /// The test files that the runner need not import in order to run the rest.
    not_imported: BTreeSet<RepoPath>,
    /// Whether tests that have no result are among the unaffected.
    is_first: bool,
    /// Whether the change selects a test that has yet to be left out.
    pub is_affected: bool,
    pub has_tests_due: bool,
    pub has_steps_due: bool,
    pub still_failing: BTreeSet<TestId>,
    has_results: bool,
    note: Option<String>,
}

/// One for each suite, in their order.
pub(super) fn wanted(call: Call<'_>, input: &RunInput, suites: &[Suite]) -> Result<Vec<SuitePlan>> {
    plans(call, input, suites, input.shard.is_none())
}

/// With `may_skip_imports`, also finds the test files that need not be imported.
fn plans(
    call: Call<'_>,
    input: &RunInput,
    suites: &[Suite],
    may_skip_imports: bool,
) -> Result<Vec<SuitePlan>> {
    let whole = |suite: &Suite, why: Option<&str>| SuitePlan {
        note: why.map(|why| format!("all of {} runs, as {why}", suite.name)),
        has_tests_due: true,
        has_steps_due: true,
        ..SuitePlan::default()
    };
    let everything = |why| Ok(suites.iter().map(|suite| whole(suite, why)).collect());
    if !input.is_selective() {
        return everything(None);
    }
    let change = match WorkingTree::read(call, &[], input.base.as_deref()) {
        Err(error) if error.code == "NOT_A_GIT_REPOSITORY" && input.base.is_none() => {
            return everything(Some("the project is not in a git repository"));
        }
        tree => tree?.with_history(call, BTreeSet::new())?,
    };
    let (selection, project) = (change.select(call, Some(&input.label)), change.snapshot.project());
    let of = |suite: &Suite| {
        let mut selected = project.suites.suites.iter().zip(&selection.suites);
        match selected.find(|(it, _)| it.name == suite.name) {
            Some((suite, selected))
                if selected.has_results
                    || !change.changes.is_empty()
                    || (suite.tests.is_empty() && !change.evidence.runs.is_empty()) =>
            {
                let mut plan = SuitePlan::of(project.tree(), suite, selected, input.pending);
                let holding = selection.failures.iter().filter(|(_, holds)| **holds);
                plan.still_failing = holding.map(|((test, _), _)| test.clone()).collect();
                if may_skip_imports && runner_of(suite).narrowing() == Narrowing::LeavesOutTests {
                    plan.skip_imports(project, &change.evidence, suite);
                }
                plan
            }
            other => SuitePlan {
                command: other.and_then(|(_, selected)| selected.command),
                ..whole(suite, Some("nothing has changed and no run is recorded yet"))
            },
        }
    };
    Ok(suites.iter().map(of).collect())
}

/// What [`wanted`] would give with `--affected`, if there are runs to go by.
pub(super) fn if_affected(
    call: Call<'_>,
    input: &RunInput,
    suites: &[Suite],
) -> Option<Vec<SuitePlan>> {
    call.workspace.history().ok()??;
    let input = RunInput { affected: true, label: input.label.clone(), ..RunInput::default() };
    plans(call, &input, suites, false).ok()
}

/// The tests of `own` that would not run. `None` if none of them has a result.
pub(super) fn left_out(tree: &Tree, own: &[(&Suite, &SuitePlan)]) -> Option<LeftOut> {
    let mut left_out = left_out_of_all(tree, own, |plan| &plan.unaffected);
    left_out.packages = own.iter().filter_map(|(_, plan)| plan.packages).collect();
    for (suite, _) in own {
        // A runner may be able to run a file only with others.
        let units = || {
            suite.tests.iter().map(|&it| (tree.path(it), runner_of(suite).unit(suite, tree, it)))
        };
        let kept: BTreeSet<_> = units()
            .filter(|(path, _)| !left_out.files.contains(*path))
            .map(|(_, unit)| unit)
            .collect();
        units()
            .filter(|(_, unit)| kept.contains(unit))
            .for_each(|(path, _)| _ = left_out.files.remove(path));
    }
    own.iter().any(|(_, plan)| plan.has_results).then_some(left_out)
}

/// For a command of `runner` that may run the suites `own`. Also says what it selects, in words.
pub(super) fn of(
    call: Call<'_>,
    input: &RunInput,
    files: &dyn Files,
    runner: Option<&'static dyn TestRunner>,
    own: &[(&Suite, &SuitePlan)],
) -> Result<(Subset, Vec<String>)> {
    let mut left_out = left_out_of_all(files.tree(), own, |plan| &plan.unaffected);
    let passed = left_out_of_all(files.tree(), own, |plan| &plan.passed);
    let mut notes: Vec<_> = own.iter().filter_map(|(_, it)| it.note.clone()).collect();
    let reached =
        own.iter().filter(|(suite, _)| runner.is_some() || suite.runner == BEHIND_ANY_COMMAND.id());
    let is_first = reached.clone().any(|(_, plan)| plan.is_first);
    let mut shard = None;
    if let Some(share) = input.shard {
        let suites: Vec<_> = reached.map(|(suite, _)| *suite).collect();
        let size = left_out.files.len() + left_out.tests.len();
        shard =
            Some(shards::split(call, input, share, (files, &suites), (&mut left_out, &passed))?);
        if left_out.files.len() + left_out.tests.len() != size {
            notes = vec!["the selection is that of the first shard in this checkout".to_owned()];
        }
        notes.push(format!("this is shard {share}"));
    }
    left_out.add(&passed);
    left_out.packages = own.iter().filter_map(|(_, it)| it.packages).collect();
    let not_imported = own.iter().flat_map(|(_, plan)| &plan.not_imported);
    left_out.not_imported =
        not_imported.filter(|it| left_out.files.contains(*it)).cloned().collect();
    let first_command = own.first().and_then(|(_, plan)| plan.command);
    let is_idle = own
        .iter()
        .all(|(_, it)| it.command == first_command && !(it.has_tests_due && it.has_results))
        && own.iter().any(|(_, it)| it.has_results);
    let is_selection = !left_out.files.is_empty() || !left_out.tests.is_empty();
    let subset = Subset {
        runner,
        suites: own.iter().map(|(suite, _)| suite.name.clone()).collect(),
        selection: is_selection.then_some(if is_first {
            Filter::FirstSelection
        } else {
            Filter::Selection
        }),
        left_out,
        shard,
        still_failing: own.iter().flat_map(|(_, it)| it.still_failing.clone()).collect(),
        idle_command: first_command.filter(|_| is_idle && input.shard.is_none()),
    };
    Ok((subset, notes))
}

impl SuitePlan {
    /// For tests that the user has named. `note` is `None` if none of them is in this suite.
    pub fn leaving_out(
        left_out: LeftOut,
        not_imported: BTreeSet<RepoPath>,
        note: Option<String>,
    ) -> Self {
        let is_due = note.is_some();
        Self {
            unaffected: left_out,
            not_imported,
            is_affected: is_due,
            has_tests_due: is_due,
            has_results: true,
            note,
            ..Self::default()
        }
    }

    /// Whether `--affected` leaves this test out, alone or with its file.
    pub fn leaves_out(&self, test: &TestId) -> bool {
        self.unaffected.tests.contains(test) || self.unaffected.files.contains(test.file())
    }

    fn of(tree: &Tree, suite: &Suite, selection: &SuiteSelection, is_pending: bool) -> Self {
        let (mut unaffected, mut passed) = (LeftOut::default(), LeftOut::default());
        unaffected.files.extend(suite.tests.iter().map(|&file| tree.path(file).clone()));
        let by_test = runner_of(suite).narrowing() == Narrowing::LeavesOutTests;
        // Each is a test, or else a whole file.
        let mut selected: Vec<(&RepoPath, Option<&TestId>, TestState)> = Vec::new();
        let mut to_collect = BTreeSet::new();
        let runner = runner_of(suite);
        let needs_unit = |file: &&FileSelection| {
            let mut tests = file.tests.iter().filter(|it| !runner.runs_apart(&it.id));
            file.reason.is_some() || tests.any(|it| it.reason.is_some() || !file.is_separable)
        };
        let needed = selection.files.iter().filter(needs_unit);
        let needed: BTreeSet<_> = needed.map(|it| runner.unit(suite, tree, it.file)).collect();
        let can_skip = |file: &FileSelection| match runner.narrowing() {
            Narrowing::NamesFiles if needed.contains(runner.unit(suite, tree, file.file)) => false,
            _ => runner.skips_tests() && file.is_separable,
        };
        for file in &selection.files {
            let path = tree.path(file.file);
            unaffected.files.remove(path);
            to_collect.extend(file.to_collect.as_ref().map(|_| path));
            // Test by test where they differ, so that those that have passed can be left out.
            if file.reason.is_some() && !(by_test && file.is_mixed()) {
                selected.push((path, None, file.state));
                continue;
            }
            if !by_test && !can_skip(file) {
                selected.push((path, None, file.state));
                continue;
            }
            for test in &file.tests {
                match test.reason {
                    Some(_) => selected.push((path, Some(&test.id), test.state)),
                    None if runner.runs_apart(&test.id) => {}
                    None => _ = unaffected.tests.insert(test.id.clone()),
                }
            }
        }
        let (done, due): (Vec<_>, Vec<_>) =
            selected.into_iter().partition(|(.., state)| is_pending && *state == TestState::Passed);
        let busy: BTreeSet<_> =
            due.iter().map(|(file, ..)| *file).chain(to_collect.clone()).collect();
        for &(file, test, _) in &done {
            passed.files.extend((!busy.contains(file)).then(|| file.clone()));
            // In JavaScript, a test that is due may rely on one that has passed.
            passed.tests.extend(test.filter(|_| by_test).cloned());
        }
        let name = &suite.name;
        let note = match (&selection.reason, &due[..], &done[..]) {
            (_, [], _) if !to_collect.is_empty() => {
                let files = text::count(to_collect.len(), "test file");
                format!(
                    "no known test of {name} is left to run; collecting {files} for errors and new tests"
                )
            }
            (_, [], []) => format!("no test of {name} is affected"),
            (_, [], _) => format!("no test of {name} is pending: {} passed already", size(&done)),
            (Some(reason), _, []) => format!("all of {name} runs, as {reason}"),
            (None, _, []) => format!("selected {} of {name}", size(&due)),
            _ => format!("selected {} of {name}; {} passed already", size(&due), size(&done)),
        };
        Self {
            unaffected,
            passed,
            packages: selection.packages,
            is_first: !selection.needs_every_result,
            command: selection.command,
            not_imported: BTreeSet::new(),
            is_affected: !busy.is_empty(),
            has_tests_due: !busy.is_empty(),
            has_steps_due: selection
                .steps
                .iter()
                .any(|it| !is_pending || it.state != TestState::Passed),
            still_failing: BTreeSet::new(),
            has_results: selection.has_results,
            note: Some(note),
        }
    }

    fn skip_imports(&mut self, project: Project<'_>, evidence: &Evidence, suite: &Suite) {
        let tree = project.tree();
        let is_kept = |file: &_| {
            [&self.unaffected, &self.passed].iter().all(|it| !it.files.contains(tree.path(*file)))
        };
        let (kept, mut others): (Vec<_>, Vec<_>) = suite.tests.iter().copied().partition(is_kept);
        if !kept.is_empty() && !others.is_empty() {
            let needed = knockon_insight::files_to_import(project, evidence, suite, &kept);
            others.retain(|file| !needed.contains(file));
        }
        self.not_imported = others.into_iter().map(|file| tree.path(file).clone()).collect();
    }
}

fn size(selected: &[(&RepoPath, Option<&TestId>, TestState)]) -> String {
    let tests = selected.iter().filter(|(_, test, _)| test.is_some()).count();
    let parts = [(tests, "test"), (selected.len() - tests, "test file")];
    let parts = parts.iter().filter(|it| it.0 > 0).map(|(number, noun)| text::count(*number, noun));
    parts.collect::<Vec<_>>().join(" and ")
}

/// A file in two suites stays if either wants it.
fn left_out_of_all(
    tree: &Tree,
    suites: &[(&Suite, &SuitePlan)],
    part: fn(&SuitePlan) -> &LeftOut,
) -> LeftOut {
    let (mut all, mut seen) = (LeftOut::default(), BTreeSet::new());
    let (mut shared, mut kept) = (BTreeSet::new(), BTreeSet::new());
    for (suite, plan) in suites {
        for path in suite.tests.iter().map(|&test| tree.path(test)) {
            shared.extend((!seen.insert(path)).then_some(path.as_str()));
            kept.extend((!part(plan).files.contains(path)).then_some(path));
        }
        all.add(part(plan));
    }
    all.files.retain(|path| !kept.contains(path));
    all.tests.retain(|test| !shared.contains(test.file()));
    all
}
