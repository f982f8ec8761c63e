//! What a CI service says about the run.

use std::{fs, io};

use knockon_model::text;
use serde_json::Value;

use crate::RepoError;

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Set by services whose events are not read.
const OTHER_SERVICES: [&str; 8] = [
    "BITBUCKET_BUILD_NUMBER",
    "BUILDKITE",
    "CIRCLECI",
    "CODEBUILD_BUILD_ID",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "TF_BUILD",
    "TRAVIS",
];

#[derive(Default)]
pub struct Ci {
    pub event: Event,
    /// The branch being built, which a detached checkout does not tell.
    pub branch: Option<String>,
    pub default_branch: Option<String>,
    /// Only `CI` is set, as coding agents also do on a developer's machine.
    pub is_anonymous: bool,
}

#[derive(Default)]
pub enum Event {
    /// A request whose base has to be worked out.
    PullRequest(PullRequest),
    /// The service names the very commit that the checkout builds on.
    BuildsOn {
        commit: String,
        name: Option<String>,
        source: &'static str,
    },
    Push {
        before: String,
    },
    /// The first push of a branch or a tag.
    FirstPush,
    /// A schedule, a run by hand, or a service that is not known.
    #[default]
    Other,
}

#[derive(Default)]
pub struct PullRequest {
    /// The branch to be merged into.
    pub target: String,
    pub target_commit: Option<String>,
    pub head_commit: Option<String>,
    /// The service checks out the target unless told otherwise.
    pub starts_on_target: bool,
}

pub const PULL_REQUEST: &str = "pull request";
const MERGE_QUEUE: &str = "merge queue";

impl Ci {
    /// `None` outside CI. `env` gives `None` for an empty variable.
    pub fn detect(env: Env) -> Result<Option<Self>, RepoError> {
        let is_on = |name: &str| {
            env(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
        };
        Ok(if is_on("GITHUB_ACTIONS") {
            Some(github(env)?)
        } else if is_on("GITLAB_CI") {
            Some(gitlab(env))
        } else if OTHER_SERVICES.into_iter().any(is_on) {
            Some(Self::default())
        } else {
            is_on("CI").then(|| Self { is_anonymous: true, ..Self::default() })
        })
    }
}

fn github(env: Env) -> Result<Ci, RepoError> {
    let payload = match env("GITHUB_EVENT_PATH").map(|path| (read_event(&path), path)) {
        Some((Ok(payload), _)) => payload,
        // A container often gets the variables without the file.
        Some((Err(cause), path)) if cause.kind() != io::ErrorKind::NotFound => {
            return Err(RepoError::BadEvent { path, cause });
        }
        _ => Value::Null,
    };
    let field = |pointer| payload.pointer(pointer).and_then(Value::as_str).map(String::from);
    let target_commit = field("/pull_request/base/sha");
    let target = env("GITHUB_BASE_REF").or_else(|| field("/pull_request/base/ref"));
    let event = if let Some(target) = target.or_else(|| target_commit.clone()) {
        Event::PullRequest(PullRequest {
            target,
            target_commit,
            head_commit: field("/pull_request/head/sha"),
            starts_on_target: env("GITHUB_EVENT_NAME").as_deref() == Some("pull_request_target"),
        })
    } else if let Some(commit) = field("/merge_group/base_sha") {
        let name = field("/merge_group/base_ref").and_then(branch_name);
        Event::BuildsOn { commit, name, source: MERGE_QUEUE }
    } else {
        field("/before").map_or(Event::Other, push)
    };
    Ok(Ci {
        event,
        branch: env("GITHUB_REF").or_else(|| field("/ref")).and_then(branch_name),
        default_branch: field("/repository/default_branch"),
        is_anonymous: false,
    })
}

fn read_event(path: &str) -> io::Result<Value> {
    Ok(serde_json::from_str(&text::decode(&fs::read(path)?))?)
}

fn gitlab(env: Env) -> Ci {
    let target = env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        .or_else(|| env("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"));
    // The first is set only where the checkout is a merge into the target, and is its parent.
    let commit =
        env("CI_MERGE_REQUEST_TARGET_BRANCH_SHA").or_else(|| env("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    let event = if let Some(commit) = commit {
        let is_train = env("CI_MERGE_REQUEST_EVENT_TYPE").as_deref() == Some("merge_train");
        let source = if is_train { MERGE_QUEUE } else { PULL_REQUEST };
        Event::BuildsOn { commit, name: target, source }
    } else if let Some(target) = target {
        Event::PullRequest(PullRequest { target, ..PullRequest::default() })
    } else if env("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push") {
        env("CI_COMMIT_BEFORE_SHA").map_or(Event::Other, push)
    } else {
        // A schedule or a run by hand has an all-zero commit too, and is no first push.
        Event::Other
    };
    let (branch, default_branch) = (env("CI_COMMIT_BRANCH"), env("CI_DEFAULT_BRANCH"));
    Ci { event, branch, default_branch, is_anonymous: false }
}

fn push(before: String) -> Event {
    if before.bytes().all(|digit| digit == b'0') {
        Event::FirstPush
    } else {
        Event::Push { before }
    }
}

fn branch_name(reference: String) -> Option<String> {
    reference.strip_prefix("refs/heads/").map(String::from)
}
