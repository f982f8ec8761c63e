//! Which commands are changed, and where. The end-to-end tests run the results.

use std::ffi::OsString;
use std::path::Path;

use knockon_model::{MemoryFiles, Suites};
use knockon_runner::{Request, instrument};
use proptest::prelude::*;

const JEST: &str = "--json --outputFile=/s/jest.json \
    --testResultsProcessor=/s/node_modules/knockon/jest-results.cjs \
    --filter=/s/node_modules/knockon/jest-filter.cjs";

/// The command that runs, in a package whose `test` is `script`.
fn launched(command: &str, script: &str) -> String {
    let manifest = serde_json::json!({"scripts": {"test": script, "unit": "jest --ci"}});
    let files = MemoryFiles::new([("package.json", manifest.to_string().as_str())]);
    let command: Vec<OsString> = command.split_whitespace().map(Into::into).collect();
    let (root, scratch, suites) = (Path::new("/app"), Path::new("/s"), &Suites::default());
    let request = Request {
        command: &command,
        cwd: root,
        root,
        files: &files,
        suites,
        scratch,
        coverage: false,
    };
    let words = instrument(&request).unwrap().0.command;
    words.join(" ".as_ref()).to_string_lossy().replace('\\', "/")
}

#[test]
fn options_reach_the_runner_behind_launchers_and_scripts() {
    for (command, script, separator) in [
        ("npx jest@30 src", "", ""),
        ("env A=1 pnpm exec jest", "", ""),
        ("yarn jest", "", ""),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "", ""),
        ("npm test", "tsc && cross-env A=1 jest", "-- "),
        ("npm.cmd test -- src", "jest", ""),
        ("npm test", "npm run unit", "-- -- "),
        ("pnpm test", "jest", ""),
        ("yarn run unit", "", ""),
    ] {
        assert_eq!(launched(command, script), format!("{command} {separator}{JEST}"));
    }
    assert_eq!(launched("jest -- a.js", ""), format!("jest {JEST} -- a.js"));
    assert_eq!(launched("go test -C a . -args -c", ""), "go test -C a -json . -args -c");
}

#[test]
fn a_command_stays_as_it_is_where_options_could_go_astray() {
    let scripts =
        ["jest && eslint .", "jest | tee log", "cd a && jest", "npm test", "jest a && jest b"];
    for script in scripts {
        assert_eq!(launched("npm test", script), "npm test", "{script}");
    }
    for command in [
        "npm test --workspaces",
        "docker run image jest",
        "echo jest",
        "node scripts/jest.js",
        "jest --listTests",
        "go vet ./...",
        "go test -bench .",
        "cargo test --no-run",
        "cargo test -- --list",
    ] {
        assert_eq!(launched(command, "jest"), command);
    }
}

proptest! {
    #[test]
    fn the_users_words_are_kept_in_order(
        command in "((npm|npx|yarn|pnpm|exec|run|test|jest|vitest|go|-C|--|-s|A=1|é) ){0,5}",
        script in "((npm|test|jest|vitest|&&|--|') ){0,4}",
    ) {
        let line = launched(&command, &script);
        let mut words = line.split(' ');
        prop_assert!(command.split_whitespace().all(|given| words.any(|word| word == given)));
    }
}
