use knockon_model::Explain;
use knockon_repo::{Base, RepoError};
use serde_json::{Value, json};

use crate::base::{WORK, forked};
use crate::project::Project;

const ZEROS: &str = "0000000000000000000000000000000000000000";

fn github(project: &Project, name: &str, mut event: Value) -> Result<Base, RepoError> {
    event["repository"] = json!({"default_branch": "main"});
    project.write("../event.json", format!("\u{feff}{event}\r\n"));
    let path = project.path.join("../event.json");
    let path = ("GITHUB_EVENT_PATH", path.to_str().unwrap());
    let unset = ("GITHUB_BASE_REF", "");
    project.base(None, &[("GITHUB_ACTIONS", "true"), ("GITHUB_EVENT_NAME", name), path, unset])
}

fn push(project: &Project, branch: &str, before: &str) -> Result<Base, RepoError> {
    github(project, "push", json!({"ref": format!("refs/heads/{branch}"), "before": before}))
}

fn request(base: &str, head: &str) -> Value {
    json!({"before": head, "pull_request": {"base": {"ref": "main", "sha": base}, "head": {"sha": head}}})
}

fn gitlab(project: &Project, variables: &[(&str, &str)]) -> Result<Base, RepoError> {
    project
        .base(None, &[variables, &[("GITLAB_CI", "true"), ("CI_DEFAULT_BRANCH", "main")]].concat())
}

#[test]
fn a_pull_request_at_its_head_measures_from_the_fork() {
    let (project, _) = forked();
    let event = request(&project.git("rev-parse main"), &project.git("rev-parse work"));
    let base = github(&project, "pull_request", event).unwrap();
    assert_eq!((&*base.reference, &*base.source), ("main", "pull request"));
    assert_eq!(project.since(&base), WORK);

    let without_event = [("GITHUB_ACTIONS", "true"), ("GITHUB_BASE_REF", "main")];
    assert_eq!(project.base(None, &without_event).unwrap(), base);
}

#[test]
fn a_shallow_trial_merge_needs_only_its_first_parent() {
    let (project, stale) = forked();
    let event = request(&stale, &project.git("rev-parse work"));
    project.git("switch -c trial main");
    project.git("merge --no-ff -m merge work");
    let clone = project.clone_with("--depth=1");
    let error = github(&clone, "pull_request", event.clone()).unwrap_err();
    assert_eq!(error.code(), "BASE_NOT_FETCHED");
    clone.follow(&error);
    assert_eq!(clone.since(&github(&clone, "pull_request", event).unwrap()), WORK);
}

#[test]
fn a_checkout_of_the_target_is_not_the_pull_request() {
    let (project, fork) = forked();
    project.git("switch main");
    let tip = project.git("rev-parse main");
    for (name, base) in [("pull_request_target", &fork), ("pull_request", &tip)] {
        let error = github(&project, name, request(base, &project.git("rev-parse work")));
        assert_eq!(error.unwrap_err().code(), "PULL_REQUEST_NOT_CHECKED_OUT");
    }
}

#[test]
fn a_merge_queue_names_its_base() {
    let (project, fork) = forked();
    let event = json!({"merge_group": {"base_sha": fork, "base_ref": "refs/heads/main"}});
    let base = github(&project, "merge_group", event).unwrap();
    assert_eq!((&*base.reference, &*base.source), ("main", "merge queue"));
    assert_eq!(project.since(&base), WORK);
}

#[test]
fn a_push_covers_all_its_commits_once_the_one_before_is_fetched() {
    let (project, before) = forked();
    let clone = project.clone_with("--depth=1");
    clone.follow(&push(&clone, "work", &before).unwrap_err());
    let base = push(&clone, "work", &before).unwrap();
    assert_eq!(base.source, "push");
    assert_eq!(clone.since(&base), WORK);
}

#[test]
fn a_first_push_covers_the_whole_branch() {
    let (project, _) = forked();
    assert_eq!(project.since(&push(&project, "work", ZEROS).unwrap()), WORK);
    project.git("switch main");
    assert_eq!(project.since(&push(&project, "main", ZEROS).unwrap()).len(), 3);

    let clone = project.clone_with("--depth=1 -b work");
    clone.follow(&push(&clone, "work", ZEROS).unwrap_err());
    assert_eq!(clone.since(&push(&clone, "work", ZEROS).unwrap()), WORK);
}

#[test]
fn what_a_forced_push_takes_away_is_a_change() {
    let (project, _) = forked();
    let before = project.git("rev-parse HEAD");
    project.git("reset --hard HEAD~");
    assert_eq!(project.since(&push(&project, "work", &before).unwrap()), ["Deleted two.py"]);
}

#[test]
fn a_forced_push_from_a_lost_commit_covers_the_branch_or_fails() {
    let (project, _) = forked();
    let lost = "1".repeat(40);
    assert_eq!(project.since(&push(&project, "work", &lost).unwrap()), WORK);
    project.git("switch main");
    assert_eq!(push(&project, "main", &lost).unwrap_err().code(), "BASE_NOT_FETCHED");
}

#[test]
fn ci_on_the_default_branch_with_no_earlier_commit_is_never_all_clear() {
    let (project, _) = forked();
    let scheduled = [
        ("CI_PIPELINE_SOURCE", "schedule"),
        ("CI_COMMIT_BEFORE_SHA", ZEROS),
        ("CI_COMMIT_BRANCH", "main"),
    ];
    for checkout in ["switch main", "switch --detach"] {
        project.git(checkout);
        project.add(&["report.xml"]);
        for base in [
            github(&project, "schedule", json!({})),
            github(&project, "push", json!({"ref": "refs/tags/v1", "before": ZEROS})),
            gitlab(&project, &scheduled),
            project.base(None, &[("JENKINS_URL", "set")]),
            project.base(None, &[("CI", "true")]),
        ] {
            assert_eq!(base.unwrap_err().code(), "NO_BASE");
        }
    }
}

#[test]
fn a_branch_without_commits_is_believed_only_if_the_service_names_it() {
    let project = Project::committed(&["a.py"]);
    project.git("switch -c build");
    assert_eq!(project.since(&push(&project, "build", ZEROS).unwrap()), [""; 0]);
    assert_eq!(project.base(None, &[("JENKINS_URL", "set")]).unwrap_err().code(), "NO_BASE");
}

#[test]
fn edits_under_a_bare_ci_variable_are_someone_at_work() {
    let project = Project::committed(&["a.py"]);
    project.write("a.py", "edited\n");
    assert_eq!(project.since(&project.base(None, &[("CI", "1")]).unwrap()), ["Modified a.py 1"]);
    assert!(project.base(None, &[("CI", "1"), ("CIRCLECI", "true")]).is_err());
}

#[test]
fn gitlab_names_the_base_of_each_kind_of_pipeline() {
    let (project, fork) = forked();
    project.git("switch --detach");
    let older = project.git("rev-parse main~2");
    let diff_base = "CI_MERGE_REQUEST_DIFF_BASE_SHA";
    let merged = ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", fork.as_str());
    let cases: [(&[(&str, &str)], &str); 6] = [
        (&[(diff_base, &fork), (merged.0, ""), ("CI_COMMIT_BEFORE_SHA", ZEROS)], "pull request"),
        (&[(diff_base, &older), merged], "pull request"),
        (&[merged, ("CI_MERGE_REQUEST_EVENT_TYPE", "merge_train")], "merge queue"),
        (&[("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")], "pull request"),
        (&[("CI_PIPELINE_SOURCE", "push"), ("CI_COMMIT_BEFORE_SHA", &fork)], "push"),
        (&[("CI_COMMIT_BRANCH", "work"), ("CI_COMMIT_BEFORE_SHA", ZEROS)], "default branch"),
    ];
    for (variables, source) in cases {
        let base = gitlab(&project, variables).unwrap();
        assert_eq!((base.commit.as_ref(), &*base.source), (Some(&fork), source), "{variables:?}");
    }
}

#[test]
fn a_damaged_event_is_an_error() {
    let project = Project::committed(&["event.json"]);
    let path = project.path.join("event.json");
    let env = [("GITHUB_ACTIONS", "true"), ("GITHUB_EVENT_PATH", path.to_str().unwrap())];
    assert_eq!(project.base(None, &env).unwrap_err().code(), "BAD_CI_EVENT");
}
