//! The whole project as folders. Every file is in one node, so the counts leave nothing out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use knockon_model::{FileId, RepoPath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::node::GraphNodeKind;
use super::{GraphLink, GraphPicture, Group, weight};
use crate::ops::graph::export::members;
use crate::ops::graph::gaps::gaps;
use crate::snapshot::Snapshot;
use crate::{Call, Error, Result};

const MOST_OPEN: usize = 20;
/// Shared among the unfolded folders, beside a node for the rest of each.
const MOST_ENTRIES: usize = 20;
const MOST_LINKS: usize = 30;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FoldersInput {
    /// Folders to unfold and files to show, with the folders above them. One that is gone is ignored
    pub open: Vec<String>,
}

pub fn draw_folders(call: Call<'_>, input: FoldersInput) -> Result<GraphPicture> {
    check_open(input.open.len())?;
    let wanted = input.open.iter().map(|typed| call.path(typed)).collect::<Result<Vec<_>>>()?;
    let snapshot = call.snapshot()?;
    let is_wanted = |group: &Group| wanted.iter().any(|path| path.is_in(&group.path));

    let (mut open, mut listings) = (Vec::new(), Vec::new());
    let mut waiting = Vec::from_iter(folder_of(&snapshot, &members(&snapshot)));
    while let Some(folder) = waiting.pop() {
        let (unfolded, mut entries): (Vec<_>, Vec<_>) = entries(&snapshot, &folder)
            .into_iter()
            .partition(|entry| entry.kind == GraphNodeKind::Folder && is_wanted(entry));
        entries.sort_by_cached_key(|entry| {
            let weight: usize = entry.files.iter().map(|&file| weight(&snapshot, file)).sum();
            Reverse((is_wanted(entry), weight))
        });
        waiting.extend(unfolded.into_iter().rev());
        // The top folder is always unfolded.
        if !listings.is_empty() {
            open.push(folder.path.clone());
            check_open(open.len())?;
        }
        listings.push((folder.path, entries));
    }

    let mut picture = GraphPicture::of(call, &snapshot, &share_room(listings));
    choose_links(&mut picture.links, picture.nodes.len());
    picture.open = open;
    picture.warnings.extend(gaps(&snapshot.graph, None, |_| true));
    Ok(picture)
}

fn check_open(folders: usize) -> Result<()> {
    if folders <= MOST_OPEN {
        return Ok(());
    }
    let message = format!("more than the limit of {MOST_OPEN} folders are unfolded");
    Err(Error::invalid_arguments(message, "fold some of them"))
}

/// The deepest folder that holds all of `files`, which are in path order.
fn folder_of(snapshot: &Snapshot, files: &[FileId]) -> Option<Group> {
    let tree = snapshot.files.tree();
    let (first, last) = (tree.path(*files.first()?), tree.path(*files.last()?));
    let shared = first.folders().find(|folder| last.is_in(folder))?;
    let path = if shared.is_empty() { RepoPath::root() } else { RepoPath::from_normal(shared) };
    Some(Group { kind: GraphNodeKind::Folder, path, files: files.to_vec() })
}

/// What a folder holds. A folder with one thing in it gives way to that thing.
fn entries(snapshot: &Snapshot, folder: &Group) -> Vec<Group> {
    let tree = snapshot.files.tree();
    let name = |file: FileId| tree.path(file).relative_to(&folder.path)?.split('/').next();
    let entries = folder.files.chunk_by(|&a, &b| name(a) == name(b));
    let entries = entries.filter_map(|files| match files {
        &[file] => Some(Group::file(snapshot, file)),
        _ => folder_of(snapshot, files),
    });
    entries.collect()
}

/// Gives each folder the same number of entries, and joins those that remain.
fn share_room(listings: Vec<(RepoPath, Vec<Group>)>) -> Vec<Group> {
    let shown = |each: usize| listings.iter().map(|(_, it)| it.len().min(each)).sum::<usize>();
    let each = (1..=MOST_ENTRIES).rev().find(|&each| shown(each) <= MOST_ENTRIES).unwrap_or(1);
    let mut groups = Vec::new();
    for (path, mut entries) in listings {
        if entries.len() > each + 1 {
            let files = entries.drain(each..).flat_map(|entry| entry.files).collect();
            entries.push(Group { kind: GraphNodeKind::Rest, path, files });
        }
        groups.append(&mut entries);
    }
    groups
}

/// Each node's heaviest link, so that none looks unconnected, and then the heaviest of all. Where
/// not all fit, of two nodes that import each other only the heavier way is a candidate.
fn choose_links(links: &mut [GraphLink], nodes: usize) {
    links.sort_by_key(|link| Reverse(link.imports));
    let mut linked = vec![false; nodes];
    for link in links.iter_mut() {
        link.drawn = !linked[link.from] || !linked[link.to];
        (linked[link.from], linked[link.to]) = (true, true);
    }
    let all_fit = links.len() <= MOST_LINKS;
    let ranks: BTreeMap<_, _> = links.iter().map(|it| (it.from, it.to)).zip(0usize..).collect();
    let is_lighter = |link: &GraphLink| {
        ranks.get(&(link.to, link.from)).is_some_and(|&back| back < ranks[&(link.from, link.to)])
    };
    let room = MOST_LINKS.saturating_sub(links.iter().filter(|link| link.drawn).count());
    let others = links.iter_mut().filter(|link| !link.drawn && (all_fit || !is_lighter(link)));
    for link in others.take(room) {
        link.drawn = true;
    }
}
