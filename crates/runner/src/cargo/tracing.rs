//! Has Cargo build the workspace's own crates with LLVM's counters, and start each test through knockon.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::Deserialize;

use super::instrument::configuration;
use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::compiled::{self, wrapper};

/// With one of these, the tests are built or started in a way of the user's.
const OWN_OPTIONS: [&str; 5] =
    ["--target", "--target-dir", "--config", "--archive-file", "llvm-cov"];
const OWN_VARIABLES: [&str; 3] =
    ["CARGO_BUILD_TARGET", "LLVM_PROFILE_FILE", "RUSTC_WORKSPACE_WRAPPER"];

#[derive(Deserialize)]
struct Folders {
    target_directory: PathBuf,
    /// Since Cargo 1.91.
    build_directory: Option<PathBuf>,
}

/// Gives the options to add. Without any, the tests are not traced.
pub fn options(request: &Request, start: &Start, launch: &mut Launch) -> Option<Vec<OsString>> {
    (request.coverage && !is_customised(request, start) && !names_target_folder(request))
        .then_some(())?;
    let toolchain = start.arguments.0.first().filter(|it| it.starts_with('+'));
    has_profiler(request.cwd, toolchain.map(String::as_str)).then_some(())?;
    let manifest =
        start.arguments.value(&["--manifest-path"]).map(|it| format!("--manifest-path={it}"));
    let mut metadata = Command::new("cargo");
    metadata.args(toolchain).args(["metadata", "--no-deps", "--format-version=1"]).args(manifest);
    let folders: Folders = serde_json::from_str(&printed(metadata, request.cwd)?).ok()?;

    let words = compiled::wrapper_words(request, wrapper::CARGO)?;
    for name in wrapper::RESTORED {
        launch
            .env
            .extend(env::var_os(name).map(|it| (format!("{}{name}", wrapper::OLD).into(), it)));
    }
    // A program with counters writes them wherever it runs, so it must not replace the usual one.
    // The dependencies have none, and stay where they are.
    let (target, build) = (folders.target_directory.join("knockon"), folders.build_directory);
    launch.env.extend(build.map(|it| ("CARGO_BUILD_BUILD_DIR".into(), it.into())));
    launch.env.extend([
        ("CARGO_TARGET_DIR".into(), target.into()),
        ("RUSTC_WORKSPACE_WRAPPER".into(), words[0].clone().into()),
        (wrapper::WRAPS_RUSTC.into(), "1".into()),
        ("LLVM_PROFILE_FILE".into(), request.scratch.join("other-%m.profraw").into()),
    ]);
    if compiled::has_idle(request) {
        launch.env.push(("NEXTEST_NO_TESTS".into(), "pass".into()));
    }
    let runner = toml::Value::from(words.to_vec());
    Some(vec!["--config".into(), format!("target.'cfg(all())'.runner={runner}").into()])
}

/// Whether rustc comes with the library that writes the counters.
pub fn has_profiler(cwd: &Path, toolchain: Option<&str>) -> bool {
    let mut rustc = Command::new("rustc");
    rustc.args(toolchain).args(["--print", "target-libdir"]);
    let folder = printed(rustc, cwd).and_then(|it| fs::read_dir(it.trim()).ok());
    let mut names = folder.into_iter().flatten().flatten().map(|it| it.file_name());
    names.any(|it| it.to_string_lossy().starts_with("libprofiler_builtins"))
}

/// A test that starts `target/debug/NAME` would find an old build there, as traced ones go elsewhere.
fn names_target_folder(request: &Request) -> bool {
    let tree = request.files.tree();
    let sources = tree.paths().iter().filter(|path| path.ends_with(".rs"));
    let of_tests =
        sources.filter(|path| path.split('/').any(|it| it == "tests" || it == "tests.rs"));
    let names = |text: String| {
        ["target/debug", "target/release", "join(\"target\")"].iter().any(|it| text.contains(it))
    };
    of_tests.filter_map(|path| request.files.text(path)).any(names)
}

fn is_customised(request: &Request, start: &Start) -> bool {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let given =
        start.variables.0.iter().map(|it| it.split('=').next().unwrap_or_default().to_owned());
    let is_own = |name: String| {
        OWN_VARIABLES.contains(&&*name)
            || (name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER"))
    };
    let is_configured = |settings: toml::Table| {
        let targets = settings.get("target").and_then(|it| it.as_table()).into_iter().flatten();
        let build = settings.get("build");
        targets.into_iter().any(|(_, it)| it.get("runner").is_some())
            || ["target", "rustc-workspace-wrapper"]
                .iter()
                .any(|key| build.is_some_and(|it| it.get(key).is_some()))
    };
    start.arguments.has(&OWN_OPTIONS)
        || start.variables.has(&["CARGO_TARGET_DIR"])
        || start.variable("RUSTFLAGS").contains("instrument-coverage")
        || names.chain(given).any(is_own)
        || configuration(request).any(is_configured)
}

pub(super) fn printed(mut command: Command, cwd: &Path) -> Option<String> {
    let output = command.current_dir(cwd).stdin(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
