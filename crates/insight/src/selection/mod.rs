//! The tests that must run: those that the change touches, and those without a result that holds.

mod answer;

pub use answer::{Basis, FileSelection, Selection, SuiteSelection, TestSelection, Verdict};
use knockon_model::{ContentId, FileId, Filter, Outcome, RunNumber, Step, Suite, Warning, text};
use rustc_hash::FxHashSet;

use crate::differences::{ChangeContext, Since};
use crate::reason::Reason;
use crate::validity::{CurrentResult, FileTests, TestResults, TestState, Validity};

pub fn select(context: ChangeContext<'_>) -> Selection {
    let validity = Validity::new(context);
    let by_imports = validity.impacts.by_imports(Since::Base);
    let selection = Selection {
        notes: by_imports.notes.clone(),
        matters: by_imports.matters,
        has_crashed: !validity.before_crash.is_empty(),
        ..Selection::default()
    };
    let mut selector = Selector { context, validity: &validity, selection };
    for (index, suite) in context.project.suites.suites.iter().enumerate() {
        let suite = selector.suite(index, suite);
        selector.selection.suites.push(suite);
    }
    selector.outside_suites();
    let mut selection = selector.selection;
    if selection.suites.iter().any(|suite| suite.basis == Basis::All) {
        selection.notes.splice(0..0, by_imports.widenings.iter().cloned());
    }
    selection
}

struct Selector<'v, 'a> {
    context: ChangeContext<'a>,
    validity: &'v Validity<'a>,
    selection: Selection,
}

/// When a test with no result is selected, apart from a change from the base.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WithoutResult {
    Always,
    /// The suite has only run by selections, the first of which is this.
    IfChangedSince(RunNumber),
    /// The suite has never run.
    Never,
}

impl Selector<'_, '_> {
    fn suite(&mut self, index: usize, suite: &Suite) -> SuiteSelection {
        let (validity, impacts) = (self.validity, &self.validity.impacts);
        let known: Vec<_> = suite.tests.iter().map(|&file| (file, validity.file(file))).collect();
        known.iter().for_each(|(_, it)| self.note_results(&it.tests));
        let rule = self.rule_without_result(suite);
        let mut files: Vec<_> =
            known.iter().filter_map(|(file, it)| self.file(*file, it, rule)).collect();

        self.note_uncounted(&known);

        let is_traced = |file: FileId, test: &TestResults<'_>| {
            test.by_label.iter().any(|it| impacts.goes_by_trace(Some(file), it.traced))
        };
        let has_traces =
            known.iter().any(|(file, it)| it.tests.iter().any(|test| is_traced(*file, test)));
        let is_all = files.len() == suite.tests.len()
            && files.iter().flat_map(|file| &file.tests).all(|test| test.reason.is_some());
        let reason = match has_traces {
            true => known
                .iter()
                .filter(|_| is_all)
                .find_map(|(_, it)| self.suite_reason(index, it.run?)),
            false => impacts
                .by_imports(Since::Base)
                .on_suite(index)
                .cloned()
                .filter(|_| !suite.tests.is_empty()),
        };
        let basis = match reason {
            Some(_) => Basis::All,
            None if has_traces => Basis::Coverage,
            None => Basis::Imports,
        };
        let (mut selected, mut total) = (files.len(), suite.tests.len());
        if basis == Basis::Coverage {
            let size = |tests: &FileTests<'_>| {
                tests
                    .tests
                    .iter()
                    .filter(|it| !it.id.is_file())
                    .count()
                    .max(usize::from(!tests.is_complete))
            };
            let of_file = |file: &FileSelection| match file.reason {
                Some(_) => size(&known[suite.tests.partition_point(|it| *it < file.file)].1).max(1),
                None => file.tests.iter().filter(|test| test.reason.is_some()).count().max(1),
            };
            selected = files.iter().map(of_file).sum();
            total = known.iter().map(|(_, it)| size(it)).sum::<usize>().max(selected);
            let untraced = known.iter().filter(|(file, it)| {
                let has_gap = it.tests.iter().any(|test| {
                    !test.is_deselected && !test.id.is_file() && !is_traced(*file, test)
                });
                (has_gap || it.run.is_none())
                    && impacts.on_test_file(Since::Base, *file, None).is_some()
            });
            self.note_untraced(&untraced.collect::<Vec<_>>());
        } else {
            files.iter_mut().for_each(widen);
        }
        SuiteSelection {
            basis,
            reason,
            files,
            steps: self.steps(index, suite, rule),
            selected,
            total,
            packages: validity.packages(index),
            command: validity.command(index),
            has_results: rule != WithoutResult::Never,
            needs_every_result: rule == WithoutResult::Always,
        }
    }

    fn steps(&self, index: usize, suite: &Suite, rule: WithoutResult) -> Vec<TestSelection> {
        let (validity, impacts) = (self.validity, &self.validity.impacts);
        let Some(steps) = &suite.steps else { return Vec::new() };
        let by_change = impacts.on_steps(Since::Base, index);
        let without_result = || match rule {
            WithoutResult::IfChangedSince(run) => {
                impacts.on_steps(Since::Run(run), index).map(Reason::since_last_run)
            }
            // A suite without tests has run if any has.
            WithoutResult::Never
                if self.context.evidence.runs.is_empty() || !suite.tests.is_empty() =>
            {
                None
            }
            _ => Some(Reason::NoResult),
        };
        let step = |step: &Step| {
            let recorded = self.context.evidence.tests.get_key_value(&step.id);
            let results = recorded.map(|(id, test)| validity.test(Some(steps.file), id, test));
            let by_results =
                || results.as_ref().map_or_else(without_result, |it| validity.why_due(it));
            Some(TestSelection {
                id: step.id.clone(),
                state: results.as_ref().map_or(TestState::NotRun, |it| validity.state(it)),
                reason: Some(by_change.clone().or_else(|| self.by_results(by_results))?),
            })
        };
        steps.all.iter().filter_map(step).collect()
    }

    fn rule_without_result(&self, suite: &Suite) -> WithoutResult {
        let (evidence, tree) = (self.context.evidence, self.context.project.tree());
        let tests =
            suite.tests.iter().filter_map(|&it| self.validity.recorded.get(&Some(tree.path(it))));
        let runs = tests.flatten().flat_map(|(_, test)| &test.results).map(|result| result.run);
        // A report may not say which file a test is in. Its files are then listed as having none.
        let lists =
            suite.tests.iter().filter_map(|&it| evidence.lists.get(tree.path(it))).flatten();
        let runs =
            runs.chain(lists.filter(|it| it.value.tests.is_empty()).flat_map(|it| it.runs.iter()));
        let mut oldest = None;
        for run in runs.filter(|run| !evidence.run(*run).registered) {
            if !evidence.run(run).scope.filters().contains(&Filter::FirstSelection) {
                return WithoutResult::Always;
            }
            oldest = Some(run.min(oldest.unwrap_or(run)));
        }
        oldest.map_or(WithoutResult::Never, WithoutResult::IfChangedSince)
    }

    fn suite_reason(&self, suite: usize, run: RunNumber) -> Option<Reason> {
        let since =
            |since| self.validity.impacts.for_files(since, Some(run)).on_suite(suite).cloned();
        since(Since::Base)
            .or_else(|| self.by_results(|| since(Since::Run(run)).map(Reason::since_last_run)))
    }

    /// `None` if nothing of the file is selected.
    fn file(
        &self,
        file: FileId,
        known: &FileTests<'_>,
        rule: WithoutResult,
    ) -> Option<FileSelection> {
        let (validity, impacts) = (self.validity, &self.validity.impacts);
        let by_change = impacts.on_test_file(Since::Base, file, known.run);
        let without_result = || match rule {
            WithoutResult::Always => Some(Reason::NoResult),
            WithoutResult::IfChangedSince(run) => {
                impacts.on_test_file(Since::Run(run), file, None).map(Reason::since_last_run)
            }
            WithoutResult::Never => None,
        };
        let test = |test: &TestResults<'_>| {
            let reason = if test.by_label.is_empty() {
                let by_imports = impacts.on_test_file(Since::Base, file, None);
                by_imports
                    .or_else(|| self.by_results(without_result).filter(|_| !test.is_deselected))
            } else {
                let touched = test.by_label.iter().find_map(|it| {
                    impacts.on_result(Since::Base, (Some(file), test.id), it.traced)
                });
                touched
                    .or_else(|| by_change.clone())
                    .or_else(|| self.by_results(|| validity.why_due(test)))
            };
            TestSelection { id: test.id.clone(), state: validity.state(test), reason }
        };
        let tests: Vec<_> = known.tests.iter().map(test).collect();
        let first_reason = || tests.iter().find_map(|test| test.reason.clone());
        if !known.is_complete {
            let never_ran = || {
                without_result()
                    .filter(|_| known.tests.is_empty() && !validity.declares_no_test(file))
            };
            let has_failed = tests.iter().any(|test| test.state == TestState::Failed);
            let by_results = || {
                let failed = has_failed.then_some(Reason::FailedLastTime);
                failed.or_else(|| known.outdated.clone()).or_else(first_reason).or_else(never_ran)
            };
            let reason = by_change.or_else(|| self.by_results(by_results)).or_else(first_reason)?;
            let state = if has_failed { TestState::Failed } else { TestState::NotRun };
            return Some(FileSelection {
                file,
                state,
                reason: Some(reason),
                to_collect: None,
                is_separable: false,
                tests: Vec::new(),
            });
        }
        let to_collect = self.by_results(|| known.to_collect.clone());
        by_change.as_ref().or(first_reason().as_ref()).or(to_collect.as_ref())?;
        let results = || known.tests.iter().flat_map(|test| &test.by_label);
        let is_separable = known.tests.iter().all(|test| !test.by_label.is_empty())
            && results().any(|it| impacts.goes_by_trace(Some(file), it.result))
            && results()
                .all(|it| !it.has_failed_last && self.context.evidence.run(it.result.run).complete);
        let (state, reason) = (TestState::NotRun, None);
        let mut selection = FileSelection { file, state, reason, to_collect, is_separable, tests };
        selection.state = state_of(&selection);
        let is_nameless = known.tests.iter().any(|test| test.id.is_file());
        if is_nameless {
            widen(&mut selection);
        } else if !selection.is_mixed() {
            selection.reason = by_change;
        }
        Some(selection)
    }

    fn by_results(&self, reason: impl FnOnce() -> Option<Reason>) -> Option<Reason> {
        (!self.context.changes_only).then(reason)?
    }

    fn outside_suites(&mut self) {
        let (validity, project) = (self.validity, self.context.project);
        for (path, tests) in &validity.recorded {
            let file = path.and_then(|path| project.tree().id(path));
            let is_gone = path.is_some() && file.is_none_or(|file| project.tree().is_ghost(file));
            if is_gone || file.is_some_and(|file| project.is_in_a_suite(file)) {
                continue;
            }
            let tests = match file {
                Some(file) => validity.file(file).tests,
                None => tests.iter().map(|(id, test)| validity.test(None, id, test)).collect(),
            };
            self.note_results(&tests);
            let is_due = |test: &&TestResults<'_>| {
                let mut traced = test.by_label.iter().filter(|it| it.traced.trace.is_some());
                let is_touched = |it: &CurrentResult<'_>| {
                    validity.impacts.on_result(Since::Base, (file, test.id), it.traced).is_some()
                };
                // Tests import what this build writes, so it must pass again.
                let is_failed_build = || {
                    test.id.as_str().ends_with("package.json::build")
                        && test.by_label.iter().any(|it| it.has_failed_last)
                        && path.is_some_and(|path| {
                            project.graph.built.iter().any(|it| it.output.is_in(path.folder()))
                        })
                };
                validity.state(test) == TestState::NotRun
                    && (traced.any(is_touched) || is_failed_build())
            };
            if path.is_some_and(|path| !project.files.settings().excludes(path)) {
                self.selection
                    .outside_suites
                    .extend(tests.iter().filter(is_due).map(|it| it.id.clone()));
            }
        }
        let Selection { outside_suites, notes, .. } = &mut self.selection;
        outside_suites.sort();
        notes.extend(outside_suites.first().map(|first| {
            let help = if first.file().ends_with(".json") {
                ""
            } else {
                ", or add its options to pytest's configuration"
            };
            let message = format!(
                "the change affects {} outside the known suites, such as {first}; \
                repeat the command that ran them{help}",
                text::count(outside_suites.len(), "recorded test"),
            );
            Warning::new("tests_outside_suites", message)
        }));
    }

    fn note_results(&mut self, tests: &[TestResults<'_>]) {
        for test in tests {
            self.selection.runs.extend(test.by_label.iter().map(|it| it.result.run));
            for current in test.by_label.iter().filter(|it| it.result.outcome == Outcome::Failed) {
                let key = (test.id.clone(), current.label.to_owned());
                self.selection.failures.insert(key, current.outdated.is_none());
            }
        }
    }

    /// Running a test again is no help if it has just run on this change, and its result does not count.
    fn note_uncounted(&mut self, files: &[(FileId, FileTests<'_>)]) {
        let ChangeContext { evidence, changes, today, changes_only, .. } = self.context;
        if changes.is_empty() || changes_only {
            return;
        }
        let saw_the_change = |run: &RunNumber| {
            changes.iter().all(|change| {
                let seen = evidence.content(&change.path, *run);
                seen == today.get(&change.path) || seen == Some(ContentId::UNKNOWN)
            })
        };
        let runs: FxHashSet<_> = evidence.runs.keys().copied().filter(saw_the_change).collect();
        let tests = files.iter().flat_map(|(_, known)| &known.tests);
        let mut uncounted = tests.filter_map(|test| {
            let result = test.by_label.iter().find(|it| runs.contains(&it.result.run))?;
            let reason = result.outdated.as_ref()?;
            (self.validity.state(test) == TestState::NotRun).then_some((test.id, reason))
        });
        self.selection.notes.extend(uncounted.next().map(|(test, reason)| {
            let message = format!(
                "the last result of {test} is for these edits, but does not count: {reason}"
            );
            Warning::new("result_not_counted", message)
        }));
    }

    fn note_untraced(&mut self, files: &[&(FileId, FileTests<'_>)]) {
        let ChangeContext { project, evidence, .. } = self.context;
        let Some(first) = files.first().map(|(file, _)| project.tree().path(*file)) else { return };
        // A test that a traced run could not follow would fare no better in the next.
        let was_never_traced = |(file, known): &&(FileId, FileTests<'_>)| {
            let mut results = known.tests.iter().flat_map(|test| &test.by_label);
            !project.drives_browser(*file)
                && !project.always_runs(*file)
                && results.all(|it| evidence.runs[&it.result.run].tracing.is_none())
        };
        let can_record = files.iter().all(was_never_traced);
        let advice = if can_record { "; record their traces with `knockon run`" } else { "" };
        let message = format!(
            "some tests have no trace, so imports select them, in {}, such as {first}{advice}",
            text::count(files.len(), "file")
        );
        self.selection.notes.push(Warning::new("selection_by_imports", message).at(first));
    }
}

/// Selects the rest of a file too, for the reason of the test that most needs attention.
fn widen(file: &mut FileSelection) {
    let selected = || file.tests.iter().filter(|test| test.reason.is_some());
    let first = selected().find(|test| test.state == file.state).or(selected().next());
    let first = first.and_then(|test| test.reason.clone()).or(file.to_collect.clone());
    file.reason = file.reason.take().or(first);
    for test in &mut file.tests {
        test.reason = test.reason.take().or_else(|| file.reason.clone());
    }
    if !file.tests.is_empty() {
        file.state = state_of(file);
    }
}

/// Of its selected tests together. A file in which the runner finds no test has passed.
fn state_of(file: &FileSelection) -> TestState {
    let selected = file.tests.iter().filter(|test| test.reason.is_some()).map(|test| test.state);
    let states = selected.chain(file.to_collect.as_ref().map(|_| TestState::NotRun));
    let order = [TestState::Failed, TestState::NotRun, TestState::Passed, TestState::Skipped];
    order
        .into_iter()
        .find(|state| states.clone().any(|it| it == *state))
        .unwrap_or(TestState::Passed)
}
