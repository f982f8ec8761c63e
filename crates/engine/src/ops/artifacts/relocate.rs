//! Choosing the folder of the tree, in `knockon.toml` so that every door agrees.

use knockon_model::text::count;
use knockon_model::{RepoPath, Warning};
use knockon_repo::Checkout;
use knockon_repo::config::{Edit, check_artifacts_root};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answer, Call, Result};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetRootInput {
    /// The folder for artifacts, relative to the project
    pub root: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ArtifactsRoot {
    pub root: RepoPath,
    /// Absent if knockon.toml was not valid before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<RepoPath>,
    /// Whether knockon.toml was written.
    pub changed: bool,
    pub warnings: Vec<Warning>,
}

impl Answer for ArtifactsRoot {}

pub fn set_root(call: Call<'_>, input: SetRootInput) -> Result<ArtifactsRoot> {
    let project = &call.workspace.root;
    let edit = Edit::of_artifacts_root(project, &input.root.trim().replace('\\', "/"))?;
    let root = edit.settings.artifacts.root.clone();
    // The fault may be the very root that is now replaced.
    let before = call.workspace.settings().ok();
    let previous = before.as_ref().map(|it| it.artifacts.root.clone());
    let changed = previous.as_ref() != Some(&root);
    let mut warnings = Vec::new();
    if changed {
        check_artifacts_root(&Checkout::walk(project, edit.settings.clone(), call.progress)?)?;
        let old = before.and_then(|it| call.artifact_tree(&it).entries().ok());
        let left = old.map_or(0, |it| it.entries.len());
        edit.save()?;
        if let Some(old) = previous.as_ref().filter(|_| left > 0) {
            let left = count(left, "artifact");
            let message =
                format!("{old} still holds {left}; move its content, with .index.json, to {root}");
            warnings.push(Warning::new("artifacts_left_behind", message).at(old));
        }
    }
    Ok(ArtifactsRoot { root, previous, changed, warnings })
}
