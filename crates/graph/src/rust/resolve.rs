//! Turns paths into edges, and adds those that no path shows.
//!
//! An `impl` block or a macro reaches its whole crate without being named, so `package` edges tie
//! each file to its crate's root, and the root to all that Cargo builds it from.

use knockon_model::{FileId, Files, Tree, Warning};
use knockon_syntax::rust::cargo::{Manifest, Manifests, TargetKind};
use rustc_hash::FxHashMap;

use super::form;
use super::modules::{Crate, ModuleTrees};
use super::names::{Names, visible};
use crate::EdgeKind;
use crate::imports::Imports;
use crate::language::{Links, Resolve};

/// A path's meaning depends on the whole crate, so every file is resolved up front.
pub(crate) struct Resolver {
    links: FxHashMap<FileId, Links>,
    warnings: Vec<Warning>,
}

impl Resolver {
    pub fn new(files: &dyn Files, imports: &[Option<&Imports>]) -> Self {
        let (tree, manifests) = (files.tree(), Manifests::read(files));
        let mut trees = ModuleTrees::new(files, imports, &manifests);
        let mut links = std::mem::take(&mut trees.links);
        link_mentions(&trees, &manifests, &mut links);
        for krate in &trees.crates {
            link_crate(krate, &trees, &manifests, tree, &mut links);
        }
        let unreadable = manifests.all.iter().filter_map(|manifest| {
            let (path, cause) = (tree.path(manifest.file), manifest.error.as_ref()?);
            let message =
                format!("{path} cannot be read, so its dependencies are not known: {cause}");
            Some(Warning::new("unreadable_config", message).at(path))
        });
        Self { links, warnings: unreadable.collect() }
    }
}

impl Resolve for Resolver {
    fn resolve(&self, from: FileId, _: &Imports, links: &mut Links) {
        if let Some(found) = self.links.get(&from) {
            links.clone_from(found);
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        self.warnings.clone()
    }
}

fn link_mentions(
    trees: &ModuleTrees<'_>,
    manifests: &Manifests,
    links: &mut FxHashMap<FileId, Links>,
) {
    let mut names = Names::new(trees, manifests);
    let mut binaries = FxHashMap::<&str, Vec<FileId>>::default();
    for target in manifests.all.iter().flat_map(|package| &package.targets) {
        if target.kind == TargetKind::Binary {
            binaries.entry(&target.name).or_default().push(target.file);
        }
    }
    for &(module, file, import) in &trees.mentions {
        let (links, name) = (links.entry(file).or_default(), import.specifier);
        let krate = &trees.crates[trees.modules[module].krate];
        let (modules, is_broken) = match import.form & !form::TENTATIVE {
            form::BINARY => {
                let own = || krate.package.map(|it| roots(it, TargetKind::Binary).collect());
                for binary in binaries.get(name).cloned().or_else(own).unwrap_or_default() {
                    links.edge(binary, EdgeKind::Package, import.line);
                }
                continue;
            }
            form::EXTERN_CRATE => match names.external(module, name) {
                Some(modules) => (modules, false),
                None => (Vec::new(), !names.may_be_outside(module, name)),
            },
            other => {
                let target = names.follow(module, name, other == form::USE);
                (target.modules, target.is_broken && other == form::USE)
            }
        };
        for module in modules {
            links.edge(trees.modules[module].file, EdgeKind::Import, import.line);
        }
        if is_broken && krate.reports(import) {
            links.unresolved(name, import.line);
        }
    }
}

fn link_crate(
    krate: &Crate<'_>,
    trees: &ModuleTrees<'_>,
    manifests: &Manifests,
    tree: &Tree,
    links: &mut FxHashMap<FileId, Links>,
) {
    let mut imply = |from, to| links.entry(from).or_default().edge(to, EdgeKind::Package, 1);
    let (root, inputs) = (trees.modules[krate.root].file, inputs(krate, manifests));
    let is_product = matches!(krate.kind, Some(TargetKind::Library | TargetKind::Binary));
    for &file in &krate.files {
        // Tests that share a helper would otherwise all depend on each other through it.
        if file == root || (!is_product && trees.owners[&file] > 1) {
            inputs.iter().for_each(|&input| imply(file, input));
        } else {
            imply(file, root);
        }
    }
    // A macro may declare a file that no target seems to reach, or a test may compile it.
    if let Some(package) = krate.package.filter(|_| krate.kind.is_none()) {
        let library = package.library().filter(|library| !tree.is_ghost(library.file));
        let users = library.map_or(package.targets.as_slice(), std::slice::from_ref);
        users.iter().for_each(|user| imply(user.file, root));
    }
}

/// What Cargo builds before a crate, and the manifests that say how.
fn inputs(krate: &Crate<'_>, manifests: &Manifests) -> Vec<FileId> {
    let Some(package) = krate.package else { return Vec::new() };
    let workspace = &manifests.all[package.root];
    // Any crate from a registry may depend on a patched one.
    let patches = workspace.patches.iter().copied();
    let dependencies = visible(krate).filter_map(|dependency| dependency.package).chain(patches);
    let libraries = dependencies.filter_map(|at| manifests.all[at].library());
    let mut inputs: Vec<_> = libraries.map(|library| library.file).collect();
    inputs.extend([package.file, workspace.file]);
    let own: &[TargetKind] = match krate.kind {
        Some(TargetKind::Build) => &[],
        Some(TargetKind::Library) => &[TargetKind::Build],
        Some(TargetKind::Binary | TargetKind::Example) => &[TargetKind::Build, TargetKind::Library],
        // These may run the package's binaries.
        Some(TargetKind::Test | TargetKind::Bench) | None => {
            &[TargetKind::Build, TargetKind::Library, TargetKind::Binary]
        }
    };
    inputs.extend(own.iter().flat_map(|&kind| roots(package, kind)));
    inputs
}

fn roots(package: &Manifest, kind: TargetKind) -> impl Iterator<Item = FileId> {
    package.targets.iter().filter(move |target| target.kind == kind).map(|target| target.file)
}
