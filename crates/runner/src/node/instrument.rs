//! `node --test` writes results through a further reporter, and loads the tracer.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use url::Url;

use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::{Words, name, variable, with_path};
use crate::javascript::modules;

const DESTINATION: &str = "--test-reporter-destination";
/// An unknown reporter or option would stop Node before any test.
const OLDEST: (u32, u32) = (20, 11);

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) {
    let program = if name(&start.program) == "node" { &start.program } else { "node" };
    let Some(version) = version(request, program) else { return };
    if version < OLDEST {
        launch.notes.push("results of `node --test` need Node.js 20.11 or later".to_owned());
        return;
    }
    let inherited = variable("NODE_OPTIONS");
    let mut given = Words(shlex::split(&inherited).unwrap_or_default());
    given.0.extend(start.arguments.0.iter().cloned());
    let reporters = given.values(&["--test-reporter"]).len();

    let mut options = own_reporter(request);
    if request.coverage && given.has(&["--experimental-test-coverage"]) {
        let lcov = request.scratch.join("lcov.info");
        options.push("--test-reporter=lcov".into());
        options.push(with_path(&format!("{DESTINATION}="), &lcov));
        launch.coverage = Some(lcov);
    }
    // Reporters and destinations pair up in order, and only a lone reporter may go without one.
    options.extend((reporters == 0).then(|| usual_reporter(version)));
    if reporters <= 1 && !given.has(&[DESTINATION]) {
        options.push(format!("{DESTINATION}=stdout").into());
    }

    // Node takes no option after a file, so they cannot be added to the end of a script.
    if start.begin.is_some() && !inherited.contains("--test-reporter") {
        let test = start.arguments.0.iter().position(|word| word == "--test");
        let is_tsx = name(&start.program) == "tsx";
        let at = start.begin.unwrap_or(0) + test.filter(|_| is_tsx).unwrap_or(0);
        launch.command.splice(at..at, options);
    } else if start.variables.has(&["NODE_OPTIONS"]) {
        launch.coverage = None;
        launch.notes.push(
            "the script sets NODE_OPTIONS, so it cannot be asked for results; give its \
             `node --test` command to `knockon run`"
                .to_owned(),
        );
        return;
    } else {
        modules::add_node_options(&options, launch);
    }
    launch.results = Some(modules::list(request.scratch));
}

/// For NODE_OPTIONS, in a command that may start `node --test` unseen. There are none if any file
/// names a reporter, since Node refuses reporters and destinations that do not pair up.
pub fn options_behind_any_command(request: &Request) -> Vec<OsString> {
    let paths = request.files.tree().paths().iter().filter(|it| it.name() == "package.json");
    let words = request.command.iter().map(|word| word.to_string_lossy().into_owned());
    let texts = paths.filter_map(|path| request.files.text(path)).chain(words);
    let texts: Vec<_> = texts.chain([variable("NODE_OPTIONS")]).collect();
    let names = |option| texts.iter().any(|text| text.contains(option));
    let others = request.files.tree().paths().iter().filter(|it| !it.ends_with(".md"));
    let mut others = others.filter_map(|path| request.files.text(path));
    let is_wanted = names(" --test")
        && !names("--test-reporter")
        && !others.any(|text| text.contains("--test-reporter"));
    let version = is_wanted.then(|| version(request, "node")).flatten();
    let Some(version) = version.filter(|it| *it >= OLDEST) else { return Vec::new() };
    let usual = vec![usual_reporter(version), format!("{DESTINATION}=stdout").into()];
    [own_reporter(request), usual].concat()
}

fn own_reporter(request: &Request) -> Vec<OsString> {
    let path = modules::path(request.scratch, "node.mjs");
    // Node takes `C:` for a scheme.
    let module =
        Url::from_file_path(&path).map_or_else(|()| path.display().to_string(), Into::into);
    let unused = with_path(&format!("{DESTINATION}="), &request.scratch.join("node.txt"));
    let tracer = request.coverage.then(|| modules::option(request, "--require=", "node-trace.cjs"));
    [format!("--test-reporter={module}").into(), unused].into_iter().chain(tracer).collect()
}

fn usual_reporter(version: (u32, u32)) -> OsString {
    let name = if version.0 >= 23 || io::stdout().is_terminal() { "spec" } else { "tap" };
    format!("--test-reporter={name}").into()
}

fn version(request: &Request, program: &str) -> Option<(u32, u32)> {
    let mut node = Command::new(program);
    node.arg("--version").current_dir(request.cwd).stdin(Stdio::null());
    let printed = String::from_utf8(node.output().ok()?.stdout).ok()?;
    let mut numbers = printed.trim_start_matches('v').split('.').map(|it| it.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}
