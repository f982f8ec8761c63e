//! What can go wrong with a project on disk, and the way out of each.

use std::io;
use std::path::PathBuf;

use knockon_model::Explain;

#[derive(Debug, thiserror::Error)]
pub enum RepoError {
    #[error("cannot use {} as the root: {cause}", path.display())]
    BadRoot { path: PathBuf, cause: io::Error },
    #[error("{} is not a project", .0.display())]
    NoProject(PathBuf),
    #[error("{input} is outside the project at {}", root.display())]
    OutsideRoot { input: String, root: PathBuf },
    #[error("{input:?} is not a usable path: {reason}")]
    BadPath { input: String, reason: &'static str },
    #[error("{} is not this project's folder in a worktree of its repository", .0.display())]
    ForeignWorktree(PathBuf),
    #[error("the project has more than {0} files, which is the limit")]
    TooManyFiles(usize),
    #[error("git is not installed, or is not on PATH")]
    GitMissing,
    #[error("git does not trust {}, because another user owns it", .0.display())]
    DubiousOwnership(PathBuf),
    #[error("`git {command}` failed: {message}")]
    GitFailed { command: String, message: String },
    #[error("{0} is not a regular file, and git would wait on it for ever")]
    GitWouldWait(&'static str),
    #[error("git ignores {}, so it cannot tell what changed there", .0.display())]
    RootIgnored(PathBuf),
    #[error("{reference:?} names no commit in this repository")]
    UnknownRevision { reference: String, similar: Option<String> },
    #[error("this clone lacks the history back to the base, {reference}")]
    BaseNotFetched { reference: String, fetch: String },
    #[error("this partial clone lacks the content of files at {0}")]
    ContentNotFetched(String),
    #[error("{0} and HEAD have no commit in common")]
    Unrelated(String),
    #[error("cannot tell which branch is the default one")]
    NoDefaultBranch,
    #[error("this CI run is on {0} and names no earlier commit to compare with")]
    NoBaseInCi(String),
    #[error("the checkout holds none of the pull request's commits")]
    PullRequestNotCheckedOut,
    #[error("cannot read the CI event in {path}: {cause}")]
    BadEvent { path: String, cause: io::Error },
}

impl Explain for RepoError {
    fn code(&self) -> &'static str {
        match self {
            Self::BadRoot { .. } => "BAD_ROOT",
            Self::NoProject(_) => "NO_PROJECT",
            Self::OutsideRoot { .. } => "PATH_OUTSIDE_ROOT",
            Self::BadPath { .. } => "BAD_PATH",
            Self::ForeignWorktree(_) => "FOREIGN_WORKTREE",
            Self::TooManyFiles(_) => "TOO_MANY_FILES",
            Self::GitMissing => "GIT_MISSING",
            Self::DubiousOwnership(_) => "DUBIOUS_OWNERSHIP",
            Self::GitFailed { .. } | Self::GitWouldWait(_) => "GIT_FAILED",
            Self::RootIgnored(_) => "ROOT_IGNORED",
            Self::UnknownRevision { .. } => "UNKNOWN_REVISION",
            Self::BaseNotFetched { .. } | Self::ContentNotFetched(_) => "BASE_NOT_FETCHED",
            Self::Unrelated(_) => "NO_MERGE_BASE",
            Self::NoDefaultBranch | Self::NoBaseInCi(_) => "NO_BASE",
            Self::PullRequestNotCheckedOut => "PULL_REQUEST_NOT_CHECKED_OUT",
            Self::BadEvent { .. } => "BAD_CI_EVENT",
        }
    }

    fn help(&self) -> String {
        const NAME_A_BASE: &str = "name a base with --base or KNOCKON_BASE";
        match self {
            Self::BadRoot { .. } | Self::NoProject(_) => {
                "run knockon inside a project, or name its folder with --root".into()
            }
            Self::OutsideRoot { .. } | Self::BadPath { .. } => {
                "give a path inside the project, relative to its root".into()
            }
            Self::ForeignWorktree(_) => {
                "leave `root` out, or give the same folder in one that `git worktree list` shows"
                    .into()
            }
            Self::TooManyFiles(_) => {
                "list generated folders in .gitignore, name a smaller folder with --root, or raise \
                 `limits.files` in knockon.toml"
                    .into()
            }
            Self::GitMissing => "install git, or name the files: `knockon check PATH…`".into(),
            Self::DubiousOwnership(top) => format!(
                "if you trust it, run `git config --global --add safe.directory {}`",
                shell_word(&top.to_string_lossy())
            ),
            Self::GitFailed { .. } => "see whether `git status` works in the project".into(),
            Self::GitWouldWait(_) => "delete it, or put a file in its place".into(),
            Self::RootIgnored(_) => {
                "run `git init` there, or name the files: `knockon check PATH…`".into()
            }
            Self::UnknownRevision { similar: Some(similar), .. } => {
                format!("the closest branch is {similar}")
            }
            Self::UnknownRevision { .. } => {
                "name a branch, tag or commit; `git fetch` brings those of the remote".into()
            }
            Self::BaseNotFetched { fetch, .. } => format!("run `{fetch}`"),
            Self::ContentNotFetched(commit) => {
                format!("run `git diff --stat {}`, which fetches it", shell_word(commit))
            }
            Self::Unrelated(_) => format!("{NAME_A_BASE} that this branch grew from"),
            Self::NoDefaultBranch => format!(
                "{NAME_A_BASE} (HEAD for uncommitted work only), or fetch the default branch and \
                 run `git remote set-head origin --auto`"
            ),
            Self::NoBaseInCi(_) => {
                format!("{NAME_A_BASE}: the last commit that passed, or HEAD~1 for the newest only")
            }
            Self::PullRequestNotCheckedOut => {
                format!("check out the pull request's head or merge commit, or {NAME_A_BASE}")
            }
            Self::BadEvent { .. } => format!("correct GITHUB_EVENT_PATH, or {NAME_A_BASE}"),
        }
    }
}

/// `text` as one word of a command that someone will paste into a shell.
pub(crate) fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| format!("{text:?}"), Into::into)
}
