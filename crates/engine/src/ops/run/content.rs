//! Tells a save that changes something from one that does not.

use knockon_model::{Files, Language, Manifest, Progress, RepoPath};

use crate::{Call, Door, Workspace};

/// What the project's files hold. Empty while those cannot be read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content(Manifest);

impl Content {
    pub fn of(workspace: &Workspace) -> Self {
        let call = Call { workspace, door: Door::CommandLine, progress: &Progress::default() };
        let Ok(files) = call.checkout() else { return Self::default() };
        Self(call.manifest(&files as &dyn Files, None))
    }

    pub fn differences(&self, other: &Self) -> Vec<RepoPath> {
        let mut paths = self.0.differences(&other.0);
        // A file that cannot be read differs even from itself.
        paths.retain(|path| self.0.get(path) != other.0.get(path));
        paths
    }

    /// Tests seldom write source files.
    pub fn differs_in_code(&self, other: &Self) -> bool {
        self.differences(other).iter().any(|path| Language::of(path).is_some())
    }
}
