//! What loading a module may do, and which test files load it.

use std::collections::VecDeque;

use knockon_graph::{EdgeKind, Graph, Reach};
use knockon_model::{Definition, DefinitionKind, Effect, Evidence, FileId, Suite};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Registries;
use super::modules::{Modules, is_standard};
use crate::Project;

/// The test files of a Python suite that pytest must import if it is to run tests of `selected` as
/// it would in a whole run. Besides those, one file is needed for each module that acts on others
/// as it loads, such as by registering a plugin.
pub fn files_to_import(
    project: Project<'_>,
    evidence: &Evidence,
    suite: &Suite,
    selected: &[FileId],
) -> FxHashSet<FileId> {
    let (modules, tree) = (Modules::new(project, project.tree().paths()), project.tree());
    // pytest refuses two modules of one name, unless they lie in packages.
    let names: FxHashSet<_> = selected.iter().map(|&file| tree.path(file).name()).collect();
    let mut needed: FxHashSet<_> = suite
        .tests
        .iter()
        .copied()
        .filter(|&file| names.contains(tree.path(file).name()))
        .collect();

    let mut loaded = FxHashSet::default();
    modules.load(needed.iter().copied().chain(suite.inputs.iter().map(|it| it.file)), &mut loaded);
    let all =
        Reach::search(tree.len(), suite.tests.iter().copied(), |it| modules.eager_imports(it));
    let rest =
        all.iter().filter(|(file, _)| !loaded.contains(file) && tree.path(*file).ends_with(".py"));
    let rest: Vec<_> = rest.map(|(file, step)| (file, step.origin)).collect();
    let parse =
        |&(file, _): &(FileId, _)| knockon_syntax::python_definitions(&project.bytes(file)?);
    let definitions: Vec<_> = rest.par_iter().map(parse).collect();
    let fillers = Registries::new(evidence).fillers(&modules);
    for ((file, test), definitions) in rest.into_iter().zip(definitions) {
        if !loaded.contains(&file)
            && (fillers.contains(&file)
                || definitions.is_none_or(|all| modules.effect_of(file, &all) == Effect::Likely))
        {
            needed.insert(test);
            modules.load([test], &mut loaded);
        }
    }
    needed
}

impl Modules<'_> {
    /// Adds `files` to `loaded`, with all that they import as they load. One that is there already
    /// is not followed.
    pub(super) fn load(
        &self,
        files: impl IntoIterator<Item = FileId>,
        loaded: &mut FxHashSet<FileId>,
    ) {
        let mut waiting: Vec<_> = files.into_iter().collect();
        while let Some(file) = waiting.pop() {
            if loaded.insert(file) {
                waiting.extend(self.eager_imports(file));
            }
        }
    }

    /// Of the module's own code, without the project's modules that it imports.
    pub(super) fn effect(&self, file: FileId) -> Effect {
        self.names(file).map_or(Effect::Likely, |it| self.effect_of(file, &it.definitions))
    }

    fn effect_of(&self, file: FileId, definitions: &[Definition]) -> Effect {
        let effect = |it: &Definition| match &it.kind {
            DefinitionKind::Import(path) if self.is_library_imported_for_effect(file, it, path) => {
                Effect::Likely
            }
            DefinitionKind::Import(_) => Effect::None,
            DefinitionKind::Class(bases)
                if it.class.is_empty()
                    && !bases.is_empty()
                    && (self.may_be_registered(file, it.name())
                        || !self.holders("__subclasses__").is_empty()) =>
            {
                Effect::Likely
            }
            _ => it.effect,
        };
        definitions.iter().map(effect).max().unwrap_or_default()
    }

    pub(super) fn is_library_imported_for_effect(
        &self,
        file: FileId,
        import: &Definition,
        path: &str,
    ) -> bool {
        import.effect != Effect::None
            && !is_standard(path)
            && path != "pytest"
            && self.loaded_by(file, path).is_empty()
    }

    /// A test file that cannot be collected if `module` fails to load.
    pub(super) fn loader_of(&self, module: FileId, evidence: &Evidence) -> Option<FileId> {
        let (project, tree) = (self.project, self.project.tree());
        let is_listed = |file: &FileId| evidence.lists.contains_key(tree.path(*file));
        let mut scopes = FxHashMap::<_, Vec<_>>::default();
        for suite in &project.suites.suites {
            suite
                .inputs
                .iter()
                .for_each(|it| scopes.entry(it.file).or_default().push((suite, &it.scope)));
        }
        let (mut seen, mut waiting) = (FxHashSet::from_iter([module]), VecDeque::from([module]));
        while let Some(file) = waiting.pop_front() {
            let served = scopes.get(&file).into_iter().flatten().flat_map(|(suite, scope)| {
                suite.tests.iter().copied().filter(|&test| tree.path(test).is_in(scope))
            });
            let mut tests = project.is_in_a_suite(file).then_some(file).into_iter().chain(served);
            if let Some(test) = tests.find(is_listed) {
                return Some(test);
            }
            for edge in project.graph.dependents(file) {
                // An import under `if` or `try` is part of that statement.
                let is_bare = |it: &Definition| {
                    matches!(it.kind, DefinitionKind::Import(_)) && it.span.contains(edge.line)
                };
                let is_certain = || match edge.kind {
                    EdgeKind::Package => true,
                    EdgeKind::Import => {
                        self.names(edge.file).is_some_and(|it| it.definitions.iter().any(is_bare))
                    }
                    _ => false,
                };
                if !seen.contains(&edge.file) && is_certain() {
                    seen.insert(edge.file);
                    waiting.push_back(edge.file);
                }
            }
        }
        None
    }
}

/// Whether some of `files` import each other as they load, so that it matters which is first.
pub(crate) fn has_cycle(graph: &Graph, files: &FxHashSet<FileId>) -> bool {
    let imports = |file: FileId| {
        let edges = graph.dependencies(file).iter();
        edges.filter(|it| it.kind == EdgeKind::Import && files.contains(&it.file)).map(|it| it.file)
    };
    let mut importers = FxHashMap::<_, usize>::default();
    files
        .iter()
        .flat_map(|&file| imports(file))
        .for_each(|it| *importers.entry(it).or_default() += 1);
    let mut free: Vec<_> = files.iter().copied().filter(|it| !importers.contains_key(it)).collect();
    while let Some(file) = free.pop() {
        for imported in imports(file) {
            let count = importers.entry(imported).or_default();
            *count -= 1;
            free.extend((*count == 0).then_some(imported));
        }
    }
    importers.values().any(|count| *count > 0)
}
