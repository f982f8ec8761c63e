//! The `[artifacts]` table of `knockon.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Globs, Language, RepoPath};

#[derive(Clone, Debug)]
pub struct ArtifactSettings {
    /// A folder strictly inside the project, reached through no link if the project names it.
    pub root: RepoPath,
    pub conflict: Conflict,
    /// One file name, which holds `{type}` and ends in `.{ext}`.
    pub file_name: String,
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub max_output_tokens: Option<u64>,
    pub max_files_per_folder: usize,
    pub max_file_size_kb: u64,
    /// The most tokens of context in one request.
    pub token_budget: u64,
    /// Which of a folder's files may be sent. Empty means all.
    pub include: Globs,
    pub exclude: Globs,
}

/// What happens to an artifact when another of its source and type is written. With
/// `Timestamp` it stays, and the new one has the time in its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(description = "")]
pub enum Conflict {
    #[default]
    Overwrite,
    Timestamp,
}

impl Default for ArtifactSettings {
    fn default() -> Self {
        Self {
            root: RepoPath::from_normal(Self::USUAL_ROOT),
            conflict: Conflict::default(),
            file_name: "{type}.{ext}".to_owned(),
            model: None,
            temperature: None,
            max_output_tokens: None,
            max_files_per_folder: 20,
            max_file_size_kb: 512,
            token_budget: 100_000,
            include: Globs::default(),
            exclude: Globs::default(),
        }
    }
}

impl ArtifactSettings {
    pub const USUAL_ROOT: &str = ".artifacts";

    /// Whether a file belongs to the artifacts tree, and so not to the project. Source code never
    /// does. A root that was moved may be shared, so there only what knockon could have written does.
    pub fn holds(&self, file: &RepoPath) -> bool {
        let Some(place) = file.relative_to(&self.root) else { return false };
        let is_document = || {
            let extension = file.extension().map(str::to_lowercase);
            place.contains('/')
                && !file.name().starts_with('.')
                && matches!(extension.as_deref(), Some("md" | "json"))
        };
        let top = place.split('/').next().unwrap_or_default();
        let is_own = [".index.json", ".backups", ".drafts"].contains(&top);
        Language::of(file).is_none() && (self.root == Self::USUAL_ROOT || is_own || is_document())
    }
}
