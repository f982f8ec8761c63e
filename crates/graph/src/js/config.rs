//! The folders that hold configuration. Each file is parsed when first needed, and only then.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use knockon_model::path::parent;
use knockon_model::{Files, RepoPath, Tree, Warning};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::aliases::{self, Alias};
use super::package::Package;
use super::probe::child;
use super::tsconfig::{self, TsConfig};
use super::workspace::{self, Members};

/// Empty until the file is asked for, then its content if it has any.
type JsonCell = OnceLock<Option<Arc<Value>>>;

pub(super) struct Configs<'a> {
    pub files: &'a dyn Files,
    pub tree: &'a Tree,
    pub folders: FxHashMap<&'a str, Folder<'a>>,
    /// By package name, the folders whose `node_modules` links it into the project, and where to.
    pub installed: FxHashMap<&'a str, Vec<(&'a str, &'a str)>>,
    json: Mutex<FxHashMap<String, Arc<JsonCell>>>,
    warnings: Mutex<Vec<Warning>>,
}

#[derive(Default)]
pub(super) struct Folder<'a> {
    pub path: &'a str,
    /// The configuration files here.
    pub names: Vec<&'a str>,
    package: OnceLock<Option<Package>>,
    members: OnceLock<Members>,
    projects: OnceLock<Vec<TsConfig>>,
    outputs: OnceLock<Vec<(String, String)>>,
    aliases: OnceLock<Vec<Alias>>,
}

impl<'a> Configs<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let tree = files.tree();
        let present =
            tree.iter().filter(|(file, path)| is_config(path.name()) && !tree.is_ghost(*file));
        let mut paths: Vec<_> = present.map(|(_, path)| path).collect();
        let mut installed = FxHashMap::<_, Vec<_>>::default();
        for (link, target) in tree.links() {
            if let Some((owner, name)) = link.rsplit_once("node_modules/") {
                let owner = owner.trim_end_matches('/');
                installed.entry(name).or_default().push((owner, target.as_str()));
            } else if is_config(link.name()) {
                paths.push(link);
            }
        }
        let mut folders = FxHashMap::<_, Folder<'_>>::default();
        for path in paths {
            let folder = folders.entry(path.folder()).or_default();
            folder.path = path.folder();
            folder.names.push(path.name());
        }
        Self { files, tree, folders, installed, json: Mutex::default(), warnings: Mutex::default() }
    }

    /// The folders with configuration at or above `folder`, nearest first.
    pub fn above(&self, folder: &str) -> impl Iterator<Item = &Folder<'a>> {
        let paths =
            std::iter::successors(Some(folder), |path| (!path.is_empty()).then(|| parent(path)));
        paths.filter_map(|path| self.folders.get(path))
    }

    pub fn package_at(&self, folder: &str) -> Option<&Package> {
        self.folders.get(folder)?.package(self)
    }

    /// A JSON file, which may have comments. `None` if it is missing, or broken and warned of.
    pub fn json(&self, path: &str) -> Option<Arc<Value>> {
        let cell = {
            let mut cells = self.json.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(cells.entry(path.to_owned()).or_default())
        };
        let parse = || {
            let parsed = jsonc_parser::parse_to_serde_value(&self.text(path)?, &Default::default());
            parsed.map_err(|error| self.warn(path, error)).ok().map(Arc::new)
        };
        cell.get_or_init(parse).clone()
    }

    /// A file's text. One that is listed but cannot be read is warned of.
    pub fn text(&self, path: &str) -> Option<String> {
        let text = self.files.text(path);
        if text.is_none() && self.tree.id(path).is_some_and(|file| !self.tree.is_ghost(file)) {
            self.warn(path, "it cannot be opened");
        }
        text
    }

    pub fn warn(&self, path: &str, cause: impl ToString) {
        let cause = cause.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        let message = format!("imports that depend on {path} may be missed: {cause}");
        let warning = Warning::new("unreadable_config", message).at(&RepoPath::from_normal(path));
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Folder<'_> {
    /// The path of the configuration file `name`, if it is here.
    pub fn file(&self, name: &str) -> Option<String> {
        self.names.contains(&name).then(|| child(self.path, name))
    }

    pub fn package(&self, configs: &Configs<'_>) -> Option<&Package> {
        let read = || {
            let json = configs.json(&self.file("package.json")?)?;
            Some(Package { folder: self.path.to_owned(), json })
        };
        self.package.get_or_init(read).as_ref()
    }

    pub fn members(&self, configs: &Configs<'_>) -> &Members {
        self.members.get_or_init(|| workspace::members(configs, self))
    }

    pub fn projects(&self, configs: &Configs<'_>) -> &[TsConfig] {
        self.projects.get_or_init(|| tsconfig::projects(configs, self))
    }

    pub fn outputs(&self, configs: &Configs<'_>) -> &[(String, String)] {
        self.outputs.get_or_init(|| tsconfig::outputs(configs, self))
    }

    pub fn aliases(&self, configs: &Configs<'_>) -> &[Alias] {
        let names = self.names.iter().filter(|name| aliases::may_declare(name));
        let texts = names.filter_map(|name| configs.text(&child(self.path, name)));
        self.aliases.get_or_init(|| aliases::read(texts, self.package(configs)))
    }
}

fn is_config(name: &str) -> bool {
    matches!(name, "package.json" | "pnpm-workspace.yaml" | "lerna.json" | "jsconfig.json")
        || name.starts_with("tsconfig") && name.ends_with(".json")
        || aliases::may_declare(name)
}

/// The string, or the strings of the array, that `value` is.
pub(super) fn strings(value: &Value) -> impl DoubleEndedIterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
