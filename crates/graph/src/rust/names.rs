//! Follows a path to the last module that it names.

use knockon_model::FileId;
use knockon_syntax::rust::cargo::{Dependency, Manifests, TargetKind};
use rustc_hash::FxHashMap;

use super::modules::{Binding, Crate, ModuleTrees};

const BUILT_IN: [&str; 5] = ["std", "core", "alloc", "proc_macro", "test"];
/// Bounds a chain of re-exports, and so the stack.
const MAX_HOPS: usize = 64;

pub(super) struct Names<'a> {
    trees: &'a ModuleTrees<'a>,
    manifests: &'a Manifests,
    /// The root module of each library, by its file.
    libraries: FxHashMap<FileId, usize>,
    /// The modules that a name stands for in a module. An entry is empty while it is worked out,
    /// which ends cycles.
    known: FxHashMap<(usize, &'a str), Vec<usize>>,
    hops: usize,
}

#[derive(Default)]
pub(super) struct PathTarget {
    pub modules: Vec<usize>,
    /// The path names these modules, and not something inside them.
    is_whole: bool,
    /// It passes through a module or crate that surely does not exist.
    pub is_broken: bool,
}

impl<'a> Names<'a> {
    pub fn new(trees: &'a ModuleTrees<'a>, manifests: &'a Manifests) -> Self {
        let libraries = trees.crates.iter().filter(|it| it.kind == Some(TargetKind::Library));
        let libraries = libraries.map(|it| (trees.modules[it.root].file, it.root)).collect();
        Self { trees, manifests, libraries, known: FxHashMap::default(), hops: 0 }
    }

    pub fn follow(&mut self, from: usize, path: &'a str, is_use: bool) -> PathTarget {
        let krate = self.crate_of(from);
        let is_2015 = krate.package.is_some_and(|package| package.is_2015);
        let (is_global, path) = path.strip_prefix("::").map_or((false, path), |rest| (true, rest));
        let mut segments = path.split("::").peekable();
        let first = segments.next().unwrap_or_default();
        let scope = if is_2015 && (is_use || is_global) { krate.root } else { from };
        let start = match first {
            "crate" => Some(vec![krate.root]),
            "self" | "super" => Some(self.inside(from, first)),
            _ if is_global && !is_2015 => self.prelude(from, first),
            _ => self.in_scope(scope, first),
        };
        let Some(mut modules) = start else {
            let is_broken = segments.peek().is_some()
                && self.lacks(scope, first)
                && !self.may_be_outside(from, first);
            return PathTarget { is_broken, ..PathTarget::default() };
        };
        // Where `cfg` chooses among meanings, another one may lie outside the project.
        let mut is_certain = !self.has_choices(scope, first);
        while let Some(segment) = segments.next() {
            is_certain &= !modules.iter().any(|&module| self.has_choices(module, segment));
            let inner = modules.iter().flat_map(|&module| self.inside(module, segment)).collect();
            let inner = distinct(inner);
            if inner.is_empty() {
                let is_broken = segments.peek().is_some()
                    && is_certain
                    && !modules.is_empty()
                    && modules.iter().all(|&module| self.lacks(module, segment));
                return PathTarget { modules, is_whole: false, is_broken };
            }
            modules = inner;
        }
        PathTarget { modules, is_whole: true, is_broken: false }
    }

    /// The crate that `extern crate name` means; empty if it is outside the project.
    pub fn external(&self, from: usize, name: &str) -> Option<Vec<usize>> {
        let krate = self.crate_of(from);
        if name == "self" {
            return Some(vec![krate.root]);
        }
        let package = krate.package?;
        let root = |file| self.libraries.get(&file).copied();
        let sees_own = !matches!(krate.kind, Some(TargetKind::Library | TargetKind::Build));
        if let Some(own) = package.library().filter(|own| sees_own && own.name == name) {
            return Some(Vec::from_iter(root(own.file)));
        }
        let mut found = BUILT_IN.contains(&name).then(Vec::new);
        for dependency in visible(krate) {
            let library = dependency.package.and_then(|at| self.manifests.all[at].library());
            let own_name = library.filter(|_| !dependency.is_renamed).map(|it| &it.name);
            if own_name.unwrap_or(&dependency.name) == name {
                found.get_or_insert_default().extend(library.and_then(|it| root(it.file)));
            }
        }
        found
    }

    /// Whether `name` may be a crate whose manifest is out of sight, as `md5` is for `md-5`.
    pub fn may_be_outside(&self, from: usize, name: &str) -> bool {
        let (krate, letters) = (self.crate_of(from), name.replace('_', ""));
        name.starts_with("rustc_")
            || krate.package.is_none_or(|package| package.error.is_some())
            || visible(krate).any(|dependency| {
                let declared = dependency.name.replace('_', "");
                dependency.package.is_none()
                    && (declared.contains(&letters) || letters.contains(&declared))
            })
    }

    fn in_scope(&mut self, module: usize, name: &'a str) -> Option<Vec<usize>> {
        // A glob cannot bring in a private module, and `inside` does not know which are private.
        let is_bound = self.trees.modules[module].names.contains_key(name);
        let outside = self.prelude(module, name);
        let local = if is_bound || outside.is_none() { self.inside(module, name) } else { vec![] };
        if local.is_empty() { outside } else { Some(local) }
    }

    fn prelude(&self, from: usize, name: &str) -> Option<Vec<usize>> {
        let root = &self.trees.modules[self.crate_of(from).root];
        let renamed =
            root.names.get(name).into_iter().flatten().find_map(|binding| match binding {
                Binding::Crate(real) => Some(self.external(from, real).unwrap_or_default()),
                _ => None,
            });
        renamed.or_else(|| self.external(from, name))
    }

    fn inside(&mut self, at: usize, name: &'a str) -> Vec<usize> {
        let module = &self.trees.modules[at];
        let bindings = module.names.get(name).map_or(&[][..], Vec::as_slice);
        match name {
            "self" => return vec![at],
            "super" => return Vec::from_iter(module.parent),
            _ if bindings.is_empty() && name.starts_with(char::is_uppercase) => return Vec::new(),
            _ if self.hops == MAX_HOPS => return Vec::new(),
            _ => {}
        }
        if let Some(known) = self.known.get(&(at, name)) {
            return known.clone();
        }
        let declared = bindings.iter().filter_map(|binding| match binding {
            Binding::Module(child) => Some(*child),
            _ => None,
        });
        let mut found: Vec<_> = declared.collect();
        self.known.insert((at, name), found.clone());
        self.hops += 1;
        for binding in bindings {
            match *binding {
                Binding::Module(_) => {}
                Binding::Use(path) => found.extend(self.whole(at, path)),
                Binding::Crate(real) => found.extend(self.external(at, real).unwrap_or_default()),
            }
        }
        if bindings.is_empty() {
            for glob in &module.globs {
                for source in self.whole(at, glob) {
                    found.extend(self.inside(source, name));
                }
            }
        }
        self.hops -= 1;
        let found = distinct(found);
        self.known.insert((at, name), found.clone());
        found
    }

    fn whole(&mut self, from: usize, path: &'a str) -> Vec<usize> {
        let target = self.follow(from, path, true);
        if target.is_whole { target.modules } else { Vec::new() }
    }

    /// Types are not listed, so only a name in a module's letter case can be known to be absent.
    fn lacks(&self, module: usize, name: &str) -> bool {
        let module = &self.trees.modules[module];
        name.starts_with(char::is_lowercase)
            && name != "super"
            && !module.is_opaque
            && module.globs.is_empty()
            && !module.names.contains_key(name)
    }

    fn has_choices(&self, module: usize, name: &str) -> bool {
        self.trees.modules[module].names.get(name).is_some_and(|bindings| bindings.len() > 1)
    }

    fn crate_of(&self, module: usize) -> &'a Crate<'a> {
        &self.trees.crates[self.trees.modules[module].krate]
    }
}

/// The dependencies that a crate is compiled with.
pub(super) fn visible<'a>(krate: &Crate<'a>) -> impl Iterator<Item = &'a Dependency> + use<'a> {
    let is_build = krate.kind == Some(TargetKind::Build);
    let declared = krate.package.into_iter().flat_map(|package| &package.dependencies);
    declared.filter(move |dependency| dependency.is_for_build == is_build)
}

fn distinct(mut modules: Vec<usize>) -> Vec<usize> {
    modules.sort_unstable();
    modules.dedup();
    modules
}
