//! What the traces of JavaScript, Go and Rust can tell about each changed file.
//!
//! They show the tests' own processes. What a compiler, a bundler or a global set-up does with a
//! file is not in them, and goes by imports.

use std::cell::LazyCell;
use std::sync::Arc;

use knockon_graph::EdgeKind;
use knockon_model::{
    Definition, DefinitionKind, Ecosystem, Evidence, FileId, Language, ManifestFormat, RepoPath,
    RunNumber, StepTime, TestProcess,
};
use rustc_hash::FxHashSet;

use crate::Project;
use crate::differences::{Diff, Difference};
use crate::edits::Edits;
use crate::file_role::{FileRole, is_in_a_test_folder, is_named_as_test, package_of};
use crate::imports::{ChangedFiles, HiddenUses};
use crate::names::NameImpact;
use crate::reason::{Reason, Use};
use crate::scripts::{ScriptFollower, Scripts};

/// The settings of continuous integration and of git's hooks.
const AUTOMATION: [&str; 7] =
    [".changeset", ".circleci", ".devcontainer", ".github", ".gitlab", ".gitlab-ci.yml", ".husky"];

pub(crate) struct LoadedRun<'c, 'a> {
    pub scripts: &'c Scripts<'a>,
    pub uses: &'c HiddenUses<'a>,
    pub evidence: &'a Evidence,
    pub run: RunNumber,
    pub process: &'a TestProcess,
    pub change: &'c Diff,
    pub since_run: &'c Diff,
    /// Whether some trace shows the file opened.
    pub was_opened: &'c dyn Fn(FileId) -> bool,
}

impl<'a> LoadedRun<'_, 'a> {
    /// Adds what the traces can tell to `impact`, and gives the files that they cannot.
    pub fn take_in(&self, impact: &mut NameImpact) -> ChangedFiles {
        let (project, tree) = (self.project(), self.project().tree());
        let loaded = self.evidence.shared_contexts(self.run).flat_map(|it| &it.loaded);
        let loaded: FxHashSet<_> = loaded.map(|at| &self.evidence.files[*at as usize]).collect();
        let is_node = loaded.iter().any(|path| ecosystem(path) == Some(Ecosystem::Node));
        let for_compiler = LazyCell::new(|| run_by_compiler(project));
        let mut unexplained = ChangedFiles::new();
        let mut changed: Vec<_> = self.change.iter().collect();
        changed.sort_unstable_by_key(|(file, _)| **file);
        for (&file, difference) in changed {
            // The lines of the run cannot be found in a file that has changed as a whole since.
            let is_mapped =
                self.since_run.get(&file).is_none_or(|it| matches!(**it, Difference::Within(_)));
            let is_explained = match &**difference {
                _ if is_node => self.script_or_data(impact, file, difference, is_mapped),
                Difference::Within(edits) => {
                    // A run that has only built packages has measured nothing.
                    let is_measured = loaded.contains(tree.path(file))
                        || (loaded.is_empty() && self.scripts.was_loaded(file));
                    if !edits.is_empty() {
                        impact.collect_dependents(
                            project,
                            file,
                            &Reason::BuildsWith(project.path(file)),
                        );
                    }
                    is_measured && is_mapped && !edits.is_top_level && !for_compiler.contains(&file)
                }
                _ => false,
            };
            if is_explained {
                unexplained.extend(self.unseen_users(file, is_node));
            } else {
                unexplained.insert(file, None);
            }
        }
        unexplained
    }

    fn script_or_data(
        &self,
        impact: &mut NameImpact,
        file: FileId,
        difference: &Difference,
        is_mapped: bool,
    ) -> bool {
        let (project, path) = (self.project(), self.project().tree().path(file));
        if let Difference::Keys(keys) = difference {
            return self.keys(impact, file, keys);
        }
        let mut names =
            ScriptFollower::new(self.scripts, (self.evidence, self.run), self.since_run, impact);
        if self.process.checks_types && Language::of(path) == Some(Language::TypeScript) {
            names.check_types(file);
            // Declarations may be global.
            if path.ends_with(".d.ts") {
                return false;
            }
        }
        match difference {
            Difference::Within(edits) if ecosystem(path) == Some(Ecosystem::Node) && is_mapped => {
                let is_test = project.is_in_a_suite(file);
                if !edits.is_empty() && !is_test {
                    names.edits(file, edits);
                }
                let is_used = || self.uses.loaded.contains(file) || self.scripts.was_loaded(file);
                edits.is_empty() || (!is_test && (is_used() || self.is_only_used_by_name(file)))
            }
            Difference::AddedOrRemoved if self.is_newly_imported(file) => true,
            _ => {
                names.reload(file, None);
                let is_plain = self.is_only_used_by_name(file);
                if is_plain && !self.scripts.was_loaded(file) {
                    let (stem, cause) =
                        (path.name().split('.').next(), Reason::NamesFile(path.clone()));
                    let parts = match (self.was_opened)(file) {
                        true => vec![path.name()],
                        false => path.split('/').chain(stem).collect(),
                    };
                    names.file(file, &parts);
                    if path.ends_with(".json") || ecosystem(path) == Some(Ecosystem::Node) {
                        names.computed_imports(&cause.into());
                    }
                }
                is_plain
            }
        }
    }

    /// Whether the keys that changed are known to matter only to some tests.
    fn keys(&self, impact: &mut NameImpact, manifest: FileId, keys: &[Definition]) -> bool {
        let (project, path) = (self.project(), self.project().tree().path(manifest));
        let is_known = ManifestFormat::of(path).is_some_and(ManifestFormat::is_for_node)
            && self.process.command.is_some()
            && keys.iter().all(|it| it.kind != DefinitionKind::Setting)
            && !self.scripts.is_named_by_runner(path.name());
        if !is_known {
            return false;
        }
        for key in keys.iter().filter(|it| it.kind == DefinitionKind::Requirement) {
            let cause = Reason::UsesPackage {
                name: key.name().to_owned(),
                manifest: project.path(manifest),
            };
            impact.packages.entry(key.name().to_owned()).or_insert(cause.into());
        }
        let mut names =
            ScriptFollower::new(self.scripts, (self.evidence, self.run), self.since_run, impact);
        let cause = Arc::new(Reason::Opens(project.path(manifest)));
        names.reload(manifest, None);
        keys.iter().for_each(|key| names.member(&format!("npm_package_{}", key.name()), &cause));
        for importer in
            project.graph.dependents(manifest).iter().filter(|it| it.kind != EdgeKind::Type)
        {
            names.reload(importer.file, Some(&cause));
        }
        true
    }

    /// Whether it is a new module, and each import of it is new too.
    fn is_newly_imported(&self, file: FileId) -> bool {
        let (project, path) = (self.project(), self.project().tree().path(file));
        let adds_import = |user: FileId, edits: &Edits| {
            let mut lines = project
                .graph
                .imports(user)
                .filter(|it| it.file == file && it.kind != EdgeKind::Type);
            let spans = || edits.module.imports.iter().filter_map(|(_, span)| *span);
            lines.all(|edge| spans().any(|span| span.contains(edge.line)))
        };
        let is_new = |user: FileId| match self.change.get(&user).map(|it| &**it) {
            Some(Difference::Within(edits)) => adds_import(user, edits),
            other => other.is_some(),
        };
        let users = project.graph.dependents(file);
        ecosystem(path) == Some(Ecosystem::Node)
            && !project.tree().is_ghost(file)
            && self.evidence.content(path, self.run).is_none()
            && !project.is_loaded_by_runner(file)
            && !path.contains("__mocks__/")
            && !users.is_empty()
            && users.iter().all(|edge| is_new(edge.file))
    }

    /// Whether a file that no test imports can matter only to code that opens or names it.
    fn is_only_used_by_name(&self, file: FileId) -> bool {
        let (project, tree) = (self.project(), self.project().tree());
        let (path, role) = (tree.path(file), FileRole::of(tree.path(file), tree));
        let is_automation = AUTOMATION.iter().any(|it| path.split('/').next() == Some(it));
        // Tools find their settings by themselves.
        let may_be_settings =
            path.folder() == package_of(path, tree) || path.name().starts_with('.');
        let is_for_runner = project.is_loaded_by_runner(file)
            || is_named_as_test(path)
            || ["__mocks__/", "__snapshots__/"].iter().any(|it| path.contains(it))
            || path.split('/').any(|part| self.scripts.is_named_by_runner(part));
        let steps = project.suites.suites.iter().filter_map(|suite| suite.steps.as_ref());
        let may_be_generated_from = steps
            .filter(|it| it.sources.contains(&file))
            .any(|it| it.all.iter().any(|step| step.time == StepTime::Before));
        let is_plain = match role {
            FileRole::Source(Ecosystem::Node) => true,
            // A native addon reads unseen.
            FileRole::Data => (self.was_opened)(file) || !is_in_a_test_folder(path),
            FileRole::Documentation => (self.was_opened)(file),
            _ => false,
        };
        is_plain
            && self.process.command.is_some()
            && !self.uses.loaded.contains(file)
            && (is_automation || !(may_be_settings || is_for_runner || may_be_generated_from))
    }

    /// The files that use this one in a way that no trace shows.
    fn unseen_users(&self, file: FileId, is_node: bool) -> ChangedFiles {
        let project = self.project();
        let (via, origin) = (project.path(file), project.path(file));
        let cause = Some(Arc::new(Reason::Uses { how: Use::Names, via, origin, cause: None }));
        let is_keys = matches!(*self.change[&file], Difference::Keys(_));
        let edges = project.graph.dependents(file).iter().flat_map(|user| {
            project
                .graph
                .imports(user.file)
                .filter(|it| it.file == file)
                .map(|it| (user.file, it.kind))
        });
        let as_text = edges.filter(|(_, kind)| *kind == EdgeKind::Asset && !is_keys).map(|it| it.0);
        let is_code = !matches!(&*self.change[&file], Difference::Within(it) if it.is_empty());
        let by_runner = (is_node && is_code && !is_keys).then(|| self.scripts.used_by_runner(file));
        let users = as_text.chain(by_runner.flatten());
        users.map(|user| (user, cause.clone().filter(|_| user != file))).collect()
    }

    fn project(&self) -> Project<'a> {
        self.scripts.project
    }
}

/// The Rust files that a build script or a procedural macro may run.
fn run_by_compiler(project: Project<'_>) -> FxHashSet<FileId> {
    let tree = project.tree();
    let manifests = tree.iter().filter(|(_, path)| path.name() == "Cargo.toml");
    let of_macros = manifests.filter(|(_, path)| {
        project.files.text(path).is_some_and(|text| {
            text.lines().any(|line| {
                let key = line.split('=').next().unwrap_or_default().trim();
                ["proc-macro", "proc_macro", "build"].contains(&key)
            })
        })
    });
    let of_macros = of_macros.flat_map(|(_, path)| tree.below(path.folder())).map(|(file, _)| file);
    let scripts = tree.iter().filter(|(_, path)| path.name() == "build.rs").map(|(file, _)| file);
    project
        .graph
        .reach_dependencies(scripts.chain(of_macros))
        .iter()
        .map(|(file, _)| file)
        .collect()
}

fn ecosystem(path: &RepoPath) -> Option<Ecosystem> {
    Language::of(path).map(Language::ecosystem)
}
