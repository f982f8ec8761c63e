//! JUnit XML, as runners really write it, to the results of tests.

mod attributes;
pub mod document;
mod error;
mod text;
mod xml;

use std::io::Read;

use knockon_model::{Failure, Outcome, TestId, TestResult};
use knockon_secrets::IdMasker;
use rustc_hash::FxHashMap;

use crate::failure::{self, MAX_TRACEBACK};
use crate::naming::{self, Name};
use crate::{Project, clean};
use document::{Case, Class, Fault};
pub use error::{ReportError, ReportFault};

const MAX_LATER_FAILURES: usize = 4_000;

#[derive(Clone, Debug, PartialEq)]
pub struct TestReport {
    /// In the report's order. Never empty, and no two have one id.
    pub results: Vec<TestResult>,
    /// When its first suite began, if it says so with a time zone.
    pub started: Option<jiff::Timestamp>,
}

/// Reads a JUnit XML report. `name` is what an error calls it.
pub fn read_junit(
    name: &str,
    reader: impl Read,
    project: &Project,
) -> Result<TestReport, ReportError> {
    let error = |fault| ReportError { name: name.to_owned(), fault };
    let mut document = xml::parse(reader).map_err(error)?;
    // An interrupted pytest leaves the test that was running without a name or an outcome.
    document.cases.retain(|case| !case.name.is_empty() || case.outcome == Outcome::Failed);
    if document.cases.is_empty() {
        return Err(error(ReportFault::NoTests));
    }
    Ok(TestReport { started: document.started, results: named_results(document, project) })
}

pub fn named_results(document: document::Document, project: &Project) -> Vec<TestResult> {
    let names = naming::name_all(&document, project);
    let is_pytest = naming::is_pytest(&document);
    let mut results = results(document.cases, &document.classes, &names, is_pytest, project);
    IdMasker::from_environment().mask_results(&mut results);
    results
}

fn results(
    cases: Vec<Case>,
    classes: &[Class],
    names: &[Name],
    is_pytest: bool,
    project: &Project,
) -> Vec<TestResult> {
    let mut results: Vec<TestResult> = Vec::with_capacity(cases.len());
    let mut suites = Vec::with_capacity(cases.len());
    // For each id, its first result and the last number that a repeat of it was given.
    let mut seen: FxHashMap<&str, (Option<usize>, usize)> =
        names.iter().map(|name| (name.id.as_str(), (None, 1))).collect();
    for (case, name) in cases.into_iter().zip(names) {
        let is_teardown = |fault: &Fault| fault.message.starts_with("failed on teardown");
        // jest-junit writes a file that did not load twice.
        let is_whole_file = name.file.is_some_and(|file| file.as_str() == name.id);
        let is_one_test =
            is_pytest || is_whole_file || case.fault.as_deref().is_some_and(is_teardown);
        let failure = match (case.fault, case.outcome) {
            (Some(fault), _) => Some(failure(&fault, name, project)),
            (None, Outcome::Failed) => Some(Box::default()),
            (None, _) => None,
        };
        let mut result = TestResult {
            id: TestId(name.id.clone()),
            file: name.file.cloned(),
            outcome: case.outcome,
            flaky: case.outcome == Outcome::Passed && failure.is_some(),
            seconds: case.seconds,
            failure,
        };
        let (first, mut number) = seen[name.id.as_str()];
        match first {
            Some(first) if is_one_test => {
                merge(&mut results[first], result, suites[first] == classes[case.class].suite);
                continue;
            }
            Some(_) => {
                while seen.contains_key(result.id.as_str()) {
                    number += 1;
                    result.id = TestId(format!("{}#{number}", name.id));
                }
            }
            None => {}
        }
        seen.insert(&name.id, (first.or(Some(results.len())), number));
        results.push(result);
        suites.push(classes[case.class].suite);
    }
    results
}

/// pytest's ids are unique, so a repeat is the same test: its teardown, or another attempt.
fn merge(first: &mut TestResult, repeat: TestResult, in_one_run: bool) {
    first.seconds = first.seconds.into_iter().chain(repeat.seconds).reduce(|a, b| a + b);
    match (&mut first.failure, repeat.failure) {
        (Some(failure), Some(later)) if first.outcome == Outcome::Failed => {
            append(failure, &later.traceback);
        }
        _ if first.outcome == Outcome::Failed => {}
        (_, failure) if repeat.outcome == Outcome::Failed => {
            (first.outcome, first.flaky, first.failure) = (Outcome::Failed, false, failure);
        }
        // pytest-rerunfailures writes each failed attempt as a case that says nothing. Under xdist
        // other cases come between them.
        _ => first.flaky |= in_one_run && [first.outcome, repeat.outcome] == [Outcome::Passed; 2],
    }
}

fn failure(fault: &Fault, name: &Name, project: &Project) -> Box<Failure> {
    // Frames are relative to where the test ran, which its own file tells better than any hint.
    let hints: Vec<&str> = name.base.into_iter().chain(project.hints.iter().copied()).collect();
    let project = Project { hints: &hints, ..*project };
    let read = |kind, message, text| failure::read(Some(kind), message, text, &project, true);
    let mut failure = read(&fault.kind, &fault.message, &fault.text);
    if !fault.later.is_empty() {
        append(&mut failure, &read("", "", &fault.later).traceback);
    }
    Box::new(failure)
}

/// Adds the redacted account of a test's further failure below that of its first, while there is room.
pub fn append(failure: &mut Failure, later: &str) {
    let later = clean::cut(later, MAX_LATER_FAILURES);
    if !later.is_empty() && failure.traceback.len() <= MAX_TRACEBACK {
        failure.traceback.extend(["\n\n", &later]);
    }
}
