//! A failing test, followed across runs.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Failure, RepoPath, RunNumber, TestId};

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
    pub trail: Trail,
}

/// What has become of a failure since it was first seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trail {
    /// The current walk through the nine steps.
    pub session: String,
    pub resolved_at: Option<Timestamp>,
    /// When the test first passed after it last failed.
    pub verified_at: Option<Timestamp>,
    /// It was closed because its test was deleted or renamed.
    pub removed: bool,
    /// How often it came back after it was resolved.
    pub reopened: u32,
    /// It has both passed and failed on the same content.
    pub flaky: bool,
    /// The store's number for the run in which it last failed.
    pub failed_in: RunNumber,
    /// Likewise for the last pass before that, if one was recorded.
    pub passed_in: Option<RunNumber>,
}

/// What was found at one debugging step. A step that is revisited gets a further note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Note {
    pub session_id: String,
    /// From 1 to 9.
    pub principle_number: u8,
    pub analysis: String,
    /// When the note before it was written, or the session began.
    pub started_at: Timestamp,
    pub completed_at: Timestamp,
}

impl Note {
    pub const STEPS: u8 = 9;

    /// The first step that has no note in `session`.
    pub fn next_step(notes: &[Self], session: &str) -> Option<u8> {
        (1..=Self::STEPS).find(|step| {
            !notes.iter().any(|note| note.principle_number == *step && note.session_id == session)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureStatus {
    New,
    InProgress,
    Resolved,
}
