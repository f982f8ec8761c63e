//! The results of a suite's steps.

use knockon_failures::{Project, read_diagnostic};
use knockon_model::{
    Counts, Failure, Files, Filter, Outcome, RepoPath, Run, Scope, Step, StepTime, TestId,
    TestList, TestResult,
};

use super::RunOutcome;
use crate::history::RunData;
use crate::ops::run::answer::Ran;
use crate::ops::run::execute::Before;
use crate::ops::run::execute::exit::Exit;
use crate::ops::run::execute::process::Finished;
use crate::ops::run::job::Job;
use crate::{Call, Result};

/// Of a job that is one step.
pub(super) fn outcome(
    tree: Call<'_>,
    (job, step): (&Job, &Step),
    before: Before,
    finished: &Finished,
) -> Result<RunOutcome> {
    let mut ran = Ran::of(job, Some(finished.exit));
    if finished.stop().is_some() {
        return Ok(RunOutcome { ran, ..RunOutcome::default() });
    }
    let (files, file) = (&before.files, file_of(step));
    let project =
        Project { files, matcher: &tree.matcher(files.tree()), hints: &[file.folder(), ""] };
    let failure =
        (finished.exit != Exit::Status(0)).then(|| read_diagnostic(&finished.output, &project));
    let results = vec![result(step, failure)];
    (ran.complete, ran.counts) = (true, Counts::of(&results));

    // A generator or a formatter may write a file again as it was.
    let (after, (mut manifest, _)) = (tree.checkout()?, before.seen());
    let now = tree.manifest(&after, None);
    for ((path, content), (_, was)) in manifest.0.iter_mut().zip(&before.manifest.0) {
        if now.get(path) == Some(*was) {
            *content = *was;
        }
    }
    // With the list, the failure of a step that the script no longer has is closed.
    let all = before.suites.suites.iter().flat_map(|suite| &suite.steps).flat_map(|it| &it.all);
    let mut tests: Vec<_> =
        all.chain([step]).map(|it| it.id.clone()).filter(|id| file == id.file()).collect();
    tests.push(TestId(format!("{file}::build")));
    tests.sort();
    tests.dedup();
    let inputs = tree.inputs_after_run(before.inputs, before.run.content_time(), &after);
    let (time, label, scope) = (finished.time, job.label.clone(), Scope::of(vec![Filter::Step]));
    let data = RunData {
        run: Run { time, label, scope, counts: ran.counts, ..before.run },
        manifest,
        results,
        lists: vec![TestList { file, tests, deselected: Vec::new() }],
        inputs: Some(inputs),
        ..RunData::default()
    };
    Ok(RunOutcome { ran, to_record: Some((data, before.files)), ..RunOutcome::default() })
}

/// Those of a command's own steps that are sure to have passed.
pub(super) fn passed(steps: &[Step], finished: &Finished, has_results: bool) -> Vec<TestResult> {
    let has_passed = finished.exit == Exit::Status(0) && finished.stop().is_none();
    let passed =
        steps.iter().filter(|step| has_passed || (has_results && step.time == StepTime::Before));
    let mut results: Vec<_> = passed.map(|step| result(step, None)).collect();
    results.sort_by(|a, b| a.id.cmp(&b.id));
    results.dedup_by(|a, b| a.id == b.id);
    results
}

fn result(step: &Step, failure: Option<Failure>) -> TestResult {
    TestResult {
        id: step.id.clone(),
        file: Some(file_of(step)),
        outcome: if failure.is_some() { Outcome::Failed } else { Outcome::Passed },
        flaky: false,
        seconds: None,
        failure: failure.map(Box::new),
    }
}

fn file_of(step: &Step) -> RepoPath {
    RepoPath::from_normal(step.id.file())
}
