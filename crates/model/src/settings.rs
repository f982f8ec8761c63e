//! What a project says about itself in `knockon.toml`.

use crate::{ArtifactSettings, Globs, Language, RepoPath, is_shell_variable};

pub const SETTINGS_FILE: &str = "knockon.toml";

/// The default is that of a project without the file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub include: Globs,
    pub exclude: Globs,
    pub source_roots: Vec<RepoPath>,
    pub tests: TestSettings,
    pub suites: Vec<DeclaredSuite>,
    /// Files that do not count in the coverage of a change.
    pub coverage_exclude: Globs,
    pub edges: Vec<DeclaredEdge>,
    pub limits: Limits,
    pub artifacts: ArtifactSettings,
}

#[derive(Clone, Debug, Default)]
pub struct TestSettings {
    /// Test files besides those that the runners' own configuration names.
    pub patterns: Globs,
    /// Test files that any change selects.
    pub always: Globs,
    /// Environment variables whose values do not matter to any result.
    pub ignore_variables: Globs,
}

#[derive(Clone, Debug)]
pub struct DeclaredSuite {
    pub name: String,
    pub folder: RepoPath,
    pub tests: Globs,
    /// Never empty. Only `knockon run` starts it.
    pub command: Vec<String>,
}

/// Each file of `from` depends on each file of `to`.
#[derive(Clone, Debug)]
pub struct DeclaredEdge {
    pub from: Globs,
    pub to: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub files: usize,
    pub source_bytes: u64,
    pub report_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { files: 1_000_000, source_bytes: 16 << 20, report_bytes: 4 << 30 }
    }
}

impl Settings {
    /// Whether another value of this environment variable may outdate a result.
    pub fn compares_variable(&self, name: &str) -> bool {
        !is_shell_variable(name) && !self.tests.ignore_variables.matches(name)
    }

    /// Whether answers leave the file out. Its imports are still followed, since a test may reach
    /// a change through it.
    pub fn excludes(&self, path: &str) -> bool {
        // `include = ["src"]` is not meant to hide a lockfile or a data file.
        let is_outside =
            !self.include.is_empty() && Language::of(path).is_some() && !self.include.matches(path);
        is_outside || (self.exclude.matches(path) && path != SETTINGS_FILE)
    }
}
