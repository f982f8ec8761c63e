//! Writing the index again from what is left of it and from the documents.

use knockon_model::RepoPath;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ArtifactList, ListInput, list};
use crate::{Answer, Call, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rebuilt {
    #[serde(flatten)]
    pub list: ArtifactList,
    /// Where the old index is kept, if it was damaged or another tool's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup_path: Option<RepoPath>,
}

impl Answer for Rebuilt {
    const LISTS: &'static [&'static str] = &["artifacts"];
}

pub fn rebuild(call: Call<'_>, (): ()) -> Result<Rebuilt> {
    let tree = call.artifact_tree(&call.workspace.settings()?);
    let backup_path = call.lock_artifacts(&tree)?.rebuild()?.index_backup;
    Ok(Rebuilt { list: list(call, ListInput::default())?, backup_path })
}
