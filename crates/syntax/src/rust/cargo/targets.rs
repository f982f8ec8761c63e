//! The crates of one package: those that it lists, and those that Cargo finds by their place.

use std::collections::BTreeMap;

use knockon_model::{FileId, RepoPath, Tree};
use rustc_hash::FxHashSet;
use toml::{Table, Value};

use super::get;

#[derive(Debug)]
pub struct Target {
    pub kind: TargetKind,
    pub name: String,
    /// Its root module, which may be a ghost.
    pub file: FileId,
    /// Whether a plain `cargo test` runs its tests.
    pub is_tested: bool,
    pub has_doctests: bool,
    /// Cargo refuses to build it by name without its `required-features`.
    pub needs_features: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    Library,
    Binary,
    Test,
    Example,
    Bench,
    Build,
}

/// Each kind's key in the manifest, the key that turns its discovery off, and its folder.
const PLACES: [(TargetKind, &str, &str, &str); 4] = [
    (TargetKind::Binary, "bin", "autobins", "src/bin"),
    (TargetKind::Test, "test", "autotests", "tests"),
    (TargetKind::Example, "example", "autoexamples", "examples"),
    (TargetKind::Bench, "bench", "autobenches", "benches"),
];

/// The library comes first.
pub(super) fn find(
    tree: &Tree,
    folder: &RepoPath,
    table: &Table,
    package: &str,
    is_2015: bool,
) -> Vec<Target> {
    let file = |path: &str| tree.find(&folder.join(&path.replace('\\', "/"))?);
    let switch = |key| get(table, &["package", key]).and_then(Value::as_bool);
    let mut targets = Vec::new();

    let library = table.get("lib");
    if library.is_some() || switch("autolib") != Some(false) {
        let name = text(library, "name").unwrap_or(package).replace('-', "_");
        let root = file(text(library, "path").unwrap_or("src/lib.rs"));
        targets.extend(root.map(|root| target(TargetKind::Library, &name, root, library)));
    }
    for (kind, key, auto, place) in PLACES {
        let mut found: BTreeMap<_, _> = discover(tree, &folder.join(place).unwrap_or_default());
        if kind == TargetKind::Binary {
            found.extend(file("src/main.rs").map(|root| (package, root)));
        }
        let listed = table.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let mut taken = FxHashSet::default();
        for entry in listed.iter().map(Some) {
            let name = text(entry, "name").unwrap_or_default();
            let usual = found.remove(name);
            let legacy = || file("src/main.rs").filter(|_| kind == TargetKind::Binary);
            let root = text(entry, "path").map_or_else(|| usual.or_else(legacy), file);
            taken.extend(root);
            targets.extend(root.map(|root| target(kind, name, root, entry)));
        }
        if switch(auto).unwrap_or(!is_2015 || listed.is_empty()) {
            let rest = found.into_iter().filter(|(_, root)| !taken.contains(root));
            targets.extend(rest.map(|(name, root)| target(kind, name, root, None)));
        }
    }
    if switch("build") != Some(false) {
        let root = file(text(table.get("package"), "build").unwrap_or("build.rs"));
        targets.extend(root.map(|root| target(TargetKind::Build, "build", root, None)));
    }
    targets
}

/// `NAME.rs` and `NAME/main.rs` in `folder`.
fn discover<'a>(tree: &'a Tree, folder: &RepoPath) -> BTreeMap<&'a str, FileId> {
    let mut found = BTreeMap::new();
    for (file, path) in tree.below(folder) {
        let rest = path.relative_to(folder).unwrap_or_default();
        let name = rest.strip_suffix("/main.rs").or_else(|| rest.strip_suffix(".rs"));
        if let Some(name) = name.filter(|name| !name.contains('/') && !name.starts_with('.'))
            && !(tree.is_ghost(file) && found.contains_key(name))
        {
            found.insert(name, file);
        }
    }
    found
}

fn target(kind: TargetKind, name: &str, file: FileId, entry: Option<&Value>) -> Target {
    let setting = |key| entry.and_then(|entry| entry.get(key));
    let switch = |key| setting(key).and_then(Value::as_bool);
    let by_default = matches!(kind, TargetKind::Library | TargetKind::Binary | TargetKind::Test);
    Target {
        kind,
        name: name.to_owned(),
        file,
        is_tested: switch("test").unwrap_or(by_default),
        has_doctests: kind == TargetKind::Library && switch("doctest") != Some(false),
        needs_features: setting("required-features").is_some(),
    }
}

fn text<'a>(entry: Option<&'a Value>, key: &str) -> Option<&'a str> {
    entry?.get(key)?.as_str()
}
