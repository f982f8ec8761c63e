//! Which files a plain `pytest` collects.

use globset::{GlobBuilder, GlobSet};
use knockon_model::RepoPath;

use super::config::Config;
use crate::findings::Findings;
use crate::layout::last_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Test,
    /// A module or a document that is searched for doctests.
    Doctest,
}

pub struct Collection {
    /// The files and folders where the search starts.
    starts: Vec<RepoPath>,
    python_files: Option<Patterns>,
    norecursedirs: Option<Patterns>,
    ignored: Vec<RepoPath>,
    ignored_globs: Patterns,
    documents: Option<Patterns>,
    doctest_modules: bool,
    is_django: bool,
}

impl Collection {
    pub fn new(findings: &Findings, cwd: &RepoPath, config: &Config, is_django: bool) -> Self {
        let in_cwd = |paths: Vec<&str>| -> Vec<RepoPath> {
            paths.into_iter().filter_map(|path| cwd.join(path)).collect()
        };
        let starts = starts(findings, cwd, config);
        let documents = config.option("--doctest-glob");
        let ignored_globs = in_cwd(config.option("--ignore-glob"));
        Self {
            python_files: config.get("python_files").map(Patterns::new),
            norecursedirs: config.get("norecursedirs").map(Patterns::new),
            ignored: in_cwd(config.option("--ignore")),
            ignored_globs: Patterns::anchored(&ignored_globs, false),
            documents: (!documents.is_empty()).then(|| Patterns::new(&documents)),
            doctest_modules: config.has_flag("--doctest-modules"),
            starts,
            is_django,
        }
    }

    pub fn has_documents(&self) -> bool {
        self.documents.is_some() || self.starts.iter().any(|start| is_document(start))
    }

    pub fn kind(&self, path: &RepoPath) -> Option<Kind> {
        let name = path.name();
        let is_named = || self.starts.contains(path);
        let kind = if !name.ends_with(".py") {
            let matches = self.documents.as_ref().is_some_and(|globs| globs.matches(path));
            (matches || (is_document(name) && is_named())).then_some(Kind::Doctest)?
        } else if self.is_test_module(path) {
            Kind::Test
        } else {
            let has_doctests = self.doctest_modules && !matches!(name, "setup.py" | "__main__.py");
            (has_doctests || is_named()).then_some(Kind::Doctest)?
        };
        self.reaches(path, path.folder()).then_some(kind)
    }

    /// Whether the search visits `folder`, or starts below it.
    pub fn enters(&self, folder: &RepoPath) -> bool {
        self.reaches(folder, folder) || self.starts.iter().any(|start| start.is_in(folder))
    }

    /// Whether `folder` is left out on purpose, as opposed to not being among the `testpaths`.
    pub fn skips(&self, folder: &RepoPath) -> bool {
        let mut folders = std::iter::once(folder.as_str()).chain(folder.folders());
        folders.any(|folder| !folder.is_empty() && self.prunes(folder))
    }

    fn is_test_module(&self, path: &RepoPath) -> bool {
        match &self.python_files {
            Some(patterns) => patterns.matches(path),
            None => has_default_name(path) || (self.is_django && path.name() == "tests.py"),
        }
    }

    /// A start is exempt from every rule that would skip it.
    fn reaches(&self, path: &RepoPath, folder: &str) -> bool {
        self.starts.iter().filter(|start| path.is_in(start)).any(|start| {
            let folders = std::iter::once(folder).chain(path.folders());
            let mut between = folders.take_while(|folder| folder.len() > start.len());
            path == start || !(self.ignores(path) || between.any(|folder| self.prunes(folder)))
        })
    }

    fn ignores(&self, path: &str) -> bool {
        self.ignored.iter().any(|ignored| *ignored == path) || self.ignored_globs.matches(path)
    }

    fn prunes(&self, folder: &str) -> bool {
        let name = last_name(folder);
        let by_default = || {
            name.starts_with('.')
                || name.ends_with(".egg")
                || ["_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]
                    .contains(&name)
        };
        name == "site-packages"
            || self.ignores(folder)
            || self.norecursedirs.as_ref().map_or_else(by_default, |globs| globs.matches(folder))
    }
}

fn is_document(path: &str) -> bool {
    path.ends_with(".rst") || path.ends_with(".txt")
}

/// `testpaths` counts only in the folder of its file, and only if some of it exists.
fn starts(findings: &Findings, cwd: &RepoPath, config: &Config) -> Vec<RepoPath> {
    let tree = findings.tree;
    let testpaths = if config.folder() == *cwd { config.list("testpaths") } else { &[] };
    let mut starts = Vec::new();
    for entry in testpaths {
        let Some(path) = cwd.join(entry) else { continue };
        if entry.contains(['*', '?', '[']) {
            let pattern = Patterns::anchored(&[path], true);
            let mut previous = "";
            for (_, file) in tree.below(cwd) {
                let unseen = file
                    .folders()
                    .take_while(|folder| !previous.starts_with(&format!("{folder}/")));
                let places = std::iter::once(file.as_str()).chain(unseen);
                starts.extend(places.filter(|p| pattern.matches(p)).map(RepoPath::from_normal));
                previous = file;
            }
        } else if tree.id(&path).is_some() || tree.is_folder(&path) {
            starts.push(path);
        } else if config.has_flag("--pyargs") {
            let package = entry.replace('.', "/");
            let places = [cwd.join(&package), cwd.join(&format!("src/{package}"))];
            starts.extend(places.into_iter().flatten().filter(|place| tree.is_folder(place)));
        }
    }
    if starts.is_empty() { vec![cwd.clone()] } else { starts }
}

/// Python's `fnmatch` patterns.
struct Patterns {
    names: GlobSet,
    paths: GlobSet,
}

impl Patterns {
    /// A pattern with a `/` matches the end of a path, and any other its last name.
    fn new<S: AsRef<str>>(patterns: &[S]) -> Self {
        let (paths, names): (Vec<_>, Vec<_>) =
            patterns.iter().map(AsRef::as_ref).partition(|pattern| pattern.contains('/'));
        let paths = paths.iter().flat_map(|path| {
            // The folders above the root are not known, and a leading `*/` may stand for them.
            [format!("*/{path}"), path.trim_start_matches("*/").to_owned()]
        });
        Self { names: compile(names, false), paths: compile(paths, false) }
    }

    fn anchored(patterns: &[RepoPath], star_stops_at_slash: bool) -> Self {
        let paths = compile(patterns.iter().map(RepoPath::as_str), star_stops_at_slash);
        Self { names: GlobSet::empty(), paths }
    }

    fn matches(&self, path: &str) -> bool {
        (!self.names.is_empty() && self.names.is_match(last_name(path)))
            || (!self.paths.is_empty() && self.paths.is_match(path))
    }
}

fn compile<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>, literal_slash: bool) -> GlobSet {
    let globs = patterns.into_iter().filter_map(|pattern| {
        // To `fnmatch`, braces and an unclosed bracket are plain characters.
        let pattern = pattern.as_ref().replace('{', "[{]").replace('}', "[}]");
        let mut glob = GlobBuilder::new(&pattern);
        glob.literal_separator(literal_slash).backslash_escape(false).allow_unclosed_class(true);
        glob.build().ok()
    });
    GlobSet::new(globs).unwrap_or_else(|_| GlobSet::empty())
}

/// Whether pytest collects a file of this name when `python_files` is not set.
pub fn has_default_name(path: &str) -> bool {
    let stem = last_name(path).strip_suffix(".py");
    stem.is_some_and(|stem| stem.starts_with("test_") || stem.ends_with("_test"))
}
