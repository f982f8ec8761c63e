//! Makes a test command leave out test files. pytest is told by [its plugin](crate::plugin).
//!
//! Only what is named is left out, so the user's own paths and filters hold.

mod cargo;
mod go;
mod javascript;
mod node;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;

use knockon_model::{FileId, RepoPath, Runner, Suite, Tree};

use super::recognise::{self, name};
use super::{Request, Start};
use crate::command::MAX_LENGTH;
use crate::node::browser;
use crate::snapshots::{any_prunes, environment_prunes};

/// Linux takes 128 KiB in one argument, which is how `npx` hands a command to a shell.
const LONGEST_COMMAND: usize = if cfg!(windows) { MAX_LENGTH } else { 100_000 };

pub type LeftOut = BTreeSet<RepoPath>;

#[derive(Debug, PartialEq, Eq)]
pub enum Narrowed {
    Command(Vec<OsString>),
    /// The command would run only what is left out.
    Nothing,
    /// Why the command cannot be told.
    OutOfReach(&'static str),
}

/// `request.suites` are those that the command runs.
pub fn narrow(request: &Request, left_out: &LeftOut) -> io::Result<Narrowed> {
    if left_out.is_empty() {
        return Ok(Narrowed::Command(request.command.to_vec()));
    }
    let start = recognise::start(request);
    let prunes = |start: &Start| any_prunes(&start.variables.0) || any_prunes(&start.arguments.0);
    if environment_prunes() || start.as_ref().is_some_and(prunes) {
        return Ok(Narrowed::OutOfReach(
            "an option or a variable may delete the snapshots of tests that do not run",
        ));
    }
    let narrowed = match start {
        Some(start) => match start.runner {
            Runner::Jest => javascript::jest(request, &start, left_out)?,
            Runner::Vitest => javascript::vitest(request, &start, left_out)?,
            Runner::Go => go::narrow(request, &start, left_out),
            Runner::Cargo => cargo::narrow(request, &start, left_out),
            _ => node::narrow(request, &start, left_out),
        },
        None => specs(request, left_out)
            .unwrap_or(Narrowed::OutOfReach("knockon cannot give this command a list of tests")),
    };
    let length = |words: &[OsString]| words.iter().map(|word| word.len() + 3).sum::<usize>();
    Ok(match narrowed {
        Narrowed::Command(words) if length(&words) > LONGEST_COMMAND => {
            Narrowed::OutOfReach("the list of tests is too long for this runner's command line")
        }
        narrowed => narrowed,
    })
}

/// The runner that a command starts, and its suites by index, with the likeliest first.
pub fn suites_of(request: &Request) -> Option<(Runner, Vec<usize>)> {
    let suites = &request.suites.suites;
    let is_pytest = |word: &OsString| matches!(name(&word.to_string_lossy()), "pytest" | "py.test");
    let start = recognise::start(request);
    let folder = start.as_ref().map_or_else(|| request.folder(), |start| start.folder.clone());
    let is_usual = |it: &Suite| it.cwd == folder && is_launcher(request, it);
    let runner = match (&start, suites.iter().position(is_usual)) {
        (Some(start), _) => start.runner,
        _ if request.command.iter().any(is_pytest) => Runner::Pytest,
        (None, usual) => return usual.map(|at| (suites[at].runner, vec![at])),
    };
    let is_built = |suite| runner != Runner::Go || start.iter().all(|it| go::builds(it, suite));
    let own = || suites.iter().enumerate().filter(|(_, it)| it.runner == runner && is_built(it));
    let around = || own().filter(|(_, suite)| folder.is_in(&suite.cwd));
    let nearest = around().map(|(_, suite)| suite.cwd.len()).max();
    let mut found: Vec<_> = around().filter(|(_, it)| Some(it.cwd.len()) == nearest).collect();
    // Go and Cargo stop at another module or workspace.
    if !matches!(runner, Runner::Go | Runner::Cargo) {
        found.extend(own().filter(|(_, suite)| suite.cwd != folder && suite.cwd.is_in(&folder)));
    }
    Some((runner, found.into_iter().map(|(at, _)| at).collect()))
}

/// The name of the least that a suite's runner can run in order to run `test`.
pub fn unit<'a>(suite: &'a Suite, tree: &'a Tree, test: FileId) -> &'a str {
    match suite.runner {
        Runner::Go => tree.path(test).folder(),
        Runner::Cargo => {
            let at = suite.parts.binary_search_by_key(&test, |part| part.test);
            at.map_or(&suite.name, |at| &suite.parts[at].package)
        }
        Runner::Script => &suite.name,
        _ => tree.path(test),
    }
}

fn is_launcher(request: &Request, suite: &Suite) -> bool {
    request.command.iter().eq(suite.launcher.iter().map(String::as_str))
}

/// The usual command of a suite that drives a browser, with the specs that remain.
fn specs(request: &Request, left_out: &LeftOut) -> Option<Narrowed> {
    let mut suites = request.suites.suites.iter();
    let suite = suites.find(|it| it.runner == Runner::Browser && is_launcher(request, it))?;
    let paths = suite.tests.iter().map(|&test| request.files.tree().path(test));
    let paths = paths.filter(|path| !left_out.contains(*path));
    let paths: Vec<_> = paths.map(|path| path.relative_to(&suite.cwd)).collect::<Option<_>>()?;
    let added = browser::arguments(suite, &paths)?.into_iter().map(OsString::from);
    Some(Narrowed::Command(request.command.iter().cloned().chain(added).collect()))
}

/// The user's command without the runner's arguments at `dropped`, and with `added` in place of the
/// first, or else last.
fn replaced(request: &Request, start: &Start, dropped: &[usize], added: Vec<String>) -> Narrowed {
    let begin = start.begin.unwrap_or(0);
    let words = request.command.iter().enumerate();
    let is_dropped = |at: usize| at.checked_sub(begin).is_some_and(|at| dropped.contains(&at));
    let mut command: Vec<_> = words.filter(|it| !is_dropped(it.0)).map(|it| it.1.clone()).collect();
    let at = dropped.first().map_or(start.end, |first| begin + first);
    command.splice(at..at, added.into_iter().map(OsString::from));
    Narrowed::Command(command)
}
