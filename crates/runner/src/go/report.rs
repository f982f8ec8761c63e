//! The events that `go test -json` prints, put in the form of gotestsum's report so that ids agree.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use knockon_model::{Outcome, TestId, TestResult};
use serde::Deserialize;

use knockon_failures::document::{Case, Class, Document, Fault};
use knockon_failures::named_results;
use knockon_failures::naming::Packages;
use knockon_failures::{Project, ReportFault, read_failure};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
    elapsed: Option<f64>,
    /// Since Go 1.24: what `build-output` is about, and which build made a package fail.
    import_path: String,
    failed_build: String,
}

#[derive(Default)]
struct Package {
    /// What was printed outside any test.
    output: String,
    /// The output of each test that has no outcome yet.
    running: BTreeMap<String, String>,
    cases: Vec<Case>,
    /// Before Go 1.20, an outcome that follows output without a final newline gets no event.
    printed: Vec<(String, Outcome)>,
    outcome: Option<Outcome>,
}

pub fn read(reader: impl Read, project: &Project) -> Result<Vec<TestResult>, ReportFault> {
    let (mut document, mut broken) = (Document::default(), Vec::new());
    for (name, mut package) in packages(reader)? {
        for (test, outcome) in std::mem::take(&mut package.printed) {
            if let Some(output) = package.running.remove(&test) {
                package.cases.push(case(test, outcome, None, output));
            }
        }
        if package.outcome.ok_or(ReportFault::Unfinished)? == Outcome::Failed {
            // A timeout, a crash or an exit ends a test without an event.
            for (test, output) in std::mem::take(&mut package.running) {
                package.cases.push(case(test, Outcome::Failed, None, output + &package.output));
            }
            if package.cases.iter().all(|case| case.outcome != Outcome::Failed) {
                broken.push((name.clone(), package.output));
            }
        }
        let class = document.classes.len();
        document.classes.push(Class { name, file: String::new(), suite: None });
        document.cases.extend(package.cases.into_iter().map(|case| Case { class, ..case }));
    }
    let mut results = named_results(document, project);
    let mut names = Packages::new(project.files);
    // As with a file that does not load, each file's failure ends when a test in it runs.
    for (package, output) in broken {
        for file in names.go_test_files(&package) {
            let hints: Vec<_> =
                [file.folder()].into_iter().chain(project.hints.iter().copied()).collect();
            let failure = read_failure(None, "", &output, &Project { hints: &hints, ..*project });
            results.push(TestResult {
                id: TestId(file.to_string()),
                file: Some(file.clone()),
                outcome: Outcome::Failed,
                flaky: false,
                seconds: None,
                failure: Some(Box::new(failure)),
            });
        }
    }
    if results.is_empty() { Err(ReportFault::NoTests) } else { Ok(results) }
}

fn packages(reader: impl Read) -> Result<BTreeMap<String, Package>, ReportFault> {
    let mut packages = BTreeMap::<String, Package>::new();
    let mut builds = BTreeMap::<String, String>::new();
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .utf8_passthru(true)
        .build(reader);
    for line in BufReader::new(text).split(b'\n') {
        let line = line?;
        let Ok(event) = serde_json::from_slice::<Event>(&line) else {
            // Before Go 1.24, a failed build is a plain line: `FAIL\tpackage [build failed]`.
            let line = String::from_utf8_lossy(&line);
            if let Some(name) =
                line.strip_prefix("FAIL").and_then(|it| it.split_whitespace().next())
            {
                let package = packages.entry(name.to_owned()).or_default();
                package.output.push_str(&line);
                package.outcome = Some(Outcome::Failed);
            }
            continue;
        };
        if event.package.is_empty() {
            builds.entry(event.import_path).or_default().push_str(&event.output);
            continue;
        }
        let package = packages.entry(event.package).or_default();
        package.printed.extend(printed_outcome(&event.output));
        let outcome = match event.action.as_str() {
            "pass" => Some(Outcome::Passed),
            "fail" => Some(Outcome::Failed),
            "skip" => Some(Outcome::Skipped),
            _ => None,
        };
        match outcome {
            Some(_) if event.test.is_empty() => {
                package.output.insert_str(0, builds.get(&event.failed_build).map_or("", |it| it));
                package.outcome = outcome;
            }
            None if event.test.is_empty() => package.output.push_str(&event.output),
            Some(outcome) => {
                let output = package.running.remove(&event.test).unwrap_or_default();
                package.cases.push(case(event.test, outcome, event.elapsed, output));
            }
            None if event.action == "run" => {
                drop(package.running.insert(event.test, String::new()))
            }
            None => {
                let running = package.running.get_mut(&event.test);
                running.unwrap_or(&mut package.output).push_str(&event.output);
            }
        }
    }
    Ok(packages)
}

fn printed_outcome(line: &str) -> Option<(String, Outcome)> {
    let (word, rest) = line.rsplit_once("--- ")?.1.split_once(": ")?;
    let outcome = match word {
        "PASS" => Outcome::Passed,
        "FAIL" => Outcome::Failed,
        "SKIP" => Outcome::Skipped,
        _ => return None,
    };
    Some((rest.split_once(" (")?.0.to_owned(), outcome))
}

fn case(name: String, outcome: Outcome, seconds: Option<f64>, output: String) -> Case {
    let fault = (outcome == Outcome::Failed).then(|| {
        let text = output.split_inclusive('\n').filter(|line| !line.starts_with("=== ")).collect();
        Box::new(Fault { text, ..Fault::default() })
    });
    Case { class: 0, name, seconds, outcome, fault }
}
