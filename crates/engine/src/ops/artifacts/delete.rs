//! Deleting one artifact.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Artifact, ArtifactRef, Sources};
use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct DeletedArtifact {
    pub deleted: Artifact,
}

impl Answer for DeletedArtifact {}

pub fn delete(call: Call<'_>, wanted: ArtifactRef) -> Result<DeletedArtifact> {
    let tree = call.artifact_tree(&call.workspace.settings()?);
    let path = wanted.find(call, &tree.entries()?.entries)?.artifact_path.clone();
    let files = call.checkout()?;
    let outcome = call.lock_artifacts(&tree)?.delete(std::slice::from_ref(&path))?.pop();
    let outcome = outcome.ok_or_else(|| {
        Error::new(
            "ARTIFACT_NOT_FOUND",
            format!("{path} was deleted meanwhile"),
            "nothing is left to do",
        )
    })?;
    Ok(DeletedArtifact { deleted: Sources::new(call, &files).outcome(outcome) })
}
