//! Tells a save that changes something from one that does not.

use knockon_model::{Files, Language, Progress};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Call, Door, Workspace};

/// Digests of the project's files. Both are 0 while those cannot be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Content {
    /// Of its source files, which tests seldom write.
    pub code: u64,
    all: u64,
}

impl Content {
    pub fn of(workspace: &Workspace) -> Self {
        let call = Call { workspace, door: Door::CommandLine, progress: &Progress::default() };
        let Ok(files) = call.checkout() else { return Self::default() };
        let mut content = Self::default();
        for (path, id) in call.manifest(&files as &dyn Files, None).0 {
            let digest = xxh3_64(format!("{path} {}", id.0).as_bytes());
            content.all ^= digest;
            content.code ^= if Language::of(&path).is_some() { digest } else { 0 };
        }
        content
    }
}
