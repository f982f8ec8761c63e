//! What the two ways of ranking take and give.

use knockon_model::{FailureRecord, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use super::carried::TracePair;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Suspect {
    pub path: RepoPath,
    pub line: u32,
    pub function: Option<String>,
    /// From 0 to 1. It orders suspects and is no probability.
    pub score: f64,
    pub why: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FailedTest<'a> {
    pub record: &'a FailureRecord,
    /// Which list of changes has what changed since it last passed.
    pub changes: usize,
    pub traces: Option<TracePair<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Ranking {
    pub overall: Vec<Scored>,
    pub by_case: Vec<Option<Scored>>,
}

#[derive(Debug)]
pub(super) struct Scored {
    pub candidate: usize,
    pub score: f64,
    pub why: String,
}
