//! JavaScript and TypeScript, with the script blocks of Vue and Svelte.
//!
//! Node, TypeScript, bundlers and test runners each resolve a little differently, and which of
//! them will load a file is not known. Where they disagree, an import is an edge to every answer.

mod aliases;
mod bare;
mod config;
mod exports;
mod imports;
mod mentions;
mod package;
mod patterns;
mod probe;
mod resolve;
mod tolerant;
mod tsconfig;
mod workspace;

pub(crate) use imports::scan;
pub(crate) use resolve::Resolver;
