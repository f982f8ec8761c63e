//! What `jest --json` writes, put in the form of jest-junit's report so that ids agree.

use std::io::{BufReader, Read};

use knockon_model::{Outcome, TestResult};
use serde::Deserialize;

use knockon_failures::document::{Case, Class, Document, Fault};
use knockon_failures::named_results;
use knockon_failures::{Project, ReportFault, clean};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
    #[serde(default)]
    was_interrupted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    /// Milliseconds.
    duration: Option<f64>,
    failure_messages: Option<Vec<String>>,
    invocations: Option<u32>,
    retry_reasons: Option<Vec<serde_json::Value>>,
}

/// Jest's heading for an error outside any test.
const FILE_FAILED: &str = "Test suite failed to run";

pub fn read(reader: impl Read, project: &Project) -> Result<Vec<TestResult>, ReportFault> {
    let text = encoding_rs_io::DecodeReaderBytes::new(reader);
    let report: Report = serde_json::from_reader(BufReader::new(text)).map_err(|error| {
        if error.is_eof() { ReportFault::Unfinished } else { ReportFault::Json(error.to_string()) }
    })?;
    if report.was_interrupted {
        return Err(ReportFault::Unfinished);
    }
    let mut document = Document { title: "jest tests".to_owned(), ..Document::default() };
    for file in report.test_results {
        let has_failed_test = file.assertion_results.iter().any(|test| test.status == "failed");
        let message = clean::plain(&file.message);
        let outside = message.split_once(FILE_FAILED).map(|(_, error)| error);
        if file.status == "failed" && (!has_failed_test || outside.is_some()) {
            let text = unindented(outside.unwrap_or(&message));
            let class = add_class(&mut document, FILE_FAILED);
            let (name, fault) =
                (file.name.clone(), Some(Box::new(Fault { text, ..Fault::default() })));
            document.cases.push(Case {
                class,
                name,
                seconds: None,
                outcome: Outcome::Failed,
                fault,
            });
        }
        let class = add_class(&mut document, &file.name);
        document.cases.extend(file.assertion_results.into_iter().map(|test| case(class, test)));
    }
    if document.cases.is_empty() {
        return Err(ReportFault::NoTests);
    }
    Ok(named_results(document, project))
}

fn add_class(document: &mut Document, name: &str) -> usize {
    document.classes.push(Class { name: name.to_owned(), file: String::new(), suite: None });
    document.classes.len() - 1
}

fn case(class: usize, test: Test) -> Case {
    let outcome = match test.status.as_str() {
        "passed" => Outcome::Passed,
        "failed" => Outcome::Failed,
        _ => Outcome::Skipped,
    };
    let was_retried = outcome == Outcome::Passed && test.invocations > Some(1);
    let reasons =
        test.retry_reasons.iter().flatten().filter_map(|it| Some(it.as_str()?.to_owned()));
    let mut accounts = test.failure_messages.into_iter().flatten().chain(reasons);
    let fault = (outcome == Outcome::Failed || was_retried).then(|| {
        let text = accounts.next().unwrap_or_default();
        Box::new(Fault {
            text,
            later: accounts.collect::<Vec<_>>().join("\n\n"),
            ..Fault::default()
        })
    });
    let name = format!("{} {}", test.ancestor_titles.join(" "), test.title);
    Case { class, name, seconds: test.duration.map(|it| it / 1000.0), outcome, fault }
}

fn unindented(text: &str) -> String {
    let lines = text.trim().lines().map(|line| line.strip_prefix("    ").unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}
