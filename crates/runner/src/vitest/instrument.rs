//! Vitest writes JUnit beside its other reporters.

use std::ffi::OsString;

use serde_json::Value;

use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::variable;
use crate::command::words::with_path;
use crate::findings::Findings;
use crate::javascript::config;

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) {
    let arguments = &start.arguments;
    if ["bench", "list", "init"].contains(&arguments.first())
        || arguments.has(&["--help", "-h", "--version", "-v"])
    {
        return;
    }
    let settings = settings(request, start);
    let mut options = results(request, start, &settings, launch);
    if request.coverage {
        options.extend(coverage(request, start, &settings["coverage"], launch));
    }
    launch.command = start.with_options(&launch.command, options);
}

pub fn settings(request: &Request, start: &Start) -> Value {
    let mut findings = Findings::new(request.files);
    let root = start.arguments.value(&["--root", "-r"]).and_then(|it| start.folder.join(it));
    let root = root.unwrap_or_else(|| start.folder.clone());
    let file = match start.arguments.value(&["--config", "-c"]) {
        Some(given) => root.join(given),
        None => crate::findings::upwards(&root)
            .find_map(|folder| config::find(&findings, &folder, &["vitest.config", "vite.config"])),
    };
    file.map_or(Value::Null, |file| config::load(&mut findings, &file).value["test"].clone())
}

fn results(
    request: &Request,
    start: &Start,
    settings: &Value,
    launch: &mut Launch,
) -> Vec<OsString> {
    let mut reporters = start.arguments.values(&["--reporter"]);
    let given = reporters.len();
    // A reporter on the command line replaces the configured ones, so they are named again.
    if reporters.is_empty() {
        reporters = configured_reporters(settings, launch);
    }
    // The user's own JUnit file is found after the run.
    if reporters.contains(&"junit") {
        return Vec::new();
    }
    let has_one_file = start.arguments.has(&["--outputFile"]) || settings["outputFile"].is_string();
    if has_one_file {
        launch.notes.push(
            "Vitest's `outputFile` leaves no room for a second report; name its reporter, as in \
             `--outputFile.json=FILE`"
                .to_owned(),
        );
        return Vec::new();
    }
    let report = request.scratch.join("vitest.xml");
    let added = reporters[given..].iter().chain(&["junit"]);
    let mut options: Vec<OsString> = added.map(|it| format!("--reporter={it}").into()).collect();
    let own = start.arguments.value(&["--outputFile.junit"]);
    options.extend(own.is_none().then(|| with_path("--outputFile.junit=", &report)));
    launch.results = own.is_none().then_some(report);
    options
}

pub fn configured_reporters<'a>(settings: &'a Value, launch: &mut Launch) -> Vec<&'a str> {
    let entries = settings.get("reporters").map_or(&[][..], config::entries);
    let mut names: Vec<_> =
        entries.iter().filter_map(|it| it.as_str().or(it[0].as_str())).collect();
    if names.len() < entries.len() || settings.get("reporters").is_some_and(Value::is_null) {
        launch.notes.push(
            "reporters that Vitest's configuration computes are left out; name them with --reporter"
                .to_owned(),
        );
    }
    if names.is_empty() {
        names.push("default");
        names.extend((variable("GITHUB_ACTIONS") == "true").then_some("github-actions"));
    }
    names
}

fn coverage(
    request: &Request,
    start: &Start,
    settings: &Value,
    launch: &mut Launch,
) -> Vec<OsString> {
    let is_coverage = |it: &String| it.starts_with("--coverage") || it.starts_with("--no-coverage");
    // What the user measures goes where the user put it.
    if start.arguments.0.iter().any(is_coverage) || settings["enabled"] == true {
        return Vec::new();
    }
    let folder = request.root.join(start.folder.as_str());
    let is_installed = |provider: &&str| {
        let package = format!("node_modules/@vitest/coverage-{provider}");
        folder.ancestors().any(|folder| folder.join(&package).is_dir())
    };
    let providers = settings["provider"].as_str().map_or(vec!["v8", "istanbul"], |it| vec![it]);
    let Some(provider) = providers.into_iter().find(is_installed) else { return Vec::new() };
    if settings.get("thresholds").is_some() {
        launch.notes.push(
            "coverage is not measured, as Vitest's thresholds could fail the run; add --coverage"
                .to_owned(),
        );
        return Vec::new();
    }
    // Vitest empties this folder.
    let reports = request.scratch.join("coverage");
    launch.coverage = Some(reports.join("lcov.info"));
    vec![
        "--coverage.enabled".into(),
        format!("--coverage.provider={provider}").into(),
        "--coverage.reporter=lcovonly".into(),
        "--coverage.reportOnFailure".into(),
        with_path("--coverage.reportsDirectory=", &reports),
    ]
}
