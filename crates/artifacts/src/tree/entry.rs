//! What is known about one document.

use std::collections::BTreeMap;

use jiff::Timestamp;
use knockon_model::{ContentId, RepoPath, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::ArtifactType;

/// A document in the tree, as the index records it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(default)]
    pub id: String,
    pub source_path: RepoPath,
    pub artifact_path: RepoPath,
    #[serde(rename = "type")]
    pub kind: String,
    pub created_at: Timestamp,
    pub model: Option<String>,
    pub prompt_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub options: Value,
    #[serde(flatten)]
    pub origin: Origin,
    /// Of the document as knockon wrote it; `None` if it was only found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_hash: Option<String>,
    /// Ties `origin` to `content_hash`: in a reformatted index, a merge can make one entry of two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) entry_hash: Option<String>,
    /// Of the file when it was listed; `None` if it could not be read.
    #[serde(skip)]
    pub(super) hash_on_disk: Option<String>,
    /// The file is no longer as knockon wrote it.
    #[serde(skip)]
    pub edited: bool,
    /// The file is in the tree, and the index does not know it.
    #[serde(skip)]
    pub unindexed: bool,
    /// The tree keeps versions, and has a newer one of this document.
    #[serde(skip)]
    pub superseded: bool,
}

/// The content that a document was made from. The default stands for "not known".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    /// Each file with its [`content_hash`].
    #[serde(default)]
    pub sources: BTreeMap<RepoPath, String>,
    /// For a folder: a hash of the paths of all its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing_hash: Option<String>,
    /// For a folder with too many files for `sources`: one hash of the content of them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder_hash: Option<String>,
}

/// A document to be saved.
#[derive(Clone, Debug)]
pub struct Document {
    pub source: RepoPath,
    pub kind: ArtifactType,
    pub format: Format,
    pub content: String,
    pub origin: Origin,
    /// `None` unless knockon asked a model for it.
    pub recipe: Option<Recipe>,
    /// The path of the artifact whose place it takes, whatever the conflict strategy.
    pub replaces: Option<RepoPath>,
}

/// What it takes to ask for a document again.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub model: String,
    pub prompt: String,
    /// Kept as given, for whoever generates.
    pub options: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline, rename = "ArtifactFormat")]
pub enum Format {
    #[default]
    #[serde(alias = "md")]
    Markdown,
    Json,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Json => "json",
        }
    }
}

impl Origin {
    pub fn is_known(&self) -> bool {
        *self != Self::default()
    }
}

impl Entry {
    /// A file that the index does not know. The caller fills in its id and path.
    pub(super) fn found(source_path: RepoPath, kind: String, created_at: Timestamp) -> Self {
        Self { source_path, kind, created_at, unindexed: true, ..Self::default() }
    }

    pub(super) fn written(
        document: &Document,
        path: RepoPath,
        place: &str,
        now: Timestamp,
    ) -> Self {
        let recipe = document.recipe.as_ref();
        let entry = Self {
            id: id(place),
            artifact_path: path,
            model: recipe.map(|it| it.model.clone()),
            prompt_hash: recipe.map(|it| content_hash(it.prompt.as_bytes())),
            prompt: recipe.map(|it| it.prompt.clone()),
            options: recipe.map_or(Value::Null, |it| it.options.clone()),
            origin: document.origin.clone(),
            content_hash: Some(content_hash(document.content.as_bytes())),
            unindexed: false,
            ..Self::found(document.source.clone(), document.kind.to_string(), now)
        };
        Self { entry_hash: entry.own_hash(), hash_on_disk: entry.content_hash.clone(), ..entry }
    }

    /// Whether the text with this hash is a model's own, and the prompt for it is recorded.
    pub(super) fn is_generated(&self, hash: Option<&String>) -> bool {
        let is_as_written = hash.is_some() && self.content_hash.as_ref() == hash;
        is_as_written && self.model.is_some() && self.prompt.is_some() && !self.is_mixed()
    }

    /// Saving a document's own text again only says that it is up to date, so its prompt stays.
    pub(super) fn keep_prompt_of(&mut self, old: &Self) {
        if self.prompt.is_none() && self.content_hash == old.hash_on_disk {
            self.model = old.model.clone().filter(|_| old.is_generated(self.content_hash.as_ref()));
            self.prompt_hash.clone_from(&old.prompt_hash);
            self.prompt.clone_from(&old.prompt);
            self.options.clone_from(&old.options);
        }
    }

    /// Whether it has one write's content and another's sources.
    pub(super) fn is_mixed(&self) -> bool {
        self.entry_hash.is_some() && self.entry_hash != self.own_hash()
    }

    fn own_hash(&self) -> Option<String> {
        serde_json::to_vec(&(&self.origin, &self.content_hash)).ok().map(|it| content_hash(&it))
    }
}

/// The same for any line ends, with a byte order mark or without.
pub fn content_hash(bytes: &[u8]) -> String {
    let content = match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ContentId::of(text::decode(bytes).as_bytes()),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => ContentId::of(rest),
    };
    format!("{:016x}", content.0)
}

/// From the place below the root, so that it survives a rewrite, a merge and a lost index.
pub(super) fn id(place: &str) -> String {
    format!("{:016x}", xxh3_64(place.as_bytes()))
}
