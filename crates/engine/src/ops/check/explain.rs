//! `check --explain`

use knockon_insight::{ExplainedTest, Project, SelectingEdits, Selection, select};
use knockon_model::TestId;
use knockon_runner::{Narrowing, runner_of};
use schemars::JsonSchema;
use serde::Serialize;

use super::CheckInput;
use super::context::{LoadedChange, WorkingTree};
use crate::ops::coverage::Known;
use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ExplainedTests {
    /// The selected ones come first.
    pub tests: Vec<ExplainedTest>,
}

impl Answer for ExplainedTests {
    const LISTS: &'static [&'static str] = &["tests"];
}

impl Answer for SelectingEdits {
    const LISTS: &'static [&'static str] = &["edits"];
}

/// The edits that select the most tests.
pub fn explain_selection(call: Call<'_>, input: CheckInput) -> Result<SelectingEdits> {
    let change = load(call, &input)?;
    Ok(change.with_context(call, None, |it| knockon_insight::selecting_edits(it, &select(it))))
}

/// Why each test that `name` stands for is selected or not.
pub fn explain_tests(
    call: Call<'_>,
    (input, name): (CheckInput, String),
) -> Result<ExplainedTests> {
    let change = load(call, &input)?;
    let (tests, selection) = change.with_context(call, None, |context| {
        let selection = select(context);
        let tests =
            knockon_insight::explain_tests(context, &selection, |ids| named(call, &name, ids));
        (tests, selection)
    });
    let mut tests = tests?;
    for test in tests.iter_mut().filter(|test| !test.selected) {
        if runs_with_others(change.snapshot.project(), &selection, test) {
            let step = "it runs all the same, as its runner cannot leave it out of this selection";
            test.chain.push(step.to_owned());
        }
    }
    tests.sort_by_key(|test| !test.selected);
    Ok(ExplainedTests { tests })
}

fn load(call: Call<'_>, input: &CheckInput) -> Result<LoadedChange> {
    let tree = WorkingTree::read(call, &input.paths, input.base.as_deref())?;
    let present = tree.snapshot.clone();
    let measured = Known::find(call, &input.coverage, &*present.files, &present.suites)?;
    let change = tree.with_history(call, measured.report_paths)?;
    call.progress.begin("Selecting tests", 0);
    Ok(change)
}

/// Those of `ids` that `name` stands for: a test, its file, class or group, or its bare name.
fn named<'a>(call: Call<'_>, name: &str, ids: Vec<&'a str>) -> Result<Vec<&'a str>> {
    let typed = TestId(name.to_owned());
    let from_here = call.path(typed.file()).ok();
    let from_here = from_here.map(|path| TestId(format!("{path}{}", &name[typed.file().len()..])));
    let tests: Vec<_> = ids.iter().map(|id| TestId((*id).to_owned())).collect();
    let rules: [&dyn Fn(&TestId) -> bool; 3] = [
        &|test| from_here.as_ref().is_some_and(|it| it.includes(test) || test.includes(it)),
        &|test| typed.includes(test) || test.includes(&typed),
        &|test| {
            let ends = |id: &str| {
                id.strip_suffix(name).is_some_and(|it| it.ends_with("::") || it.ends_with(" > "))
            };
            ends(test.as_str()) || ends(test.without_parameters())
        },
    ];
    for rule in rules {
        let found = ids.iter().zip(&tests).filter(|(_, test)| rule(test));
        let found: Vec<_> = found.map(|(id, _)| *id).collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let distance = |test: &&TestId| match typed.is_file() && !name.contains('/') {
        true => strsim::levenshtein(test.name(), name),
        false => strsim::levenshtein(test.as_str(), name),
    };
    let nearest = tests.iter().filter(|_| name.len() <= 300).min_by_key(distance);
    let help = match nearest.filter(|test| distance(test) <= name.len() / 5) {
        Some(test) => format!("did you mean {test}?"),
        None => "a test that has never run is known only by its file; \
                 for a source file, type `knockon check FILE --explain`"
            .to_owned(),
    };
    Err(Error::new("UNKNOWN_TEST", format!("no test is known as {name:.300}"), help))
}

/// Whether it is in a package or a suite that runs as one, with a test that is selected.
fn runs_with_others(project: Project<'_>, selection: &Selection, test: &ExplainedTest) -> bool {
    let (tree, id) = (project.tree(), TestId(test.id.clone()));
    let mut suites = project.suites.suites.iter().zip(&selection.suites);
    let Some(((suite, selected), file)) =
        suites.find(|(suite, _)| suite.name == test.suite).zip(tree.id(id.file()))
    else {
        return false;
    };
    let (runner, prunes_snapshots) = (runner_of(suite), knockon_runner::prunes_snapshots(suite));
    let mut running = selected
        .files
        .iter()
        .filter(|it| it.reason.is_some() || it.tests.iter().any(|test| test.reason.is_some()));
    suite.tests.contains(&file)
        && running.any(|other| {
            prunes_snapshots
                || (runner.narrowing() == Narrowing::NamesFiles
                    && !runner.runs_apart(&id)
                    && runner.unit(suite, tree, other.file) == runner.unit(suite, tree, file))
        })
}
