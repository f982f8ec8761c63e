//! The tests that run a file, a line or a function.

mod recorded;
mod target;
pub(crate) mod traces;

use std::collections::{BTreeMap, BTreeSet};

use knockon_insight::Project;
use knockon_model::{
    Evidence, FileId, Manifest, Outcome, RecordedTrace, RepoPath, Suite, TestId, Warning,
};
use knockon_runner::runner_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use target::Target;
use traces::{FileTraces, newest_trace};

use crate::operation::{Operation, Toolset};
use crate::ops::run::advice::how_to_run;
use crate::{Answer, Call, Result, quote};

/// A longer list of tests gives way to a list of their files.
const LONGEST_COMMAND: usize = 1500;

pub(crate) fn operations() -> Vec<Operation> {
    let description = "The tests that run a file, a line or a function, nearest first, with the command for them. \
        basis says whether recorded traces show that, or imports only suggest it.";
    vec![
        Operation::new("find_tests", description, find_tests).tool(Toolset::Change),
        Operation::new("list_tests", "The known tests and their outcomes.", recorded::list_tests),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindTestsInput {
    /// A path, path:line, or a function's name such as total or Cart.total
    pub target: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundTests {
    /// What the target was taken for.
    pub targets: Vec<Target>,
    /// `imports` if that is the basis of any test, or if no trace has seen the target.
    pub basis: FoundBy,
    pub total: usize,
    /// One for each suite.
    pub commands: Vec<TestCommand>,
    pub tests: Vec<FoundTest>,
    pub warnings: Vec<Warning>,
}

impl Answer for FoundTests {
    const LISTS: &'static [&'static str] = &["targets", "tests"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FoundBy {
    /// The test was seen to run the target.
    Traces,
    /// Its file imports the target's, and may not run it.
    Imports,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundTest {
    /// A test's id, or a file's path for all its tests.
    pub id: TestId,
    pub basis: FoundBy,
    /// How many imports lead from its file to the target's. Null if none do.
    pub distance: Option<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestCommand {
    pub suite: String,
    /// Runs at least these tests from `cwd`, and records them.
    pub command: String,
    pub cwd: RepoPath,
}

pub fn find_tests(call: Call<'_>, input: FindTestsInput) -> Result<FoundTests> {
    let snapshot = call.whole_snapshot()?;
    let (project, targets) =
        (snapshot.project(), target::find(call, &*snapshot.files, &input.target)?);
    call.adopt_runs_of_other_worktrees(project.files);
    let (store, evidence) = (call.workspace.history()?, call.workspace.evidence()?);
    let (mut found, mut basis, mut warnings) = (BTreeMap::new(), FoundBy::Traces, Vec::new());
    let today = call.manifest(project.files, None);
    let listed = listed_tests(&evidence, &today);
    let is_whole = |tests: &Vec<&TestId>| tests.iter().all(|test| is_traced(&evidence, test));
    let traced_files: BTreeSet<_> =
        listed.iter().filter(|(_, tests)| is_whole(tests)).map(|(file, _)| *file).collect();
    // A test of an edited file may have another name by now, or be gone.
    let name_today = |id: &'_ TestId| match listed.get(id.file()) {
        Some(tests) => tests.contains(&id).then(|| id.to_string()),
        None => {
            let run = newest_trace(&evidence.tests.get(id)?.results)?.run;
            let is_same = evidence.content(id.file(), run) == Some(today.get(id.file())?);
            Some(if is_same { id.as_str() } else { id.file() }.to_owned())
        }
    };
    for target in &targets {
        let mut bytes = Vec::new();
        let is_read = project.files.read(&target.path, &mut bytes).is_ok();
        let traces = store
            .as_ref()
            .filter(|_| is_read)
            .map(|it| FileTraces::read(it, &evidence, &target.path, &bytes));
        let traces = traces.transpose()?.flatten();
        let mut traced = traces.as_ref().and_then(|it| it.tests_in(target.span));
        traced.iter_mut().for_each(|it| it.extend(readers(&evidence, &target.path)));
        let has_no_test = traced.as_ref().is_some_and(Vec::is_empty);
        let is_only_shared = target.line.is_some()
            && traces.as_ref().is_some_and(|it| {
                it.is_cached(target.span) || (has_no_test && it.is_shared(target.span))
            });
        let traced = traced.filter(|_| !is_only_shared && !target.is_outside_functions);
        let importers = project.graph.reach_dependents(project.tree().id(&target.path));
        if traced.is_none() {
            basis = FoundBy::Imports;
            let can_trace = |suite: &&Suite| {
                runner_of(suite).measures_lines()
                    && runner_of(suite).takes_selection()
                    && suite.tests.iter().any(|test| importers.contains(*test))
            };
            // Another run of the same code would see no more.
            let has_traced_it = evidence.runs.iter().any(|(number, run)| {
                run.tracing.is_some()
                    && run.about.scope.filters().is_empty()
                    && evidence.content(&target.path, *number) == today.get(&target.path)
            });
            let suite = project.suites.suites.iter().find(can_trace).filter(|_| !has_traced_it);
            let command = suite.map(|suite| how_to_run(project.suites, suite));
            warnings.push(why_imports(target, is_only_shared, command));
        }
        let distance = |file: &str| Some(importers.step(project.tree().id(file)?)?.distance);
        let by_imports = importers.iter().filter(|(file, _)| is_test_file(project, *file));
        let by_imports = by_imports.map(|(file, _)| project.tree().path(file));
        let by_imports =
            by_imports.filter(|path| traced.is_none() || !traced_files.contains(path.as_str()));
        let tests = traced.iter().flatten().filter_map(|id| name_today(id));
        for (id, basis) in (tests.map(|id| (id, FoundBy::Traces)))
            .chain(by_imports.map(|it| (it.to_string(), FoundBy::Imports)))
        {
            let id = TestId(id);
            let file = id.file().to_owned();
            let nearness = (basis, distance(&file).unwrap_or(u32::MAX));
            found.entry(id).and_modify(|known| *known = nearness.min(*known)).or_insert(nearness);
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by_cached_key(|(id, nearness)| (*nearness, lines_run(&evidence, id)));
    let test = |(id, (basis, distance))| FoundTest {
        id,
        basis,
        distance: Some(distance).filter(|it| *it != u32::MAX),
    };
    let tests: Vec<_> = found.into_iter().map(test).collect();
    warnings.dedup();
    Ok(FoundTests {
        basis: tests.iter().map(|it| it.basis).fold(basis, FoundBy::max),
        total: tests.len(),
        commands: project
            .suites
            .suites
            .iter()
            .filter_map(|it| command(project, it, &tests))
            .collect(),
        targets,
        tests,
        warnings,
    })
}

/// `command` would record a trace of the target.
fn why_imports(target: &Target, is_only_shared: bool, command: Option<String>) -> Warning {
    let message = match is_only_shared || target.is_outside_functions {
        true => {
            "it is loaded or cached once for many tests, so these are the test files that import the module"
                .to_owned()
        }
        false => format!(
            "no recorded trace has seen this code in {}{}",
            target.path,
            command.map(|it| format!("; record one with `{it}`")).unwrap_or_default()
        ),
    };
    Warning::new("by_imports", message).at(&target.path)
}

fn is_test_file(project: Project<'_>, file: FileId) -> bool {
    project.suites.suites.iter().any(|suite| suite.tests.binary_search(&file).is_ok())
}

fn trace_of<'a>(evidence: &'a Evidence, test: &TestId) -> Option<&'a RecordedTrace> {
    newest_trace(&evidence.tests.get(test)?.results)?.trace.as_ref()
}

/// The tests of each file that a run has listed as the file is today, without those that the
/// project leaves out.
fn listed_tests<'a>(
    evidence: &'a Evidence,
    today: &Manifest,
) -> BTreeMap<&'a str, Vec<&'a TestId>> {
    let listed = evidence.lists.iter().filter_map(|(path, lists)| {
        let is_current = |run| evidence.content(path, run) == today.get(path);
        let list = &lists.iter().rfind(|it| it.runs.iter().any(is_current))?.value;
        let tests = list.tests.iter().filter(|test| !list.deselected.contains(test));
        Some((path.as_str(), tests.collect()))
    });
    listed.collect()
}

/// Whether a trace shows all that the test ran.
fn is_traced(evidence: &Evidence, test: &TestId) -> bool {
    let newest = evidence.tests.get(test).and_then(|it| it.results.first());
    newest.is_some_and(|it| it.outcome == Outcome::Skipped)
        || trace_of(evidence, test).is_some_and(|trace| {
            trace.trusted && evidence.contexts_of(trace).all(|it| !it.subprocess)
        })
}

/// The tests that open a file which is no code.
fn readers<'a>(evidence: &'a Evidence, path: &RepoPath) -> impl Iterator<Item = &'a TestId> {
    let file = evidence
        .files
        .iter()
        .position(|it| it == path && knockon_model::Language::of(it).is_none());
    evidence.tests.keys().filter(move |id| {
        let mut contexts =
            trace_of(evidence, id).into_iter().flat_map(|it| evidence.contexts_of(it));
        file.is_some_and(|file| contexts.any(|it| it.opened.contains(&(file as u32))))
    })
}

/// A test that runs little else is nearer to its target.
fn lines_run(evidence: &Evidence, test: &TestId) -> usize {
    let own = trace_of(evidence, test).and_then(|trace| evidence.contexts_of(trace).next());
    own.into_iter().flat_map(|it| &it.lines).map(|(_, lines)| lines.len()).sum()
}

fn command(project: Project<'_>, suite: &Suite, tests: &[FoundTest]) -> Option<TestCommand> {
    let tree = project.tree();
    let file_of = |test: &FoundTest| {
        tree.id(test.id.file()).filter(|it| suite.tests.binary_search(it).is_ok())
    };
    let files: BTreeSet<_> = tests.iter().filter_map(file_of).collect();
    let by_files = knockon_runner::command(
        suite,
        tree,
        Some(&Vec::from_iter(files.first().map(|_| &files)?.iter().copied())),
    );
    // pytest also takes single tests in place of their files.
    let by_tests = || {
        let first = *files.first().filter(|_| suite.runner == knockon_runner::pytest::PYTEST)?;
        let of_first = knockon_runner::command(suite, tree, Some(&[first]));
        let program = of_first.strip_suffix(&quote(tree.path(first).relative_to(&suite.cwd)?))?;
        let own = tests.iter().filter(|it| file_of(it).is_some());
        let name = |test: &FoundTest| {
            let id = if knockon_secrets::is_masked(&test.id) {
                test.id.file()
            } else {
                test.id.without_parameters()
            };
            Some(quote(id.strip_prefix(suite.cwd.as_str())?.trim_start_matches('/')))
                .filter(|it| !it.starts_with(['-', '@']))
        };
        let names: BTreeSet<_> = own.map(name).collect::<Option<_>>()?;
        Some(format!("{program}{}", Vec::from_iter(names).join(" ")))
            .filter(|it| it.len() <= LONGEST_COMMAND)
    };
    let command = format!("knockon run -- {}", by_tests().unwrap_or(by_files));
    Some(TestCommand { suite: suite.name.clone(), command, cwd: suite.cwd.clone() })
}
