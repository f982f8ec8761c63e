//! What differs between two states of the project.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{LineSet, RepoPath};

/// One file that differs from the base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The path today; for a deleted file, the path it had.
    pub path: RepoPath,
    pub status: Status,
    /// The path that a renamed file had.
    pub from: Option<RepoPath>,
    /// In file order, without context. Empty for a binary file, a pure rename or a change of mode.
    pub hunks: Vec<Hunk>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// Old lines replaced by new ones. Lines count from 1; a side with no lines starts at the line
/// that follows the gap (one more than a unified diff says).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old_start: u32,
    pub old_len: u32,
    pub new_start: u32,
    pub new_len: u32,
}

/// One content of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileVersion {
    pub path: RepoPath,
    /// For a link, its target.
    pub bytes: Vec<u8>,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Plain,
    Executable,
    Link,
}

impl Change {
    /// The lines of today's file that follow a place where lines were only deleted.
    pub fn deletions(&self) -> LineSet {
        let gaps = self.hunks.iter().filter(|it| it.new_len == 0 && self.status != Status::Deleted);
        gaps.map(|hunk| hunk.new_start).collect()
    }

    /// The lines of today's file that are new or edited.
    pub fn lines(&self) -> LineSet {
        let written = self.hunks.iter().filter(|hunk| hunk.new_len > 0);
        LineSet::from_ranges(
            written.map(|hunk| (hunk.new_start, hunk.new_start + hunk.new_len - 1)),
        )
    }
}
