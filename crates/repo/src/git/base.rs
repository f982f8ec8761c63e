//! Choosing the commit that a change is measured from.
//!
//! A base that is too new hides changes. So where it cannot be known the answer is an error,
//! never `HEAD`.

use super::Git;
use super::branches::Branches;
use super::ci::{Ci, Env, Event, PULL_REQUEST, PullRequest};
use super::objects::is_revision;
use crate::RepoError;
use crate::error::shell_word;

const DEFAULT_BRANCH: &str = "default branch";
const PUSH: &str = "push";

/// What a change is measured from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// The name that it was given or found by.
    pub reference: String,
    /// `None` when no commit comes before the change, so that every file is added: there is no
    /// commit yet, or CI is building the first push of the default branch.
    pub commit: Option<String>,
    /// Who chose it: `--base`, `KNOCKON_BASE`, `pull request`, `merge queue`, `push`,
    /// `default branch`, `first push` or `no commit yet`.
    pub source: String,
}

impl Base {
    fn at(reference: &str, commit: String, source: &str) -> Self {
        Self { reference: reference.into(), commit: Some(commit), source: source.into() }
    }

    fn nothing(source: &str) -> Self {
        Self { reference: "HEAD".into(), commit: None, source: source.into() }
    }
}

impl Git {
    /// `named`, else `KNOCKON_BASE`, else what the CI service names, else the default branch.
    /// A branch or other named revision stands for its merge base with `HEAD`.
    pub fn base(&self, named: Option<&str>, env: Env) -> Result<Base, RepoError> {
        let env = |name: &str| env(name).filter(|value| !value.is_empty());
        if let Some(named) = named {
            return self.named_base(named, "--base");
        }
        if let Some(named) = env("KNOCKON_BASE") {
            return self.named_base(&named, "KNOCKON_BASE");
        }
        match Ci::detect(&env)? {
            Some(ci) => self.ci_base(&ci),
            None => self.local_base(),
        }
    }

    fn named_base(&self, named: &str, source: &str) -> Result<Base, RepoError> {
        // One process for the usual case. The slow way below finds out what is wrong.
        if is_revision(named)
            && let Ok(Some(commit)) = self.ask(&["merge-base", named, "HEAD"])
        {
            return Ok(Base::at(named, commit, source));
        }
        let branches = self.branches()?;
        if named == "HEAD" && self.head()?.is_none() {
            return Ok(Base::nothing(source));
        }
        let tip = match self.commit(named) {
            // Git dies on some names that it cannot resolve, such as `@{upstream}`.
            Err(RepoError::GitFailed { .. }) => None,
            tip => tip?,
        };
        // A CI checkout has `origin/main` but no `main`.
        match tip.as_deref().or_else(|| Some(&branches.remote(named)?.commit)) {
            Some(tip) => self.fork_point(named, &[tip], source, &branches),
            None if self.repository.is_shallow() && is_revision(named) => {
                Err(self.not_fetched(named, &branches))
            }
            None => {
                let similar = branches.similar_to(named);
                Err(RepoError::UnknownRevision { reference: named.into(), similar })
            }
        }
    }

    fn local_base(&self) -> Result<Base, RepoError> {
        let branches = self.branches()?;
        if branches.current().is_none() && self.head()?.is_none() {
            return Ok(Base::nothing("no commit yet"));
        }
        let name = branches.default_name().ok_or(RepoError::NoDefaultBranch)?;
        if let Some(current) = branches.current().filter(|current| current.name == name) {
            return Ok(Base::at("HEAD", current.commit.clone(), DEFAULT_BRANCH));
        }
        // Either copy may be behind the other, and the branch may have grown from either.
        let copies: Vec<_> =
            branches.local(name).into_iter().chain(branches.remote(name)).collect();
        let shown = copies.first().ok_or(RepoError::NoDefaultBranch)?.short_name();
        let tips: Vec<&str> = copies.iter().map(|copy| copy.commit.as_str()).collect();
        self.fork_point(&shown, &tips, DEFAULT_BRANCH, &branches)
    }

    fn ci_base(&self, ci: &Ci) -> Result<Base, RepoError> {
        let Some(head) = self.head()? else { return Ok(Base::nothing("no commit yet")) };
        match &ci.event {
            Event::PullRequest(request) => self.pull_request_base(request, &head),
            Event::BuildsOn { commit, name, source } => {
                self.exactly(name.as_ref().unwrap_or(commit), commit, source)
            }
            // Not the merge base: what a forced push takes away is a change too.
            Event::Push { before } if *before != head => match self.exactly(before, before, PUSH) {
                // A full clone lacks the commit only after a forced push.
                Err(lack) if !self.repository.is_shallow() => {
                    let whole_branch = self.ci_default_base(ci, &head).ok();
                    whole_branch.filter(|base| base.commit != Some(head)).ok_or(lack)
                }
                base => base,
            },
            _ => self.ci_default_base(ci, &head),
        }
    }

    fn pull_request_base(&self, request: &PullRequest, head: &str) -> Result<Base, RepoError> {
        let target = &request.target;
        if let Some(proposed) = request.head_commit.as_ref().filter(|&proposed| proposed != head) {
            // The event's own base can be older than the one that the trial merge was made on.
            if let [first, second] = &self.parents(head)?[..]
                && second == proposed
            {
                return self.exactly(target, first, PULL_REQUEST);
            }
            if request.starts_on_target && !self.is_in_head(proposed)? {
                return Err(RepoError::PullRequestNotCheckedOut);
            }
        }
        let branches = self.branches()?;
        // The event's commit goes first: on a rerun the branch may hold the request already.
        let named = request.target_commit.as_deref().map(|commit| self.commit(commit));
        let branch = branches.remote(target).or_else(|| branches.local(target));
        let tip = named.transpose()?.flatten().or_else(|| Some(branch?.commit.clone()));
        let tip = tip.ok_or_else(|| self.not_fetched(target, &branches))?;
        let base = self.fork_point(target, &[&tip], PULL_REQUEST, &branches)?;
        if base.commit.as_deref() == Some(head) {
            return Err(RepoError::PullRequestNotCheckedOut);
        }
        Ok(base)
    }

    fn ci_default_base(&self, ci: &Ci, head: &str) -> Result<Base, RepoError> {
        let branches = self.branches()?;
        let name = ci.default_branch.as_deref().or_else(|| branches.default_name());
        let name = name.ok_or(RepoError::NoDefaultBranch)?;
        let building = ci.branch.as_deref().or_else(|| Some(&branches.current()?.name));
        if matches!(ci.event, Event::FirstPush) && ci.branch.as_deref() == Some(name) {
            return Ok(Base::nothing("first push"));
        }
        if building != Some(name) {
            let default = branches.remote(name).or_else(|| branches.local(name));
            let default = default.ok_or_else(|| self.not_fetched(name, &branches))?;
            let shown = default.short_name();
            let base = self.fork_point(&shown, &[&default.commit], DEFAULT_BRANCH, &branches)?;
            // A branch may well have no commits of its own. But a tag always looks like that, and
            // so does a build of the default branch under a name that the service made up.
            let is_real_branch = ci.branch.is_some() || (ci.is_anonymous && building.is_some());
            if is_real_branch || base.commit.as_deref() != Some(head) {
                return Ok(base);
            }
        }
        // A build starts from a clean checkout, so edits mean that someone is at work.
        if ci.is_anonymous && !self.tracked_changes(head)?.is_empty() {
            return Ok(Base::at("HEAD", head.into(), DEFAULT_BRANCH));
        }
        Err(RepoError::NoBaseInCi(name.into()))
    }

    /// `commit` itself, which needs no history between it and `HEAD`.
    fn exactly(&self, reference: &str, commit: &str, source: &str) -> Result<Base, RepoError> {
        if let Some(commit) = self.commit(commit)? {
            return Ok(Base::at(reference, commit, source));
        }
        let depth = if self.repository.is_shallow() { " --depth=1" } else { "" };
        let fetch = format!("git fetch{depth} origin {}", shell_word(commit));
        Err(RepoError::BaseNotFetched { reference: reference.into(), fetch })
    }

    /// The newest commit that `HEAD` shares with any of `tips`.
    fn fork_point(
        &self,
        reference: &str,
        tips: &[&str],
        source: &str,
        branches: &Branches,
    ) -> Result<Base, RepoError> {
        let current = branches.current().filter(|current| tips.contains(&current.commit.as_str()));
        if let Some(current) = current {
            return Ok(Base::at(reference, current.commit.clone(), source));
        }
        match self.ask(&[&["merge-base", "HEAD"], tips].concat())? {
            Some(commit) => Ok(Base::at(reference, commit, source)),
            None if self.repository.is_shallow() => Err(self.not_fetched(reference, branches)),
            None => Err(RepoError::Unrelated(reference.into())),
        }
    }

    fn is_in_head(&self, revision: &str) -> Result<bool, RepoError> {
        let Some(commit) = self.commit(revision)? else { return Ok(false) };
        Ok(self.ask(&["merge-base", "--is-ancestor", &commit, "HEAD"])?.is_some())
    }

    /// The error for a reference whose history is missing, with the command that brings it.
    fn not_fetched(&self, reference: &str, branches: &Branches) -> RepoError {
        let remote = branches.main_remote().unwrap_or("origin");
        let depth = if self.repository.is_shallow() { " --unshallow" } else { "" };
        let mut fetch = format!("git fetch{depth} {}", shell_word(remote));
        let name = reference.split(['~', '^']).next().unwrap_or(reference);
        let name = name.strip_prefix(&format!("{remote}/")).unwrap_or(name);
        let is_id = name.len() >= 7 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
        // A clone of one branch fetches no other unless told to. Only a full id can be asked for.
        if is_id && name.len() >= 40 {
            fetch += &format!(" {name}");
        } else if !is_id && !["HEAD", "@"].contains(&name) {
            fetch += &format!(" {}", shell_word(&format!("{name}:refs/remotes/{remote}/{name}")));
        }
        RepoError::BaseNotFetched { reference: reference.into(), fetch }
    }
}
