//! The artifacts at or below a path.

use knockon_artifacts::{ArtifactType, Entry};
use knockon_model::{Files, RepoPath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Artifact, ArtifactList, Sources};
use crate::{Call, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ListInput {
    /// Only those about this file, or this folder and what is in it
    pub path: Option<String>,
    /// Only these types
    #[serde(default)]
    pub type_filter: Vec<String>,
}

pub fn list(call: Call<'_>, input: ListInput) -> Result<ArtifactList> {
    let path = input.path.filter(|path| !path.is_empty()).map(|path| call.path(&path));
    let path = path.transpose()?.unwrap_or_default();
    let kinds = input.type_filter.iter().map(|kind| Ok(ArtifactType::parse(kind)?));
    let kinds: Vec<_> = kinds.collect::<Result<_>>()?;
    let mut listing = call.artifact_tree(&call.workspace.settings()?).entries()?;
    let entries = &mut listing.entries;
    check_is_known(call, entries, &path)?;
    entries.retain(|entry| is_at(entry, &path));
    entries.retain(|entry| kinds.is_empty() || kinds.iter().any(|it| it.as_str() == entry.kind));
    Ok(ArtifactList { artifacts: with_states(call, entries)?, warnings: listing.warnings })
}

pub(super) fn is_at(entry: &Entry, path: &RepoPath) -> bool {
    entry.source_path.is_in(path) || entry.artifact_path.is_in(path)
}

/// A path that is gone can still have artifacts.
pub(super) fn check_is_known(call: Call<'_>, entries: &[Entry], path: &RepoPath) -> Result<()> {
    if entries.iter().any(|it| is_at(it, path)) || call.workspace.root.absolute(path).exists() {
        return Ok(());
    }
    Err(call.not_in_project(call.checkout()?.tree(), path))
}

/// Does not walk the project for the sake of no artifacts.
pub(super) fn with_states(call: Call<'_>, entries: &[Entry]) -> Result<Vec<Artifact>> {
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let files = call.checkout()?;
    let sources = Sources::new(call, &files);
    Ok(entries.iter().map(|entry| sources.artifact(entry)).collect())
}
