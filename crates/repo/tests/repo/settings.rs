//! Users' git settings and environments.

use std::process::Command;

use knockon_model::Explain;

use crate::project::Project;

/// What the crate says about `project` in a process with `variables`. That process is this test
/// binary again, because a test cannot safely change its own environment.
fn answer(project: &Project, variables: &[(&str, &str)]) -> String {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "settings::the_environment_is_obeyed_or_overruled", "--nocapture"])
        .env("KNOCKON_TEST_PROJECT_CHILD", "1")
        .envs(variables.iter().copied())
        .current_dir(&project.path)
        .output()
        .unwrap();
    String::from_utf8(output.stderr).unwrap().trim_end().to_owned()
}

fn print_answer() {
    use knockon_model::{Files, Progress};
    use knockon_repo::{Checkout, Git, Root};
    let result = Root::discover(None, &std::env::current_dir().unwrap()).and_then(|root| {
        let git = Git::open(&root).unwrap();
        let changes = git.changes(&git.base(None, &|_| None)?)?;
        let lines: Vec<_> = changes.iter().map(|change| change.lines().to_string()).collect();
        let checkout = Checkout::walk(&root, Default::default(), &Progress::default())?;
        Ok(format!("{:?} {}", checkout.tree().paths(), lines.join(" ")))
    });
    eprintln!("{}", result.unwrap_or_else(|error| error.code().to_owned()));
}

#[test]
fn the_environment_is_obeyed_or_overruled() {
    if std::env::var_os("KNOCKON_TEST_PROJECT_CHILD").is_some() {
        return print_answer();
    }
    let project = Project::committed(&["a.py"]);
    project.write("a.py", "a.py\nmore\n");
    project.add(&["b.tmp"]);
    let inside = |name: &str| project.path.join(name).to_str().unwrap().replace('\\', "/");
    project.write("../excludes", "*.tmp");
    project.write("../config", format!("[core]\nexcludesFile = {}\n", inside("../excludes")));
    let (config, home) = (inside("../config"), project.path.to_str().unwrap());
    let usual = r#"["a.py", "b.tmp"] 2 1"#;
    let cases: [(&[(&str, &str)], &str); 6] = [
        (&[("GIT_DIFF_OPTS", "-u9"), ("GIT_EXTERNAL_DIFF", "absent")], usual),
        (&[("GIT_DIR", "absent"), ("GIT_INDEX_FILE", "absent")], usual),
        (&[("GIT_CONFIG_GLOBAL", &config)], r#"["a.py"] 2"#),
        (&[("HOME", home), ("USERPROFILE", home)], "NO_PROJECT"),
        (&[("PATH", home)], "GIT_MISSING"),
        (
            &[
                ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"),
                ("GIT_CONFIG_GLOBAL", &config),
                ("GIT_CONFIG_NOSYSTEM", "1"),
                ("GIT_CONFIG_COUNT", "0"),
            ],
            "DUBIOUS_OWNERSHIP",
        ),
    ];
    for (variables, expected) in cases {
        assert_eq!(answer(&project, variables), expected, "{variables:?}");
    }
}

#[test]
fn diff_settings_change_nothing_and_start_no_program() {
    let project = Project::committed(&["é.py"]);
    project.write("é.py", "first\né.py\nlast\n");
    project.write(".git/info/attributes", "* diff=custom");
    for setting in [
        "color.ui always",
        "core.quotePath false",
        "core.fsmonitor 'echo > ran'",
        "diff.context 9",
        "diff.interHunkContext 9",
        "diff.mnemonicPrefix true",
        "diff.srcPrefix old/",
        "diff.external 'echo > ran'",
        "diff.custom.command 'echo > ran'",
        "diff.custom.textconv 'echo > ran'",
        "status.showUntrackedFiles no",
    ] {
        project.git(&format!("config {setting}"));
    }
    assert_eq!(project.changes(), ["Modified é.py 1,3"]);
    assert!(!project.path.join("ran").exists());
}

#[test]
fn converted_line_endings_are_no_change() {
    let project = Project::committed(&["a.py"]);
    project.git("config core.autocrlf true");
    project.write("a.py", "a.py\r\nmore\r\n");
    assert_eq!(project.changes(), ["Modified a.py 2"]);
}
