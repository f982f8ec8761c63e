//! Which project this is, and what it can be compared with.

use knockon_repo::Git;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Operation;
use crate::{Answer, Call, Result};

const MOST_BRANCHES: usize = 100;
const MOST_COMMITS: usize = 20;

pub(crate) fn operations() -> Vec<Operation> {
    let description = "The project's name, its branches and its last commits.";
    vec![Operation::new("get_project", description, get_project)]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ProjectInput {}

#[derive(Debug, Default, Serialize, JsonSchema)]
struct ProjectSummary {
    /// Of its folder.
    name: String,
    /// Null if none is checked out, or it has no commit.
    branch: Option<String>,
    /// Up to 100 others, local ones first.
    branches: Vec<String>,
    /// Up to 20, from `HEAD` back along first parents.
    commits: Vec<CommitSummary>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct CommitSummary {
    id: String,
    subject: String,
}

impl Answer for ProjectSummary {}

fn get_project(call: Call<'_>, ProjectInput {}: ProjectInput) -> Result<ProjectSummary> {
    let name = call.workspace.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
    let Some(git) = Git::open(&call.workspace.root) else {
        return Ok(ProjectSummary { name, ..ProjectSummary::default() });
    };
    let branches = git.branches()?;
    let commits = git.last_commits(MOST_COMMITS)?.into_iter().map(|(id, subject)| CommitSummary {
        id,
        subject: knockon_secrets::redact(&subject).into_owned(),
    });
    Ok(ProjectSummary {
        name,
        branch: branches.current().map(|it| it.name.clone()),
        branches: branches.other_names().take(MOST_BRANCHES).collect(),
        commits: commits.collect(),
    })
}
