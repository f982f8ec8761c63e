//! One importing file, with the configuration that applies to it.

use knockon_model::{FileId, RepoPath};

use super::aliases::Alias;
use super::config::Configs;
use super::exports::Loader;
use super::package::Package;
use super::probe::Probe;
use super::tsconfig::{self, TsConfig};

pub(super) struct Importer<'r> {
    pub configs: &'r Configs<'r>,
    pub folder: &'r str,
    pub projects: Vec<&'r TsConfig>,
    pub probe: Probe<'r>,
    pub path: &'r RepoPath,
    /// The packages above the file, nearest first.
    pub packages: Vec<&'r Package>,
    aliases: Vec<(&'r str, &'r Alias)>,
    /// What the file's `import` statements run as.
    pub loader: Loader,
    pub uses_jest: bool,
    /// The build outputs that the last specifier named, each with its source.
    pub built: Vec<(String, FileId)>,
}

impl<'r> Importer<'r> {
    pub fn new(configs: &'r Configs<'r>, path: &'r RepoPath) -> Self {
        let (mut packages, mut aliases) = (Vec::new(), Vec::new());
        for folder in configs.above(path.folder()) {
            packages.extend(folder.package(configs));
            aliases.extend(folder.aliases(configs).iter().map(|alias| (folder.path, alias)));
        }
        let loader = match path.extension() {
            Some("mjs" | "mts") => Loader::Import,
            Some("cjs" | "cts") => Loader::Either,
            _ if packages.first().is_some_and(|it| it.json["type"] == "module") => Loader::Import,
            _ => Loader::Either,
        };
        let mut importer = Self {
            configs,
            folder: path.folder(),
            projects: tsconfig::governing(configs, path),
            probe: Probe::new(configs.tree),
            path,
            packages,
            aliases,
            loader,
            uses_jest: false,
            built: Vec::new(),
        };
        importer.probe.platforms = importer.declares("react-native");
        importer.uses_jest = importer.declares("jest") || importer.declares("react-scripts");
        importer
    }

    pub fn declares(&self, name: &str) -> bool {
        self.packages.iter().any(|package| package.dependency(name).is_some())
    }

    pub fn aliased(&self, specifier: &str) -> Vec<String> {
        self.aliases.iter().filter_map(|(folder, alias)| alias.place(folder, specifier)).collect()
    }

    /// The folders that a path starting with `/` may count from, nearest first.
    pub fn served_roots(&self) -> impl Iterator<Item = &'r str> + use<'r> {
        self.configs.above(self.folder).map(|folder| folder.path).chain([""])
    }
}
