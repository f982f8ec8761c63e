//! Runs some tests in a copy of the project, unmeasured and unseen, and records nothing.

mod environment;
mod process;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

pub(crate) use environment::Environment;
use knockon_model::{Evidence, Files, Filter, RepoPath, StepTime, Suites, TestId, TestResult};
use knockon_runner::{LeftOut, Narrowing, Request};

use super::execute::Execution;
use super::execute::exit::Exit;
use super::job::{Job, RunInput, Subset, Task};
use super::{Signals, outcome, plan};
use crate::{Call, Result};

/// How much runs along with the tests in question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Tests,
    Files,
    Suite,
}

/// What is run in each variant of a copy.
pub(crate) struct Experiment<'a> {
    pub tests: Vec<TestId>,
    pub extent: Extent,
    /// The name of the suite whose usual command runs, unless there is a `command`.
    pub suite: Option<&'a str>,
    pub command: &'a [OsString],
    /// Of the project itself. It tells which other tests there are.
    pub evidence: &'a Evidence,
    pub environment: &'a Environment,
}

#[derive(Debug, Default)]
pub(crate) struct Trial {
    pub results: Vec<TestResult>,
    /// Why results may be missing, or may be of other code.
    pub gap: Option<String>,
    /// The end of what the last command printed.
    pub output: String,
    /// It was ended at its deadline, or by a signal to knockon.
    pub is_cut_short: bool,
}

impl Experiment<'_> {
    /// `copy` is a call on the workspace of the copy.
    pub fn run(
        &self,
        copy: Call<'_>,
        deadline: Option<Instant>,
        signals: &mut Signals,
    ) -> Result<Trial> {
        let mut trial = Trial::default();
        for job in self.jobs(copy)? {
            let mut execution = Execution::prepare(copy, job);
            let scratch = execution.before.as_ref().map_err(Clone::clone)?.scratch();
            let scratch = scratch.map_err(|error| super::execute::no_scratch(&error))?;
            self.environment.apply(&mut execution.command.launch);
            let launch = &execution.command.launch;
            let Some(finished) =
                process::run(launch, (&execution.cwd, &scratch), deadline, signals)?
            else {
                return Ok(Trial { is_cut_short: true, ..trial });
            };
            let outcome = outcome(copy, execution, &finished)?;
            let mut warnings = outcome.ran.warnings.into_iter();
            trial.gap = warnings.find(|it| it.code == "incomplete").map(|it| it.message);
            trial.results.extend(outcome.to_record.into_iter().flat_map(|(data, _)| data.results));
            trial.output = finished.output;
            if finished.exit != Exit::Status(0) {
                break;
            }
        }
        Ok(trial)
    }

    /// What prepares the tests, such as a build, and then the tests or the step in question.
    fn jobs(&self, copy: Call<'_>) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        if self.command.is_empty() {
            let input = RunInput { suite: self.suite.map(str::to_owned), ..RunInput::default() };
            jobs.extend(plan(copy, input)?.chains.into_iter().flat_map(|chain| chain.jobs));
        } else {
            let folder = self.environment.folder.clone();
            jobs.push(Job { command: self.command.to_vec(), folder, ..Job::default() });
        }
        let is_asked = |job: &Job| job.step().is_some_and(|step| self.tests.contains(&step.id));
        let asked_step = jobs.iter().position(is_asked);
        jobs.truncate(asked_step.map_or(jobs.len(), |at| at + 1));
        jobs.retain(|job| match job.step() {
            Some(step) => step.time == StepTime::Before || is_asked(job),
            None => asked_step.is_none(),
        });
        for job in &mut jobs {
            job.is_quiet = true;
            job.command = self.environment.command(&job.command, &job.folder);
            if job.step().is_none() {
                self.narrow(copy, job)?;
            }
        }
        Ok(jobs)
    }

    fn narrow(&self, copy: Call<'_>, job: &mut Job) -> Result<()> {
        let (files, root) = (copy.checkout()?, copy.workspace.root());
        let (suites, cwd) = (&knockon_runner::find_suites(&files), &job.cwd(root));
        let (command, scratch) = (&job.command.clone(), Path::new(""));
        let request =
            Request { command, cwd, root, files: &files, suites, scratch, coverage: false };
        let (runner, own) = plan::suites_of(&request, job);
        let only = if self.extent == Extent::Tests { &self.tests[..] } else { &[] };
        job.command = knockon_runner::for_experiment(&request, only);
        let own = Suites {
            suites: own.iter().map(|&at| suites.suites[at].clone()).collect(),
            ..Suites::default()
        };
        let all = own.suites.iter().flat_map(|suite| &suite.tests).map(|&it| files.tree().path(it));
        let is_asked =
            |path: &&RepoPath| self.tests.iter().any(|test| test.file() == path.as_str());
        let (kept, others): (BTreeSet<_>, BTreeSet<_>) = all.partition(is_asked);
        if self.extent == Extent::Suite || kept.is_empty() {
            return Ok(());
        }
        let mut left_out =
            LeftOut { files: others.into_iter().cloned().collect(), ..LeftOut::default() };
        if self.extent == Extent::Tests
            && runner.is_none_or(|it| it.narrowing() != Narrowing::NamesFiles)
        {
            left_out.not_imported = left_out.files.clone();
            left_out.tests.extend(self.neighbours().cloned());
        }
        if let Task::Tests { steps, .. } = &mut job.task {
            steps.retain(|step| step.time != StepTime::Alongside);
        }
        let suites = own.suites.into_iter().map(|suite| suite.name).collect();
        let selection = Some(Filter::Selection);
        job.subset = Some(Subset { runner, suites, left_out, selection, ..Subset::default() });
        Ok(())
    }

    /// The other tests of the files, apart from those that the tests in question are within.
    fn neighbours(&self) -> impl Iterator<Item = &TestId> {
        let asked: BTreeSet<_> = self.tests.iter().map(TestId::as_str).collect();
        let files: BTreeSet<_> = self.tests.iter().map(TestId::file).collect();
        self.evidence.tests.keys().filter(move |test| {
            let is_around =
                || self.tests.iter().any(|it| it.as_str().starts_with(test.without_repeat()));
            files.contains(test.file())
                && !asked.contains(test.file())
                && !test.is_file()
                && !is_around()
        })
    }
}
