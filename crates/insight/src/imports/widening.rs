//! Which whole suites a file calls for, when imports cannot tell how far it reaches.

use knockon_model::{Ecosystem, FileId, RepoPath, Suite};

use super::loaded::LoadedFiles;
use crate::file_role::{FileRole, is_named_as_test, package_of, snapshot_owner};
use crate::reason::UnknownReach;

/// The suites, by index, that must run whole because of one file.
pub(super) struct Widening {
    pub suites: Vec<usize>,
    pub why: UnknownReach,
}

impl LoadedFiles<'_> {
    /// `None` if the imports of `file` tell all.
    pub(super) fn widening(&self, file: FileId) -> Option<Widening> {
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
        let is_built = match FileRole::of(path, tree) {
            FileRole::Source(ecosystem) | FileRole::Setup(ecosystem, _) => {
                ecosystem == Ecosystem::Cargo
            }
            _ => false,
        };
        if !is_built || self.project.suites.is_test_code(file) {
            return None;
        }
        let package = package_of(path, tree);
        let suites = self.suites_where(|index, suite| {
            suite.runner.ecosystem != Ecosystem::Cargo && self.is_near(index, path, package)
        });
        (!suites.is_empty()).then_some(Widening { suites, why: UnknownReach::RustForOthers })
    }

    fn beyond_imports(&self, file: FileId) -> Option<Widening> {
        let tree = self.project.tree();
        let path = tree.path(file);
        let package = package_of(path, tree);
        let (ecosystem, why) = match FileRole::of(path, tree) {
            FileRole::Documentation => return None,
            FileRole::Data if snapshot_owner(path, tree).is_some() => return None,
            FileRole::Source(_) if self.contains(file) => return None,
            FileRole::Source(_) if tree.is_ghost(file) && is_named_as_test(path) => return None,
            FileRole::Source(ecosystem) => (Some(ecosystem), UnknownReach::NotImported),
            // Each crate has an edge to its manifest.
            FileRole::Setup(..) if path.name() == "Cargo.toml" && self.contains(file) => {
                return None;
            }
            FileRole::Setup(ecosystem, what) => (Some(ecosystem), UnknownReach::Setup(what)),
            FileRole::OtherLanguage => (None, UnknownReach::OtherLanguage),
            FileRole::Data => (None, UnknownReach::Data),
        };
        let suites = if ecosystem.is_none() && self.contains(file) {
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
        let near =
            |index, suite: &Suite| !suite.tests.is_empty() && self.is_near(index, path, package);
        let is_built =
            |index, suite: &Suite| suite.tests.is_empty() && self.is_near(index, path, package);
        let mut suites = self.suites_where(|index, suite| {
            Some(suite.runner.ecosystem) == ecosystem && near(index, suite)
        });
        if suites.is_empty() {
            suites = self.suites_where(near);
        }
        if suites.is_empty() {
            return self.suites_where(|_, _| true);
        }
        [suites, self.suites_where(is_built)].concat()
    }

    fn is_near(&self, index: usize, path: &RepoPath, package: &str) -> bool {
        let cwd = &self.project.suites.suites[index].cwd;
        path.is_in(cwd) || cwd.is_in(package) || self.loads_from(index, package)
    }

    fn suites_where(&self, keep: impl Fn(usize, &Suite) -> bool) -> Vec<usize> {
        let suites = self.project.suites.suites.iter().enumerate();
        suites.filter(|(index, suite)| keep(*index, suite)).map(|(index, _)| index).collect()
    }
}
