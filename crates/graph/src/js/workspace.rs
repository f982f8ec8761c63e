//! Which package names mean folders of this project.

use globset::GlobSet;
use knockon_model::path::below;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::config::{Configs, Folder, strings};
use super::package::Package;
use super::probe::{glob, is_relative, join};

/// The folder of each member of a workspace, by its name.
pub(super) type Members = FxHashMap<String, String>;

/// The package of this project that `name` means to a file in `from`.
pub(super) fn find<'c>(configs: &'c Configs<'_>, from: &str, name: &str) -> Option<&'c Package> {
    let links = configs.installed.get(name).into_iter().flatten();
    let link = links.filter(|(owner, _)| below(from, owner).is_some()).max();
    if let Some(package) = link.and_then(|(_, target)| configs.package_at(target)) {
        return Some(package);
    }
    let (mut name, mut declared) = (name, false);
    for folder in configs.above(from) {
        if let Some(package) = folder.package(configs) {
            if let Some(wanted) = package.dependency(name).filter(|_| !declared) {
                declared = true;
                let at = |path| configs.package_at(&join(folder.path, path)?);
                match wanted.split_once(':').unwrap_or(("", wanted)) {
                    ("file" | "link" | "portal", path) => return at(path),
                    ("" | "workspace", path) if is_relative(path) => return at(path),
                    ("workspace", alias) => name = alias.rsplit_once('@').map_or(name, |it| it.0),
                    _ => {}
                }
            }
            // A package may depend on a published version of itself.
            let is_own = !declared || package.dependency(name).is_none();
            if is_own && package.name() == Some(name) {
                return Some(package);
            }
        }
        if let Some(member) = folder.members(configs).get(name) {
            return configs.package_at(member);
        }
    }
    None
}

/// The members of the workspace whose root is `root`, if it is one.
pub(super) fn members(configs: &Configs<'_>, root: &Folder<'_>) -> Members {
    let patterns = patterns(configs, root);
    if patterns.is_empty() {
        return Members::default();
    }
    let taken = glob_set(patterns.iter().map(String::as_str).filter(|it| !it.starts_with('!')));
    let left_out = glob_set(patterns.iter().filter_map(|it| it.strip_prefix('!')));
    let is_member = |folder: &&Folder<'_>| {
        below(folder.path, root.path).is_some_and(|path| {
            let manifest = format!("{path}/package.json");
            taken.is_match(&manifest) && !left_out.is_match(&manifest)
        })
    };
    let mut folders: Vec<_> = configs.folders.values().filter(is_member).collect();
    // Of two members with one name, the shallower is inserted last and stays.
    folders.sort_by_key(|folder| std::cmp::Reverse((folder.path.len(), folder.path)));
    let named = |folder: &Folder<'_>| {
        Some((folder.package(configs)?.name()?.to_owned(), folder.path.to_owned()))
    };
    folders.into_iter().filter_map(named).collect()
}

fn patterns(configs: &Configs<'_>, root: &Folder<'_>) -> Vec<String> {
    let mut lists = Vec::new();
    if let Some(package) = root.package(configs) {
        let workspaces = &package.json["workspaces"];
        lists.push(workspaces.get("packages").unwrap_or(workspaces).clone());
    }
    if let Some(lerna) = root.file("lerna.json").and_then(|path| configs.json(&path)) {
        lists.push(lerna.get("packages").cloned().unwrap_or("packages/*".into()));
    }
    if let Some(path) = root.file("pnpm-workspace.yaml")
        && let Some(text) = configs.text(&path)
    {
        match serde_saphyr::from_str::<Value>(&text) {
            Ok(yaml) => lists.push(yaml["packages"].clone()),
            Err(error) => configs.warn(&path, error),
        }
    }
    lists.iter().flat_map(strings).map(str::to_owned).collect()
}

/// Matches the manifests in the folders that `patterns` name.
fn glob_set<'p>(patterns: impl Iterator<Item = &'p str>) -> GlobSet {
    let folders = patterns.map(|it| it.trim_start_matches("./").trim_end_matches('/'));
    GlobSet::new(folders.filter_map(|it| glob(&format!("{it}/package.json")))).unwrap_or_default()
}
