//! The doctests that `cargo test` would have run, and nextest does not.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::command::request::{Request, Start};

/// With one of these, `cargo test` runs no doctest.
const TARGETS: &str = "--lib --bin --bins --test --tests --example --examples --all-targets";

/// The user's command with `--doc` after the word at `verb`.
pub fn command(request: &Request, start: &Start, verb: usize) -> Option<Vec<OsString>> {
    let targets: Vec<_> = TARGETS.split(' ').collect();
    if start.arguments.has(&targets) || has_doctests(request, start) == Some(false) {
        return None;
    }
    let mut command = request.command.to_vec();
    command.insert(verb + 1, "--doc".into());
    Some(command)
}

/// `cargo test --doc` fails where no chosen package has a library. `None` if cargo does not tell.
fn has_doctests(request: &Request, start: &Start) -> Option<bool> {
    let mut cargo = Command::new(&start.program);
    cargo.args(["metadata", "--no-deps", "--format-version", "1"]);
    if let Some(path) = start.arguments.value(&["--manifest-path"]) {
        cargo.args(["--manifest-path", path]);
    }
    let output = cargo.current_dir(request.cwd).stdin(Stdio::null()).output().ok()?;
    let metadata: Value = serde_json::from_slice(&output.stdout).ok()?;
    let packages = metadata["packages"].as_array()?;
    let named = start.arguments.values(&["-p", "--package"]);
    let chosen: Vec<_> = if start.arguments.has(&["--workspace", "--all"]) {
        let excluded = start.arguments.values(&["--exclude"]);
        packages.iter().filter(|it| !excluded.iter().any(|name| it["name"] == *name)).collect()
    } else if named.is_empty() {
        let usual = metadata["workspace_default_members"].as_array()?;
        packages.iter().filter(|it| usual.contains(&it["id"])).collect()
    } else {
        let find = |name: &&str| packages.iter().find(|it| it["name"] == *name);
        named.iter().map(find).collect::<Option<_>>()?
    };
    let mut targets = chosen.iter().filter_map(|it| it["targets"].as_array()).flatten();
    Some(targets.any(|target| target["doctest"] == true))
}
