//! The results of a suite whose command writes no report, from its exit status.

use knockon_model::{Failure, Files, Outcome, TestId, TestResult};
use knockon_runner::runner_of;

use super::reports::Reported;
use crate::ops::run::execute::exit::Exit;
use crate::ops::run::execute::process::Finished;
use crate::ops::run::execute::{Before, Execution};

/// Success passes each test file. A failure is recorded once, for the first, since nothing tells
/// which has failed.
pub(super) fn stand_in(
    execution: &Execution,
    before: &Before,
    finished: &Finished,
    found: &mut Reported,
) {
    let Execution { job, command, .. } = execution;
    let suite = command.suite.filter(|_| command.is_usual).map(|at| &before.suites.suites[at]);
    let Some(suite) = suite.filter(|it| it.is_declared || runner_of(it).goes_by_status()) else {
        return;
    };
    let has_spoken = found.has_report || found.gap.is_some() || command.launch.results.is_some();
    if has_spoken || !execution.has_work() || finished.stop().is_some() {
        return;
    }
    let failure = (finished.exit != Exit::Status(0)).then(|| {
        let message = format!("`{}` exited with status {}", job.line(), finished.exit.status());
        Box::new(Failure { message, ..Failure::default() })
    });
    let result = |&file| {
        let path = before.files.tree().path(file);
        TestResult {
            id: TestId(format!("{path}::{}", suite.name)),
            file: Some(path.clone()),
            outcome: if failure.is_some() { Outcome::Failed } else { Outcome::Passed },
            flaky: false,
            seconds: None,
            failure: failure.clone(),
        }
    };
    let count = if failure.is_some() { 1 } else { suite.tests.len() };
    found.results.extend(suite.tests.iter().take(count).map(result));
}
