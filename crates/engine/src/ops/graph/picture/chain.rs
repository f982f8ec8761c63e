//! Files of which each imports the next: a path, or a cycle.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{GraphPicture, Group};
use crate::{Call, Result};

const MOST_FILES: usize = 40;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChainInput {
    /// In order. A cycle ends where it starts
    pub files: Vec<String>,
}

pub fn draw_chain(call: Call<'_>, input: ChainInput) -> Result<GraphPicture> {
    let snapshot = call.snapshot()?;
    let (mut groups, mut order) = (Vec::<Group>::new(), Vec::new());
    for typed in input.files.iter().take(MOST_FILES) {
        let file = call.file_at(snapshot.files.tree(), &call.path(typed)?)?;
        let seen = groups.iter().position(|group| group.files == [file]);
        order.push(seen.unwrap_or(groups.len()));
        if seen.is_none() {
            groups.push(Group::file(&snapshot, file));
        }
    }
    let mut picture = GraphPicture::of(call, &snapshot, &groups);
    for link in &mut picture.links {
        link.drawn = order.windows(2).any(|pair| pair == [link.from, link.to]);
    }
    let left_out = input.files.iter().skip(MOST_FILES).filter(|it| **it != input.files[0]);
    picture.files_left_out = left_out.count();
    Ok(picture)
}
