//! A job runs in any tree, and only recording writes to a history.

#![cfg(unix)]

use std::fs;

use knockon_engine::ops::run::{Execution, RunInput, Signals, outcome, plan};
use knockon_engine::{Call, Door, Workspace};
use knockon_model::Progress;

#[test]
fn a_job_runs_in_a_copy_and_records_nothing() {
    let folders = ["", "<failure/>"].map(|verdict| {
        let folder = tempfile::tempdir().unwrap();
        let report = format!("<testsuite><testcase name='a'>{verdict}</testcase></testsuite>");
        for (name, text) in [
            ("package.json", r#"{"scripts": {"test": "ava"}}"#),
            ("a.test.js", ""),
            ("report.txt", &report),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    });
    let [project, copy] =
        folders.each_ref().map(|it| Workspace::discover(Some(it.path())).unwrap());
    let progress = &Progress::default();
    let call = |workspace| Call { workspace, door: Door::CommandLine, progress };

    let command = ["cp", "report.txt", "junit.xml"].map(Into::into).to_vec();
    let input = RunInput { command, suite: Some("script".to_owned()), ..RunInput::default() };
    let job = plan(call(&project), input).unwrap().next(None).unwrap();
    let execution = Execution::prepare(call(&copy), job);
    let finished = execution.execute(&mut Signals::listen().unwrap(), false).unwrap();
    let counts = outcome(call(&copy), execution, &finished).unwrap().ran.counts;

    assert_eq!((counts.passed, counts.failed), (0, 1));
    assert!(!project.root().join("junit.xml").exists());
    assert!(folders.iter().all(|it| !it.path().join(".knockon/history.db").exists()));
}
