//! Go: `imports` turns text into import paths, and `resolve` turns those into files.

mod embed;
mod imports;
mod modules;
mod packages;
mod resolve;

use crate::language::Support;

pub(crate) const SUPPORT: Support = Support {
    scan: |_, source| imports::scan(source),
    resolver: |files, _| Box::new(resolve::Resolver::new(files)),
    // The files of a package see each other.
    is_layout: |from, to| from.folder() == to.folder(),
};
