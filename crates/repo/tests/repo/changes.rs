use std::fs;

use knockon_model::{Explain, RepoPath};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use crate::project::Project;

const LONG: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n";

#[test]
fn committed_staged_unstaged_and_untracked_changes_all_count() {
    let project = Project::committed(&["edited.py", "gone.py", "same.py"]);
    project.git("switch -c work");
    project.commit(&["committed.py"]);
    project.add(&["staged.py", "intended.py"]);
    project.git("add staged.py");
    project.git("add -N intended.py");
    project.write("edited.py", "edited.py\nmore\n");
    project.write("new/untracked.py", "a\r\nb\r\nc");
    fs::remove_file(project.path.join("gone.py")).unwrap();
    let expected = [
        "Added committed.py 1",
        "Modified edited.py 2",
        "Deleted gone.py",
        "Added intended.py 1",
        "Added new/untracked.py 1-3",
        "Added staged.py 1",
    ];
    assert_eq!(project.changes(), expected);
}

#[test]
fn a_touched_file_is_no_change_and_the_index_is_not_written() {
    let project = Project::committed(&["a.py"]);
    let file = fs::File::options().write(true).open(project.path.join("a.py")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = || fs::read(project.path.join(".git/index")).unwrap();
    let before = index();
    assert_eq!(project.changes(), [""; 0]);
    assert_eq!(index(), before);
}

#[test]
fn moves_are_renames_with_or_without_git() {
    let project = Project::committed(&["plain.py"]);
    project.write("old é.py", LONG);
    project.commit(&[]);
    project.git("mv 'old é.py' 'new name.py'");
    project.write("new name.py", LONG.replace("two", "2"));
    fs::rename(project.path.join("plain.py"), project.path.join("moved.py")).unwrap();
    let expected = ["Renamed plain.py -> moved.py", "Renamed old é.py -> new name.py 2"];
    assert_eq!(project.changes(), expected);
}

#[test]
fn a_file_dropped_from_the_index_alone_is_not_deleted() {
    let project = Project::committed(&["edited.py", "same.py"]);
    project.git("rm --cached edited.py same.py");
    project.write("edited.py", "a\nb\n");
    assert_eq!(project.changes(), ["Modified edited.py 1-2"]);
}

#[test]
fn odd_names_survive_the_diff_and_the_lookup() {
    let mut names = vec!["a b.py", "-flag.py", "x b/y b.py", "é/日本.py", "[id].ts"];
    if cfg!(unix) {
        names.extend(["q\"uote.py", "tab\t.py", "new\nline.py", "back\\slash.py", ":(top)a"]);
    }
    names.sort_unstable();
    let project = Project::committed(&names);
    for name in &names {
        project.write(name, "edited\n");
    }
    let expected: Vec<_> = names.iter().map(|name| format!("Modified {name} 1")).collect();
    assert_eq!(project.changes(), expected);

    let paths: Vec<_> = names.iter().map(|name| RepoPath::from_normal(name)).collect();
    let old: Vec<_> = names.iter().map(|name| Some(format!("{name}\n").into_bytes())).collect();
    assert_eq!(project.open().contents("HEAD", &paths).unwrap(), old);
}

#[test]
fn binary_and_empty_files_change_without_lines() {
    let project = Project::committed(&["old.png"]);
    project.write("old.png", "a\0b\n");
    project.write("new.png", "c\0d\n");
    project.write("empty.py", "");
    assert_eq!(project.changes(), ["Added empty.py", "Added new.png", "Modified old.png"]);
}

#[test]
fn an_attribute_does_not_hide_the_lines_of_source() {
    let project = Project::committed(&["[id].js"]);
    project.write(".git/info/attributes", "*.js -diff");
    project.write("[id].js", "[id].js\nmore\n");
    assert_eq!(project.changes(), ["Modified [id].js 2"]);
}

#[test]
fn untracked_dependencies_and_worktrees_are_no_change() {
    let project = Project::committed(&["a.py"]);
    project.add(&["web/node_modules/x.js", "env/pyvenv.cfg", "env/lib/x.py", ".knockon/cache"]);
    project.git("worktree add trees/one");
    assert_eq!(project.changes(), [""; 0]);
}

#[test]
fn a_root_below_the_top_level_sees_its_own_files_by_its_own_paths() {
    let project = Project::committed(&["app/a.py", "app/leaves.py", "app2/b.py", "arrives.py"]);
    project.write("app/a.py", "edited\n");
    project.write("app2/b.py", "edited\n");
    project.add(&["app/new.py", "new.py"]);
    project.git("mv app/leaves.py leaves.py");
    project.git("mv arrives.py app/arrives.py");
    let app = project.at("app");
    let expected = ["Modified a.py 1", "Added arrives.py 1", "Deleted leaves.py", "Added new.py 1"];
    assert_eq!(app.changes(), expected);

    let paths = ["no such.py", "", "a.py"].map(RepoPath::from_normal);
    let old = [None, None, Some(b"app/a.py\n".to_vec())];
    assert_eq!(app.open().contents("HEAD", &paths).unwrap(), old);
}

#[test]
fn a_root_that_git_ignores_is_not_called_unchanged() {
    let project = Project::committed(&["tracked/a.py"]);
    project.write(".gitignore", "scratch\ntracked");
    project.add(&["scratch/a.py"]);
    let base = project.base(None, &[]).unwrap();
    assert_eq!(project.at("scratch").open().changes(&base).unwrap_err().code(), "ROOT_IGNORED");
    assert_eq!(project.at("tracked").changes(), [""; 0]);
}

#[test]
fn with_no_commit_everything_is_added() {
    let project = Project::plain(&["staged.py", "untracked.py"]);
    project.git("init");
    project.git("add staged.py");
    assert_eq!(project.open().head().unwrap(), None);
    assert_eq!(project.base(Some("HEAD"), &[]).unwrap().commit, None);
    assert_eq!(project.changes(), ["Added staged.py 1", "Added untracked.py 1"]);
}

#[test]
fn a_file_in_conflict_shows_the_lines_on_disk() {
    let project = Project::committed(&["a.py"]);
    project.write("a.py", "stashed\n");
    project.git("stash");
    project.write("a.py", "committed\n");
    project.commit(&[]);
    project.git("read-tree -m HEAD~ HEAD stash");
    project.write("a.py", "<<<<<<<\ncommitted\n=======\nstashed\n>>>>>>>\n");
    assert_eq!(project.git("status --porcelain"), "UU a.py");
    assert_eq!(project.changes(), ["Modified a.py 1,3-5"]);
}

#[test]
fn a_changed_submodule_is_a_change_whatever_the_settings() {
    let project = Project::committed(&["a.py"]);
    project.git("submodule add ./ sub");
    project.git("config -f .gitmodules submodule.sub.ignore all");
    project.commit(&[]);
    assert_eq!(project.changes(), [""; 0]);
    project.write("sub/a.py", "edited\n");
    assert_eq!(project.changes(), ["Modified sub 1"]);
    let paths = ["sub", "a.py"].map(RepoPath::from_normal);
    assert_eq!(project.open().contents("HEAD", &paths).unwrap(), [None, Some(b"a.py\n".to_vec())]);
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_changes() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::committed(&["becomes-link", "script"]);
    fs::remove_file(project.path.join("becomes-link")).unwrap();
    project.link("becomes-link", "script");
    project.link("new-link", "script");
    fs::set_permissions(project.path.join("script"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(project.changes(), ["Modified becomes-link 1", "Added new-link", "Modified script"]);
}

#[test]
fn a_partial_clone_is_not_made_to_fetch() {
    let project = Project::committed(&["a.py"]);
    project.git("config uploadpack.allowFilter true");
    project.write("a.py", "edited\n");
    project.commit(&[]);
    let clone = project.clone_with("--filter=blob:none");
    let base = clone.base(Some("HEAD~"), &[]).unwrap();
    let error = clone.open().changes(&base).unwrap_err();
    assert_eq!(error.code(), "BASE_NOT_FETCHED", "{error}");
    clone.follow(&error);
    assert_eq!(clone.since(&base), ["Modified a.py 1"]);
}

#[test]
fn hunks_turn_the_old_file_into_the_new_one() {
    let lines = ["a\n", "b\r\n", "\n", "diff --git x x\n", "@@ -1 +1 @@\n", "-- a\n", "\\ b\n"];
    let file = || prop::collection::vec(prop::sample::select(lines.to_vec()), 0..10);
    let config = Config { cases: 2, max_shrink_iters: 0, ..Config::default() };
    let result =
        TestRunner::new(config).run(&prop::collection::vec((file(), file()), 100), |pairs| {
            let project = Project::committed(&[]);
            let write = |at: usize, lines: &[&str]| project.write(&at.to_string(), lines.concat());
            pairs.iter().enumerate().for_each(|(at, (old, _))| write(at, old));
            project.commit(&[]);
            pairs.iter().enumerate().for_each(|(at, (_, new))| write(at, new));
            let changes = project.open().changes(&project.base(None, &[]).unwrap()).unwrap();
            prop_assert_eq!(changes.len(), pairs.iter().filter(|(old, new)| old != new).count());
            for change in changes {
                let (old, new) = &pairs[change.path.parse::<usize>().unwrap()];
                let span = |start: u32, len: u32| start as usize - 1..(start + len) as usize - 1;
                let mut patched = old.clone();
                for hunk in change.hunks.iter().rev() {
                    let written = new[span(hunk.new_start, hunk.new_len)].to_vec();
                    patched.splice(span(hunk.old_start, hunk.old_len), written);
                }
                prop_assert_eq!(&patched, new);
            }
            Ok(())
        });
    result.unwrap();
}
