//! Input that is too large to keep as a case, or made up as the test runs.

use knockon_failures::{Project, ReportError, ReportFault, read_failure, read_junit};
use knockon_model::{Files, MemoryFiles, TestResult};
use knockon_paths::PathMatcher;
use proptest::prelude::*;
use proptest::test_runner::Config;

fn in_project<T>(act: impl FnOnce(&Project) -> T) -> T {
    let files = MemoryFiles::new([("src/a.py", "")]);
    let matcher = PathMatcher::new(files.tree(), "/app");
    act(&Project { files: &files, matcher: &matcher, hints: &[""] })
}

fn read(inside_suite: &str) -> Result<Vec<TestResult>, ReportError> {
    let report = format!("<testsuite>{inside_suite}</testsuite>");
    in_project(|project| Ok(read_junit("junit.xml", report.as_bytes(), project)?.results))
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |suites: usize| {
        let (open, close) = ("<testsuite>".repeat(suites), "</testsuite>".repeat(suites));
        read(&format!("{open}<testcase name='a'/>{close}"))
    };
    assert!(nested(126).is_ok());
    assert!(matches!(nested(127).unwrap_err().fault, ReportFault::TooDeep));
}

#[test]
fn a_huge_traceback_keeps_both_ends() {
    let frames = "  File \"/app/src/a.py\", line 2, in é\n".repeat(20_000);
    let text =
        format!("Traceback:\n{frames}  File \"src/a.py\", line 7, in f\nRecursionError: deep");
    for body in [text.clone(), format!("<![CDATA[{text}]]>")] {
        let results = read(&format!("<testcase name='a'><error>{body}</error></testcase>"));
        let failure = results.unwrap().remove(0).failure.unwrap();
        assert!(failure.traceback.len() < 17_000);
        assert!(failure.traceback.starts_with("Traceback") && failure.traceback.ends_with("deep"));
        assert_eq!((failure.error_type.as_str(), failure.frames.len()), ("RecursionError", 100));
        assert_eq!(failure.location().unwrap().1.line, 7);
    }
}

#[test]
fn cdata_ends_wherever_the_buffer_does() {
    for padding in (1 << 16) - 90..(1 << 16) - 30 {
        let case = "<testcase name='a'><error><![CDATA[a]>&lt;]]]></error></testcase>";
        let results = read(&format!("{}{case}", " ".repeat(padding))).unwrap();
        assert_eq!(results[0].failure.as_ref().unwrap().traceback, "a]>&lt;]");
    }
}

#[test]
fn further_failures_follow_the_first_and_all_are_redacted() {
    let url = "postgres://me:EXAMPLE-SECRET@db/shop";
    let faults = format!("<failure message='one {url}'>{url}</failure><error>two {url}</error>");
    let results = read(&format!("<testcase name='a'>{faults}</testcase>")).unwrap();
    let failure = results[0].failure.as_ref().unwrap();
    assert!(failure.message.starts_with("one") && failure.traceback.contains("two"));
    assert!(!format!("{results:?}").contains("EXAMPLE-SECRET"));
}

#[test]
fn odd_times_are_read_or_unknown() {
    let known =
        [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("0,5", 0.5), ("2s", 2.0), ("500ms", 0.5)];
    let unknown = ["", " ", "s", "NaN", "-1", "soon"].map(|time| (time, None));
    for (time, seconds) in known.map(|(time, s)| (time, Some(s))).into_iter().chain(unknown) {
        let results = read(&format!("<testcase name='a' time='{time}'/>")).unwrap();
        assert_eq!(results[0].seconds, seconds, "{time:?}");
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n", " ", "  ", "\t", "é", "\u{a0}", ":", ": ", "(", ")", "3", ":3", "\x1b[", "\r",
    "E   ", "src/a.py", "  File \"src/a.py\", line 3", ", in f", "a.py:1: ", "DocTestFailure",
    "UnexpectedException", ">>> ", "+ Exception Group Traceback", "+-+-", "| ", "at ", "❯ ", "●",
    "SyntaxError: ", "[ERR_TEST_FAILURE]", "\n  cause: ", "thread '", " panicked at ", "panic: ",
    "stack backtrace:", "\ngoroutine ", "a.go:3: ", "at a.B.c(B.java:3)",
];

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_mix_of_tracebacks_gives_printable_text(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24),
    ) {
        let failure = in_project(|project| read_failure(None, "", &pieces.concat(), project));
        let text = [failure.error_type, failure.message, failure.traceback].concat();
        prop_assert!(!text.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
    }
}
