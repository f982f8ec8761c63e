//! What the runner modules have found so far, and the rules that hold for all of them.

use knockon_model::{
    FileId, Files, RepoPath, Step, StepTime, Steps, Suite, SuiteInput, Suites, TestId, Tree,
    Warning,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout;

pub struct Findings<'a> {
    pub files: &'a dyn Files,
    pub tree: &'a Tree,
    /// Each is named after its runner until [`finish`](Self::finish) makes the names unique.
    pub suites: Vec<Suite>,
    /// Never a product module that merely holds tests, such as one with doctests.
    pub test_code: Vec<FileId>,
    /// Files named like tests, which some suite is expected to run.
    pub expected: Vec<FileId>,
    pub blind_tests: Vec<FileId>,
    pub browser_specs: Specs,
    pub warnings: Vec<Warning>,
}

/// The specs of all browser suites.
#[derive(Default)]
pub struct Specs {
    pub all: FxHashSet<FileId>,
    /// Those that are surely no unit tests. The rest also stay in any suite that matches them.
    pub certain: FxHashSet<FileId>,
}

impl<'a> Findings<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let (suites, test_code, expected, blind_tests, browser_specs, warnings) =
            Default::default();
        Self {
            files,
            tree: files.tree(),
            suites,
            test_code,
            expected,
            blind_tests,
            browser_specs,
            warnings,
        }
    }

    /// `excluded` are the test files that `knockon.toml` took out of their suites.
    pub fn finish(mut self, excluded: Vec<FileId>) -> Suites {
        let (tree, settings) = (self.tree, self.files.settings());
        for suite in &mut self.suites {
            suite.steps.take_if(|steps| settings.excludes(tree.path(steps.file)));
        }
        // A build alone must not pass a project that has no test.
        let has_tests = self.suites.iter().any(|suite| !suite.tests.is_empty());
        self.suites.retain(|suite| !suite.tests.is_empty() || (has_tests && suite.steps.is_some()));
        self.suites.sort_by_cached_key(|it| (it.cwd.clone(), it.runner.ecosystem as u8));
        let mut uses = FxHashMap::<String, u32>::default();
        for suite in &mut self.suites {
            suite.tests.sort();
            suite.tests.dedup();
            let mut seen = FxHashSet::default();
            suite.inputs.retain(|input| seen.insert((input.file, input.scope.clone())));
            if !suite.cwd.is_root() && !suite.is_declared {
                suite.name = format!("{}:{}", suite.name, suite.cwd);
            }
            let count = uses.entry(suite.name.clone()).and_modify(|n| *n += 1).or_insert(1);
            if *count > 1 {
                suite.name = format!("{}#{count}", suite.name);
            }
        }
        self.warn_of_unclaimed_tests();
        self.add_test_folders();
        self.test_code.sort();
        self.test_code.dedup();
        self.blind_tests.sort();
        self.warnings.sort();
        self.warnings.dedup();
        Suites {
            suites: self.suites,
            test_code: self.test_code,
            blind_tests: self.blind_tests,
            excluded,
            warnings: self.warnings,
        }
    }

    /// The file `name` in `folder`, which may be a ghost.
    pub fn file(&self, folder: &RepoPath, name: &str) -> Option<FileId> {
        self.tree.find(&folder.join(name)?)
    }

    pub fn has(&self, folder: &RepoPath, name: &str) -> bool {
        self.file(folder, name).is_some_and(|file| !self.tree.is_ghost(file))
    }

    /// The text of a configuration file. One that exists but cannot be read gets a warning.
    pub fn read(&mut self, path: &RepoPath) -> Option<String> {
        self.tree.find(path).filter(|&file| !self.tree.is_ghost(file))?;
        let text = self.files.text(path);
        if text.is_none() {
            self.unclear(path, "it cannot be read");
        }
        text
    }

    /// Reports configuration that is understood only in part.
    pub fn unclear(&mut self, path: &RepoPath, why: &str) {
        let message = format!(
            "tests that {path} configures may be missed: {why}; if any are, list them in `tests.patterns` in knockon.toml"
        );
        self.warn("test_config_unclear", message, path);
    }

    pub fn warn(&mut self, code: &str, message: String, path: &RepoPath) {
        self.warnings.push(Warning::new(code, message).at(path));
    }

    fn warn_of_unclaimed_tests(&mut self) {
        let mut claimed = vec![false; self.tree.len()];
        for test in self.suites.iter().flat_map(|suite| &suite.tests) {
            claimed[test.index()] = true;
        }
        let tree = self.tree;
        let unclaimed = self.expected.iter().filter(|file| !claimed[file.index()]);
        let mut unclaimed = unclaimed.map(|&file| tree.path(file));
        let mut unclaimed = unclaimed.by_ref().filter(|path| !layout::is_sample(path));
        let Some(first) = unclaimed.next() else { return };
        let message = match unclaimed.count() {
            0 => format!("{first} looks like a test, but no known suite runs it"),
            more => {
                format!("{first} and {more} more look like tests, but no known suite runs them")
            }
        };
        let help =
            "add such tests to your runner's configuration, or to [[suites]] in knockon.toml";
        self.warn("test_without_suite", format!("{message}; {help}"), first);
    }

    fn add_test_folders(&mut self) {
        let tree = self.tree;
        let mut seen = FxHashSet::default();
        let mut folders = Vec::new();
        self.test_code.sort();
        let tests = self.suites.iter().flat_map(|suite| &suite.tests);
        for &test in tests.filter(|test| self.test_code.binary_search(test).is_ok()) {
            let unseen = tree.path(test).folders().take_while(|&folder| seen.insert(folder));
            folders.extend(unseen.filter(|f| layout::may_be_test_folder(layout::last_name(f))));
        }
        for folder in folders {
            // A package that is called `test` or `spec` is a product.
            let path = RepoPath::from_normal(folder);
            if !["package.json", "Cargo.toml", "pyproject.toml"]
                .iter()
                .any(|name| self.has(&path, name))
            {
                self.test_code.extend(tree.below(folder).map(|(file, _)| file));
            }
        }
        let supports = |path: &RepoPath| {
            path.contains("__/") && path.folder().split('/').any(layout::is_support_folder)
        };
        self.test_code.extend(tree.iter().filter(|(_, path)| supports(path)).map(|(file, _)| file));
    }
}

/// An input that serves every test of its suite.
pub fn suite_wide(file: FileId, role: &'static str) -> SuiteInput {
    SuiteInput { file, scope: RepoPath::root(), role }
}

/// The one step of a suite whose runner also builds `sources`, which no test may depend on.
pub fn building(tree: &Tree, file: FileId, sources: Vec<FileId>, command: Vec<String>) -> Steps {
    let id = TestId(format!("{}::build", tree.path(file)));
    let all = vec![Step { id, command, time: StepTime::Alongside }];
    Steps { file, sources, reads_documents: false, all }
}

/// `folder` and every folder above it, nearest first.
pub fn upwards(folder: &RepoPath) -> impl Iterator<Item = RepoPath> {
    std::iter::once(folder.clone()).chain(folder.folders().map(RepoPath::from_normal))
}

pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

/// An absolute path as one in the project at `root`, whether or not it is one of its files.
pub fn inside(root: &std::path::Path, path: &std::path::Path) -> Option<RepoPath> {
    let names = path.strip_prefix(root).ok()?.iter().map(|name| name.to_str());
    RepoPath::root().join(&names.collect::<Option<Vec<_>>>()?.join("/"))
}
