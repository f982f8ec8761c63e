//! What people and servers write: knockon.toml, clients' files, command lines, the artifact index,
//! and the answers of MCP servers and models. Nothing here starts a program or opens a socket.
#![no_main]

#[path = "../../crates/discovery/src/machine"]
mod machine {
    pub mod command;
    pub mod role;
    pub mod secrets;
}
#[path = "../../crates/discovery/src/probe"]
#[expect(dead_code)]
mod probe {
    pub mod failure;
    pub mod items;
    pub mod rpc;
}

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use knockon_artifacts::prompt::Order;
use knockon_artifacts::{Format, Tree};
use knockon_discovery::clients::{Client, Os, Places};
use knockon_discovery::install::{self, Status};
use knockon_discovery::{Prompt, PromptArgument, Resource, ResourceTemplate, Tool, config};
use knockon_model::{ArtifactSettings, Files, MemoryFiles, Suites, text};
use knockon_repo::Root;
use knockon_runner::{BEHIND_ANY_COMMAND, LeftOut, Request};
use serde_json::Value;
use tempfile::TempDir;

use crate::machine::command::{Command, untitled};
use crate::probe::{items, rpc};

/// All in the project, which is not trusted, so no input can name a file outside it. Between them,
/// they have each format and each syntax for variables.
const CLIENTS: [&str; 5] = [
    ".mcp.json",
    ".vscode/mcp.json",
    "opencode.json",
    ".codex/config.toml",
    ".continue/mcpServers/a.yaml",
];
const OTHERS: [&str; 3] = ["knockon.toml", ".env", ".artifacts/.index.json"];
/// Only `init` reads this one.
const GOOSE: &str = "user/.config/goose/config.yaml";

static SCRATCH: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
/// Each file in it is a link to `input`.
static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = SCRATCH.path().canonicalize().unwrap().join("project");
    fs::create_dir_all(project.join(".artifacts/a.py")).unwrap();
    fs::write(project.join(".artifacts/a.py/summary.md"), "A").unwrap();
    fs::write(project.join("input"), "").unwrap();
    for name in CLIENTS.into_iter().chain(OTHERS).chain([GOOSE]) {
        fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        fs::hard_link(project.join("input"), project.join(name)).unwrap();
    }
    project
});
static FILES: LazyLock<MemoryFiles> = LazyLock::new(|| {
    MemoryFiles::new([
        ("package.json", r#"{"scripts": {"test": "jest", "unit": "node --test"}}"#),
        ("a.test.js", ""),
        ("go.mod", "module a"),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {}"),
        ("Cargo.toml", "[package]\nname = 'a'"),
        ("tests/a.rs", "#[test]\nfn a() {}"),
    ])
});
static SUITES: LazyLock<Suites> = LazyLock::new(|| knockon_runner::find_suites(&*FILES));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = text::decode(bytes);
    fs::write(PROJECT.join("input"), bytes).unwrap();
    clients(if bytes.len().is_multiple_of(2) { Os::Linux } else { Os::Windows });
    let root = Root::discover(Some(&PROJECT), &PROJECT).unwrap();
    let _ = knockon_repo::config::load(&root);
    let _ = knockon_repo::config::Edit::of_artifacts_root(&root, "docs");
    if let Ok(listing) = Tree::open(&PROJECT, &PROJECT, &ArtifactSettings::default()).entries() {
        assert_eq!(listing.entries.len(), 1, "the index hid a document, or made one up");
    }
    command_line(text.lines().next().unwrap_or_default());
    answers(&text);
});

fn clients(os: Os) {
    let mut places = Places {
        os,
        home: PROJECT.join("nobody"),
        project: Some(PROJECT.clone()),
        trust_project: false,
        env: [("TOKEN".to_owned(), "plum-tree-41".to_owned())].into(),
        root: PROJECT.join("nothing"),
    };
    config::read(&places, &[]);
    (places.os, places.home) = (Os::Linux, PROJECT.join("user"));
    let request = install::Request {
        variables: &["GEMINI_API_KEY"],
        places: &places,
        command: "/bin/knockon",
        root: PROJECT.to_str().unwrap(),
        root_is_found: true,
        user: false,
        dry_run: true,
    };
    for id in ["claude-code", "opencode", "codex", "goose"] {
        let change = install::install(Client::by_id(id).unwrap(), &request);
        assert_eq!(
            change.diff.is_empty(),
            !matches!(change.status, Status::Added | Status::Updated)
        );
    }
}

fn command_line(line: &str) {
    let _ = knockon_discovery::given_command(line, &[line.to_owned()]);
    let _ = knockon_discovery::given_url(line, &[line.to_owned()]);
    let words = Vec::from_iter(line.split(' ').map(str::to_owned));
    machine::secrets::in_line(&words);
    for words in [&words, &untitled(&[line.to_owned()])] {
        if let Some(command) = Command::parse(words) {
            machine::role::of(&command);
            machine::role::name(&command);
        }
    }
    // Not `prepare`, which asks the command's program for its version.
    let request = Request {
        command: &Vec::from_iter(words.iter().map(OsString::from)),
        cwd: Path::new("/app"),
        root: Path::new("/app"),
        files: &*FILES,
        suites: &SUITES,
        scratch: SCRATCH.path(),
        coverage: false,
    };
    let runner = knockon_runner::suites_of(&request).map_or(BEHIND_ANY_COMMAND, |it| it.0);
    let files = FILES.tree().paths().iter().cloned().collect();
    knockon_runner::narrow(&request, runner, &LeftOut { files, ..LeftOut::default() }).unwrap();
}

fn answers(text: &str) {
    rpc::sort(text.as_bytes(), &1.into());
    if let Ok(item) = serde_json::from_str::<Value>(text) {
        let _ = (items::tool(&item), items::prompt(&item));
        let _ = (items::resource(&item), items::template(&item));
    }
    for (types, format) in [(vec![], Format::Markdown), (vec!["summary".into()], Format::Json)] {
        if let Ok(drafts) = (Order { prompt: String::new(), types, format }).read(text) {
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
            assert!(drafts.documents.iter().all(|draft| draft.kind.bytes().all(is_plain)));
        }
    }
}
