//! The files that each suite loads, worked out on first use.

use std::cell::OnceCell;

use knockon_graph::Reach;
use knockon_model::{FileId, RepoPath, Suite, Tree};

use crate::Project;

pub(crate) struct LoadedFiles<'a> {
    pub project: Project<'a>,
    by_any: OnceCell<Reach>,
    by_suite: Vec<OnceCell<Vec<FileId>>>,
}

impl<'a> LoadedFiles<'a> {
    pub fn new(project: Project<'a>) -> Self {
        let by_suite = vec![OnceCell::new(); project.suites.suites.len()];
        Self { project, by_any: OnceCell::new(), by_suite }
    }

    /// Whether any test imports `file`, directly or not, or is given it by its runner.
    pub fn contains(&self, file: FileId) -> bool {
        self.by_any().contains(file)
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

    pub fn loads(&self, index: usize, file: FileId) -> bool {
        self.by_suite(index).binary_search(&file).is_ok()
    }

    pub fn loads_from(&self, index: usize, folder: &str) -> bool {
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
