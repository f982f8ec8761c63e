//! Vitest loads `vitest.mjs` as a reporter.

use std::ffi::OsString;

use serde_json::Value;

use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::with_path;
use crate::findings::Findings;
use crate::javascript::{config, modules};

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) {
    let arguments = &start.arguments;
    if ["bench", "list", "init"].contains(&arguments.first())
        || arguments.has(&["--help", "-h", "--version", "-v"])
    {
        return;
    }
    let mut options = vec![modules::option(request, "--reporter=", "vitest.mjs")];
    launch.results = Some(modules::list(request.scratch));
    let settings = settings(request, start);
    // No trace follows the tests into a browser.
    let is_browser = |it: &String| it.starts_with("--browser");
    if request.coverage
        && (settings["browser"]["enabled"] == true || arguments.0.iter().any(is_browser))
    {
        options.extend(coverage(request, start, &settings["coverage"], launch));
    }
    launch.command = start.with_options(&launch.command, options);
}

fn settings(request: &Request, start: &Start) -> Value {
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
    // Vitest empties this folder.
    let reports = modules::path(request.scratch, "coverage");
    launch.coverage = Some(reports.join("lcov.info"));
    launch.rewrites_code = provider != "v8";
    vec![
        "--coverage.enabled".into(),
        format!("--coverage.provider={provider}").into(),
        "--coverage.reporter=lcovonly".into(),
        "--coverage.reportOnFailure".into(),
        with_path("--coverage.reportsDirectory=", &reports),
    ]
}
