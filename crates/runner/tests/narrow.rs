//! What a command leaves out, and how it is made to leave out more. The end-to-end tests run the results.

use std::ffi::OsString;
use std::path::Path;

use knockon_model::{MemoryFiles, RepoPath};
use knockon_runner::{LeftOut, Narrowed, Request, find_suites, narrow, scope, suites_of};

const GO_TEST: &str = "package a\nfunc TestA(t *testing.T) {}\n";
const RUST_TEST: &str = "#[test]\nfn a() {}\n";
const FILES: &[(&str, &str)] = &[
    ("site/package.json", "{}"),
    ("site/playwright.config.ts", "export default {}"),
    ("site/a.spec.ts", "import '@playwright/test'"),
    ("site/spared.spec.ts", "import '@playwright/test'"),
    ("go.mod", "module till\n"),
    ("a_test.go", GO_TEST),
    ("cart/a_test.go", GO_TEST),
    ("cart/spared_test.go", GO_TEST),
    ("name/spared_test.go", GO_TEST),
    ("Cargo.toml", "[workspace]\nmembers = [\"app\", \"words\"]\n"),
    ("app/Cargo.toml", "[package]\nname = \"app\"\n"),
    ("app/tests/prints.rs", RUST_TEST),
    ("app/tests/spared.rs", RUST_TEST),
    ("words/Cargo.toml", "[package]\nname = \"words\"\n"),
    ("words/tests/spared.rs", RUST_TEST),
    ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
    ("unit/package.json", r#"{"scripts": {"test": "vitest run"}}"#),
    ("unit/a.test.ts", ""),
    ("setup.js", ""),
    ("web/a.test.js", "require('node:test')"),
    ("web/spared.test.js", "require('node:test')"),
];

fn with_request<T>(folder: &str, command: &str, ask: impl FnOnce(Request) -> T) -> T {
    let files = MemoryFiles::new(FILES.iter().copied());
    let command: Vec<OsString> = command.split(' ').map(Into::into).collect();
    let (root, all) = (Path::new("/app"), find_suites(&files));
    let request = Request {
        command: &command,
        cwd: &root.join(folder),
        root,
        files: &files,
        suites: &all,
        scratch: root,
        coverage: false,
    };
    ask(request)
}

/// The command that leaves out the files named `spared`.
fn narrowed(folder: &str, command: &str) -> String {
    let spared = FILES.iter().filter(|(path, _)| path.contains("spared"));
    let files = spared.map(|(path, _)| RepoPath::from_normal(path)).collect();
    with_request(folder, command, |request| {
        let ((runner, suites), mut own) = (suites_of(&request).unwrap(), request.suites.clone());
        own.suites = suites.iter().map(|&at| own.suites[at].clone()).collect();
        match narrow(
            &Request { suites: &own, ..request },
            runner,
            &LeftOut { files, ..LeftOut::default() },
        )
        .unwrap()
        {
            Narrowed::Command(words) => words.join(" ".as_ref()).to_string_lossy().into_owned(),
            Narrowed::Nothing => "nothing".to_owned(),
            _ => "all".to_owned(),
        }
    })
}

#[test]
fn a_run_is_whole_only_if_no_argument_can_leave_a_test_out() {
    for (folder, command, expected) in [
        ("", "go test -v -count 1 -race ./...", "Whole"),
        ("", "go test -run TestA ./...", r#"Tests("-run")"#),
        ("", "go test -run=TestA/b ./...", "PartsOfTests"),
        ("", "go test ./... -args -test.short", r#"PartsOfTests("-short")"#),
        ("", "env GOFLAGS=-short go test ./...", "PartsOfTests"),
        ("", "go test", "Files"),
        ("cart", "go test ./...", "Files"),
        ("", "cargo test --workspace --no-fail-fast -- --nocapture", "Whole"),
        ("", "cargo test --workspace", "Filtered([EarlyStop])"),
        ("", "cargo test -p app", r#"[Files("-p"), Files"#),
        ("", "cargo test --workspace prints", r#"Tests("a name")"#),
        ("", "cargo nextest run --workspace", "EarlyStop"),
        ("", "npm test", "Whole"),
        ("", "node --test --test-name-pattern a", "Tests"),
        ("unit", "npx vitest run --reporter dot", "Whole"),
        ("unit", "npm test -- -t adds", r#"Tests("-t")"#),
        ("unit", "vitest a.test.ts:3", "Tests"),
        ("unit", "vitest --not-yet-invented", "Files"),
        ("site", "npx playwright test", "Whole"),
        ("site", "npx playwright test -g a", "Unknown"),
    ] {
        let found = with_request(folder, command, |it| {
            scope(&it, &suites_of(&it).map_or(Vec::new(), |it| it.1))
        });
        assert!(format!("{found:?}").contains(expected), "{command}: {found:?}");
    }
}

#[test]
fn what_the_user_named_is_narrowed_and_never_widened() {
    for (command, expected) in [
        ("go test ./...", "go test . ./cart"),
        (
            "go test -coverpkg ./... -v ./cart/... -run A",
            "go test -coverpkg ./... -v ./cart -run A",
        ),
        ("go test ./name ./new", "go test ./new"),
        ("go test ./name", "nothing"),
        ("go test", "go test"),
        ("go test till/...", "all"),
        ("cargo test --workspace", "cargo test -p app --test prints"),
        ("cargo nextest run --all-targets", "cargo nextest run --all-targets -p app"),
        ("cargo test -p words -p app a -- --exact", "cargo test -p app --test prints a -- --exact"),
        ("cargo test --workspace --exclude app", "nothing"),
        ("cargo test --features big", "all"),
        (
            "env INSTA_UPDATE=always cargo test",
            "env INSTA_UPDATE=always cargo test -p app --test prints",
        ),
        ("env INSTA_SNAPSHOT_REFERENCES_FILE=used.txt cargo test", "all"),
        ("node --test", "node --test web/a.test.js"),
        ("node -r ./setup.js --test web/*.js", "node -r ./setup.js --test web/a.test.js"),
        ("node --test web/spared.test.js", "nothing"),
        ("node --test built/*.js", "all"),
    ] {
        assert_eq!(narrowed("", command), expected, "{command}");
    }
    assert_eq!(narrowed("site", "npx playwright test"), "npx playwright test a.spec.ts");
    assert_eq!(narrowed("cart", "go test ./..."), "go test .");
}
