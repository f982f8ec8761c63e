//! One artifact, found by its path or its id.

use knockon_artifacts::Entry;
use knockon_model::RepoPath;
use knockon_model::text::shortened;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Artifact, Sources};
use crate::{Answer, Call, Door, Error, Result};

/// The shortest start of an id that may stand for it.
const ID_LETTERS: usize = 6;
/// How many letters of the prompt an agent gets.
const AGENT_PROMPT: usize = 1000;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ArtifactRef {
    pub artifact_path: Option<String>,
    pub artifact_id: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ArtifactContent {
    #[serde(flatten)]
    pub artifact: Artifact,
    /// What the model was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub content: String,
}

impl Answer for ArtifactContent {
    const TEXT: Option<&'static str> = Some("content");
}

pub fn get(call: Call<'_>, wanted: ArtifactRef) -> Result<ArtifactContent> {
    let tree = call.artifact_tree(&call.workspace.settings()?);
    let listing = tree.entries()?;
    let entry = wanted.find(call, &listing.entries)?;
    let artifact = Sources::new(call, &call.checkout()?).artifact(entry);
    let prompt = entry.prompt.as_ref().map(|prompt| match call.door {
        Door::Mcp => shortened(prompt, AGENT_PROMPT),
        Door::CommandLine | Door::Http => prompt.clone(),
    });
    Ok(ArtifactContent { artifact, prompt, content: tree.read(entry)? })
}

impl ArtifactRef {
    /// For a word that may be either.
    pub fn typed(word: String) -> Self {
        if word.len() >= ID_LETTERS && word.bytes().all(|letter| letter.is_ascii_hexdigit()) {
            Self { artifact_id: Some(word), artifact_path: None }
        } else {
            Self { artifact_path: Some(word), artifact_id: None }
        }
    }

    pub(super) fn find<'e>(&self, call: Call<'_>, entries: &'e [Entry]) -> Result<&'e Entry> {
        let given = |field: &Option<String>| field.clone().filter(|text| !text.trim().is_empty());
        let path = given(&self.artifact_path).map(|path| call.path(&path)).transpose()?;
        let id = given(&self.artifact_id).map(|id| id.trim().to_lowercase());
        let named = match (&path, &id) {
            (Some(path), Some(id)) => format!("both the path {path} and the id {id:.64}"),
            (Some(path), None) => format!("the path {path}"),
            (None, Some(id)) => format!("the id {id:.64}"),
            (None, None) => {
                let help = "give artifactPath or artifactId";
                return Err(Error::invalid_arguments("no artifact is named", help));
            }
        };
        let mut found = entries.iter().filter(|entry| {
            path.as_ref().is_none_or(|path| entry.artifact_path == *path)
                && id.as_ref().is_none_or(|id| id.len() >= ID_LETTERS && entry.id.starts_with(id))
        });
        match (found.next(), found.next()) {
            (Some(entry), None) => Ok(entry),
            (Some(_), Some(_)) => Err(Error::invalid_arguments(
                format!("several artifacts have {named}"),
                "give the whole id",
            )),
            _ => Err(Error::new(
                "ARTIFACT_NOT_FOUND",
                format!("no artifact has {named}"),
                way_out(path, entries),
            )),
        }
    }
}

/// The likeliest slip is to name the source.
fn way_out(path: Option<RepoPath>, entries: &[Entry]) -> String {
    let about = entries.iter().filter(|entry| Some(&entry.source_path) == path.as_ref());
    let paths: Vec<_> = about.take(3).map(|entry| entry.artifact_path.as_str()).collect();
    if paths.is_empty() {
        "`knockon artifacts list` or the tool list_artifacts shows them all".to_owned()
    } else {
        format!("did you mean {}?", paths.join(" or "))
    }
}
