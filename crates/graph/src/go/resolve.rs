//! Import paths to files. An import is an edge to every file of its package but the tests.

use std::iter::once;

use knockon_model::{FileId, Files, RepoPath, Tree, Warning};
use rustc_hash::FxHashMap;

use super::embed;
use super::modules::{Build, Modules, is_built};
use super::packages::{self, Package};
use crate::EdgeKind;
use crate::imports::Imports;
use crate::language::{Links, Resolve};

/// The first names in the paths of the standard library, and cgo's `C`.
const STANDARD: &str = "\
    C archive arena bufio bytes cmp compress container context crypto database debug embed \
    encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime \
    net os path plugin reflect regexp runtime simd slices sort strconv strings structs sync \
    syscall testing text time unicode unique unsafe weak";

pub(crate) struct Resolver<'a> {
    tree: &'a Tree,
    modules: Modules,
    packages: FxHashMap<&'a str, Package>,
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let tree = files.tree();
        Self { tree, modules: Modules::read(files), packages: packages::find(tree) }
    }

    /// Empty for a known outside package, and `None` for an unknown one.
    fn imported(&self, from: &RepoPath, import: &str) -> Option<Vec<FileId>> {
        if import.starts_with('.') {
            return self.sources(&RepoPath::from_normal(from.folder()), import).map(<[_]>::to_vec);
        }
        let top = import.split('/').next().unwrap_or_default();
        let mut is_outside = STANDARD.split(' ').any(|name| name == top);
        let mut found = Vec::new();
        for build in self.modules.builds(from) {
            found.extend(self.sources(&build.folder, &format!("vendor/{import}")));
            // The longest module path that has the package owns it.
            for end in once(import.len()).chain(import.rmatch_indices('/').map(|(at, _)| at)) {
                let (module, rest) = (&import[..end], import[end..].trim_start_matches('/'));
                let folders = build.local.get(module).map_or(&[][..], Vec::as_slice);
                let before = found.len();
                found.extend(folders.iter().filter_map(|folder| self.sources(folder, rest)));
                // A replacement that is not in the tree, such as a submodule, is outside.
                let is_here = folders.iter().any(|folder| self.tree.is_folder(folder));
                let is_required = !is_here && build.required.contains(module);
                is_outside |= is_required;
                if found.len() > before || (is_required && self.has_module(build, module)) {
                    break;
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        (is_outside || !found.is_empty()).then(|| found.concat())
    }

    /// Whether a required module is also a nested module of `build`, whose folder then belongs to
    /// no shorter module path. The build uses the published version, not that folder.
    fn has_module(&self, build: &Build, module: &str) -> bool {
        module.rmatch_indices('/').any(|(at, _)| {
            let manifest = format!("{}/go.mod", &module[at + 1..]);
            let mut folders = build.local.get(&module[..at]).into_iter().flatten();
            folders.any(|it| it.join(&manifest).is_some_and(|it| self.tree.id(&it).is_some()))
        })
    }

    fn sources(&self, base: &RepoPath, rest: &str) -> Option<&[FileId]> {
        let folder = base.join(rest)?;
        let folder = self.tree.through_links(&folder).unwrap_or(folder);
        Some(self.packages.get(folder.as_str())?.sources.as_slice()).filter(|it| !it.is_empty())
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, imports: &Imports, links: &mut Links) {
        let path = self.tree.path(from);
        for import in imports.iter() {
            let files = match import.kind {
                EdgeKind::Asset => Some(embed::files(self.tree, path.folder(), import.specifier))
                    .filter(|files| !files.is_empty()),
                _ => self.imported(path, import.specifier),
            };
            match files {
                Some(files) => {
                    files.iter().for_each(|&it| links.edge(it, import.kind, import.line))
                }
                None if is_built(path) => links.unresolved(import.specifier, import.line),
                None => {}
            }
        }
        let package = self.packages.get(path.folder());
        for sibling in package.into_iter().flat_map(|it| it.siblings(self.tree, from)) {
            links.edge(sibling, EdgeKind::Package, 1);
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        self.modules.warnings.clone()
    }
}
