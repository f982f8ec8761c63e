//! Why the tree could not be read or changed.

use std::io;

use knockon_model::{Explain, RepoPath};

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("{path} cannot be {verb}: {cause}")]
    Io { path: RepoPath, verb: &'static str, cause: io::Error },
    #[error("{0} is a link, and knockon follows none in the artifacts tree")]
    Link(RepoPath),
    #[error("{0} is in the way: it is not an artifact, and not a folder for artifacts")]
    InTheWay(RepoPath),
    #[error("{path} has version {version}, and this knockon reads version 1")]
    NewerIndex { path: RepoPath, version: u64 },
    #[error("{0:?} cannot be an artifact's type")]
    BadType(String),
    #[error("`artifacts.file_name` gives {0:?}, which cannot be a document's name")]
    BadName(String),
    #[error("{name} is over the limit of {} MB", limit >> 20)]
    TooLarge { name: String, limit: u64 },
    #[error(
        "{0} is not in the index and describes nothing in the project, so it may be no artifact"
    )]
    NotOurs(RepoPath),
    #[error("the artifacts tree cannot be locked: {0}")]
    Lock(io::Error),
    /// A change that failed part-way.
    #[error("{cause}; the text that was replaced or not written is kept in {}", backups.join(", "))]
    AfterBackup { cause: Box<TreeError>, backups: Vec<String> },
}

impl Explain for TreeError {
    fn code(&self) -> &'static str {
        match self {
            Self::Io { .. } | Self::Link(_) | Self::InTheWay(_) | Self::Lock(_) => {
                "ARTIFACT_TREE_UNUSABLE"
            }
            Self::NewerIndex { .. } => "ARTIFACT_INDEX_TOO_NEW",
            Self::BadType(_) => "INVALID_ARTIFACT_TYPE",
            Self::BadName(_) => "INVALID_ARTIFACT_NAME",
            Self::TooLarge { .. } => "ARTIFACT_TOO_LARGE",
            Self::NotOurs(_) => "NOT_AN_ARTIFACT",
            Self::AfterBackup { cause, .. } => cause.code(),
        }
    }

    fn help(&self) -> String {
        match self {
            Self::Io { .. } => "check its permissions, the length of its name and the free space",
            Self::Link(_) => {
                "remove the link, or set `artifacts.root` in knockon.toml to a real folder"
            }
            Self::InTheWay(_) => {
                "move it, or set `artifacts.root` in knockon.toml to another folder"
            }
            Self::NewerIndex { .. } => "upgrade knockon; the index was left as it is",
            Self::BadType(_) => "use up to 64 letters, digits and hyphens, such as test-plan",
            Self::BadName(_) => "use a pattern such as \"{type}.{ext}\" in knockon.toml",
            Self::TooLarge { .. } => "split or shorten it",
            Self::NotOurs(_) => "remove the file yourself if it is not needed",
            Self::Lock(_) => "make .knockon a folder that you may write to",
            Self::AfterBackup { cause, .. } => return cause.help(),
        }
        .to_owned()
    }
}
