//! Jest's JSON and Go's events, against JUnit reports of the same tests.

use knockon_failures::{Project, ReportFault};
use knockon_model::{Files, MemoryFiles, Outcome, TestResult};
use knockon_paths::PathMatcher;

const JEST: &str = r#"{"testResults": [{"name": "/app/a.test.js", "status": "passed",
    "assertionResults": [{"ancestorTitles": ["a b"], "title": "c d", "status": "passed"}]}]}"#;
const GO: &str = r#"{"Action":"run","Package":"till","Test":"TestA/b"}
{"Action":"pass","Package":"till","Test":"TestA/b"}
{"Action":"pass","Package":"till"}"#;

fn read(runner: &str, report: &str) -> Result<Vec<TestResult>, ReportFault> {
    let files = MemoryFiles::new([
        ("a.test.js", "describe('a b', () => { it('c d', f) })"),
        ("go.mod", "module till"),
        ("a_test.go", "func TestA(t *testing.T) {}"),
    ]);
    let matcher = PathMatcher::new(files.tree(), "/app");
    let project = Project { files: &files, matcher: &matcher, hints: &[""] };
    let found = knockon_runner::RUNNERS.iter().find(|it| it.id().name == runner).unwrap();
    found.read(&mut report.as_bytes(), &project)
}

#[test]
fn results_equal_those_from_junit() {
    for (runner, report, class, name, id) in [
        ("jest", JEST, "a b c d", "a b c d", "a.test.js::a b::c d"),
        ("go", GO, "till", "TestA/b", "a_test.go::TestA/b"),
    ] {
        let junit = format!("<testsuite><testcase classname='{class}' name='{name}'/></testsuite>");
        let results = read(runner, report).unwrap();
        assert_eq!(results[0].id.as_str(), id);
        assert_eq!(results, read("script", &junit).unwrap());
        let marked = format!("\u{feff}{}\r\n\r\n", report.replace('\n', "\r\n"));
        assert_eq!(results, read(runner, &marked).unwrap());
    }
}

#[test]
fn a_report_cut_anywhere_is_an_error() {
    for (runner, report) in [("jest", JEST), ("go", GO)] {
        for end in 0..report.len() {
            let fault = read(runner, &report[..end]).unwrap_err();
            assert!(matches!(fault, ReportFault::Unfinished | ReportFault::NoTests), "{end}");
        }
    }
}

#[test]
fn a_failed_build_keeps_the_compilers_words() {
    let events = r#"{"ImportPath":"till [till.test]","Action":"build-output","Output":"./a_test.go:1:2: undefined: b\n"}
{"Action":"fail","Package":"till","FailedBuild":"till [till.test]"}"#;
    let [result] = &read("go", events).unwrap()[..] else { panic!() };
    assert_eq!((result.id.as_str(), result.outcome), ("a_test.go", Outcome::Failed));
    assert!(result.failure.as_ref().unwrap().message.contains("undefined: b"));
}
