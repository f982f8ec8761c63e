//! Python: `imports` turns text into specifiers, and `resolve` turns those into files.

mod config;
mod cursor;
mod imports;
mod literal;
mod lookahead;
mod modules;
mod requirements;
mod resolve;
mod search_path;
mod stdlib;
#[cfg(test)]
mod tests;

pub use stdlib::is_in_python_standard_library;

use crate::language::Support;

pub(crate) const SUPPORT: Support = Support {
    scan: |_, source| imports::scan(source),
    resolver: |files, _| Box::new(resolve::Resolver::new(files)),
    is_layout: |_, _| false,
};

/// The values of `Import::form`. A specifier is a dotted name, which leading dots make relative.
mod form {
    /// Must name a module. The detail holds the names after `from … import`, split by spaces.
    pub const REQUIRED: u8 = 0;
    /// The same inside a `try`, where an outside package may be absent on purpose.
    pub const GUARDED: u8 = 1;
    /// The same in a doctest or a computed name, where a miss is not worth a report. A `*` in the
    /// specifier stands for text that is known only at run time.
    pub const TENTATIVE: u8 = 2;
    /// A module's name, perhaps followed by attributes, or no name at all.
    pub const MENTION: u8 = 3;
    /// An entry of `__all__`, which in a package may be a submodule.
    pub const EXPORT: u8 = 4;
    /// No import: the file can be run as a script.
    pub const RUNS_AS_SCRIPT: u8 = 5;
    /// No import: the file changes `sys.path`.
    pub const EDITS_PATH: u8 = 6;

    /// The detail of a dynamic import whose dots count from the module, not from its package.
    pub const FROM_MODULE: &str = ".";
}
