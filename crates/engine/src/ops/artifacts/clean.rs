//! Deleting the artifacts whose source is gone.

use knockon_artifacts::Entry;
use knockon_model::Warning;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Artifact, ArtifactState, Sources, index_backup_warning};
use crate::{Answer, Call, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CleanInput {
    /// Only say what would be deleted
    #[serde(default)]
    pub dry_run: bool,
    /// Only these orphans, such as those that a dry run showed
    pub artifact_ids: Option<Vec<String>>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cleaned {
    pub dry_run: bool,
    pub artifacts: Vec<Artifact>,
    pub warnings: Vec<Warning>,
}

impl Answer for Cleaned {
    const LISTS: &'static [&'static str] = &["artifacts"];
}

pub fn clean(call: Call<'_>, CleanInput { dry_run, artifact_ids }: CleanInput) -> Result<Cleaned> {
    let tree = call.artifact_tree(&call.workspace.settings()?);
    let (listing, files) = (tree.entries()?, call.checkout()?);
    let sources = Sources::new(call, &files);
    let is_chosen =
        |entry: &&Entry| artifact_ids.as_ref().is_none_or(|ids| ids.contains(&entry.id));
    let (mut artifacts, mut warnings) = (Vec::new(), listing.warnings);
    for entry in listing.entries.iter().filter(is_chosen) {
        let (artifact, path) = (sources.artifact(entry), &entry.artifact_path);
        match artifact.state {
            ArtifactState::Orphaned if entry.unindexed => {
                let message = format!(
                    "{path} is kept, as it is not in the index; remove it yourself if it is not needed"
                );
                warnings.push(Warning::new("not_an_artifact", message).at(path));
            }
            ArtifactState::Orphaned => artifacts.push(artifact),
            _ => {}
        }
    }
    if !dry_run && !artifacts.is_empty() {
        let paths: Vec<_> = artifacts.into_iter().map(|it| it.artifact_path).collect();
        let deleted = call.lock_artifacts(&tree)?.delete(&paths)?;
        warnings.extend(index_backup_warning(&deleted));
        artifacts = deleted.outcomes.into_iter().map(|it| sources.outcome(it)).collect();
    }
    Ok(Cleaned { dry_run, artifacts, warnings })
}
