use knockon_insight::{Knowledge, TestState};
use knockon_model::{LatestResult, Outcome, TestId};

use crate::{path, with_project};

const PROJECT: &str = r#"lib.py
    other.py
    test_a.py: import lib⏎class TestA:⏎ def test_x(s):⏎  pass⏎class TestB:⏎ def test_x(s):⏎  pass
    test_b.py: import other
    package.json: {"scripts": {"test": "vitest"}}
    a.test.ts: it("x", f); it("y", f)
    b.test.ts: it("x", f); it.skip("y", f)"#;

#[test]
fn a_file_has_passed_only_if_all_of_it_ran_on_these_files() {
    use Outcome::{Failed, Passed, Skipped};
    let both = &[("TestA::test_x", Passed), ("TestB::test_x[1]", Passed)][..];
    let one_skipped = &[("x", Passed), ("y", Skipped)][..];
    let cases = [
        ("test_a.py", both, None, TestState::Passed),
        ("test_a.py", both, Some("other.py"), TestState::Passed),
        ("test_a.py", both, Some("lib.py"), TestState::NotRun),
        ("test_a.py", &both[..1], None, TestState::NotRun),
        ("test_a.py", &[("TestA::test_x", Failed)], None, TestState::Failed),
        ("a.test.ts", one_skipped, None, TestState::NotRun),
        ("b.test.ts", one_skipped, None, TestState::Passed),
    ];
    with_project(PROJECT, |project| {
        for (file, outcomes, edited, expected) in cases {
            let result = |&(name, outcome)| LatestResult {
                test: TestId(format!("{file}::{name}")),
                file: Some(path(file)),
                label: String::new(),
                outcome,
                run: 1,
            };
            let results: Vec<_> = outcomes.iter().map(result).collect();
            let id = |path| project.tree().id(path).unwrap();
            let since = [(1, edited.map(id).into_iter().collect())].into_iter().collect();
            let state =
                Knowledge::new(project, &results, &since, &Default::default()).state(id(file));
            assert_eq!(state, expected, "{file} after {outcomes:?} and an edit to {edited:?}");
        }
    });
}
