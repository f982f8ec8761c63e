//! Rust: `imports` turns text into declarations and paths, `modules` builds each crate's module
//! tree, `names` follows paths through it, and `resolve` adds what a package implies.

mod imports;
mod modules;
mod names;
mod resolve;

use knockon_model::RepoPath;

use crate::language::Support;

pub(crate) const SUPPORT: Support = Support {
    scan: |_, source| imports::scan(source),
    resolver: |files, imports| Box::new(resolve::Resolver::new(files, imports)),
    // A module names its ancestors.
    is_layout: |from, to| is_ancestor(to, from),
};

/// The values of `Import::form`.
mod form {
    /// `mod name;`. The detail is its `path` attribute, if any.
    pub const MODULE: u8 = 0;
    /// `mod name {`, with the same detail. What follows is inside it, up to its `END`.
    pub const INLINE: u8 = 1;
    pub const END: u8 = 2;
    /// One leaf of a `use` tree. The detail is the name that it binds, or `*`.
    pub const USE: u8 = 3;
    /// Any other path, without its last segment.
    pub const PATH: u8 = 4;
    /// The detail is the name that it binds.
    pub const EXTERN_CRATE: u8 = 5;
    /// `include!`, or a kindred macro if the kind is `Asset`.
    pub const INCLUDE: u8 = 6;
    /// A binary that the file runs; unnamed if the name is computed.
    pub const BINARY: u8 = 7;
    /// No import: the module may hold names that the scanner cannot list.
    pub const OPAQUE: u8 = 8;
    /// Added to a form where a miss is not worth a report, as in a macro's input.
    pub const TENTATIVE: u8 = 0x80;

    /// The detail of an `INCLUDE` that counts from the package's folder.
    pub const FROM_PACKAGE: &str = "package";
}

fn is_ancestor(module: &RepoPath, of: &RepoPath) -> bool {
    match module.name() {
        "lib.rs" | "main.rs" | "mod.rs" => of.is_in(module.folder()),
        _ => module.strip_suffix(".rs").is_some_and(|folder| of.is_in(folder)),
    }
}
