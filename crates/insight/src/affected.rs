//! The files that a change affects.

use knockon_model::{FileId, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Project;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Affected {
    pub path: RepoPath,
    /// The number of imports between it and the nearest changed file.
    pub distance: u32,
    /// The next file on the way there.
    pub via: RepoPath,
}

/// Whatever imports a changed file, directly or not: nearest first, then by path.
pub fn affected(project: Project<'_>, changed: &[FileId]) -> Vec<Affected> {
    let tree = project.tree();
    let reach = project.graph.reach_dependents(changed.iter().copied());
    let is_shown = |file| !project.files.settings().excludes(tree.path(file));
    let mut found: Vec<_> =
        reach.iter().filter(|&(file, step)| step.distance > 0 && is_shown(file)).collect();
    found.sort_unstable_by_key(|&(file, step)| (step.distance, file));
    found
        .into_iter()
        .map(|(file, step)| Affected {
            path: tree.path(file).clone(),
            distance: step.distance,
            via: tree.path(step.via).clone(),
        })
        .collect()
}
