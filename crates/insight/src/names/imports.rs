//! What an import that is new or gone does, besides binding a name.

use knockon_model::{DefinitionKind, Effect, FileId};
use rustc_hash::FxHashSet;

use super::{Follower, Step};
use crate::edits::{ChangedDefinition, Edits, Extent};
use crate::file_role::module_name;

impl Follower<'_, '_> {
    /// `path` is what it imports, and `edits` are all those of `file`.
    pub(super) fn import(
        &mut self,
        file: FileId,
        import: &ChangedDefinition,
        path: &str,
        edits: &Edits,
    ) {
        let (modules, project) = (self.modules, self.modules.project);
        let cause = self.cause(file, &import.definition);
        let targets = modules.loaded_by(file, path);
        // pytest takes fixtures, hooks and tests from such a file, also those that it only imports.
        let is_searched = project.is_in_a_suite(file)
            || project.suites.suites.iter().flat_map(|it| &it.inputs).any(|it| it.file == file);
        let may_be_found =
            is_searched && import.definition.effect != Effect::None && !targets.is_empty();
        if may_be_found || modules.is_library_imported_for_effect(file, &import.definition, path) {
            return self.widen(file, &cause);
        }
        if targets.is_empty() {
            return;
        }
        let mut imported = FxHashSet::from_iter([file]);
        modules.load(targets, &mut imported);
        imported.remove(&file);
        let imported = imported.into_iter().filter(|it| project.tree().path(*it).ends_with(".py"));

        let may_act = if import.today.is_some() {
            let loaded = self.loaded_without_new_imports(file, edits);
            imported.into_iter().any(|it| match (self.was_loaded(it), loaded.contains(&it)) {
                (true, true) => false,
                // It may now be loaded sooner.
                (true, false) => modules.effect(it) == Effect::Likely,
                (false, _) => modules.effect(it) != Effect::None,
            })
        } else {
            let suites = project.suites.suites.iter();
            let starts = suites
                .flat_map(|it| it.tests.iter().copied().chain(it.inputs.iter().map(|it| it.file)));
            let mut loaded = FxHashSet::default();
            modules.load(starts, &mut loaded);
            let dropped: Vec<_> = imported.filter(|it| !loaded.contains(it)).collect();
            for &module in &dropped {
                // Other code may have relied on its being an attribute of its package.
                for package in modules
                    .eager_imports(module)
                    .filter(|it| project.tree().path(*it).name() == "__init__.py")
                {
                    let name = module_name(project.tree().path(module)).to_owned();
                    self.later(Step::Name(package, name), Extent::Code, &cause);
                }
            }
            dropped.into_iter().any(|it| modules.effect(it) != Effect::None)
        };
        if may_act {
            self.widen(file, &cause);
        }
    }

    fn loaded_without_new_imports(&self, file: FileId, edits: &Edits) -> FxHashSet<FileId> {
        let modules = self.modules;
        let is_new = |at: usize| edits.definitions.iter().any(|it| it.today == Some(at));
        let names = modules.names(file);
        let kept = names
            .iter()
            .flat_map(|it| it.definitions.iter().enumerate())
            .filter(|(at, _)| !is_new(*at));
        let paths = kept.filter_map(|(_, it)| match &it.kind {
            DefinitionKind::Import(path) => Some(path.as_str()),
            _ => None,
        });
        let mut loaded = FxHashSet::from_iter([file]);
        // Its own package is loaded before it.
        modules
            .load(paths.chain(["."]).flat_map(|path| modules.loaded_by(file, path)), &mut loaded);
        loaded
    }
}
