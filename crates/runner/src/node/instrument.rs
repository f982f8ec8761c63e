//! `node --test` writes JUnit and LCOV through further reporters.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::command::words::variable;
use crate::command::words::{Words, with_path};

const DESTINATION: &str = "--test-reporter-destination";

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) {
    let Some(version) = version(request, start) else { return };
    if version < (20, 11) {
        launch.notes.push("results of `node --test` need Node.js 20.11 or later".to_owned());
        return;
    }
    let inherited = variable("NODE_OPTIONS");
    let mut given = Words(shlex::split(&inherited).unwrap_or_default());
    given.0.extend(start.arguments.0.iter().cloned());
    let reporters = given.values(&["--test-reporter"]).len();

    let report = request.scratch.join("node.xml");
    let mut options: Vec<OsString> = vec!["--test-reporter=junit".into()];
    options.push(with_path(&format!("{DESTINATION}="), &report));
    // Node refuses the coverage option in NODE_OPTIONS.
    let can_measure = start.begin.is_some() || given.has(&["--experimental-test-coverage"]);
    if request.coverage && can_measure {
        let lcov = request.scratch.join("lcov.info");
        options.push("--test-reporter=lcov".into());
        options.push(with_path(&format!("{DESTINATION}="), &lcov));
        options.extend(start.begin.map(|_| "--experimental-test-coverage".into()));
        launch.coverage = Some(lcov);
    }
    // Reporters and destinations pair up in order, and only a lone reporter may go without one.
    if reporters == 0 {
        let usual = if version.0 >= 23 || io::stdout().is_terminal() { "spec" } else { "tap" };
        options.push(format!("--test-reporter={usual}").into());
    }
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
        if let Some(at) = options.iter().position(|it| it == "--experimental-test-coverage") {
            launch.command.insert(start.begin.unwrap_or(0), options.remove(at));
        }
        let words: Vec<_> = options.iter().map(quoted).chain([inherited]).collect();
        launch.env.push(("NODE_OPTIONS".into(), words.join(" ").into()));
    }
    launch.results = Some(report);
}

/// An unknown reporter or option would stop Node before any test.
fn version(request: &Request, start: &Start) -> Option<(u32, u32)> {
    let program = if name(&start.program) == "node" { &start.program } else { "node" };
    let mut node = Command::new(program);
    node.arg("--version").current_dir(request.cwd).stdin(Stdio::null());
    let printed = String::from_utf8(node.output().ok()?.stdout).ok()?;
    let mut numbers = printed.trim_start_matches('v').split('.').map(|it| it.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

/// A word of NODE_OPTIONS.
fn quoted(word: &OsString) -> String {
    format!("\"{}\"", word.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}
