//! Starting git so that it only reads, and says the same whatever the user's settings.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::thread;

use knockon_model::text;

use super::Git;
use crate::RepoError;

/// Hooks set the first few for their own repository and folder. The rest change what git prints.
const UNSET: [&str; 10] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
];

const SET: [(&str, &str); 5] = [
    ("LC_ALL", "C"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    // Into a pipe, git would otherwise write each record by itself.
    ("GIT_FLUSH", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // The same for a git too old to know the one above.
    ("GIT_ALLOW_PROTOCOL", ""),
];

const READ_BY_GIT: [&str; 3] = [".gitignore", ".gitattributes", ".gitmodules"];

impl Git {
    /// What a command prints. Any status but 0 is an error.
    pub(super) fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, RepoError> {
        let output = self.output(arguments, input)?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(self.fault(arguments, &output))
        }
    }

    /// The line that a command prints, or `None` if it says no with status 1.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Option<String>, RepoError> {
        let output = self.output(arguments, &[])?;
        match output.status.code() {
            Some(0) => Ok(Some(text::decode(&output.stdout).trim_end().to_owned())),
            Some(1) => Ok(None),
            _ => Err(self.fault(arguments, &output)),
        }
    }

    pub(super) fn output(&self, arguments: &[&str], input: &[u8]) -> Result<Output, RepoError> {
        let is_special = |name: &&str| {
            let about = self.root.path().join(name).symlink_metadata();
            about.is_ok_and(|it| !it.is_file() && !it.is_dir() && !it.is_symlink())
        };
        if let Some(name) = READ_BY_GIT.into_iter().find(is_special) {
            return Err(RepoError::GitWouldWait(name));
        }
        let mut command = Command::new("git");
        command.arg("-C").arg(self.root.path());
        // Empty, as an older git takes `false` for the name of a program.
        command.args(["-c", "core.fsmonitor="]).args(arguments).envs(SET);
        for name in UNSET {
            command.env_remove(name);
        }
        command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
        let output = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = output.and_then(|mut child| {
            thread::scope(|scope| {
                if let Some(mut stdin) = child.stdin.take() {
                    // If git stops reading, its status tells why.
                    scope.spawn(move || stdin.write_all(input));
                }
                child.wait_with_output()
            })
        });
        output.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => RepoError::GitMissing,
            _ => failed(arguments[0], error.to_string()),
        })
    }

    fn fault(&self, arguments: &[&str], output: &Output) -> RepoError {
        let said = text::decode(&output.stderr);
        if said.contains("safe.directory") {
            return RepoError::DubiousOwnership(self.repository.top.clone());
        }
        let lines: Vec<&str> =
            said.lines().map(|line| line.trim_start_matches("fatal: ")).collect();
        let message = if lines.is_empty() { output.status.to_string() } else { lines.join("; ") };
        failed(arguments[0], message)
    }
}

pub fn failed(command: &str, message: impl Into<String>) -> RepoError {
    RepoError::GitFailed { command: command.to_owned(), message: message.into() }
}

/// Names the cause when a command failed because a partial clone would have had to fetch.
pub fn blame_partial_clone(error: RepoError, commit: &str) -> RepoError {
    match &error {
        RepoError::GitFailed { message, .. }
            if message.contains("promisor remote") || message.contains("lazy fetching") =>
        {
            RepoError::ContentNotFetched(commit.to_owned())
        }
        _ => error,
    }
}
