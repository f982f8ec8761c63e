//! What a module defines, and what a manifest sets, as names and hashes.

use serde::{Deserialize, Serialize};

use crate::Span;

/// One thing at the top level of a file, or in the body of a class there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub kind: DefinitionKind,
    /// The outermost class around it. Empty at the top level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub class: String,
    /// The names that it binds. JavaScript's exports are among them, as `export:name`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names: Vec<String>,
    /// Of a function or a class, only the header.
    pub span: Span,
    /// A hash of its code, without the next two and without the lines of a function's body.
    pub code: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub annotations: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub docstring: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect: Effect,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DefinitionKind {
    Function,
    /// A function whose name begins with `test`.
    Test,
    /// One of pytest's.
    Fixture,
    /// With the dotted names of its bases, as they are written, but for built-in ones.
    Class(Vec<String>),
    /// An assignment to names, or a docstring.
    Value,
    /// One name of an import statement, with the dotted path of what it imports, such as `..a.b`.
    /// In JavaScript, with its specifier.
    Import(String),
    /// The body of `if __name__ == "__main__":`.
    Main,
    /// Anything else. A compound statement is one, with all that is inside it.
    #[default]
    Statement,

    // In a manifest or a lockfile.
    /// What is asked of the package that is named.
    Requirement,
    /// The settings of the tool that is named.
    Tool,
    /// What counts only when the project is installed, such as its version.
    Packaging,
    /// Any other key that may bear on a run of the tests.
    Setting,
}

/// What it may do as the module loads, besides binding its names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    #[default]
    None,
    /// It cannot be ruled out: it builds an object, pytest looks for it, or it is an unused import.
    Possible,
    /// That is what such code is for: a bare call, an unknown decorator, a store into an object.
    Likely,
}

impl Definition {
    pub fn is_function(&self) -> bool {
        use DefinitionKind::{Fixture, Function, Test};
        matches!(self.kind, Function | Test | Fixture)
    }

    /// The first of its names, or else nothing.
    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }
}

/// The formats of manifests and lockfiles that are compared by key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ManifestFormat {
    Pyproject,
    Lock,
    Ini,
    Requirements,
    PackageJson,
    NpmLock,
    PnpmLock,
    YarnLock,
}

impl ManifestFormat {
    pub fn is_for_node(self) -> bool {
        matches!(self, Self::PackageJson | Self::NpmLock | Self::PnpmLock | Self::YarnLock)
    }

    pub fn of(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_list = name.contains("requirements") || name.starts_with("constraints");
        match name {
            "pyproject.toml" => Some(Self::Pyproject),
            "uv.lock" | "poetry.lock" | "pdm.lock" | "pylock.toml" => Some(Self::Lock),
            "package.json" => Some(Self::PackageJson),
            "package-lock.json" | "npm-shrinkwrap.json" => Some(Self::NpmLock),
            "pnpm-lock.yaml" => Some(Self::PnpmLock),
            "yarn.lock" => Some(Self::YarnLock),
            "tox.ini" | "setup.cfg" => Some(Self::Ini),
            _ => (is_list && (name.ends_with(".txt") || name.ends_with(".in")))
                .then_some(Self::Requirements),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
