//! The lines of an export. A history of format 1 holds its runs in the same form.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use knockon_model::{
    ContentId, Inputs, LineHashes, LineSet, Manifest, RepoPath, Run, Shape, TestId, TestList,
    TestProcess, TestResult, TestTrace, Traces,
};
use knockon_secrets::IdMasker;
use serde::{Deserialize, Serialize};

use crate::compact::CompactContexts;
use crate::{NewCoverage, NewRun, NewTraces, SeenCoverage};

pub const FORMAT: &str = "knockon-runs";
/// A change that an older knockon would misread raises this.
pub const VERSION: u32 = 2;
const MAX_SHARDS: u32 = 100_000;

/// The first line, which every version will begin with.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u32,
}

/// Any later line.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    Reports(BTreeSet<RepoPath>),
    Content { id: ContentId, hashes: LineHashes, shape: Option<Shape> },
    Manifest { number: i64, files: Manifest },
    Run(Box<RunRecord>),
}

#[derive(Serialize, Deserialize)]
pub struct RunRecord {
    pub about: Run,
    pub digest: Option<String>,
    /// The number of a manifest on an earlier line.
    pub manifest: i64,
    pub results: Vec<TestResult>,
    pub coverage: Option<CoverageRecord>,
    pub traces: Option<TracesRecord>,
    /// Where this is missing, the tests that `traces` has as collected stand in.
    pub lists: Option<Vec<TestList>>,
    pub inputs: Option<Inputs>,
}

#[derive(Serialize, Deserialize)]
pub struct CoverageRecord {
    pub time: Timestamp,
    #[serde(flatten)]
    pub seen: SeenCoverage,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub superseded: BTreeMap<RepoPath, LineSet>,
}

#[derive(Serialize, Deserialize)]
pub struct TracesRecord {
    #[serde(flatten)]
    pub contexts: CompactContexts,
    pub tests: Vec<TestTrace>,
    pub collected: Vec<TestId>,
    /// Files of which `collected` may lack some tests.
    pub partly_collected: Vec<RepoPath>,
    pub packages: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<TestProcess>,
}

/// A run whose parts are known to fit together.
#[derive(Debug)]
pub struct CheckedRun {
    pub run: Run,
    pub manifest: i64,
    digest: Option<String>,
    results: Vec<TestResult>,
    lists: Vec<TestList>,
    coverage: Option<NewCoverage>,
    traces: Option<NewTraces>,
    inputs: Option<Inputs>,
}

impl RunRecord {
    /// The error reads on from "the line". Times after `now` are taken as `now`, since a run from a
    /// machine whose clock is ahead must not outrank those that follow it here.
    pub fn check(
        mut self,
        now: Timestamp,
        masker: &mut IdMasker,
    ) -> Result<CheckedRun, &'static str> {
        self.mask_ids(masker);
        let Self { about, digest, manifest, results, coverage, traces, lists, inputs } = self;
        let mut ids = HashSet::new();
        if !results.iter().all(|result| ids.insert(&result.id)) {
            return Err("has two results for one test");
        }
        let shard = about.shard.as_ref();
        if shard.is_some_and(|it| it.count > MAX_SHARDS || !(1..=it.count).contains(&it.index)) {
            return Err("has a shard outside its split");
        }
        let lists = lists.or_else(|| traces.as_ref().map(TracesRecord::lists)).unwrap_or_default();
        let traces = traces.map(|it| it.expand().ok_or("has an index that leads nowhere"));
        let past = |time: Timestamp| time.min(now).max(Timestamp::UNIX_EPOCH);
        Ok(CheckedRun {
            run: Run { time: past(about.time), ..about },
            digest,
            manifest,
            results,
            lists,
            inputs,
            coverage: coverage.map(|CoverageRecord { time, seen, superseded }| NewCoverage {
                time: past(time),
                seen,
                superseded,
                hashes: Vec::new(),
            }),
            traces: traces.transpose()?.map(|traces| NewTraces { traces, ..NewTraces::default() }),
        })
    }

    /// Anything may have written the record, and the first release left secrets in ids. Where two
    /// ids mask alike, the order of collection numbers them, as it will in a new run.
    pub fn mask_ids(&mut self, masker: &mut IdMasker) {
        let lists = self.lists.iter_mut().flatten();
        let listed = lists.flat_map(|list| list.tests.iter_mut().chain(&mut list.deselected));
        let traced = self.traces.iter_mut().flat_map(|traces| {
            traces.collected.iter_mut().chain(traces.tests.iter_mut().map(|test| &mut test.id))
        });
        let missed = self.about.audit.iter_mut().flat_map(|audit| &mut audit.missed_tests);
        for id in listed.chain(traced).chain(missed) {
            masker.mask(&mut id.0);
        }
        masker.mask_results(&mut self.results);
    }
}

impl TracesRecord {
    fn lists(&self) -> Vec<TestList> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for test in &self.collected {
            by_file.entry(test.file()).or_default().push(test.clone());
        }
        let list = |(file, tests)| {
            let file =
                RepoPath::root().join(file).filter(|it| !self.partly_collected.contains(it))?;
            Some(TestList { file, tests, deselected: Vec::new() })
        };
        by_file.into_iter().filter_map(list).collect()
    }

    fn expand(self) -> Option<Traces> {
        let (files, contexts) = self.contexts.expand()?;
        Some(Traces {
            files,
            contexts,
            tests: self.tests,
            packages: self.packages,
            written: Vec::new(),
            process: self.process,
        })
        .filter(Traces::is_sound)
    }
}

impl CheckedRun {
    pub fn with<'a>(&'a self, manifest: &'a Manifest) -> NewRun<'a> {
        NewRun {
            run: &self.run,
            manifest,
            results: &self.results,
            lists: &self.lists,
            digest: self.digest.as_deref(),
            coverage: self.coverage.as_ref(),
            traces: self.traces.as_ref(),
            inputs: self.inputs.as_ref(),
        }
    }
}
