//! Questions put to git.

mod base;
mod branches;
mod changes;
mod churn;
mod ci;
mod objects;
mod patch;
mod process;
mod renames;
mod versions;

pub use base::Base;
pub use churn::Churn;

use crate::repository::Repository;
use crate::{RepoError, Root};

/// The repository that holds a root. Paths going in and coming out are relative to the root.
#[derive(Clone, Debug)]
pub struct Git {
    root: Root,
    repository: Repository,
    source_limit: std::sync::OnceLock<u64>,
}

impl Git {
    /// `None` outside git. Starts no process.
    pub fn open(root: &Root) -> Option<Self> {
        Some(Self {
            repository: root.repository()?.clone(),
            root: root.clone(),
            source_limit: Default::default(),
        })
    }

    /// The commit that is checked out; `None` if there is none yet.
    pub fn head(&self) -> Result<Option<String>, RepoError> {
        self.commit("HEAD")
    }

    /// The files in the index, those of submodules included, each followed by a NUL.
    pub(crate) fn tracked_files(&self) -> Result<Vec<u8>, RepoError> {
        self.run(&["ls-files", "-z", "--cached", "--recurse-submodules"], &[])
    }
}
