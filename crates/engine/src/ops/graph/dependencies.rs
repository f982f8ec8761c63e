//! What one file reaches, what reaches it, and by which way.

use knockon_graph::{EdgeKind, Reach};
use knockon_model::{FileId, Language, RepoPath, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::export::{GraphEdge, edge_between, edges_along, steps};
use super::gaps::gaps;
use crate::{Answer, Call, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DependenciesInput {
    pub file: String,
    #[serde(default)]
    pub direction: Direction,
    /// How many imports away to look: 1 by default, 0 for any number
    pub depth: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[default]
    Dependencies,
    Dependents,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dependencies {
    pub file: RepoPath,
    pub direction: Direction,
    pub files: Vec<Reached>,
    pub total: usize,
    /// How many more lie past the depth that was asked for.
    pub beyond_depth: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reached {
    pub path: RepoPath,
    pub distance: u32,
    /// The file one step nearer to the one that was asked about.
    pub via: RepoPath,
    pub kind: EdgeKind,
    /// In whichever of `path` and `via` imports the other.
    pub line: u32,
}

impl Answer for Dependencies {
    const LISTS: &'static [&'static str] = &["files"];
}

pub fn get_dependencies(call: Call<'_>, input: DependenciesInput) -> Result<Dependencies> {
    let DependenciesInput { file, direction, depth } = input;
    let path = call.path(&file)?;
    let snapshot = call.snapshot()?;
    let (tree, graph) = (snapshot.files.tree(), &snapshot.graph);
    let start = call.file_at(tree, &path)?;
    let reach = match direction {
        Direction::Dependencies => graph.reach_dependencies([start]),
        Direction::Dependents => graph.reach_dependents([start]),
    };
    let depth = steps(depth);
    let within = reach.iter().skip(1).take_while(|(_, step)| step.distance <= depth);
    let files = within.filter_map(|(file, step)| {
        let edge = match direction {
            Direction::Dependencies => edge_between(graph, step.via, file),
            Direction::Dependents => edge_between(graph, file, step.via),
        }?;
        Some(Reached {
            path: tree.path(file).clone(),
            distance: step.distance,
            via: tree.path(step.via).clone(),
            kind: edge.kind,
            line: edge.line,
        })
    });
    let mut files: Vec<_> = files.collect();
    files.sort_by(|a, b| (a.distance, a.kind, &a.path).cmp(&(b.distance, b.kind, &b.path)));

    let followed = |path: &RepoPath| {
        tree.id(path).and_then(|file| reach.step(file)).is_some_and(|step| step.distance < depth)
    };
    let mut warnings = match direction {
        Direction::Dependencies => gaps(graph, None, followed),
        Direction::Dependents => gaps(graph, Some(&path), |_| true),
    };
    let mut inputs = snapshot.suites.suites.iter().flat_map(|suite| &suite.inputs);
    if direction == Direction::Dependents
        && let Some(input) = inputs.find(|input| input.file == start)
    {
        let message = format!("{path} is {}, so tests use it without importing it", input.role);
        warnings.push(Warning::new("suite_input", message).at(&path));
    } else if Language::of(&path).is_none() {
        let message =
            format!("{path} is in no language that knockon reads; only imports of it show");
        warnings.push(Warning::new("not_source", message).at(&path));
    }
    Ok(Dependencies {
        file: tree.path(start).clone(),
        direction,
        total: files.len(),
        beyond_depth: reach.iter().count() - 1 - files.len(),
        files,
        warnings,
    })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathInput {
    /// The file that imports
    pub from: String,
    pub to: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DependencyPath {
    pub from: RepoPath,
    pub to: RepoPath,
    /// Both ends included; empty if there is no way.
    pub chain: Vec<RepoPath>,
    pub found: bool,
    /// The imports that make the chain.
    pub edges: Vec<GraphEdge>,
    /// If there is no way: whether `to` depends on `from` instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverse_found: Option<bool>,
    pub warnings: Vec<Warning>,
}

impl Answer for DependencyPath {
    const LISTS: &'static [&'static str] = &["chain", "edges"];
}

pub fn find_dependency_path(call: Call<'_>, input: PathInput) -> Result<DependencyPath> {
    let (from, to) = (call.path(&input.from)?, call.path(&input.to)?);
    let snapshot = call.snapshot()?;
    let (tree, graph) = (snapshot.files.tree(), &snapshot.graph);
    let (start, end) = (call.file_at(tree, &from)?, call.file_at(tree, &to)?);
    let reach = graph.reach_dependencies([start]);
    let found = reach.contains(end);
    let chain = if found { way_to(&reach, end) } else { Vec::new() };
    let could_lead_on =
        |path: &RepoPath| !found && tree.id(path).is_none_or(|file| reach.contains(file));
    Ok(DependencyPath {
        chain: chain.iter().map(|&file| tree.path(file).clone()).collect(),
        edges: edges_along(&snapshot, &chain),
        reverse_found: (!found).then(|| graph.reach_dependencies([end]).contains(start)),
        warnings: gaps(graph, Some(&to), could_lead_on),
        found,
        from,
        to,
    })
}

fn way_to(reach: &Reach, end: FileId) -> Vec<FileId> {
    let back = |&file: &FileId| reach.step(file).map(|step| step.via).filter(|&via| via != file);
    let mut way: Vec<_> = std::iter::successors(Some(end), back).collect();
    way.reverse();
    way
}
