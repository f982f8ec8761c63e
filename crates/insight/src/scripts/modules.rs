//! The project's JavaScript and TypeScript modules as they are today, and who has loaded them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use knockon_graph::{EdgeKind, Reach};
use knockon_model::{Context, ContextKind, Ecosystem, Evidence, FileId, Language};
use knockon_syntax::js::{self, Names};
use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;
use crate::file_role::module_name;

/// By these, code starts a script that it does not import.
const STARTERS: [&str; 5] = ["child_process", "execa", "spawn", "worker_threads", "concurrently"];

/// Reads and parses each file when it is first needed.
pub(crate) struct Scripts<'a> {
    pub project: Project<'a>,
    evidence: &'a Evidence,
    /// The modules that some trace shows loaded. No other has run.
    loaded: OnceCell<FxHashSet<FileId>>,
    texts: OnceCell<Vec<(FileId, Vec<u8>)>>,
    names: RefCell<FxHashMap<FileId, Option<Rc<Names>>>>,
    with_computed_imports: OnceCell<Vec<(FileId, Rc<Names>)>>,
    /// For each module, the test file that best shows whether it loads.
    loaders: OnceCell<FxHashMap<FileId, FileId>>,
    of_runners: OnceCell<Reach>,
}

impl<'a> Scripts<'a> {
    pub fn new(project: Project<'a>, evidence: &'a Evidence) -> Self {
        let (loaded, texts, names, with_computed_imports, loaders, of_runners) = Default::default();
        Self { project, evidence, loaded, texts, names, with_computed_imports, loaders, of_runners }
    }

    /// `None` if the file is gone, is of another kind, or does not parse.
    pub fn names(&self, file: FileId) -> Option<Rc<Names>> {
        let parse =
            || js::names(self.project.tree().path(file), &self.project.bytes(file)?).map(Rc::new);
        self.names.borrow_mut().entry(file).or_insert_with(parse).clone()
    }

    pub fn was_loaded(&self, file: FileId) -> bool {
        self.loaded().contains(&file)
    }

    /// The modules that have been loaded, and whose text holds `word`.
    pub(super) fn holders(&self, word: &str) -> Vec<(FileId, Rc<Names>)> {
        let (project, finder) = (self.project, memmem::Finder::new(word));
        let read =
            || self.loaded().par_iter().filter_map(|&it| Some((it, project.bytes(it)?))).collect();
        let holding =
            self.texts.get_or_init(read).iter().filter(|(_, text)| finder.find(text).is_some());
        holding.filter_map(|(file, _)| Some((*file, self.names(*file)?))).collect()
    }

    pub(super) fn with_computed_imports(&self) -> &[(FileId, Rc<Names>)] {
        self.with_computed_imports.get_or_init(|| {
            let words = ["import(", "require(", "import.meta.glob", "Actual(", "ock("];
            let holders = words.into_iter().flat_map(|word| self.holders(word));
            let all: FxHashMap<_, _> =
                holders.filter(|it| !it.1.computed_imports.is_empty()).collect();
            all.into_iter().collect()
        })
    }

    /// The test files that loaded the module in these contexts.
    pub(super) fn loaders_in<'c>(
        &self,
        contexts: impl Iterator<Item = &'c Context>,
        module: FileId,
    ) -> Vec<FileId> {
        let path = self.project.tree().path(module);
        let at = self.evidence.files.iter().position(|it| it == path).map(|at| at as u32);
        let loading = contexts.filter(|it| at.is_some_and(|at| it.loaded.contains(&at)));
        loading.filter_map(|context| self.test_file_of(context)).collect()
    }

    /// Of the test files that loaded it when they last ran, one of its name, or else the smallest.
    pub(super) fn loader_of(&self, module: FileId) -> Option<FileId> {
        let find = || {
            let (tree, mut newest) = (self.project.tree(), FxHashMap::default());
            for context in
                self.evidence.runs.keys().flat_map(|run| self.evidence.shared_contexts(*run))
            {
                let test = self.test_file_of(context).filter(|it| self.project.is_in_a_suite(*it));
                newest.extend(test.map(|test| (test, context)));
            }
            let mut best = FxHashMap::default();
            for (test, context) in newest {
                for module in context.loaded.iter().filter_map(|at| self.id(*at)) {
                    let is_other = module_name(tree.path(module)) != module_name(tree.path(test));
                    let rank = (module != test, is_other, context.loaded.len(), test);
                    best.entry(module).and_modify(|it| *it = rank.min(*it)).or_insert(rank);
                }
            }
            best.into_iter().map(|(module, (.., test))| (module, test)).collect()
        };
        self.loaders.get_or_init(find).get(&module).copied()
    }

    /// The file outside the tests' processes, such as a global set-up, through which a runner may use this one.
    pub fn used_by_runner(&self, file: FileId) -> Option<FileId> {
        Some(self.of_runners().step(file)?.origin)
    }

    /// Whether code outside the tests' processes holds this word.
    pub fn is_named_by_runner(&self, word: &str) -> bool {
        let code = self.of_runners().iter().map(|(file, _)| file);
        let code = code.filter(|it| Language::of(self.project.tree().path(*it)).is_some());
        code.filter_map(|it| self.project.bytes(it))
            .any(|it| memmem::find(&it, word.as_bytes()).is_some())
    }

    fn of_runners(&self) -> &Reach {
        self.of_runners.get_or_init(|| {
            let suites = self.project.suites.suites.iter();
            let suites = suites.filter(|it| it.runner.ecosystem == Ecosystem::Node);
            let inputs = suites.flat_map(|it| &it.inputs).map(|it| it.file);
            Reach::search(
                self.project.tree().len(),
                inputs.filter(|it| !self.was_loaded(*it)),
                |file| {
                    let edges = self.project.graph.dependencies(file).iter();
                    edges
                        .filter(|it| it.kind != EdgeKind::Type)
                        .map(|it| it.file)
                        .chain(self.started_by(file))
                },
            )
        })
    }

    /// The scripts whose names a file holds, if it starts processes.
    fn started_by(&self, file: FileId) -> Vec<FileId> {
        let text = self.project.files.text(self.project.tree().path(file)).unwrap_or_default();
        if !STARTERS.iter().any(|it| text.contains(it)) {
            return Vec::new();
        }
        // A script of `package.json` may start any of them.
        let calls_script = ["npm", "yarn", "pnpm"].iter().any(|it| text.contains(it));
        let is_script =
            |path: &str| Language::of(path).is_some_and(|it| it.ecosystem() == Ecosystem::Node);
        let all = self
            .project
            .tree()
            .iter()
            .filter(|(it, path)| is_script(path) && !self.project.is_in_a_suite(*it));
        all.filter(|(_, path)| calls_script || text.contains(module_name(path)))
            .map(|it| it.0)
            .collect()
    }

    fn loaded(&self) -> &FxHashSet<FileId> {
        self.loaded.get_or_init(|| {
            let all: FxHashSet<_> =
                self.evidence.contexts.iter().flat_map(|it| &it.loaded).collect();
            all.into_iter().filter_map(|at| self.id(*at)).collect()
        })
    }

    fn test_file_of(&self, context: &Context) -> Option<FileId> {
        let ContextKind::Import(file) = context.kind else { return None };
        self.id(file).filter(|_| !context.loaded.is_empty())
    }

    fn id(&self, at: u32) -> Option<FileId> {
        self.project.tree().id(&self.evidence.files[at as usize])
    }
}
