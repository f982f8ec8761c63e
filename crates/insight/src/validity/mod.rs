//! The one answer to "does this result still hold?".
//!
//! A result holds while nothing that its test was seen to use differs from what its run saw. When
//! it was recorded plays no part, so it holds again once its content is back.

mod declared;
mod files;
mod teardown;

use std::collections::BTreeSet;

pub(crate) use files::FileTests;
use knockon_model::{
    Evidence, FileId, Filter, Outcome, RecordedResult, RecordedTest, RepoPath, RunNumber, Scope,
    TestId, WholeRun,
};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::differences::{ChangeContext, Since};
use crate::impact::Impacts;
use crate::reason::Reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestState {
    Passed,
    Failed,
    Skipped,
    NotRun,
}

pub(crate) struct Validity<'a> {
    pub impacts: Impacts<'a>,
    evidence: &'a Evidence,
    /// The tests with results, by their files.
    pub recorded: FxHashMap<Option<&'a RepoPath>, Vec<(&'a TestId, &'a RecordedTest)>>,
    /// Runs that were cut short, and shards whose split is not whole.
    incomplete: FxHashSet<RunNumber>,
    /// Runs after which another crashed, on their content or on today's.
    pub before_crash: FxHashSet<RunNumber>,
    /// The newest traced run of each suite under each label, which tells what is installed.
    newest_traced: FxHashMap<(Option<usize>, &'a str), RunNumber>,
    /// The tests without which a failure may not come back, each with its run.
    companions: FxHashMap<(RunNumber, u32), Reason>,
}

/// A test, with its file if that is known.
type Test<'t> = (Option<FileId>, &'t TestId);

/// What is known of one test on today's files.
pub(crate) struct TestResults<'a> {
    pub id: &'a TestId,
    /// One for each label. Empty for a test that was collected and has never run.
    pub by_label: Vec<CurrentResult<'a>>,
    /// The project's configuration leaves it out of the usual run.
    pub is_deselected: bool,
}

/// The result that speaks for a test under one label.
pub(crate) struct CurrentResult<'a> {
    pub label: &'a str,
    pub result: &'a RecordedResult,
    /// Why it does not hold, if it does not.
    pub outdated: Option<Reason>,
    /// The result whose trace, if any, best shows what the test uses today.
    pub traced: &'a RecordedResult,
    /// Its newest result is a failure, perhaps on other content. Only a new pass closes that record.
    pub has_failed_last: bool,
}

impl<'a> Validity<'a> {
    pub fn new(context: ChangeContext<'a>) -> Self {
        let (evidence, impacts) = (context.evidence, Impacts::new(context));
        let mut recorded = FxHashMap::<_, Vec<_>>::default();
        for (id, test) in evidence.tests.iter().filter(|it| !context.unknown_tests.contains(it.0)) {
            recorded.entry(test.file.as_ref()).or_default().push((id, test));
        }
        let mut newest_traced = FxHashMap::default();
        for (path, tests) in &recorded {
            let file = path.and_then(|path| context.project.tree().id(path));
            let suite = file.and_then(|file| context.project.suites_of(file).next());
            let runs = tests.iter().flat_map(|(_, test)| &test.results).map(|result| result.run);
            let listed = path.iter().flat_map(|path| evidence.lists.get(*path)).flatten();
            let runs: BTreeSet<_> = runs.chain(listed.flat_map(|list| list.runs.iter())).collect();
            for run in runs.into_iter().filter(|run| evidence.runs[run].tracing.is_some()) {
                let newest = newest_traced.entry((suite, &*evidence.run(run).label)).or_insert(run);
                *newest = std::cmp::max_by_key(*newest, run, |it| evidence.run_order(*it));
            }
        }
        Self {
            incomplete: incomplete_runs(evidence),
            before_crash: runs_before_a_crash(&impacts),
            companions: teardown::companions(evidence),
            impacts,
            evidence,
            recorded,
            newest_traced,
        }
    }

    pub fn test(
        &self,
        file: Option<FileId>,
        id: &'a TestId,
        test: &'a RecordedTest,
    ) -> TestResults<'a> {
        let by_label =
            self.evidence.by_label(test).into_iter().map(|it| self.current((file, id), &it));
        TestResults { id, by_label: by_label.collect(), is_deselected: false }
    }

    /// A failure counts under any label. A pass counts only under the label that is asked about.
    pub fn state(&self, test: &TestResults<'_>) -> TestState {
        let failures = || test.by_label.iter().filter(|it| it.result.outcome == Outcome::Failed);
        let has = |outcome| {
            test.by_label.iter().any(|it| {
                (it.result.outcome == outcome && it.outdated.is_none())
                    && !self.before_crash.contains(&it.result.run)
                    && self.impacts.context.label.is_none_or(|label| label == it.label)
            })
        };
        if failures().any(|it| it.outdated.is_none()) {
            TestState::Failed
        } else if failures().next().is_some() {
            TestState::NotRun
        } else if has(Outcome::Passed) {
            TestState::Passed
        } else if has(Outcome::Skipped) || (test.is_deselected && test.by_label.is_empty()) {
            TestState::Skipped
        } else {
            TestState::NotRun
        }
    }

    /// Why a test's results call for it to run again.
    pub fn why_due(&self, test: &TestResults<'_>) -> Option<Reason> {
        let own = test.by_label.iter().find(|it| self.impacts.context.label == Some(it.label));
        let holding = || test.by_label.iter().find(|it| it.outdated.is_none());
        let outdated = own.or_else(holding).or(test.by_label.first())?.outdated.clone();
        let has_failed =
            |it: &CurrentResult<'_>| it.has_failed_last || it.result.outcome == Outcome::Failed;
        outdated.or(test.by_label.iter().any(has_failed).then_some(Reason::FailedLastTime))
    }

    /// The digest of the packages that the results of a suite hold for.
    pub fn packages(&self, suite: usize) -> Option<u64> {
        self.evidence.runs[&self.newest_traced_run(suite)?].tracing.as_ref()?.packages
    }

    /// The digest of a command that is known to find no test but the suites'. If the suite has never
    /// run, that command is known to pass over it.
    pub fn command(&self, suite: usize) -> Option<u32> {
        let project = self.impacts.context.project;
        let has_passed_over = |run: &RunNumber| {
            let (about, mut tests) =
                (self.evidence.run(*run), project.suites.suites[suite].tests.iter());
            about.complete
                && about.scope.filters().iter().all(|it| matches!(it, Filter::Files(_)))
                && tests.all(|it| {
                    let path = project.tree().path(*it);
                    self.evidence.content(path, *run).is_some()
                        && !self.evidence.lists.contains_key(path)
                })
        };
        let whole = || self.evidence.runs.keys().copied().rfind(has_passed_over);
        let run = self.newest_traced_run(suite).or_else(whole)?;
        let is_plain = |filter: &Filter| match filter {
            Filter::Files(argument) => argument == "a path",
            _ => matches!(filter, Filter::Selection | Filter::FirstSelection | Filter::EarlyStop),
        };
        let with_tests = self
            .evidence
            .lists
            .iter()
            .filter(|(_, all)| all.iter().any(|it| !it.value.tests.is_empty()));
        let mut listed = with_tests.filter_map(|(path, _)| project.tree().id(path));
        let is_known = self.evidence.run(run).scope.filters().iter().all(is_plain)
            && self.impacts.context.label == Some(&self.evidence.run(run).label)
            && listed.all(|file| project.is_in_a_suite(file) || project.tree().is_ghost(file));
        self.evidence.process(run)?.command.filter(|_| is_known)?.digest
    }

    fn newest_traced_run(&self, suite: usize) -> Option<RunNumber> {
        let label = self.impacts.context.label;
        let of_suite = self.newest_traced.iter().filter(|((it, _), _)| *it == Some(suite));
        let (_, run) = of_suite
            .max_by_key(|((_, own), run)| (Some(*own) == label, self.evidence.run_order(**run)))?;
        Some(*run)
    }

    /// `results` are of one test and one label, newest first.
    fn current(&self, test: Test<'_>, results: &[&'a RecordedResult]) -> CurrentResult<'a> {
        let (result, outdated) = self.newest_that_holds(test, results);
        let place = results[0].trace.as_ref().map(|trace| (results[0].run, trace.position));
        let outdated = outdated.or_else(|| self.companions.get(&place?).cloned());
        let mut traced = results.iter().copied().filter(|it| it.trace.is_some());
        let traced = match result.trace {
            Some(_) => None,
            None => traced.find(|it| outdated.is_some() || self.why_outdated(test, it).is_none()),
        };
        let label = &self.evidence.run(result.run).label;
        let has_failed_last = results[0].outcome == Outcome::Failed;
        CurrentResult { label, result, outdated, traced: traced.unwrap_or(result), has_failed_last }
    }

    /// If none does: the newest, and why it does not.
    fn newest_that_holds(
        &self,
        test: Test<'_>,
        results: &[&'a RecordedResult],
    ) -> (&'a RecordedResult, Option<Reason>) {
        let scope = |result: &RecordedResult| &self.evidence.run(result.run).scope;
        let (mut outdated, mut unproven, mut skip) = (Vec::new(), Vec::new(), None);
        for &result in results {
            // A pass that proves nothing still ends a failure that it ran as much of.
            let is_ended = |(pass, _): &(&RecordedResult, _)| {
                let option = scope(pass).shortened_by();
                pass.outcome == Outcome::Passed
                    && (option.is_none() || option == scope(result).shortened_by())
            };
            if result.outcome == Outcome::Failed && unproven.iter().any(is_ended) {
                continue;
            }
            match (self.why_outdated(test, result), self.why_unproven(result)) {
                (Some(reason), _) => outdated.push((result, reason)),
                (None, Some(reason)) => unproven.push((result, reason)),
                _ if !outdated.iter().all(|(newer, _)| self.is_explained(test, newer, result)) => {}
                _ if result.outcome == Outcome::Skipped => skip = skip.or(Some(result)),
                _ => return (result, None),
            }
        }
        let is_proven_run = |it: &&(&RecordedResult, _)| {
            it.0.outcome != Outcome::Skipped && self.why_unproven(it.0).is_none()
        };
        let failure =
            outdated.iter().find(is_proven_run).filter(|it| it.0.outcome == Outcome::Failed);
        // A report alone does not tell a skipped test from one that a filter left out.
        let skip = skip.filter(|skip| failure.is_none() || *scope(skip) != Scope::Unknown);
        let newest = failure.or(unproven.first()).or(outdated.first());
        match (skip, newest) {
            (None, Some((result, reason))) => (result, Some(reason.clone())),
            (skip, _) => (skip.unwrap_or(results[0]), None),
        }
    }

    /// Whether `older`, which holds, may speak in place of a `newer` result that does not. If they
    /// differ in outcome or in what they used, for no cause that the older one's trace shows, that
    /// trace lacks something.
    fn is_explained(&self, test: Test<'_>, newer: &RecordedResult, older: &RecordedResult) -> bool {
        let is_touched = |it| self.impacts.on_result(Since::Run(newer.run), test, it).is_some();
        let used_more = || newer.trace.is_some() && is_touched(newer);
        is_touched(older)
            || self.why_run_is_outdated(test.0, newer.run).is_some()
            || ([older.outcome, Outcome::Skipped].contains(&newer.outcome) && !used_more())
    }

    fn why_outdated(&self, test: Test<'_>, result: &RecordedResult) -> Option<Reason> {
        let touched = self.impacts.on_result(Since::Run(result.run), test, result);
        (touched.map(Reason::since_last_run))
            .or_else(|| self.why_run_is_outdated(test.0, result.run))
    }

    /// What outdates all that a run saw of a file's suite.
    fn why_run_is_outdated(&self, file: Option<FileId>, run: RunNumber) -> Option<Reason> {
        if let Some(path) = self.impacts.differences.untracked_loss(run) {
            return Some(Reason::FileIsGone(path.clone()));
        }
        let project = self.impacts.context.project;
        let suite =
            file.and_then(|it| project.suites_of(it).next().or(project.suite_with_steps_in(it)));
        if let Some(input) = self.impacts.inputs.for_all(run, suite) {
            return Some(Reason::MayUseInput(input.clone()).since_last_run());
        }
        let packages = |run: &RunNumber| Some(self.evidence.runs[run].tracing.as_ref()?.packages);
        let own = packages(&run)?;
        let newest = self.newest_traced.get(&(suite, &*self.evidence.run(run).label))?;
        (packages(newest)? != own).then_some(Reason::OtherPackages)
    }

    /// A failure is a failure in any run. A pass needs one that ran all of the test, to its end.
    fn why_unproven(&self, result: &RecordedResult) -> Option<Reason> {
        (result.outcome != Outcome::Failed).then_some(())?;
        let scope = &self.evidence.run(result.run).scope;
        // A selection has pytest import all that the tests need, and the user's own choice may not.
        let is_chosen =
            scope.filters().iter().any(|it| matches!(it, Filter::Files(_) | Filter::Tests(_)));
        (scope.shortened_by().map(|option| Reason::Shortened(option.to_owned())))
            .or(self.incomplete.contains(&result.run).then_some(Reason::CutShort))
            .or_else(|| is_chosen.then(|| self.impacts.on_missing_imports(result))?)
    }
}

fn incomplete_runs(evidence: &Evidence) -> FxHashSet<RunNumber> {
    let splits = WholeRun::all(evidence.all_runs().filter(|run| run.shard.is_some()));
    let partial: Vec<_> =
        splits.iter().filter(|it| !it.run.complete).map(|it| &it.run.id).collect();
    let incomplete = evidence.runs.iter().filter(|(_, run)| {
        !run.about.complete
            || (run.about.shard.is_some() && partial.contains(&&run.about.whole_id()))
    });
    incomplete.map(|(number, _)| *number).collect()
}

/// A crash may be an error outside any test. One on other content, since put back, says nothing.
fn runs_before_a_crash(impacts: &Impacts<'_>) -> FxHashSet<RunNumber> {
    let (runs, mut doubted) = (&impacts.context.evidence.runs, FxHashSet::default());
    for (&number, crash) in runs.iter().filter(|(_, run)| run.about.has_crashed()) {
        let is_today = impacts.differences.is_as_seen_by(number);
        let earlier = runs.range(..number);
        let alike = earlier
            .filter(|(_, run)| is_today || (run.content.is_some() && run.content == crash.content));
        doubted.extend(alike.map(|(number, _)| *number));
    }
    doubted
}
