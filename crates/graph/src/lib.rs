//! Source text to imports, and imports to a graph of the project's files.
//!
//! Each language has a scanner, whose result depends on one file alone and is cached, and a
//! resolver, which runs every time because any added file can change what an import means.
//! This crate knows nothing of git, tests or coverage.

mod build;
mod cache;
mod cycles;
mod go;
mod graph;
mod imports;
mod js;
mod python;
mod reach;
mod rust;

use knockon_model::{Language, Outline, RepoPath};

pub use build::{Options, build};
pub use cache::Cache;
pub use cycles::{Cycle, binds_at_load};
pub use graph::{Edge, EdgeKind, Graph, Skipped, Unresolved};
pub use python::shape as python_shape;
pub use python::{Flow, Role, Statement};
pub use reach::{Reach, Step};

/// The functions, statements and code lines of a source file. `None` for an unknown language,
/// and for a file that does not parse.
pub fn outline(path: &RepoPath, source: &str) -> Option<Outline> {
    match Language::of(path)? {
        Language::Python => python::outline(source),
        Language::Rust => rust::outline(source),
        Language::Go => go::outline(source),
        Language::JavaScript | Language::TypeScript | Language::Vue | Language::Svelte => {
            js::outline(path, source)
        }
    }
}
