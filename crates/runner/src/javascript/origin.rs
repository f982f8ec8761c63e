//! Whether Node.js would load the project's own packages from another checkout.

use std::fs;
use std::path::{Path, PathBuf};

use knockon_model::{Files, RepoPath};

use super::package::manifest;
use crate::findings::Findings;

/// Where an import of the package in `folder` leads from `cwd`, if that is neither the project nor
/// an installed release. In a worktree, `node_modules` is often the first checkout's.
pub fn other_checkout(
    files: &dyn Files,
    (root, cwd): (&Path, &Path),
    folder: &RepoPath,
) -> Option<PathBuf> {
    let manifest = manifest(&mut Findings::new(files), folder);
    let name = manifest["name"].as_str()?;
    let real =
        cwd.ancestors().find_map(|it| fs::canonicalize(it.join("node_modules").join(name)).ok())?;
    let is_installed = real.iter().any(|part| part == "node_modules");
    (!is_installed && !real.starts_with(fs::canonicalize(root).ok()?)).then_some(real)
}
