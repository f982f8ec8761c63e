//! Reads an export to its end and checks it, before anything is written.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use jiff::Timestamp;
use knockon_model::{ContentId, LineHashes, Manifest, RepoPath, Run, Shape, Span, TestResult};
use knockon_secrets::IdMasker;

use super::{FORMAT, Header, Record, RunRecord, VERSION};
use crate::compact::CompactTraces;
use crate::{NewCoverage, NewTraces};

const MAX_HEADER: u64 = 1024;
const MAX_SHARDS: u32 = 100_000;

/// A whole and sound export.
#[derive(Debug, Default)]
pub struct Export {
    /// The project's files that are no part of any change.
    pub reports: BTreeSet<RepoPath>,
    pub(super) hashes: Vec<(ContentId, LineHashes)>,
    pub(super) shapes: Vec<(ContentId, Shape)>,
    pub(super) manifests: HashMap<i64, Manifest>,
    pub(super) runs: Vec<ExportedRun>,
}

#[derive(Debug)]
pub(super) struct ExportedRun {
    pub run: Run,
    pub digest: Option<String>,
    pub manifest: i64,
    pub results: Vec<TestResult>,
    pub coverage: Option<NewCoverage>,
    pub traces: Option<NewTraces>,
}

/// Each reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ExportFault {
    #[error("is not an export of knockon's runs")]
    Foreign,
    #[error("was written by a newer knockon (version {0}; this one reads up to {VERSION})")]
    Newer(u32),
    #[error("unpacks to more than the limit of {} MB", .0 >> 20)]
    TooLarge(u64),
    #[error("is damaged or cut short: {0}")]
    Damaged(String),
}

impl Export {
    /// `limit` is in unpacked bytes.
    pub fn read(file: impl Read, limit: u64) -> Result<Self, ExportFault> {
        let damaged = |error: io::Error| ExportFault::Damaged(error.to_string());
        let mut file = BufReader::new(file);
        if !file.fill_buf().map_err(damaged)?.starts_with(&[0x1f, 0x8b]) {
            return Err(ExportFault::Foreign);
        }
        let mut text = BufReader::new(MultiGzDecoder::new(file)).take(limit.saturating_add(1));
        let mut line = Vec::new();
        text.by_ref().take(MAX_HEADER).read_until(b'\n', &mut line).map_err(damaged)?;
        let header = serde_json::from_slice::<Header>(&line).ok();
        match header.filter(|it| it.format == FORMAT).ok_or(ExportFault::Foreign)?.version {
            VERSION => {}
            0 => return Err(ExportFault::Foreign),
            newer => return Err(ExportFault::Newer(newer)),
        }
        let (mut export, now) = (Self::default(), Timestamp::now());
        let mut masker = IdMasker::from_environment();
        for number in 2.. {
            line.clear();
            let length = text.read_until(b'\n', &mut line).map_err(damaged)?;
            if text.limit() == 0 {
                return Err(ExportFault::TooLarge(limit));
            } else if length == 0 {
                break;
            }
            let at = |fault: &str| ExportFault::Damaged(format!("line {number} {fault}"));
            let mut record = serde_json::from_slice(&line).map_err(|_| at("is not a record"))?;
            // Anything may have written the file, and the first release left secrets in ids.
            if let Record::Run(run) = &mut record {
                for id in run.traces.iter_mut().flat_map(CompactTraces::ids_mut) {
                    masker.mask(&mut id.0);
                }
                masker.mask_results(&mut run.results);
            }
            export.add(record, now).map_err(at)?;
        }
        Ok(export)
    }

    fn add(&mut self, record: Record, now: Timestamp) -> Result<(), &'static str> {
        match record {
            Record::Reports(paths) => self.reports.extend(paths),
            Record::Content { id, hashes, shape } => {
                if id == ContentId::UNKNOWN || !shape.as_ref().is_none_or(is_sound) {
                    return Err("has a content that cannot be");
                }
                self.hashes.push((id, hashes));
                self.shapes.extend(shape.map(|shape| (id, shape)));
            }
            Record::Manifest { number, files } => {
                let is_sorted = files.0.is_sorted_by(|a, b| a.0 < b.0);
                if !is_sorted || self.manifests.insert(number, files).is_some() {
                    return Err("has a manifest that is repeated or out of order");
                }
            }
            Record::Run(run) if self.manifests.contains_key(&run.manifest) => {
                self.runs.push(ExportedRun::of(*run, now)?);
            }
            Record::Run(_) => return Err("names a manifest that is not there"),
        }
        Ok(())
    }
}

impl ExportedRun {
    fn of(record: RunRecord, now: Timestamp) -> Result<Self, &'static str> {
        let RunRecord { about, digest, manifest, results, coverage, traces } = record;
        let mut ids = HashSet::new();
        if !results.iter().all(|result| ids.insert(&result.id)) {
            return Err("has two results for one test");
        }
        let shard = about.shard.as_ref();
        if shard.is_some_and(|it| it.count > MAX_SHARDS || !(1..=it.count).contains(&it.index)) {
            return Err("has a shard outside its split");
        }
        let traces = traces.map(|it| it.expand().ok_or("has an index that leads nowhere"));
        // A run from a machine whose clock is ahead must not outrank those that follow it here.
        let past = |time: Timestamp| time.min(now).max(Timestamp::UNIX_EPOCH);
        Ok(Self {
            run: Run { time: past(about.time), ..about },
            digest,
            manifest,
            results,
            coverage: coverage.map(|it| NewCoverage {
                time: past(it.time),
                seen: it.seen,
                hashes: Vec::new(),
            }),
            traces: traces.transpose()?.map(|traces| NewTraces { traces, ..NewTraces::default() }),
        })
    }
}

fn is_sound(shape: &Shape) -> bool {
    let fits =
        |it: Span| 1 <= it.first && it.first <= it.last && it.last as usize <= shape.lines.len();
    shape.statements.iter().all(|it| fits(it.span))
        && shape.functions.iter().all(|it| {
            fits(it.span) && it.body.last == it.span.last && it.body.first > it.span.first
        })
}
