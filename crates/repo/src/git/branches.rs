//! The branches of a clone, and which of them is the default one.

use knockon_model::text;

use super::Git;
use crate::RepoError;

/// Tried in order when no remote says which branch is the default.
const USUAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];

pub struct Branches(Vec<Branch>);

pub struct Branch {
    /// `None` for a local branch.
    pub remote: Option<String>,
    pub name: String,
    pub commit: String,
    is_current: bool,
    /// The full name of the branch that a remote's `HEAD` stands for.
    stands_for: String,
}

impl Git {
    pub fn branches(&self) -> Result<Branches, RepoError> {
        let format = "--format=%(HEAD)\t%(objectname)\t%(refname)\t%(symref)";
        let listing = self.run(&["for-each-ref", format, "refs/heads", "refs/remotes"], &[])?;
        let mut branches: Vec<_> =
            text::decode(&listing).lines().filter_map(Branch::parse).collect();
        // Local branches first, then those of `origin`.
        branches.sort_by_key(|branch| branch.remote.as_deref().map(|remote| remote != "origin"));
        Ok(Branches(branches))
    }
}

impl Branch {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split('\t');
        let (mark, commit, reference) = (fields.next()?, fields.next()?, fields.next()?);
        let (remote, name) = split(reference)?;
        Some(Self {
            remote: remote.map(String::from),
            name: name.to_owned(),
            commit: commit.to_owned(),
            is_current: mark == "*",
            stands_for: fields.next()?.to_owned(),
        })
    }

    /// `main` or `origin/main`.
    pub fn short_name(&self) -> String {
        match &self.remote {
            Some(remote) => format!("{remote}/{}", self.name),
            None => self.name.clone(),
        }
    }
}

impl Branches {
    /// `None` when the head is detached or has no commit.
    pub fn current(&self) -> Option<&Branch> {
        self.0.iter().find(|branch| branch.is_current)
    }

    pub fn local_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|branch| branch.remote.is_none()).map(|branch| branch.name.as_str())
    }

    /// The short names of all but the current one.
    pub fn other_names(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|it| !it.is_current && it.name != "HEAD").map(Branch::short_name)
    }

    pub fn local(&self, name: &str) -> Option<&Branch> {
        self.0.iter().find(|branch| branch.remote.is_none() && branch.name == name)
    }

    pub fn remote(&self, name: &str) -> Option<&Branch> {
        self.0.iter().find(|branch| branch.remote.is_some() && branch.name == name)
    }

    /// The remote to fetch from.
    pub fn main_remote(&self) -> Option<&str> {
        self.0.iter().find_map(|branch| branch.remote.as_deref())
    }

    pub fn default_name(&self) -> Option<&str> {
        let declared = self.0.iter().filter(|branch| branch.name == "HEAD");
        let mut declared = declared.filter_map(|head| Some(split(&head.stands_for)?.1));
        let exists = |name: &&str| self.0.iter().any(|branch| branch.name == *name);
        declared.next().or_else(|| USUAL_DEFAULTS.into_iter().find(exists)).or(match &self.0[..] {
            // Were there a remote, this might be a clone of one feature branch.
            [only] if only.remote.is_none() => Some(&only.name),
            _ => None,
        })
    }

    /// The branch that `typed` is most likely a slip for.
    pub fn similar_to(&self, typed: &str) -> Option<String> {
        let names = self.0.iter().map(Branch::short_name);
        let close = names.filter(|name| name.len().abs_diff(typed.len()) <= 2);
        let (distance, name) =
            close.map(|name| (strsim::osa_distance(&name, typed), name)).min()?;
        (distance <= 2).then_some(name)
    }
}

/// A full reference as its remote and its branch.
fn split(reference: &str) -> Option<(Option<&str>, &str)> {
    if let Some(name) = reference.strip_prefix("refs/heads/") {
        return Some((None, name));
    }
    let (remote, name) = reference.strip_prefix("refs/remotes/")?.split_once('/')?;
    Some((Some(remote), name))
}
