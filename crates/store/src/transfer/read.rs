//! Reads an export to its end and checks it, before anything is written.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use jiff::Timestamp;
use knockon_model::{ContentId, LineHashes, Manifest, RepoPath, Shape, Span};
use knockon_secrets::IdMasker;

use super::records::{CheckedRun, FORMAT, Header, Record, VERSION};

const MAX_HEADER: u64 = 1024;

/// A whole and sound export.
#[derive(Debug, Default)]
pub struct Export {
    /// The project's files that are no part of any change.
    pub reports: BTreeSet<RepoPath>,
    pub(super) hashes: Vec<(ContentId, LineHashes)>,
    pub(super) shapes: Vec<(ContentId, Shape)>,
    pub(super) manifests: HashMap<i64, Manifest>,
    pub(super) runs: Vec<CheckedRun>,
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
            1..=VERSION => {}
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
            let record = serde_json::from_slice(&line).map_err(|_| at("is not a record"))?;
            export.add(record, now, &mut masker).map_err(at)?;
        }
        Ok(export)
    }

    fn add(
        &mut self,
        record: Record,
        now: Timestamp,
        masker: &mut IdMasker,
    ) -> Result<(), &'static str> {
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
                self.runs.push(run.check(now, masker)?);
            }
            Record::Run(_) => return Err("names a manifest that is not there"),
        }
        Ok(())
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
