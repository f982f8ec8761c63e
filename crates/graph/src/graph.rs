//! The finished graph.

use std::sync::OnceLock;

use knockon_model::{FileId, RepoPath, Warning};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How one file depends on another, strongest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// Loaded with the file.
    Import,
    /// Loaded when a function runs.
    Lazy,
    /// Loaded by a call that takes a name, such as `import()`.
    Dynamic,
    /// A file that is not code, or any `new URL(…)`.
    Asset,
    /// For the type checker alone.
    Type,
    /// A dotted name in a string.
    String,
    /// Implied by the language, such as a parent `__init__.py`.
    Package,
    /// Stated in `knockon.toml`. Its line is 0.
    Declared,
}

impl std::fmt::Display for EdgeKind {
    /// As in JSON.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// One end of a dependency, seen from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub file: FileId,
    pub kind: EdgeKind,
    /// The line of the importing file.
    pub line: u32,
}

/// An import that names neither a file of the project nor a known outside package.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Unresolved {
    pub from: RepoPath,
    pub specifier: String,
    pub line: u32,
}

/// An import of a build's output, whose edge leads to the source of that instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuiltImport {
    pub from: RepoPath,
    /// As it is named, so perhaps without its extension. It is no file of the project.
    pub output: RepoPath,
    pub source: RepoPath,
}

/// A file whose imports were not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Skipped {
    pub path: RepoPath,
    pub reason: String,
}

/// Who imports whom. File ids belong to the tree that it was built from.
#[derive(Debug, Default)]
pub struct Graph {
    dependencies: Vec<Vec<Edge>>,
    /// The further imports of a file that one of `dependencies` leads to already.
    repeats: Vec<Vec<Edge>>,
    dependents: OnceLock<Vec<Vec<Edge>>>,
    pub unresolved: Vec<Unresolved>,
    pub built: Vec<BuiltImport>,
    pub skipped: Vec<Skipped>,
    /// Resolver configuration that could not be read.
    pub warnings: Vec<Warning>,
}

impl Graph {
    /// Takes each file's edges in any order. A pair keeps its strongest kind, at its first line.
    pub(crate) fn new(mut dependencies: Vec<Vec<Edge>>) -> Self {
        let repeats = dependencies.par_iter_mut().enumerate().map(|(from, edges)| {
            edges.sort_unstable();
            edges.dedup();
            edges.retain(|edge| edge.file.index() != from);
            let mut last = None;
            edges.extract_if(.., |edge| last.replace(edge.file) == Some(edge.file)).collect()
        });
        Self { repeats: repeats.collect(), dependencies, ..Self::default() }
    }

    /// Adds the edges of `other`, a graph of a smaller tree whose files have the ids `ids` here,
    /// and takes its word on what does not resolve.
    pub fn joined(mut self, other: &Self, ids: &[FileId]) -> Self {
        for (edges, repeats) in self.dependencies.iter_mut().zip(&mut self.repeats) {
            edges.append(repeats);
        }
        for (from, id) in (0..).map(FileId).zip(ids) {
            let renumbered = |edge: &Edge| Edge { file: ids[edge.file.index()], ..*edge };
            self.dependencies[id.index()].extend(other.imports(from).map(renumbered));
        }
        Self {
            unresolved: other.unresolved.clone(),
            built: other.built.clone(),
            skipped: self.skipped,
            warnings: other.warnings.clone(),
            ..Self::new(self.dependencies)
        }
    }

    /// The graph of a smaller tree, in which each file has the id that `ids` gives it, or is absent.
    pub fn restricted(&self, ids: &[Option<FileId>]) -> Self {
        let renumbered = |edge: &Edge| Some(Edge { file: ids[edge.file.index()]?, ..*edge });
        let kept = (0..).map(FileId).zip(ids).filter(|(_, id)| id.is_some());
        let edges = kept.map(|(file, _)| self.imports(file).filter_map(renumbered).collect());
        Self {
            unresolved: self.unresolved.clone(),
            skipped: self.skipped.clone(),
            warnings: self.warnings.clone(),
            ..Self::new(edges.collect())
        }
    }

    /// What `file` imports, in path order.
    pub fn dependencies(&self, file: FileId) -> &[Edge] {
        &self.dependencies[file.index()]
    }

    /// As [`Self::dependencies`], with an edge for each import of a file and not only the first.
    pub fn imports(&self, file: FileId) -> impl Iterator<Item = &Edge> + Clone {
        self.dependencies(file).iter().chain(&self.repeats[file.index()])
    }

    /// What imports `file`, in path order.
    pub fn dependents(&self, file: FileId) -> &[Edge] {
        let reversed = self.dependents.get_or_init(|| {
            let mut reversed = vec![Vec::new(); self.dependencies.len()];
            for (from, edge) in self.edges() {
                reversed[edge.file.index()].push(Edge { file: from, ..edge });
            }
            reversed
        });
        &reversed[file.index()]
    }

    /// Every edge with the file that it leaves, in path order.
    pub fn edges(&self) -> impl Iterator<Item = (FileId, Edge)> {
        let files = (0..).map(FileId).zip(&self.dependencies);
        files.flat_map(|(from, edges)| edges.iter().map(move |&edge| (from, edge)))
    }

    /// The number of files in the tree, source or not.
    pub fn file_count(&self) -> usize {
        self.dependencies.len()
    }
}
