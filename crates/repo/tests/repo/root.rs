use std::fs;
use std::path::Path;

use knockon_model::Explain;
use knockon_repo::{Git, Root};

use crate::project::Project;

fn discovered(project: &Project) -> std::path::PathBuf {
    Root::discover(None, &project.path).unwrap().path().to_owned()
}

#[test]
fn the_root_is_the_configured_folder_else_the_top_level_else_here() {
    let project = Project::plain(&["a/b/c.py"]);
    let deep = project.at("a/b");
    assert_eq!(discovered(&deep), deep.path);
    assert!(Git::open(&deep.root()).is_none());
    project.git("init");
    assert_eq!(discovered(&deep), project.path);
    project.add(&["a/knockon.toml"]);
    assert_eq!(discovered(&deep), project.at("a").path);
}

#[test]
fn a_worktree_inside_a_configured_project_is_its_own_root() {
    let project = Project::committed(&["a.py"]);
    project.git("worktree add inner");
    project.add(&["knockon.toml"]);
    assert_eq!(discovered(&project.at("inner")), project.at("inner").path);
}

#[test]
fn the_top_of_the_disk_counts_only_when_named() {
    let project = Project::plain(&[]);
    let top = project.path.ancestors().last().unwrap();
    assert_eq!(Root::discover(None, top).unwrap_err().code(), "NO_PROJECT");
    assert_eq!(Root::discover(Some(top), &project.path).unwrap().path(), top);
}

#[test]
fn a_named_root_must_be_a_folder() {
    let project = Project::plain(&["a.py"]);
    for named in ["a.py", "absent"] {
        let error = Root::discover(Some(Path::new(named)), &project.path).unwrap_err();
        assert_eq!(error.code(), "BAD_ROOT");
    }
}

#[test]
fn every_spelling_of_a_path_inside_is_accepted() {
    let project = Project::plain(&["src/a.py"]);
    let absolute = project.path.join("src/a.py");
    let spellings = ["./src/a.py", "src\\a.py", "x/../src//a.py", "../project/src/a.py"];
    for spelling in spellings.into_iter().chain(absolute.to_str()) {
        assert_eq!(project.root().confine(spelling).unwrap(), "src/a.py", "{spelling}");
    }
    assert_eq!(project.root().confine("new/é b.py").unwrap(), "new/é b.py");
    assert!(project.root().confine(".").unwrap().is_root());
}

#[test]
fn paths_outside_and_paths_that_cannot_be_are_refused() {
    let root = Project::plain(&[]).root();
    for outside in ["..", "../project2/a", "a/../../b", "/elsewhere", "Q:\\a.py"] {
        assert_eq!(root.confine(outside).unwrap_err().code(), "PATH_OUTSIDE_ROOT", "{outside}");
    }
    for bad in ["a\0b".to_owned(), "a/".repeat(5000)] {
        assert_eq!(root.confine(&bad).unwrap_err().code(), "BAD_PATH");
    }
}

#[cfg(unix)]
mod links {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, TestRunner};

    use super::*;

    fn linked() -> Project {
        let project = Project::plain(&["src/a.py", "../outside/secret"]);
        project.link("in", "src");
        project.link("out", "../outside");
        project.link("dangling", "../outside/absent");
        project.link("loop", "loop");
        project
    }

    #[test]
    fn links_are_resolved_before_a_path_is_judged() {
        let project = linked();
        let root = project.root();
        assert_eq!(root.confine("in/new.py").unwrap(), "src/new.py");
        for outside in ["out/secret", "out/new", "dangling", "dangling/", "absent/../out/secret"] {
            assert_eq!(root.confine(outside).unwrap_err().code(), "PATH_OUTSIDE_ROOT", "{outside}");
        }
        assert_eq!(root.confine("loop/a").unwrap_err().code(), "BAD_PATH");
    }

    #[test]
    fn a_confined_path_is_normal_and_passes_through_no_link() {
        let project = linked();
        let root = project.root();
        let parts =
            vec!["src", "a.py", "in", "out", "dangling", "loop", "new", "project", "..", "."];
        let paths = prop::collection::vec(prop::sample::select(parts), 1..7);
        let config = Config::with_cases(2000);
        let result = TestRunner::new(config).run(&paths, |parts| {
            if let Ok(path) = root.confine(&parts.join("/")) {
                prop_assert!(!path.split('/').any(|part| part == ".." || part == "."));
                prop_assert!(!root.absolute(&path).ancestors().any(Path::is_symlink));
            }
            Ok(())
        });
        result.unwrap();
    }

    #[test]
    fn a_state_folder_that_is_a_link_is_refused() {
        let project = linked();
        project.link(".knockon", "../outside");
        assert!(project.root().create_state_folder().is_err());
        assert!(!project.path.join("../outside/.gitignore").exists());
    }
}

#[test]
fn only_the_same_folder_of_another_worktree_is_a_twin() {
    let project = Project::committed(&["app/a.py", "lib/b.py"]);
    project.git("worktree add ../twin");
    project.clone_with("");
    project.add(&["../forged/app/a.py"]);
    fs::copy(project.path.join("../twin/.git"), project.path.join("../forged/.git")).unwrap();
    let (ours, twin) = (project.at("app"), project.at("../twin/app"));
    for (from, to) in [(&ours, &twin), (&twin, &ours), (&ours, &ours)] {
        assert_eq!(from.root().worktree(&to.path).unwrap().path(), to.path);
    }
    for other in ["../twin", "../twin/lib", "../clone/app", "../forged/app", "../absent"] {
        let error = ours.root().worktree(&project.path.join(other)).unwrap_err();
        assert_eq!(error.code(), "FOREIGN_WORKTREE", "{other}");
    }
}

#[test]
fn the_state_folder_ignores_itself_however_many_make_it() {
    let project = Project::committed(&["a.py"]);
    let root = project.root();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(root.create_state_folder().unwrap(), root.state_folder()));
        }
    });
    project.add(&[".knockon/cache"]);
    assert_eq!(project.git("status --porcelain"), "");
}
