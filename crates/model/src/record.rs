//! A failing test, followed across runs.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Failure, RepoPath, TestId};

/// One test's failure under one label. It keeps its id when it resolves and returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailureRecord {
    pub id: String,
    pub test: TestId,
    pub test_file: Option<RepoPath>,
    pub label: String,
    pub status: FailureStatus,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// In how many runs it failed.
    pub count: u32,
    /// As it last failed.
    pub failure: Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureStatus {
    New,
    InProgress,
    Resolved,
}

/// The last word on one test under one label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LatestResult {
    pub test: TestId,
    pub file: Option<RepoPath>,
    pub label: String,
    pub outcome: crate::Outcome,
    /// The store's number for the run.
    pub run: i64,
}
