//! Import cycles, as groups.

use std::collections::BTreeMap;

use knockon_graph::binds_at_load;
use knockon_model::{FileId, RepoPath, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::export::{GraphEdge, edges_along};
use super::gaps::gaps;
use crate::{Answer, Call, Door, Result};

/// One group can hold thousands of files, and paging reaches only the outer list.
const AGENT_ITEMS: usize = 10;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CyclesInput {
    /// Also count edges that do not exist at load time, such as type and lazy imports
    pub all_edges: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Cycles {
    pub cycles: Vec<CycleGroup>,
    pub total: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CycleGroup {
    /// How many files can each reach all the others.
    pub size: usize,
    /// Those files.
    pub files: Vec<RepoPath>,
    /// A cycle among them, which ends where it starts.
    pub example: Vec<RepoPath>,
    /// The imports that make the example.
    pub edges: Vec<GraphEdge>,
    /// False if the search for a shorter example was given up.
    pub shortest: bool,
    /// How much was cut from each list, which happens only over MCP.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub omitted: BTreeMap<&'static str, usize>,
}

impl Answer for Cycles {
    const LISTS: &'static [&'static str] = &["cycles"];
}

pub fn find_cycles(call: Call<'_>, input: CyclesInput) -> Result<Cycles> {
    let snapshot = call.snapshot()?;
    let (tree, graph) = (snapshot.files.tree(), &snapshot.graph);
    let most = if call.door == Door::Mcp { AGENT_ITEMS } else { usize::MAX };
    let paths =
        |files: &[FileId]| files.iter().take(most).map(|&it| tree.path(it).clone()).collect();
    let groups = graph.cycles(|from, edge| input.all_edges || binds_at_load(tree, from, edge));
    let cycles = groups.iter().map(|group| {
        let (size, steps) = (group.files.len(), group.example.len() - 1);
        let lengths = [("files", size), ("example", steps + 1), ("edges", steps)];
        let cut = lengths.into_iter().filter(|&(_, length)| length > most);
        CycleGroup {
            size,
            files: paths(&group.files),
            example: paths(&group.example),
            edges: edges_along(&snapshot, &group.example[..=steps.min(most)]),
            shortest: group.shortest,
            omitted: cut.map(|(list, length)| (list, length - most)).collect(),
        }
    });
    let warnings = gaps(graph, None, |_| true);
    Ok(Cycles { cycles: cycles.collect(), total: groups.len(), warnings })
}
