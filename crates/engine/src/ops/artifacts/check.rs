//! The gate: whether every artifact is fresh.

use knockon_model::Warning;
use schemars::JsonSchema;
use serde::Serialize;

use super::list::with_states;
use super::{Artifact, ArtifactState};
use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ArtifactCheck {
    pub passed: bool,
    pub fresh: usize,
    pub stale: usize,
    pub orphaned: usize,
    /// Those that are not fresh.
    pub artifacts: Vec<Artifact>,
    pub warnings: Vec<Warning>,
}

impl Answer for ArtifactCheck {
    const LISTS: &'static [&'static str] = &["artifacts"];
}

pub fn check(call: Call<'_>, (): ()) -> Result<ArtifactCheck> {
    let listing = call.artifact_tree(&call.workspace.settings()?).entries()?;
    if let Some(damage) = listing.damage {
        let help =
            "run `knockon artifacts rebuild`, which keeps every document, and commit the index";
        return Err(Error::new("ARTIFACT_INDEX_DAMAGED", damage, help));
    }
    let mut artifacts: Vec<_> = (listing.entries.iter().zip(with_states(call, &listing.entries)?))
        .filter(|(entry, artifact)| !entry.superseded || artifact.state == ArtifactState::Orphaned)
        .map(|(_, artifact)| artifact)
        .collect();
    let [fresh, stale, orphaned] =
        [ArtifactState::Fresh, ArtifactState::Stale, ArtifactState::Orphaned]
            .map(|state| artifacts.iter().filter(|artifact| artifact.state == state).count());
    artifacts.retain(|artifact| artifact.state != ArtifactState::Fresh);
    let (passed, warnings) = (artifacts.is_empty(), listing.warnings);
    Ok(ArtifactCheck { passed, fresh, stale, orphaned, artifacts, warnings })
}
