//! What a run set out to test, and which files' tests it has seen all of.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{FileId, Files, Filter, Outcome, RepoPath, Scope, TestList, TestResult};
use knockon_runner::runner_of;

use super::reports::Reported;
use crate::ops::run::execute::{Before, Command};
use crate::ops::run::job::Subset;

/// `subset` is `None` unless the runner followed it. Takes out the results that only stand for tests
/// which a filter left out.
pub(super) fn settle(
    (command, before): (&Command, &Before),
    subset: Option<&Subset>,
    found: &mut Reported,
    is_complete: bool,
) -> (Scope, Vec<TestList>) {
    let settled = scope_and_lists((command, before), subset, found, is_complete);
    found.results.retain(|result| !is_left_out(command, result));
    settled
}

/// A package that was built and not run reports nothing, and still has the tests that it had.
pub(super) fn add_built_tests(command: &Command, results: &mut Vec<TestResult>) {
    if command.runner.is_some_and(|it| !it.reports_left_out_tests()) {
        let reported: BTreeSet<_> = results.iter().map(|result| result.id.clone()).collect();
        results.extend(command.narrowed.skipped.difference(&reported).map(|id| TestResult {
            file: Some(RepoPath::from_normal(id.file())),
            id: id.clone(),
            outcome: Outcome::Skipped,
            flaky: false,
            seconds: None,
            failure: None,
        }));
    }
}

pub(super) fn is_left_out(command: &Command, result: &TestResult) -> bool {
    result.outcome == Outcome::Skipped && command.narrowed.skipped.contains(&result.id)
}

fn scope_and_lists(
    (command, before): (&Command, &Before),
    subset: Option<&Subset>,
    found: &mut Reported,
    is_complete: bool,
) -> (Scope, Vec<TestList>) {
    let pytest = found.pytest.take();
    let is_all_pytest = pytest.as_ref().is_some_and(|it| it.results >= found.results.len());
    let is_known = is_all_pytest || (pytest.is_none() && command.scope != Scope::Unknown);
    let pytest = pytest.unwrap_or_default();
    let mut lists: BTreeMap<_, _> =
        pytest.lists.into_iter().map(|it| (it.file.clone(), it)).collect();
    if !is_known {
        found.results.retain(|it| found.filter.is_none() || it.outcome != Outcome::Skipped);
        return (Scope::Unknown, lists.into_values().collect());
    }
    let has_failed = found.results.iter().any(|result| result.outcome == Outcome::Failed);
    let mut filters = if is_all_pytest { pytest.filters } else { command.scope.filters().to_vec() };
    filters.extend(found.filter.take());
    filters.retain(|filter| has_failed || *filter != Filter::EarlyStop);
    filters.extend((!is_complete).then_some(Filter::EarlyStop));
    if !is_all_pytest && is_complete {
        lists = lists_from_results((command, before), &filters, &mut found.results);
    }

    // A file that a whole run passes over has no test for it, whatever knockon took it for. After a
    // failure, the runner's configuration may have stopped it.
    let tree = before.files.tree();
    if let Some(suite) =
        command.suite.filter(|_| filters.is_empty() && !has_failed && found.has_report)
    {
        let reported: BTreeSet<_> = found.results.iter().map(|result| result.id.file()).collect();
        let files = before.suites.suites[suite].tests.iter().map(|&file| tree.path(file));
        for file in files
            .filter(|it| !reported.contains(it.as_str()) && !command.narrowed.files.contains(*it))
        {
            lists
                .entry(file.clone())
                .or_insert_with(|| TestList { file: file.clone(), ..TestList::default() });
        }
    }
    filters.extend(
        subset.and_then(|it| it.selection.clone()).filter(|_| !pytest.has_ignored_selection),
    );
    filters.extend(subset.and_then(|it| it.shard.as_ref()).map(|_| Filter::Shard));
    filters.dedup();
    (Scope::of(filters), lists.into_values().collect())
}

/// Whether it set out to run all the tests, if only by naming the folders that hold them.
pub(super) fn is_whole(scope: &Scope, lists: &[TestList], before: &Before) -> bool {
    let tree = before.files.tree();
    let is_listed =
        |file: &FileId| lists.binary_search_by(|list| list.file.cmp(tree.path(*file))).is_ok();
    let mut started =
        before.suites.suites.iter().filter(|suite| suite.tests.iter().any(is_listed)).peekable();
    let has_all =
        started.peek().is_some() && started.all(|suite| suite.tests.iter().all(is_listed));
    scope
        .filters()
        .iter()
        .all(|it| *it == Filter::EarlyStop || (has_all && matches!(it, Filter::Files(_))))
}

/// For a runner that lists only what it reports.
fn lists_from_results(
    (command, before): (&Command, &Before),
    filters: &[Filter],
    results: &mut Vec<TestResult>,
) -> BTreeMap<RepoPath, TestList> {
    let reports_all = command.runner.is_some_and(|runner| runner.reports_left_out_tests());
    let chooses_tests = filters.iter().any(|filter| !matches!(filter, Filter::Files(_)));
    let tree = before.files.tree();
    let unit = |result: &TestResult| {
        let file = tree.id(result.file.as_ref()?)?;
        let suite =
            before.suites.suites.iter().find(|suite| suite.tests.binary_search(&file).is_ok());
        Some(
            suite
                .map_or(tree.path(file).as_str(), |suite| runner_of(suite).unit(suite, tree, file)),
        )
    };
    let failed: BTreeSet<_> =
        results.iter().filter(|it| it.outcome == Outcome::Failed).map(unit).collect();
    let (mut lists, mut doubted) = (BTreeMap::<_, TestList>::new(), BTreeSet::new());
    for (result, file) in results.iter().filter_map(|result| Some((result, result.file.as_ref()?)))
    {
        // A failure may be a crash that ends its process, or make the runner skip what remains.
        let is_cut = match reports_all {
            true if is_left_out(command, result) => false,
            true => !failed.is_empty() && !chooses_tests && result.outcome == Outcome::Skipped,
            false => chooses_tests || (!failed.is_empty() && failed.contains(&unit(result))),
        };
        let is_partial = command.launch.partial_files.contains(file);
        doubted.extend((is_cut || is_partial || result.id.is_file()).then_some(file));
        let list = lists.entry(file.clone()).or_default();
        list.file.clone_from(file);
        list.tests.push(result.id.clone());
    }
    lists.retain(|file, _| !doubted.contains(file));
    lists.values_mut().for_each(|list| list.tests.sort());
    results.retain(|result| !chooses_tests || result.outcome != Outcome::Skipped);
    lists
}
