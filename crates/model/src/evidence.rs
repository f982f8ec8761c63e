//! All that the history knows about the tests, in one value that is read at once.
//!
//! Nothing is repeated from run to run. Each fact is kept once, with the runs that saw it, so the
//! size follows the project and not the number of runs.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Audit, ContentId, Context, FileCoverage, Input, InputValue, LineSet, Manifest, Outcome,
    RepoPath, Run, TestId, TestList, TestProcess,
};

/// A run's place in the order of recording. It means nothing in another history.
pub type RunNumber = u32;

/// Run numbers or indexes, which mostly follow each other and so are kept as ranges.
pub type NumberSet = LineSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub runs: BTreeMap<RunNumber, RecordedRun>,
    /// The runs' manifests, as differences.
    pub versions: BTreeMap<RepoPath, Versions>,
    pub tests: BTreeMap<TestId, RecordedTest>,
    /// For each test file, the different lists of its tests that runs have given.
    pub lists: BTreeMap<RepoPath, Vec<SeenIn<TestList>>>,
    pub coverage: BTreeMap<RepoPath, Vec<SeenIn<Measurement>>>,
    /// The different values that runs have found each input to have.
    #[serde(default)]
    pub inputs: BTreeMap<Input, Vec<SeenIn<InputValue>>>,
    /// Of all runs that were ever recorded here.
    #[serde(default)]
    pub audit: Audit,
    /// The files that `contexts` refer to by index.
    #[serde(skip)]
    pub files: Vec<RepoPath>,
    /// What the traces of all runs are made of. The lines of a context are numbered as in the run
    /// that refers to it.
    #[serde(skip)]
    pub contexts: Vec<Context>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedRun {
    pub about: Run,
    /// Of the reports that it was read from, to notice a repeated import.
    pub digest: Option<String>,
    /// Equal for runs on the same content. `None` if some of its content is not known.
    pub content: Option<u64>,
    /// Whether it recorded its inputs.
    #[serde(default)]
    pub has_inputs: bool,
    /// It came in an export, and so may have run on another machine.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_imported: bool,
    /// Present if it was traced.
    pub tracing: Option<RunTracing>,
    /// When its coverage was written, if it has any.
    pub measured_at: Option<Timestamp>,
    /// The coverage of reported paths that match no file of the project.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unmatched: BTreeMap<String, FileCoverage>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunTracing {
    /// The contexts that no test lists, such as imports, by index into [`Evidence::contexts`].
    pub shared: NumberSet,
    /// A digest of the interpreter's version and the installed distributions.
    pub packages: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<TestProcess>,
}

/// Each content of a file with the first run that saw it, oldest first. `None` while it was gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Versions(pub Vec<(RunNumber, Option<ContentId>)>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedTest {
    pub file: Option<RepoPath>,
    /// Under all labels, newest first by [`Evidence::order`]. Never empty.
    pub results: Vec<RecordedResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedResult {
    pub run: RunNumber,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    pub seconds: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<RecordedTrace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedTrace {
    /// How many traced tests ran before it.
    pub position: u32,
    /// Indexes into [`Evidence::contexts`]: its own first, then the fixtures that it used.
    pub contexts: Vec<u32>,
    /// False if tracing was lost while it ran.
    pub trusted: bool,
}

/// A fact, and the runs that saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenIn<T> {
    pub value: T,
    pub runs: NumberSet,
}

/// The coverage of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// What its line numbers refer to. `None` if the file was edited before that could be seen.
    pub content: Option<ContentId>,
    pub lines: FileCoverage,
    /// The covered lines that only single tests' traces account for.
    pub by_tests: LineSet,
}

impl Evidence {
    pub fn run(&self, number: RunNumber) -> &Run {
        &self.runs[&number].about
    }

    /// Every run and shard, in the order they were recorded.
    pub fn all_runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.runs.values().map(|run| &run.about)
    }

    /// Rises from older results to newer ones. A pass counts from its run's start and a failure from
    /// the end, so a pass never outranks a failure that it overlapped.
    pub fn order(&self, result: &RecordedResult) -> (Timestamp, RunNumber) {
        match result.outcome {
            Outcome::Failed => (self.run(result.run).time, result.run),
            Outcome::Passed | Outcome::Skipped => self.run_order(result.run),
        }
    }

    /// Rises from runs on older content to those on newer.
    pub fn run_order(&self, number: RunNumber) -> (Timestamp, RunNumber) {
        (self.run(number).content_time(), number)
    }

    /// The test's results under each of its labels, newest first.
    pub fn by_label<'a>(&'a self, test: &'a RecordedTest) -> Vec<Vec<&'a RecordedResult>> {
        self.group_by_label(&test.results, |result| result.run)
    }

    /// The file's lists under each label, each with a run that gave it, newest first.
    pub fn lists_by_label(&self, file: &str) -> Vec<Vec<(RunNumber, &TestList)>> {
        let lists = self.lists.get(file).into_iter().flatten();
        let mut lists: Vec<_> =
            lists.flat_map(|seen| seen.runs.iter().map(|run| (run, &seen.value))).collect();
        lists.sort_by_cached_key(|(run, _)| std::cmp::Reverse(self.run_order(*run)));
        self.group_by_label(lists, |(run, _)| *run)
    }

    fn group_by_label<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        run: impl Fn(&T) -> RunNumber,
    ) -> Vec<Vec<T>> {
        let mut groups: Vec<(&str, Vec<T>)> = Vec::new();
        for item in items {
            let label = self.run(run(&item)).label.as_str();
            match groups.iter_mut().find(|(known, _)| *known == label) {
                Some((_, group)) => group.push(item),
                None => groups.push((label, vec![item])),
            }
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// The content that a run saw. `None` if there was no such file.
    pub fn content(&self, path: &str, run: RunNumber) -> Option<ContentId> {
        self.versions.get(path)?.at(run)
    }

    pub fn manifest(&self, run: RunNumber) -> Manifest {
        let files = self.versions.iter();
        Manifest(files.filter_map(|(path, it)| Some((path.clone(), it.at(run)?))).collect())
    }

    /// `None` if the run did not record it.
    pub fn input(&self, input: &Input, run: RunNumber) -> Option<InputValue> {
        Some(self.inputs.get(input)?.iter().find(|seen| seen.runs.contains(run))?.value)
    }

    /// The inputs that both runs recorded, each with another value.
    pub fn differing_inputs(&self, a: RunNumber, b: RunNumber) -> impl Iterator<Item = &Input> {
        self.inputs.keys().filter(move |input| {
            self.input(input, a).zip(self.input(input, b)).is_some_and(|(a, b)| a != b)
        })
    }

    /// What one run measured in each file.
    pub fn measurements(&self, run: RunNumber) -> impl Iterator<Item = (&RepoPath, &Measurement)> {
        self.coverage.iter().filter_map(move |(path, all)| {
            Some((path, &all.iter().find(|seen| seen.runs.contains(run))?.value))
        })
    }

    pub fn contexts_of(&self, trace: &RecordedTrace) -> impl Iterator<Item = &Context> {
        trace.contexts.iter().map(|at| &self.contexts[*at as usize])
    }

    /// `None` if the run was not traced, or did not record it.
    pub fn process(&self, run: RunNumber) -> Option<&TestProcess> {
        self.runs[&run].tracing.as_ref()?.process.as_ref()
    }

    /// Whether the run was traced in the one process that read its settings too, as pytest is.
    pub fn saw_all_reads(&self, run: RunNumber) -> bool {
        self.runs[&run].tracing.is_some()
            && !self.process(run).is_some_and(|it| it.lists_loaded_files)
    }

    /// What ran in a run for no test in particular.
    pub fn shared_contexts(&self, run: RunNumber) -> impl Iterator<Item = &Context> {
        let shared = self.runs[&run].tracing.iter().flat_map(|it| it.shared.iter());
        shared.map(|at| &self.contexts[at as usize])
    }
}

impl Versions {
    pub fn at(&self, run: RunNumber) -> Option<ContentId> {
        self.0[..self.0.partition_point(|(first, _)| *first <= run)].last()?.1
    }
}

impl Measurement {
    /// What is left covered once only some of the run's tests count, which ran `still_run`.
    pub fn with_tests_running(&self, still_run: Option<&LineSet>) -> FileCoverage {
        let lost = self.by_tests.difference(still_run.unwrap_or(&LineSet::default()));
        let FileCoverage { covered, uncovered } = &self.lines;
        FileCoverage { covered: covered.difference(&lost), uncovered: uncovered.union(&lost) }
    }
}
