//! Jest writes JSON whatever its reporters are.

use std::ffi::OsString;

use serde_json::Value;

use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::with_path;
use crate::findings::{Findings, upwards};
use crate::javascript::package::manifest;
use crate::javascript::{config, modules};

pub const NO_THRESHOLD: &str = "--coverageThreshold={}";
const RUNS_NOTHING: [&str; 7] =
    ["--help", "-h", "--version", "--listTests", "--showConfig", "--clearCache", "--init"];

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) {
    let (arguments, mut options) = (&start.arguments, Vec::new());
    if arguments.has(&RUNS_NOTHING) {
        return;
    }
    let settings = settings(request, start);
    match (arguments.is_on(&["--json"]), arguments.value(&["--outputFile", "--output-file"])) {
        (true, Some(own)) => {
            let report = request.root.join(start.folder.as_str()).join(own);
            launch.results = Some(report);
        }
        (false, None) => {
            let report = request.scratch.join("jest.json");
            options.extend(["--json".into(), with_path("--outputFile=", &report)]);
            options.extend(reporters_for_bail(request, start, &settings));
            if !arguments.has(&["--testResultsProcessor", "--test-results-processor"])
                && settings.get("testResultsProcessor").is_none()
            {
                options.push(modules::option(
                    request,
                    "--testResultsProcessor=",
                    "jest-results.cjs",
                ));
            }
            launch.results = Some(report);
        }
        _ => launch.notes.push(
            "Jest's results are recorded with both of --json and --outputFile, or with neither"
                .to_owned(),
        ),
    }
    // The filter loads the tracer, and hides these options. A selection has added it already.
    if !arguments.has(&["--filter", "--skipFilter"]) {
        match settings.get("filter") {
            None => options.push(modules::option(request, "--filter=", "jest-filter.cjs")),
            Some(_) if !request.coverage => {}
            Some(_) => launch.notes.push(
                "Jest takes one filter, and the project has its own, so its tests are not traced"
                    .to_owned(),
            ),
        }
    }
    launch.command = start.with_options(&launch.command, options);
}

/// A reporter on the command line replaces the configured ones, so those are named again. That is
/// not possible for one with options.
fn reporters_for_bail(request: &Request, start: &Start, settings: &Value) -> Vec<OsString> {
    let bails = start.arguments.has(&["--bail", "-b"]) || settings.get("bail").is_some();
    let names: Option<Vec<_>> = match settings.get("reporters") {
        _ if start.arguments.has(&["--reporters"]) => Some(Vec::new()),
        Some(configured) => config::entries(configured).iter().map(Value::as_str).collect(),
        None => Some(vec!["default"]),
    };
    let Some(names) = names.filter(|_| bails) else { return Vec::new() };
    let named = names.into_iter().map(|name| format!("--reporters={name}").into());
    named.chain([modules::option(request, "--reporters=", "jest-bail.cjs")]).collect()
}

fn settings(request: &Request, start: &Start) -> Value {
    let mut findings = Findings::new(request.files);
    let given = start.arguments.value(&["--config", "-c"]).and_then(|it| start.folder.join(it));
    let home = upwards(&start.folder).find(|folder| {
        findings.has(folder, "package.json")
            || config::find(&findings, folder, &["jest.config"]).is_some()
    });
    let home = home.unwrap_or_else(|| start.folder.clone());
    match given.or_else(|| config::find(&findings, &home, &["jest.config"])) {
        Some(file) => config::load(&mut findings, &file).value,
        None => manifest(&mut findings, &home)["jest"].clone(),
    }
}
