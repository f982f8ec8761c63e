//! What lies in a folder and is no part of the project.

use std::collections::BTreeSet;
use std::fs;

use knockon_model::{Files, RepoPath};

use super::LeftOut;
use crate::Call;
use crate::readable::Withheld;

/// Sorted. An ignored folder stands for all that is in it, and is not entered.
pub(super) fn below(call: Call<'_>, files: &dyn Files, target: &RepoPath) -> Vec<LeftOut> {
    let (tree, root) = (files.tree(), &call.workspace.root);
    let above: BTreeSet<_> = tree.below(target).flat_map(|(_, path)| path.folders()).collect();
    let folders = above.into_iter().map(RepoPath::from_normal).filter(|it| it.is_in(target));
    let mut paths = BTreeSet::new();
    for folder in folders {
        for child in fs::read_dir(root.absolute(&folder)).into_iter().flatten().flatten() {
            let Ok(name) = child.file_name().into_string() else { continue };
            let path = RepoPath::from_normal(
                format!("{}/{name}", folder.as_str()).trim_start_matches('/'),
            );
            let is_listed = tree.id(&path).is_some()
                || tree.is_folder(&path)
                || tree.through_links(&path).is_some();
            let is_machinery = name == ".git"
                || child.path() == root.state_folder()
                || path == files.settings().artifacts.root;
            if !is_listed && !is_machinery {
                paths.insert(path);
            }
        }
    }
    paths.into_iter().map(|path| LeftOut { path, reason: Withheld::Unlisted.to_string() }).collect()
}
