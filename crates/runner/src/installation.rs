//! Whether a suite's programs are installed. It goes by files alone, and starts none of them.

use std::env;
use std::path::{Path, PathBuf};

use knockon_model::Suite;

/// Something that a suite lacks.
pub struct Problem {
    pub severity: Severity,
    pub what: String,
    pub fix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    CannotStart,
    RecordsLess,
    Note,
}

impl Problem {
    pub fn new(severity: Severity, what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity, what: what.into(), fix: fix.into() }
    }
}

/// The program that the suite's usual command starts with.
pub fn program(suite: &Suite, root: &Path) -> Result<PathBuf, Problem> {
    needed(first_word(suite), &root.join(suite.cwd.as_str()))
}

/// What a JavaScript suite lacks in order to start. `package` is a path in `node_modules`.
pub fn node_problem(suite: &Suite, cwd: &Path, package: Option<&str>) -> Option<Problem> {
    let node = needed("node", cwd).err().filter(|_| !first_word(suite).starts_with("bun"));
    node.or_else(|| {
        let package = package.filter(|package| !is_installed(package, cwd))?;
        let folder = if suite.cwd.is_root() { "the root" } else { suite.cwd.as_str() };
        let fix = format!("install the packages in {folder}, as with `npm install`");
        Some(Problem::new(Severity::CannotStart, format!("{package} is missing"), fix))
    })
}

fn first_word(suite: &Suite) -> &str {
    suite.launcher.iter().find(|word| *word != "env" && !word.contains('=')).map_or("", |it| it)
}

fn needed(name: &str, cwd: &Path) -> Result<PathBuf, Problem> {
    find(name, cwd).ok_or_else(|| {
        let fix = "install it, or activate the project's environment";
        Problem::new(Severity::CannotStart, format!("`{name}` is not on PATH"), fix)
    })
}

pub fn find(program: &str, cwd: &Path) -> Option<PathBuf> {
    which::which_in(program, env::var_os("PATH"), cwd).ok()
}

/// Yarn's Plug'n'Play keeps packages in archives, so there they are taken on trust.
pub fn is_installed(path: &str, cwd: &Path) -> bool {
    cwd.ancestors().any(|folder| folder.join(path).exists() || folder.join(".pnp.cjs").exists())
}
