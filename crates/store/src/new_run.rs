//! A run on its way into the history.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{
    ContentId, Coverage, Inputs, LineHashes, LineSet, Manifest, RepoPath, Run, Shape, TestList,
    TestResult, Traces,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct NewRun<'a> {
    pub run: &'a Run,
    pub manifest: &'a Manifest,
    /// No id may repeat.
    pub results: &'a [TestResult],
    /// At most one for a file.
    pub lists: &'a [TestList],
    /// Of the reports that it was read from.
    pub digest: Option<&'a str>,
    pub coverage: Option<&'a NewCoverage>,
    pub traces: Option<&'a NewTraces>,
    pub inputs: Option<&'a Inputs>,
}

#[derive(Clone, Debug, Default)]
pub struct NewTraces {
    pub traces: Traces,
    /// Of the contents that the history lacks.
    pub hashes: Vec<(ContentId, LineHashes)>,
    pub shapes: Vec<(ContentId, Shape)>,
}

/// Also that of a snapshot.
#[derive(Clone, Debug, Default)]
pub struct NewCoverage {
    /// When a run's last report was written, or a snapshot was taken.
    pub time: Timestamp,
    pub seen: SeenCoverage,
    /// Of an exported run: lines that `seen` has as uncovered, since their tests have run again.
    pub superseded: BTreeMap<RepoPath, LineSet>,
    pub hashes: Vec<(ContentId, LineHashes)>,
}

/// Coverage, and the contents that its line numbers refer to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenCoverage {
    pub coverage: Coverage,
    /// A file that is missing here was edited before its content could be seen.
    pub contents: BTreeMap<RepoPath, ContentId>,
    /// Of a snapshot: the runs and reports that it was taken from.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub sources: BTreeSet<String>,
}
