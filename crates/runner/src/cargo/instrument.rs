//! cargo-nextest writes JUnit when a configuration file says so. `cargo test` writes no report.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use knockon_model::RepoPath;
use toml::{Table, Value};

use crate::command::launch::{FollowUp, Launch};
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::command::words::variable;
use crate::command::words::with_path;
use crate::findings::upwards;

/// The options of `cargo test` that mean the same to nextest.
const SHARED: &str = "-p --package --workspace --all --exclude --lib --bin --bins --test --tests \
    --example --examples --all-targets -F --features --all-features --no-default-features -r \
    --release --target --target-dir --manifest-path --locked --frozen --offline --no-fail-fast";
const SHARED_BY_TESTS: &str = "--exact --skip --ignored --include-ignored --nocapture";

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
    let mut options = Vec::new();
    if start.arguments.has(&["--no-run", "--help", "-h"]) {
        return Ok(());
    }
    let toolchain = usize::from(start.arguments.first().starts_with('+'));
    let verb = start.begin.unwrap_or(0) + toolchain;
    let is_cargo_test = matches!(start.arguments.0[toolchain].as_str(), "test" | "t");
    if is_cargo_test {
        if let Some(obstacle) = obstacle(request, start) {
            launch.notes.push(format!("`cargo test` writes no report, and {obstacle}"));
            return Ok(());
        }
        launch.notes.push(
            "`cargo nextest run` stands in for `cargo test`, which writes no report; doctests \
             run after it and count in the status, but are not recorded"
                .to_owned(),
        );
        let follow_up =
            |command| FollowUp { command, name: "the doctests", failed: 100, no_tests: 4 };
        launch.follow_up = super::doctests::command(request, start, verb).map(follow_up);
        // Else one failure cancels tests that `cargo test` would have run.
        options
            .extend((!start.arguments.has(&["--no-fail-fast"])).then(|| "--no-fail-fast".into()));
    }
    let report = own_report(request, start).unwrap_or_else(|| request.scratch.join("nextest.xml"));
    let file = request.scratch.join("nextest.toml");
    let path = Value::from(request.scratch.join("nextest.xml").to_string_lossy().as_ref());
    fs::write(&file, format!("[profile.default.junit]\npath = {path}\n"))?;
    options.extend(["--tool-config-file".into(), with_path("knockon:", &file)]);
    launch.command = start.with_options(&launch.command, options);
    if is_cargo_test {
        launch.command.splice(verb..=verb, ["nextest".into(), "run".into()]);
    }
    if request.coverage && can_measure(request, start) {
        let lcov = request.scratch.join("lcov.info");
        let measured = ["llvm-cov", "nextest", "--lcov", "--output-path"].map(Into::into);
        launch.command.splice(verb..verb + 2, measured.into_iter().chain([lcov.clone().into()]));
        launch.coverage = Some(lcov);
    }
    launch.results = Some(report);
    Ok(())
}

/// Why nextest cannot stand in for this `cargo test`.
fn obstacle(request: &Request, start: &Start) -> Option<String> {
    let unknown = |known: &str, word: &str| {
        let name = word.split('=').next().unwrap_or(word);
        (word.starts_with('-') && !known.split(' ').any(|it| it == name)).then(|| name.to_owned())
    };
    let for_tests = request.command.iter().skip(start.end + 1);
    let mut for_tests = for_tests.filter_map(|it| unknown(SHARED_BY_TESTS, &it.to_string_lossy()));
    let own = start.arguments.0.iter().find_map(|word| unknown(SHARED, word));
    if let Some(option) = own.or_else(|| for_tests.next()) {
        return Some(format!(
            "nextest does not share its `{option}`; use `knockon run -- cargo nextest run`"
        ));
    }
    (!has_subcommand(request, start, "nextest")).then(|| {
        "nextest is not installed; install it with `cargo install --locked cargo-nextest`".into()
    })
}

/// Whether cargo-llvm-cov can run these tests without first asking to install LLVM's tools.
fn can_measure(request: &Request, start: &Start) -> bool {
    let has_tools = || {
        let mut rustc = Command::new("rustc");
        let printed = rustc.args(["--print", "target-libdir"]).current_dir(request.cwd).output();
        let folder = printed.ok().and_then(|it| String::from_utf8(it.stdout).ok());
        let program = format!("llvm-cov{}", std::env::consts::EXE_SUFFIX);
        folder.is_some_and(|it| Path::new(it.trim()).with_file_name("bin").join(program).is_file())
    };
    // It reads the other options as its own, and another toolchain has other tools.
    let own = ["--target", "--target-dir", "--archive-file", "--config", "--color"];
    ["test", "t", "nextest"].contains(&start.arguments.first())
        && name(&start.program) == "cargo"
        && !start.arguments.has(&own)
        && (!variable("LLVM_COV").is_empty() || has_tools())
        && has_subcommand(request, start, "llvm-cov")
}

fn has_subcommand(request: &Request, start: &Start, subcommand: &str) -> bool {
    let mut cargo = Command::new(&start.program);
    cargo.args([subcommand, "--version"]).current_dir(request.cwd).stdin(Stdio::null());
    cargo.output().is_ok_and(|output| output.status.success())
}

/// Where the project's own configuration, which outranks a tool's, puts the report.
fn own_report(request: &Request, start: &Start) -> Option<PathBuf> {
    let text = |folder: &_, name| request.files.text(&RepoPath::join(folder, name)?);
    let given = start.arguments.value(&["--manifest-path"]).and_then(|it| start.folder.join(it));
    let folder = given.unwrap_or_else(|| start.folder.clone());
    let (workspace, settings) = upwards(&folder).find_map(|folder| {
        let settings = text(&folder, ".config/nextest.toml")?.parse::<Table>().ok()?;
        Some((folder, Value::Table(settings)))
    })?;
    let chosen = start.arguments.value(&["--profile", "-P"]);
    let profile = chosen.map_or_else(|| start.variable("NEXTEST_PROFILE"), str::to_owned);
    let profile = if profile.is_empty() { "default" } else { &profile };
    let path = |name| settings.get("profile")?.get(name)?.get("junit")?.get("path")?.as_str();
    let store = settings.get("store").and_then(|it| it.get("dir")?.as_str());
    let store = request.root.join(workspace.as_str()).join(store.unwrap_or("target/nextest"));
    Some(store.join(profile).join(path(profile).or(path("default"))?))
}
