//! Deleting one artifact.

use knockon_model::Warning;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Artifact, ArtifactRef, Sources, index_backup_warning};
use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct DeletedArtifact {
    pub deleted: Artifact,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

impl Answer for DeletedArtifact {}

pub fn delete(call: Call<'_>, wanted: ArtifactRef) -> Result<DeletedArtifact> {
    let tree = call.artifact_tree(&call.workspace.settings()?);
    let path = wanted.find(call, &tree.entries()?.entries)?.artifact_path.clone();
    let files = call.checkout()?;
    let mut changes = call.lock_artifacts(&tree)?.delete(std::slice::from_ref(&path))?;
    let outcome = changes.outcomes.pop().ok_or_else(|| {
        Error::new(
            "ARTIFACT_NOT_FOUND",
            format!("{path} was deleted meanwhile"),
            "nothing is left to do",
        )
    })?;
    let warnings = index_backup_warning(&changes).into_iter().collect();
    Ok(DeletedArtifact { deleted: Sources::new(call, &files).outcome(outcome), warnings })
}
