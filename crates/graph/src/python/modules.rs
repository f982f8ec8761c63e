//! The project's folders and Python files as one tree of names.

use knockon_model::{FileId, RepoPath, Tree};
use rustc_hash::FxHashMap;

use crate::EdgeKind;

/// A place in [`Modules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ModuleId(u32);

pub(super) const ROOT: ModuleId = ModuleId(0);

/// A name in a folder: `a/`, `a.py` and `a.pyi` are one. With no files it is a namespace package.
#[derive(Default)]
pub(super) struct Module<'a> {
    pub name: &'a str,
    pub parent: Option<ModuleId>,
    pub children: Vec<ModuleId>,
    pub files: Vec<Source>,
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub file: FileId,
    pub kind: SourceKind,
    pub is_init: bool,
    pub is_ghost: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SourceKind {
    Code,
    Stub,
    /// Stands for a module that is compiled from it. Its own imports are not read.
    Compiled,
}

impl Module<'_> {
    /// Whether it is a folder with an `__init__`, or was one before the change.
    pub fn is_package(&self) -> bool {
        self.files.iter().any(|source| source.is_init)
    }

    /// Whether importing it loads a file that exists.
    pub fn is_live(&self) -> bool {
        self.files.iter().any(|source| !source.is_ghost)
    }

    /// The files that an import of it depends on, each with the kind of that edge.
    pub fn targets(&self, kind: EdgeKind) -> impl Iterator<Item = (Source, EdgeKind)> {
        let runs = |source: &&Source| source.kind == SourceKind::Code && !source.is_ghost;
        let has_code = self.files.iter().any(|source| runs(&source));
        let hides_module = self.files.iter().filter(runs).any(|source| source.is_init);
        let seen = move |source: &&Source| source.is_init || source.is_ghost || !hides_module;
        self.files.iter().filter(seen).map(move |&source| match source.kind {
            SourceKind::Stub if has_code => (source, kind.max(EdgeKind::Type)),
            _ => (source, kind),
        })
    }
}

pub(super) struct Modules<'a> {
    modules: Vec<Module<'a>>,
    by_name: FxHashMap<(ModuleId, &'a str), ModuleId>,
    /// The folder of each Python file.
    folders: FxHashMap<FileId, ModuleId>,
}

impl<'a> Modules<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut modules = Self {
            modules: vec![Module::default()],
            by_name: FxHashMap::default(),
            folders: FxHashMap::default(),
        };
        // Paths are sorted, so most files share the folder of the one before.
        let mut last = ("", ROOT);
        for (file, path) in tree.iter() {
            let Some((stem, kind)) = module_file(path) else { continue };
            if path.folder() != last.0 {
                let parts = path.folder().split_terminator('/');
                last = (path.folder(), parts.fold(ROOT, |parent, name| modules.add(parent, name)));
            }
            let is_init = stem == "__init__";
            let module = if is_init { last.1 } else { modules.add(last.1, stem) };
            let source = Source { file, kind, is_init, is_ghost: tree.is_ghost(file) };
            modules.modules[module.0 as usize].files.push(source);
            modules.folders.insert(file, last.1);
        }
        modules.add_links(tree);
        modules
    }

    fn add_links(&mut self, tree: &'a Tree) {
        let mut links: Vec<_> = tree.links().collect();
        links.sort();
        for (link, target) in links {
            let stem = |path: &'a RepoPath| module_file(path).map_or(path.name(), |file| file.0);
            let target = self.folder(target.folder()).and_then(|at| self.child(at, stem(target)));
            if let Some(target) = target {
                let parts = link.folder().split_terminator('/');
                let folder = parts.fold(ROOT, |parent, name| self.add(parent, name));
                self.by_name.entry((folder, stem(link))).or_insert(target);
            }
        }
    }

    fn add(&mut self, parent: ModuleId, name: &'a str) -> ModuleId {
        *self.by_name.entry((parent, name)).or_insert_with(|| {
            let id = ModuleId(self.modules.len() as u32);
            self.modules.push(Module { name, parent: Some(parent), ..Module::default() });
            self.modules[parent.0 as usize].children.push(id);
            id
        })
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len() as u32).map(ModuleId)
    }

    pub fn child(&self, parent: ModuleId, name: &str) -> Option<ModuleId> {
        self.by_name.get(&(parent, name)).copied()
    }

    /// The deepest module that `dotted` leads to from `start`, and whether that is all of it.
    pub fn descend(&self, start: ModuleId, dotted: &str) -> (ModuleId, bool) {
        let mut module = start;
        for name in dotted.split_terminator('.') {
            match self.child(module, name) {
                Some(child) => module = child,
                None => return (module, false),
            }
        }
        (module, true)
    }

    /// The folder at `path`, if any Python lies below it.
    pub fn folder(&self, path: &str) -> Option<ModuleId> {
        path.split_terminator('/').try_fold(ROOT, |parent, name| self.child(parent, name))
    }

    pub fn folder_of(&self, file: FileId) -> Option<ModuleId> {
        self.folders.get(&file).copied()
    }

    /// `module`, then each folder above it.
    pub fn upwards(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&module| self[module].parent)
    }

    /// The nearest package at or above `module`.
    pub fn package_around(&self, module: ModuleId) -> Option<ModuleId> {
        self.upwards(module).find(|&module| self[module].is_package())
    }
}

impl<'a> std::ops::Index<ModuleId> for Modules<'a> {
    type Output = Module<'a>;

    fn index(&self, id: ModuleId) -> &Module<'a> {
        &self.modules[id.0 as usize]
    }
}

/// The name that a file is imported by, if it can be.
fn module_file(path: &RepoPath) -> Option<(&str, SourceKind)> {
    let (stem, extension) = path.rsplit_once('.')?;
    let kind = match extension {
        "py" | "pyw" => SourceKind::Code,
        "pyi" => SourceKind::Stub,
        "pyx" | "so" | "pyd" => SourceKind::Compiled,
        _ => return None,
    };
    let stem = stem.rsplit('/').next()?;
    // A built extension has its platform in its name: `fast.cpython-313-darwin.so`.
    let stem = if kind == SourceKind::Compiled { stem.split('.').next()? } else { stem };
    Some((stem, kind))
}
