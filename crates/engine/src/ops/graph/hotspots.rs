//! Files that many depend on and that change often.

use std::cmp::Reverse;

use knockon_graph::EdgeKind;
use knockon_model::{RepoPath, Warning};
use knockon_repo::{Churn, Git};
use schemars::JsonSchema;
use serde::Serialize;

use super::NoInput;
use crate::{Answer, Call, Result};

const RECENT_COMMITS: usize = 1000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hotspots {
    pub hotspots: Vec<Hotspot>,
    pub total: usize,
    /// How many recent commits were read.
    pub commits_read: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hotspot {
    pub path: RepoPath,
    /// Files that name it directly.
    pub dependents: usize,
    /// Recent commits that touched it; null if there is no history to read.
    pub commits: Option<u32>,
    /// `dependents × (commits + 1)`.
    pub score: u64,
}

impl Answer for Hotspots {
    const LISTS: &'static [&'static str] = &["hotspots"];
}

pub fn find_hotspots(call: Call<'_>, _: NoInput) -> Result<Hotspots> {
    let snapshot = call.snapshot()?;
    let (churn, warning) = churn(call);
    let hotspots = snapshot.files.tree().iter().filter_map(|(file, path)| {
        let edges = snapshot.graph.dependents(file).iter();
        let dependents = edges.filter(|edge| edge.kind != EdgeKind::Package).count();
        let commits = churn.by_path.get(path.as_str()).copied().unwrap_or(0);
        (dependents > 0).then(|| Hotspot {
            path: path.clone(),
            dependents,
            commits: (churn.commits > 0).then_some(commits),
            score: dependents as u64 * u64::from(commits + 1),
        })
    });
    let mut hotspots: Vec<_> = hotspots.collect();
    hotspots.sort_by_key(|hotspot| Reverse(hotspot.score));
    Ok(Hotspots {
        total: hotspots.len(),
        hotspots,
        commits_read: churn.commits,
        warnings: warning.into_iter().collect(),
    })
}

/// The ranking is still of use without a history, so the lack of one is only a warning.
fn churn(call: Call<'_>) -> (Churn, Option<Warning>) {
    let cause = match Git::open(&call.workspace.root).map(|git| git.churn(RECENT_COMMITS)) {
        Some(Ok(churn)) if churn.commits > 0 => {
            let message = "this clone is shallow, so changes are undercounted; \
                `git fetch --unshallow` brings the rest";
            let warning = churn.cut_short.then(|| Warning::new("shallow_clone", message));
            return (churn, warning);
        }
        Some(Ok(_)) => "there are no commits yet".to_owned(),
        Some(Err(error)) => error.to_string(),
        None => "this is not a git repository".to_owned(),
    };
    let message = format!("ranked by dependents alone: {cause}");
    (Churn::default(), Some(Warning::new("no_history", message)))
}
