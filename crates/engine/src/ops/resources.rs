//! Source files and artifacts, for clients that read them whole.

use std::path::Path;

use knockon_model::{Files, Language, RepoPath, text};
use knockon_secrets::redact_source;

use crate::readable::{self, Withheld};
use crate::{Call, Error, Result};

/// In the order of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResourceKind {
    Artifact,
    Source,
}

/// Every artifact and every file of source code, sorted.
pub fn list(call: Call<'_>) -> Result<Vec<(ResourceKind, RepoPath)>> {
    let files = call.checkout()?;
    let settings = files.settings();
    let entries = call.artifact_tree(settings).entries()?.entries.into_iter();
    let artifacts = entries.filter(|entry| !is_stray_secret(entry));
    let sources = files.tree().paths().iter().filter(|path| {
        Language::of(path).is_some() && !settings.excludes(path) && !readable::is_secret(path)
    });
    let artifacts = artifacts.map(|entry| (ResourceKind::Artifact, entry.artifact_path));
    Ok(artifacts.chain(sources.map(|path| (ResourceKind::Source, path.clone()))).collect())
}

pub fn read(call: Call<'_>, kind: ResourceKind, typed: &str) -> Result<String> {
    let path = unresolved(call, typed)?;
    match kind {
        ResourceKind::Artifact => artifact(call, &path),
        ResourceKind::Source => source(call, &path),
    }
}

fn source(call: Call<'_>, path: &RepoPath) -> Result<String> {
    let files = call.checkout()?;
    let limit = files.settings().artifacts.max_file_size_kb << 10;
    let bytes = readable::read(&files, path, limit).map_err(|why| why.error(path))?;
    Ok(redact_source(path, &text::decode(&bytes)).into_owned())
}

/// `path` starts at the project's root, or else at the tree's.
fn artifact(call: Call<'_>, path: &RepoPath) -> Result<String> {
    let tree = call.artifact_tree(&call.workspace.settings()?);
    let entries = tree.entries()?.entries;
    let at = |path: &RepoPath| entries.iter().find(|entry| entry.artifact_path == *path);
    match at(path).or_else(|| at(&tree.root().join(path)?)) {
        Some(entry) if is_stray_secret(entry) => Err(Withheld::Secret.error(path)),
        Some(entry) => Ok(tree.read(entry)?),
        None => Err(Error::new(
            "ARTIFACT_NOT_FOUND",
            format!("no artifact has the path {path:.200}"),
            "list_artifacts shows them all",
        )),
    }
}

fn is_stray_secret(entry: &knockon_artifacts::Entry) -> bool {
    entry.unindexed && readable::is_secret(&entry.artifact_path)
}

/// Unlike [`Call::path`], it follows no link, so that a link is seen to be one.
fn unresolved(call: Call<'_>, typed: &str) -> Result<RepoPath> {
    let inside = Path::new(typed).strip_prefix(call.workspace.root()).ok().and_then(Path::to_str);
    RepoPath::parse(inside.unwrap_or(typed)).ok_or_else(|| {
        let message = format!("{typed:.200} is outside the project");
        Error::new("PATH_OUTSIDE_ROOT", message, "give a path from the project's root")
    })
}
