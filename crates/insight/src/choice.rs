//! The tests that must run: by their traces where they have any, else by imports.

use knockon_model::{FileId, SETTINGS_FILE, Suite, TestId, Warning, text};
use rustc_hash::FxHashMap;

use crate::selection::{Basis, Pick, Selection};
use crate::traced::{Finding, Findings, TracedFile, late};
use crate::{Knowledge, Project, TestState};

const FAILED: &str = "failed last time";

#[derive(Debug)]
pub struct Choices {
    /// One for each suite, in the suites' order.
    pub suites: Vec<Choice>,
    pub notes: Vec<Warning>,
    /// Whether anything changed that a test could notice.
    pub matters: bool,
    /// Whether the change touches tests that are in no suite and have not run since.
    has_strays: bool,
}

impl Choices {
    /// The states that the verdict rests on. As within a file, single tests that were skipped or
    /// failed as expected do not hold back those that passed.
    pub fn states(&self) -> Vec<TestState> {
        let mut states = Vec::from_iter(self.has_strays.then_some(TestState::NotRun));
        for choice in &self.suites {
            let singles = choice.files.iter().filter(|file| file.whole.is_none());
            let singles = singles.flat_map(ChosenFile::chosen).map(|it| it.state);
            let wholes = choice.files.iter().filter_map(|file| Some(file.whole.as_ref()?.state));
            let (wholes, singles): (Vec<_>, Vec<_>) = (wholes.collect(), singles.collect());
            let has_pass = wholes.iter().chain(&singles).any(|it| *it == TestState::Passed);
            states.extend(wholes);
            states.extend(singles.into_iter().filter(|it| *it != TestState::Skipped || !has_pass));
        }
        states
    }
}

/// What is selected in one suite.
#[derive(Debug)]
pub struct Choice {
    pub basis: Basis,
    /// Why the whole suite must run, when it must.
    pub reason: Option<String>,
    /// In path order.
    pub files: Vec<ChosenFile>,
    /// Tests with the basis `coverage`, else files.
    pub selected: usize,
    pub total: usize,
    /// The installed packages that its newest traces were recorded with.
    pub packages: Option<u64>,
}

/// A test file of which something is selected.
#[derive(Debug)]
pub struct ChosenFile {
    pub file: FileId,
    /// Present if the file is selected whole.
    pub whole: Option<Chosen>,
    /// Its known tests by id, with `None` for those that are spared. Empty if the file is selected
    /// whole and may have other tests today.
    pub tests: Vec<(TestId, Option<Chosen>)>,
}

#[derive(Clone, Debug)]
pub struct Chosen {
    pub state: TestState,
    pub reason: String,
}

/// What a choice is made from.
pub struct Grounds<'a> {
    pub project: Project<'a>,
    pub knowledge: &'a Knowledge<'a>,
    pub findings: &'a Findings<'a>,
    /// Whether failures, and what changed since a test last ran, select too.
    pub catches_up: bool,
    /// Whether anything differs from the base.
    pub has_changes: bool,
}

/// `by_imports` is what imports alone select for the change from the base.
pub fn choose(grounds: &Grounds<'_>, by_imports: Selection) -> Choices {
    let Selection { picks, mut notes, matters } = by_imports;
    let mut fallbacks = Vec::new();
    let suites = grounds.project.suites.suites.iter().zip(&picks);
    let suites: Vec<_> =
        suites.map(|(suite, pick)| grounds.suite(suite, pick, &mut fallbacks)).collect();
    if suites.iter().all(|choice| choice.basis != Basis::All) {
        notes.retain(|note| note.code != "selection_widened");
    }
    notes.extend(fallbacks);
    let strays = &grounds.findings.strays;
    notes.extend(strays.first().map(|first| {
        let message = format!(
            "the change touches {} in no suite, such as {first}; \
            repeat the command that ran them, or add its options to pytest's configuration",
            text::count(strays.len(), "recorded test"),
        );
        Warning::new("tests_outside_suites", message)
    }));
    Choices { suites, notes, matters, has_strays: !strays.is_empty() }
}

impl Grounds<'_> {
    fn suite(&self, suite: &Suite, pick: &Pick, notes: &mut Vec<Warning>) -> Choice {
        let traced = |file: &FileId| self.findings.files.get(file);
        let by_change: FxHashMap<_, _> =
            pick.tests.iter().map(|(file, why)| (*file, why)).collect();
        let runs = self.knowledge.runs_of(suite);
        let by_imports = |file| {
            let older = || self.knowledge.outdated(file, &runs).map(late);
            by_change.get(&file).map(|it| (*it).clone()).or_else(|| self.catches_up.then(older)?)
        };
        let (mut files, mut untraced) = (Vec::new(), Vec::new());
        for &file in &suite.tests {
            let by_imports = by_imports(file);
            let has_gaps =
                |it: &TracedFile<'_>| it.tests.values().any(|it| *it == Finding::Unknown);
            if by_imports.is_some() && traced(&file).is_none_or(has_gaps) {
                untraced.push(file);
            }
            files.extend(match traced(&file) {
                Some(traced) => self.traced_file(file, traced, by_imports),
                None => self.whole_file(file, by_imports),
            });
        }

        let known = || suite.tests.iter().filter_map(traced);
        let is_traced = known().any(|it| it.tests.values().any(|it| *it != Finding::Unknown));
        let is_all = files.len() == suite.tests.len()
            && files.iter().all(|file| file.tests.iter().all(|(_, chosen)| chosen.is_some()));
        let reason = match is_traced {
            true => known().find_map(|it| it.suite_reason.clone()).filter(|_| is_all),
            false => pick.reason.clone(),
        };
        let basis = match reason {
            Some(_) => Basis::All,
            None if is_traced => Basis::Coverage,
            None => Basis::Imports,
        };
        let (mut selected, mut total) = (files.len(), suite.tests.len());
        if basis == Basis::Coverage {
            let size = |file: &FileId| traced(file).map_or(1, |it| it.tests.len().max(1));
            let spared = files.iter().flat_map(|file| &file.tests).filter(|(_, it)| it.is_none());
            selected = files.iter().map(|it| size(&it.file)).sum::<usize>() - spared.count();
            total = suite.tests.iter().map(size).sum();
            notes.extend(self.fallback_note(&untraced));
        } else {
            files.iter_mut().for_each(ChosenFile::widen);
        }
        let packages = known().filter_map(|it| it.packages).min().and_then(|(_, digest)| digest);
        Choice { basis, reason, files, selected, total, packages }
    }

    fn whole_file(&self, file: FileId, reason: Option<String>) -> Option<ChosenFile> {
        let has_failed =
            || self.catches_up && self.knowledge.failed_last_time(file).next().is_some();
        let reason = reason.or_else(|| self.always(file));
        let reason = reason.or_else(|| has_failed().then(|| FAILED.to_owned()))?;
        let whole = Chosen { state: self.knowledge.state(file), reason };
        Some(ChosenFile { file, whole: Some(whole), tests: Vec::new() })
    }

    fn traced_file(
        &self,
        file: FileId,
        traced: &TracedFile<'_>,
        by_imports: Option<String>,
    ) -> Option<ChosenFile> {
        let path = self.project.tree().path(file);
        // A browser reaches the code through a server, which no trace follows.
        let is_blind = self.project.suites.blind_tests.binary_search(&file).is_ok();
        let mut failed: Vec<_> =
            self.knowledge.failed_last_time(file).filter(|_| self.catches_up).collect();
        failed.sort_unstable();
        let is_unlisted = |test: &&TestId| {
            test.as_str() == path.as_str() || !(traced.is_listed || traced.tests.contains_key(test))
        };
        let cannot_be_named = failed.iter().any(is_unlisted);
        let whole = traced.reason.clone().or_else(|| self.always(file));
        let whole = whole.or_else(|| by_imports.clone().filter(|_| is_blind));
        let whole = whole.or_else(|| cannot_be_named.then(|| FAILED.to_owned()));
        if cannot_be_named || (!traced.is_listed && (whole.is_some() || by_imports.is_some())) {
            let mut chosen = self.whole_file(file, whole.or(by_imports))?;
            let is_partial = traced.has_named_parameters && !traced.is_listed;
            if let Some(whole) = chosen.whole.as_mut().filter(|it| it.state == TestState::Passed)
                && is_partial
            {
                whole.state = TestState::NotRun;
            }
            return Some(chosen);
        }

        let states = self.knowledge.test_states(file);
        let choose = |test: &TestId, finding: &Finding| {
            let reason = match finding {
                Finding::Touched(why) => Some(why.clone()),
                Finding::Unknown => by_imports.clone(),
                Finding::Untouched => None,
            };
            let has_failed = || failed.binary_search(&test).is_ok().then(|| FAILED.to_owned());
            let reason = reason.or_else(|| whole.clone()).or_else(has_failed)?;
            Some(Chosen { state: states.get(test).copied().unwrap_or(TestState::NotRun), reason })
        };
        let tests =
            traced.tests.iter().map(|(&test, finding)| (test.clone(), choose(test, finding)));
        let mut chosen = ChosenFile { file, whole: None, tests: tests.collect() };
        chosen.tests.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        if whole.is_some() && !chosen.is_mixed() {
            chosen.widen();
        }
        chosen.tests.iter().any(|(_, it)| it.is_some()).then_some(chosen)
    }

    fn always(&self, file: FileId) -> Option<String> {
        let always = &self.project.files.settings().tests.always;
        (self.has_changes && always.matches(self.project.tree().path(file)))
            .then(|| format!("always runs, by `tests.always` in {SETTINGS_FILE}"))
    }

    fn fallback_note(&self, files: &[FileId]) -> Option<Warning> {
        let first = self.project.tree().path(*files.first()?);
        let files = text::count(files.len(), "file");
        let message = format!(
            "tests without a trace are selected by their imports in {files}, such as {first}"
        );
        Some(Warning::new("selection_by_imports", message).at(first))
    }
}

impl ChosenFile {
    /// Whether its selected tests differ in more than being skipped.
    pub fn is_mixed(&self) -> bool {
        let states = self.chosen().map(|it| it.state);
        let mut states = states.filter(|state| *state != TestState::Skipped);
        states.next().is_some_and(|first| states.any(|state| state != first))
    }

    /// Lets the file stand for its tests.
    fn widen(&mut self) {
        let rank = |it: &&Chosen| {
            let order = [TestState::Failed, TestState::NotRun, TestState::Passed];
            order.iter().position(|state| *state == it.state).unwrap_or(order.len())
        };
        if self.whole.is_none() {
            self.whole = self.chosen().min_by_key(rank).cloned();
        }
    }

    fn chosen(&self) -> impl Iterator<Item = &Chosen> {
        self.tests.iter().filter_map(|(_, chosen)| chosen.as_ref())
    }
}
