//! The content to compare with: that of a test's last pass, or else of the base.

use std::collections::{BTreeMap, BTreeSet};

use knockon_insight::bisect::FilePair;
use knockon_model::{Change, ContentId, FileKind, FileVersion, Manifest, RepoPath, Run, Status};
use knockon_repo::{Git, scratch};

use crate::ops::check::change::since_base;
use crate::{Call, Result};

/// Of the commits that changed a file, so many are searched for a content.
const MOST_COMMITS: usize = 50;

pub(super) struct GoodState {
    /// In words, to follow "since".
    pub name: String,
    /// Commits after this one may have made the edits.
    pub commit: Option<String>,
    /// The files that differ today.
    pub files: Vec<FilePair>,
    pub changes: Vec<Change>,
}

pub(super) struct Sources<'a> {
    pub call: Call<'a>,
    pub git: &'a Git,
    /// What is written by test runs, and so is no edit.
    pub reports: &'a BTreeSet<RepoPath>,
}

impl Sources<'_> {
    pub fn base(&self, named: Option<&str>) -> Result<GoodState> {
        let (base, changes) = since_base(self.call, named)?;
        let name = match &base.commit {
            Some(commit) if commit.starts_with(&base.reference) => format!("{commit:.7}"),
            Some(commit) => format!("{} ({commit:.7})", base.reference),
            None => "the empty repository".to_owned(),
        };
        let paths = self.paths(&changes, []);
        let good = self.at_commit(base.commit.as_deref(), &paths)?;
        Ok(GoodState {
            name,
            commit: base.commit,
            files: self.pairs(good, &paths, &changes),
            changes,
        })
    }

    /// `then` is what the run saw. The error names a file whose content in it git does not have.
    pub fn last_pass(
        &self,
        run: &Run,
        (then, today): (&Manifest, &Manifest),
    ) -> Result<std::result::Result<GoodState, RepoPath>> {
        // The commit may be gone after a rebase, and its files be in others.
        let known = run.commit.as_ref().and_then(|commit| since_base(self.call, Some(commit)).ok());
        let (base, changes) = known.map_or_else(|| since_base(self.call, Some("HEAD")), Ok)?;
        let paths = self.paths(&changes, then.differences(today));
        let mut good = self.at_commit(base.commit.as_deref(), &paths)?;
        for path in &paths {
            let (stored, now) = (good.remove(path), self.today(path));
            let is_link = |it: &FileVersion| it.kind == FileKind::Link;
            let version = match then.get(path) {
                // A run has no hash of a link, and none of what is ignored or left out.
                None if stored.as_ref().is_some_and(is_link) => stored,
                None if today.get(path).is_none() => now,
                None => None,
                // The tests themselves may have written it.
                Some(ContentId::UNKNOWN) => stored.or(now),
                Some(content) if today.get(path) == Some(content) => {
                    let kind = stored.as_ref().map(|it| it.kind);
                    now.map(|now| FileVersion { kind: kind.unwrap_or(now.kind), ..now })
                }
                Some(content) => {
                    match self.with_content(path, content, (run, stored, now.as_ref())) {
                        None if knockon_insight::is_for_people(path) => now,
                        None => return Ok(Err(path.clone())),
                        found => found,
                    }
                }
            };
            good.extend(version.map(|it| (path.clone(), it)));
        }
        let (name, files) = ("the last pass".to_owned(), self.pairs(good, &paths, &changes));
        Ok(Ok(GoodState { name, commit: base.commit, files, changes }))
    }

    /// Looks in the run's commit, the index, the stash and the latest commits of the file.
    fn with_content(
        &self,
        path: &RepoPath,
        content: ContentId,
        (run, stored, now): (&Run, Option<FileVersion>, Option<&FileVersion>),
    ) -> Option<FileVersion> {
        if stored.as_ref().is_some_and(|it| ContentId::of(&it.bytes) == content) {
            return stored;
        }
        let commits = self.git.commits_of(path, None, MOST_COMMITS).unwrap_or_default();
        let places = ["", "refs/stash"].map(str::to_owned).into_iter().chain(run.commit.clone());
        let places: Vec<_> = places.chain(commits.into_iter().map(|(id, _)| id)).collect();
        let mut all = self.git.contents_at(&places, path).ok()?.into_iter().flatten();
        let bytes = all.find(|bytes| ContentId::of(bytes) == content)?;
        let kind = stored.as_ref().or(now).map_or(FileKind::Plain, |it| it.kind);
        let bytes = self.git.checked_out(path, bytes, now.is_none_or(has_crlf));
        Some(FileVersion { path: path.clone(), bytes, kind })
    }

    fn paths(&self, changes: &[Change], more: impl IntoIterator<Item = RepoPath>) -> Vec<RepoPath> {
        let changed = changes.iter().flat_map(|it| it.from.iter().chain([&it.path])).cloned();
        let mut paths: BTreeSet<_> = changed.chain(more).collect();
        paths.retain(|it| !self.reports.contains(it) && !knockon_insight::is_by_product(it));
        paths.into_iter().collect()
    }

    fn at_commit(
        &self,
        commit: Option<&str>,
        paths: &[RepoPath],
    ) -> Result<BTreeMap<RepoPath, FileVersion>> {
        let Some(commit) = commit else { return Ok(BTreeMap::new()) };
        let mut versions = self.git.versions(commit, paths)?;
        for FileVersion { path, bytes, .. } in versions.values_mut() {
            let may_have_crlf = self.today(path).as_ref().is_none_or(has_crlf);
            *bytes = self.git.checked_out(path, std::mem::take(bytes), may_have_crlf);
        }
        Ok(versions)
    }

    fn pairs(
        &self,
        mut good: BTreeMap<RepoPath, FileVersion>,
        paths: &[RepoPath],
        changes: &[Change],
    ) -> Vec<FilePair> {
        let mut today: BTreeMap<_, _> =
            paths.iter().filter_map(|path| Some((path, self.today(path)?))).collect();
        let mut pairs = Vec::new();
        for change in changes.iter().filter(|it| it.status == Status::Renamed) {
            let (Some(from), to) = (&change.from, &change.path) else { continue };
            if !good.contains_key(to) && !today.contains_key(from) {
                pairs.push(FilePair { good: good.remove(from), today: today.remove(to) });
            }
        }
        pairs.extend(
            paths.iter().map(|it| FilePair { good: good.remove(it), today: today.remove(it) }),
        );
        pairs.retain(|pair| pair.good != pair.today);
        pairs.sort_by(|a, b| a.path().cmp(b.path()));
        pairs
    }

    fn today(&self, path: &RepoPath) -> Option<FileVersion> {
        scratch::read(self.call.workspace.root(), path)
    }
}

fn has_crlf(version: &FileVersion) -> bool {
    version.bytes.windows(2).any(|pair| pair == b"\r\n")
}
