use knockon_model::Explain;

use crate::project::Project;

/// On `work`, two commits past the returned fork point. `main` has moved on too.
pub fn forked() -> (Project, String) {
    let project = Project::committed(&["first.py"]);
    let fork = project.commit(&["shared.py"]);
    project.commit(&["later.py"]);
    project.git("switch -c work HEAD~");
    project.commit(&["one.py"]);
    project.commit(&["two.py"]);
    (project, fork)
}

pub const WORK: [&str; 2] = ["Added one.py 1", "Added two.py 1"];

#[test]
fn the_flag_beats_the_variable_which_beats_the_default_branch() {
    let (project, fork) = forked();
    for (named, variable, source) in [
        (Some("main"), "HEAD", "--base"),
        (None, "main", "KNOCKON_BASE"),
        (None, "", "default branch"),
    ] {
        let base = project.base(named, &[("KNOCKON_BASE", variable)]).unwrap();
        assert_eq!((&*base.reference, &*base.source), ("main", source));
        assert_eq!(base.commit.as_ref(), Some(&fork));
    }
}

#[test]
fn on_the_default_branch_the_base_is_head_even_with_unpushed_commits() {
    let clone = Project::committed(&["a.py"]).clone_with("");
    let head = clone.commit(&["b.py"]);
    assert_eq!(clone.open().head().unwrap().as_ref(), Some(&head));
    assert_eq!(clone.base(None, &[("CI", "false")]).unwrap().commit, Some(head));
}

#[test]
fn a_detached_head_and_a_worktree_measure_from_the_fork() {
    let (project, _) = forked();
    project.git("switch --detach");
    assert_eq!(project.changes(), WORK);
    project.git("worktree add ../twin work");
    project.add(&["only-here.py"]);
    assert_eq!(project.at("../twin").changes(), WORK);
}

#[test]
fn the_remote_says_which_branch_is_the_default() {
    let (project, _) = forked();
    let clone = project.clone_with("");
    clone.git("switch -c more");
    clone.commit(&["three.py"]);
    assert_eq!(clone.changes(), ["Added three.py 1"]);
    assert_eq!(clone.since(&clone.base(Some("main"), &[]).unwrap()).len(), 3);
}

#[test]
fn a_stale_local_default_branch_adds_nothing() {
    let (project, _) = forked();
    project.git("switch main");
    let clone = project.clone_with("-b work");
    clone.git("branch main origin/main~2");
    assert_eq!(clone.changes(), WORK);
}

#[test]
fn an_only_branch_is_the_default_unless_it_was_cloned_alone() {
    let (project, _) = forked();
    project.git("switch main");
    let clone = project.clone_with("--single-branch -b work");
    assert_eq!(clone.base(None, &[]).unwrap_err().code(), "NO_BASE");
    clone.git("remote remove origin");
    assert_eq!(clone.base(None, &[]).unwrap().reference, "HEAD");
}

#[test]
fn a_bad_revision_is_named_and_is_never_an_option() {
    let (project, _) = forked();
    for bad in
        ["", "nope", "--all", "main..work", "^main", "HEAD:one.py", "HEAD~99", "@{u}", "a\nb"]
    {
        assert_eq!(project.base(Some(bad), &[]).unwrap_err().code(), "UNKNOWN_REVISION", "{bad}");
    }
    assert!(project.base(Some("mian"), &[]).unwrap_err().help().contains("main"));
}

#[test]
fn unrelated_histories_have_no_base() {
    let project = Project::committed(&["a.py"]);
    project.git("switch --orphan pages");
    project.commit(&["index.html"]);
    assert_eq!(project.base(None, &[]).unwrap_err().code(), "NO_MERGE_BASE");
}

#[test]
fn a_shallow_clone_is_told_the_fetch_that_brings_the_base() {
    for (flags, named) in [
        ("", Some("main")),
        ("", Some("origin/main")),
        ("", Some("HEAD~2")),
        ("--no-single-branch", None),
    ] {
        let (project, _) = forked();
        project.git("switch main");
        let clone = project.clone_with(&format!("--depth=1 -b work {flags}"));
        let error = clone.base(named, &[]).unwrap_err();
        assert_eq!(error.code(), "BASE_NOT_FETCHED", "{named:?}");
        clone.follow(&error);
        assert_eq!(clone.since(&clone.base(named, &[]).unwrap()), WORK, "{named:?}");
    }
}
