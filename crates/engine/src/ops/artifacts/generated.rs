//! What generating and refreshing answer.

use knockon_artifacts::provider::Usage;
use knockon_artifacts::{Changes, SetAside};
use knockon_model::{RepoPath, Warning};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Artifact, LeftOut, Sources, index_backup_warning};
use crate::{Answer, Error, Result};

const ERRORS_JOINED: usize = 5;

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Generated {
    pub artifacts: Vec<Artifact>,
    /// The targets that got no documents.
    pub errors: Vec<TargetError>,
    /// The model's own words on what it wrote, a line for each target.
    pub summary: String,
    /// Those whose text was sent, most central first.
    pub files_used: Vec<RepoPath>,
    pub files_left_out: Vec<LeftOut>,
    pub usage: Usage,
    /// Null if none was asked.
    pub model: Option<String>,
    /// Of a dry run: what would be sent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<UnsentRequest>,
    /// Artifacts that a refresh cannot remake, and those that were deleted or changed meanwhile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<LeftOut>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Whether an answer of the model was kept, as a document or as a backup.
    #[serde(skip)]
    pub(super) has_saved: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TargetError {
    pub path: RepoPath,
    pub error: String,
    pub code: &'static str,
    pub help: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnsentRequest {
    pub path: RepoPath,
    pub url: String,
    pub estimated_tokens: usize,
    pub body: Value,
    /// The two long texts of `body`, for a terminal to show as lines.
    #[serde(skip)]
    pub texts: [String; 2],
}

impl Answer for Generated {
    const LISTS: &'static [&'static str] =
        &["artifacts", "errors", "filesUsed", "filesLeftOut", "requests", "skipped", "warnings"];
}

impl Generated {
    pub(super) fn add(&mut self, changes: Changes, sources: &Sources<'_>) {
        self.has_saved = true;
        self.warnings.extend(index_backup_warning(&changes));
        self.artifacts.extend(changes.outcomes.into_iter().map(|it| sources.outcome(it)));
        for SetAside { document, was_deleted, backup } in changes.set_aside {
            let change = if was_deleted { "deleted" } else { "saved or edited" };
            let reason = format!(
                "it was {change} during the generation; the model's text is kept in {backup}"
            );
            self.skipped.push(LeftOut { path: document, reason });
        }
    }

    pub(super) fn fail(&mut self, path: &RepoPath, Error { code, message, help }: Error) {
        self.errors.push(TargetError { path: path.clone(), error: message, code, help });
    }

    /// A call that achieved nothing is an error, at every door.
    pub(super) fn finish(mut self) -> Result<Self> {
        if !self.has_saved
            && self.requests.is_empty()
            && let Some(first) = self.errors.first()
        {
            let (code, help) = (first.code, first.help.clone());
            return Err(Error::new(code, self.all_errors(), help));
        }
        // A list that is cut for an agent keeps its start.
        self.artifacts.sort_by_key(|it| it.backup_path.is_none());
        keep_first(&mut self.files_used);
        keep_first(&mut self.files_left_out);
        Ok(self)
    }

    fn all_errors(&self) -> String {
        let errors = &self.errors;
        if errors.iter().all(|it| it.error == errors[0].error) {
            return errors[0].error.clone();
        }
        let told = errors.iter().take(ERRORS_JOINED).map(|it| format!("{}: {}", it.path, it.error));
        let rest = errors.len().saturating_sub(ERRORS_JOINED);
        told.chain((rest > 0).then(|| format!("and {rest} more"))).collect::<Vec<_>>().join("; ")
    }
}

pub(super) fn keep_first<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.clone()));
}
