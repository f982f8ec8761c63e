//! Files by part of their path.

use knockon_model::RepoPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::export::members;
use crate::{Answer, Call, Error, Result, now};

const MAX_QUERY: usize = 1000;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchInput {
    /// Part of a path; not a pattern
    pub query: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Matches {
    pub matches: Vec<RepoPath>,
    pub total: usize,
    pub timestamp: String,
}

impl Answer for Matches {
    const LISTS: &'static [&'static str] = &["matches"];
}

pub fn search_files(call: Call<'_>, input: SearchInput) -> Result<Matches> {
    let help = "give part of a file's path, such as `cart`";
    if input.query.chars().count() > MAX_QUERY {
        let message = format!("the query is longer than the limit of {MAX_QUERY} characters");
        return Err(Error::new("QUERY_TOO_LONG", message, help));
    }
    let query = folded(input.query.trim());
    if query.is_empty() {
        return Err(Error::new("EMPTY_QUERY", "the query is empty", help));
    }
    let query = query.strip_prefix("./").unwrap_or(&query);
    let snapshot = call.snapshot()?;
    let ranked = members(&snapshot).into_iter().filter_map(|file| {
        let path = snapshot.files.tree().path(file);
        Some((rank(&folded(path), query)?, snapshot.suites.is_test_code(file), path.len(), path))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    Ok(Matches {
        total: ranked.len(),
        matches: ranked.into_iter().map(|(.., path)| path.clone()).collect(),
        timestamp: now().to_string(),
    })
}

fn folded(text: &str) -> String {
    text.to_lowercase().replace('\\', "/")
}

/// Lower is better: a whole name, a whole folder, the start of a name, part of one, the rest.
fn rank(path: &str, query: &str) -> Option<u8> {
    let name_at = path.rfind('/').map_or(0, |slash| slash + 1);
    let ranks = path.match_indices(query).map(|(at, _)| {
        let (before, after) = (&path[..at], &path[at + query.len()..]);
        let starts = before.is_empty() || before.ends_with('/');
        let in_name = at + query.len() > name_at;
        match (starts, in_name) {
            (true, true) if after.is_empty() || after.starts_with('.') => 0,
            (true, false) if after.starts_with('/') => 1,
            (true, true) => 2,
            (false, true) => 3,
            _ => 4,
        }
    });
    ranks.min()
}
