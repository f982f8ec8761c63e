//! What a project's settings for coverage.py leave out: files, and lines.

use knockon_model::{Files, RepoPath, Suites};
use regex::{Regex, RegexBuilder};
use toml::{Table, Value};

use super::ini;
use crate::findings::upwards;

/// In coverage.py's order. Only the first that configures it counts.
const NAMES: [&str; 5] =
    [".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml"];
const SECTIONS: [&str; 8] = ["run", "report", "paths", "html", "xml", "json", "lcov", "annotate"];

/// The settings of each folder that pytest runs from, deepest first.
#[derive(Debug)]
pub struct Omitted(Vec<FileRules>);

#[derive(Debug)]
struct FileRules {
    folder: RepoPath,
    omit: Vec<Regex>,
    /// If there are any, only the files that one matches are measured.
    include: Vec<Regex>,
    /// The same, for folders and for the names of packages.
    source: Vec<String>,
}

/// One file of settings.
enum Settings {
    Toml(Table),
    Ini { text: String, is_own: bool },
}

impl Omitted {
    pub fn read(files: &dyn Files, suites: &Suites) -> Self {
        let pytest = suites.suites.iter().filter(|suite| suite.runner == super::discover::PYTEST);
        let mut folders: Vec<_> =
            pytest.map(|it| it.cwd.clone()).chain([RepoPath::root()]).collect();
        folders.sort_by(|a, b| b.cmp(a));
        folders.dedup();
        let configured = |folder: RepoPath| {
            let settings = Settings::read(files, &folder)?;
            let globs = |key| {
                let patterns = [settings.paths("run", key), settings.paths("report", key)].concat();
                patterns.iter().flat_map(|pattern| rules(&folder, pattern)).collect()
            };
            let keys = ["source", "source_pkgs", "source_dirs"];
            let mut source = keys.map(|key| settings.paths("run", key)).concat();
            // What a variable or an absolute path stands for is not known here.
            if source.iter().any(|it| it.contains('$') || it.starts_with('/')) {
                source.clear();
            }
            Some(FileRules { omit: globs("omit"), include: globs("include"), source, folder })
        };
        Self(folders.into_iter().filter_map(configured).collect())
    }

    pub fn contains(&self, path: &RepoPath) -> bool {
        let nearest = self.0.iter().find(|rules| path.is_in(&rules.folder));
        path.extension() == Some("py") && nearest.is_some_and(|rules| !rules.measure(path))
    }
}

impl FileRules {
    fn measure(&self, path: &RepoPath) -> bool {
        let absolute = format!("/{path}");
        let matches = |rules: &[Regex]| rules.iter().any(|rule| rule.is_match(&absolute));
        let is_in = |source: &String| {
            let module = format!("/{}", source.replace('.', "/"));
            self.folder.join(source).is_some_and(|folder| path.is_in(&folder))
                || absolute.contains(&format!("{module}/"))
                || absolute.ends_with(&format!("{module}.py"))
        };
        let is_chosen = match self.source.is_empty() {
            true => self.include.is_empty() || matches(&self.include),
            false => self.source.iter().any(is_in),
        };
        is_chosen && !matches(&self.omit)
    }
}

/// For the plugin: the patterns of `exclude_lines`, if that is set, and those of `exclude_also`.
pub fn excluded_lines(files: &dyn Files, cwd: &RepoPath) -> (Option<Vec<String>>, Vec<String>) {
    let Some(settings) = upwards(cwd).find_map(|folder| Settings::read(files, &folder)) else {
        return (None, Vec::new());
    };
    let patterns = |key| settings.list("report", key, &['\n']);
    (patterns("exclude_lines"), patterns("exclude_also").unwrap_or_default())
}

impl Settings {
    fn read(files: &dyn Files, folder: &RepoPath) -> Option<Self> {
        NAMES.iter().find_map(|name| Self::parse(name, files.text(&folder.join(name)?)?))
    }

    /// `None` if coverage.py would pass over the file.
    fn parse(name: &str, text: String) -> Option<Self> {
        let is_own = name.starts_with(".coveragerc");
        if name.ends_with(".toml") {
            let document: Table = text.parse().ok()?;
            let nested = document.get("tool").and_then(|tool| tool.get("coverage")?.as_table());
            return nested.or(is_own.then_some(&document)).cloned().map(Self::Toml);
        }
        let is_set = |name| {
            ini::section(&text, &format!("coverage:{name}")).is_some_and(|it| !it.is_empty())
        };
        (is_own || SECTIONS.into_iter().any(is_set)).then_some(Self::Ini { text, is_own })
    }

    fn paths(&self, section: &str, key: &str) -> Vec<String> {
        self.list(section, key, &[',', '\n']).unwrap_or_default()
    }

    fn list(&self, section: &str, key: &str, separators: &[char]) -> Option<Vec<String>> {
        match self {
            Self::Toml(table) => {
                let items = table.get(section)?.get(key)?.as_array()?.iter();
                Some(items.filter_map(Value::as_str).map(str::to_owned).collect())
            }
            Self::Ini { text, is_own } => {
                let plain = || ini::section(text, section).filter(|_| *is_own);
                let entries = ini::section(text, &format!("coverage:{section}")).or_else(plain)?;
                let (_, list) = entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
                let items = list.split(separators).map(str::trim).filter(|it| !it.is_empty());
                Some(items.map(str::to_owned).collect())
            }
        }
    }
}

/// coverage.py matches absolute paths, for which the project's root stands in as `/`. It tries a
/// pattern as written and, unless it starts with a wildcard, from the working folder.
fn rules(folder: &RepoPath, pattern: &str) -> Vec<Regex> {
    let pattern = pattern.replace('\\', "/");
    if pattern.starts_with('/') {
        return Vec::new();
    }
    let written = if pattern.contains('/') { pattern.clone() } else { format!("**/{pattern}") };
    let placed = folder.join(&pattern).filter(|_| !pattern.starts_with(['*', '?']));
    let globs = [written].into_iter().chain(placed.map(|path| format!("/{path}")));
    let build = |glob: String| {
        let source = format!("^{}$", translate(&glob)?);
        RegexBuilder::new(&source).case_insensitive(cfg!(windows)).build().ok()
    };
    globs.filter_map(build).collect()
}

/// A star stays within a name, except as the whole first or last part.
fn translate(glob: &str) -> Option<String> {
    let parts: Vec<_> = glob.split('/').collect();
    let mut regex = String::new();
    for (at, part) in parts.iter().enumerate() {
        let is_last = at + 1 == parts.len();
        match *part {
            "*" | "**" if is_last => regex.push_str(".*"),
            "*" if at == 0 => regex.push_str("(.*/)?"),
            "**" => regex.push_str("(.*/)?"),
            _ if part.contains("**") => return None,
            _ => {
                let mut in_class = false;
                for letter in part.chars() {
                    in_class |= letter == '[';
                    match letter {
                        _ if in_class => regex.push(letter),
                        '*' => regex.push_str("[^/]*"),
                        '?' => regex.push_str("[^/]"),
                        _ => regex.push_str(&regex::escape(letter.encode_utf8(&mut [0; 4]))),
                    }
                    in_class &= letter != ']';
                }
                regex.push_str(if is_last { "" } else { "/" });
            }
        }
    }
    Some(regex)
}
