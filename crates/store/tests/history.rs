use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use jiff::Timestamp;
use knockon_model::FailureStatus::{New, Resolved};
use knockon_model::Outcome::{self, Failed, Passed, Skipped};
use knockon_model::{
    ContentId, Counts, FailureStatus, InputKind, InputValue, Inputs, Manifest, RepoPath, Run,
    TestId, TestResult,
};
use knockon_store::{NewRun, Retention, Store, StoreError};

fn record(
    store: &mut Store,
    second: i64,
    label: &str,
    digest: Option<&str>,
    tests: &[(&str, Outcome)],
) -> Run {
    record_with(store, second, (label, digest), tests, None)
}

fn record_with(
    store: &mut Store,
    second: i64,
    (label, digest): (&str, Option<&str>),
    tests: &[(&str, Outcome)],
    inputs: Option<&Inputs>,
) -> Run {
    let result = |&(id, outcome): &(&str, Outcome)| TestResult {
        id: TestId(id.to_owned()),
        file: id.split("::").next().map(RepoPath::from_normal),
        outcome,
        flaky: false,
        seconds: None,
        failure: None,
    };
    let results: Vec<_> = tests.iter().map(result).collect();
    let run = Run {
        id: uuid::Uuid::new_v4().to_string(),
        time: Timestamp::from_second(second).unwrap(),
        label: label.to_owned(),
        complete: true,
        reports: vec![RepoPath::from_normal("junit.xml")],
        counts: Counts::of(&results),
        ..Run::default()
    };
    let manifest = &Manifest(vec![(RepoPath::from_normal("t.py"), ContentId(1))]);
    let new = NewRun {
        inputs,
        run: &run,
        manifest,
        results: &results,
        lists: &[],
        digest,
        coverage: None,
        traces: None,
    };
    store.record(new, &Retention::usual(BTreeSet::new())).unwrap().run
}

fn statuses(store: &Store) -> Vec<(FailureStatus, u32)> {
    store
        .failures(&[New, Resolved])
        .unwrap()
        .iter()
        .map(|record| (record.status, record.count))
        .collect()
}

fn with_file(test: impl FnOnce(&Path)) {
    let folder = tempfile::tempdir().unwrap();
    test(&folder.path().canonicalize().unwrap().join("history.db"));
}

#[test]
fn a_failure_resolves_and_returns_as_one_record() {
    let mut store = Store::in_memory().unwrap();
    record(&mut store, 1, "", None, &[("t.py::a", Failed)]);
    record(&mut store, 2, "", None, &[("t.py::a", Passed)]);
    assert_eq!(statuses(&store), [(Resolved, 1)]);
    record(&mut store, 3, "", None, &[("t.py::a", Failed)]);
    assert_eq!(statuses(&store), [(New, 2)]);
}

#[test]
fn only_a_later_pass_under_the_same_label_resolves() {
    let mut store = Store::in_memory().unwrap();
    record(&mut store, 5, "", None, &[("t.py::a", Failed)]);
    record(&mut store, 4, "", None, &[("t.py::a", Passed)]);
    record(&mut store, 6, "", None, &[("t.py::a", Skipped)]);
    record(&mut store, 7, "windows", None, &[("t.py::a", Passed)]);
    assert_eq!(statuses(&store), [(New, 1)]);
}

#[test]
fn a_collection_error_resolves_when_its_file_collects() {
    let mut store = Store::in_memory().unwrap();
    record(&mut store, 1, "", None, &[("t.py", Failed)]);
    record(&mut store, 2, "", None, &[("t.py::a", Passed)]);
    assert_eq!(statuses(&store), [(Resolved, 1)]);
}

#[test]
fn a_test_named_without_its_parameters_resolves_when_every_case_passes() {
    let mut store = Store::in_memory().unwrap();
    record(&mut store, 1, "", None, &[("t.py::a", Failed)]);
    record(&mut store, 2, "", None, &[("t.py::a[1]", Passed), ("t.py::a[2]", Skipped)]);
    assert_eq!(statuses(&store), [(New, 1)]);
    record(&mut store, 3, "", None, &[("t.py::a[1]", Passed), ("t.py::a[2]", Passed)]);
    assert_eq!(statuses(&store), [(Resolved, 1)]);
}

#[test]
fn a_repeated_import_adds_nothing() {
    let mut store = Store::in_memory().unwrap();
    let first = record(&mut store, 1, "", Some("d"), &[("t.py::a", Failed)]);
    assert_eq!(record(&mut store, 1, "", Some("d"), &[("t.py::a", Failed)]), first);
    assert_eq!(statuses(&store), [(New, 1)]);
    assert_eq!(Vec::from_iter(store.report_paths().unwrap()), ["junit.xml"]);
}

#[test]
fn writers_that_start_together_all_succeed() {
    with_file(|file| {
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    record(&mut Store::open(file).unwrap(), 1, "", None, &[("t.py::a", Failed)])
                });
            }
        });
        assert_eq!(statuses(&Store::open(file).unwrap()), [(New, 8)]);
    });
}

#[test]
fn a_damaged_or_newer_history_is_refused_and_kept() {
    with_file(|file| {
        let junk = "not a database, but somebody's all the same".repeat(9);
        fs::write(file, &junk).unwrap();
        assert!(matches!(Store::open(file), Err(StoreError::Damaged(_))));
        assert_eq!(fs::read_to_string(file).unwrap(), junk);

        fs::remove_file(file).unwrap();
        rusqlite::Connection::open(file).unwrap().pragma_update(None, "user_version", 99).unwrap();
        assert!(matches!(Store::open(file), Err(StoreError::Newer { found: 99, .. })));
    });
}

#[test]
fn a_run_during_which_an_input_changed_replaces_no_result_on_its_content() {
    let mut store = Store::in_memory().unwrap();
    let changed = Inputs::from([(InputKind::Listing.of("plugins"), InputValue::Written(1))]);
    for (second, inputs) in [(1, None), (2, None), (3, Some(&changed))] {
        record_with(&mut store, second, ("", None), &[("t.py::a", Passed)], inputs);
    }
    let evidence = store.evidence().unwrap();
    let results = evidence.tests[&TestId("t.py::a".to_owned())].results.iter();
    let seconds: Vec<_> = results.map(|it| evidence.run(it.run).time.as_second()).collect();
    assert!(seconds.contains(&2), "{seconds:?}");
}
