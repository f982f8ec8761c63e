//! The graph as data, whole or around one file.

use knockon_graph::{Edge, EdgeKind, Graph, Skipped, Unresolved};
use knockon_model::{FileId, Language, RepoPath, Tree, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::snapshot::Snapshot;
use crate::{Answer, Call, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportInput {
    /// Only this file, what it imports and what imports it
    pub around: Option<String>,
    /// How many imports away from that file: 1 by default, 0 for any number
    pub depth: Option<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Export {
    /// Source files, and whatever else they import.
    pub files: Vec<GraphFile>,
    pub edges: Vec<GraphEdge>,
    pub unresolved: Vec<Unresolved>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GraphFile {
    pub path: RepoPath,
    pub language: Option<Language>,
    pub test: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GraphEdge {
    pub from: RepoPath,
    pub to: RepoPath,
    pub kind: EdgeKind,
    pub line: u32,
}

impl Answer for Export {
    const LISTS: &'static [&'static str] = &["files", "edges", "unresolved", "skipped"];
}

pub fn export(call: Call<'_>, input: ExportInput) -> Result<Export> {
    export_of(call, &*call.snapshot()?, input)
}

pub(super) fn export_of(call: Call<'_>, snapshot: &Snapshot, input: ExportInput) -> Result<Export> {
    let (tree, graph) = (snapshot.files.tree(), &snapshot.graph);
    let files = match &input.around {
        None => members(snapshot),
        Some(typed) => around(graph, call.file_at(tree, &call.path(typed)?)?, steps(input.depth)),
    };
    let (mut kept, mut is_test) = (vec![false; tree.len()], vec![false; tree.len()]);
    for file in &files {
        kept[file.index()] = true;
    }
    for test in snapshot.suites.suites.iter().flat_map(|suite| &suite.tests) {
        is_test[test.index()] = snapshot.suites.is_test_code(*test);
    }
    let edges = graph.edges().filter(|(from, edge)| kept[from.index()] && kept[edge.file.index()]);
    let files = files.iter().map(|&file| GraphFile {
        path: tree.path(file).clone(),
        language: Language::of(tree.path(file)),
        test: is_test[file.index()],
    });
    let is_kept = |path: &RepoPath| tree.id(path).is_none_or(|file| kept[file.index()]);
    Ok(Export {
        files: files.collect(),
        edges: edges.map(|(from, edge)| named(tree, from, edge)).collect(),
        unresolved: graph.unresolved.iter().filter(|it| is_kept(&it.from)).cloned().collect(),
        skipped: graph.skipped.clone(),
        warnings: graph.warnings.clone(),
    })
}

/// Source files, and whatever else is at either end of an edge, in path order.
pub(super) fn members(snapshot: &Snapshot) -> Vec<FileId> {
    let tree = snapshot.files.tree();
    let mut linked = vec![false; tree.len()];
    for (from, edge) in snapshot.graph.edges() {
        linked[from.index()] = true;
        linked[edge.file.index()] = true;
    }
    let files =
        tree.iter().filter(|(file, path)| linked[file.index()] || Language::of(path).is_some());
    files.map(|(file, _)| file).collect()
}

/// The greatest distance that a `depth` argument allows.
pub(super) fn steps(depth: Option<u32>) -> u32 {
    match depth {
        None => 1,
        Some(0) => u32::MAX,
        Some(depth) => depth,
    }
}

fn around(graph: &Graph, centre: FileId, depth: u32) -> Vec<FileId> {
    let (down, up) = (graph.reach_dependencies([centre]), graph.reach_dependents([centre]));
    let near = down.iter().chain(up.iter()).filter(|(_, step)| step.distance <= depth);
    let mut files: Vec<_> = near.map(|(file, _)| file).collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// The edges from each file of `chain` to the next.
pub(super) fn edges_along(snapshot: &Snapshot, chain: &[FileId]) -> Vec<GraphEdge> {
    let edges = chain.windows(2).filter_map(|pair| {
        let edge = edge_between(&snapshot.graph, pair[0], pair[1])?;
        Some(named(snapshot.files.tree(), pair[0], edge))
    });
    edges.collect()
}

pub(super) fn edge_between(graph: &Graph, from: FileId, to: FileId) -> Option<Edge> {
    let edges = graph.dependencies(from);
    edges.binary_search_by_key(&to, |edge| edge.file).ok().map(|index| edges[index])
}

fn named(tree: &Tree, from: FileId, Edge { file, kind, line }: Edge) -> GraphEdge {
    GraphEdge { from: tree.path(from).clone(), to: tree.path(file).clone(), kind, line }
}
