//! What a project's `Cargo.toml` files declare, for the graph and for suites alike.

mod targets;

use knockon_model::{FileId, Files, RepoPath};
use rustc_hash::FxHashMap;
use toml::{Table, Value};

pub use targets::{Target, TargetKind};

/// Every `Cargo.toml` of a project.
#[derive(Debug, Default)]
pub struct Manifests {
    pub all: Vec<Manifest>,
    by_folder: FxHashMap<RepoPath, usize>,
}

#[derive(Debug)]
pub struct Manifest {
    pub file: FileId,
    pub folder: RepoPath,
    /// Why it could not be read. It then has only the targets that Cargo finds by itself.
    pub error: Option<String>,
    /// The index of its workspace's manifest, which may be its own.
    pub root: usize,
    /// The patterns in `workspace.members`, if it declares a workspace.
    pub members: Option<Vec<String>>,
    pub name: Option<String>,
    pub is_2015: bool,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
    /// The indexes of the packages that its `[patch]` tables put in place of others.
    pub patches: Vec<usize>,
}

#[derive(Debug)]
pub struct Dependency {
    /// Its key in the table, as an identifier.
    pub name: String,
    /// Code calls it by `name`, whatever its library is called.
    pub is_renamed: bool,
    /// Only the build script sees it.
    pub is_for_build: bool,
    /// The index of its manifest, if it is in the project.
    pub package: Option<usize>,
}

struct Parsed {
    file: FileId,
    folder: RepoPath,
    table: Table,
    error: Option<String>,
}

impl Manifests {
    pub fn read(files: &dyn Files) -> Self {
        let tree = files.tree();
        let found = tree.iter().filter(|(file, path)| {
            path.ends_with("Cargo.toml") && path.name() == "Cargo.toml" && !tree.is_ghost(*file)
        });
        let parsed: Vec<_> = found.map(|(file, path)| parse(files, file, path)).collect();
        let by_folder = parsed.iter().map(|it| it.folder.clone()).zip(0..).collect();
        let mut manifests = Self { all: Vec::new(), by_folder };
        manifests.all =
            (0..parsed.len()).map(|at| manifests.describe(files, &parsed, at)).collect();
        manifests
    }

    /// The index of the nearest manifest above `path`.
    pub fn above(&self, path: &RepoPath) -> Option<usize> {
        path.folders().find_map(|folder| self.by_folder.get(folder).copied())
    }

    fn describe(&self, files: &dyn Files, parsed: &[Parsed], index: usize) -> Manifest {
        let own = &parsed[index];
        let root = self.root_of(files, parsed, own).unwrap_or(index);
        let edition = match get(&own.table, &["package", "edition"]) {
            Some(Value::Table(_)) => get(&parsed[root].table, &["workspace", "package", "edition"]),
            edition => edition,
        };
        let is_2015 = edition.is_none_or(|edition| edition.as_str() == Some("2015"));
        let name = get(&own.table, &["package", "name"]).and_then(Value::as_str);
        let is_package = own.table.contains_key("package");
        let targets = is_package.then(|| {
            targets::find(files.tree(), &own.folder, &own.table, name.unwrap_or_default(), is_2015)
        });
        Manifest {
            file: own.file,
            folder: own.folder.clone(),
            error: own.error.clone(),
            root,
            members: (own.table.contains_key("workspace"))
                .then(|| own.listed("members").map(str::to_owned).collect()),
            name: name.map(str::to_owned),
            is_2015,
            targets: targets.unwrap_or_default(),
            dependencies: self.dependencies(files, own, &parsed[root]),
            patches: own
                .patches()
                .filter_map(|(_, it)| self.at(files, own, it.get("path")))
                .collect(),
        }
    }

    fn root_of(&self, files: &dyn Files, parsed: &[Parsed], own: &Parsed) -> Option<usize> {
        if own.table.contains_key("workspace") {
            return None;
        }
        let claims = |root: &Parsed| {
            let lists = |key| {
                let mut folders = root.listed(key).filter_map(|it| root.folder.join(it));
                folders.any(|folder| own.folder.is_in(&folder))
            };
            root.table.contains_key("workspace") && (!lists("exclude") || lists("members"))
        };
        self.at(files, own, get(&own.table, &["package", "workspace"])).or_else(|| {
            let mut above = own.folder.folders().filter_map(|it| self.by_folder.get(it).copied());
            above.find(|&root| claims(&parsed[root]))
        })
    }

    fn dependencies(&self, files: &dyn Files, own: &Parsed, root: &Parsed) -> Vec<Dependency> {
        let platforms = entries(own.table.get("target")).filter_map(|(_, it)| it.as_table());
        let sections = std::iter::once(&own.table).chain(platforms).flatten();
        let mut dependencies = Vec::new();
        for (section, table) in sections.filter(|(key, _)| key.ends_with("dependencies")) {
            for (key, entry) in entries(Some(table)) {
                let inherited = (entry.get("workspace"))
                    .and_then(|_| get(&root.table, &["workspace", "dependencies", key]));
                let (owner, entry) = inherited.map_or((own, entry), |entry| (root, entry));
                let package = package_name(key, entry);
                let patched = || {
                    let mut patches = root.patches().filter(|(name, _)| *name == package);
                    patches.find_map(|(_, patch)| self.at(files, root, patch.get("path")))
                };
                dependencies.push(Dependency {
                    name: key.replace('-', "_"),
                    is_renamed: entry.get("package").is_some(),
                    is_for_build: section.starts_with("build"),
                    package: self.at(files, owner, entry.get("path")).or_else(patched),
                });
            }
        }
        dependencies
    }

    /// The manifest in the folder that `owner` calls `path`.
    fn at(&self, files: &dyn Files, owner: &Parsed, path: Option<&Value>) -> Option<usize> {
        let folder = owner.folder.join(&path?.as_str()?.replace('\\', "/"))?;
        self.by_folder.get(&files.tree().through_links(&folder).unwrap_or(folder)).copied()
    }
}

impl Manifest {
    pub fn library(&self) -> Option<&Target> {
        self.targets.first().filter(|target| target.kind == TargetKind::Library)
    }
}

impl Parsed {
    fn listed(&self, key: &str) -> impl Iterator<Item = &str> {
        let list = get(&self.table, &["workspace", key]).and_then(Value::as_array);
        list.into_iter().flatten().filter_map(Value::as_str)
    }

    fn patches(&self) -> impl Iterator<Item = (&str, &Value)> {
        let patches = entries(self.table.get("patch")).flat_map(|(_, it)| entries(Some(it)));
        patches.map(|(key, entry)| (package_name(key, entry), entry))
    }
}

fn parse(files: &dyn Files, file: FileId, path: &RepoPath) -> Parsed {
    let text = files.text(path).ok_or_else(|| "it cannot be opened".to_owned());
    let table = text.and_then(|text| text.parse::<Table>().map_err(|it| it.message().to_owned()));
    let (table, error) = match table {
        Ok(table) => (table, None),
        Err(error) => (Table::from_iter([("package".into(), Table::new().into())]), Some(error)),
    };
    Parsed { file, folder: RepoPath::from_normal(path.folder()), table, error }
}

fn package_name<'a>(key: &'a str, entry: &'a Value) -> &'a str {
    entry.get("package").and_then(Value::as_str).unwrap_or(key)
}

fn get<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))
}

fn entries(value: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    value.and_then(Value::as_table).into_iter().flatten()
}
