//! An artifact as every door shows it.

use jiff::Timestamp;
use knockon_artifacts::Entry;
use knockon_model::{RepoPath, Warning};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Answer;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    pub artifact_id: String,
    pub artifact_path: RepoPath,
    pub source_path: RepoPath,
    #[serde(rename = "type")]
    pub kind: String,
    pub created_at: Timestamp,
    pub state: ArtifactState,
    /// A newer version of it exists, so it is only kept as history and need not be refreshed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    /// Absent unless knockon generated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The document was changed after knockon wrote it.
    pub edited: bool,
    /// Why it is not fresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Where the text that this call replaced or deleted is kept, if it cannot be made again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup_path: Option<RepoPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ArtifactState {
    Fresh,
    Stale,
    Orphaned,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ArtifactList {
    pub artifacts: Vec<Artifact>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

impl Answer for ArtifactList {
    const LISTS: &'static [&'static str] = &["artifacts"];
}

impl Artifact {
    pub(super) fn new(entry: &Entry, state: ArtifactState, reason: Option<String>) -> Self {
        Self {
            artifact_id: entry.id.clone(),
            artifact_path: entry.artifact_path.clone(),
            source_path: entry.source_path.clone(),
            kind: entry.kind.clone(),
            created_at: entry.created_at,
            state,
            superseded: entry.superseded && state != ArtifactState::Orphaned,
            model: entry.model.clone(),
            edited: entry.edited,
            reason,
            backup_path: None,
        }
    }
}
