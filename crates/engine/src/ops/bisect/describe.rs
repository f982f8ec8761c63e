//! A set of edits as a patch, as lines to show, and as the commits that made them.

use std::collections::BTreeMap;
use std::path::Path;

use knockon_insight::bisect::{Edits, FilePair, Undone};
use knockon_model::{FileKind, FileVersion, Hunk, LineHashes, LineMap, RepoPath, text};
use knockon_repo::{Git, scratch};
use knockon_secrets::{redact, redact_source};

use super::answer::{Commit, DiffLine};
use super::unusable_copy;
use crate::Result;

/// Of the commits that changed a file, so many are looked at.
const MOST_COMMITS: usize = 200;

/// Each file that `undone` touches: as it is with them undone, and as it is today.
pub(super) fn pairs(edits: &Edits, undone: &Undone) -> Vec<FilePair> {
    let pair = |file: usize| FilePair {
        good: edits.version(file, undone),
        today: edits.files()[file].today.clone(),
    };
    edits.files_of(undone).into_iter().map(pair).collect()
}

/// From today's files to the others. `temporary` is a folder to write in.
pub(super) fn patch(git: &Git, pairs: &[FilePair], temporary: &Path) -> Result<String> {
    let folder = tempfile::tempdir_in(temporary).map_err(|it| unusable_copy(&it))?;
    let write = |side: &str, versions: Vec<&FileVersion>| {
        std::fs::create_dir(folder.path().join(side))?;
        versions.into_iter().try_for_each(|version| {
            let version = FileVersion { path: git.path_from_top(&version.path), ..version.clone() };
            scratch::write(&folder.path().join(side), &version)
        })
    };
    write("a", pairs.iter().flat_map(|it| &it.today).collect())
        .and_then(|()| write("b", pairs.iter().flat_map(|it| &it.good).collect()))
        .map_err(|it| unusable_copy(&it))?;
    Ok(git.patch_between(folder.path())?)
}

pub(super) fn diff(pairs: &[FilePair]) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    for pair in pairs {
        let path = pair.path();
        let event = match (&pair.good, &pair.today) {
            (None, _) => Some("is new".to_owned()),
            (_, None) => Some("was deleted".to_owned()),
            (Some(good), _) if good.path != *path => Some(format!("was moved from {}", good.path)),
            (Some(good), Some(today)) if good.kind != today.kind => {
                Some(format!("was made {}", kind_in_words(today.kind)))
            }
            _ => None,
        };
        let (old, new) = (shown_lines(pair.good.as_ref()), shown_lines(pair.today.as_ref()));
        let map = between(pair.good.as_ref(), pair.today.as_ref());
        let hunks = if old.is_empty() && new.is_empty() { &[] } else { map.hunks() };
        let event = event.or_else(|| hunks.is_empty().then(|| "was changed".to_owned()));
        lines.extend(event.map(|event| DiffLine::Heading(format!("{path} {event}"))));
        for hunk in hunks {
            let is_edit = pair.good.is_some() && pair.today.is_some();
            lines.extend(is_edit.then(|| DiffLine::Heading(format!("{path}:{}", hunk.new_start))));
            let part = |all: &[String], start: u32, length: u32| {
                Vec::from_iter(all.iter().skip(start as usize - 1).take(length as usize).cloned())
            };
            lines.extend(
                part(&old, hunk.old_start, hunk.old_len).into_iter().map(DiffLine::Removed),
            );
            lines.extend(part(&new, hunk.new_start, hunk.new_len).into_iter().map(DiffLine::Added));
        }
    }
    lines
}

fn kind_in_words(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Plain => "a file that is not executable",
        FileKind::Executable => "executable",
        FileKind::Link => "a link",
    }
}

/// Empty for a file that is not text.
fn shown_lines(version: Option<&FileVersion>) -> Vec<String> {
    let Some(version) = version.filter(|it| !it.bytes.contains(&0)) else { return Vec::new() };
    redact_source(&version.path, &text::decode(&version.bytes)).lines().map(str::to_owned).collect()
}

/// For each edit, the newest commit after `since` that has it while its parent does not.
pub(super) fn commits(git: &Git, pairs: &[FilePair], since: Option<&str>) -> Vec<Commit> {
    let mut found = Vec::new();
    for pair in pairs {
        let listed = git.commits_of(pair.path(), since, MOST_COMMITS).unwrap_or_default();
        let revisions = listed.iter().flat_map(|(id, _)| [id.clone(), format!("{id}^")]);
        let contents = git.contents_at(&Vec::from_iter(revisions), pair.path()).unwrap_or_default();
        let made: Vec<_> =
            contents.iter().map(|content| made_edits(pair, content.as_deref())).collect();
        let first = |edit: usize| made.chunks(2).position(|it| it[0][edit] && !it[1][edit]);
        let places = (0..made.first().map_or(0, Vec::len)).filter(|edit| made[0][*edit]);
        let places: BTreeMap<_, _> = places.filter_map(first).map(|at| (at, &listed[at])).collect();
        for (id, subject) in places.into_values() {
            let commit = Commit { id: id.clone(), subject: redact(subject).into_owned() };
            found.extend((!found.contains(&commit)).then_some(commit));
        }
    }
    found
}

/// For each edit of the pair, whether `content` has it.
fn made_edits(pair: &FilePair, content: Option<&[u8]>) -> Vec<bool> {
    let FilePair { good: Some(good), today: Some(today) } = pair else {
        return vec![content.is_some() == pair.today.is_some()];
    };
    if good.path != today.path {
        return vec![content.is_some()];
    }
    let hashes = LineHashes::of(content.unwrap_or_default());
    let [from_good, from_today] =
        [good, today].map(|it| LineMap::between(&LineHashes::of(&it.bytes), &hashes));
    let is_made = |hunk: &Hunk| {
        (hunk.new_start..hunk.new_start + hunk.new_len).all(|it| from_today.line(it).is_some())
            && (hunk.new_len > 0
                || (hunk.old_start..hunk.old_start + hunk.old_len)
                    .any(|it| from_good.line(it).is_none()))
    };
    between(Some(good), Some(today)).hunks().iter().map(is_made).collect()
}

fn between(old: Option<&FileVersion>, new: Option<&FileVersion>) -> LineMap {
    let [old, new] = [old, new].map(|it| LineHashes::of(it.map_or(&[], |it| &it.bytes)));
    LineMap::between(&old, &new)
}

/// The state of each path that the change touches, in one variant.
pub(super) fn variant(edits: &Edits, undone: &Undone) -> BTreeMap<RepoPath, Option<FileVersion>> {
    let sides = edits.files().iter().flat_map(|pair| pair.good.iter().chain(&pair.today));
    let mut files: BTreeMap<_, _> = sides.map(|it| (it.path.clone(), None)).collect();
    let versions = (0..edits.files().len()).filter_map(|file| edits.version(file, undone));
    files.extend(versions.map(|it| (it.path.clone(), Some(it))));
    files
}
