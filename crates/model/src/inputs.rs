//! What tests use besides the text of the project's files. Only hashes of it are kept.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Globs, Pattern};

/// Variables that tell one shell, terminal, launcher or CI job from the next. Were they compared, no
/// result would ever hold.
pub const SHELL_VARIABLES: &str = "_ __CF* __PYVENV* PWD OLDPWD SHLVL SHELL PS? PROMPT PROMPT_COMMAND \
    PATH MANPATH HOSTNAME TMPDIR TEMP TMP TERM TERM_PROGRAM* TERM_SESSION_ID COLORTERM COLUMNS LINES \
    LS_COLORS DISPLAY WINDOWID TMUX TMUX_PANE STY SSH_AGENT_PID SSH_AUTH_SOCK SSH_CLIENT \
    SSH_CONNECTION SSH_TTY GPG_TTY DBUS_SESSION_* XDG_RUNTIME_DIR XDG_SESSION_* ITERM_* KITTY_* \
    WT_SESSION VSCODE_* CURSOR_AGENT CURSOR_TRACE_ID CLAUDECODE CLAUDE_CODE_* CODEX_SANDBOX* \
    GIT_ASKPASS GIT_AUTHOR_* GIT_DIR GIT_EDITOR GIT_EXEC_PATH GIT_INDEX_FILE GIT_PAGER GIT_PREFIX \
    PRE_COMMIT PRE_COMMIT_* MAKEFLAGS MAKELEVEL MAKE_TERM* MFLAGS VIRTUAL_ENV* CONDA_* PYENV_* UV \
    UV_RUN_* POETRY_ACTIVE PDM_* PIPENV_* PIXI_* TOX_* PIP_* NVM_* npm_* INIT_CWD PYTHONHASHSEED \
    PYTHONDONTWRITEBYTECODE PYTEST_CURRENT_TEST PYTEST_VERSION PYTEST_XDIST_* COV_CORE_* \
    COVERAGE_RUN KNOCKON_* GITHUB_ACTION GITHUB_ACTOR* GITHUB_*_REF GITHUB_ENV GITHUB_EVENT_* \
    GITHUB_JOB GITHUB_OUTPUT GITHUB_PATH GITHUB_REF* GITHUB_RUN_* GITHUB_SHA GITHUB_STATE \
    GITHUB_STEP_SUMMARY GITHUB_WORKFLOW* RUNNER_NAME RUNNER_TRACKING_ID CI_COMMIT_* \
    CI_CONCURRENT_* CI_JOB_* CI_MERGE_REQUEST_* CI_NODE_* CI_PIPELINE_* CI_RUNNER_* GITLAB_USER_*";

pub type Inputs = BTreeMap<Input, InputValue>;

/// Written as `kind:name`, such as `variable:TZ`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Input {
    pub kind: InputKind,
    /// A path is relative to the root, unless it lies outside.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InputKind {
    /// A file that git ignores, or one outside the project.
    File,
    /// Of the environment.
    Variable,
    /// What is installed in a folder such as `site-packages` or `node_modules`.
    Packages,
    /// What a name on `PATH` leads to.
    Program,
    /// The target of one of the project's links.
    Link,
    /// The executable bit of one of the project's files.
    Executable,
    /// The names in one of the project's folders, ignored ones included.
    Listing,
    /// An installed JavaScript package whose code ran. It has no value of its own.
    Package,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputValue {
    #[default]
    Absent,
    Hash(u64),
    /// It changed while the tests ran.
    Unknown,
    /// The tests wrote it, and left it with this hash.
    Written(u64),
}

const KINDS: [(InputKind, &str); 8] = [
    (InputKind::File, "file"),
    (InputKind::Variable, "variable"),
    (InputKind::Packages, "packages"),
    (InputKind::Program, "program"),
    (InputKind::Link, "link"),
    (InputKind::Executable, "executable"),
    (InputKind::Listing, "listing"),
    (InputKind::Package, "package"),
];

impl InputKind {
    pub fn of(self, name: impl Into<String>) -> Input {
        Input { kind: self, name: name.into() }
    }
}

impl Input {
    /// Whether it is a file such as `.env`, which libraries load without being given its name.
    pub fn is_env_file(&self) -> bool {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        self.kind == InputKind::File && (name.starts_with(".env") || name.ends_with(".env"))
    }
}

/// Whether a variable is one of the [`SHELL_VARIABLES`].
pub fn is_shell_variable(name: &str) -> bool {
    static PATTERNS: LazyLock<Globs> = LazyLock::new(|| {
        let patterns = SHELL_VARIABLES.split_whitespace().flat_map(|it| Pattern::new(it, 0));
        Globs::new(patterns.collect()).expect("the patterns are few and plain")
    });
    PATTERNS.matches(name)
}

impl From<Input> for String {
    fn from(input: Input) -> Self {
        format!("{}:{}", KINDS[input.kind as usize].1, input.name)
    }
}

impl TryFrom<String> for Input {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (word, name) = text.split_once(':').ok_or("an input is written as kind:name")?;
        let kind = KINDS.iter().find(|(_, known)| *known == word);
        Ok(kind.ok_or("the kind of an input is not known")?.0.of(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_reads_as_it_was_written() {
        for (kind, _) in KINDS {
            let input = kind.of("C:/a:b");
            assert_eq!(Input::try_from(String::from(input.clone())), Ok(input));
        }
    }

    #[test]
    fn the_variables_of_a_shell_are_told_from_a_projects() {
        for name in ["_", "SHLVL", "PS1", "TERM_SESSION_ID", "GITHUB_RUN_ID"] {
            assert!(is_shell_variable(name), "{name}");
        }
        for name in ["CI", "TZ", "SESSION_SECRET", "TERMS_URL", "PROMPT_MAX_TOKENS", "DATABASE_URL"]
        {
            assert!(!is_shell_variable(name), "{name}");
        }
    }
}
