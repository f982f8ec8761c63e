//! What packaging and test configuration says about source roots and dependencies.

use knockon_model::{Files, RepoPath, Warning, text};
use knockon_syntax::python::with_unix_newlines;
use toml::{Table, Value};

use super::cursor::Cursor;
use super::literal;
use super::requirements::Requirements;

/// TOML keys that hold source roots. A `*` is any key, and arrays are looked into.
const ROOT_KEYS: [&str; 13] = [
    "tool.setuptools.packages.find.where",
    "tool.poetry.packages.from",
    "tool.pdm.build.package-dir",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "pytest.pythonpath",
    "tool.mypy.mypy_path",
    "tool.pyright.extraPaths",
    "tool.ruff.src",
];

/// TOML keys that hold the folders of packages.
const PACKAGE_KEYS: [&str; 3] = [
    "tool.hatch.build.packages",
    "tool.hatch.build.targets.wheel.packages",
    "tool.scikit-build.wheel.packages",
];

/// TOML keys that hold requirements, or tables with a key for each.
const DEPENDENCY_KEYS: [&str; 16] = [
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "build-system.requires",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.uv.dev-dependencies",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
    "tool.pixi.dependencies",
    "tool.pixi.pypi-dependencies",
    "tool.flit.metadata.requires",
    "packages",
    "dev-packages",
];

#[derive(Default)]
pub(super) struct Config {
    pub layouts: Vec<Layout>,
    /// One list for the repository, since its projects often share an environment.
    pub declared: Requirements,
    pub warnings: Vec<Warning>,
}

/// Where one file says that its project's code is.
#[derive(Default)]
pub(super) struct Layout {
    pub folder: RepoPath,
    pub roots: Vec<RepoPath>,
    /// Packages with a folder of another name.
    pub renamed: Vec<(String, RepoPath)>,
}

impl Layout {
    fn add_root(&mut self, path: &str) {
        self.add_package("", path);
    }

    /// As in setuptools, the package with no name is a root.
    fn add_package(&mut self, name: &str, path: &str) {
        let Some(path) = self.folder.join(&path.trim().replace('\\', "/")) else { return };
        match name.trim() {
            "" => self.roots.push(path),
            name => self.renamed.push((name.to_owned(), path)),
        }
    }
}

type Reader = fn(&str, &mut Layout, &mut Requirements) -> Result<(), String>;

impl Config {
    pub fn read(files: &dyn Files) -> Self {
        let mut config = Self::default();
        let mut bytes = Vec::new();
        for (file, path) in files.tree().iter() {
            let (read, marks_project): (Reader, bool) = match path.name() {
                "pyproject.toml" | "pytest.toml" | ".pytest.toml" | "Pipfile" => (read_toml, true),
                "setup.cfg" | "pytest.ini" | ".pytest.ini" | "tox.ini" => (read_ini, true),
                "setup.py" if !is_in_package(files, path) => (read_setup_script, true),
                _ if is_requirements(path) => (read_requirements, false),
                _ => continue,
            };
            let folder = RepoPath::from_normal(path.folder());
            let mut layout = Layout { folder, ..Layout::default() };
            if !files.tree().is_ghost(file) {
                let outcome = files.read(path, &mut bytes).map_err(|error| error.to_string());
                let outcome = outcome.and_then(|_| {
                    let text = text::decode(&bytes);
                    read(&with_unix_newlines(&text), &mut layout, &mut config.declared)
                });
                if let Err(cause) = outcome {
                    let message = format!(
                        "{path} cannot be read, so its source roots and dependencies are not \
                         known: {cause}"
                    );
                    config.warnings.push(Warning::new("unreadable_config", message).at(path));
                }
            }
            if marks_project {
                config.layouts.push(layout);
            }
        }
        config
    }
}

/// A `setup.py` inside a package is an ordinary module.
fn is_in_package(files: &dyn Files, path: &RepoPath) -> bool {
    let folder = path.folder();
    !folder.is_empty() && files.tree().id(&format!("{folder}/__init__.py")).is_some()
}

fn is_requirements(path: &RepoPath) -> bool {
    (path.ends_with(".txt") || path.ends_with(".in"))
        && path.rsplit('/').take(2).any(|name| name.contains("requirements"))
}

fn read_requirements(
    text: &str,
    _: &mut Layout,
    declared: &mut Requirements,
) -> Result<(), String> {
    text.lines().for_each(|line| declared.add(line));
    Ok(())
}

fn read_toml(text: &str, layout: &mut Layout, declared: &mut Requirements) -> Result<(), String> {
    let document = Value::Table(text.parse::<Table>().map_err(|error| {
        let line = error.span().map_or(1, |span| text::LineIndex::new(text).line(span.start));
        format!("line {line}: {}", error.message())
    })?);
    let values = |keys: &'static [&str]| keys.iter().flat_map(|key| select(&document, key));
    for root in values(&ROOT_KEYS).filter_map(Value::as_str) {
        // pytest splits a lone string at blanks, and the others do not.
        layout.add_root(root);
        root.split_whitespace().for_each(|root| layout.add_root(root));
    }
    for package in values(&PACKAGE_KEYS).filter_map(Value::as_str) {
        layout.add_root(&format!("{package}/.."));
    }
    for (name, path) in
        values(&["tool.setuptools.package-dir"]).filter_map(Value::as_table).flatten()
    {
        path.as_str().into_iter().for_each(|path| layout.add_package(name, path));
    }
    for value in values(&DEPENDENCY_KEYS) {
        match value {
            Value::String(requirement) => declared.add(requirement),
            Value::Table(table) => table.keys().for_each(|name| declared.add(name)),
            _ => {}
        }
    }
    Ok(())
}

fn select<'a>(document: &'a Value, key: &str) -> Vec<&'a Value> {
    key.split('.').fold(vec![document], |values, part| {
        let entries = values.into_iter().filter_map(Value::as_table).flatten();
        let chosen = entries.filter(|(name, _)| part == "*" || *name == part);
        let items =
            |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), |it| it);
        chosen.flat_map(|(_, value)| items(value)).collect()
    })
}

fn read_ini(text: &str, layout: &mut Layout, declared: &mut Requirements) -> Result<(), String> {
    let (mut section, mut key) = ("", String::new());
    for line in text.lines() {
        let mut value = line.trim();
        if value.is_empty() || value.starts_with(['#', ';']) {
            continue;
        }
        if line.starts_with('[') {
            section = value.trim_matches(['[', ']']);
            key.clear();
            continue;
        }
        // An indented line continues the value above.
        if !line.starts_with([' ', '\t']) {
            let (name, rest) = value.split_once(['=', ':']).unwrap_or((value, ""));
            (key, value) = (name.trim().to_lowercase().replace('-', "_"), rest.trim());
        }
        match (section, key.as_str()) {
            _ if value.is_empty() => {}
            ("pytest" | "tool:pytest", "pythonpath") | ("options.packages.find", "where") => {
                value.split_whitespace().for_each(|root| layout.add_root(root));
            }
            ("options", "package_dir") => {
                let (name, path) = value.split_once('=').unwrap_or(("", value));
                layout.add_package(name, path);
            }
            ("options.extras_require", _)
            | (_, "install_requires" | "tests_require" | "setup_requires") => {
                value.split(';').for_each(|requirement| declared.add(requirement));
            }
            // tox puts conditions in front: `py39: mock`.
            (_, "deps") => declared.add(value.rsplit(": ").next().unwrap_or(value)),
            _ => {}
        }
    }
    Ok(())
}

/// The script cannot be run, so each string is judged by the code just before it.
fn read_setup_script(
    text: &str,
    layout: &mut Layout,
    declared: &mut Requirements,
) -> Result<(), String> {
    let mut cursor = Cursor { text, at: 0 };
    let (mut code, mut previous, mut in_package_dir) = (String::new(), "", false);
    while let Some(&byte) = cursor.rest().first() {
        match byte {
            b'#' => cursor.skip_to_line_end(),
            b'"' | b'\'' => {
                // A syntax error here is the script's own business; what came before it stands.
                let Ok(literal) = literal::read(&mut cursor) else { break };
                in_package_dir =
                    code.contains("package_dir=") || (in_package_dir && !code.contains('}'));
                if in_package_dir && code == ":" {
                    layout.add_package(previous, literal.text);
                } else if code.ends_with("_packages(") || code.ends_with("where=") {
                    layout.add_root(literal.text);
                } else if code.ends_with(['[', '(', ',']) {
                    declared.add(literal.text);
                }
                previous = literal.text;
                code.clear();
            }
            _ => {
                code.extend(byte.is_ascii_graphic().then_some(char::from(byte)));
                cursor.at += 1;
            }
        }
    }
    Ok(())
}
