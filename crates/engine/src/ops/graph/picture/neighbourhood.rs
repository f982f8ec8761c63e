//! One file, with what it imports and what imports it.

use std::cmp::Reverse;

use knockon_graph::{Edge, Graph, Reach};
use knockon_model::{FileId, RepoPath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{GraphPicture, Group, weight};
use crate::ops::graph::dependencies::Direction;
use crate::ops::graph::gaps::gaps;
use crate::snapshot::Snapshot;
use crate::{Call, Error, Result};

const DEEPEST: u32 = 3;
/// In one direction at one distance, so that a crowd of near files leaves room for farther ones.
const RING: usize = 10;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NeighbourhoodInput {
    pub file: String,
    /// Both by default
    pub direction: Option<Direction>,
    /// How many imports away to look, from 1 (the default) to 3
    pub depth: Option<u32>,
}

/// The file itself is the first node.
pub fn draw_neighbourhood(call: Call<'_>, input: NeighbourhoodInput) -> Result<GraphPicture> {
    let depth = input.depth.unwrap_or(1);
    if !(1..=DEEPEST).contains(&depth) {
        let message = format!("a depth of {depth} is outside the limits of 1 and {DEEPEST}");
        let help = "`knockon graph deps` and `dependents` list files at any depth";
        return Err(Error::invalid_arguments(message, help));
    }
    let path = call.path(&input.file)?;
    let snapshot = call.snapshot()?;
    let (tree, graph) = (snapshot.files.tree(), &snapshot.graph);
    let centre = call.file_at(tree, &path)?;

    let (mut files, mut steps, mut near) = (vec![centre], Vec::new(), vec![centre]);
    for direction in [Direction::Dependencies, Direction::Dependents] {
        if input.direction.is_some_and(|wanted| wanted != direction) {
            continue;
        }
        let reach = Reach::search(graph.file_count(), [centre], |file| {
            edges(graph, file, direction).iter().map(|edge| edge.file)
        });
        near.extend(reach.iter().take_while(|(_, step)| step.distance <= depth).map(|it| it.0));
        let mut ring = vec![centre];
        for distance in 1..=depth {
            let outward = ring.iter().flat_map(|&inner| {
                edges(graph, inner, direction).iter().map(move |&edge| (inner, edge))
            });
            let is_next = |file| reach.step(file).is_some_and(|step| step.distance == distance);
            let chosen = best(&snapshot, outward.filter(|(_, edge)| is_next(edge.file)).collect());
            ring = chosen.iter().map(|&(_, outer)| outer).collect();
            for (inner, outer) in chosen {
                if !files.contains(&outer) {
                    files.push(outer);
                }
                steps.push(match direction {
                    Direction::Dependencies => (inner, outer),
                    Direction::Dependents => (outer, inner),
                });
            }
        }
    }
    near.sort_unstable();
    near.dedup();

    let groups: Vec<_> = files.iter().map(|&file| Group::file(&snapshot, file)).collect();
    let mut picture = GraphPicture::of(call, &snapshot, &groups);
    for link in &mut picture.links {
        link.drawn = steps.contains(&(files[link.from], files[link.to]));
    }
    picture.files_left_out = near.len() - files.len();
    let is_near = |path: &RepoPath| tree.id(path).is_some_and(|it| near.binary_search(&it).is_ok());
    picture.warnings.extend(match input.direction {
        Some(Direction::Dependencies) => gaps(graph, None, is_near),
        _ => gaps(graph, Some(&path), |_| true),
    });
    Ok(picture)
}

fn edges(graph: &Graph, file: FileId, direction: Direction) -> &[Edge] {
    match direction {
        Direction::Dependencies => graph.dependencies(file),
        Direction::Dependents => graph.dependents(file),
    }
}

/// The steps to the files that get the room, one for each: source before tests, then by the
/// strength of the import and the weight of the file.
fn best(snapshot: &Snapshot, mut steps: Vec<(FileId, Edge)>) -> Vec<(FileId, FileId)> {
    steps.sort_by_key(|(_, edge)| (edge.file, edge.kind));
    steps.dedup_by_key(|(_, edge)| edge.file);
    steps.sort_by_key(|(_, Edge { file, kind, .. })| {
        (snapshot.suites.is_test_code(*file), *kind, Reverse(weight(snapshot, *file)))
    });
    steps.iter().take(RING).map(|(inner, edge)| (*inner, edge.file)).collect()
}
