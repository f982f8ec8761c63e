//! A suite as its configuration describes it, before it is given its files.

use knockon_model::{FileId, RepoPath, Runner, Suite, SuiteInput};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::config;
use super::evaluate::Module;
use super::names::{has_test_name, is_script};
use super::pattern::{Pattern, Patterns};
use crate::findings::{Findings, upwards};
use crate::layout;

pub struct Planner<'a, 'b> {
    pub findings: &'a mut Findings<'b>,
    pub patterns: Patterns,
}

pub struct Plan {
    pub name: &'static str,
    pub runner: Runner,
    pub cwd: RepoPath,
    pub launcher: Vec<String>,
    pub selectors: Vec<Selector>,
    pub inputs: Vec<SuiteInput>,
    /// The folders that it runs as projects, which then need no suite of their own.
    pub projects: Vec<RepoPath>,
    pub blind: bool,
    /// It is given only the files that no other plan is.
    pub takes_the_rest: bool,
}

/// The files below `root` that match some `include` and no `exclude`.
pub struct Selector {
    pub root: RepoPath,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// They are product modules, and tests only if they use `import.meta.vitest`.
    pub in_source: bool,
}

/// How much a plan held at some moment.
#[derive(Clone, Copy)]
pub struct Mark {
    selectors: usize,
    inputs: usize,
}

impl Plan {
    pub fn new(name: &'static str, runner: Runner, cwd: &RepoPath, launcher: Vec<String>) -> Self {
        let (cwd, (selectors, inputs, projects, blind, takes_the_rest)) =
            (cwd.clone(), Default::default());
        Self { name, runner, cwd, launcher, selectors, inputs, projects, blind, takes_the_rest }
    }

    pub fn into_suite(self, tests: Vec<FileId>) -> Suite {
        let Self { name, runner, cwd, launcher, inputs, blind, .. } = self;
        Suite { name: name.to_owned(), tests, inputs, blind, ..Suite::new(runner, cwd, launcher) }
    }

    /// Limits the inputs added since `start` to `folder`, if the tests added since all lie in it.
    pub fn narrow_inputs(&mut self, start: Mark, folder: &RepoPath) {
        if self.selectors[start.selectors..].iter().all(|it| it.root.is_in(folder)) {
            self.inputs[start.inputs..].iter_mut().for_each(|input| input.scope = folder.clone());
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { selectors: self.selectors.len(), inputs: self.inputs.len() }
    }
}

impl Selector {
    pub fn new(root: RepoPath, include: Vec<Pattern>, exclude: Vec<Pattern>) -> Self {
        Self { root, include, exclude, in_source: false }
    }

    /// Searches the nearest folder that holds all that `include` can match.
    pub fn covering(include: Vec<Pattern>, exclude: &[Pattern]) -> Option<Self> {
        let folders: Vec<_> = include.iter().map(Pattern::folder).collect();
        let root =
            upwards(folders.first()?).find(|root| folders.iter().all(|it| it.is_in(root)))?;
        Some(Self::new(root, include, exclude.to_vec()))
    }

    pub fn select(&self, findings: &Findings) -> impl Iterator<Item = FileId> {
        let matching = findings.tree.below(&self.root).filter(move |&(file, path)| {
            let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(path));
            let has_tests =
                || findings.files.text(path).is_none_or(|t| t.contains("import.meta.vitest"));
            any(&self.include)
                && !any(&self.exclude)
                && !findings.tree.is_ghost(file)
                && (!self.in_source || has_tests())
        });
        matching.map(|(file, _)| file)
    }
}

impl Planner<'_, '_> {
    /// The patterns of the setting `key`, which chooses tests. A part that is not understood
    /// stands for every file that looks like a test, and gets a warning.
    pub fn includes(
        &mut self,
        (file, key): (&RepoPath, &str),
        root: &RepoPath,
        setting: &Value,
        compile: impl Fn(&mut Patterns, &str) -> Option<Pattern>,
    ) -> Vec<Pattern> {
        let entries = config::entries(setting).iter().map(Value::as_str);
        let entries = entries.filter(|entry| !entry.is_some_and(is_negated));
        let pattern = |entry: Option<&str>| {
            entry.and_then(|entry| compile(&mut self.patterns, entry)).unwrap_or_else(|| {
                self.findings
                    .unclear(file, &format!("part of `{key}` is computed or not understood"));
                Pattern::Rule(root.clone(), looks_like_test)
            })
        };
        entries.map(pattern).collect()
    }

    /// The projects that the globs in a `projects` setting of `file` name: each as its folder,
    /// with its configuration file if the glob names one.
    pub fn projects(
        &mut self,
        file: &RepoPath,
        root: &RepoPath,
        setting: &Value,
    ) -> Vec<(RepoPath, Option<RepoPath>)> {
        let tree = self.findings.tree;
        let mut glob = |glob: &str| {
            let glob = glob.strip_prefix("<rootDir>").unwrap_or(glob).trim_matches('/');
            self.patterns.glob(root, glob)
        };
        let left_out: Vec<_> = negated(setting).filter_map(&mut glob).collect();
        let mut places = Vec::new();
        for entry in config::entries(setting).iter().filter(|entry| !entry.is_object()) {
            match entry.as_str().map(|entry| (is_negated(entry), glob(entry))) {
                Some((true, _)) => {}
                Some((_, Some(Pattern::Place(place)))) => places.push(place),
                Some((_, Some(ref pattern @ Pattern::Below(ref base, _)))) => {
                    let mut seen = FxHashSet::default();
                    for (_, path) in tree.below(base) {
                        let unseen =
                            path.folders().take_while(|&f| f.len() > base.len() && seen.insert(f));
                        let config = path.name().contains(".config.").then(|| path.clone());
                        let candidates = unseen.map(RepoPath::from_normal).chain(config);
                        places.extend(candidates.filter(|place| pattern.matches(place)));
                    }
                }
                _ => self.findings.unclear(file, "part of its list of projects is computed"),
            }
        }
        places.retain(|place| !left_out.iter().any(|pattern| pattern.matches(place)));
        let project = |place: RepoPath| match tree.id(&place) {
            Some(_) => (config::folder_of(&place), Some(place)),
            None => (place, None),
        };
        places.into_iter().map(project).collect()
    }

    /// The configuration in `file`, with a warning if what it exports is not known.
    pub fn load(&mut self, file: &RepoPath) -> Module {
        let module = config::load(self.findings, file);
        let is_ghost =
            self.findings.tree.find(file).is_some_and(|id| self.findings.tree.is_ghost(id));
        if module.value.is_null() && !is_ghost {
            self.findings.unclear(file, "what it exports cannot be told without running it");
        }
        module
    }
}

/// The globs of a setting that start with `!`, without it.
pub fn negated(setting: &Value) -> impl Iterator<Item = &str> {
    config::strings(setting).filter(|glob| is_negated(glob)).map(|glob| &glob[1..])
}

fn is_negated(glob: &str) -> bool {
    glob.starts_with('!') && !glob.starts_with("!(")
}

/// Whether any common convention makes this a test.
pub fn looks_like_test(path: &str) -> bool {
    if !is_script(path) || path.ends_with(".d.ts") {
        return false;
    }
    let name = layout::last_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    has_test_name(name)
        || matches!(stem, "test" | "tests")
        || stem.starts_with("test-")
        || ["-test", "_test", "-spec", "_spec", ".cy"].iter().any(|end| stem.ends_with(end))
        || (path.split('/').any(layout::may_be_test_folder) && !layout::is_sample(path))
}
