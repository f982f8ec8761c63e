//! What counts as changed: git's word, or the caller's.

use knockon_model::{ArtifactSettings, Change, Files, Hunk, LineSet, RepoPath, Status};
use knockon_repo::Git;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Call, Error, Result};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BaseUsed {
    #[serde(rename = "ref")]
    pub reference: String,
    /// Null in a repository with no commit.
    pub commit: Option<String>,
    /// Why this base was taken.
    pub source: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub status: Status,
    pub lines: LineSet,
    /// The lines before which others were deleted, with none in their place.
    #[serde(default, skip_serializing_if = "LineSet::is_empty")]
    pub deleted_before: LineSet,
    /// The path that a renamed file had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<RepoPath>,
}

impl From<&Change> for ChangedFile {
    fn from(change: &Change) -> Self {
        let Change { path, status, from, .. } = change;
        let (lines, deleted_before) = (change.lines(), change.deletions());
        Self { path: path.clone(), status: *status, lines, deleted_before, from: from.clone() }
    }
}

/// The base, and everything that differs from it.
pub(crate) fn since_base(call: Call<'_>, base: Option<&str>) -> Result<(BaseUsed, Vec<Change>)> {
    since_base_with(call, base, &[])
}

/// Quicker than [`since_base`] where files are `wanted`, since it may leave out the others.
pub(crate) fn since_base_with(
    call: Call<'_>,
    base: Option<&str>,
    wanted: &[RepoPath],
) -> Result<(BaseUsed, Vec<Change>)> {
    let git = Git::open(&call.workspace.root).ok_or_else(|| {
        Error::new(
            "NOT_A_GIT_REPOSITORY",
            format!(
                "{} is not in a git repository, so knockon cannot tell what changed",
                call.workspace.root().display()
            ),
            "name the changed files, as in `knockon check PATH…`, or run `git init`",
        )
    })?;
    let base = git.base(base, &|name| std::env::var(name).ok())?;
    let tree = call.workspace.settings()?.artifacts;
    let changes = git.changes_with(&base, wanted)?.into_iter();
    let mut changes: Vec<_> = changes.filter_map(|change| outside(&tree, change)).collect();
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok((BaseUsed { reference: base.reference, commit: base.commit, source: base.source }, changes))
}

/// What is left of a change without the artifacts tree. A move into it is a deletion.
fn outside(tree: &ArtifactSettings, change: Change) -> Option<Change> {
    let from = change.from.clone().filter(|from| !tree.holds(from));
    if tree.holds(&change.path) {
        from.map(|path| Change { path, status: Status::Deleted, from: None, hunks: Vec::new() })
    } else if from != change.from {
        Some(Change { status: Status::Added, from, ..change })
    } else {
        Some(change)
    }
}

/// Every line of the named files and folders, as if it had changed.
pub(crate) fn named(
    call: Call<'_>,
    files: &dyn Files,
    typed: &[String],
    base: Option<&str>,
) -> Result<Vec<Change>> {
    let (tree, mut changes, mut buffer) = (files.tree(), Vec::new(), Vec::new());
    let mut by_git = None;
    for typed in typed {
        let path = call.path(typed)?;
        match call.files_at(tree, &path) {
            Ok(found) => changes
                .extend(found.into_iter().map(|file| whole(files, tree.path(file), &mut buffer))),
            // A commit hook names every staged file, artifacts among them.
            Err(_) if path.is_in(&files.settings().artifacts.root) => {}
            Err(missing) => {
                let by_git = by_git.get_or_insert_with(|| {
                    since_base(call, base).map(|(_, changes)| changes).unwrap_or_default()
                });
                let before = changes.len();
                changes.extend(by_git.iter().filter_map(|change| deleted_in(change, &path)));
                if changes.len() == before {
                    return Err(missing);
                }
            }
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    Ok(changes)
}

fn whole(files: &dyn Files, path: &RepoPath, buffer: &mut Vec<u8>) -> Change {
    let is_text = files.read(path, buffer).is_ok() && !buffer.contains(&0);
    let new_len =
        if is_text { buffer.split_inclusive(|byte| *byte == b'\n').count() as u32 } else { 0 };
    let hunk =
        (new_len > 0).then_some(Hunk { old_start: 1, old_len: new_len, new_start: 1, new_len });
    Change {
        path: path.clone(),
        status: Status::Modified,
        from: None,
        hunks: hunk.into_iter().collect(),
    }
}

fn deleted_in(change: &Change, folder: &RepoPath) -> Option<Change> {
    let gone =
        if change.status == Status::Deleted { Some(&change.path) } else { change.from.as_ref() };
    let path = gone.filter(|path| path.is_in(folder))?.clone();
    Some(Change { path, status: Status::Deleted, from: None, hunks: Vec::new() })
}
