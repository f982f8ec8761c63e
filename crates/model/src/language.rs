//! The languages whose imports knockon reads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Vue,
    Svelte,
    Rust,
    Go,
}

/// Languages that share a module system, manifests and test runners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Python,
    Node,
    Cargo,
    Go,
}

impl Ecosystem {
    /// In the order of their declaration.
    pub const ALL: [Self; 4] = [Self::Python, Self::Node, Self::Cargo, Self::Go];
}

impl Language {
    /// The language of a file, by its extension.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "tsx" | "mts" | "cts" => Self::TypeScript,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "rs" => Self::Rust,
            "go" => Self::Go,
            _ => return None,
        })
    }

    /// Whether `path` is code in a language that knockon does not parse.
    pub fn is_other(path: &str) -> bool {
        const EXTENSIONS: &[&str] = &[
            "c", "cc", "cpp", "cs", "cxx", "dart", "ex", "java", "kt", "lua", "m", "php", "pyx",
            "rb", "scala", "swift", "zig",
        ];
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension))
    }

    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Self::Python => Ecosystem::Python,
            Self::JavaScript | Self::TypeScript | Self::Vue | Self::Svelte => Ecosystem::Node,
            Self::Rust => Ecosystem::Cargo,
            Self::Go => Ecosystem::Go,
        }
    }
}
