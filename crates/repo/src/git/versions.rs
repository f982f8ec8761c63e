//! Earlier versions of files, and patches between versions.

use std::collections::BTreeMap;
use std::path::Path;

use knockon_model::{FileKind, FileVersion, RepoPath, text};

use super::Git;
use super::process::failed;
use crate::{RepoError, Root};

const LFS_POINTER: &[u8] = b"version https://git-lfs";

impl Git {
    /// Those of `paths` that are files or links at `commit`, as git stores them.
    pub fn versions(
        &self,
        commit: &str,
        paths: &[RepoPath],
    ) -> Result<BTreeMap<RepoPath, FileVersion>, RepoError> {
        let listing = self.run(&["ls-tree", "-r", "-z", commit], &[])?;
        let listing = text::decode(&listing);
        let modes = listing.split('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            Some((path, about.split(' ').next()?))
        });
        let modes: BTreeMap<_, _> = modes.filter(|(_, mode)| *mode != "100644").collect();
        let version = |(path, bytes): (&RepoPath, Option<Vec<u8>>)| {
            let kind = match modes.get(path.as_str()) {
                Some(&"120000") => FileKind::Link,
                Some(_) if cfg!(unix) => FileKind::Executable,
                _ => FileKind::Plain,
            };
            Some((path.clone(), FileVersion { path: path.clone(), bytes: bytes?, kind }))
        };
        Ok(paths.iter().zip(self.contents(commit, paths)?).filter_map(version).collect())
    }

    /// What a checkout would write for `stored`, where that may differ: under Git LFS, and where
    /// files have CRLF on disk.
    pub fn checked_out(&self, path: &RepoPath, stored: Vec<u8>, has_crlf: bool) -> Vec<u8> {
        if !has_crlf && !stored.starts_with(LFS_POINTER) {
            return stored;
        }
        let converted = || {
            let id = self.run(&["hash-object", "--no-filters", "--stdin"], &stored).ok()?;
            let path = format!("--path={}", self.path_from_top(path));
            self.run(&["cat-file", "--filters", &path, text::decode(&id).trim()], &[]).ok()
        };
        converted().unwrap_or(stored)
    }

    /// The commits up to `HEAD` that changed `path`, newest first, each with its subject. With
    /// `since`, only later ones.
    pub fn commits_of(
        &self,
        path: &RepoPath,
        since: Option<&str>,
        most: usize,
    ) -> Result<Vec<(String, String)>, RepoError> {
        let range = since.map_or("HEAD".to_owned(), |since| format!("{since}..HEAD"));
        let (most, path) = (format!("--max-count={most}"), format!(":(literal){path}"));
        self.list_commits(&[&most, &range, "--", &path])
    }

    /// From `HEAD` back along first parents, each with its subject.
    pub fn last_commits(&self, most: usize) -> Result<Vec<(String, String)>, RepoError> {
        let Some(head) = self.head()? else { return Ok(Vec::new()) };
        self.list_commits(&["--first-parent", &format!("--max-count={most}"), &head, "--"])
    }

    /// Where `HEAD` stood before the commits that were made here from the Unix time `since` on.
    /// `None` if its last move was no such commit, but a checkout or a pull.
    pub fn before_own_commits(&self, since: i64, most: usize) -> Result<Option<String>, RepoError> {
        let most = format!("--max-count={most}");
        let options =
            ["--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs"];
        let listed = self.run(&[&["log", &most], &options[..], &["HEAD", "--"]].concat(), &[])?;
        let listed = text::decode(&listed);
        let moves: Vec<_> =
            listed.lines().map(|line| Vec::from_iter(line.splitn(3, ' '))).collect();
        let is_own = |fields: &Vec<&str>| {
            let [_, selector, action] = fields[..] else { return false };
            let time = selector.trim_start_matches("HEAD@{").trim_end_matches('}').parse::<i64>();
            action.starts_with("commit") && time.is_ok_and(|time| time >= since)
        };
        let first_other = moves.iter().position(|it| !is_own(it)).filter(|at| *at > 0);
        Ok(first_other.map(|at| moves[at][0].to_owned()))
    }

    fn list_commits(&self, options: &[&str]) -> Result<Vec<(String, String)>, RepoError> {
        let listed = self.run(&[&["rev-list", "--pretty=oneline"], options].concat(), &[])?;
        let listed = text::decode(&listed);
        let commits = listed.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
        Ok(commits.map(|(id, subject)| (id.to_owned(), subject.to_owned())).collect())
    }

    /// As `git apply` wants it.
    pub fn path_from_top(&self, path: &RepoPath) -> RepoPath {
        let way = self.root.path().strip_prefix(&self.repository.top).ok();
        way.and_then(crate::root::repo_path).and_then(|it| it.join(path)).unwrap_or(path.clone())
    }

    /// A patch from the folder `a` in `folder` to the folder `b` there. It is always UTF-8.
    pub fn patch_between(&self, folder: &Path) -> Result<String, RepoError> {
        let git = Self { root: Root::discover(Some(folder), folder)?, ..self.clone() };
        let diff = || {
            let options = "diff --no-index --binary --no-prefix --no-renames --no-color \
                --no-ext-diff --no-textconv --unified=3 a b";
            let words = ["-c", "core.attributesFile=attributes", "-c", "core.autocrlf=false"];
            let words: Vec<_> = words.into_iter().chain(options.split(' ')).collect();
            git.output(&words, &[]).map(|output| String::from_utf8(output.stdout))
        };
        diff()?.or_else(|_| {
            let written = std::fs::write(folder.join("attributes"), "* -diff\n");
            written.map_err(|error| failed("diff", error.to_string()))?;
            diff()?.map_err(|error| failed("diff", error.to_string()))
        })
    }

    /// Each branch and tag after its id, a line each.
    pub fn references(&self) -> Result<Vec<u8>, RepoError> {
        self.run(&["for-each-ref", "--format=%(objectname) %(refname)"], &[])
    }
}
