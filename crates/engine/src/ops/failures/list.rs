//! The recorded failures, each in a few words.

use jiff::Timestamp;
use knockon_model::text::shortened;
use knockon_model::{FailureRecord, FailureStatus, RepoPath, TestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answer, Call, Result};

/// A list shows this much of a message.
const MESSAGE_LETTERS: usize = 500;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListInput {
    /// Only failures with this status
    pub status: Option<FailureStatus>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailureList {
    pub total: usize,
    pub failures: Vec<FailureSummary>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FailureSummary {
    pub id: String,
    pub status: FailureStatus,
    pub test_name: TestId,
    /// The deepest frame inside the project; else the test's file.
    pub file_path: Option<RepoPath>,
    pub line_number: Option<u32>,
    pub error_type: String,
    pub error_message: String,
    /// Shared by failures with one cause.
    pub group_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub count: u32,
    /// It has both passed and failed on the same content.
    pub flaky: bool,
    /// It is resolved because its test was deleted or renamed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    pub last_seen: Timestamp,
}

impl Answer for FailureList {
    const LISTS: &'static [&'static str] = &["failures"];
}

pub fn list(call: Call<'_>, input: ListInput) -> Result<FailureList> {
    let mut records = call.workspace.failures(true)?;
    records.retain(|record| input.status.is_none_or(|status| status == record.status));
    Ok(FailureList {
        total: records.len(),
        failures: records.iter().map(FailureSummary::from).collect(),
    })
}

impl FailureSummary {
    /// The error's type and its message, as far as it has them.
    pub fn error(&self) -> String {
        let parts = [self.error_type.as_str(), &self.error_message];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
    }
}

impl From<&FailureRecord> for FailureSummary {
    fn from(record: &FailureRecord) -> Self {
        let (failure, place) = (&record.failure, record.failure.location());
        let error_message = shortened(&failure.message, MESSAGE_LETTERS);
        Self {
            id: record.id.clone(),
            status: record.status,
            test_name: record.test.clone(),
            file_path: place.map(|(path, _)| path).or(record.test_file.as_ref()).cloned(),
            line_number: place.map(|(_, frame)| frame.line),
            error_type: failure.error_type.clone(),
            error_message,
            group_id: knockon_failures::group_id(&record.test, failure),
            label: record.label.clone(),
            count: record.count,
            flaky: record.trail.flaky,
            removed: record.trail.removed,
            last_seen: record.last_seen,
        }
    }
}
