//! What `go.mod` and `go.work` files say about where module paths lead.

use knockon_model::{Files, RepoPath, Warning};
use knockon_syntax::go::go_mod::{Directive, directives};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Modules {
    builds: Vec<Build>,
    /// For each module's folder, the builds that it is part of. A replacement holds for every
    /// module of a build, so a library's imports lead where its users say.
    by_folder: FxHashMap<RepoPath, Vec<usize>>,
    pub warnings: Vec<Warning>,
}

/// The modules that the go tool sees when started in one module or workspace.
#[derive(Default)]
pub struct Build {
    pub folder: RepoPath,
    /// Module paths with their folders. Versions of one module may have different replacements.
    pub local: FxHashMap<String, Vec<RepoPath>>,
    pub required: FxHashSet<String>,
}

impl Modules {
    pub fn read(files: &dyn Files) -> Self {
        let (tree, mut modules) = (files.tree(), Self::default());
        let (mut own, mut workspaces) = (FxHashMap::default(), Vec::new());
        for (file, path) in tree.iter() {
            let is_module = path.ends_with("go.mod") && path.name() == "go.mod";
            let is_workspace = path.ends_with("go.work") && path.name() == "go.work";
            if !(is_module || is_workspace) || tree.is_ghost(file) || is_vendored(path) {
                continue;
            }
            let text = files.text(path).unwrap_or_default();
            let (folder, directives) = (RepoPath::from_normal(path.folder()), directives(&text));
            if is_workspace {
                let used = directives.iter().filter(|it| it.verb == "use");
                let used = used.filter_map(|it| local_folder(&folder, it.arguments.first()?));
                workspaces.push((used.collect::<Vec<_>>(), Build::new(folder, &directives)));
                continue;
            }
            if !directives.iter().any(|it| it.verb == "module") && is_built(path) {
                let message = format!("{path} names no module, so imports of it do not resolve");
                modules.warnings.push(Warning::new("unreadable_config", message).at(path));
            }
            own.insert(folder.clone(), modules.builds.len());
            modules.by_folder.insert(folder.clone(), vec![modules.builds.len()]);
            modules.builds.push(Build::new(folder, &directives));
        }
        for (used, mut workspace) in workspaces {
            for member in used.iter().filter_map(|folder| Some(&modules.builds[*own.get(folder)?]))
            {
                workspace.required.extend(member.required.iter().cloned());
                for (module, folders) in &member.local {
                    folders.iter().for_each(|folder| workspace.add(module, folder.clone()));
                }
            }
            modules.builds.push(workspace);
        }
        for (index, build) in modules.builds.iter().enumerate() {
            for folder in build.local.values().flatten() {
                let builds = modules.by_folder.entry(folder.clone()).or_default();
                if builds.first() != Some(&index) {
                    builds.push(index);
                }
            }
        }
        modules
    }

    /// The builds that compile `file`.
    pub fn builds(&self, file: &RepoPath) -> impl Iterator<Item = &Build> {
        let builds = file.folders().find_map(|folder| self.by_folder.get(folder));
        builds.into_iter().flatten().map(|&index| &self.builds[index])
    }
}

impl Build {
    fn new(folder: RepoPath, directives: &[Directive<'_>]) -> Self {
        let mut build = Self { folder, ..Self::default() };
        for directive in directives {
            match (directive.verb, directive.arguments.as_slice()) {
                ("module", [module]) => build.add(module, build.folder.clone()),
                // Only a replacement by a folder has no version.
                ("replace", [module, .., "=>", target]) => {
                    match local_folder(&build.folder, target) {
                        Some(folder) => build.add(module, folder),
                        None => drop(build.required.insert((*module).to_owned())),
                    }
                }
                ("require", [module, ..]) => drop(build.required.insert((*module).to_owned())),
                _ => {}
            }
        }
        build
    }

    fn add(&mut self, module: &str, folder: RepoPath) {
        let folders = self.local.entry(module.to_owned()).or_default();
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
}

fn local_folder(base: &RepoPath, path: &str) -> Option<RepoPath> {
    base.join(&path.replace('\\', "/"))
}

/// Whether `./...` reaches the file. What it does not reach is often broken on purpose.
pub fn is_built(path: &RepoPath) -> bool {
    !is_vendored(path)
        && !path.split('/').any(|name| name == "testdata" || name.starts_with(['_', '.']))
}

/// Vendored modules have a host in their path, unlike a project's own module in `vendor/`.
fn is_vendored(path: &RepoPath) -> bool {
    let mut after = path.folder().split('/').skip_while(|name| *name != "vendor").skip(1);
    after.next().is_some_and(|name| name.contains('.'))
}
