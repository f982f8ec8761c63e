//! What `tsconfig.json` and `jsconfig.json` say about where imports lead.

use std::sync::Arc;

use knockon_model::path::{below, parent};
use serde_json::Value;

use super::config::{Configs, Folder, strings};
use super::exports::{self, Loader, best_match};
use super::package::split_name;
use super::probe::{child, is_relative, join};
use super::workspace;

/// How many files one config may extend, or refer to, at any remove.
const MOST_FILES: usize = 128;

/// One config, with all that it extends. Paths are relative to the root.
pub(super) struct TsConfig {
    folder: String,
    /// The config that declares `paths`, and the folder that they start from.
    paths: Option<(Arc<Value>, String)>,
    base_url: Option<String>,
    root_dirs: Vec<String>,
    /// The files and folders that it takes in, each pattern cut at its first wildcard.
    covered: Vec<String>,
    /// Whether `import { type A }` still loads its file.
    pub keeps_imports: bool,
}

impl TsConfig {
    /// The places that `paths` and `baseUrl` give for a bare specifier, in the order to try them.
    pub fn places(&self, specifier: &str) -> Vec<String> {
        let mut places = Vec::new();
        if let Some((json, base)) = &self.paths
            && let Some(table) = json["compilerOptions"]["paths"].as_object()
            && let Some((targets, star)) = best_match(table, specifier)
        {
            let place = |target: &str| locate(&target.replace('*', star), base, &self.folder);
            places.extend(strings(targets).filter_map(place));
        }
        places.extend(self.base_url.iter().filter_map(|base| join(base, specifier)));
        places
    }

    /// The same path in each of the `rootDirs`, which merge into one folder at run time.
    pub fn merged_with(&self, path: &str) -> impl Iterator<Item = String> {
        let rests = self.root_dirs.iter().filter_map(|root| below(path, root));
        let rest = rests.min_by_key(|rest| rest.len());
        self.root_dirs.iter().filter_map(move |root| join(root, rest?))
    }

    fn covers(&self, file: &str) -> bool {
        self.covered.iter().any(|start| below(file, start).is_some())
    }
}

/// The configs that may govern `file`: the nearest that cover it, and any nearer that do not,
/// since tests are often left out of a config whose aliases they use.
pub(super) fn governing<'c>(configs: &'c Configs<'_>, file: &str) -> Vec<&'c TsConfig> {
    let mut found = Vec::new();
    for folder in configs.above(parent(file)) {
        let projects = folder.projects(configs);
        let nearer = found.len();
        found.extend(projects.iter().filter(|project| project.covers(file)));
        if found.len() > nearer {
            break;
        }
        found.extend(projects.iter().filter(|project| project.folder == folder.path));
    }
    found
}

/// The folder's own config and those that it refers to.
pub(super) fn projects(configs: &Configs<'_>, folder: &Folder<'_>) -> Vec<TsConfig> {
    let own = ["tsconfig.json", "jsconfig.json", "tsconfig.base.json"];
    let mut paths = Vec::from_iter(own.into_iter().find_map(|name| folder.file(name)));
    let mut projects = Vec::new();
    while let Some(path) = paths.get(projects.len()).cloned() {
        projects.push(ExtendsChain::read(configs, &path).config());
        let Some(json) = configs.json(&path) else { continue };
        for reference in json["references"].as_array().into_iter().flatten() {
            let Some(to) = reference["path"].as_str().and_then(|it| join(parent(&path), it)) else {
                continue;
            };
            let to = if to.ends_with(".json") { to } else { child(&to, "tsconfig.json") };
            // A folder's main config is found from the files below it.
            if !to.ends_with("/tsconfig.json") && !paths.contains(&to) && paths.len() < MOST_FILES {
                paths.push(to);
            }
        }
    }
    projects
}

/// Each folder that a config here compiles into, with a folder that it may compile from.
pub(super) fn outputs(configs: &Configs<'_>, folder: &Folder<'_>) -> Vec<(String, String)> {
    let mut outputs = Vec::new();
    for name in folder.names.iter().filter(|name| name.starts_with("tsconfig")) {
        let chain = ExtendsChain::read(configs, &child(folder.path, name));
        let mut sources = chain.places("/compilerOptions/rootDir");
        if sources.is_empty() {
            sources = chain.covered();
            sources.push(folder.path.to_owned());
        }
        for option in ["/compilerOptions/outDir", "/compilerOptions/declarationDir"] {
            for output in chain.places(option) {
                outputs.extend(sources.iter().map(|source| (output.clone(), source.clone())));
            }
        }
    }
    outputs.sort();
    outputs.dedup();
    outputs
}

/// A config and what it extends, strongest first, each with its path.
struct ExtendsChain {
    folder: String,
    files: Vec<(String, Arc<Value>)>,
}

impl ExtendsChain {
    fn read(configs: &Configs<'_>, path: &str) -> Self {
        let mut files: Vec<(String, _)> = Vec::new();
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop().filter(|_| files.len() < MOST_FILES) {
            let is_new = files.iter().all(|(seen, _)| *seen != path);
            let Some(json) = configs.json(&path).filter(|_| is_new) else { continue };
            for name in strings(&json["extends"]) {
                match extended(configs, parent(&path), name) {
                    Some(base) => pending.push(base),
                    // Published configs declare no aliases, and those that frameworks generate
                    // into hidden folders declare ones that are known.
                    None if !is_relative(name) || name.starts_with("./.") => {}
                    None => configs.warn(&path, format!("it extends {name}, which is not there")),
                }
            }
            files.push((path, json));
        }
        Self { folder: parent(path).to_owned(), files }
    }

    fn config(&self) -> TsConfig {
        let base_url = self.places("/compilerOptions/baseUrl").pop();
        let paths = self.declaring("/compilerOptions/paths").map(|(folder, json)| {
            (Arc::clone(json), base_url.clone().unwrap_or_else(|| folder.to_owned()))
        });
        let verbatim = "/compilerOptions/verbatimModuleSyntax";
        let verbatim = self.declaring(verbatim).and_then(|(_, json)| json.pointer(verbatim));
        TsConfig {
            folder: self.folder.clone(),
            paths,
            base_url,
            root_dirs: self.places("/compilerOptions/rootDirs"),
            covered: self.covered(),
            keeps_imports: verbatim == Some(&Value::Bool(true)),
        }
    }

    fn covered(&self) -> Vec<String> {
        if self.declaring("/include").or(self.declaring("/files")).is_none() {
            return vec![self.folder.clone()];
        }
        let mut patterns = [self.places("/include"), self.places("/files")].concat();
        for pattern in &mut patterns {
            if let Some(wildcard) = pattern.find(['*', '?']) {
                pattern.truncate(parent(&pattern[..wildcard]).len());
            }
        }
        patterns
    }

    /// The strongest config that has the setting, and its folder.
    fn declaring(&self, setting: &str) -> Option<(&str, &Arc<Value>)> {
        let (path, json) = self.files.iter().find(|(_, json)| json.pointer(setting).is_some())?;
        Some((parent(path), json))
    }

    fn places(&self, setting: &str) -> Vec<String> {
        let Some((base, json)) = self.declaring(setting) else { return Vec::new() };
        let written = json.pointer(setting).into_iter().flat_map(strings);
        written.filter_map(|path| locate(path, base, &self.folder)).collect()
    }
}

fn locate(path: &str, base: &str, config_dir: &str) -> Option<String> {
    match path.strip_prefix("${configDir}") {
        Some(rest) => join(config_dir, rest.trim_start_matches('/')),
        None => join(base, path),
    }
}

/// The file that `extends` names from `folder`.
fn extended(configs: &Configs<'_>, folder: &str, name: &str) -> Option<String> {
    let mut places = Vec::new();
    let (package, rest) = split_name(name);
    if is_relative(name) {
        places.extend(join(folder, name));
    } else if let Some(package) = workspace::find(configs, folder, package) {
        let subpath = format!(".{rest}");
        let exported = exports::targets(&package.json["exports"], &subpath, Loader::Either);
        let targets = exported.iter().chain([&subpath]);
        places.extend(targets.filter_map(|target| join(&package.folder, target)));
    } else {
        let installed = format!("node_modules/{name}");
        places.extend(configs.above(folder).filter_map(|above| join(above.path, &installed)));
    }
    let spellings = |place: String| {
        let file = if place.ends_with(".json") { place.clone() } else { format!("{place}.json") };
        [file, child(&place, "tsconfig.json")]
    };
    places.into_iter().flat_map(spellings).find(|path| configs.files.stamp(path).is_ok())
}
