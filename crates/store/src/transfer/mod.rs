//! The file that carries runs to another machine: JSON Lines in gzip, whose checksum shows damage.
//!
//! `docs/formats.md` describes it. A change that an older knockon would misread raises [`VERSION`].

mod export;
mod import;
mod read;

use std::collections::BTreeSet;

pub use import::ImportedRuns;
use jiff::Timestamp;
use knockon_model::{ContentId, LineHashes, Manifest, RepoPath, Run, Shape, TestResult};
pub use read::{Export, ExportFault};
use serde::{Deserialize, Serialize};

use crate::SeenCoverage;
use crate::compact::CompactTraces;

const FORMAT: &str = "knockon-runs";
const VERSION: u32 = 1;

/// The first line, which every version will begin with.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// Any later line.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Record {
    Reports(BTreeSet<RepoPath>),
    Content { id: ContentId, hashes: LineHashes, shape: Option<Shape> },
    Manifest { number: i64, files: Manifest },
    Run(Box<RunRecord>),
}

#[derive(Serialize, Deserialize)]
struct RunRecord {
    about: Run,
    digest: Option<String>,
    /// The number of a manifest on an earlier line.
    manifest: i64,
    results: Vec<TestResult>,
    coverage: Option<CoverageRecord>,
    traces: Option<CompactTraces>,
}

#[derive(Serialize, Deserialize)]
struct CoverageRecord {
    time: Timestamp,
    #[serde(flatten)]
    seen: SeenCoverage,
}
