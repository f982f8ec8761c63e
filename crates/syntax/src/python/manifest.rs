//! Python's manifests and lockfiles, as the keys that may bear on a run of the tests.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{Definition, DefinitionKind, ManifestFormat};
use toml::{Table, Value};
use xxhash_rust::xxh3::xxh3_64;

/// Of `[project]` and `[tool.poetry]`. Only people and package indexes read these.
const DESCRIPTIVE: &str = "authors classifiers description documentation homepage keywords license \
    license-files maintainers readme repository requires-python urls";
/// These decide what is installed or run, whether or not the tests' process loads them.
const BUILD_TOOLS: &str = "coverage flit hatch maturin meson-python options pdm poetry pytest \
    scikit-build setuptools setuptools-scm uv";
/// Lists of requirements, or tables of such lists.
const REQUIREMENTS: [&str; 5] =
    ["dependencies", "optional-dependencies", "dev-dependencies", "dependency-groups", "group"];

/// `None` if the text does not parse.
pub fn keys(format: ManifestFormat, text: &str) -> Option<Vec<Definition>> {
    let mut keys = Keys::default();
    match format {
        ManifestFormat::Pyproject => keys.pyproject(&text.parse().ok()?),
        ManifestFormat::Lock => packages(&text.parse().ok()?).for_each(|it| keys.locked(it)),
        ManifestFormat::Ini => keys.ini(text)?,
        ManifestFormat::Requirements => keys.requirement_lines(text),
        _ => return None,
    }
    Some(keys.0)
}

/// For each package of a lockfile, the others there that depend on it.
pub fn dependents(text: &str) -> BTreeMap<String, Vec<String>> {
    let (lock, mut dependents) = (text.parse().unwrap_or_default(), BTreeMap::<_, Vec<_>>::new());
    for package in packages(&lock).filter(|it| !is_the_project(it)) {
        let mut needed = Keys::default();
        needed.requirements_in(package);
        for key in needed.0 {
            dependents.entry(key.name().to_owned()).or_default().push(name_of(package));
        }
    }
    dependents
}

/// The name that a requirement begins with, in the form in which installers compare names.
pub fn package_name(requirement: &str) -> String {
    let is_in_name = |it: &char| it.is_ascii_alphanumeric() || "-_.".contains(*it);
    let name: String = requirement.trim_start().chars().take_while(is_in_name).collect();
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

#[derive(Default)]
struct Keys(Vec<Definition>);

impl Keys {
    fn add(&mut self, kind: DefinitionKind, name: &str, value: &str) {
        let (names, code) = (vec![package_name(name)], xxh3_64(value.as_bytes()));
        self.0.push(Definition { kind, names, code, ..Definition::default() });
    }

    fn pyproject(&mut self, document: &Table) {
        for (key, value) in document {
            match (key.as_str(), value) {
                ("project", Value::Table(project)) => self.project(project),
                ("tool", Value::Table(tools)) => {
                    for (name, value) in tools {
                        match (name.as_str(), value) {
                            ("poetry" | "uv" | "pdm", Value::Table(it)) => self.project(it),
                            _ => self.tool(name, &value.to_string()),
                        }
                    }
                }
                ("build-system", _) => self.add(DefinitionKind::Packaging, key, &value.to_string()),
                ("dependency-groups", _) => self.requirements(value),
                _ => self.add(DefinitionKind::Setting, key, &value.to_string()),
            }
        }
    }

    fn project(&mut self, table: &Table) {
        self.requirements_in(table);
        for (key, value) in table {
            match (key.as_str(), value) {
                (key, _) if REQUIREMENTS.contains(&key) || is_listed(key, DESCRIPTIVE) => {}
                ("version", _) => self.add(DefinitionKind::Packaging, key, &value.to_string()),
                ("sources", Value::Table(sources)) => sources.iter().for_each(|(name, it)| {
                    self.add(DefinitionKind::Requirement, name, &it.to_string());
                }),
                _ => self.add(DefinitionKind::Setting, key, &value.to_string()),
            }
        }
    }

    fn tool(&mut self, name: &str, value: &str) {
        let is_always_read =
            is_listed(&package_name(name), BUILD_TOOLS) || name.starts_with("pytest");
        self.add(
            if is_always_read { DefinitionKind::Setting } else { DefinitionKind::Tool },
            name,
            value,
        );
    }

    fn requirements_in(&mut self, table: &Table) {
        for (key, value) in table.iter().filter(|(key, _)| REQUIREMENTS.contains(&key.as_str())) {
            match (key.as_str(), value) {
                ("group", Value::Table(groups)) => {
                    groups
                        .values()
                        .filter_map(Value::as_table)
                        .for_each(|it| self.requirements_in(it));
                }
                // Poetry's, by the name of each package.
                (_, Value::Table(all))
                    if key == "dependencies" || !all.values().all(Value::is_array) =>
                {
                    for (name, it) in all {
                        self.add(DefinitionKind::Requirement, name, &it.to_string());
                    }
                }
                _ => self.requirements(value),
            }
        }
    }

    fn requirements(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(DefinitionKind::Requirement, text, text),
            Value::Array(all) => all.iter().for_each(|it| self.requirements(it)),
            Value::Table(table) if table.get("name").is_some_and(Value::is_str) => {
                self.add(DefinitionKind::Requirement, &name_of(table), &value.to_string());
            }
            Value::Table(groups) => groups.values().for_each(|it| self.requirements(it)),
            _ => {}
        }
    }

    /// The files of one version differ only in what has been uploaded for it since.
    fn locked(&mut self, package: &Table) {
        let keys = ["version", "source", "git", "revision", "url", "vcs", "directory", "archive"];
        let values: Vec<_> =
            keys.iter().filter_map(|key| Some(package.get(*key)?.to_string())).collect();
        let kind = if is_the_project(package) {
            DefinitionKind::Packaging
        } else {
            DefinitionKind::Requirement
        };
        self.add(kind, &name_of(package), &values.join("\n"));
    }

    /// `None` for what pytest refuses: a line that is no key, or a section or a key that repeats.
    fn ini(&mut self, text: &str) -> Option<()> {
        let (mut sections, mut seen) = (Vec::<(&str, String)>::new(), BTreeSet::new());
        let (mut header, mut has_key) = ("", false);
        let lines = text.lines().map(str::trim_end);
        for line in lines.filter(|it| !it.is_empty() && !it.trim_start().starts_with(['#', ';'])) {
            if let Some(rest) = line.strip_prefix('[') {
                (header, has_key) = (rest.split_once(']')?.0, false);
                seen.insert((header, None)).then_some(())?;
                sections.push((
                    header.trim_start_matches("tool:").split([':', '.']).next()?,
                    String::new(),
                ));
            } else if !line.starts_with(char::is_whitespace) {
                has_key = seen.insert((header, Some(line.split_once(['=', ':'])?.0.trim_end())));
            }
            (has_key || line.starts_with('[')).then_some(())?;
            let (_, body) = sections.last_mut()?;
            body.push_str(line);
            body.push('\n');
        }
        for (name, body) in sections {
            match name {
                "metadata" => self.add(DefinitionKind::Packaging, name, &body),
                _ => self.tool(name, &body),
            }
        }
        Some(())
    }

    fn requirement_lines(&mut self, text: &str) {
        let lines = text.lines().map(|line| line.split(" #").next().unwrap_or_default().trim());
        for line in
            lines.filter(|it| !it.is_empty() && !it.starts_with('#') && !it.starts_with("--hash"))
        {
            let is_named = line.starts_with(char::is_alphanumeric) && !line.contains(['/', ':']);
            match is_named {
                true => self.add(DefinitionKind::Requirement, line, line),
                // An address may hold a password, so it gives no name.
                false => self.add(DefinitionKind::Setting, "", line),
            }
        }
    }
}

fn packages(lock: &Table) -> impl Iterator<Item = &Table> {
    let all = ["package", "packages"].into_iter().filter_map(|key| lock.get(key)?.as_array());
    all.flatten().filter_map(Value::as_table)
}

fn name_of(package: &Table) -> String {
    package_name(package.get("name").and_then(Value::as_str).unwrap_or_default())
}

fn is_the_project(package: &Table) -> bool {
    let source = package.get("source");
    ["editable", "virtual"]
        .iter()
        .any(|key| source.and_then(|it| it.get(key)?.as_str()) == Some("."))
}

fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}
