//! Which whole suites a file calls for, when imports cannot tell how far it reaches.

use std::cell::OnceCell;

use knockon_graph::Reach;
use knockon_model::{Ecosystem, FileId, RepoPath, Suite, Tree};

use crate::Project;
use crate::kind::{Kind, is_named_as_test, package_of, snapshot_owner};

/// What the suites load, worked out on first use.
pub(crate) struct Loaded<'a> {
    project: Project<'a>,
    by_any: OnceCell<Reach>,
    by_suite: Vec<OnceCell<Vec<FileId>>>,
}

/// The suites, by index, that must run whole because of one file.
pub(crate) struct Widening {
    pub suites: Vec<usize>,
    /// Finishes "FILE …".
    pub why: String,
}

impl<'a> Loaded<'a> {
    pub fn new(project: Project<'a>) -> Self {
        let by_suite = vec![OnceCell::new(); project.suites.suites.len()];
        Self { project, by_any: OnceCell::new(), by_suite }
    }

    /// Whether any test imports `file`, directly or not, or is given it by its runner.
    pub fn contains(&self, file: FileId) -> bool {
        self.by_any().contains(file)
    }

    /// `None` if the imports of `file` tell all.
    pub fn widening(&self, file: FileId) -> Option<Widening> {
        let (own, foreign) = (self.beyond_imports(file), self.built_for_others(file));
        own.into_iter().chain(foreign).reduce(|mut own, foreign| {
            own.suites.extend(foreign.suites);
            own
        })
    }

    /// Rust reaches tests in other languages as a program or an extension, which no import shows.
    fn built_for_others(&self, file: FileId) -> Option<Widening> {
        let tree = self.project.tree();
        let path = tree.path(file);
        let is_built = match Kind::of(path, tree) {
            Kind::Source(ecosystem) | Kind::Setup(ecosystem, _) => ecosystem == Ecosystem::Cargo,
            _ => false,
        };
        if !is_built || self.project.suites.is_test_code(file) {
            return None;
        }
        let package = package_of(path, tree);
        let suites = self.suites_where(|index, suite| {
            suite.runner.ecosystem() != Ecosystem::Cargo && self.is_near(index, path, package)
        });
        let why = "is part of a Rust crate, which tests in other languages may run".to_owned();
        (!suites.is_empty()).then_some(Widening { suites, why })
    }

    fn beyond_imports(&self, file: FileId) -> Option<Widening> {
        let tree = self.project.tree();
        let path = tree.path(file);
        let package = package_of(path, tree);
        let (ecosystem, why) = match Kind::of(path, tree) {
            Kind::Documentation => return None,
            Kind::Data if snapshot_owner(path, tree).is_some() => return None,
            Kind::Source(_) if self.by_any().contains(file) => return None,
            Kind::Source(_) if tree.is_ghost(file) && is_named_as_test(path) => return None,
            Kind::Source(ecosystem) => {
                (Some(ecosystem), "is imported by no test, so it may be loaded by name".to_owned())
            }
            // Each crate has an edge to its manifest.
            Kind::Setup(..) if path.name() == "Cargo.toml" && self.contains(file) => return None,
            Kind::Setup(ecosystem, what) => (Some(ecosystem), format!("is {what}")),
            Kind::OtherLanguage => {
                (None, "is in a language whose imports knockon does not read".to_owned())
            }
            Kind::Data => (None, "is not code, so any test may read it".to_owned()),
        };
        let suites = if ecosystem.is_none() && self.by_any().contains(file) {
            // Imports account for the suites that import it. Others in its package may open it.
            self.suites_where(|index, _| {
                self.loads_from(index, package) && !self.loads(index, file)
            })
        } else {
            self.concerned(path, package, ecosystem)
        };
        Some(Widening { suites, why })
    }

    /// The nearest suites that there are: of its own ecosystem, else of any, else all of them.
    fn concerned(
        &self,
        path: &RepoPath,
        package: &str,
        ecosystem: Option<Ecosystem>,
    ) -> Vec<usize> {
        let near = |index, _: &Suite| self.is_near(index, path, package);
        let mut suites = self.suites_where(|index, suite| {
            Some(suite.runner.ecosystem()) == ecosystem && near(index, suite)
        });
        if suites.is_empty() {
            suites = self.suites_where(near);
        }
        if suites.is_empty() { self.suites_where(|_, _| true) } else { suites }
    }

    fn is_near(&self, index: usize, path: &RepoPath, package: &str) -> bool {
        let cwd = &self.project.suites.suites[index].cwd;
        path.is_in(cwd) || cwd.is_in(package) || self.loads_from(index, package)
    }

    fn suites_where(&self, keep: impl Fn(usize, &Suite) -> bool) -> Vec<usize> {
        let suites = self.project.suites.suites.iter().enumerate();
        suites.filter(|(index, suite)| keep(*index, suite)).map(|(index, _)| index).collect()
    }

    fn by_any(&self) -> &Reach {
        let starts = self
            .project
            .suites
            .suites
            .iter()
            .flat_map(|suite| entry_points(suite, self.project.tree()));
        self.by_any.get_or_init(|| self.project.graph.reach_dependencies(starts))
    }

    fn by_suite(&self, index: usize) -> &[FileId] {
        self.by_suite[index].get_or_init(|| {
            let reach = self.project.graph.reach_dependencies(entry_points(
                &self.project.suites.suites[index],
                self.project.tree(),
            ));
            let mut files: Vec<_> = reach.iter().map(|(file, _)| file).collect();
            files.sort_unstable();
            files
        })
    }

    fn loads(&self, index: usize, file: FileId) -> bool {
        self.by_suite(index).binary_search(&file).is_ok()
    }

    fn loads_from(&self, index: usize, folder: &str) -> bool {
        let (tree, loaded) = (self.project.tree(), self.by_suite(index));
        // A folder's files have consecutive ids.
        let Some((first, _)) = tree.below(folder).next() else { return false };
        loaded
            .get(loaded.partition_point(|&file| file < first))
            .is_some_and(|&file| tree.path(file).is_in(folder))
    }
}

/// An input with no test in its scope vouches for nothing that it imports.
fn entry_points<'a>(suite: &'a Suite, tree: &'a Tree) -> impl Iterator<Item = FileId> + 'a {
    let has_tests = |scope: &RepoPath| {
        let first = tree.below(scope).next().map_or(FileId(0), |(file, _)| file);
        let test = suite.tests.get(suite.tests.partition_point(|&test| test < first));
        test.is_some_and(|&test| tree.path(test).is_in(scope))
    };
    let inputs = suite.inputs.iter().filter(move |input| has_tests(&input.scope));
    suite.tests.iter().copied().chain(inputs.map(|input| input.file))
}
