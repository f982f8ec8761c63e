//! Saving a document that was written elsewhere.

use knockon_artifacts::{ArtifactType, Document, Format};
use knockon_model::Files;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ArtifactList, Sources, check_is_outside_tree, index_backup_warning};
use crate::{Call, Error, Result};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveInput {
    /// The file or folder that it is about; "." for the project
    pub path: String,
    /// Such as summary or test-plan
    #[serde(rename = "type")]
    pub kind: String,
    pub content: String,
    /// Default: markdown
    pub format: Option<Format>,
}

pub fn save(call: Call<'_>, input: SaveInput) -> Result<ArtifactList> {
    let (kind, format) = (ArtifactType::parse(&input.kind)?, input.format.unwrap_or_default());
    let content = input.content.trim_start_matches('\u{feff}').to_owned();
    check_content(&content, format)?;
    let (source, files) = (call.path(&input.path)?, call.checkout()?);
    check_is_outside_tree(&source, files.settings())?;
    if !source.is_root() {
        call.files_at(files.tree(), &source)?;
    }
    let sources = Sources::new(call, &files);
    let origin = sources.origin(&source)?;
    let document = Document { source, kind, format, content, origin, recipe: None, replaces: None };
    let tree = call.artifact_tree(files.settings());
    let changes = call.lock_artifacts(&tree)?.save(&[document])?;
    Ok(ArtifactList {
        warnings: index_backup_warning(&changes).into_iter().collect(),
        artifacts: changes.outcomes.into_iter().map(|it| sources.outcome(it)).collect(),
    })
}

fn check_content(content: &str, format: Format) -> Result<()> {
    let refuse = |message: String, help| Err(Error::new("INVALID_ARTIFACT_CONTENT", message, help));
    if content.trim().is_empty() {
        return refuse("the document is empty".into(), "give its text; nothing was changed");
    }
    if content.contains('\0') {
        return refuse("the document is not text".into(), "give Markdown or JSON, in UTF-8");
    }
    if format == Format::Json
        && let Err(error) = serde_json::from_str::<IgnoredAny>(content)
    {
        return refuse(
            format!("the document is not JSON: {error}"),
            "correct it, or save it as markdown",
        );
    }
    Ok(())
}
