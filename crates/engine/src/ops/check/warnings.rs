//! What `check` could not make out, each with what to do about it.

use knockon_insight::{Project, Selection, TestState};
use knockon_model::{Change, FailureRecord, FailureStatus, RepoPath, Status, Suite, Warning};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tests;
use super::context::LoadedChange;
use crate::ops::coverage::how_to_measure;
use crate::ops::run::advice::how_to_run;

/// What the recorded runs lack. `rerun` is the command that runs the selection.
pub(super) fn about_records(
    change: &LoadedChange,
    (selection, tests): (&Selection, &Tests),
    is_measured: bool,
    rerun: &str,
) -> Vec<Warning> {
    let (suites, mut warnings) = (change.snapshot.project().suites, Vec::new());
    if selection.matters && suites.suites.is_empty() {
        let message = "no test suite was found, so nothing tests this change; \
                       if the project has tests, declare them under [[suites]] in knockon.toml";
        warnings.push(Warning::new("no_suite", message));
    }
    if !is_measured && selection.matters {
        let help = how_to_measure(suites, |suite| selection.suites[suite].selected > 0);
        warnings.push(Warning::new("no_coverage", format!("no coverage is recorded; {help}")));
    }
    if selection.has_crashed && tests.selected.iter().any(|test| test.state == TestState::NotRun) {
        let message = format!(
            "a test run crashed, was stopped or failed outside any test, so passes from before it do not count; \
             once that is fixed, run `{rerun}`"
        );
        warnings.push(Warning::new("crashed_run", message));
    }
    let unknown = change.unknown_tests.iter().filter(|it| it.status != FailureStatus::Resolved);
    warnings.extend(unknown.map(|FailureRecord { id, test, .. }| {
        let message = format!(
            "a failure was registered for {test}, but no test has that name, so it does not count; \
             register it under the right name, and close this one with \
             `knockon failures resolve {id:.8}`"
        );
        Warning::new("unknown_test", message)
    }));
    warnings
}

/// The next step for each suite with a selected test that has not run on this content.
pub(super) fn missing_results(
    project: Project<'_>,
    tests: &Tests,
    is_from_git: bool,
) -> Vec<Warning> {
    let not_run = tests.selected.iter().filter(|test| test.state == TestState::NotRun);
    let waiting: FxHashSet<_> = not_run.map(|test| &test.suite).collect();
    let suites = project.suites.suites.iter().filter(|suite| waiting.contains(&suite.name));
    let next_step = |suite: &Suite| {
        let own = tests.suites.iter().find(|it| is_from_git && it.name == suite.name);
        let command = own.and_then(|it| it.command.clone());
        let command = command.unwrap_or_else(|| how_to_run(project.suites, suite));
        let message = format!(
            "selected tests of {} have not run on the current code; run them with `{command}`",
            suite.name
        );
        Warning::new("no_results", message)
    };
    suites.map(next_step).collect()
}

/// What the graph and the suites could not make out, with the changed files' share first.
pub(super) fn doubts(project: Project<'_>, changes: &[Change]) -> Vec<Warning> {
    let Project { graph, suites, .. } = project;
    let skipped = graph.skipped.iter().map(|it| {
        let message = format!(
            "{} was skipped, so its imports are not read: {}; fix it, or add it to `exclude` in knockon.toml",
            it.path, it.reason
        );
        Warning::new("skipped_file", message).at(&it.path)
    });
    let gone = changes.iter().filter_map(|it| match it.status {
        Status::Deleted => Some((&it.path, "was deleted".to_owned())),
        _ => Some((it.from.as_ref()?, format!("was moved to {}", it.path))),
    });
    let mut broken = FxHashMap::default();
    for (path, event) in gone {
        let importers = project.tree().id(path).into_iter().flat_map(|it| graph.dependents(it));
        for edge in importers {
            broken.insert((project.tree().path(edge.file), edge.line), format!("{path} {event}"));
        }
    }
    let unresolved = graph.unresolved.iter().map(|it| {
        let import = format!("{}:{} imports {}", it.from, it.line, it.specifier);
        match broken.get(&(&it.from, it.line)) {
            Some(event) => {
                Warning::new("broken_import", format!("{import}, but {event}; update the import"))
            }
            None => Warning::new("unresolved_import", format!("{import}, which does not resolve")),
        }
        .at(&it.from)
    });
    let mut doubts: Vec<_> = suites
        .warnings
        .iter()
        .chain(&graph.warnings)
        .cloned()
        .chain(skipped)
        .chain(unresolved)
        .filter(|it| !it.path.as_ref().is_some_and(|path| project.files.settings().excludes(path)))
        .collect();
    let is_changed =
        |path: &RepoPath| changes.binary_search_by(|change| change.path.cmp(path)).is_ok();
    doubts.sort_by_cached_key(|it| {
        (it.code != "broken_import", !it.path.as_ref().is_some_and(is_changed))
    });
    doubts
}
