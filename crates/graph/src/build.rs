//! Scans what changed, then resolves everything.

use knockon_model::{
    DeclaredEdge, Ecosystem, FileId, Files, Language, Progress, RepoPath, Settings, Tree,
};
use rayon::prelude::*;

use crate::imports::Imports;
use crate::{Cache, Edge, EdgeKind, Graph, Unresolved, go, js, python, rust};

/// What a project says about itself that no parser can see.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Folders that absolute imports start from, besides those that are found.
    pub source_roots: Vec<RepoPath>,
    pub edges: Vec<DeclaredEdge>,
}

impl From<&Settings> for Options {
    fn from(settings: &Settings) -> Self {
        Self { source_roots: settings.source_roots.clone(), edges: settings.edges.clone() }
    }
}

/// Builds the graph of `files`, reading only those that `cache` does not know as they are.
/// If `progress` is cancelled, the graph is incomplete and the cache stays sound.
pub fn build(
    files: &dyn Files,
    options: &Options,
    cache: &mut Cache,
    progress: &Progress,
) -> Graph {
    let tree = files.tree();
    let (imports, skipped) = cache.refresh(files, progress, scan);
    progress.begin("Resolving imports", 0);
    let project = Project { files, options };
    let (python, js) =
        rayon::join(|| python::Resolver::new(&project), || js::Resolver::new(&project));
    let (rust, go) = rayon::join(
        || rust::Resolver::new(&project, &imports),
        || go::Resolver::new(&project, &imports),
    );

    let resolve = |(index, imports): (usize, &Option<&Imports>)| {
        let (from, mut links) = (FileId(index as u32), Links::default());
        if let (Some(imports), Some(language)) = (imports, Language::of(tree.path(from))) {
            match language.ecosystem() {
                Ecosystem::Python => python.resolve(from, imports, &mut links),
                Ecosystem::Node => js.resolve(from, imports, &mut links),
                Ecosystem::Cargo => rust.resolve(from, imports, &mut links),
                Ecosystem::Go => go.resolve(from, imports, &mut links),
            }
        }
        (links.edges, links.unresolved)
    };
    let (mut edges, unresolved): (Vec<_>, Vec<_>) =
        imports.par_iter().enumerate().map(resolve).unzip();
    add_declared(&options.edges, tree, &mut edges);

    let mut graph = Graph::new(edges);
    for (from, mut missing) in tree.paths().iter().zip(unresolved) {
        missing.sort();
        missing.dedup();
        let listed = |(line, specifier)| Unresolved { from: from.clone(), specifier, line };
        graph.unresolved.extend(missing.into_iter().map(listed));
    }
    graph.skipped = skipped;
    graph.warnings =
        [python.into_warnings(), js.into_warnings(), rust.into_warnings(), go.into_warnings()]
            .concat();
    graph.warnings.sort();
    graph.warnings.dedup();
    graph
}

fn add_declared(declared: &[DeclaredEdge], tree: &Tree, edges: &mut [Vec<Edge>]) {
    for DeclaredEdge { from, to } in declared {
        let targets: Vec<_> =
            to.files(tree).map(|file| Edge { file, kind: EdgeKind::Declared, line: 0 }).collect();
        for file in from.files(tree) {
            edges[file.index()].extend(&targets);
        }
    }
}

fn scan(
    path: &RepoPath,
    language: Language,
    source: &str,
    imports: &mut Imports,
) -> Result<(), String> {
    match language.ecosystem() {
        Ecosystem::Python => python::scan(source, imports),
        Ecosystem::Node => js::scan(path, source, imports),
        Ecosystem::Cargo => rust::scan(source, imports),
        Ecosystem::Go => go::scan(source, imports),
    }
}

/// What a resolver may look at.
pub(crate) struct Project<'a> {
    pub files: &'a dyn Files,
    pub options: &'a Options,
}

/// What one file's imports came to. Repeats and edges to the file itself are dropped later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    edges: Vec<Edge>,
    unresolved: Vec<(u32, String)>,
}

impl Links {
    pub fn edge(&mut self, file: FileId, kind: EdgeKind, line: u32) {
        self.edges.push(Edge { file, kind, line });
    }

    pub fn unresolved(&mut self, specifier: &str, line: u32) {
        self.unresolved.push((line, specifier.to_owned()));
    }
}
