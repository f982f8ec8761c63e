//! Which test files load a module, and what loading one may do.

use knockon_graph::{EdgeKind, Reach};
use knockon_model::{DefinitionKind, Effect, FileId, Language, Span};
use knockon_syntax::js::{Names, Place};
use rustc_hash::FxHashSet;

use super::{Changed, ScriptFollower, Scripts};
use crate::edits::Edits;
use crate::names::{Cause, has_cycle};
use crate::reason::Reason;

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

impl ScriptFollower<'_, '_> {
    /// One test file must show that the module still loads.
    pub(super) fn load(&mut self, module: FileId) {
        if let Some(test) = self.scripts.loader_of(module) {
            let reason = Reason::LoadsModule(self.scripts.project.path(module));
            self.impact.to_collect.entry(test).or_insert(reason);
        }
    }

    /// A definition that is computed from an import may fail under one test file's mock, and in a
    /// cycle it may fail for those that enter it at another module.
    pub(super) fn load_where_imports_differ(
        &mut self,
        module: FileId,
        names: &Names,
        edits: &Edits,
    ) {
        let definitions = names.shape.definitions.iter().flatten();
        let imports = definitions.filter(|it| matches!(it.kind, DefinitionKind::Import(_)));
        let mut mentions = imports.filter_map(|it| names.variables.get(it.name())).flatten();
        let is_edited = |place| {
            edits.definitions.iter().any(|it| it.today.map(Place::Definition) == Some(place))
        };
        if !mentions.any(|it| is_edited(it.place)) {
            return;
        }
        let (project, imported) =
            (self.scripts.project, self.scripts.loaded_with([module].into_iter()));
        let mut importers = project.graph.dependents(module).iter();
        let is_in_cycle =
            importers.any(|it| it.kind == EdgeKind::Import && imported.contains(&it.file));
        let mocks = |test| {
            project
                .files
                .text(project.tree().path(test))
                .is_none_or(|it| it.to_lowercase().contains("mock"))
        };
        for (test, _) in project.graph.reach_dependents([module]).iter() {
            if project.is_in_a_suite(test) && (is_in_cycle || mocks(test)) {
                self.impact
                    .to_collect
                    .entry(test)
                    .or_insert_with(|| Reason::LoadsModule(project.path(module)));
            }
        }
    }

    /// Each test file that reaches the module must load again, since a type error would stop that.
    pub fn check_types(&mut self, module: FileId) {
        let project = self.scripts.project;
        self.impact.collect_dependents(project, module, &Reason::LoadsModule(project.path(module)));
    }

    /// A library or a computed name may have loaded the module, and any of its exports be in use.
    pub(super) fn loaders_without_an_import(&mut self, module: FileId, cause: &Cause) {
        let step = Changed { file: module, name: String::new(), is_text: false };
        if !self.done.insert(step) || !self.scripts.was_loaded(module) {
            return;
        }
        let project = self.scripts.project;
        let importers = Reach::search(project.tree().len(), [module], |file| {
            let edges = project.graph.dependents(file).iter();
            edges.filter(|it| it.kind != EdgeKind::Type).map(|it| it.file)
        });
        let mut inputs = project.suites.suites.iter().flat_map(|suite| &suite.inputs);
        let is_set_up =
            inputs.any(|it| importers.contains(it.file) && self.scripts.was_loaded(it.file));
        let loaders = self.scripts.loaders_in(self.evidence.shared_contexts(self.run), module);
        let is_jsx = project.tree().path(module).name().starts_with("jsx-");
        if is_jsx || (!is_set_up && loaders.into_iter().any(|test| !importers.contains(test))) {
            self.reload(module, Some(cause));
        }
        self.touch_computed_imports(cause);
    }

    /// For a file that may be loaded by a computed name.
    pub fn computed_imports(&mut self, cause: &Cause) {
        self.touch_computed_imports(cause);
        self.finish();
    }

    fn touch_computed_imports(&mut self, cause: &Cause) {
        for (user, names) in self.scripts.with_computed_imports() {
            for place in &names.computed_imports {
                self.mention(*user, names, *place, (false, cause));
            }
        }
    }
}

impl Scripts<'_> {
    /// Whether it can matter to others that `file` has begun or ceased to import a module. `today`
    /// has the lines of the import, if it is still there.
    pub(super) fn may_import_act(
        &self,
        file: FileId,
        specifier: &str,
        today: Option<Span>,
    ) -> bool {
        if knockon_graph::is_built_into_node(specifier) {
            return false;
        }
        let graph = self.project.graph;
        let targets: Vec<_> = match today {
            Some(span) => {
                graph.imports(file).filter(|it| span.contains(it.line)).map(|it| it.file).collect()
            }
            None => self.beside(file, specifier).into_iter().collect(),
        };
        let loaded = self.loaded_with(targets.iter().copied());
        let others = graph.imports(file).filter(|it| {
            it.kind == EdgeKind::Import && today.is_none_or(|span| it.line < span.first)
        });
        // Those that earlier imports load are there in any case, and in the same order.
        let before = self.loaded_with(others.map(|it| it.file).filter(|_| today.is_some()));
        let loaded = &loaded - &before;
        // In a cycle it matters which module is loaded first.
        targets.is_empty()
            || loaded.contains(&file)
            || has_cycle(graph, &loaded)
            || loaded.iter().any(|it| self.may_act(*it))
    }

    fn loaded_with(&self, files: impl Iterator<Item = FileId>) -> FxHashSet<FileId> {
        let reach = Reach::search(self.project.tree().len(), files, |file| {
            let edges = self.project.graph.dependencies(file).iter();
            edges.filter(|it| it.kind == EdgeKind::Import).map(|it| it.file)
        });
        reach.iter().map(|(file, _)| file).collect()
    }

    /// Whether it has a call, or an import of a package, at its top level.
    fn may_act(&self, file: FileId) -> bool {
        let Some(names) = self.names(file) else {
            return !self.project.tree().path(file).ends_with(".json");
        };
        let is_own = |span: Span| self.project.graph.imports(file).any(|it| span.contains(it.line));
        names.shape.definitions.iter().flatten().any(|it| match &it.kind {
            DefinitionKind::Import(name) => {
                !is_own(it.span) && !knockon_graph::is_built_into_node(name)
            }
            _ => it.effect != Effect::None,
        })
    }

    /// The one file that a relative specifier can mean.
    fn beside(&self, importer: FileId, specifier: &str) -> Option<FileId> {
        let tree = self.project.tree();
        specifier.starts_with('.').then_some(())?;
        let path = tree.path(importer).join(&format!("../{specifier}"))?;
        let stem = path.rsplit_once('.').filter(|_| Language::of(&path).is_some());
        let stem = stem.map_or(path.as_str(), |(stem, _)| stem);
        let names =
            EXTENSIONS.iter().flat_map(|it| [format!("{stem}.{it}"), format!("{stem}/index.{it}")]);
        let mut found = names.filter_map(|it| tree.id(&it));
        found.next().filter(|_| found.next().is_none())
    }
}
