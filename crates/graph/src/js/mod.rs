//! JavaScript and TypeScript, with the script blocks of Vue and Svelte.
//!
//! Node, TypeScript, bundlers and test runners each resolve a little differently, and which of
//! them will load a file is not known. Where they disagree, an import is an edge to every answer.

mod aliases;
mod bare;
mod config;
mod exports;
mod importer;
mod imports;
mod mentions;
mod package;
mod patterns;
mod probe;
mod resolve;
#[cfg(test)]
mod tests;
mod tolerant;
mod tsconfig;
mod workspace;

pub use bare::is_built_into_node;

use crate::language::Support;

pub(crate) const SUPPORT: Support = Support {
    scan: |path, source| Ok(imports::scan(path, source)),
    resolver: |files, _| Box::new(resolve::Resolver::new(files)),
    is_layout: |_, _| false,
};
