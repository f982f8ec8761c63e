//! Finds the runner of a command, and asks it to change the command.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use knockon_model::{
    DirectCommand, Ecosystem, FileId, Filter, Scope, StepTime, Suite, TestId, Tree,
};

use crate::command::launch::Launch;
use crate::command::line::MAX_LENGTH;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::not_the_usual_command;
use crate::command::request::{Request, Start};
use crate::javascript::modules;
use crate::runners::{BEHIND_ANY_COMMAND, runner_of};
use crate::snapshots::{any_prunes, environment_prunes};
use crate::test_runner::{Narrowing, TestRunner};
use crate::{node, pytest, recognise, shell};

/// Linux takes 128 KiB in one argument, which is how `npx` hands a command to a shell.
const LONGEST_COMMAND: usize = if cfg!(windows) { MAX_LENGTH } else { 100_000 };

/// The runner that a command starts, and its suites by index, with the likeliest first.
pub fn suites_of(request: &Request) -> Option<(&'static dyn TestRunner, Vec<usize>)> {
    let (suites, (runner, start)) = (&request.suites.suites, recognise::start(request).unzip());
    if let Some(at) = suites.iter().position(|it| it.is_declared && request.is_usual_for(it)) {
        return Some((runner_of(&suites[at]), vec![at]));
    }
    let folder = start.as_ref().map_or_else(|| request.folder(), |start| start.folder.clone());
    let Some(runner) =
        runner.or(pytest::is_named_in(request.command).then_some(BEHIND_ANY_COMMAND))
    else {
        let usual = suites.iter().position(|suite| request.is_usual_for(suite))?;
        return Some((runner_of(&suites[usual]), vec![usual]));
    };
    let is_own = |suite: &Suite| {
        suite.runner == runner.id() && start.iter().all(|it| runner.can_run(it, suite))
    };
    let own = || suites.iter().enumerate().filter(|(_, suite)| is_own(suite));
    let around = || own().filter(|(_, suite)| folder.is_in(&suite.cwd));
    let nearest = around().map(|(_, suite)| suite.cwd.len()).max();
    let mut found: Vec<_> = around().filter(|(_, it)| Some(it.cwd.len()) == nearest).collect();
    // Go and Cargo stop at another module or workspace.
    if !matches!(runner.id().ecosystem, Ecosystem::Go | Ecosystem::Cargo) {
        found.extend(own().filter(|(_, suite)| suite.cwd != folder && suite.cwd.is_in(&folder)));
    }
    Some((runner, found.into_iter().map(|(at, _)| at).collect()))
}

/// What the command's own words leave out of the first of its `suites`.
pub fn scope(request: &Request, suites: &[usize]) -> Scope {
    let mut suites = suites.iter().map(|&at| &request.suites.suites[at]);
    let usual = suites.clone().find(|suite| request.is_usual_for(suite));
    let Some((runner, start)) = recognise::start(request) else {
        return usual.map_or(Scope::Unknown, |_| Scope::Whole);
    };
    let suite = usual.or(suites.next());
    let usual_start = |suite: &Suite| -> Option<Start> {
        let command: Vec<_> = suite.launcher.iter().map(OsString::from).collect();
        let cwd = request.root.join(suite.cwd.as_str());
        Some(recognise::start(&Request { command: &command, cwd: &cwd, ..*request })?.1)
    };
    let usual = suite.and_then(usual_start).filter(|usual| usual.folder == start.folder);
    let mut filters = runner.filters(&start, usual.as_ref().map_or(&[], |it| &it.arguments.0));
    filters.extend(usual.is_none().then(not_the_usual_command));
    Scope::of(filters)
}

/// `None` if the command may do more than start its runner.
pub fn direct_command(request: &Request) -> Option<DirectCommand> {
    let Some((runner, start)) = recognise::start(request) else {
        return pytest::direct_command(request);
    };
    if runner.id().ecosystem == Ecosystem::Python {
        return pytest::direct_command(request);
    }
    // The other commands of a package's test script are steps, which are known.
    (start.begin.is_some() || recognise::is_test_script(request)).then(|| DirectCommand {
        digest: start
            .begin
            .map(|_| crc32fast::hash(format!("{:?}", (request.command, request.cwd)).as_bytes())),
        installs: false,
    })
}

/// Whether the command, as the user gave it, also does the steps of a suite that it runs.
pub fn does_steps(request: &Request, suite: &Suite) -> bool {
    let mut steps = suite.steps.iter().flat_map(|steps| &steps.all);
    if steps.any(|step| step.time != StepTime::Alongside) {
        return recognise::is_test_script(request) && request.folder() == suite.cwd;
    }
    let own = request.suites.suites.iter().position(|it| it == suite);
    let scope = scope(request, own.as_slice());
    let mut filters = scope.filters().iter();
    // nextest counts as a filter since it runs no doctests, but it builds as much.
    scope != Scope::Unknown && !filters.any(|it| matches!(it, Filter::Files(by) if by != "nextest"))
}

/// Makes a command of `runner` leave out tests. `request.suites` are those that it runs.
pub fn narrow(
    request: &Request,
    runner: &dyn TestRunner,
    left_out: &LeftOut,
) -> io::Result<Narrowed> {
    let start = recognise::start(request).map(|(_, start)| start);
    if runner.narrowing() != Narrowing::LeavesOutTests {
        if left_out.files.is_empty() && left_out.tests.is_empty() {
            return Ok(Narrowed::Command(request.command.to_vec()));
        }
        let prunes =
            |start: &Start| any_prunes(&start.variables.0) || any_prunes(&start.arguments.0);
        if environment_prunes() || start.as_ref().is_some_and(prunes) {
            let why = "an option or a variable may delete the snapshots of tests that do not run";
            return Ok(Narrowed::OutOfReach(why));
        }
    }
    let length = |words: &[OsString]| words.iter().map(|word| word.len() + 3).sum::<usize>();
    let narrowed = match &start {
        Some(start) => runner.narrow(request, start, left_out)?,
        None => runner.narrow_any(request, left_out)?,
    };
    Ok(match narrowed {
        Narrowed::Command(words) if length(&words) > LONGEST_COMMAND => {
            Narrowed::OutOfReach("the list of tests is too long for this runner's command line")
        }
        narrowed => narrowed,
    })
}

/// See [`TestRunner::for_experiment`].
pub fn for_experiment(request: &Request, only: &[TestId]) -> Vec<OsString> {
    match recognise::start(request) {
        Some((runner, start)) => runner.for_experiment(request, &start, only),
        None => request.command.to_vec(),
    }
}

/// Makes a command write results and coverage, and gives the runner that was asked for them. A
/// command that starts neither a known runner nor Django's comes back as it is.
pub fn instrument(request: &Request) -> io::Result<(Launch, Option<&'static dyn TestRunner>)> {
    let mut launch = Launch { command: request.command.to_vec(), ..Launch::default() };
    let found = recognise::start(request);
    match &found {
        Some((runner, start)) => runner.instrument(request, start, &mut launch)?,
        None => pytest::instrument_django(request, &mut launch),
    }
    Ok((launch, found.map(|(runner, _)| runner)))
}

/// Writes the code that runners load to `request.scratch`. In a command that starts no known
/// runner itself, such as `make test`, it reaches them through the environment. Gives the folder
/// that pytest's run files go to.
pub fn attach(request: &Request, untraced: &[TestId], launch: &mut Launch) -> io::Result<PathBuf> {
    modules::write(request, untraced, launch)?;
    let has_scripts = request.suites.suites.iter().any(|it| it.runner.ecosystem == Ecosystem::Node);
    if has_scripts && recognise::start(request).is_none() && !pytest::is_named_in(request.command) {
        modules::preload(request, node::options_behind_any_command(request), launch);
    }
    pytest::plugin::attach(request, untraced, launch)
}

/// A command to paste into a shell in `suite.cwd`. It runs at least the `selected` test files.
///
/// It is the whole suite for `None`, for an empty list, where the runner cannot be given these
/// files, and where the others' snapshots would be deleted.
pub fn command(suite: &Suite, tree: &Tree, selected: Option<&[FileId]>) -> String {
    let is_whole = suite.is_declared || prunes_snapshots(suite);
    let selected = selected.filter(|it| !it.is_empty() && !is_whole);
    let partial = selected.and_then(|files| runner_of(suite).partial_command(suite, tree, files));
    partial.unwrap_or_else(|| shell::line(&suite.launcher))
}

/// Whether the suite's settings or the environment would delete the snapshots of tests that do not run.
pub fn prunes_snapshots(suite: &Suite) -> bool {
    suite.prunes_snapshots || environment_prunes()
}
