//! Where absolute imports start. `sys.path` is known only at run time, so this holds each folder
//! that an installer, a test runner or a script's own place would put on it.

use knockon_model::RepoPath;
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Layout;
use super::modules::{ModuleId, Modules, ROOT};

/// Folders that hold a project's code by convention.
const SOURCE_FOLDERS: [&str; 3] = ["src", "lib", "python"];

/// A folder that a file's imports are looked up in.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub folder: ModuleId,
    /// Whether it is known to be on the path, and so can hide the standard library.
    pub certain: bool,
}

/// Why a module outside a file's own roots might be importable by its bare name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Placement {
    /// It is at the top of a project, which may be installed.
    Installed,
    /// It is a package inside no other.
    Package,
    /// Its folder is no package, so it could be added to `sys.path`.
    Loose,
}

pub(super) struct SearchPath<'a> {
    /// The roots that the user named.
    named: Vec<ModuleId>,
    /// The roots of each project, by its folder.
    projects: FxHashMap<ModuleId, Vec<ModuleId>>,
    elsewhere: FxHashMap<&'a str, Vec<(Placement, ModuleId)>>,
    /// Packages that are installed under another name than their folder's.
    renamed: FxHashMap<String, Vec<(Placement, ModuleId)>>,
}

impl<'a> SearchPath<'a> {
    pub fn new(modules: &Modules<'a>, layouts: &[Layout], named: &[RepoPath]) -> Self {
        let find = |path: &RepoPath| modules.folder(path);
        let mut projects = FxHashMap::<_, Vec<_>>::default();
        let mut renamed = FxHashMap::<_, Vec<_>>::default();
        projects.entry(ROOT).or_default();
        for layout in layouts {
            let Some(folder) = find(&layout.folder) else { continue };
            projects.entry(folder).or_default().extend(layout.roots.iter().filter_map(find));
            for (name, path) in &layout.renamed {
                let package = find(path).map(|package| (Placement::Installed, package));
                renamed.entry(name.clone()).or_default().extend(package);
            }
        }
        for (&folder, roots) in &mut projects {
            roots.push(folder);
            roots.extend(modules.child(folder, "src"));
        }

        let installed: FxHashSet<_> = projects.values().flatten().collect();
        let mut elsewhere = FxHashMap::<_, Vec<_>>::default();
        for folder in modules.ids().filter(|&folder| !modules[folder].children.is_empty()) {
            let is_installed = installed.contains(&folder);
            if !is_installed && modules[folder].is_package() {
                continue;
            }
            let is_outermost = modules.package_around(folder).is_none();
            for &child in &modules[folder].children {
                let placement = if is_installed {
                    Placement::Installed
                } else if is_outermost && modules[child].is_package() {
                    Placement::Package
                } else {
                    Placement::Loose
                };
                elsewhere.entry(modules[child].name).or_default().push((placement, child));
            }
        }
        Self { named: named.iter().filter_map(find).collect(), projects, elsewhere, renamed }
    }

    /// The roots of the files in `folder`, in the order to try them.
    pub fn roots(&self, modules: &Modules<'_>, folder: ModuleId) -> Vec<Root> {
        let mut roots = Vec::<Root>::with_capacity(8);
        let mut add = |folder, certain| match roots.iter_mut().find(|root| root.folder == folder) {
            Some(root) => root.certain |= certain,
            None => roots.push(Root { folder, certain }),
        };
        // Python adds a script's folder, and pytest the first above a test that is no package.
        if let Some(base) = modules.upwards(folder).find(|&above| !modules[above].is_package()) {
            add(base, modules.package_around(base).is_none());
        }
        self.named.iter().for_each(|&root| add(root, true));
        for above in modules.upwards(folder) {
            self.projects.get(&above).into_iter().flatten().for_each(|&root| add(root, true));
            let module = &modules[above];
            if !module.is_package() || !module.is_live() {
                add(above, false);
                let inside = SOURCE_FOLDERS.iter().filter_map(|name| modules.child(above, name));
                inside.filter(|&it| !modules[it].is_package()).for_each(|it| add(it, false));
            }
        }
        roots
    }

    /// The modules called `name` at the top of a project or of a root that the user named.
    pub fn installed(&self, modules: &Modules<'_>, name: &str) -> impl Iterator<Item = ModuleId> {
        let in_projects =
            self.elsewhere(name).filter(|it| it.0 == Placement::Installed).map(|it| it.1);
        in_projects.chain(self.named.iter().filter_map(move |&root| modules.child(root, name)))
    }

    /// Every module of the repository that `import name` could mean.
    pub fn elsewhere(&self, name: &str) -> impl Iterator<Item = (Placement, ModuleId)> {
        self.elsewhere.get(name).into_iter().chain(self.renamed.get(name)).flatten().copied()
    }
}
