//! Each folder of `cases/` holds a small project, its reports, and what they must be read as.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use knockon_failures::{Project, ReportError, read_junit};
use knockon_model::{Frame, MemoryFiles, Outcome, TestResult};
use knockon_paths::PathMatcher;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::Config;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    /// With `ids`, each report is checked alone; without, the reports add up.
    reports: Vec<String>,
    #[serde(default)]
    hints: Vec<String>,
    /// A word of the error that each report is refused with.
    error: Option<String>,
    #[serde(default)]
    counts: BTreeMap<String, usize>,
    ids: Option<Vec<String>>,
    #[serde(default)]
    failures: Vec<Wanted>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(skip)]
    contents: Vec<Vec<u8>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wanted {
    name: String,
    /// A part of `type: message`.
    message: Option<String>,
    /// How `type: message` begins.
    error: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    /// The frames inside the project, as `path:line function`.
    frames: Option<Vec<String>>,
}

#[test]
fn every_case_gives_its_answer() {
    for case in cases() {
        let read = case.contents.iter().map(|report| case.read(report));
        if let Some(word) = &case.error {
            for error in read.map(Result::unwrap_err) {
                assert!(error.to_string().contains(word), "{}: {error}", case.about);
            }
        } else if let Some(ids) = &case.ids {
            for results in read.map(Result::unwrap) {
                let found: Vec<_> = results.iter().map(|result| result.id.as_str()).collect();
                assert_eq!(found, *ids, "{}", case.about);
                case.check(&results);
            }
        } else {
            case.check(&read.flat_map(Result::unwrap).collect::<Vec<_>>());
        }
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    for (case, report) in good_reports() {
        let text = String::from_utf8(report.clone()).unwrap().replace("\r\n", "\n");
        let marked = format!("\u{feff}{text}");
        let variants = [
            text.replace('\n', "\r\n").into_bytes(),
            format!("\n\n{text}\n\n").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
        ];
        let clean = case.read(report).unwrap();
        for variant in variants {
            assert_eq!(case.read(&variant).unwrap(), clean, "{}", case.about);
        }
    }
}

#[test]
fn a_pass_has_the_id_that_the_failure_had() {
    let faults = regex::Regex::new(r"(?s)<(failure|error)[ >].*?</(failure|error)>").unwrap();
    for (case, report) in good_reports() {
        let green = faults.replace_all(str::from_utf8(report).unwrap(), "");
        let ids = |report: &[u8]| -> Vec<_> {
            case.read(report).unwrap().into_iter().map(|result| result.id).collect()
        };
        assert_eq!(ids(green.as_bytes()), ids(report), "{}", case.about);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_truncation_is_an_error(at: Index) {
        for (case, report) in good_reports() {
            let cut = &report[..at.index(report.trim_ascii_end().len())];
            prop_assert!(case.read(cut).is_err(), "{}", case.about);
        }
    }

    #[test]
    fn a_damaged_report_is_refused_or_has_distinct_ids(
        at: Index,
        length in 0..20usize,
        patch in "[ \n:.()é❯E|+&;<>\"0-9-]{0,6}",
    ) {
        for (case, report) in good_reports() {
            let mut report = report.clone();
            let at = at.index(report.len());
            report.splice(at..report.len().min(at + length), patch.bytes());
            let mut ids: Vec<_> = case.read(&report).into_iter().flatten().map(|r| r.id).collect();
            ids.sort();
            prop_assert!(ids.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}

fn cases() -> &'static [Case] {
    static CASES: std::sync::LazyLock<Vec<Case>> = std::sync::LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
        let folders = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let load = |folder: std::path::PathBuf| {
            let text = fs::read_to_string(folder.join("case.toml")).unwrap();
            let mut case: Case = toml::from_str(&text).unwrap();
            case.contents =
                case.reports.iter().map(|r| fs::read(folder.join(r)).unwrap()).collect();
            case
        };
        folders.filter(|path| path.is_dir()).map(load).collect()
    });
    assert!(!CASES.is_empty());
    &CASES
}

fn good_reports() -> impl Iterator<Item = (&'static Case, &'static Vec<u8>)> {
    let good = cases().iter().filter(|case| case.error.is_none());
    good.flat_map(|case| case.contents.iter().map(move |report| (case, report)))
}

impl Case {
    fn read(&self, report: &[u8]) -> Result<Vec<TestResult>, ReportError> {
        let files = MemoryFiles::new(&self.files);
        let matcher = PathMatcher::new(knockon_model::Files::tree(&files), "/home/me/app");
        let hints: Vec<&str> = self.hints.iter().map(String::as_str).chain([""]).collect();
        let project = Project { files: &files, matcher: &matcher, hints: &hints };
        read_junit("junit.xml", report, &project).map(|report| report.results)
    }

    fn check(&self, results: &[TestResult]) {
        for (what, wanted) in &self.counts {
            let counts = |result: &&TestResult| match what.as_str() {
                "flaky" => result.flaky,
                outcome => format!("{:?}", result.outcome).eq_ignore_ascii_case(outcome),
            };
            assert_eq!(results.iter().filter(counts).count(), *wanted, "{what}: {}", self.about);
        }
        for wanted in &self.failures {
            let named = || results.iter().filter(|result| result.id.0.contains(&wanted.name));
            let found: Vec<_> = named().collect();
            assert!(named().any(|r| wanted.is(r)), "{}\n{wanted:?}\n{found:#?}", self.about);
        }
    }
}

impl Wanted {
    fn is(&self, result: &TestResult) -> bool {
        let Some(failure) = &result.failure else { return false };
        let error = format!("{}: {}", failure.error_type, failure.message);
        let place = failure.location();
        let describe = |frame: &Frame| {
            let function = frame.function.as_deref().unwrap_or_default();
            Some(format!("{}:{} {function}", frame.path.as_ref()?, frame.line).trim().to_owned())
        };
        let frames: Vec<String> = failure.frames.iter().filter_map(describe).collect();
        result.outcome == Outcome::Failed
            && self.message.as_ref().is_none_or(|part| error.contains(part))
            && self.error.as_ref().is_none_or(|start| error.starts_with(start))
            && self.file.as_ref().is_none_or(|file| place.is_some_and(|p| p.0.as_str() == file))
            && self.line.is_none_or(|line| place.is_some_and(|p| p.1.line == line))
            && self.frames.as_ref().is_none_or(|wanted| *wanted == frames)
    }
}
