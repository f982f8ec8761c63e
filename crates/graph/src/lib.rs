//! Source text to imports, and imports to a graph of the project's files.
//!
//! Each language has a scanner, whose result depends on one file alone and is cached, and a
//! resolver, which runs every time because any added file can change what an import means.
//! A new language is a module that fills in a `Support`, and a line in `support`.
//! This crate knows nothing of git, tests or coverage.

mod build;
mod cache;
mod cycles;
mod go;
mod graph;
mod imports;
mod js;
mod language;
mod python;
mod reach;
mod rust;

use knockon_model::Ecosystem;

pub use build::build;
pub use cache::Cache;
pub use cycles::{Cycle, binds_at_load};
pub use graph::{BuiltImport, Edge, EdgeKind, Graph, Skipped, Unresolved};
pub use js::is_built_into_node;
pub use python::is_in_python_standard_library;
pub use reach::{Reach, Step};

fn support(ecosystem: Ecosystem) -> language::Support {
    match ecosystem {
        Ecosystem::Python => python::SUPPORT,
        Ecosystem::Node => js::SUPPORT,
        Ecosystem::Cargo => rust::SUPPORT,
        Ecosystem::Go => go::SUPPORT,
    }
}
