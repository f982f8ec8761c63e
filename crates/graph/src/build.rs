//! Scans what changed, then resolves everything.

use knockon_model::{DeclaredEdge, Ecosystem, FileId, Files, Language, Progress, Tree};
use rayon::prelude::*;

use crate::imports::Imports;
use crate::language::Links;
use crate::{Cache, Edge, EdgeKind, Graph, Unresolved, support};

/// Builds the graph of `files`, reading only those that `cache` does not know as they are.
/// If `progress` is cancelled, the graph is incomplete and the cache stays sound.
pub fn build(files: &dyn Files, cache: &mut Cache, progress: &Progress) -> Graph {
    let tree = files.tree();
    let (imports, skipped) = cache.refresh(files, progress);
    progress.begin("Resolving imports", 0);
    let resolvers = Ecosystem::ALL.par_iter().map(|&it| (support(it).resolver)(files, &imports));
    let resolvers: Vec<_> = resolvers.collect();

    let resolve = |(index, imports): (usize, &Option<&Imports>)| {
        let (from, mut links) = (FileId(index as u32), Links::default());
        if let (Some(imports), Some(language)) = (imports, Language::of(tree.path(from))) {
            resolvers[language.ecosystem() as usize].resolve(from, imports, &mut links);
        }
        (links.edges, (links.unresolved, links.built))
    };
    let (mut edges, (unresolved, built)): (Vec<_>, (Vec<_>, Vec<_>)) =
        imports.par_iter().enumerate().map(resolve).unzip();
    add_declared(&files.settings().edges, tree, &mut edges);

    let mut graph = Graph::new(edges);
    for (from, mut missing) in tree.paths().iter().zip(unresolved) {
        missing.sort();
        missing.dedup();
        let listed = |(line, specifier)| Unresolved { from: from.clone(), specifier, line };
        graph.unresolved.extend(missing.into_iter().map(listed));
    }
    graph.built = built.concat();
    graph.skipped = skipped;
    graph.warnings = resolvers.iter().flat_map(|it| it.warnings()).collect();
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
