//! Parses a source file into its definitions, its statements and the names that they use.
//!
//! Each language has a module, which sets up its parser and reads its manifests. The import
//! scanners of `knockon-graph` use the same parsers. This crate resolves no import, and knows
//! nothing of git, tests or coverage.

pub mod go;
pub mod js;
pub mod nodes;
pub mod python;
pub mod rust;

use knockon_model::{Ecosystem, Language, Outline, RepoPath, Shape};

pub use python::{Flow, Role, Statement};

/// The functions, statements and code lines of a source file. `None` for an unknown language,
/// and for a file that does not parse.
pub fn outline(path: &RepoPath, source: &str) -> Option<Outline> {
    match Language::of(path)?.ecosystem() {
        Ecosystem::Python => python::parse(source).map(|module| module.outline()),
        Ecosystem::Node => js::outline(path, source),
        Ecosystem::Cargo => rust::outline(source),
        Ecosystem::Go => go::outline(source),
    }
}

/// `None` for a file that does not parse. Also for one that is not UTF-8, where decoding could
/// make two contents look alike.
pub fn python_shape(bytes: &[u8]) -> Option<Shape> {
    let source = std::str::from_utf8(bytes).ok()?;
    python::parse(source.strip_prefix('\u{feff}').unwrap_or(source))?.shape()
}
