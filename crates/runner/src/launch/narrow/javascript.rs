//! Jest and Vitest read what to leave out from a module, so no list is too long.

use std::ffi::OsString;
use std::{fs, io};

use serde_json::json;

use super::{LeftOut, Narrowed};
use crate::launch::words::with_path;
use crate::launch::{Launch, Request, Start, vitest};

const JEST_FILTER: &str = include_str!("../../../plugin/jest-filter.cjs");
const VITEST_REPORTER: &str = include_str!("../../../plugin/vitest-reporter.mjs");

pub fn jest(request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
    if start.arguments.has(&["--filter", "--skipFilter"]) {
        return Ok(Narrowed::OutOfReach("Jest takes one --filter, and the command has its own"));
    }
    let filter = write(request, left_out, "filter.cjs", JEST_FILTER, "--filter=")?;
    Ok(with_options(request, start, vec![filter]))
}

pub fn vitest(request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
    let settings = vitest::settings(request, start);
    let mut options = Vec::new();
    if !start.arguments.has(&["--reporter"]) {
        // A reporter on the command line replaces the configured ones.
        let mut lost = Launch::default();
        let names = vitest::configured_reporters(&settings, &mut lost);
        if names.contains(&"junit") || !lost.notes.is_empty() {
            let paths = left_out.iter().filter_map(|path| path.relative_to(&start.folder));
            let excluded = paths.map(|path| format!("--exclude={}", escaped(path)).into());
            return Ok(with_options(request, start, excluded.collect()));
        }
        options.extend(names.iter().map(|name| format!("--reporter={name}").into()));
    }
    options.push(write(request, left_out, "reporter.mjs", VITEST_REPORTER, "--reporter=")?);
    Ok(with_options(request, start, options))
}

/// Writes a module with the list beside it, and returns the option that names the module.
fn write(
    request: &Request,
    left_out: &LeftOut,
    name: &str,
    source: &str,
    option: &str,
) -> io::Result<OsString> {
    let list = json!({ "root": request.root.to_string_lossy(), "files": left_out });
    fs::write(request.scratch.join("left-out.json"), list.to_string())?;
    let module = request.scratch.join(name);
    fs::write(&module, source)?;
    Ok(with_path(option, &module))
}

fn with_options(request: &Request, start: &Start, mut options: Vec<OsString>) -> Narrowed {
    if !start.arguments.has(&["--passWithNoTests", "--pass-with-no-tests"]) {
        options.push("--passWithNoTests=true".into());
    }
    let mut launch = Launch { command: request.command.to_vec(), ..Launch::default() };
    launch.add(start, options);
    Narrowed::Command(launch.command)
}

/// A glob that matches `path` alone.
fn escaped(path: &str) -> String {
    let escape = |c: char| "\\*?[]{}()!+@|".contains(c).then_some('\\').into_iter().chain([c]);
    path.chars().flat_map(escape).collect()
}
