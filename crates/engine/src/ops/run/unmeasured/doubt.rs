//! Whether a run failed only because knockon measured it, or left out what its tests rely on.

use std::collections::BTreeSet;
use std::fs;

use knockon_model::{Outcome, TestId, TestResult};

use super::memory;
use crate::Call;
use crate::ops::run::job::{Job, Task};
use crate::ops::run::outcome::RunOutcome;

/// A run that has failed in a way that is new.
pub struct Doubt<'a> {
    job: &'a Job,
    outcome: &'a RunOutcome,
    /// The tests that failed. Empty if none explains the command's status.
    failed: Vec<&'a TestResult>,
}

impl<'a> Doubt<'a> {
    pub fn of(call: Call<'_>, job: &'a Job, outcome: &'a RunOutcome) -> Option<Self> {
        if outcome.has_new_state {
            return Some(Self { job, outcome, failed: Vec::new() });
        }
        outcome.only_failures.as_ref()?;
        let (data, _) = outcome.to_record.as_ref()?;
        let failed: Vec<_> =
            data.results.iter().filter(|it| it.outcome == Outcome::Failed).collect();
        let open = call.workspace.failures(false).unwrap_or_default();
        let known: BTreeSet<_> =
            open.iter().map(|it| (&it.test, &it.label, &it.failure.message)).collect();
        let is_new = |result: &&TestResult| {
            result
                .failure
                .as_ref()
                .is_none_or(|it| !known.contains(&(&result.id, &job.label, &it.message)))
        };
        (failed.is_empty() || failed.iter().any(is_new)).then_some(Self { job, outcome, failed })
    }

    /// The job to run in place of the doubted one, unless its outcome stands. `attempt` runs a job
    /// and records nothing.
    ///
    /// A test may also pass the second time by chance, or for running alone. So measuring is the
    /// cause only if the test then fails again under it.
    pub fn settle(
        &self,
        call: Call<'_>,
        mut attempt: impl FnMut(Job) -> Option<RunOutcome>,
    ) -> Option<Job> {
        let (data, _) = self.outcome.to_record.as_ref()?;
        let again = |note: String| Job { notes: vec![note], is_adapted: false, ..self.job.clone() };
        let with_whole_files = |why: &str| {
            let mut job = again(format!("{why}, so the tests run again"));
            for subset in job.subset.iter_mut() {
                subset.left_out.not_imported.clear();
                subset.left_out.tests.retain(|_| !subset.runner.is_some_and(|it| it.skips_tests()));
            }
            Some(job)
        };
        if self.outcome.has_new_state {
            return with_whole_files(
                "a test now changes a variable that others of its file may use",
            );
        }
        if self.failed.is_empty() {
            let note = "the command failed though no test did, so it runs again without coverage";
            return Some(Job { coverage: false, ..again(note.to_owned()) });
        }
        // The user's own reports must tell of the whole run.
        let paths = data.run.reports.iter().map(|path| call.workspace.root.absolute(path));
        let reports: Vec<_> = paths.filter_map(|it| Some((fs::read(&it).ok()?, it))).collect();
        let mut results = |coverage| {
            let subset = self.outcome.only_failures.clone();
            let job =
                Job { coverage, subset, is_quiet: true, task: Task::default(), ..self.job.clone() };
            let outcome = attempt(job).and_then(|outcome| outcome.to_record);
            outcome.map(|(data, _)| data.results).unwrap_or_default()
        };
        let mut tests: Vec<_> = self.failed.iter().map(|result| result.id.clone()).collect();
        let lacks_imports = self.outcome.may_lack_imports && {
            let results = results(self.job.coverage);
            let failed = results.iter().filter(|it| it.outcome == Outcome::Failed).map(|it| &it.id);
            !results.is_empty() && failed.collect::<BTreeSet<_>>() != tests.iter().collect()
        };
        if lacks_imports || !self.outcome.may_be_measuring {
            tests.clear();
        } else {
            let unmeasured = results(false);
            tests.retain(|test| has_passed(test, &unmeasured));
        }
        if !tests.is_empty() {
            let measured = results(true);
            tests.retain(|test| {
                measured.iter().any(|it| it.id == *test && it.outcome == Outcome::Failed)
            });
        }
        for (bytes, path) in
            reports.iter().filter(|(bytes, path)| fs::read(path).ok().as_ref() != Some(bytes))
        {
            _ = fs::write(path, bytes);
        }
        if lacks_imports {
            return with_whole_files("the outcome depends on tests that were left out");
        }
        let first = tests.first()?;
        let is_remembered = memory::add(call, &tests, &data.manifest).is_some();
        let job =
            again(format!("{first} fails only when knockon measures it, so the tests run again"));
        // Where leaving some tests unmeasured has not helped, or cannot be remembered, all are.
        Some(Job { coverage: is_remembered && !self.job.is_adapted, ..job })
    }
}

fn has_passed(test: &TestId, results: &[TestResult]) -> bool {
    // A file that failed as a whole has no result of its own once it loads.
    let mut own = results.iter().filter(|it| it.id == *test || it.id.file() == test.as_str());
    own.clone().all(|it| it.outcome != Outcome::Failed)
        && own.any(|it| it.outcome == Outcome::Passed)
}
