//! What became of a command: its results, and how much they prove.

mod audit;
mod reports;
mod scope;
mod status;
mod steps;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use knockon_model::{
    Audit, Counts, Ecosystem, Files, Outcome, RepoPath, Run, Suite, TestId, TestList, TestResult,
    Traces, Warning, text,
};
use knockon_repo::Checkout;
use knockon_runner::Narrowing;
use knockon_runner::pytest::SkippedBy;
use reports::Reported;

use super::answer::Ran;
use super::execute::exit::Exit;
use super::execute::process::Finished;
use super::execute::{Before, Command, Execution};
use super::job::{Subset, Task};
use super::{origin, unmeasured};
use crate::history::RunData;
use crate::{Call, Result};

#[derive(Default)]
pub struct RunOutcome {
    /// As it stands before anything is recorded.
    pub ran: Ran,
    /// `None` if there is nothing worth recording. The files are those that the tests found.
    pub(super) to_record: Option<(RunData, Checkout)>,
    /// In a partial run, the skips that were decided as their tests ran.
    pub(super) late_skips: Vec<(TestId, SkippedBy)>,
    /// In a selection, the tests whose failure held as it began.
    pub(super) still_failing: BTreeSet<TestId>,
    /// What to run in order to repeat its failures, if one of the next two may have caused them.
    pub(super) only_failures: Option<Subset>,
    /// knockon measured the tests in a way that they may notice.
    pub(super) may_be_measuring: bool,
    /// pytest imported only some of the test files, or a file with a failure ran only in part.
    pub(super) may_lack_imports: bool,
    /// A test has left something new for those of its file that were skipped.
    pub(super) has_new_state: bool,
}

/// `tree` is a call on the workspace that the command ran in.
pub fn outcome(tree: Call<'_>, execution: Execution, finished: &Finished) -> Result<RunOutcome> {
    let (job, command) = (&execution.job, &execution.command);
    let (steps, built, audit) = match &job.task {
        Task::Step(step) => {
            return steps::outcome(tree, (job, step), execution.before?, finished);
        }
        Task::Tests { steps, built, audit } => (steps, built, audit),
    };
    let before = execution.before.as_ref().map_err(Clone::clone)?;
    before.keep_analyses(tree);
    let mut found = reports::read(tree, &execution, before);
    status::stand_in(&execution, before, finished, &mut found);
    if finished.exit == Exit::Status(0) && found.has_report {
        scope::add_built_tests(command, &mut found.results);
    }
    if let Some(suite) = node_suite(before, command.suite, &found).filter(|_| found.gap.is_none()) {
        found.gap = origin::other_code(tree, &suite.name, built)?;
    }
    let mut steps = steps::passed(steps, finished, !found.results.is_empty());
    steps.retain(|_| execution.has_work());
    let is_run = |result: &&TestResult| !scope::is_left_out(command, result);
    let counts = Counts::of(found.results.iter().filter(is_run));
    let mut ran = Ran::of(job, Some(finished.exit));
    ran.output.clone_from(&finished.output);
    ran.passed_steps = steps.iter().map(|step| step.id.clone()).collect();
    ran.warnings.extend(command.launch.notes.iter().map(|note| Warning::new("runner", note)));
    ran.warnings.append(&mut found.warnings);
    ran.warnings.append(&mut found.coverage.warnings);
    ran.files = found.results.iter().filter_map(|result| result.file.clone()).collect();

    let is_measured = !found.coverage.sources.is_empty() || found.coverage.files().next().is_some();
    let (gap, has_pytest) = (gap(finished, &found, counts), found.pytest.is_some());
    let unheeded = job
        .subset
        .as_ref()
        .and_then(|it| command.narrowed.unheeded(it, &found.results, has_pytest));
    let subset = job.subset.as_ref().filter(|_| unheeded.is_none());
    let shard = job.subset.as_ref().and_then(|subset| subset.shard.clone());
    ran.warnings.extend(unheeded.filter(|_| finished.stop().is_none()));
    let (scope, lists) = scope::settle((command, before), subset, &mut found, gap.is_none());
    if counts == Counts::default() {
        // These start even if all is left out, and may then report nothing.
        let finds_files =
            command.runner.is_some_and(|it| it.narrowing() == Narrowing::LeavesOutFiles);
        let may_be_idle = has_pytest
            || !command.narrowed.skipped.is_empty()
            || (finds_files && command.launch.results.is_some());
        let is_empty = subset.is_some() && gap.is_none() && (may_be_idle || !execution.has_work());
        ran.warnings.push(match is_empty {
            true => Warning::new("empty_selection", "no selected test was left to run"),
            false => no_results(&execution, &found),
        });
        // That a selected file has no test to run must be kept, or it would stay selected.
        let mut selected = lists
            .iter()
            .filter(|list| subset.is_some_and(|it| !it.left_out.files.contains(&list.file)));
        let is_in_a_suite = |list: &TestList| {
            let file = before.files.tree().id(&list.file);
            file.is_some_and(|file| {
                before.suites.suites.iter().any(|it| it.tests.binary_search(&file).is_ok())
            })
        };
        let has_news = !steps.is_empty()
            || selected.any(|list| {
                list.tests.is_empty() || !list.deselected.is_empty() || is_in_a_suite(list)
            });
        // A crash puts earlier passes in doubt, and a split is whole only with its empty shards.
        if shard.is_none() && !has_news && (is_empty || !(is_measured || gap.is_some())) {
            return Ok(RunOutcome { ran, ..RunOutcome::default() });
        }
    }
    if let Some(gap) = &gap {
        let loss = if counts.passed > 0 { ", so `check` does not count its passes" } else { "" };
        let has_advice = gap.contains("; ");
        let advice = if has_advice { "" } else { "; fix that, and run the tests again" };
        let message = format!("the run is incomplete{loss}: {gap}{advice}");
        ran.warnings.push(Warning::new("incomplete", message));
    }

    let mut coverage =
        is_measured.then(|| found.coverage.for_history(&before.files, finished.time));
    // After the line hashes were taken, so that an edit made meanwhile is seen too.
    let (manifest, mut edited) = before.seen();
    if let Some(new) = &mut coverage {
        new.seen.contents.retain(|path, _| edited.binary_search(path).is_err());
        ran.measured_files = new.seen.coverage.files.len();
    }
    edited.retain(|path| !found.reports.contains(path));
    ran.warnings.extend(edited_meanwhile(&edited));

    let is_whole = scope::is_whole(&scope, &lists, before);
    // A run that failed for no known cause would count as one in which nothing was missed.
    let is_explained = counts.failed > 0 || (counts.passed > 0 && gap.is_none());
    found.late_skips.retain(|_| !is_whole);
    let selection = subset.filter(|it| !is_whole && it.selection.is_some() && it.shard.is_none());
    let still_failing = selection.map(|it| it.still_failing.clone()).unwrap_or_default();
    let audit = audit.as_ref().filter(|_| is_whole && edited.is_empty() && is_explained);
    let audit = audit.map(|left_out| audit::of(left_out, &found.results, &found.traces));
    ran.warnings.extend(audit.as_ref().and_then(missed));
    let launch = &command.launch;
    let is_unexplained = launch.coverage_may_fail && counts.passed > 0 && counts.failed == 0;
    let may_be_measuring = ((launch.rewrites_code || is_unexplained)
        && finished.exit != Exit::Status(0))
        || (found.is_tracer_visible && counts.failed > 0);
    let skipped = command.narrowed.skipped.iter().map(TestId::file);
    let in_part: BTreeSet<_> =
        skipped.filter(|_| command.runner.is_some_and(|it| it.reports_left_out_tests())).collect();
    let is_in_part = |file: &str| in_part.contains(file);
    let failed = found.results.iter().filter(|it| it.outcome == Outcome::Failed);
    let may_lack_imports = failed.map(|it| it.id.file()).any(is_in_part)
        || (has_pytest && !command.narrowed.files.is_empty() && counts.failed > 0);
    let has_new_state =
        finished.stop().is_none() && leaves_new_state(tree, &found.traces, is_in_part);
    let only_failures =
        ((may_be_measuring || may_lack_imports) && finished.stop().is_none() && edited.is_empty())
            .then(|| only_failures(command, before, &found.results))
            .flatten();
    let mut inputs =
        tree.inputs_after_run(before.inputs.clone(), before.run.content_time(), &tree.checkout()?);
    inputs.append(&mut found.inputs);
    let run = Run {
        audit,
        time: finished.time,
        label: job.label.clone(),
        scope,
        complete: gap.is_none(),
        shard,
        reports: found.reports.into_iter().collect(),
        counts,
        ..before.run.clone()
    };
    (ran.complete, ran.counts) = (run.complete, counts);
    let (results, traces, inputs) = ([found.results, steps].concat(), found.traces, Some(inputs));
    let data = RunData { run, manifest, results, lists, digest: None, coverage, traces, inputs };
    Ok(RunOutcome {
        ran,
        to_record: Some((data, execution.before?.files)),
        late_skips: found.late_skips,
        still_failing,
        only_failures,
        may_be_measuring,
        may_lack_imports,
        has_new_state,
    })
}

/// Whether a test has changed a variable that it left alone before, which a skipped one may use.
fn leaves_new_state(call: Call<'_>, all: &[Traces], is_in_part: impl Fn(&str) -> bool) -> bool {
    let evidence = LazyCell::new(|| call.workspace.evidence().unwrap_or_default());
    all.iter().any(|traces| {
        traces.tests.iter().filter(|test| is_in_part(&test.file)).any(|test| {
            let newest = evidence.tests.get(&test.id).and_then(|it| it.results[0].trace.as_ref());
            let before = || newest.into_iter().flat_map(|it| evidence.contexts_of(it));
            let now =
                test.contexts.iter().flat_map(|at| &traces.contexts[*at as usize].changed_state);
            now.into_iter().any(|state| before().all(|it| !it.changed_state.contains(state)))
        })
    })
}

/// `None` for a command that starts no known runner, since it may do anything else besides.
fn only_failures(command: &Command, before: &Before, results: &[TestResult]) -> Option<Subset> {
    let (runner, own) = command.started.as_ref()?;
    let suites = own.iter().map(|&at| &before.suites.suites[at]);
    suites.clone().all(|suite| !suite.is_declared).then_some(())?;
    let failed = results.iter().filter(|result| result.outcome == Outcome::Failed);
    let (tests, files): (BTreeSet<_>, BTreeSet<_>) =
        failed.map(|it| (&it.id, it.id.file())).unzip();
    let mut subset = unmeasured::everything(*runner, suites.clone());
    let paths = suites.flat_map(|suite| &suite.tests).map(|&file| before.files.tree().path(file));
    subset.left_out.files.extend(paths.filter(|path| !files.contains(path.as_str())).cloned());
    let others = results.iter().map(|result| &result.id).filter(|id| files.contains(id.file()));
    subset
        .left_out
        .tests
        .extend(others.filter(|id| !runner.skips_tests() && !tests.contains(id)).cloned());
    Some(subset)
}

/// The JavaScript suite that the results are of, if they are of one. `own` is the command's.
fn node_suite<'a>(before: &'a Before, own: Option<usize>, found: &Reported) -> Option<&'a Suite> {
    let tree = before.files.tree();
    let suites = || before.suites.suites.iter().filter(|it| it.runner.ecosystem == Ecosystem::Node);
    let mut files = found.results.iter().filter_map(|result| tree.id(result.file.as_ref()?));
    files.find_map(|file| suites().find(|suite| suite.tests.binary_search(&file).is_ok())).or_else(
        || {
            own.map(|at| &before.suites.suites[at])
                .filter(|it| it.runner.ecosystem == Ecosystem::Node && !found.results.is_empty())
        },
    )
}

fn missed(audit: &Audit) -> Option<Warning> {
    let (first, tests) =
        (audit.missed_tests.first()?, text::count(audit.missed as usize, "failing test"));
    let message = format!(
        "`--affected` would have left out {tests}, such as {first}; unless it fails by chance, add its file to `tests.always` in knockon.toml"
    );
    Some(Warning::new("selection_missed", message))
}

/// Why the results cannot be taken for all that the command set out to test.
fn gap(finished: &Finished, found: &Reported, counts: Counts) -> Option<String> {
    let unexplained = match finished.exit {
        Exit::Status(status) if status != 0 && counts.failed == 0 => {
            Some(format!("the command exited with status {status}, though no test failed"))
        }
        _ => None,
    };
    let stopped = finished.stop().map(|signal| {
        let name = signal_hook::low_level::signal_name(signal);
        format!("it was stopped by {}", name.map_or(format!("signal {signal}"), str::to_owned))
    });
    stopped.or_else(|| finished.lost_output.clone()).or_else(|| found.gap.clone()).or(unexplained)
}

fn no_results(Execution { job, command, .. }: &Execution, found: &Reported) -> Warning {
    let names_pytest = job.command.iter().any(|word| Path::new(word).ends_with("pytest"));
    let message = if found.has_report || command.runner.is_some() {
        "the runner reported no test; see its output above"
    } else if job.command.iter().any(|word| word.to_string_lossy().starts_with("--ds=")) {
        "pytest ran no test; `--ds` needs `pip install pytest-django`, or record with \
         `knockon run -- python manage.py test`"
    } else if names_pytest {
        "pytest ran no test, or ran without knockon's plugin, as it does in a container; `knockon plugin --help` shows how to load it there"
    } else {
        "the command wrote no test report, so knockon does not know which tests ran; have it write JUnit XML inside the project"
    };
    Warning::new("no_results", message)
}

fn edited_meanwhile(edited: &[RepoPath]) -> Option<Warning> {
    let first = edited.first()?;
    let files = match edited.len() - 1 {
        0 => first.to_string(),
        more => format!("{first} and {}", text::count(more, "other file")),
    };
    let message = format!(
        "{files} changed during the run, so tests that depend on it must run again; \
         if the tests write it, add it to .gitignore"
    );
    Some(Warning::new("edited_during_run", message).at(first))
}
