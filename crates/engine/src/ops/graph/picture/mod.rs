//! Parts of the graph that are small enough to draw, whatever the size of the project.

mod chain;
mod folders;
mod neighbourhood;
mod node;

use std::collections::BTreeMap;

pub(super) use chain::draw_chain;
pub(super) use folders::draw_folders;
use knockon_graph::EdgeKind;
use knockon_model::{FileId, RepoPath, Warning};
pub(super) use neighbourhood::draw_neighbourhood;
use node::{GraphNode, Group};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::coverage::Known;
use crate::snapshot::Snapshot;
use crate::{Answer, Call};

#[derive(Debug, Serialize, JsonSchema)]
pub struct GraphPicture {
    pub nodes: Vec<GraphNode>,
    /// Every link between two nodes, drawn or not.
    pub links: Vec<GraphLink>,
    /// The folders that are unfolded, each after its parent.
    pub open: Vec<RepoPath>,
    /// How many of the files that were asked for are in no node.
    pub files_left_out: usize,
    /// Whether any coverage is known.
    pub measured: bool,
    pub warnings: Vec<Warning>,
}

/// The imports from the files of one node to those of another.
#[derive(Debug, Serialize, JsonSchema)]
pub struct GraphLink {
    /// An index into `nodes`.
    pub from: usize,
    pub to: usize,
    pub imports: usize,
    /// The strongest kind among them.
    pub kind: EdgeKind,
    /// The line of the first.
    pub line: u32,
    /// False if it would only crowd the picture.
    pub drawn: bool,
}

impl Answer for GraphPicture {}

impl GraphPicture {
    /// A node for each group, in order, and no link drawn yet. No file may be in two groups.
    fn of(call: Call<'_>, snapshot: &Snapshot, groups: &[Group]) -> Self {
        let mut warnings = Vec::new();
        let known = Known::find(call, &[], &*snapshot.files, &snapshot.suites);
        // A broken report takes the colours, but not the graph.
        let known = known.unwrap_or_else(|error| {
            let message = format!("coverage is not shown: {}", error.message);
            warnings.push(Warning::new("unreadable_coverage", message));
            Known::default()
        });
        Self {
            nodes: groups.iter().map(|group| group.node(snapshot, &known)).collect(),
            links: links(snapshot, groups),
            open: Vec::new(),
            files_left_out: 0,
            measured: !known.sources.is_empty(),
            warnings,
        }
    }
}

fn links(snapshot: &Snapshot, groups: &[Group]) -> Vec<GraphLink> {
    let mut owners = vec![None; snapshot.graph.file_count()];
    for (index, group) in groups.iter().enumerate() {
        for file in &group.files {
            owners[file.index()] = Some(index);
        }
    }
    let mut links = BTreeMap::new();
    for (file, edge) in snapshot.graph.edges() {
        if let (Some(from), Some(to)) = (owners[file.index()], owners[edge.file.index()])
            && from != to
        {
            let (kind, line) = (edge.kind, edge.line);
            let first = GraphLink { from, to, imports: 0, kind, line, drawn: false };
            let link = links.entry((from, to)).or_insert(first);
            link.imports += 1;
            link.kind = link.kind.min(kind);
        }
    }
    links.into_values().collect()
}

/// How much of the graph touches a file. The heaviest get the room.
fn weight(snapshot: &Snapshot, file: FileId) -> usize {
    snapshot.graph.dependencies(file).len() + snapshot.graph.dependents(file).len()
}
