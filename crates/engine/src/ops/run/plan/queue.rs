//! The planned jobs in their order. What follows a job depends on how it went.

use std::collections::{BTreeMap, VecDeque};

use knockon_model::{Filter, RepoPath, StepTime, TestId, Warning};
use knockon_runner::LeftOut;

use crate::ops::run::advice::how_to_run_affected;
use crate::ops::run::answer::Ran;
use crate::ops::run::job::{Job, Subset, Task};

#[derive(Default)]
pub struct Jobs {
    /// Those of one suite stand together, as the commands of a script do.
    pub(in crate::ops::run) chains: VecDeque<Chain>,
    /// The affected suites that no job is sure to run.
    pub(super) others: Vec<(String, Vec<RepoPath>)>,
    pub(super) base: Option<String>,
    running: Option<Job>,
    /// Whether each step that has run has passed. Suites may share one.
    steps: BTreeMap<TestId, bool>,
}

#[derive(Default)]
pub(in crate::ops::run) struct Chain {
    pub jobs: VecDeque<Job>,
    /// The command is the user's own, and has done its steps unless it failed or did not start.
    pub is_typed: bool,
    /// How often the tests were run again, with fewer left out.
    repeats: u8,
}

impl Jobs {
    /// `last` is what became of the job that this gave last.
    pub fn next(&mut self, last: Option<&Ran>) -> Option<Job> {
        if let Some((job, ran)) = self.running.take().zip(last) {
            self.take_in(job, ran);
        }
        loop {
            let chain = self.chains.front_mut()?;
            let Some(job) = chain.jobs.pop_front() else {
                self.chains.pop_front();
                continue;
            };
            match job.step().and_then(|step| self.steps.get(&step.id)) {
                Some(true) => {}
                Some(false) => chain.jobs.clear(),
                None => return Some(self.running.insert(job).clone()),
            }
        }
    }

    /// Puts other jobs in the place of the one that this gave last.
    pub fn replace(&mut self, jobs: Vec<Job>) {
        self.running = None;
        if let Some(chain) = self.chains.front_mut() {
            jobs.into_iter().rev().for_each(|job| chain.jobs.push_front(job));
        }
    }

    fn take_in(&mut self, job: Job, ran: &Ran) {
        let Some(chain) = self.chains.front_mut() else { return };
        let has_passed = ran.status == Some(0);
        self.steps.extend(ran.passed_steps.iter().map(|id| (id.clone(), true)));
        if let Some(step) = job.step() {
            self.steps.insert(step.id.clone(), has_passed);
            chain.jobs.retain(|_| has_passed);
            return;
        }
        if !has_passed {
            // A failure that no test explains may be that of a step.
            let may_explain = chain.is_typed && ran.counts.failed == 0;
            chain.jobs.retain(|it| {
                it.step().is_none_or(|it| may_explain || it.time == StepTime::Alongside)
            });
            for later in &mut chain.jobs {
                if let Task::Step(step) = &later.task {
                    later.is_quiet = step.time != StepTime::Alongside || job.subset.is_none();
                }
            }
        }
        if let Some(subset) =
            job.subset.clone().filter(|_| !ran.doubtful_files.is_empty() && chain.repeats < 2)
        {
            chain.repeats += 1;
            let (subset, note) = wider(subset, ran, chain.repeats);
            chain.jobs.push_front(Job { subset: Some(subset), notes: vec![note], ..job });
        }
    }

    /// A warning for each affected suite of which these runs had no test.
    pub fn not_run(&self, runs: &[Ran]) -> Vec<Warning> {
        let has_run = |file| runs.iter().any(|ran| ran.files.contains(file));
        let missed = self.others.iter().filter(|(_, tests)| !tests.iter().any(has_run));
        let warn = |name: &str| {
            let command = how_to_run_affected(name, self.base.as_deref());
            let message = format!(
                "the change also affects the suite {name}, which did not run; run it with `{command}`"
            );
            Warning::new("suite_not_run", message)
        };
        missed.map(|(name, _)| warn(name)).collect()
    }
}

/// First the files of the doubtful tests run whole, and if that does not settle it, all tests.
fn wider(subset: Subset, ran: &Ran, repeats: u8) -> (Subset, String) {
    let LeftOut { mut files, tests, .. } = subset.left_out;
    files.extend(
        tests
            .iter()
            .map(|test| RepoPath::from_normal(test.file()))
            .chain(ran.files.iter().cloned()),
    );
    files.retain(|file| repeats == 1 && !ran.doubtful_files.contains(file));
    let what = if files.is_empty() { "all tests run" } else { "all tests of its file run" };
    let subset = Subset {
        selection: (!files.is_empty()).then(|| subset.selection.unwrap_or(Filter::Selection)),
        left_out: LeftOut { files, ..LeftOut::default() },
        shard: None,
        ..subset
    };
    (subset, format!("a test's outcome may depend on one that was left out, so {what}"))
}
