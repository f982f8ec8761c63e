//! The text of a change, for the dashboard.

mod sections;

use knockon_model::{
    Change, Files, Hunk, LineHashes, LineMap, MemoryFiles, RepoPath, Status, text,
};
use knockon_repo::Git;
use knockon_secrets::redact_source;
use schemars::JsonSchema;
use sections::DiffSection;
use serde::{Deserialize, Serialize};

use super::change::since_base_with;
use crate::readable::{self, Withheld};
use crate::{Answer, Call, Error, Result};

const MOST_FILES: usize = 20;
const MOST_BYTES: u64 = 2 << 20;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeDiffInput {
    /// Up to 20 files. One that has not changed is left out of the answer
    pub paths: Vec<String>,
    /// The git revision to compare with. Default: that of check_change
    pub base: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeDiff {
    pub files: Vec<FileDiff>,
}

impl Answer for ChangeDiff {}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct FileDiff {
    pub path: RepoPath,
    /// Why its text is not given.
    pub withheld: Option<String>,
    pub added: u32,
    pub removed: u32,
    pub sections: Vec<DiffSection>,
    /// How many lines of the diff lie past the limit.
    pub omitted_lines: usize,
}

pub(super) fn get_change_diff(call: Call<'_>, input: ChangeDiffInput) -> Result<ChangeDiff> {
    if input.paths.len() > MOST_FILES {
        let message = format!("a diff is given for at most {MOST_FILES} files at a time");
        return Err(Error::new("INVALID_ARGUMENTS", message, "ask for the rest in another call"));
    }
    let as_typed = |typed: &String| call.path(typed).ok().filter(|path| path.as_str() == typed);
    let wanted: Option<Vec<_>> = input.paths.iter().map(as_typed).collect();
    let base = input.base.as_deref().filter(|it| !it.is_empty());
    let (base, mut changes) = since_base_with(call, base, &wanted.unwrap_or_default())?;
    // A changed link goes by its own name, wherever it leads.
    let path = |typed: &String| match changes.iter().find(|it| it.path.as_str() == typed) {
        Some(change) => Ok(change.path.clone()),
        None => call.path(typed),
    };
    let paths = input.paths.iter().map(path).collect::<Result<Vec<_>>>()?;
    changes.retain(|change| paths.contains(&change.path));
    let files = call.checkout()?;

    let old_paths: Vec<_> = changes.iter().map(|change| old_path(change).clone()).collect();
    let at_base = match base.commit.zip(Git::open(&call.workspace.root)) {
        Some((commit, git)) => git.contents(&commit, &old_paths)?,
        None => vec![None; changes.len()],
    };
    let diff = |(change, old): (&Change, _)| match texts(&files, change, old) {
        Ok((old, new)) => between(change, &old, &new),
        Err(why) => FileDiff {
            path: change.path.clone(),
            withheld: Some(why.to_string()),
            ..FileDiff::default()
        },
    };
    Ok(ChangeDiff { files: changes.iter().zip(at_base).map(diff).collect() })
}

fn old_path(change: &Change) -> &RepoPath {
    change.from.as_ref().unwrap_or(&change.path)
}

/// The file at the base and today. Both pass the gate, or neither is given.
fn texts(
    files: &dyn Files,
    change: &Change,
    old: Option<Vec<u8>>,
) -> std::result::Result<(String, String), Withheld> {
    let read = |files: &dyn Files, path: &RepoPath| {
        readable::read(files, path, MOST_BYTES).map(|bytes| text::decode(&bytes).into_owned())
    };
    // Git also calls a file deleted that is still there, untracked and now ignored.
    let is_gone = change.status == Status::Deleted && files.stamp(&change.path).is_err();
    let new = if is_gone { String::new() } else { read(files, &change.path)? };
    let path = old_path(change);
    let old = old.map(|bytes| read(&MemoryFiles::new([(path.as_str(), bytes)]), path));
    Ok((old.transpose()?.unwrap_or_default(), new))
}

fn between(change: &Change, old: &str, new: &str) -> FileDiff {
    // Git's hunks are the ones that `check` counts. It has none for text that it takes for binary.
    let hunks: Vec<Hunk> = if change.hunks.is_empty() || old.is_empty() {
        let hashes = |text: &str| LineHashes::of(text.as_bytes());
        LineMap::between(&hashes(old), &hashes(new)).hunks().to_vec()
    } else {
        change.hunks.clone()
    };
    let (old, new) = (redact_source(old_path(change), old), redact_source(&change.path, new));
    let (sections, omitted_lines) = sections::around(&hunks, &old, &new);
    FileDiff {
        path: change.path.clone(),
        withheld: None,
        added: hunks.iter().map(|hunk| hunk.new_len).sum(),
        removed: hunks.iter().map(|hunk| hunk.old_len).sum(),
        sections,
        omitted_lines,
    }
}
