//! A command that is about to run, and the runner that it starts.

use std::ffi::OsString;
use std::path::Path;

use knockon_model::{Files, RepoPath, Suite, Suites};

use super::words::Words;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub command: &'a [OsString],
    /// Absolute, as are `root` and `scratch`.
    pub cwd: &'a Path,
    pub root: &'a Path,
    pub files: &'a dyn Files,
    pub suites: &'a Suites,
    /// An empty folder outside the project.
    pub scratch: &'a Path,
    pub coverage: bool,
}

/// Where a runner is started in a command, and with what.
#[derive(Debug)]
pub struct Start {
    /// The word that names the runner's program.
    pub program: String,
    /// The folder that it runs in.
    pub folder: RepoPath,
    /// What the runner is given before any `--`, by scripts and by the user.
    pub arguments: Words,
    /// What follows that `--`.
    pub trailing: Vec<String>,
    /// The `NAME=value` words before the program.
    pub variables: Words,
    /// Where the runner's arguments begin in the user's command, unless a script starts it.
    pub begin: Option<usize>,
    /// Where added options go in the user's command, after so many `--`.
    pub end: usize,
    pub separators: usize,
}

impl Request<'_> {
    /// `cwd` as a folder of the project.
    pub(crate) fn folder(&self) -> RepoPath {
        let inside = self.cwd.strip_prefix(self.root).unwrap_or(Path::new(""));
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        RepoPath::from_normal(&names.join("/"))
    }

    /// Whether this is the suite's usual command, in the suite's folder.
    pub fn is_usual_for(&self, suite: &Suite) -> bool {
        self.command.iter().eq(suite.launcher.iter().map(String::as_str))
            && suite.cwd == self.folder()
    }
}

impl Start {
    /// `command` with these options for the runner, after the user's own.
    pub fn with_options(&self, command: &[OsString], options: Vec<OsString>) -> Vec<OsString> {
        let separators = std::iter::repeat_n("--".into(), self.separators);
        let mut command = command.to_vec();
        command.splice(self.end..self.end, separators.chain(options));
        command
    }

    /// The value of an environment variable: the command's own, or else the inherited one.
    pub fn variable(&self, name: &str) -> String {
        self.variables.value(&[name]).map_or_else(|| super::words::variable(name), str::to_owned)
    }
}
