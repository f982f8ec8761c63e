//! Why a test is selected or not, and which edits select the most.

mod chain;
mod edits;
mod unselected;

use chain::Chains;
pub use edits::{SelectingEdit, SelectingEdits, selecting_edits};
use knockon_model::{FileId, Outcome, RecordedTrace};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::differences::ChangeContext;
use crate::reason::Reason;
use crate::selection::Selection;
use crate::states::{KnownTest, known_tests};
use crate::validity::TestState;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ExplainedTest {
    /// A test's id, or the path of a file whose tests are not known yet.
    pub id: String,
    pub suite: String,
    pub selected: bool,
    pub state: TestState,
    /// Sentences that lead from the edit to the test, or say why no edit does.
    pub chain: Vec<String>,
}

/// `choose` is given the ids of all tests, and gives those to explain.
pub fn explain_tests<E>(
    context: ChangeContext<'_>,
    selection: &Selection,
    choose: impl FnOnce(Vec<&str>) -> Result<Vec<&str>, E>,
) -> Result<Vec<ExplainedTest>, E> {
    let known = known_tests(context).into_iter().collect();
    let all = listed_tests(context, selection, &known);
    let mut chosen = choose(all.iter().map(|test| test.id).collect())?;
    chosen.sort_unstable();
    let chains = Chains::new(context);
    let explain = |test: &ListedTest<'_>| ExplainedTest {
        id: test.id.to_owned(),
        suite: context.project.suites.suites[test.suite].name.clone(),
        selected: test.reason.is_some(),
        state: test.state,
        chain: match test.reason {
            Some(reason) => chains.of(test, reason).steps,
            None => unselected::why(context, test),
        },
    };
    Ok(all.iter().filter(|test| chosen.binary_search(&test.id).is_ok()).map(explain).collect())
}

/// A test of a suite, selected or not. A file whose tests are not known stands for them.
#[derive(Clone, Copy)]
struct ListedTest<'a> {
    id: &'a str,
    suite: usize,
    file: FileId,
    state: TestState,
    reason: Option<&'a Reason>,
    /// Why its file is collected again, which runs no known test.
    collected: Option<&'a Reason>,
    /// One that shows all that the test uses.
    trace: Option<&'a RecordedTrace>,
    kind: ListedKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ListedKind {
    Test,
    File,
    Step,
}

type KnownTests<'a> = FxHashMap<FileId, Vec<KnownTest<'a>>>;

fn listed_tests<'a>(
    context: ChangeContext<'a>,
    selection: &'a Selection,
    known: &'a KnownTests<'a>,
) -> Vec<ListedTest<'a>> {
    let (project, mut all) = (context.project, Vec::new());
    for (index, (suite, selected)) in
        project.suites.suites.iter().zip(&selection.suites).enumerate()
    {
        let by_file: FxHashMap<_, _> = selected.files.iter().map(|it| (it.file, it)).collect();
        for &file in &suite.tests {
            let of_file = by_file.get(&file);
            let whole = ListedTest {
                id: project.tree().path(file).as_str(),
                suite: index,
                file,
                state: TestState::NotRun,
                reason: of_file.and_then(|it| it.reason.as_ref()),
                collected: of_file.and_then(|it| it.to_collect.as_ref()),
                trace: None,
                kind: ListedKind::File,
            };
            let own: FxHashMap<_, _> =
                of_file.iter().flat_map(|it| &it.tests).map(|it| (&it.id, it)).collect();
            let tests = known.get(&file).map_or(&[][..], Vec::as_slice);
            all.extend(tests.iter().map(|test| ListedTest {
                id: test.id.as_str(),
                state: own.get(test.id).map_or_else(|| state_of(test), |it| it.state),
                reason: own.get(test.id).and_then(|it| it.reason.as_ref()).or(whole.reason),
                trace: test.traced.and_then(|it| it.trace.as_ref()).filter(|it| it.trusted),
                kind: if test.id.is_file() { ListedKind::File } else { ListedKind::Test },
                ..whole
            }));
            all.extend(tests.is_empty().then_some(whole));
        }
        all.extend(suite.steps.iter().flat_map(|steps| {
            steps.all.iter().map(|step| {
                let own = selected.steps.iter().find(|it| it.id == step.id);
                let result = context.evidence.tests.get(&step.id).and_then(|it| it.results.first());
                let recorded = KnownTest { id: &step.id, result, holds: true, traced: None };
                ListedTest {
                    id: step.id.as_str(),
                    suite: index,
                    file: steps.file,
                    state: own.map_or_else(|| state_of(&recorded), |it| it.state),
                    reason: own.and_then(|it| it.reason.as_ref()),
                    collected: None,
                    trace: None,
                    kind: ListedKind::Step,
                }
            })
        }));
    }
    all
}

fn state_of(test: &KnownTest<'_>) -> TestState {
    match test.result.filter(|_| test.holds).map(|result| result.outcome) {
        Some(Outcome::Passed) => TestState::Passed,
        Some(Outcome::Failed) => TestState::Failed,
        Some(Outcome::Skipped) => TestState::Skipped,
        None => TestState::NotRun,
    }
}
