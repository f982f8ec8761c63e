//! Pruning, and carrying runs to another history.

use std::collections::BTreeSet;
use std::io::{Read, Write};

use jiff::Timestamp;
use knockon_model::Outcome::{self, Failed, Passed};
use knockon_model::{
    ContentId, Context, Counts, FailureStatus, LineHashes, Manifest, RepoPath, Run, Shape, Shard,
    TestId, TestResult, TestTrace, Traces, WholeRun,
};
use knockon_store::{Export, ExportFault, NewRun, NewTraces, Retention, Store};

struct History {
    store: Store,
}

/// A run of the tests in `t.py`, whose content is `content`.
#[derive(Clone, Copy, Default)]
struct Setting {
    second: i64,
    content: u64,
    shard: Option<u32>,
}

fn at(second: i64) -> Setting {
    Setting { second, content: 1, ..Setting::default() }
}

fn id(name: &str) -> TestId {
    TestId(format!("t.py::{name}"))
}

impl History {
    fn new() -> Self {
        Self { store: Store::in_memory().unwrap() }
    }

    fn record(&mut self, setting: Setting, tests: &[(&str, Outcome)]) {
        let (file, content) = (RepoPath::from_normal("t.py"), ContentId(setting.content));
        let result = |&(name, outcome): &(&str, Outcome)| TestResult {
            id: id(name),
            file: Some(file.clone()),
            outcome,
            flaky: false,
            seconds: Some(0.5),
            failure: None,
        };
        let results: Vec<_> = tests.iter().map(result).collect();
        let trace = |it: &TestResult| TestTrace {
            id: it.id.clone(),
            file: file.clone(),
            contexts: vec![0],
            trusted: true,
        };
        let traces = NewTraces {
            traces: Traces {
                process: Some(knockon_model::TestProcess {
                    fixtures: ["tmp_path".to_owned()].into(),
                    ..Default::default()
                }),
                written: Vec::new(),
                files: vec![file.clone()],
                contexts: vec![Context {
                    lines: vec![(0, (1..3).collect())],
                    ..Context::default()
                }],
                tests: results.iter().map(trace).collect(),
                packages: Some(u64::MAX),
            },
            hashes: vec![(content, LineHashes::of(b"a\nb\n"))],
            shapes: vec![(content, Shape { lines: vec![7, 8], ..Shape::default() })],
        };
        let run = Run {
            id: uuid::Uuid::new_v4().to_string(),
            time: Timestamp::from_second(setting.second).unwrap(),
            complete: true,
            shard: setting.shard.map(|index| Shard { index, count: 2, group: "g".to_owned() }),
            counts: Counts::of(&results),
            ..Run::default()
        };
        let new = NewRun {
            inputs: None,
            run: &run,
            manifest: &Manifest(vec![(file, content)]),
            results: &results,
            lists: &[],
            digest: None,
            coverage: None,
            traces: Some(&traces),
        };
        self.store.record(new, &Retention::usual(BTreeSet::new())).unwrap();
    }

    fn seconds(&self) -> Vec<i64> {
        self.store.evidence().unwrap().all_runs().map(|run| run.time.as_second()).collect()
    }

    fn export(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.store.export(&mut bytes).unwrap().unwrap();
        bytes
    }

    fn import(&mut self, other: &Self) -> usize {
        self.store.import(&[read(&other.export()).unwrap()], &Manifest::default()).unwrap().added
    }
}

fn read(bytes: &[u8]) -> Result<Export, ExportFault> {
    Export::read(bytes, 1 << 20)
}

fn edited(export: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut text = String::new();
    flate2::read::GzDecoder::new(export).read_to_string(&mut text).unwrap();
    assert!(text.contains(old), "{text}");
    let mut out = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    out.write_all(text.replace(old, new).as_bytes()).unwrap();
    out.finish().unwrap()
}

#[test]
fn pruning_keeps_evidence_and_a_failing_tests_last_pass() {
    let mut history = History::new();
    history.record(at(1), &[("a", Passed), ("b", Passed)]);
    history.record(at(2), &[("a", Passed)]);
    history.record(at(3), &[("b", Passed)]);
    history.record(Setting { content: 9, ..at(4) }, &[("b", Failed)]);
    history.record(at(5), &[("b", Failed)]);
    history.store.prune(&Retention::default()).unwrap();
    // The first run stays as that of the commit.
    assert_eq!(history.seconds(), [1, 2, 3, 5]);
    assert_eq!(Vec::from_iter(history.store.shapes("t.py").unwrap().into_keys()), [ContentId(1)]);
}

#[test]
fn the_history_stops_growing_without_being_pruned() {
    let mut history = History::new();
    history.record(at(0), &[("a", Passed), ("b", Passed)]);
    (1..=120).for_each(|second| {
        history.record(Setting { content: second as u64, ..at(second) }, &[("b", Passed)])
    });
    let evidence = history.store.evidence().unwrap();
    let kept = |name| evidence.tests[&id(name)].results.len();
    assert_eq!((kept("a"), kept("b"), evidence.runs.len()), (1, 4, 101));
}

#[test]
fn an_import_gives_the_same_history_once() {
    let (mut there, mut here) = (History::new(), History::new());
    there.record(at(1), &[("a", Passed), ("b", Passed)]);
    there.record(Setting { content: u64::MAX, ..at(2) }, &[("b", Failed)]);
    assert_eq!((here.import(&there), here.import(&there)), (2, 0));
    let mut expected = there.store.evidence().unwrap();
    expected.runs.values_mut().for_each(|run| run.is_imported = true);
    assert_eq!(here.store.evidence().unwrap(), expected);
    assert_eq!(here.export(), there.export());
    assert_eq!(here.store.failures(&[FailureStatus::New]).unwrap().len(), 1);
}

#[test]
fn an_imported_failure_from_before_a_local_pass_stays_history() {
    let (mut there, mut here) = (History::new(), History::new());
    there.record(at(1), &[("a", Failed), ("b", Failed)]);
    here.record(at(2), &[("a", Passed)]);
    here.import(&there);
    let open = here.store.failures(&[FailureStatus::New]).unwrap();
    assert_eq!(open.into_iter().map(|it| it.test).collect::<Vec<_>>(), [id("b")]);
}

#[test]
fn shards_are_one_run_that_is_incomplete_while_one_is_missing() {
    let (mut first, mut second) = (History::new(), History::new());
    first.record(Setting { shard: Some(1), ..at(1) }, &[("a", Passed), ("b", Passed)]);
    second.record(Setting { shard: Some(2), ..at(2) }, &[]);
    let whole = |history: &History| {
        let [whole] =
            WholeRun::all(history.store.evidence().unwrap().all_runs()).try_into().unwrap();
        (whole.run.complete, whole.run.counts.passed, whole.shards.unwrap().missing)
    };
    assert_eq!(whole(&first), (false, 2, vec![2]));
    first.import(&second);
    first.store.prune(&Retention::default()).unwrap();
    assert_eq!(whole(&first), (true, 2, vec![]));
}

#[test]
fn no_cut_and_no_flipped_bit_goes_unnoticed() {
    let mut history = History::new();
    history.record(at(1), &[("a", Passed)]);
    let export = history.export();
    let sound = format!("{:?}", read(&export).unwrap());
    for at in 0..export.len() {
        assert!(read(&export[..at]).is_err(), "cut at {at}");
        let mut flipped = export.clone();
        flipped[at] ^= 1 << (at % 8);
        // Some bits of gzip's header mean nothing.
        assert!(read(&flipped).ok().is_none_or(|it| format!("{it:?}") == sound), "flip at {at}");
    }
}

#[test]
fn an_export_that_is_newer_too_large_or_unsound_is_refused() {
    let mut history = History::new();
    history.record(Setting { shard: Some(1), ..at(1) }, &[("a", Passed)]);
    let export = history.export();
    let newer = edited(&export, r#""version":2"#, r#""version":3"#);
    assert!(matches!(read(&newer), Err(ExportFault::Newer(3))));
    assert!(matches!(Export::read(&export[..], 100), Err(ExportFault::TooLarge(100))));
    for (old, new) in [
        (r#""contexts":[0]"#, r#""contexts":[1]"#),
        (r#""lines":[0]"#, r#""lines":[1]"#),
        (r#""manifest":1"#, r#""manifest":2"#),
        (r#""index":1"#, r#""index":3"#),
        (r#""files":["t.py"]"#, r#""files":["../t.py"]"#),
        (r#""statements":[]"#, r#""statements":[{"span":{"first":1,"last":3},"kind":"if"}]"#),
    ] {
        assert!(matches!(read(&edited(&export, old, new)), Err(ExportFault::Damaged(_))), "{new}");
    }
}
