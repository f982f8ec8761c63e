//! The steps and builds around a command that runs tests.

use std::ffi::OsString;
use std::path::PathBuf;

use knockon_model::{Ecosystem, Files, Outcome, RepoPath, Step, StepTime, Suite};

use super::queue::Chain;
use super::subset::SuitePlan;
use crate::ops::run::job::{Job, Task};
use crate::ops::run::origin::old_builds;
use crate::{Call, Result};

/// For a suite's usual command, which starts its runner and does nothing else.
pub(super) fn around_usual(
    call: Call<'_>,
    files: &dyn Files,
    mut job: Job,
    (suite, plan): (&Suite, &SuitePlan),
) -> Result<Chain> {
    let mut chain = Chain::default();
    let (before, after): (Vec<_>, Vec<_>) = jobs(&mut job, (suite, plan), false)
        .into_iter()
        .partition(|it| it.step().is_some_and(|it| it.time == StepTime::Before));
    let failed = failed_builds(call, &job.label);
    if suite.runner.ecosystem == Ecosystem::Node && (plan.has_tests_due || !failed.is_empty()) {
        let snapshot = call.whole_snapshot()?;
        let old = old_builds(snapshot.project(), &call.workspace.root, suite, &failed).into_iter();
        let builds = old.filter_map(|it| knockon_runner::build_step(files, &it.output));
        // A package's own script knows best how to prepare it.
        for (package, step) in
            builds.filter(|(package, _)| before.is_empty() || *package != suite.cwd)
        {
            chain.jobs.push_back(step_job(&job, &package, step));
            if let Task::Tests { built, .. } = &mut job.task {
                built.push(package);
            }
        }
    }
    chain
        .jobs
        .extend(before.into_iter().chain((!suite.tests.is_empty()).then_some(job)).chain(after));
    Ok(chain)
}

/// The packages whose last build failed. Such a build may have written its output all the same.
fn failed_builds(call: Call<'_>, label: &str) -> Vec<RepoPath> {
    let evidence = call.workspace.evidence().unwrap_or_default();
    let builds =
        evidence.tests.iter().filter(|(id, _)| id.as_str().ends_with("package.json::build"));
    let failed = builds.filter_map(|(_, test)| {
        let newest = test.results.iter().find(|it| evidence.run(it.run).label == label)?;
        test.file.as_ref().filter(|_| newest.outcome == Outcome::Failed)
    });
    failed.map(|manifest| RepoPath::from_normal(manifest.folder())).collect()
}

/// For a command of the user's, which itself does the steps of `suites`.
pub(super) fn around_typed<'a>(
    mut job: Job,
    suites: impl Iterator<Item = (&'a Suite, &'a SuitePlan)>,
) -> Chain {
    let mut chain = Chain::default();
    suites.for_each(|suite| chain.jobs.extend(jobs(&mut job, suite, true)));
    chain.jobs.push_front(job);
    chain.is_typed = true;
    chain
}

/// The suite's steps that may have to run. Those that `job` does by itself are noted in it.
fn jobs(job: &mut Job, (suite, plan): (&Suite, &SuitePlan), is_typed: bool) -> Vec<Job> {
    let all = || suite.steps.iter().flat_map(|steps| &steps.all);
    let is_done = |step: &&Step| match step.time {
        StepTime::Alongside => job.subset.is_none(),
        StepTime::Before | StepTime::After => is_typed,
    };
    let done: Vec<_> = all().filter(is_done).cloned().collect();
    if let Task::Tests { steps, .. } = &mut job.task {
        steps.extend(done);
    }
    // A script's step may also prepare something for the tests, or clear it away.
    let is_due = |step: &&Step| {
        plan.has_steps_due || (plan.has_tests_due && step.time != StepTime::Alongside)
    };
    all().filter(is_due).map(|step| step_job(job, &suite.cwd, step.clone())).collect()
}

fn step_job(tests: &Job, folder: &RepoPath, step: Step) -> Job {
    Job {
        suite: tests.suite.clone(),
        command: step.command.iter().map(OsString::from).collect(),
        folder: PathBuf::from_iter(folder.split('/')),
        label: tests.label.clone(),
        task: Task::Step(step),
        ..Job::default()
    }
}
