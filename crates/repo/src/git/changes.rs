//! Everything that differs between a base and the files on disk.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use knockon_model::{Change, Hunk, Language, LineHashes, LineMap, RepoPath, Status};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::patch::{self, FileDiff, lossy_path};
use super::process::{blame_partial_clone, failed};
use super::renames::{self, Lines};
use super::{Base, Git};
use crate::excluded::{self, Excluded};
use crate::{RepoError, config, disk};

/// Spelled out, so that no setting changes the patch or runs a program.
const DIFF: [&str; 14] = [
    "diff-index",
    "--patch",
    "--unified=0",
    "--inter-hunk-context=0",
    "--relative",
    "--no-prefix",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--find-renames",
    "--submodule=short",
    "--ignore-submodules=none",
];

/// How far git looks for a NUL before it calls a file text.
const BINARY_PROBE_BYTES: usize = 8000;
/// Keeps a command line within what Windows allows.
const PATHS_PER_COMMAND: usize = 50;
const RETRY_MILLISECONDS: [u64; 4] = [0, 10, 50, 200];

/// A file that git has no diff for.
struct NewFile {
    change: Change,
    /// `None` if it was not read.
    hash: Option<u128>,
}

impl Git {
    /// Committed, staged, unstaged and untracked changes since `base`, sorted by path.
    pub fn changes(&self, base: &Base) -> Result<Vec<Change>, RepoError> {
        let changes = match &base.commit {
            Some(commit) => self.changes_since(commit)?,
            None => {
                let everything = self.new_files(&["--others", "--cached"])?;
                by_path(everything.into_iter().map(|file| file.change))
            }
        };
        if changes.is_empty()
            && self.root.path() != self.repository.top
            && self.is_root_ignored()?
        {
            return Err(RepoError::RootIgnored(self.root.path().to_owned()));
        }
        Ok(changes.into_values().collect())
    }

    /// As [`Self::changes`], but it may leave out files other than `wanted`. If all of those were
    /// edited in place, git need not look at the rest of the tree.
    pub fn changes_with(&self, base: &Base, wanted: &[RepoPath]) -> Result<Vec<Change>, RepoError> {
        if let Some(commit) = base.commit.as_deref().filter(|_| !wanted.is_empty()) {
            let paths: Vec<_> = wanted.iter().map(|path| format!(":(literal){path}")).collect();
            let found = self.diff(commit, &[], &paths)?;
            let is_edited = |path: &RepoPath| {
                let mut text = found.iter().filter(|file| !file.binary).map(|file| &file.change);
                text.any(|change| change.path == *path && change.status == Status::Modified)
            };
            if wanted.iter().all(is_edited) {
                return Ok(found.into_iter().map(|file| file.change).collect());
            }
        }
        self.changes(base)
    }

    fn changes_since(&self, commit: &str) -> Result<BTreeMap<RepoPath, Change>, RepoError> {
        let (tracked, untracked) = thread::scope(|scope| {
            let untracked = scope.spawn(|| self.new_files(&["--others"]));
            (self.tracked_changes(commit), untracked.join())
        });
        let mut changes = by_path(tracked?);
        let untracked = untracked.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        if untracked.is_empty() {
            return Ok(changes);
        }

        // To git, a file moved with a plain `mv` is one deleted and one untracked.
        let deleted = changes.values().filter(|change| change.status == Status::Deleted);
        let deleted: Vec<RepoPath> = deleted.map(|change| change.path.clone()).collect();
        let mut gone: FxHashMap<u128, Vec<&RepoPath>> = FxHashMap::default();
        let mut old_hashes = FxHashMap::default();
        let old_contents = self.contents(commit, &deleted)?;
        for (path, content) in deleted.iter().zip(&old_contents) {
            old_hashes.extend(content.as_ref().map(|content| (path, xxh3_128(content))));
        }
        let (in_place, elsewhere): (Vec<_>, Vec<_>) =
            untracked.into_iter().partition(|file| changes.contains_key(&file.change.path));
        // After `git rm --cached`, the two are at the same path.
        for NewFile { change, hash } in in_place {
            if old_hashes.remove(&change.path).is_some_and(|old| Some(old) == hash) {
                changes.remove(&change.path);
            } else {
                insert(&mut changes, change);
            }
        }
        for path in deleted.iter().rev() {
            // All empty files are alike, so their likeness says nothing.
            if let Some(&hash) = old_hashes.get(path).filter(|&&hash| hash != xxh3_128(b"")) {
                gone.entry(hash).or_default().push(path);
            }
        }
        let mut added = Vec::new();
        for NewFile { mut change, hash } in elsewhere {
            if let Some(from) = hash.and_then(|hash| gone.get_mut(&hash)?.pop()) {
                changes.remove(from);
                let from = Some(from.clone());
                change = Change { status: Status::Renamed, from, hunks: Vec::new(), ..change };
            } else if !change.hunks.is_empty() {
                added.push(change.path.clone());
            }
            insert(&mut changes, change);
        }
        let is_left =
            |path| changes.get(path).is_some_and(|it: &Change| it.status == Status::Deleted);
        let old = deleted.iter().zip(old_contents).filter(|(path, _)| is_left(*path));
        let old: Vec<_> = old.filter_map(|(path, content)| Some((path, content?))).collect();
        self.pair_edited_moves(&old, &added, &mut changes);
        Ok(changes)
    }

    /// Makes one rename of each deleted file and the untracked one that is much like it.
    fn pair_edited_moves(
        &self,
        old: &[(&RepoPath, Vec<u8>)],
        added: &[RepoPath],
        changes: &mut BTreeMap<RepoPath, Change>,
    ) {
        if old.is_empty() || old.len().max(added.len()) > renames::LIMIT {
            return;
        }
        let read = |path: &RepoPath| {
            let mut content = Vec::new();
            if self.read(path, &mut content) { content } else { Vec::new() }
        };
        let before: Vec<_> = old.iter().map(|(_, content)| Lines::of(content)).collect();
        let after: Vec<_> = added.iter().map(|path| Lines::of(&read(path))).collect();
        for (from, to) in renames::pairs(&before, &after) {
            let ((from, content), path) = (&old[from], added[to].clone());
            let lines = LineMap::between(&LineHashes::of(content), &LineHashes::of(&read(&path)));
            changes.remove(*from);
            let (from, hunks) = (Some((*from).clone()), lines.hunks().to_vec());
            changes.insert(path.clone(), Change { path, status: Status::Renamed, from, hunks });
        }
    }

    /// The changes to files that the index or `commit` has.
    pub(super) fn tracked_changes(&self, commit: &str) -> Result<Vec<Change>, RepoError> {
        // A `-diff` attribute on source must not hide its changed lines.
        let (hidden, plain): (Vec<_>, Vec<_>) = (self.diff(commit, &[], &[])?.into_iter())
            .partition(|file| file.binary && self.is_source_text(&file.change.path));
        let mut changes: Vec<Change> = plain.into_iter().map(|file| file.change).collect();
        for batch in hidden.chunks(PATHS_PER_COMMAND) {
            let paths =
                batch.iter().flat_map(|file| file.change.from.iter().chain([&file.change.path]));
            let paths: Vec<String> = paths.map(|path| format!(":(literal){path}")).collect();
            let shown = self.diff(commit, &["--text"], &paths)?;
            changes.extend(shown.into_iter().map(|file| file.change));
        }
        Ok(changes)
    }

    fn diff(
        &self,
        commit: &str,
        flags: &[&str],
        paths: &[String],
    ) -> Result<Vec<FileDiff>, RepoError> {
        let mut arguments = [&DIFF, flags, &["--end-of-options", commit, "--"]].concat();
        arguments.extend(paths.iter().map(String::as_str));
        let mut patch = self.run(&arguments, &[]);
        // Git gives up if a file goes or shrinks between its look at the tree and its reading.
        for pause in RETRY_MILLISECONDS {
            if matches!(patch, Err(RepoError::GitFailed { .. })) {
                thread::sleep(Duration::from_millis(pause));
                patch = self.run(&arguments, &[]);
            }
        }
        let patch = patch.map_err(|error| blame_partial_clone(error, commit))?;
        patch::parse(&patch).ok_or_else(|| failed(DIFF[0], "its patch has a malformed header"))
    }

    fn is_source_text(&self, path: &str) -> bool {
        let mut content = Vec::new();
        is_code(path) && self.read(path, &mut content) && !is_binary(path, &content)
    }

    /// The files that `ls-files` lists with `flags`, each as wholly added.
    fn new_files(&self, flags: &[&str]) -> Result<Vec<NewFile>, RepoError> {
        // Spares git the walk through a `node_modules` that no ignore file names.
        let skips = excluded::NAMES.map(|name| format!("--exclude={name}"));
        let skips = skips.each_ref().map(String::as_str);
        let arguments = [&["ls-files", "-z", "--exclude-standard"], flags, &skips].concat();
        let names = self.run(&arguments, &[])?;

        let mut excluded = Excluded::new(&self.root);
        let mut content = Vec::new();
        let mut files = Vec::new();
        for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            // A repository inside this one is listed as its folder.
            let nested = name.strip_suffix(b"/");
            let path = lossy_path(nested.unwrap_or(name));
            if excluded.holds(&path) || (nested.is_some() && excluded.is_closed(&path)) {
                continue;
            }
            let is_read = self.read(&path, &mut content);
            if !is_read && str::from_utf8(name).is_ok() && self.is_absent(&path) {
                continue;
            }
            let lines =
                if is_read && !is_binary(&path, &content) { count_lines(&content) } else { 0 };
            let whole = Hunk { old_start: 1, old_len: 0, new_start: 1, new_len: lines };
            let hunks = if lines > 0 { vec![whole] } else { Vec::new() };
            let change = Change { path, status: Status::Added, from: None, hunks };
            files.push(NewFile { change, hash: is_read.then(|| xxh3_128(&content)) });
        }
        Ok(files)
    }

    fn read(&self, path: &str, content: &mut Vec<u8>) -> bool {
        // Whoever lists the files reports a fault in the settings.
        let configured = || config::load(&self.root).unwrap_or_default().limits.source_bytes;
        let limit = *self.source_limit.get_or_init(configured);
        disk::read(&self.root.absolute(path), limit, content).is_ok()
    }

    fn is_absent(&self, path: &str) -> bool {
        let metadata = self.root.absolute(path).symlink_metadata();
        metadata.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    }

    /// Git says no if it tracks anything there.
    fn is_root_ignored(&self) -> Result<bool, RepoError> {
        Ok(self.ask(&["check-ignore", "--quiet", "."])?.is_some())
    }
}

fn by_path(changes: impl IntoIterator<Item = Change>) -> BTreeMap<RepoPath, Change> {
    let mut by_path = BTreeMap::new();
    for change in changes {
        insert(&mut by_path, change);
    }
    by_path
}

/// A path that is deleted and then added, as when a file becomes a link, is wholly modified.
fn insert(changes: &mut BTreeMap<RepoPath, Change>, mut change: Change) {
    if let Some(old) = changes.get(&change.path).filter(|old| old.status == Status::Deleted) {
        let old_len = old.hunks.first().map_or(0, |hunk| hunk.old_len);
        let new_len = change.hunks.first().map_or(0, |hunk| hunk.new_len);
        let whole = Hunk { old_start: 1, old_len, new_start: 1, new_len };
        change.status = Status::Modified;
        change.hunks = if old_len > 0 || new_len > 0 { vec![whole] } else { Vec::new() };
    }
    changes.insert(change.path.clone(), change);
}

fn is_code(path: &str) -> bool {
    Language::of(path).is_some() || Language::is_other(path)
}

/// Source may hold a NUL in a string, while a `.ts` file may be a video.
fn is_binary(path: &str, content: &[u8]) -> bool {
    content[..content.len().min(BINARY_PROBE_BYTES)].contains(&0)
        && !(is_code(path) && str::from_utf8(content).is_ok())
}

fn count_lines(content: &[u8]) -> u32 {
    let unfinished = content.last().is_some_and(|&last| last != b'\n');
    let lines = memchr::memchr_iter(b'\n', content).count() + usize::from(unfinished);
    u32::try_from(lines).unwrap_or(u32::MAX)
}
