//! cargo-nextest writes JUnit when a configuration file says so.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use knockon_model::RepoPath;
use toml::{Table, Value};

use super::output::{CargoFilter, Style};
use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::with_path;
use crate::findings::upwards;

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
    let (file, report) =
        (request.scratch.join("nextest.toml"), request.scratch.join("nextest.xml"));
    let path = Value::from(report.to_string_lossy().as_ref());
    fs::write(&file, format!("[profile.default.junit]\npath = {path}\n"))?;
    let options = vec!["--tool-config-file".into(), with_path("knockon:", &file)];
    launch.command = start.with_options(&launch.command, options);
    launch.results = Some(own_report(request, start).unwrap_or(report));
    // A failed build shows only in the output. On a terminal, nextest keeps it for its progress bar.
    if !io::stderr().is_terminal() {
        let log = request.scratch.join("cargo.log");
        launch.log = Some(log.clone());
        launch.filter = Some(Arc::new(CargoFilter { log, style: Style::Nextest }));
    }
    Ok(())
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
