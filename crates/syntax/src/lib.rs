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

use knockon_model::{Definition, Ecosystem, Language, ManifestFormat, Outline, RepoPath, Shape};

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

/// Of a Python file or one of Python's manifests. `None` for any other, and if it does not parse.
pub fn shape(path: &str, bytes: &[u8]) -> Option<Shape> {
    let Some(format) = ManifestFormat::of(path) else {
        return has_shape(path).then(|| python_shape(bytes))?;
    };
    let definitions = Some(python::manifest::keys(format, text(bytes)?)?);
    Some(Shape { definitions, ..Shape::default() })
}

/// Whether a file at this path can have a [`shape`].
pub fn has_shape(path: &str) -> bool {
    Language::of(path) == Some(Language::Python) || ManifestFormat::of(path).is_some()
}

/// `None` for a file that does not parse.
pub fn python_shape(bytes: &[u8]) -> Option<Shape> {
    python::parse(text(bytes)?)?.shape()
}

/// `None` for a file that does not parse.
pub fn python_names(bytes: &[u8]) -> Option<python::Names> {
    python::parse(text(bytes)?)?.names()
}

/// `None` for a file that does not parse.
pub fn python_definitions(bytes: &[u8]) -> Option<Vec<Definition>> {
    python::parse(text(bytes)?)?.definitions()
}

/// `None` unless it is UTF-8, since decoding could make two contents look alike.
fn text(bytes: &[u8]) -> Option<&str> {
    let text = std::str::from_utf8(bytes).ok()?;
    Some(text.strip_prefix('\u{feff}').unwrap_or(text))
}
