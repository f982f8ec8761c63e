//! The process that traced tests ran in.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// How the runner was started, and what it had loaded from outside the project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestProcess {
    /// `None` if the command may have done other things too, as `make test` may.
    pub command: Option<DirectCommand>,
    /// Those of pytest and its plugins that were used, and those that they asked for.
    pub fixtures: BTreeSet<String>,
    /// The top-level modules that were loaded, by the normalised name of their distribution.
    pub distributions: BTreeMap<String, BTreeSet<String>>,
    /// The distributions that are pytest or its plugins.
    pub plugins: BTreeSet<String>,
    /// Whether a module with a type error fails to load, as under ts-jest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub checks_types: bool,
    /// Whether the runner was one of JavaScript, Go or Rust. Their traces say which files they cover.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lists_loaded_files: bool,
}

/// A command that starts its runner and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DirectCommand {
    /// Of its words, its folder and the program that it starts. `None` if a tool decides which
    /// Python that is, by settings of its own.
    pub digest: Option<u32>,
    /// It first installs what the manifest asks for, as `uv run` does.
    pub installs: bool,
}

impl TestProcess {
    /// What either process had.
    pub fn join(mut self, other: Self) -> Self {
        self.command = self.command.filter(|_| self.command == other.command);
        self.checks_types |= other.checks_types;
        self.lists_loaded_files &= other.lists_loaded_files;
        self.fixtures.extend(other.fixtures);
        self.plugins.extend(other.plugins);
        for (name, modules) in other.distributions {
            self.distributions.entry(name).or_default().extend(modules);
        }
        self
    }
}
