//! The module tree of every crate, grown from its root file as rustc grows it.

use knockon_model::{FileId, Files, RepoPath};
use knockon_syntax::rust::cargo::{Manifest, Manifests, TargetKind};
use rustc_hash::FxHashMap;

use super::form;
use crate::EdgeKind;
use crate::imports::{Import, Imports};
use crate::language::Links;

pub(super) struct Crate<'a> {
    pub package: Option<&'a Manifest>,
    /// `None` for a file that no target reaches, which is read as a crate of its own.
    pub kind: Option<TargetKind>,
    pub root: usize,
    pub files: Vec<FileId>,
}

impl Crate<'_> {
    /// A file that no target reaches may be meant not to compile, so its misses are not reported.
    pub fn reports(&self, import: Import<&str>) -> bool {
        import.form & form::TENTATIVE == 0 && self.kind.is_some()
    }
}

pub(super) struct Module<'a> {
    pub krate: usize,
    pub parent: Option<usize>,
    pub file: FileId,
    /// A name has several meanings when `cfg` chooses among them.
    pub names: FxHashMap<&'a str, Vec<Binding<'a>>>,
    pub globs: Vec<&'a str>,
    pub is_opaque: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    Module(usize),
    Use(&'a str),
    Crate(&'a str),
}

pub(super) struct ModuleTrees<'a> {
    files: &'a dyn Files,
    imports: &'a [Option<&'a Imports>],
    pub crates: Vec<Crate<'a>>,
    pub modules: Vec<Module<'a>>,
    /// What can be resolved only once every tree stands, with its module and file.
    pub mentions: Vec<(usize, FileId, Import<&'a str>)>,
    /// How many crates each file is part of.
    pub owners: FxHashMap<FileId, usize>,
    pub links: FxHashMap<FileId, Links>,
}

/// A file to read as part of a module.
struct PendingFile {
    file: FileId,
    module: usize,
    /// Where its `mod` declarations look.
    folder: RepoPath,
}

#[derive(Default)]
struct Worklist {
    pending: Vec<PendingFile>,
    modules: FxHashMap<FileId, usize>,
}

impl<'a> ModuleTrees<'a> {
    pub fn new(
        files: &'a dyn Files,
        imports: &'a [Option<&'a Imports>],
        manifests: &'a Manifests,
    ) -> Self {
        let (crates, modules, mentions, owners, links) = Default::default();
        let mut trees = Self { files, imports, crates, modules, mentions, owners, links };
        for package in &manifests.all {
            for target in &package.targets {
                trees.add_crate(Some(package), Some(target.kind), target.file);
            }
        }
        let tree = files.tree();
        let is_left = |(file, path): &(FileId, &RepoPath)| {
            path.ends_with(".rs") && !tree.is_ghost(*file) && !trees.owners.contains_key(file)
        };
        let mut left: Vec<_> = tree.iter().filter(is_left).collect();
        // A file comes before those that it may declare.
        left.sort_by_key(|(_, path)| {
            (path.matches('/').count(), !matches!(path.name(), "lib.rs" | "main.rs" | "mod.rs"))
        });
        for (file, path) in left {
            if !trees.owners.contains_key(&file) {
                trees.add_crate(manifests.above(path).map(|at| &manifests.all[at]), None, file);
            }
        }
        trees
    }

    fn add_crate(&mut self, package: Option<&'a Manifest>, kind: Option<TargetKind>, file: FileId) {
        let root = self.add_module(self.crates.len(), None, file);
        self.crates.push(Crate { package, kind, root, files: Vec::new() });
        let mut worklist = Worklist::default();
        worklist.modules.insert(file, root);
        worklist.pending.push(PendingFile { file, module: root, folder: self.folder_of(file) });
        while let Some(next) = worklist.pending.pop() {
            *self.owners.entry(next.file).or_default() += 1;
            self.crates[self.modules[root].krate].files.push(next.file);
            self.read(next, &mut worklist);
        }
    }

    fn read(
        &mut self,
        PendingFile { file, mut module, mut folder }: PendingFile,
        worklist: &mut Worklist,
    ) {
        let Some(imports) = self.imports[file.index()] else {
            self.modules[module].is_opaque = true;
            return;
        };
        let (krate, beside) = (self.modules[module].krate, self.folder_of(file));
        let mut outer = Vec::new();
        for import in imports.iter() {
            let Import { specifier: name, detail, .. } = import;
            // A `path` attribute counts from the file, except inside an inline module.
            let base = if outer.is_empty() && !detail.is_empty() { &beside } else { &folder };
            match import.form & !form::TENTATIVE {
                form::MODULE => self.declare(module, file, import, base, worklist),
                form::INLINE => {
                    let inner = self.add_module(krate, Some(module), file);
                    self.bind(module, name, Binding::Module(inner));
                    let below = base.join(if detail.is_empty() { name } else { detail });
                    outer.push((module, std::mem::replace(&mut folder, below.unwrap_or_default())));
                    module = inner;
                }
                form::END => (module, folder) = outer.pop().unwrap_or((module, folder)),
                form::INCLUDE => self.include(module, file, import, worklist),
                form::OPAQUE => self.modules[module].is_opaque = true,
                other => {
                    match other {
                        form::USE if detail == "*" => self.modules[module].globs.push(name),
                        form::USE => self.bind(module, detail, Binding::Use(name)),
                        form::EXTERN_CRATE => self.bind(module, detail, Binding::Crate(name)),
                        _ => {}
                    }
                    self.mentions.push((module, file, import));
                }
            }
        }
    }

    fn declare(
        &mut self,
        parent: usize,
        from: FileId,
        import: Import<&'a str>,
        base: &RepoPath,
        worklist: &mut Worklist,
    ) {
        let (name, krate) = (import.specifier, self.modules[parent].krate);
        let paths = match import.detail {
            "" => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
            path => vec![path.to_owned()],
        };
        let tree = self.files.tree();
        // Both may be found, when one is the ghost of the other.
        let found: Vec<_> = paths.iter().filter_map(|path| tree.find(&base.join(path)?)).collect();
        if found.is_empty() {
            self.modules[parent].is_opaque = true;
            if !paths.iter().any(|path| self.is_ignored(base.join(path))) {
                self.report(krate, from, import);
            }
        }
        for file in found {
            self.links.entry(from).or_default().edge(file, EdgeKind::Import, import.line);
            let module = *worklist.modules.entry(file).or_insert_with(|| {
                let module = self.add_module(krate, Some(parent), file);
                let owns_its_folder = !import.detail.is_empty();
                let below = if owns_its_folder { None } else { base.join(name) };
                let folder = below.unwrap_or_else(|| self.folder_of(file));
                worklist.pending.push(PendingFile { file, module, folder });
                module
            });
            self.bind(parent, name, Binding::Module(module));
        }
    }

    fn include(
        &mut self,
        module: usize,
        from: FileId,
        import: Import<&'a str>,
        worklist: &mut Worklist,
    ) {
        let krate = self.modules[module].krate;
        let path = if import.detail == form::FROM_PACKAGE {
            let package = self.crates[krate].package;
            package.and_then(|it| it.folder.join(import.specifier.trim_start_matches('/')))
        } else {
            self.folder_of(from).join(import.specifier)
        };
        let Some(file) = path.as_ref().and_then(|path| self.files.tree().find(path)) else {
            if !self.is_ignored(path) {
                self.report(krate, from, import);
            }
            return;
        };
        self.links.entry(from).or_default().edge(file, import.kind, import.line);
        if import.kind == EdgeKind::Import && self.files.tree().path(file).ends_with(".rs") {
            worklist.modules.entry(file).or_insert_with(|| {
                worklist.pending.push(PendingFile { file, module, folder: self.folder_of(file) });
                module
            });
        }
    }

    fn report(&mut self, krate: usize, from: FileId, import: Import<&str>) {
        if self.crates[krate].reports(import) {
            self.links.entry(from).or_default().unresolved(import.specifier, import.line);
        }
    }

    fn is_ignored(&self, path: Option<RepoPath>) -> bool {
        path.is_some_and(|path| self.files.stamp(&path).is_ok())
    }

    fn add_module(&mut self, krate: usize, parent: Option<usize>, file: FileId) -> usize {
        let (names, globs) = Default::default();
        self.modules.push(Module { krate, parent, file, names, globs, is_opaque: false });
        self.modules.len() - 1
    }

    fn bind(&mut self, module: usize, name: &'a str, binding: Binding<'a>) {
        self.modules[module].names.entry(name).or_default().push(binding);
    }

    fn folder_of(&self, file: FileId) -> RepoPath {
        RepoPath::from_normal(self.files.tree().path(file).folder())
    }
}
