//! Questions about the import graph.

pub use knockon_graph::{EdgeKind, Skipped, Unresolved};
use knockon_model::{Language, RepoPath, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::registry::Operation;
use crate::{Answer, Call, Result};

pub(crate) fn operations() -> Vec<Operation> {
    vec![Operation::new("export_graph", "The whole import graph.", export)]
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportInput {}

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

pub fn export(call: Call<'_>, _: ExportInput) -> Result<Export> {
    let snapshot = call.snapshot()?;
    let (tree, graph) = (snapshot.files.tree(), &snapshot.graph);
    let (mut imported, mut is_test) = (vec![false; tree.len()], vec![false; tree.len()]);
    for test in snapshot.suites.suites.iter().flat_map(|suite| &suite.tests) {
        is_test[test.index()] = snapshot.suites.is_test_code(*test);
    }
    let edges = graph.edges().map(|(from, edge)| {
        imported[edge.file.index()] = true;
        GraphEdge {
            from: tree.path(from).clone(),
            to: tree.path(edge.file).clone(),
            kind: edge.kind,
            line: edge.line,
        }
    });
    let edges = edges.collect();
    let files = tree.iter().filter_map(|(file, path)| {
        let language = Language::of(path);
        (language.is_some() || imported[file.index()]).then(|| GraphFile {
            path: path.clone(),
            language,
            test: is_test[file.index()],
        })
    });
    Ok(Export {
        files: files.collect(),
        edges,
        unresolved: graph.unresolved.clone(),
        skipped: graph.skipped.clone(),
        warnings: graph.warnings.clone(),
    })
}
