//! The report that `reports.cjs` writes for Mocha and `node --test`, put in the form of Node's own
//! JUnit report so that ids agree.

use std::io::{BufReader, Read};

use knockon_failures::document::{Case, Class, Document, Fault, Suite};
use knockon_failures::{Project, ReportFault, named_results};
use knockon_model::{Outcome, TestResult};
use serde::Deserialize;

#[derive(Deserialize)]
struct Test {
    #[serde(default)]
    file: String,
    /// Outermost first. Empty for a file that failed outside its tests.
    titles: Vec<String>,
    outcome: Outcome,
    milliseconds: Option<f64>,
    /// For a test that passed, that of an earlier attempt.
    error: Option<Error>,
}

#[derive(Deserialize)]
struct Error {
    kind: String,
    message: String,
    stack: String,
}

pub fn read(reader: impl Read, project: &Project) -> Result<Vec<TestResult>, ReportFault> {
    let tests: Vec<Test> = serde_json::from_reader(BufReader::new(reader)).map_err(|error| {
        if error.is_eof() { ReportFault::Unfinished } else { ReportFault::Json(error.to_string()) }
    })?;
    if tests.is_empty() {
        return Err(ReportFault::NoTests);
    }
    let mut document = Document::default();
    for Test { file, mut titles, outcome, milliseconds, error } in tests {
        let (name, mut suite) = (titles.pop().unwrap_or_else(|| file.clone()), None);
        for name in titles {
            document.suites.push(Suite { name, file: String::new(), parent: suite });
            suite = Some(document.suites.len() - 1);
        }
        let (class, seconds) = (document.classes.len(), milliseconds.map(|it| it / 1000.0));
        document.classes.push(Class { name: "test".to_owned(), file, suite });
        let fault = error.map(|Error { kind, message, stack }| {
            Box::new(Fault { kind, message, text: stack, ..Fault::default() })
        });
        document.cases.push(Case { class, name, seconds, outcome, fault });
    }
    Ok(named_results(document, project))
}
