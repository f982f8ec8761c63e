//! What the graph, coverage and the history say about a file, for a model to read.

use std::sync::Arc;

use knockon_artifacts::prompt::{FileFacts, Measured};
use knockon_graph::{Edge, EdgeKind};
use knockon_model::text::shortened;
use knockon_model::{
    FailureRecord, FailureStatus, FileId, Language, Outcome, RepoPath, TestId, Warning,
};
use knockon_secrets::redact;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ops::coverage::Known;
use crate::snapshot::Snapshot;
use crate::{Call, Result};

const MESSAGE_LETTERS: usize = 400;
const HIDDEN: &str = "[excluded]";

pub(super) struct Facts {
    pub snapshot: Arc<Snapshot>,
    pub warnings: Vec<Warning>,
    coverage: Known,
    test_files: FxHashSet<FileId>,
    results: FxHashMap<FileId, Vec<(TestId, Outcome)>>,
    open: Vec<FailureRecord>,
}

impl Facts {
    pub fn gather(call: Call<'_>) -> Result<Self> {
        let snapshot = call.whole_snapshot()?;
        let (files, suites) = (&*snapshot.files, &snapshot.suites);
        let (mut results, mut open) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        if let Some(store) = call.workspace.history()? {
            open = store.failures(&[FailureStatus::New, FailureStatus::InProgress])?;
            for (id, test) in &call.workspace.evidence_in(&store)?.tests {
                if let Some(file) = test.file.as_ref().and_then(|path| files.tree().id(path)) {
                    results.entry(file).or_default().push((id.clone(), test.results[0].outcome));
                }
            }
        }
        // A broken report that happens to lie about should not stand in the way of a summary.
        let mut coverage = Known::find(call, &[], files, suites).unwrap_or_else(|error| {
            let message = format!("the model is told that coverage is not measured: {error}");
            Known { warnings: vec![Warning::new("no_coverage", message)], ..Known::default() }
        });
        let test_files = suites.suites.iter().flat_map(|it| it.tests.iter().copied()).collect();
        let warnings = std::mem::take(&mut coverage.warnings);
        Ok(Self { snapshot, warnings, coverage, test_files, results, open })
    }

    /// A file that `is_hidden` is counted, but neither it nor its tests and failures are named.
    pub fn of(&self, file: FileId, is_hidden: impl Fn(&RepoPath) -> bool) -> FileFacts {
        let (tree, graph) = (self.snapshot.files.tree(), &self.snapshot.graph);
        let path = tree.path(file);
        let shown = |file: FileId| match tree.path(file) {
            path if is_hidden(path) => RepoPath::from_normal(HIDDEN),
            path => path.clone(),
        };
        let named = |edges: &[Edge]| {
            let stated = edges.iter().filter(|edge| edge.kind != EdgeKind::Package);
            stated.map(|edge| shown(edge.file)).collect()
        };
        let reach = graph.reach_dependents([file]);
        let tests = reach.iter().map(|(it, _)| it).filter(|it| self.test_files.contains(it));
        let tests: Vec<_> = tests.collect();
        let results = tests.iter().filter_map(|test| self.results.get(test)).flatten();
        let concerns = |record: &&FailureRecord| {
            let test_file = record.test_file.as_ref().and_then(|path| tree.id(path));
            test_file.is_some_and(|it| reach.contains(it))
                || record.failure.location().is_some_and(|(raised_in, _)| raised_in == path)
        };
        let mut failures: Vec<_> = self.open.iter().filter(concerns).collect();
        failures.sort_by_key(|it| it.failure.location().is_none_or(|(place, _)| place != path));
        FileFacts {
            path: path.clone(),
            imports: Language::of(path).map(|_| named(graph.dependencies(file))),
            imported_by: named(graph.dependents(file)),
            test_files: tests.iter().map(|test| shown(*test)).collect(),
            tests: results.map(|it| result_line(it, &is_hidden)).collect(),
            coverage: self.measured(path),
            failures: failures.into_iter().map(|it| failure_line(it, &is_hidden)).collect(),
        }
    }

    fn measured(&self, path: &RepoPath) -> Measured {
        match self.coverage.fresh.files.get(path) {
            // The outdated report may be the one that ran the lines which the fresh one did not.
            _ if self.coverage.outdated.files.contains_key(path) => Measured::Outdated,
            Some(lines) => Measured::Lines {
                covered: lines.covered.clone(),
                uncovered: lines.uncovered.clone(),
                edited: self.coverage.edited.get(path).cloned().unwrap_or_default(),
            },
            None => Measured::No,
        }
    }
}

fn result_line(
    (test, outcome): &(TestId, Outcome),
    is_hidden: impl Fn(&RepoPath) -> bool,
) -> String {
    let outcome = match outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::Skipped => "skipped",
    };
    if is_hidden(&RepoPath::from_normal(test.file())) {
        return format!("{outcome} {HIDDEN}");
    }
    format!("{outcome} {}", shortened(&redact(test.as_str()), MESSAGE_LETTERS))
}

fn failure_line(record: &FailureRecord, is_hidden: impl Fn(&RepoPath) -> bool) -> String {
    let failure = &record.failure;
    // A message quotes the code that raised it, or the test's.
    if record.test_file.iter().chain(failure.location().map(|(path, _)| path)).any(is_hidden) {
        return HIDDEN.to_owned();
    }
    let place = failure.location().map(|(path, frame)| format!(" at {path}:{}", frame.line));
    let message = shortened(&redact(&failure.message), MESSAGE_LETTERS);
    let test = shortened(&redact(&record.test.to_string()), MESSAGE_LETTERS);
    format!("{test}{}: {} {message}", place.unwrap_or_default(), failure.error_type)
}
