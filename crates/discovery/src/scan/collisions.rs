//! Tool names that more than one server offers.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Collision, Server};

pub fn among(servers: &[Server]) -> Vec<Collision> {
    let mut offered: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (index, server) in servers.iter().enumerate() {
        for tool in &server.description.tools {
            offered.entry(&tool.name).or_default().insert(index);
        }
    }
    let shared = offered.into_iter().filter(|(_, by)| by.len() > 1);
    shared
        .map(|(tool, by)| Collision {
            tool: tool.to_owned(),
            servers: by.into_iter().map(|index| servers[index].name.clone()).collect(),
        })
        .collect()
}
