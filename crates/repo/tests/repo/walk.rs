use std::io::ErrorKind;

use knockon_model::{Explain, Files, Limits, Progress, RepoPath, Settings};
use knockon_repo::Checkout;

use crate::project::Project;

#[test]
fn dependencies_environments_and_caches_are_never_listed() {
    let project = Project::plain(&[
        ".hidden/é b.py",
        "pyvenv.cfg",
        "web/node_modules/x/index.js",
        "__pycache__/a.pyc",
        ".knockon/cache",
        "env/pyvenv.cfg",
        "env/lib/a.py",
        "conda/conda-meta/history",
        "target/CACHEDIR.TAG",
    ]);
    assert_eq!(project.files(), [".hidden/é b.py", "pyvenv.cfg"]);
}

#[test]
fn ignore_files_count_outside_git_in_any_spelling() {
    for rules in ["*.log\nout/\n", "*.log\r\nout/\r\n", "\u{feff}*.log\n\n# note\nout/  "] {
        let project = Project::plain(&["a.log", "keep.py", "out/a.py", "src/out"]);
        project.write(".gitignore", rules);
        project.write(".ignore", "keep.py");
        assert_eq!(project.files(), [".gitignore", ".ignore", "keep.py", "src/out"], "{rules:?}");
    }
}

#[test]
fn the_walk_lists_what_git_lists_from_any_folder() {
    let project = Project::committed(&["a/build/tracked.py", "a/tracked.log"]);
    project.write(".gitignore", "*.log\n/top.py\nbuild/\na/b/x.py\n*.{js,ts}\n**/gen/**\n[\n");
    project.write("a/.gitignore", "!keep.log\n/y.py\n!build/z.py\n");
    project.write(".git/info/exclude", "z.py\n");
    project.write("a/b/.gitignore", "!z.py\n");
    for folder in ["", "a/", "a/b/", "a/build/", "a/b/gen/"] {
        for name in ["top.py", "x.py", "y.py", "z.py", "q.log", "keep.log", "m.js", "m.{js,ts}"] {
            project.add(&[&format!("{folder}{name}")]);
        }
    }
    for folder in [".", "a", "a/b"].map(|folder| project.at(folder)) {
        let listed = folder.git("ls-files --cached --others --exclude-standard");
        let mut listed: Vec<&str> = listed.lines().collect();
        listed.sort_unstable();
        assert_eq!(folder.files(), listed);
    }
}

#[test]
fn a_tracked_file_comes_back_only_if_it_exists_and_is_no_dependency() {
    let project = Project::committed(&["out/a.py", "out/gone.py", "out/node_modules/x.js"]);
    project.write(".gitignore", "out");
    std::fs::remove_file(project.path.join("out/gone.py")).unwrap();
    assert_eq!(project.files(), [".gitignore", "out/a.py"]);
}

#[test]
fn a_root_that_the_repository_around_it_ignores_still_has_files() {
    let project = Project::committed(&[]);
    project.write(".gitignore", "*");
    project.add(&["scratch/a.py"]);
    assert_eq!(project.at("scratch").files(), ["a.py"]);
}

#[test]
fn another_repository_is_walked_by_its_own_rules_but_a_worktree_is_not() {
    let project = Project::committed(&["a.py"]);
    project.git("worktree add trees/one");
    project.write(".git/info/exclude", "*.js");
    project.add(&["vendor/b.js"]);
    project.git("init vendor");
    assert_eq!(project.files(), ["a.py", "vendor/b.js"]);
}

#[test]
fn limits_are_refusals() {
    let project = Project::plain(&["a.py", "long/name.py"]);
    let walk = |max_files| {
        let limits = Limits { files: max_files, source_bytes: 5, ..Limits::default() };
        Checkout::walk(
            &project.root(),
            Settings { limits, ..Settings::default() },
            &Progress::default(),
        )
    };
    assert_eq!(walk(1).unwrap_err().code(), "TOO_MANY_FILES");
    let (checkout, mut buffer) = (walk(2).unwrap(), b"something longer".to_vec());
    assert_eq!(checkout.read("a.py", &mut buffer).unwrap(), checkout.stamp("a.py").unwrap());
    assert_eq!(buffer, b"a.py\n");
    let error = checkout.read("long/name.py", &mut buffer).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::FileTooLarge);
}

#[test]
fn any_file_inside_can_be_read_and_nothing_else() {
    let project = Project::plain(&["node_modules/x/package.json", "../secret"]);
    let checkout = project.walk().with_ghosts(&[RepoPath::from_normal("gone.py")]);
    assert!(checkout.tree().id("gone.py").is_some());
    assert!(checkout.text("node_modules/x/package.json").is_some());
    let secret = project.path.join("../secret");
    for path in ["gone.py", "node_modules", "../secret", secret.to_str().unwrap()] {
        assert!(checkout.text(path).is_none() && checkout.stamp(path).is_err(), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn links_out_and_pipes_are_reported_and_never_read() {
    let project = Project::plain(&["src/a.py", "swapped.py", "../outside/secret"]);
    project.link("lib", "src");
    project.link("out", "../outside");
    let mut mkfifo = std::process::Command::new("mkfifo");
    mkfifo.args(["pipe.py", "src/.gitignore"]).current_dir(&project.path);
    assert!(mkfifo.status().unwrap().success());

    let checkout = project.walk();
    assert_eq!(checkout.tree().paths(), ["src/a.py", "swapped.py"]);
    let skipped: Vec<_> = checkout.skipped().iter().map(|(path, _)| path.as_str()).collect();
    assert_eq!(skipped, ["out", "pipe.py"]);
    assert_eq!(checkout.tree().find("lib/a.py"), checkout.tree().id("src/a.py"));
    assert_eq!(checkout.text("lib/a.py").unwrap(), "src/a.py\n");

    std::fs::remove_file(project.path.join("swapped.py")).unwrap();
    project.link("swapped.py", "../outside/secret");
    for path in ["out/secret", "pipe.py", "swapped.py"] {
        assert!(checkout.text(path).is_none() && checkout.stamp(path).is_err(), "{path}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_skipped_but_is_still_a_change() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::committed(&[]);
    std::fs::write(project.path.join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), "x").unwrap();
    assert_eq!(project.walk().skipped()[0].0, "caf\u{fffd}.py");
    assert_eq!(project.changes(), ["Added caf\u{fffd}.py"]);
}
