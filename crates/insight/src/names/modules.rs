//! The project's Python modules as they are today: what each defines, mentions and imports.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use knockon_graph::{EdgeKind, is_in_python_standard_library};
use knockon_model::{DefinitionKind, Effect, FileId, RepoPath, path};
use knockon_syntax::python::{Mention, Names};
use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Project;
use crate::file_role::module_name;

/// How many classes and re-exports are followed on the way to a class's first base.
const MAX_STEPS: u32 = 30;

/// Reads and parses each file when it is first needed.
pub(crate) struct Modules<'a> {
    pub project: Project<'a>,
    /// The files that traces name. No other has run.
    traced: &'a [RepoPath],
    texts: OnceCell<Vec<(FileId, Vec<u8>)>>,
    data: OnceCell<Vec<(FileId, Vec<u8>)>>,
    holders: RefCell<FxHashMap<String, Rc<[FileId]>>>,
    names: RefCell<FxHashMap<FileId, Option<Rc<Names>>>>,
    by_name: OnceCell<FxHashMap<&'a str, Vec<FileId>>>,
}

impl<'a> Modules<'a> {
    pub fn new(project: Project<'a>, traced: &'a [RepoPath]) -> Self {
        let (texts, data, holders, names, by_name) = Default::default();
        Self { project, traced, texts, data, holders, names, by_name }
    }

    /// `None` if the file is gone, or does not parse.
    pub fn names(&self, file: FileId) -> Option<Rc<Names>> {
        let parse = || knockon_syntax::python_names(&self.project.bytes(file)?).map(Rc::new);
        self.names.borrow_mut().entry(file).or_insert_with(parse).clone()
    }

    /// In the files that have run. One that holds the name and does not parse comes with `None`.
    pub fn mentions(&self, name: &str) -> Vec<(FileId, Option<Mention>)> {
        let mut found = Vec::new();
        // Only `from . import *` mentions the empty name.
        for &file in self.holders(if name.is_empty() { ". import *" } else { name }).iter() {
            match self.names(file) {
                Some(names) => {
                    let own = names.mentions.get(name).into_iter().flatten();
                    found.extend(own.map(|it| (file, Some(it.clone()))));
                }
                None => found.push((file, None)),
            }
        }
        found
    }

    /// The files that have run, and whose text holds `word`.
    pub fn holders(&self, word: &str) -> Rc<[FileId]> {
        let texts = self.texts.get_or_init(|| self.read_all(|path| path.ends_with(".py")));
        let find = || {
            let finder = memmem::Finder::new(word);
            let holding = texts.iter().filter(|(_, text)| finder.find(text).is_some());
            holding.map(|(file, _)| *file).collect()
        };
        self.holders.borrow_mut().entry(word.to_owned()).or_insert_with(find).clone()
    }

    /// The data that tests have opened, and that holds `module.name` or `module:name`.
    pub fn data_that_names(&self, module: &str, name: &str) -> Vec<FileId> {
        let forms = ['.', ':'].map(|joint| format!("{module}{joint}{name}"));
        let data = self.data.get_or_init(|| {
            let mut all = self.read_all(|path| !path.ends_with(".py"));
            all.retain(|(_, bytes)| str::from_utf8(bytes).is_ok());
            all
        });
        let holds =
            |text: &[u8]| forms.iter().any(|it| memmem::find(text, it.as_bytes()).is_some());
        data.iter().filter(|(_, text)| holds(text)).map(|(file, _)| *file).collect()
    }

    fn read_all(&self, is_wanted: fn(&RepoPath) -> bool) -> Vec<(FileId, Vec<u8>)> {
        let project = self.project;
        let files = self
            .traced
            .par_iter()
            .filter(|path| is_wanted(path))
            .filter_map(|path| project.tree().id(path));
        files.filter_map(|file| Some((file, project.bytes(file)?))).collect()
    }

    /// The files that a module's dotted name may mean in `importer`.
    pub fn resolve(&self, importer: FileId, module: &str) -> Vec<FileId> {
        let tree = self.project.tree();
        let (home, rest) = (tree.path(importer).folder(), module.trim_start_matches('.'));
        let (dots, tail) = (module.len() - rest.len(), rest.replace('.', "/"));
        if dots > 0 {
            let folder = (1..dots).fold(home, |folder, _| path::parent(folder));
            let stem = format!("{folder}/{tail}");
            let paths = [format!("{stem}.py"), format!("{}/__init__.py", stem.trim_matches('/'))];
            return paths.iter().filter_map(|it| tree.id(it.trim_start_matches('/'))).collect();
        }
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (file, path) in tree.iter().filter(|(_, path)| path.ends_with(".py")) {
                by_name.entry(module_name(path)).or_default().push(file);
            }
            by_name
        });
        let is_meant = |file: &FileId| {
            let path = tree.path(*file);
            let stem = path.strip_suffix("/__init__.py").or(path.strip_suffix(".py"));
            let folder = stem.and_then(|stem| stem.strip_suffix(&tail));
            // No folder inside a package is on the search path.
            folder.is_some_and(|it| {
                it.is_empty()
                    || (it.ends_with('/') && tree.id(&format!("{it}__init__.py")).is_none())
            })
        };
        let named = by_name.get(rest.rsplit('.').next().unwrap_or_default());
        named.into_iter().flatten().copied().filter(is_meant).collect()
    }

    /// The files that the import of a dotted path loads by itself: `a`, `a.b` and `a.b.c`.
    pub fn loaded_by(&self, importer: FileId, path: &str) -> Vec<FileId> {
        let dots = path.len() - path.trim_start_matches('.').len();
        let ends = path.match_indices('.').map(|(at, _)| at).filter(|at| *at > dots);
        let ends = ends.chain([path.len()]).chain((dots > 0).then_some(dots));
        ends.flat_map(|end| self.resolve(importer, &path[..end])).collect()
    }

    /// The files that are loaded whenever `file` is.
    pub fn eager_imports(&self, file: FileId) -> impl Iterator<Item = FileId> + use<'a> {
        let edges = self.project.graph.dependencies(file).iter();
        edges.filter(|it| matches!(it.kind, EdgeKind::Import | EdgeKind::Package)).map(|it| it.file)
    }

    /// Whether code that never names a class may get hold of it, and look at its members: through
    /// a decorator, a metaclass, `__init_subclass__`, or a base that is a library's.
    pub fn may_be_registered(&self, file: FileId, class: &str) -> bool {
        self.may_register(file, class, 0)
    }

    /// `name` is dotted, as it is written in `file`.
    fn may_register(&self, file: FileId, name: &str, steps: u32) -> bool {
        let Some(names) = self.names(file).filter(|_| steps < MAX_STEPS) else { return true };
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let has_hook = names
            .definitions
            .iter()
            .any(|it| it.class == first && it.name() == "__init_subclass__");
        let mut bound = names
            .definitions
            .iter()
            .filter(|it| it.class.is_empty() && it.name() == first)
            .peekable();
        bound.peek().is_none()
            || bound.any(|it| match &it.kind {
                DefinitionKind::Class(bases) if rest.is_empty() => {
                    has_hook
                        || it.effect != Effect::None
                        || bases
                            .iter()
                            .any(|base| base == first || self.may_register(file, base, steps + 1))
                }
                DefinitionKind::Import(path) => {
                    // `import a.b` binds `a`.
                    let is_package = path.strip_prefix(first).is_some_and(|it| it.starts_with('.'))
                        && !rest.is_empty();
                    self.may_import_register(
                        file,
                        &format!("{}{rest}", if is_package { first } else { path }),
                        steps,
                    )
                }
                _ => true,
            })
    }

    fn may_import_register(&self, file: FileId, path: &str, steps: u32) -> bool {
        let (module, name) = path.split_at(path.rfind('.').map_or(0, |at| at + 1));
        let is_only_dots = module.bytes().all(|it| it == b'.');
        let homes =
            self.resolve(file, if is_only_dots { module } else { &module[..module.len() - 1] });
        match homes.is_empty() {
            // Test runners look for these themselves, and selection goes by the tests' names.
            true => !is_standard(path) && !name.ends_with("TestCase"),
            false => homes.into_iter().any(|home| self.may_register(home, name, steps + 1)),
        }
    }
}

/// Whether a dotted path leads into the standard library, or into its usual backport.
pub(super) fn is_standard(path: &str) -> bool {
    let top = path.split('.').next().unwrap_or_default();
    is_in_python_standard_library(top) || top == "typing_extensions"
}
