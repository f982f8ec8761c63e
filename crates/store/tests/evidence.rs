use std::io::{Read, Write};

use jiff::Timestamp;
use knockon_model::Outcome::{self, Failed, Passed};
use knockon_model::{
    ContentId, Context, Counts, FailureStatus, LineHashes, Manifest, RepoPath, Run, Shape, Shard,
    TestId, TestResult, TestTrace, Traces, WholeRun,
};
use knockon_store::{Export, ExportFault, NewRun, NewTraces, Store};

struct History {
    store: Store,
    _folder: tempfile::TempDir,
}

/// A run of the tests in `t.py`, whose content is `content`.
#[derive(Clone, Copy, Default)]
struct Setting<'a> {
    second: i64,
    content: u64,
    collected: &'a [&'a str],
    shard: Option<u32>,
}

fn at(second: i64) -> Setting<'static> {
    Setting { second, content: 1, ..Setting::default() }
}

fn id(name: &str) -> TestId {
    TestId(format!("t.py::{name}"))
}

impl History {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().canonicalize().unwrap().join("history.db");
        Self { store: Store::open(&file).unwrap(), _folder: folder }
    }

    fn record(&mut self, setting: Setting<'_>, tests: &[(&str, Outcome)]) {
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
                files: vec![file.clone()],
                contexts: vec![Context {
                    lines: vec![(0, (1..3).collect())],
                    ..Context::default()
                }],
                tests: results.iter().map(trace).collect(),
                collected: setting.collected.iter().map(|name| id(name)).collect(),
                packages: Some(u64::MAX),
                ..Traces::default()
            },
            hashes: vec![(content, LineHashes::of(b"a\nb\n"))],
            shapes: vec![(content, Shape { lines: vec![7, 8], ..Shape::default() })],
        };
        let run = Run {
            id: uuid::Uuid::new_v4().to_string(),
            time: Timestamp::from_second(setting.second).unwrap(),
            started: None,
            commit: None,
            label: String::new(),
            complete: true,
            assumed: false,
            registered: false,
            shard: setting.shard.map(|index| Shard { index, count: 2, group: "g".to_owned() }),
            reports: Vec::new(),
            counts: Counts::of(&results),
        };
        let new = NewRun {
            run: &run,
            manifest: &Manifest(vec![(file, content)]),
            results: &results,
            digest: None,
            coverage: None,
            traces: Some(&traces),
        };
        self.store.record(new).unwrap();
    }

    /// Each test, with the second of the run that holds its newest trace.
    fn traced(&self) -> String {
        let shown = self.store.traced_tests().unwrap().into_iter().map(|it| {
            let (run, _) = self.store.run_with_manifest(it.run).unwrap();
            format!("{}@{}", &it.test.as_str()["t.py::".len()..], run.time.as_second())
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    fn seconds(&self) -> Vec<i64> {
        self.store.runs().unwrap().iter().map(|run| run.time.as_second()).collect()
    }

    fn export(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.store.export(&mut bytes).unwrap().unwrap();
        bytes
    }

    fn import(&mut self, other: &Self) -> usize {
        self.store.import(&[read(&other.export()).unwrap()]).unwrap().added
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
fn a_partial_run_replaces_only_its_own_tests_and_the_last_pass_is_remembered() {
    let mut history = History::new();
    history.record(at(2), &[("a", Passed), ("b", Passed)]);
    history.record(at(3), &[("b", Failed)]);
    history.record(at(1), &[("a", Passed), ("b", Passed)]);
    assert_eq!(history.traced(), "a@2 b@3");
    assert_eq!(history.store.last_traced_pass(&id("b"), "").unwrap(), Some(1));
}

#[test]
fn a_test_is_forgotten_only_when_its_edited_file_is_collected_without_it() {
    let mut history = History::new();
    history.record(at(1), &[("a", Passed), ("b", Passed)]);
    history.record(Setting { collected: &["b"], ..at(2) }, &[("b", Passed)]);
    assert_eq!(history.traced(), "a@1 b@2");
    history.record(Setting { collected: &["b"], content: 2, ..at(3) }, &[("b", Passed)]);
    assert_eq!(history.traced(), "b@3");
}

#[test]
fn pruning_keeps_evidence_and_a_failing_tests_last_pass() {
    let mut history = History::new();
    history.record(Setting { content: 9, ..at(1) }, &[("a", Passed), ("b", Passed)]);
    history.record(at(2), &[("a", Passed)]);
    history.record(at(3), &[("b", Passed)]);
    history.record(at(4), &[("b", Failed)]);
    history.record(at(5), &[("b", Failed)]);
    assert_eq!(history.store.prune_runs(0, |_| true).unwrap(), 2);
    history.store.prune_snapshots(Timestamp::now()).unwrap();
    assert_eq!(history.seconds(), [2, 3, 5]);
    assert_eq!(history.store.shape(ContentId(9)).unwrap(), None);
    assert!(history.store.shape(ContentId(1)).unwrap().is_some());
    assert!(history.store.line_hashes(ContentId(1)).unwrap().is_some());
    assert_eq!(history.store.prune_runs(0, |_| false).unwrap(), 1);
}

#[test]
fn an_import_gives_the_same_history_once() {
    let (mut there, mut here) = (History::new(), History::new());
    there.record(at(1), &[("a", Passed), ("b", Passed)]);
    there.record(Setting { content: u64::MAX, ..at(2) }, &[("b", Failed)]);
    assert_eq!((here.import(&there), here.import(&there)), (2, 0));
    assert_eq!(here.traced(), "a@1 b@2");
    assert_eq!(here.store.traces(1).unwrap(), there.store.traces(1).unwrap());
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
        let [whole] = WholeRun::all(history.store.runs().unwrap()).try_into().unwrap();
        let is_complete = history.store.run_with_manifest(1).unwrap().0.complete;
        assert_eq!(is_complete, whole.run.complete);
        (is_complete, whole.run.counts.passed, whole.shards.unwrap().missing)
    };
    assert_eq!(whole(&first), (false, 2, vec![2]));
    first.import(&second);
    assert_eq!(first.store.prune_runs(0, |_| true).unwrap(), 0);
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
    let newer = edited(&export, r#""version":1"#, r#""version":2"#);
    assert!(matches!(read(&newer), Err(ExportFault::Newer(2))));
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
