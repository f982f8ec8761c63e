//! Each file in `cases/` is a small project: `--- PATH` starts a file, and `--- PATH (deleted)`
//! is a ghost. Its snapshot holds the suites that are found, with their commands.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use knockon_model::{FileId, Files, MemoryFiles, RepoPath};
use knockon_runner::{command, find_suites};

#[test]
#[cfg_attr(windows, ignore = "the snapshots hold POSIX quoting")]
fn projects_have_their_suites() {
    for (name, case) in cases() {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, describe(&project(&case, str::to_owned)));
        });
    }
}

#[test]
fn a_bom_crlf_and_blank_lines_change_nothing() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    for (name, case) in cases() {
        let clean = describe(&project(&case, str::to_owned));
        assert_eq!(describe(&project(&case, windows)), clean, "{name}");
    }
}

#[test]
fn configuration_that_is_cut_short_is_survived() {
    for (name, case) in cases() {
        for eighths in 0..8 {
            let cut = |text: &str| text.chars().take(text.len() * eighths / 8).collect();
            let found = find_suites(&project(&case, cut));
            assert!(found.suites.iter().all(|suite| !suite.tests.is_empty()), "{name}");
        }
    }
}

#[test]
fn deep_nesting_is_refused_with_a_warning() {
    let config = format!("module.exports = {}", "[".repeat(100_000));
    let found = find_suites(&MemoryFiles::new([("jest.config.js", &*config), ("a.test.js", "")]));
    assert_eq!(found.warnings[0].code, "test_config_unclear");
    assert_eq!(found.suites[0].tests.len(), 1);
}

#[test]
fn a_long_list_folds_into_folders() {
    let fold = |config: &str, name: &str| {
        let tests =
            (0..900).map(|n| format!("tests/d{}/{}", n % 2, name.replace('N', &n.to_string())));
        let files = MemoryFiles::new(tests.chain([config.to_owned()]).map(|path| (path, "")));
        let suite = &find_suites(&files).suites[0];
        command(suite, files.tree(), Some(&suite.tests))
    };
    assert_eq!(fold("pytest.ini", "test_N.py"), "pytest tests/d0/ tests/d1/");
    assert_eq!(fold("vitest.config.ts", "N.test.ts"), "npx vitest run tests/d0/ tests/d1/");
    assert_eq!(fold("jest.config.js", "N.test.js"), "npx jest tests/d0/ tests/d1/");
    assert_eq!(fold("pytest.ini", "N/test_a.py"), "pytest");
}

fn cases() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.map(|path| (name(&path), fs::read_to_string(&path).unwrap())).collect()
}

fn project(case: &str, rewrite: impl Fn(&str) -> String) -> MemoryFiles {
    let case = format!("\n{}\n", case.replace('\r', ""));
    let (mut files, mut ghosts) = (Vec::new(), Vec::new());
    for file in case.split("\n--- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        match path.strip_suffix(" (deleted)") {
            Some(path) => ghosts.push(RepoPath::from_normal(path)),
            None => files.push((path, rewrite(text))),
        }
    }
    MemoryFiles::new(files).with_ghosts(&ghosts)
}

fn describe(files: &MemoryFiles) -> String {
    let (tree, found) = (files.tree(), find_suites(files));
    let list = |ids: &[FileId]| {
        ids.iter().map(|&id| tree.path(id).as_str()).collect::<Vec<_>>().join(", ")
    };
    let mut text = String::new();
    for suite in &found.suites {
        writeln!(text, "{} in {}\n  tests: {}", suite.name, suite.cwd, list(&suite.tests)).unwrap();
        writeln!(text, "  all: {}", command(suite, tree, None)).unwrap();
        writeln!(text, "  listed: {}", command(suite, tree, Some(&suite.tests))).unwrap();
        for input in &suite.inputs {
            writeln!(text, "  input of {}: {}, {}", input.scope, tree.path(input.file), input.role)
                .unwrap();
        }
    }
    writeln!(text, "test code: {}", list(&found.test_code)).unwrap();
    for warning in &found.warnings {
        writeln!(text, "{}: {}", warning.code, warning.message).unwrap();
    }
    text
}
