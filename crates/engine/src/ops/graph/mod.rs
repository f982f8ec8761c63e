//! Questions about the import graph.

mod cycles;
mod depcruise;
mod dependencies;
mod diagram;
mod export;
mod gaps;
mod hotspots;
mod orphans;
mod picture;
mod search;

pub use cycles::{CycleGroup, Cycles, CyclesInput, find_cycles};
pub use depcruise::{Cruise, export_depcruise};
pub use dependencies::{
    Dependencies, DependenciesInput, DependencyPath, Direction, PathInput, Reached,
    find_dependency_path, get_dependencies,
};
pub use diagram::{Diagram, export_dot, export_mermaid};
pub use export::{Export, ExportInput, GraphEdge, GraphFile, export};
pub use hotspots::{Hotspot, Hotspots, find_hotspots};
pub use knockon_graph::{EdgeKind, Skipped, Unresolved};
pub use orphans::{EntryPoint, Orphans, find_orphans};
pub use search::{Matches, SearchInput, search_files};

use crate::operation::{Operation, Toolset};

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoInput {}

pub(crate) fn operations() -> Vec<Operation> {
    let tools = [
        Operation::new(
            "search_files",
            "Find files of the import graph by part of their path, in any letter case. Best matches first.",
            search_files,
        ),
        Operation::new(
            "get_dependencies",
            "List what a file imports, or what imports it, nearest first, each with the import's line.",
            get_dependencies,
        ),
        Operation::new(
            "find_dependency_path",
            "Show a shortest chain of imports by which one file depends on another.",
            find_dependency_path,
        ),
        Operation::new(
            "find_cycles",
            "List groups of files that import each other, largest first, each with one shortest cycle.",
            find_cycles,
        ),
        Operation::new(
            "find_hotspots",
            "Rank files by how many import them and how often they change in git.",
            find_hotspots,
        ),
    ];
    let others = [
        Operation::new("find_orphans", "Source files that nothing imports.", find_orphans),
        Operation::new("export_graph", "The import graph, whole or around one file.", export),
        Operation::new(
            "draw_folders",
            "The project as folders and the imports between them, few enough to draw.",
            picture::draw_folders,
        ),
        Operation::new(
            "draw_neighbourhood",
            "The files around one file, few enough to draw.",
            picture::draw_neighbourhood,
        ),
        Operation::new(
            "draw_chain",
            "Files of which each imports the next, with their coverage.",
            picture::draw_chain,
        ),
    ];
    tools.into_iter().map(|tool| tool.tool(Toolset::Graph)).chain(others).collect()
}
