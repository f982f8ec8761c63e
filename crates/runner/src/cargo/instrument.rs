//! `cargo test` writes no report, so its output is read. Cargo's messages in JSON tell which
//! source each test program was built from.

use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use super::output::{CargoFilter, Style};
use super::{markers, nextest, tracing};
use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::Words;

/// With one of these, `cargo test` runs no doctest.
const TARGETS: &str = "--lib --bin --bins --test --tests --example --examples --bench --benches \
    --all-targets";

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
    let (arguments, for_tests) = (&start.arguments, Words(start.trailing.clone()));
    if arguments.has(&["--no-run", "--help", "-h"]) || for_tests.has(&["--list", "--help", "-h"]) {
        return Ok(());
    }
    let is_nextest = is_nextest(start);
    let has_targets = arguments.has(&Vec::from_iter(TARGETS.split(' ')));
    if arguments.has(&["--doc"]) {
        note_partial_files(request, markers::has_tests, launch);
    } else if is_nextest || has_targets {
        note_partial_files(request, markers::has_doctests, launch);
    }
    if !arguments.has(&["--doc"]) {
        let options = tracing::options(request, start, launch).unwrap_or_default();
        launch.rewrites_code = !options.is_empty();
        launch.command = start.with_options(&launch.command, options);
    }
    if is_nextest {
        return nextest::instrument(request, start, launch);
    }
    let format = arguments.value(&["--message-format"]);
    if format.is_some_and(|it| !it.contains("json"))
        || for_tests.value(&["--format"]).is_some_and(|it| it != "pretty")
    {
        launch.notes.push("`cargo test` is recorded only in its usual format".to_owned());
        return Ok(());
    }
    let mut options = Vec::new();
    options.extend(format.is_none().then(|| "--message-format=json-render-diagnostics".into()));
    let chooses_colour = arguments.has(&["--color"])
        || ["CARGO_TERM_COLOR", "NO_COLOR"].iter().any(|it| !start.variable(it).is_empty());
    options
        .extend((io::stderr().is_terminal() && !chooses_colour).then(|| "--color=always".into()));
    launch.command = start.with_options(&launch.command, options);
    // Quiet output names no test, so the filter makes it from the usual one.
    let is_set_quiet = is_quiet_by_settings(request, start);
    launch.env.extend(is_set_quiet.then(|| ("CARGO_TERM_QUIET".into(), "false".into())));
    let is_quiet = remove_quiet(&mut launch.command) || is_set_quiet;
    let style = match (format, is_quiet) {
        (Some(_), _) => Style::Messages,
        (None, true) => Style::Quiet,
        (None, false) => Style::Plain,
    };
    let log = request.scratch.join("cargo.log");
    launch.results = Some(log.clone());
    launch.filter = Some(Arc::new(CargoFilter { log, style }));
    Ok(())
}

/// Whether there was such an option. It may open a group of short ones, as in `-qp`.
fn remove_quiet(command: &mut Vec<OsString>) -> bool {
    let before = command.clone();
    command.retain(|word| word != "-q" && word != "--quiet");
    for word in command.iter_mut() {
        if let Some(rest) = word.to_str().and_then(|it| it.strip_prefix("-q")) {
            *word = format!("-{rest}").into();
        }
    }
    *command != before
}

/// Cargo takes the variable first, then the nearest of its configuration files.
fn is_quiet_by_settings(request: &Request, start: &Start) -> bool {
    let configured =
        || configuration(request).find_map(|it| it.get("term")?.get("quiet")?.as_bool());
    start.variable("CARGO_TERM_QUIET").parse().ok().or_else(configured) == Some(true)
}

/// Cargo's configuration files, nearest first.
pub(super) fn configuration(request: &Request) -> impl Iterator<Item = toml::Table> {
    let folders = request.cwd.ancestors().map(|folder| folder.join(".cargo"));
    let home = std::env::var_os("CARGO_HOME").map(Into::into);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let files =
        folders.chain(home).flat_map(|it| ["config", "config.toml"].map(|name| it.join(name)));
    files.filter_map(|file| fs::read_to_string(file).ok()?.parse().ok())
}

fn is_nextest(start: &Start) -> bool {
    let verb = start.arguments.0.iter().find(|word| !word.starts_with('+'));
    verb.is_some_and(|verb| verb != "test" && verb != "t")
}

/// One file may hold both doctests and other tests, of which the command runs one kind.
fn note_partial_files(request: &Request, has_others: fn(&str) -> bool, launch: &mut Launch) {
    let tests = request.suites.suites.iter().flat_map(|suite| &suite.parts);
    let paths = tests.filter(|it| it.target.is_none()).map(|it| request.files.tree().path(it.test));
    let partial = paths.filter(|path| request.files.text(path).is_some_and(|it| has_others(&it)));
    launch.partial_files.extend(partial.cloned());
}
