//! The files that coverage.py's `omit` setting leaves out.

use knockon_model::{Files, RepoPath, Suites};
use regex::{Regex, RegexBuilder};
use toml::{Table, Value};

use super::ini;

/// In coverage.py's order. Only the first that configures it counts.
const NAMES: [&str; 5] =
    [".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml"];
const SECTIONS: [&str; 8] = ["run", "report", "paths", "html", "xml", "json", "lcov", "annotate"];
const WITH_OMIT: [&str; 2] = ["run", "report"];

/// The patterns of each folder that pytest runs from, deepest first.
#[derive(Debug)]
pub struct Omitted(Vec<(RepoPath, Vec<Regex>)>);

impl Omitted {
    pub fn read(files: &dyn Files, suites: &Suites) -> Self {
        let pytest = suites.suites.iter().filter(|suite| suite.runner == super::discover::PYTEST);
        let mut folders: Vec<_> =
            pytest.map(|it| it.cwd.clone()).chain([RepoPath::root()]).collect();
        folders.sort_by(|a, b| b.cmp(a));
        folders.dedup();
        let configured = |folder: RepoPath| {
            let patterns =
                NAMES.iter().find_map(|name| patterns(name, &files.text(&folder.join(name)?)?))?;
            let rules = patterns.iter().flat_map(|pattern| rules(&folder, pattern)).collect();
            Some((folder, rules))
        };
        Self(folders.into_iter().filter_map(configured).collect())
    }

    pub fn contains(&self, path: &RepoPath) -> bool {
        let nearest = self.0.iter().find(|(folder, _)| path.is_in(folder));
        let absolute = format!("/{path}");
        path.extension() == Some("py")
            && nearest.is_some_and(|(_, rules)| rules.iter().any(|rule| rule.is_match(&absolute)))
    }
}

/// `None` if coverage.py would pass over the file.
fn patterns(name: &str, text: &str) -> Option<Vec<String>> {
    let is_own = name.starts_with(".coveragerc");
    if name.ends_with(".toml") {
        let document: Table = text.parse().ok()?;
        let nested = document.get("tool").and_then(|tool| tool.get("coverage")?.as_table());
        let table = nested.or(is_own.then_some(&document))?;
        let lists = WITH_OMIT.iter().filter_map(|name| table.get(*name)?.get("omit")?.as_array());
        return Some(lists.flatten().filter_map(Value::as_str).map(str::to_owned).collect());
    }
    let section = |name: &str| {
        let plain = || ini::section(text, name).filter(|_| is_own);
        ini::section(text, &format!("coverage:{name}")).or_else(plain).unwrap_or_default()
    };
    let is_used = is_own || SECTIONS.iter().any(|name| !section(name).is_empty());
    let entries = WITH_OMIT.into_iter().flat_map(section);
    let lists: Vec<_> = entries.filter(|(key, _)| key.eq_ignore_ascii_case("omit")).collect();
    let items = lists.iter().flat_map(|(_, list)| list.split([',', '\n'])).map(str::trim);
    is_used.then(|| items.filter(|item| !item.is_empty()).map(str::to_owned).collect())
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
