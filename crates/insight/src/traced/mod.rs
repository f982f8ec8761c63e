//! What recorded traces say about single tests: which of them a change touches, and why.

mod delta;
mod edits;
mod teardown;
mod touch;

use std::collections::BTreeSet;

pub use delta::{Delta, Difference};
pub use edits::{Edits, Version};
use knockon_model::{FileId, LatestResult, Outcome, RepoPath, TestId, TestTrace, Traces};
use rustc_hash::{FxHashMap, FxHashSet};
use touch::Touch;

use crate::Project;

/// A run that holds the newest trace of some tests under its label.
pub struct Recorded<'a> {
    /// As in [`LatestResult::run`].
    pub number: i64,
    pub label: &'a str,
    pub traces: &'a Traces,
    /// The tests that no later run has traced.
    pub current: Vec<&'a TestTrace>,
    /// How today's files differ from what it saw.
    pub since: Delta,
}

/// The traces' word on each test file that they know.
#[derive(Default)]
pub struct Findings<'a> {
    pub(crate) files: FxHashMap<FileId, TracedFile<'a>>,
    /// For each trace that can be trusted, its run and whether it still holds.
    holds: FxHashMap<(&'a TestId, &'a str), (i64, bool)>,
    /// Tests in no suite that the change touches, and that have not run since. Options such as
    /// `--doctest-modules` on a command line collect them.
    pub(crate) strays: BTreeSet<&'a TestId>,
}

#[derive(Default)]
pub(crate) struct TracedFile<'a> {
    /// Its known tests, each with why it must run.
    pub tests: FxHashMap<&'a TestId, Finding>,
    /// Whether `tests` are all that the file has today.
    pub is_listed: bool,
    /// Whether a run on today's content named single parameters, and so may have left others out.
    pub has_named_parameters: bool,
    /// Why it must run whole.
    pub reason: Option<String>,
    /// Why its suite must.
    pub suite_reason: Option<String>,
    /// The newest run that collected it, by position, with that run's packages.
    pub packages: Option<(usize, Option<u64>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Finding {
    /// No trace of it can be trusted.
    #[default]
    Unknown,
    Untouched,
    Touched(String),
}

impl<'a> Findings<'a> {
    /// `runs` are newest first. `change` is the difference from the base. Unless `catches_up`, what
    /// else changed since a run makes its results stale but selects nothing.
    pub fn new(
        project: Project<'_>,
        runs: &[Recorded<'a>],
        results: &[LatestResult],
        change: &Delta,
        catches_up: bool,
    ) -> Self {
        let sighted = Sighted::of(runs);
        let mut findings = Self::default();
        // The newest whole collection of each file under each label, and its run's packages.
        let mut collections = FxHashMap::<_, (FxHashSet<_>, _)>::default();
        // The packages of each suite's newest run under each label.
        let mut installed = FxHashMap::default();
        let suites = &project.suites.suites;
        let suite_of = |file| suites.iter().position(|it| it.tests.binary_search(&file).is_ok());
        let failed = results.iter().filter(|it| it.outcome == Outcome::Failed);
        let failed: FxHashSet<_> = failed.map(|it| (it.run, &it.test)).collect();
        for (position, run) in runs.iter().enumerate() {
            let since = Touch::of(project, run, None, &sighted);
            let changed = Touch::of(project, run, Some(change), &sighted);
            let (stale, hit) = (whole_files(&since), whole_files(&changed));
            for (file, tests) in collected(project, run.traces) {
                let traced = findings.files.entry(file).or_default();
                traced.packages.get_or_insert((position, run.traces.packages));
                installed.entry((suite_of(file), run.label)).or_insert(run.traces.packages);
                if collections.contains_key(&(file, run.label)) {
                    continue;
                }
                tests.iter().for_each(|test| _ = traced.tests.entry(test).or_default());
                if !run.traces.partly_collected.contains(project.tree().path(file)) {
                    traced.is_listed |= !stale.contains_key(&file);
                    collections.insert((file, run.label), (tests, run.traces.packages));
                } else if !stale.contains_key(&file) {
                    traced.has_named_parameters |= tests.iter().any(|it| it.as_str().contains('['));
                }
            }
            let mut companions = teardown::companions(run, &failed);
            for test in &run.current {
                let Some(file) = project.tree().id(&test.file) else { continue };
                let collection = collections.get(&(file, run.label));
                let has_other_packages = collection.is_some_and(|it| it.1 != run.traces.packages);
                let is_missing = collection.is_some_and(|(tests, _)| !tests.contains(&test.id));
                // It was renamed or deleted.
                if is_missing && (stale.contains_key(&file) || has_other_packages) {
                    findings.holds.insert((&test.id, run.label), (run.number, false));
                    continue;
                }
                let traced = findings.files.entry(file).or_default();
                let (stale, hit) = (stale.get(&file), hit.get(&file));
                let by_whole = |it: Option<&Whole<'_>>| it.map(|it| it.reason.to_owned());
                let overturned = since.test(run, test).or_else(|| by_whole(stale));
                let suite = suite_of(file);
                let newest = installed.get(&(suite, run.label));
                let is_outdated = newest.is_some_and(|it| *it != run.traces.packages);
                let overturned = overturned.map(|why| late(&why)).or_else(|| {
                    (has_other_packages || is_outdated)
                        .then(|| "last ran with other packages installed".to_owned())
                });
                let overturned = overturned.or_else(|| companions.remove(&test.id));
                let is_stray = suite.is_none()
                    && !project.tree().is_ghost(file)
                    && !project.files.settings().excludes(&test.file);
                if is_stray && overturned.is_some() && changed.test(run, test).is_some() {
                    findings.strays.insert(&test.id);
                }
                if test.trusted {
                    let holds = overturned.is_none();
                    findings.holds.insert((&test.id, run.label), (run.number, holds));
                }
                let stale = stale.filter(|_| catches_up);
                if traced.reason.is_none() {
                    let older = || by_whole(stale).map(|why| late(&why));
                    traced.reason = by_whole(hit).or_else(older);
                }
                if traced.suite_reason.is_none() {
                    let of_suite = |it: Option<&Whole<'_>>| Some(it?.of_suite?.to_owned());
                    let older = || of_suite(stale).map(|why| late(&why));
                    traced.suite_reason = of_suite(hit).or_else(older);
                }
                let why = by_whole(hit).or_else(|| changed.test(run, test));
                let finding = traced.tests.entry(&test.id).or_default();
                match why.or(overturned.filter(|_| catches_up)) {
                    _ if matches!(finding, Finding::Touched(_)) => {}
                    Some(why) => *finding = Finding::Touched(why),
                    None if test.trusted => *finding = Finding::Untouched,
                    None => {}
                }
            }
        }
        findings
    }

    /// Whether the result is still true, if its own trace can tell.
    pub(crate) fn holds(&self, result: &LatestResult) -> Option<bool> {
        let (run, holds) = self.holds.get(&(&result.test, result.label.as_str()))?;
        (*run == result.run).then_some(*holds)
    }
}

/// The reason of a test that is touched by something other than the change from the base.
pub(crate) fn late(reason: &str) -> String {
    format!("{reason} (since its last run)")
}

struct Whole<'a> {
    reason: &'a str,
    of_suite: Option<&'a str>,
}

fn whole_files(touch: &Touch) -> FxHashMap<FileId, Whole<'_>> {
    let mut files = FxHashMap::default();
    for pick in &touch.files.picks {
        let of_suite = pick.reason.as_deref();
        files.extend(pick.tests.iter().map(|(file, reason)| (*file, Whole { reason, of_suite })));
    }
    files
}

fn collected<'a>(
    project: Project<'_>,
    traces: &'a Traces,
) -> FxHashMap<FileId, FxHashSet<&'a TestId>> {
    let mut by_file = FxHashMap::<_, FxHashSet<_>>::default();
    for test in &traces.collected {
        let path = test.as_str().split("::").next().unwrap_or_default();
        if let Some(file) = project.tree().id(path) {
            by_file.entry(file).or_default().insert(test);
        }
    }
    by_file
}

/// The files whose use tracing is known to see, by the packages that it ran with.
#[derive(Default)]
struct Sighted<'a> {
    run: FxHashSet<(Option<u64>, &'a RepoPath)>,
    opened: FxHashSet<(Option<u64>, &'a RepoPath)>,
}

impl<'a> Sighted<'a> {
    fn of(runs: &[Recorded<'a>]) -> Self {
        let mut sighted = Self::default();
        for traces in runs.iter().map(|run| run.traces) {
            let key = |at: u32| (traces.packages, &traces.files[at as usize]);
            let ran = traces.contexts.iter().flat_map(|it| &it.lines).map(|(at, _)| *at);
            sighted.run.extend(ran.collect::<FxHashSet<_>>().into_iter().map(key));
            sighted
                .opened
                .extend(traces.contexts.iter().flat_map(|it| &it.opened).map(|at| key(*at)));
        }
        sighted
    }

    fn has_run(&self, run: &Recorded<'_>, path: &RepoPath) -> bool {
        self.run.contains(&(run.traces.packages, path))
    }

    fn has_opened(&self, run: &Recorded<'_>, path: &RepoPath) -> bool {
        self.opened.contains(&(run.traces.packages, path))
    }
}
