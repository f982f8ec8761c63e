//! Parses a source file into its definitions, its statements and the names that they use.
//!
//! Each language has a module, which sets up its parser and reads its manifests. The import
//! scanners of `knockon-graph` use the same parsers. This crate resolves no import, and knows
//! nothing of git, tests or coverage.

mod bodies;
mod flow;
pub mod go;
pub mod js;
pub mod nodes;
pub mod python;
pub mod rust;

use knockon_model::{Definition, Ecosystem, Language, ManifestFormat, Outline, RepoPath, Shape};

pub use flow::{Flow, Role, Statement};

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

/// Of Python, JavaScript and TypeScript. `None` for any other, and if it does not parse.
pub fn flow(path: &str, source: &str) -> Option<Flow> {
    match Language::of(path)? {
        Language::Python => python::parse(source).map(|module| module.flow()),
        _ => js::flow(path, source),
    }
}

/// Of a source file or a manifest. `None` for any other, and if it does not parse.
pub fn shape(path: &str, bytes: &[u8]) -> Option<Shape> {
    let Some(format) = ManifestFormat::of(path) else {
        return match Language::of(path)?.ecosystem() {
            Ecosystem::Python => python_shape(bytes),
            Ecosystem::Node => Some(js::names(path, bytes)?.shape),
            Ecosystem::Cargo => rust::shape(text(bytes)?),
            Ecosystem::Go => go::shape(text(bytes)?),
        };
    };
    let keys = if format.is_for_node() { js::manifest::keys } else { python::manifest::keys };
    Some(Shape { definitions: Some(keys(format, text(bytes)?)?), ..Shape::default() })
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(text).is_ok()
}

/// Whether a file at this path can have a [`shape`].
pub fn has_shape(path: &str) -> bool {
    Language::of(path).is_some() || ManifestFormat::of(path).is_some()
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
