//! How a command is made to leave out test files. The end-to-end tests run the results.

use std::ffi::OsString;
use std::path::Path;

use knockon_model::{MemoryFiles, RepoPath};
use knockon_runner::{Narrowed, Request, find_suites, narrow, suites_of};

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
    ("setup.js", ""),
    ("web/a.test.js", "require('node:test')"),
    ("web/spared.test.js", "require('node:test')"),
];

/// The command that leaves out the files named `spared`.
fn narrowed(folder: &str, command: &str) -> String {
    let files = MemoryFiles::new(FILES.iter().copied());
    let spared = FILES.iter().filter(|(path, _)| path.contains("spared"));
    let left_out = spared.map(|(path, _)| RepoPath::from_normal(path)).collect();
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
    let mut own = all.clone();
    own.suites = suites_of(&request).unwrap().1.iter().map(|&at| all.suites[at].clone()).collect();
    match narrow(&Request { suites: &own, ..request }, &left_out).unwrap() {
        Narrowed::Command(words) => words.join(" ".as_ref()).to_string_lossy().into_owned(),
        Narrowed::Nothing => "nothing".to_owned(),
        Narrowed::OutOfReach(_) => "all".to_owned(),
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
