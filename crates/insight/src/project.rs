//! A project's files with their graph and suites, all of one tree.

use knockon_graph::Graph;
use knockon_model::{FileId, Files, RepoPath, Suites, Tree};

#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub files: &'a dyn Files,
    pub graph: &'a Graph,
    pub suites: &'a Suites,
}

impl<'a> Project<'a> {
    pub fn tree(&self) -> &'a Tree {
        self.files.tree()
    }

    pub(crate) fn path(&self, file: FileId) -> RepoPath {
        self.tree().path(file).clone()
    }

    pub(crate) fn bytes(&self, file: FileId) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.files.read(self.tree().path(file), &mut bytes).ok()?;
        Some(bytes)
    }

    /// The indexes of the suites that run a test file.
    pub(crate) fn suites_of(&self, file: FileId) -> impl Iterator<Item = usize> + use<'a> {
        let suites = self.suites.suites.iter().enumerate();
        suites.filter(move |(_, it)| it.tests.binary_search(&file).is_ok()).map(|(index, _)| index)
    }

    /// The index of a suite whose steps are recorded under this manifest.
    pub(crate) fn suite_with_steps_in(&self, file: FileId) -> Option<usize> {
        self.suites.suites.iter().position(|it| it.steps.as_ref().is_some_and(|it| it.file == file))
    }

    pub(crate) fn is_in_a_suite(&self, file: FileId) -> bool {
        self.suites_of(file).next().is_some()
    }

    /// Whether a runner loads it by itself. pytest takes fixtures, hooks and tests from such a file,
    /// also those that it only imports.
    pub(crate) fn is_loaded_by_runner(&self, file: FileId) -> bool {
        let mut inputs = self.suites.suites.iter().flat_map(|suite| &suite.inputs);
        self.is_in_a_suite(file) || inputs.any(|input| input.file == file)
    }

    /// Whether a test file drives a browser, and so imports and runs nothing of what it tests.
    pub(crate) fn drives_browser(&self, file: FileId) -> bool {
        self.suites.blind_tests.binary_search(&file).is_ok()
    }

    /// Whether `knockon.toml` has any change select this test file.
    pub(crate) fn always_runs(&self, file: FileId) -> bool {
        self.files.settings().tests.always.matches(self.tree().path(file))
    }
}
