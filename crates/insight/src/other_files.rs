//! What traces tell of manifests, and of files that no test has used.
//!
//! All of this holds only for a command that starts pytest and nothing else. Any other may build
//! or generate what the tests use.

use std::sync::Arc;

use knockon_model::{
    ContextKind, Definition, DefinitionKind, Ecosystem, Evidence, FileId, RunNumber, TestProcess,
};
use knockon_syntax::python::{MentionKind, Place, manifest};
use rustc_hash::FxHashSet;

use crate::Project;
use crate::file_role::{FileRole, is_in_a_test_folder, is_named_as_test, module_name};
use crate::names::Modules;
use crate::reason::Reason;

/// A file, the place in it unless it does not parse, and the change that it is touched by.
type PackageImport = (FileId, Option<Place>, Arc<Reason>);

/// The imports of each package whose entry changed, and of those that depend on it. `None` if the
/// keys may bear on any test.
pub(crate) fn users_of_keys(
    modules: &Modules<'_>,
    process: &TestProcess,
    manifest: FileId,
    keys: &[Definition],
) -> Option<Vec<PackageImport>> {
    let (project, installs) = (modules.project, process.command?.installs);
    let is_loaded = |name: &str| {
        process.distributions.contains_key(name)
            || process.distributions.values().flatten().any(|it| manifest::package_name(it) == name)
    };
    let mut changed = Vec::new();
    for key in keys {
        match key.kind {
            DefinitionKind::Tool if !is_loaded(key.name()) => {}
            // Results hold until the packages are installed anew.
            DefinitionKind::Packaging if !installs => {}
            DefinitionKind::Requirement if !installs => changed.push(key.name().to_owned()),
            _ => return None,
        }
    }
    changed.retain(|name| process.distributions.contains_key(name));
    let mut users = Vec::new();
    if changed.is_empty() {
        return Some(users);
    }
    let text = project.files.text(project.tree().path(manifest));
    let dependents = manifest::dependents(&text.unwrap_or_default());
    for name in changed {
        let cause =
            Arc::new(Reason::UsesPackage { name: name.clone(), manifest: project.path(manifest) });
        let (mut waiting, mut seen, mut is_imported) = (vec![&name], FxHashSet::default(), false);
        while let Some(package) = waiting.pop() {
            let Some(loaded) = process.distributions.get(package).filter(|_| seen.insert(package))
            else {
                continue;
            };
            (!process.plugins.contains(package)).then_some(())?;
            for (user, mention) in loaded.iter().flat_map(|module| modules.mentions(module)) {
                if mention.as_ref().is_none_or(|it| it.kind == MentionKind::TopLevelModule) {
                    users.push((user, mention.map(|it| it.place), cause.clone()));
                    is_imported = true;
                }
            }
            waiting.extend(dependents.get(package).into_iter().flatten());
        }
        // A library has loaded it, and which one is not known.
        is_imported.then_some(())?;
    }
    Some(users)
}

/// Whether a file that no trace shows in use can matter only to code that names it.
pub(crate) fn is_only_used_by_name(
    project: Project<'_>,
    (evidence, run): (&Evidence, RunNumber),
    file: FileId,
) -> bool {
    let (tree, path) = (project.tree(), project.tree().path(file));
    let Some(process) = evidence.process(run).filter(|it| it.command.is_some()) else {
        return false;
    };
    let is_package = |folder: &str| tree.id(&format!("{folder}/__init__.py")).is_some();
    let is_for_the_runner = project.is_loaded_by_runner(file)
        || is_named_as_test(path)
        || *path == knockon_model::SETTINGS_FILE;
    let mut shared = evidence.shared_contexts(run).filter(|it| it.kind == ContextKind::Everyone);
    let is_listed = shared.any(|context| context.listed.iter().any(|folder| path.is_in(folder)));
    let is_plain = match FileRole::of(path, tree) {
        FileRole::Source(Ecosystem::Python) => {
            let name = module_name(path);
            let may_hide_another = knockon_graph::is_in_python_standard_library(name)
                || process.distributions.values().any(|loaded| loaded.contains(name))
                || name.ends_with("customize");
            path.ends_with(".py")
                && path.name() != "__init__.py"
                && name != "conftest"
                && (is_package(path.folder()) || !may_hide_another)
        }
        // Code in C may read data unseen, and a package's own is found without a name.
        FileRole::Data | FileRole::Source(Ecosystem::Node) => {
            !path.folders().any(is_package)
                && !is_in_a_test_folder(path)
                && !path.name().starts_with(".env")
        }
        _ => false,
    };
    is_plain && !is_for_the_runner && !is_listed
}
