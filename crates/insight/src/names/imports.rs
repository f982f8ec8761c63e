//! What an import that is new or gone does, besides binding a name.

use knockon_model::{Context, ContextKind, Definition, DefinitionKind, Effect, FileId};
use knockon_syntax::python::MentionKind;
use rustc_hash::FxHashSet;

use super::modules::is_standard;
use super::{Cause, Follower, Step};
use crate::edits::{ChangedDefinition, Edits, Extent};
use crate::file_role::module_name;
use crate::reason::Reason;

impl Follower<'_, '_> {
    /// `path` is what it imports, and `edits` are all those of `file`.
    pub(super) fn import(
        &mut self,
        file: FileId,
        import: &ChangedDefinition,
        path: &str,
        edits: &Edits,
    ) {
        let (modules, tree, definition) =
            (self.modules, self.modules.project.tree(), &import.definition);
        let (cause, targets) = (self.cause(file, definition), modules.loaded_by(file, path));
        let is_searched = self.modules.project.is_loaded_by_runner(file);
        let may_be_a_hook = is_searched && definition.effect != Effect::None && !targets.is_empty();
        if may_be_a_hook || modules.is_library_imported_for_effect(file, definition, path) {
            return self.widen(file, &cause);
        }
        if is_searched && !(targets.is_empty() && is_standard(path)) {
            self.fixture(file, definition.name(), &cause);
        }
        if targets.is_empty() {
            if import.today.is_none() {
                self.library_import_is_gone(path, &cause);
            }
            return;
        }

        let mut imported = FxHashSet::from_iter([file]);
        modules.load(targets, &mut imported);
        if super::has_cycle(modules.project.graph, &imported) {
            self.collect_importers(file, &imported);
        }
        let earlier = self.loaded_before(file, import, edits);
        imported.retain(|it| *it != file && tree.path(*it).ends_with(".py"));
        let dropped = if import.today.is_none() {
            self.dropped(&imported, &cause)
        } else {
            FxHashSet::default()
        };
        let may_act = |module: FileId| {
            let mut imports = self.imports_of(module).peekable();
            if imports.peek().is_none() || dropped.contains(&module) {
                return modules.effect(module) != Effect::None;
            }
            // It is now loaded sooner or later, when what it reads may be another thing.
            let reads = |it: &Context| {
                it.reads_environment || !it.inputs.is_empty() || !it.opened.is_empty()
            };
            !earlier.contains(&module)
                && (imports.any(reads) || modules.effect(module) == Effect::Likely)
        };
        if imported.into_iter().any(may_act) {
            self.widen(file, &cause);
        }
    }

    /// What the run saw as it imported a module.
    fn imports_of(&self, module: FileId) -> impl Iterator<Item = &Context> {
        let path = self.modules.project.tree().path(module);
        self.evidence.shared_contexts(self.run).filter(
            move |it| matches!(it.kind, ContextKind::Import(at) if self.evidence.files[at as usize] == *path),
        )
    }

    /// What its package and the unchanged imports above `import` load.
    fn loaded_before(
        &self,
        file: FileId,
        import: &ChangedDefinition,
        edits: &Edits,
    ) -> FxHashSet<FileId> {
        let (modules, names) = (self.modules, self.modules.names(file));
        let is_above = |(at, it): &(usize, &Definition)| {
            it.span.first <= import.definition.span.first
                && edits.definitions.iter().all(|it| it.today != Some(*at))
        };
        let above = names.iter().flat_map(|it| it.definitions.iter().enumerate()).filter(is_above);
        let paths = above.filter_map(|(_, it)| match &it.kind {
            DefinitionKind::Import(path) => Some(path.as_str()),
            _ => None,
        });
        let mut loaded = FxHashSet::from_iter([file]);
        modules
            .load(paths.chain(["."]).flat_map(|path| modules.loaded_by(file, path)), &mut loaded);
        loaded
    }

    /// Those of `imported` that no test file loads any longer.
    fn dropped(&mut self, imported: &FxHashSet<FileId>, cause: &Cause) -> FxHashSet<FileId> {
        let (modules, project) = (self.modules, self.modules.project);
        let mut loaded = FxHashSet::default();
        for suite in &project.suites.suites {
            modules.load(
                suite.tests.iter().copied().chain(suite.inputs.iter().map(|it| it.file)),
                &mut loaded,
            );
        }
        let dropped = imported - &loaded;
        for &module in &dropped {
            // Other code may have relied on its being an attribute of its package.
            let packages = modules
                .eager_imports(module)
                .filter(|it| project.tree().path(*it).name() == "__init__.py");
            let name = module_name(project.tree().path(module));
            packages
                .for_each(|it| self.later(Step::Name(it, name.to_owned()), Extent::Code, cause));
        }
        dropped
    }

    /// Other code may use `a.b` after importing only `a`.
    fn library_import_is_gone(&mut self, path: &str, cause: &Cause) {
        let names: Vec<_> = path.split('.').collect();
        for (at, pair) in
            names.windows(2).enumerate().filter(|(_, it)| !it[1].starts_with(char::is_uppercase))
        {
            let imports_it = |it: &Definition| matches!(&it.kind, DefinitionKind::Import(other) if other.split('.').take(at + 2).eq(names[..at + 2].iter().copied()));
            let holders = self.modules.holders(pair[1]);
            let is_still_imported = holders
                .iter()
                .filter_map(|it| self.modules.names(*it))
                .any(|it| it.definitions.iter().any(imports_it));
            if !is_still_imported {
                self.mentions_of(
                    pair[1],
                    Extent::Code,
                    cause,
                    |_, kind| matches!(kind, MentionKind::InModule(owner) if owner == pair[0]),
                );
            }
        }
    }

    /// In a cycle of imports, only the order of a whole run shows whether `file` still loads.
    fn collect_importers(&mut self, file: FileId, imported: &FxHashSet<FileId>) {
        let project = self.modules.project;
        let reason = Reason::LoadsModule(project.path(file));
        for (importer, _) in project.graph.reach_dependents(imported.iter().copied()).iter() {
            if project.is_in_a_suite(importer) {
                self.impact.to_collect.entry(importer).or_insert_with(|| reason.clone());
            }
        }
    }
}
